"""Learn several labels for each text, with the three experts of `experts.py`.

Here each expert judges each label against its absence. A *row* is a text, or one of its sentences::

    score[row, label] = the experts' weighted sum, which is linear in the row's words and topics
    logit[text, label] = max over its rows of score[row, label] - competition * max(score[row])

The second term lets a row's best label stand out, however weak or strong all its scores are.
Throughout, `Y` is an indicator matrix, with -1 in the whole row of an unlabelled text.
"""

import warnings
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from torch.nn.functional import binary_cross_entropy_with_logits

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.matrix import membership_matrix
from sktopics._counts.rows import SparseRows
from sktopics._estimators.classifier import experts
from sktopics._estimators.classifier.experts import PROFILES, TOPICS, WORDS, Experts

# The inverse strength of regularisation of the support vector machines, and their tolerance.
_C = 1.0
_TOLERANCE = 1e-2

# The topics' features are dense, and so slow. Each label is set against a sample of so many others.
_MOST_OTHER_ROWS = 1000

# The trust in each expert before any labels are held out. Guesses use it too.
_PRIOR_TRUST = np.array([3.0, 1.0, 0.3])
_PRIOR_COMPETITION = 0.3

# The penalty on the squared distance of each calibrated number from its prior.
_PRIOR_STRENGTH = 1.0

_N_GUESSING_ROUNDS = 3

# A text's labels are given to its sentences, and the experts are trained on those, so many times.
_N_ASSIGNING_ROUNDS = 2

_MOST_CALIBRATION_STEPS = 60


class Calibration(NamedTuple):
    """How the experts' scores become logits."""

    trust: np.ndarray  # in each expert
    offsets: np.ndarray  # added to each label's score
    competition: float


def apply_competition(scores: np.ndarray, competition: float) -> np.ndarray:
    """Return what each row alone says of each label."""
    return scores - competition * scores.max(axis=1, keepdims=True)


def assign_labels(
    X: csr_array, idf: np.ndarray, topics: np.ndarray, Y: np.ndarray, sources: np.ndarray, seed: int
) -> np.ndarray:
    """Return the indicator matrix of the rows, given that of the texts.

    Each label of a text goes to the sentence that shows it best. A sentence that gets none may
    repeat one, so it counts as unlabelled, unless its text has no label at all.
    """
    if len(sources) == len(Y):
        return Y
    texts = membership_matrix(sources) @ X
    text_topics = max_by_text(topics, sources)
    trained = train(texts, idf, text_topics - text_topics.mean(axis=0), Y, seed)
    has_words = np.diff(X.indptr) > 0
    for rounds_left in range(_N_ASSIGNING_ROUNDS, -1, -1):
        word_coef, topic_coef, intercepts = trained.summed(_PRIOR_TRUST)
        words = experts.word_features(X, trained.word_weights)
        chances = log_softmax(words @ word_coef.T + topics @ topic_coef.T + intercepts, axis=1)
        chances[~has_words] = -np.inf
        is_best = chances == max_by_text(chances, sources)[sources]
        assigned = (is_best & (Y[sources] == 1)).astype(np.int8)
        assigned[~assigned.any(axis=1) & Y[sources].any(axis=1)] = -1
        if rounds_left:
            trained = train(X, idf, topics, assigned, seed)
    return assigned


def train(X: csr_array, idf: np.ndarray, topics: np.ndarray, Y: np.ndarray, seed: int) -> Experts:
    """Train the experts on the counts `X` and the features `topics`, which have the rows of `Y`."""
    is_labelled = Y[:, 0] >= 0
    labels = Y[is_labelled]
    words = experts.word_features(X, idf)
    words.indices = words.indices.astype(np.int32, copy=False)  # liblinear takes no other type
    words.indptr = words.indptr.astype(np.int32, copy=False)
    word_coef, word_intercept = _fit_each_label(words[is_labelled], labels, len(labels), seed)
    topic_coef, topic_intercept = _fit_each_label(
        topics[is_labelled], labels, _MOST_OTHER_ROWS, seed
    )
    scores = np.zeros((len(_PRIOR_TRUST), *Y.shape), np.float32)
    scores[WORDS] = words @ word_coef.T + word_intercept
    scores[TOPICS] = topics @ topic_coef.T + topic_intercept

    # A row's words are shared among its labels, or among those that are guessed for it.
    rows = SparseRows.from_csr(words)
    for _ in range(1 if is_labelled.all() else _N_GUESSING_ROUNDS):
        members = softmax(np.tensordot(_PRIOR_TRUST, scores, 1), axis=1).astype(np.float32)
        members[is_labelled] = labels / np.maximum(labels.sum(axis=1, keepdims=True), 1)
        profile_coef, scores[PROFILES] = experts.fit_profiles(words, rows, members)
    profile_coef -= profile_coef.mean(axis=0)  # as its scores are centred

    intercepts = np.array([word_intercept, topic_intercept, np.zeros_like(word_intercept)])
    return Experts(idf, word_coef, topic_coef, profile_coef, intercepts, scores, members)


