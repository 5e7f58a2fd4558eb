"""Three linear classifiers, and how far to trust each. doc/few_labels.md gives the reasons.

One reads the words of the labelled documents, one their topics, and one the words of all
documents, with guessed classes. Held-out labels weigh them, and their sum is one linear model.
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
from sktopics._fit.targets.teacher import compiled_leave_out

_WORD_COST, _TOPIC_COST = 0.5, 3.0  # scikit-learn's C
_PURITY_POWER, _PROFILE_PURITY_POWER, _SMOOTHING = 0.25, 0.3, 0.3
_FIRST_TRUST = np.array([1.5, 0.5, 2.0])  # in each expert, for guessing the unlabelled documents
# Two priors: the classes follow the subjects, or they cut across them, as sentiment does.
_USUAL_TRUST, _WORDS_ALONE = np.array([2.0, 0.6, 0.7]), np.array([3.0, 0.03, 0.02])
_FIRMNESS = 3.0
_ROUNDS, _FOLDS, _ENOUGH_HELD_OUT = 4, 5, 4000


def word_features(X: csr_array, weights: np.ndarray) -> csr_array:
    return normalize(with_data(X, np.log1p(X.data, dtype=float) * weights[X.indices]))


@dataclass(frozen=True)
class Experts:
    word_weights: np.ndarray  # for `word_features`
    words: np.ndarray  # classes x words, for the first expert
    topics: np.ndarray  # classes x topics, for the second
    profiles: np.ndarray  # classes x words, for the third
    intercepts: np.ndarray  # experts x classes
    scores: np.ndarray  # experts x documents x classes
    members: np.ndarray  # documents x classes: the labels, and guesses where there is none

    def joined(self, trust: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The coefficients of words and of topics, and the intercepts. Each is centred."""
        words = trust[0] * self.words + trust[2] * self.profiles
        parts = words, trust[1] * self.topics, trust @ self.intercepts
        return tuple(part - part.mean(axis=0) for part in parts)


def train(X: csr_array, idf: np.ndarray, topics: np.ndarray, y: np.ndarray, seed: int) -> Experts:
    """`y` holds class numbers, each at least once, and -1 for the unlabelled documents."""
    known = y >= 0
    given = np.eye(y.max() + 1, dtype=np.float32)[y[known]]
    weights = idf * _purity(word_features(X[known], idf).T @ given) ** _PURITY_POWER
    words = word_features(X, weights)
    for part in ("indices", "indptr"):  # liblinear takes no others
        setattr(words, part, getattr(words, part).astype(np.int32, copy=False))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # held-out labels judge the result
        warnings.filterwarnings("ignore", "The number of unique classes")
        by_words = LinearSVC(C=_WORD_COST, random_state=seed).fit(words[known], y[known])
        by_topics = LogisticRegression(C=_TOPIC_COST, max_iter=300).fit(topics[known], y[known])
    word_coef, word_intercept = _for_each_class(by_words, 1.0)
    topic_coef, topic_intercept = _for_each_class(by_topics, 0.5)

    scores = np.zeros((3, len(y), given.shape[1]), np.float32)
    scores[0] = words @ word_coef.T + word_intercept
    scores[1] = topics @ topic_coef.T + topic_intercept
    rows = SparseRows.from_csr(words)
    for _ in range(1 if known.all() else _ROUNDS + 1):
        members = softmax(np.tensordot(_FIRST_TRUST, scores, 1), axis=1).astype(np.float32)
        members[known] = given
        profiles, scores[2] = _profiles(words, rows, members)
    intercepts = np.array([word_intercept, topic_intercept, 0 * word_intercept])
    return Experts(weights, word_coef, topic_coef, profiles, intercepts, scores, members)


def cross_validate(
    X: csr_array, idf: np.ndarray, topics: np.ndarray, y: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the trust in each expert, and the held-out counts of true x predicted classes."""
    sizes = np.bincount(y[y >= 0])
    confusion = np.zeros((len(sizes), len(sizes)), int)
    # Dealt out class by class, so that no fold takes all of one. A lone example always trains.
    order = np.random.default_rng(seed).permutation(np.flatnonzero((y >= 0) & (sizes[y] > 1)))
    order = order[np.argsort(y[order], kind="stable")]
    scores, truths = [], []
    for held in (order[fold::_FOLDS] for fold in range(min(_FOLDS, len(order)))):
        hidden = y.copy()
        hidden[held] = -1
        scores.append(train(X, idf, topics, hidden, seed).scores[:, held])
        truths.append(y[held])
        if sum(map(len, truths)) >= _ENOUGH_HELD_OUT:
            break
    if not truths:
        return _USUAL_TRUST, confusion
    held_out, truth = np.concatenate(scores, axis=1).astype(float), np.concatenate(truths)
    trust = _likeliest_trust(held_out, truth)
    np.add.at(confusion, (truth, np.tensordot(trust, held_out, 1).argmax(axis=1)), 1)
    return trust, confusion


def _likeliest_trust(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Minimise the log loss, which also calibrates, under each prior. The better fit prevails."""
    right = scores[:, np.arange(len(y)), y].sum(axis=1)

    def loss(logs: np.ndarray, prior: np.ndarray) -> tuple[float, np.ndarray]:
        trust = prior * np.exp(logs)
        chances = log_softmax(np.tensordot(trust, scores, 1), axis=1)
        slope = (np.tensordot(scores, np.exp(chances), 2) - right) * trust
        value = _FIRMNESS * logs @ logs - chances[np.arange(len(y)), y].sum()
        return value, slope + 2 * _FIRMNESS * logs

    priors = np.array([_USUAL_TRUST, _WORDS_ALONE])
    fits = [minimize(loss, np.zeros(3), (p,), jac=True, bounds=[(-6, 6)] * 3) for p in priors]
    return softmax([-fit.fun for fit in fits]) @ (priors * np.exp([fit.x for fit in fits]))


def _for_each_class(linear: LinearSVC, share: float) -> tuple[np.ndarray, np.ndarray]:
    """With two classes, scikit-learn keeps one row. Each class gets this share of it."""
    if len(linear.coef_) > 1:
        return linear.coef_, linear.intercept_
    signs = np.array([-share, share])
    return signs[:, None] * linear.coef_, signs * linear.intercept_


def _purity(tally: np.ndarray, smoothing: float = _SMOOTHING) -> np.ndarray:
    """For each word, the chance that two uses are in the same class, were all of one size."""
    sizes = tally.sum(axis=0) + 1e-9
    shares = normalize(tally / sizes + smoothing / sizes.sum(), norm="l1")
    return np.square(shares).sum(axis=1)


def _profiles(
    words: csr_array, rows: SparseRows, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The teacher's profiles, of classes, and each document's fit to those of the *others*."""
    tally = (words.T @ members).astype(np.float32)
    weights = (_purity(tally, 0) ** _PROFILE_PURITY_POWER).astype(np.float32)
    fits = compiled_leave_out(rows, *map(torch.from_numpy, (members, tally, weights))).numpy()
    scale = 1 / np.sqrt(tally.sum(axis=0) + 1e-6)
    fits = fits * scale
    fits -= fits.mean(axis=1, keepdims=True)
    unit = 1 / max(fits.std(), 1e-2)  # in a tiny corpus, no two documents may share a word
    return (np.sqrt(tally) * weights[:, None] * scale * unit).T, fits * unit
