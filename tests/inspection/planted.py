"""A corpus and a model whose right answers can be worked out on paper."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

SUBJECTS = {
    "pets": "cat dog fur paw vet bark purr leash collar kitten puppy kennel",
    "ships": "ship sail mast deck port crew hull anchor cargo keel rudder harbour",
    "food": "bread soup salt oven stew rice onion butter garlic pepper flour honey",
}


def make_texts(n_each=30, seed=0):
    """Return texts sorted by subject, and their subjects. Each also holds the word "today"."""
    rng = np.random.default_rng(seed)
    odds = 1 / np.arange(2, 14)
    texts = [
        " ".join(["today", *rng.choice(words.split(), 14, p=odds / odds.sum())])
        for words in SUBJECTS.values()
        for _ in range(n_each)
    ]
    return texts, np.repeat(list(SUBJECTS), n_each).tolist()


class Given(TransformerMixin, BaseEstimator):
    """A topic model with the given topics, which shares each word out among them."""

    def __init__(self, topics):
        self.topics = topics

    def fit(self, X=None, y=None):
        self.components_ = np.array(self.topics, dtype=float)
        return self

    def transform(self, X):
        return X @ (self.components_ / self.components_.sum(axis=0)).T


def exact_model():
    """Topic 0 is the: 0.5, cat: 0.3, purr: 0.2. Topic 1 is the: 0.5, ship: 0.4, sail: 0.1."""
    vectorizer = CountVectorizer(vocabulary=["the", "cat", "purr", "ship", "sail"])
    return make_pipeline(vectorizer, Given([[5, 3, 2, 0, 0], [5, 0, 0, 4, 1]])).fit(["the"])


def planted_model():
    """Topic k is subject k."""
    words = [word for subject in SUBJECTS.values() for word in subject.split()]
    topics = np.column_stack([np.kron(np.eye(3), 1 / np.arange(2, 14)), np.full(3, 0.6)])
    vectorizer = CountVectorizer(vocabulary=[*words, "today"])
    return make_pipeline(vectorizer, Given(topics)).fit(["today"])


def random_model(n_topics, n_documents=150):
    """Return a bare model, counts and words, for layouts at any number of topics."""
    rng = np.random.default_rng(0)
    model = Given(rng.dirichlet(np.full(300, 0.1), n_topics) + 1e-9).fit()
    counts = [rng.multinomial(30, t / t.sum()) + (t > 0.005) for t in model.components_]
    words = ["".join(rng.choice(list("aeinorst"), 6)) + str(n) for n in range(300)]
    return model, np.resize(counts, (n_documents, 300)), words


def certain_model(n_topics=3):
    """Each word is a topic, so a row of `np.eye` is surely of that topic."""
    return Given(np.eye(n_topics) + 1e-9).fit()


def draw_topics(shares, rng):
    """Counts for `certain_model`, given each document's chances of the topics."""
    return rng.multinomial(1, shares)