def cross_validate(
    X: csr_array,
    idf: np.ndarray,
    topics: np.ndarray,
    Y: np.ndarray,
    row_labels: np.ndarray,
    sources: np.ndarray,
    seed: int,
) -> tuple[Calibration, np.ndarray, np.ndarray]:
    """Return the calibration, and the true and the predicted labels of the held-out texts.

    `row_labels` is from `assign_labels`. A held-out text stays in the corpus, as an unlabelled one.
    """
    is_labelled = Y[:, 0] >= 0
    n_examples = Y[is_labelled].sum(axis=0)
    rarest_labels = np.where(Y == 1, n_examples, np.inf).argmin(axis=1)
    strata = np.where(Y.any(axis=1), rarest_labels, Y.shape[1])
    has_words = np.diff(X.indptr) > 0
    may_be_held_out = is_labelled & (np.bincount(sources, has_words) > 0)
    folds = experts.make_folds(np.where(may_be_held_out, strata, -1), seed)
    if not folds:
        calibration = Calibration(_PRIOR_TRUST, np.zeros(Y.shape[1]), _PRIOR_COMPETITION)
        return calibration, Y[:0], Y[:0]

    scores = np.zeros((len(_PRIOR_TRUST), *row_labels.shape), np.float32)
    for texts in folds:
        is_held_out = np.isin(sources, texts)
        remaining = np.where(is_held_out[:, None], -1, row_labels)
        scores[:, is_held_out] = train(X, idf, topics, remaining, seed).scores[:, is_held_out]

    is_scored = np.isin(sources, np.concatenate(folds)) & has_words
    texts, held_sources = np.unique(sources[is_scored], return_inverse=True)
    scores = scores[:, is_scored]
    log_sizes = np.log(np.maximum(n_examples, 1))
    calibration = _calibrate(scores, held_sources, Y[texts], log_sizes - log_sizes.mean())
    summed = np.tensordot(calibration.trust, scores, 1) + calibration.offsets
    logits = max_by_text(apply_competition(summed, calibration.competition), held_sources)
    return calibration, Y[texts], logits > 0


@plain_torch()
@torch.enable_grad()
def _calibrate(
    scores: np.ndarray, sources: np.ndarray, Y: np.ndarray, log_sizes: np.ndarray
) -> Calibration:
    """Return the calibration with the least log loss on held-out texts.

    All labels share its six numbers, so that ten examples of each are plenty. A label's offset is
    one of them, plus another times the log of its number of examples.
    """
    by_expert = torch.from_numpy(scores)
    targets = torch.from_numpy(Y).float()
    sizes = torch.from_numpy(log_sizes).float()
    texts = torch.from_numpy(sources)[:, None].expand(-1, Y.shape[1])
    prior = np.array([*np.log(_PRIOR_TRUST), 0, 0, _PRIOR_COMPETITION])

    def loss_and_gradient(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        leaf = torch.tensor(numbers, dtype=torch.float32, requires_grad=True)
        bias, size_weight, competition = leaf[-3:]
        summed = torch.tensordot(leaf[:-3].exp(), by_expert, 1) + bias + size_weight * sizes
        rows = summed - competition * summed.amax(dim=1, keepdim=True)
        logits = torch.zeros_like(targets).scatter_reduce(
            0, texts, rows, "amax", include_self=False
        )
        losses = binary_cross_entropy_with_logits(logits, targets, reduction="none")
        loss = losses.sum(dtype=torch.float64)
        (gradient,) = torch.autograd.grad(loss, leaf)
        distances = numbers - prior
        penalty = _PRIOR_STRENGTH * distances @ distances
        return loss.item() + penalty, gradient.numpy() + 2 * _PRIOR_STRENGTH * distances

    # A competition of 1 would give every row's best label the same logit.
    bounds = [(-6, 4)] * len(_PRIOR_TRUST) + [(None, None), (None, None), (0, 0.9)]
    options = {"maxiter": _MOST_CALIBRATION_STEPS}
    best = minimize(loss_and_gradient, prior, jac=True, bounds=bounds, options=options).x
    bias, size_weight, competition = best[-3:]
    return Calibration(np.exp(best[:-3]), bias + size_weight * log_sizes, float(competition))


def _fit_each_label(
    features: csr_array | np.ndarray, labels: np.ndarray, most_others: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients and intercepts of a support vector machine for each label.

    A label's few examples weigh as much as all the other rows, of which at most `most_others` are
    used. A label that every row has, or none, gets only an intercept.
    """
    coef = np.zeros((labels.shape[1], features.shape[1]))
    intercepts = np.where(labels.any(axis=0), 1.0, -1.0)
    svm = LinearSVC(C=_C, tol=_TOLERANCE, class_weight="balanced", random_state=seed)
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    with warnings.catch_warnings():
        # Held-out labels judge the result, whether or not the solver has converged.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for label in np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0)):
            has_label = labels[:, label] == 1
            others = shuffled[~has_label[shuffled]][:most_others]
            rows = np.concatenate([np.flatnonzero(has_label), others])
            svm.fit(features[rows], has_label[rows])
            coef[label] = svm.coef_[0]
            intercepts[label] = svm.intercept_[0]
    return coef, intercepts


def max_by_text(values: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return the largest value of each text's rows, in each column. `sources` must be sorted."""
    first_rows = np.flatnonzero(np.diff(sources, prepend=-1))
    return np.maximum.reduceat(values, first_rows, axis=0)
