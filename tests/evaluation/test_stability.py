import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics._analysis.refits import Refitter
from sktopics._estimators.wrappers import split_model
from sktopics.datasets import make_topics
from sktopics.evaluation import topic_stability
from sktopics.report import TopicReport

CORPUS = make_topics(300, 200, 3, random_state=0)
X = CORPUS.counts
TEXTS = [" ".join(CORPUS.vocabulary[row.indices].repeat(row.data)) for row in X]


def stability(model, data=X, y=None, **options):
    return topic_stability(model, data, y, **{"n_refits": 2, "progress": False, **options})


def nmf(n_topics=3):
    return NMF(n_topics, init="nndsvda", tol=0.01, random_state=0)


def shuffle_words(counts):
    """Keep each document's length and each word's frequency, and nothing else."""
    entries = counts.tocoo()
    words = np.random.default_rng(0).permutation(entries.col.repeat(entries.data))
    return sparse.csr_matrix((np.ones(len(words)), (entries.row.repeat(entries.data), words)))


def check_planted_and_shuffled(model, ceiling=0.35):
    assert stability(model.fit(X)).min() > 0.65
    noise = shuffle_words(X)
    assert stability(model.fit(noise), noise).mean() < ceiling


def test_planted_topics_are_stable_and_shuffled_words_are_not(make):
    check_planted_and_shuffled(make(3, max_iter=15))


def test_the_same_holds_for_lda():
    check_planted_and_shuffled(LatentDirichletAllocation(3, max_iter=4, random_state=0))


def test_the_same_holds_for_nmf():
    check_planted_and_shuffled(make_pipeline(TfidfTransformer(), nmf()))
    # On raw counts a topic of noise hangs on one frequent word, and more of it survives a resample.
    check_planted_and_shuffled(nmf(), ceiling=0.55)


class Blocks(BaseEstimator):
    """Seed 0 puts topics on three blocks of words. Others reverse them, and move two."""

    def __init__(self, random_state=0):
        self.random_state = random_state

    def fit(self, X, y=None):
        self.components_ = np.ones((4, X.shape[1]))  # The fourth topic is unused.
        starts = [0, 20, 40] if self.random_state == 0 else [60, 24, 0]
        for topic, start in enumerate(starts):
            self.components_[topic, start : start + 10] = 50
        return self

    def transform(self, X):
        return X @ self.components_.T


def test_scores_are_shares_of_words_in_the_models_own_order():
    assert_array_equal(stability(Blocks().fit(X)), [1, 0.6, 0, 0])


class Copies(Blocks):
    def fit(self, X, y=None):
        self.components_ = np.tile(np.random.default_rng(0).random(X.shape[1]), (3, 1))
        return self


def test_copies_of_one_topic_earn_nothing_from_rounding_errors():
    assert_array_equal(stability(Copies().fit(X)), [0, 0, 0])


def test_without_resampling_only_the_seed_changes():
    noise = shuffle_words(X)
    model = NMF(3, init="nndsvda", tol=0.01, random_state=0).fit(noise[:12])
    assert stability(model, noise[:12], resample=False).min() == 1
    assert stability(model, noise[:12]).mean() < 0.8


def test_every_form_of_model_and_input_gives_the_same_scores():
    expected = stability(nmf().fit(X))
    frame = pd.DataFrame(X.toarray(), columns=CORPUS.vocabulary)
    words = CountVectorizer(vocabulary=CORPUS.vocabulary)
    for model, data in [
        (nmf(), X.tocoo()),
        (nmf(), frame),
        (TopicVectorizer(nmf(), words), TEXTS),
        (make_pipeline(words, nmf(), RidgeClassifier()), TEXTS),
        (make_pipeline(make_column_transformer((words, "t")), nmf()), pd.DataFrame({"t": TEXTS})),
    ]:
        assert_array_equal(stability(model.fit(data, CORPUS.target), data), expected)
    with parallel_config(backend="threading"):  # The sweep's tests start processes.
        assert_array_equal(stability(nmf().fit(X), n_jobs=2), expected)


def test_a_guided_model_is_refitted_with_its_guides_and_left_alone(tmp_path, capsys):
    seed_word = CORPUS.vocabulary[CORPUS.components[2].argmax()]
    step = S2WTMTransformer(3, max_iter=5, seed_words=[[seed_word]], label_weight=1, verbose=1)
    step.set_params(checkpoint=tmp_path / "checkpoint", random_state=0)
    model = TopicVectorizer(step).fit(TEXTS, CORPUS.target)
    capsys.readouterr()

    def state():
        files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
        return files, model.components_.tobytes(), pickle.dumps(np.random.get_state())

    before = state()
    assert stability(model, TEXTS, CORPUS.target).mean() > 0.65
    assert before[0] and state() == before
    assert capsys.readouterr() == ("", "")
    with pytest.raises(ValueError, match="requires y"):
        stability(model, TEXTS)


def test_a_model_of_passages_is_refitted_on_passages_with_their_texts_labels():
    length = len(TEXTS[0].split())
    model = TopicVectorizer(nmf(), CountVectorizer(), split="passages", passage_words=length)
    parts = split_model(model.fit(TEXTS))
    texts = ["\n\n".join(TEXTS[:3]), TEXTS[3]]
    refitter = Refitter.of(parts, texts, pd.Series(["a", "b"], index=[1, 0]))
    assert_array_equal(refitter.X.toarray(), model.vectorizer_.transform(TEXTS[:4]).toarray())
    assert list(refitter.y) == ["a", "a", "a", "b"]
    with pytest.raises(ValueError, match="2 documents, but y has 4"):
        Refitter.of(parts, texts, list("aaab"))


def test_the_report_shows_the_scores():
    model = make_pipeline(TfidfVectorizer(), nmf(5)).fit(TEXTS)
    scores = stability(model, TEXTS)
    page = TopicReport(model, TEXTS, stability=scores).html()
    assert "Most stable" in page
    assert f"{scores.mean():.2f}" in page


def test_one_topic_has_a_score():
    assert stability(nmf(1).fit(X), n_words=200).tolist() == pytest.approx([1], abs=0.05)


def test_bad_input_is_named():
    model = nmf().fit(X)
    with pytest.raises(NotFittedError):
        stability(nmf())
    for arguments, message in [
        ({"data": TEXTS}, "CountVectorizer"),
        ({"data": X[:, :50]}, "50 features"),
        ({"data": X[:0]}, "empty"),
        ({"y": [0, 1]}, "y has 2"),
        ({"n_refits": 0}, "n_refits"),
    ]:
        with pytest.raises(ValueError, match=message):
            stability(model, **arguments)
