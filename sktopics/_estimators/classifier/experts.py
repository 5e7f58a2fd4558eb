"""Three linear classifiers, called experts, and the weight or *trust* that each deserves.

0. A support vector machine reads the words of the labelled documents.
1. A logistic regression reads their topics.
2. Each class's word profile comes from all documents, with guessed classes for unlabelled ones.

Held-out labels decide the trust, and the weighted sum is one linear model. doc/few_labels.md gives
the reasons. Throughout, `y` holds class numbers, and -1 for an unlabelled document.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from sktopics._counts.matrix import with_data
from sktopics._counts.rows import SparseRows
from sktopics._fit.targets.leave_out import compiled_leave_out

# Each expert's place in arrays of scores, intercepts and trust.
WORDS = 0
TOPICS = 1
PROFILES = 2
_N_EXPERTS = 3

# The inverse strength of regularisation, scikit-learn's C, of the support vector machine.
_WORDS_C = 0.5

# The inverse strength of regularisation of the logistic regression.
_TOPICS_C = 3.0

# The most steps of the logistic regression's solver.
_TOPICS_MAX_ITER = 300

# Words that few classes share count for more in the features, by this power of their purity.
# That adds about 0.003 to the accuracy, from ten labels a class upward.
_FEATURE_PURITY_POWER = 0.25

# They count for more again in the classes' profiles, by this power. That adds up to 0.006 to the
# accuracy with very few labels.
_PROFILE_PURITY_POWER = 0.3

# For the features, this much use of each word is spread over the classes, so that a word of one or
# two labelled documents does not seem pure. With five labels a class, that adds 0.02.
_PURITY_SMOOTHING = 0.3

# The classes of the unlabelled documents are guessed again this many times, from the new profiles.
# With five labels a class, that adds about 0.01 to the accuracy.
_N_GUESSING_ROUNDS = 4

# The trust in each expert during that guessing.
_GUESSING_TRUST = np.array([1.5, 0.5, 2.0])

# The prior trust for classes that follow the subjects. It is also used if no label can be held out.
_TRUST_FOR_SUBJECTS = np.array([2.0, 0.6, 0.7])

# The prior trust for classes that cut across the subjects, as sentiment does.
_TRUST_IN_WORDS_ALONE = np.array([3.0, 0.03, 0.02])

# The penalty on the squared log of the ratio of a trust to its prior.
_PRIOR_STRENGTH = 3.0

# That log stays within this distance of 0.
_MAX_LOG_RATIO = 6

# The labels are held out in this many folds.
_N_FOLDS = 5

# Further folds are skipped once this many labels have been held out, which is enough for 3 weights.
_ENOUGH_HELD_OUT = 4000

# The least spread of the profiles' fits. In a tiny corpus, no two documents may share a word.
_LEAST_FIT_SPREAD = 1e-2


@dataclass(frozen=True)
class Experts:
    """The three trained experts, and their scores for the training documents."""

    word_weights: np.ndarray  # for `word_features`
    word_coef: np.ndarray  # classes x words: the support vector machine's
    topic_coef: np.ndarray  # classes x topics: the logistic regression's
    profile_coef: np.ndarray  # classes x words: the profiles'
    intercepts: np.ndarray  # experts x classes
    scores: np.ndarray  # experts x documents x classes
    members: np.ndarray  # documents x classes: the label, or guessed chances where there is none

    def summed(self, trust: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the weighted sum's coefficients of words and of topics, and its intercepts."""
        word_coef = trust[WORDS] * self.word_coef + trust[PROFILES] * self.profile_coef
        topic_coef = trust[TOPICS] * self.topic_coef
        return word_coef, topic_coef, trust @ self.intercepts


def word_features(X: csr_array, weights: np.ndarray) -> csr_array:
    """Return ``log1p(X) * weights`` in float64, with rows of unit length."""
    return normalize(with_data(X, np.log1p(X.data, dtype=float) * weights[X.indices]))


