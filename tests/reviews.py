"""Made-up reviews, each with a sentence on one to three known subjects."""

import numpy as np

from sktopics import S2WTMTransformer, TopicVectorizer

SUBJECTS = {
    "food": "food soup bread salad cheese buffet pasta fruit".split(),
    "wifi": "wifi router signal password network modem download laptop".split(),
    "staff": "staff waiter manager porter receptionist crew steward host".split(),
    "shower": "shower towel soap toilet basin mirror shampoo tap".split(),
}


def sentence(subject, rng):
    words = rng.choice(list(SUBJECTS.values())[subject], 5, replace=False)
    return " ".join(words).capitalize() + "."


def write_reviews(subjects_of_each, seed=0):
    """The reviews, and reviews x subjects."""
    rng = np.random.default_rng(seed)
    texts = [" ".join(sentence(k, rng) for k in subjects) for subjects in subjects_of_each]
    return texts, np.array([np.isin(range(len(SUBJECTS)), each) for each in subjects_of_each])


def make_reviews(n=120, seed=0):
    rng = np.random.default_rng(seed)
    return write_reviews([rng.permutation(4)[: rng.integers(1, 4)] for _ in range(n)], seed)


def text_model(model=S2WTMTransformer, split="sentences", **params):
    """Topic k is seeded with subject k."""
    seeds = [[name] for name in SUBJECTS]
    topics = model(4, seed_words=seeds, max_iter=3, random_state=0, device="cpu")
    return TopicVectorizer(topics, split=split, **params)