def train(X: csr_array, idf: np.ndarray, topics: np.ndarray, y: np.ndarray, seed: int) -> Experts:
    """Train the experts on the counts `X` and the features `topics`. Each class must be in `y`."""
    n_classes = y.max() + 1
    is_labelled = y >= 0
    one_hot_labels = np.eye(n_classes, dtype=np.float32)[y[is_labelled]]
    class_sums = word_features(X[is_labelled], idf).T @ one_hot_labels
    word_weights = idf * _purity(class_sums, _PURITY_SMOOTHING) ** _FEATURE_PURITY_POWER
    words = word_features(X, word_weights)
    words.indices = words.indices.astype(np.int32, copy=False)  # liblinear takes no other type
    words.indptr = words.indptr.astype(np.int32, copy=False)

    svm, regression = _fit_linear(words[is_labelled], topics[is_labelled], y[is_labelled], seed)
    # An SVM's margin is the score of each class, but a logit is the difference of two scores.
    word_coef, word_intercept = _coefficients_by_class(svm, binary_share=1.0)
    topic_coef, topic_intercept = _coefficients_by_class(regression, binary_share=0.5)
    scores = np.zeros((_N_EXPERTS, len(y), n_classes), np.float32)
    scores[WORDS] = words @ word_coef.T + word_intercept
    scores[TOPICS] = topics @ topic_coef.T + topic_intercept

    # The first guess comes from those two experts alone, and later ones from all three.
    rows = SparseRows.from_csr(words)
    n_guesses = 1 if is_labelled.all() else 1 + _N_GUESSING_ROUNDS
    for _ in range(n_guesses):
        members = softmax(_combine(_GUESSING_TRUST, scores), axis=1).astype(np.float32)
        members[is_labelled] = one_hot_labels
        profile_coef, scores[PROFILES] = fit_profiles(words, rows, members)

    intercepts = np.array([word_intercept, topic_intercept, np.zeros_like(word_intercept)])
    return Experts(word_weights, word_coef, topic_coef, profile_coef, intercepts, scores, members)


def cross_validate(
    X: csr_array, idf: np.ndarray, topics: np.ndarray, y: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the trust in each expert, and the held-out counts of true x predicted classes.

    A held-out document stays in the corpus, as an unlabelled one.
    """
    n_classes = y.max() + 1
    confusion = np.zeros((n_classes, n_classes), int)
    folds = make_folds(y, seed)
    if not folds:
        return _TRUST_FOR_SUBJECTS, confusion

    fold_scores = []
    for rows in folds:
        remaining_labels = y.copy()
        remaining_labels[rows] = -1
        fold_scores.append(train(X, idf, topics, remaining_labels, seed).scores[:, rows])
    scores = np.concatenate(fold_scores, axis=1).astype(float)
    true_classes = y[np.concatenate(folds)]

    trust = _likeliest_trust(scores, true_classes)
    predicted_classes = _combine(trust, scores).argmax(axis=1)
    np.add.at(confusion, (true_classes, predicted_classes), 1)
    return trust, confusion


def make_folds(y: np.ndarray, seed: int) -> list[np.ndarray]:
    """Return the rows to hold out in each fold. A class's only example is never held out.

    The rows are dealt out class by class, so that no fold takes all of a class.
    """
    labelled_rows = np.flatnonzero(y >= 0)
    labels = y[labelled_rows]
    has_classmate = np.bincount(labels)[labels] > 1
    rows = np.random.default_rng(seed).permutation(labelled_rows[has_classmate])
    rows = rows[np.argsort(y[rows], kind="stable")]

    folds = []
    n_held_out = 0
    for number in range(min(_N_FOLDS, len(rows))):
        folds.append(rows[number::_N_FOLDS])
        n_held_out += len(folds[-1])
        if n_held_out >= _ENOUGH_HELD_OUT:
            break
    return folds


def _likeliest_trust(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the trust that best explains the held-out classes `y`, given the experts' `scores`.

    The log loss is minimised under each of the two priors, which also calibrates the probabilities.
    The two results are averaged by their posterior densities, so the better fit prevails.
    """
    documents = np.arange(len(y))
    true_class_scores = scores[:, documents, y].sum(axis=1)

    def loss_and_gradient(log_ratios: np.ndarray, prior: np.ndarray) -> tuple[float, np.ndarray]:
        trust = prior * np.exp(log_ratios)
        log_chances = log_softmax(_combine(trust, scores), axis=1)
        loss = _PRIOR_STRENGTH * log_ratios @ log_ratios - log_chances[documents, y].sum()
        expected_scores = np.tensordot(scores, np.exp(log_chances), axes=2)
        gradient = (expected_scores - true_class_scores) * trust
        return loss, gradient + 2 * _PRIOR_STRENGTH * log_ratios

    bounds = [(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)] * _N_EXPERTS
    trusts = []
    log_densities = []
    for prior in (_TRUST_FOR_SUBJECTS, _TRUST_IN_WORDS_ALONE):
        start = np.zeros(_N_EXPERTS)
        result = minimize(loss_and_gradient, start, args=(prior,), jac=True, bounds=bounds)
        trusts.append(prior * np.exp(result.x))
        log_densities.append(-result.fun)
    return softmax(log_densities) @ np.array(trusts)


def _combine(trust: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the scores of documents x classes, summed over the experts with these weights."""
    return np.tensordot(trust, scores, axes=1)


def _fit_linear(
    words: csr_array, topics: np.ndarray, y: np.ndarray, seed: int
) -> tuple[LinearSVC, LogisticRegression]:
    """Fit the support vector machine and the logistic regression to labelled documents."""
    with warnings.catch_warnings():
        # Held-out labels judge the result, whether or not the solver has converged.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # With under two labels for each class, scikit-learn suspects that `y` is for a regression.
        warnings.filterwarnings("ignore", category=UserWarning, module=r"sklearn\.")
        svm = LinearSVC(C=_WORDS_C, random_state=seed).fit(words, y)
        regression = LogisticRegression(C=_TOPICS_C, max_iter=_TOPICS_MAX_ITER).fit(topics, y)
    return svm, regression


def _coefficients_by_class(
    linear: LinearSVC | LogisticRegression, binary_share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return a fitted classifier's coefficients and intercepts, with a row for every class.

    With two classes, scikit-learn keeps one row. The second class then gets `binary_share` of that
    row, and the first class the negative.
    """
    if len(linear.coef_) > 1:
        return linear.coef_, linear.intercept_
    factors = np.array([-binary_share, binary_share])
    return factors[:, None] * linear.coef_, factors * linear.intercept_


def _purity(class_sums: np.ndarray, smoothing: float) -> np.ndarray:
    """Return each word's chance that two of its uses are in one class, were all of equal size.

    `class_sums` is words x classes.
    """
    class_totals = class_sums.sum(axis=0) + 1e-9
    shares = normalize(class_sums / class_totals + smoothing / class_totals.sum(), norm="l1")
    return np.square(shares).sum(axis=1)


def fit_profiles(
    words: csr_array, rows: SparseRows, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the profiles of classes x words, and the documents' scores, documents x classes.

    As in a topic model's training targets, a profile is the root of the class's word shares, with
    more weight for pure words. A document is scored against the profiles of the *other* documents.
    Both results are scaled so that the scores have a standard deviation of 1. `rows` holds the same
    matrix as `words`.
    """
    class_sums = (words.T @ members).astype(np.float32)
    weights = (_purity(class_sums, smoothing=0) ** _PROFILE_PURITY_POWER).astype(np.float32)
    class_scales = 1 / np.sqrt(class_sums.sum(axis=0) + 1e-6)
    fits = compiled_leave_out(
        rows, torch.from_numpy(members), torch.from_numpy(class_sums), torch.from_numpy(weights)
    )
    scores = fits.numpy() * class_scales
    scores -= scores.mean(axis=1, keepdims=True)
    inverse_spread = 1 / max(scores.std(), _LEAST_FIT_SPREAD)
    profiles = np.sqrt(class_sums) * weights[:, None] * class_scales * inverse_spread
    return profiles.T, scores * inverse_spread
