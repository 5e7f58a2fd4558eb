import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer
from sktopics._estimators.wrappers import split_model
from sktopics.datasets import make_topics
from sktopics.evaluation import sweep_topics
from sktopics.evaluation._completion import completion_score
from tests.evaluation.test_stability import CORPUS, TEXTS, X, nmf, shuffle_words


def sweep(model, data=X, y=None, **options):
    return sweep_topics(model, data, y, **{"n_topics": [2, 3, 6], "progress": False, **options})


@pytest.mark.parametrize(("model", "planted"), [(S2WTMTransformer, 16), (NSTMTransformer, 4)])
def test_it_finds_the_planted_number(model, planted):
    counts = make_topics(800, 400, planted, random_state=1).counts
    tried = [planted // 2, planted * 3 // 4, planted, planted * 5 // 4, planted * 2]
    result = sweep(model(max_iter=10, device="cpu"), counts, n_topics=tried)
    assert result.suggestion == planted
    assert result.reason.startswith(f"{planted} topics")
    few, right, many = (result.table.loc[k] for k in tried[::2])
    assert few["score"] < right["score"]
    assert (many < right)[["diversity", "stability"]].all()


@pytest.mark.parametrize("model", [nmf(), LatentDirichletAllocation(max_iter=5)], ids=type)
def test_nmf_and_lda_find_it_too(model):
    assert sweep(model).suggestion == 3


def test_the_reason_owns_up_to_noise_and_to_the_edge_of_the_range():
    assert "trust them little" in sweep(nmf(), shuffle_words(X)).reason
    assert "try larger" in sweep(nmf(), n_topics=[2, 3]).reason
    assert "smallest" in sweep(nmf(), n_topics=[3, 6]).reason
    assert sweep(nmf()).reason.count(". ") == 0
    single_words = sparse.eye_array(20, format="csr")[np.arange(200) % 20]
    result = sweep(LatentDirichletAllocation(max_iter=1), single_words)
    assert "No fit predicted" in result.reason
    assert result.table.notna().all(axis=None)


class Recorder(BaseEstimator):
    """Two fixed topics. It notes the documents that it fits and transforms, by their lengths."""

    calls: list

    def __init__(self, n_components=2):
        self.n_components = n_components

    def fit(self, X, y=None):
        self.components_ = np.array([[0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]])
        self.seen_ = set(X.max(axis=1))
        return self

    def transform(self, X):
        self.calls.append((self.seen_, set(X.max(axis=1))))
        return X @ self.components_.T


def test_each_half_is_scored_on_the_other_and_figures_match_those_worked_by_hand():
    Recorder.calls = []
    counts = np.arange(1.0, 9)[:, None] * np.array([[1, 1, 0, 0], [0, 0, 1, 1]] * 4)
    sweep(Recorder(), counts, n_topics=[2], n_splits=2)
    assert len({frozenset(seen) for seen, _ in Recorder.calls}) == 4
    assert all(scored == set(range(1, 9)) - seen for seen, scored in Recorder.calls)
    # Each held word has 1/2 where unigrams give 1/4, in a blend of nine parts to one.
    even = np.array([[1.0, 1, 0, 0], [0, 0, 1, 1]])
    score = completion_score(split_model(Recorder().fit(even)), even, even)
    assert score == pytest.approx(np.log(0.9 * 2 + 0.1))


def test_every_form_of_model_and_input_gives_the_same_table():
    expected = sweep(nmf()).table
    words = CountVectorizer(vocabulary=CORPUS.vocabulary)
    for result in [
        sweep(nmf(), n_jobs=2, n_topics=np.array([6, 3, 2, 3])),
        sweep(nmf(7).fit(X), X.tocoo()),
        sweep(nmf(), pd.DataFrame(X.toarray(), columns=CORPUS.vocabulary)),
        sweep(TopicVectorizer(nmf(), words), iter(TEXTS)),
        sweep(make_pipeline(words, nmf(), RidgeClassifier()), TEXTS, CORPUS.target),
    ]:
        assert_frame_equal(result.table, expected, atol=1e-4)


def test_default_numbers_suit_the_corpus_and_the_seed_words():
    assert sweep(nmf(), X[:60], n_topics=None).table.index.tolist() == [2, 3, 4, 5, 6]
    seeds = [[word] for word in CORPUS.vocabulary[CORPUS.components.argmax(axis=1)]]
    step = S2WTMTransformer(seed_words=seeds, max_iter=2)
    for result in [
        sweep(TopicVectorizer(step), TEXTS[:40], n_topics=None),
        sweep(step, X[:40], n_topics=None, vocabulary=CORPUS.vocabulary),
    ]:
        assert result.table.index.tolist() == [3, 4]
    assert not hasattr(step, "components_")


def test_a_resumed_sweep_fits_only_what_is_new(tmp_path, monkeypatch):
    first = sweep(nmf(), resume=tmp_path)
    fitted, fit = [], NMF.fit
    monkeypatch.setattr(NMF, "fit", lambda m, *a: fitted.append(m.n_components) or fit(m, *a))
    second = sweep(nmf(), resume=tmp_path, n_topics=[2, 3, 4, 6])
    assert fitted == [4, 4]
    assert_frame_equal(second.table.drop(index=4), first.table)
    sweep(nmf(), X[1:], resume=tmp_path, n_topics=[3])
    assert fitted == [4, 4, 3, 3]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"n_topics": 5}, ValueError, "must be a list"),
        ({"n_topics": [1, 2]}, ValueError, "from 2 up"),
        ({"n_topics": [2.5]}, ValueError, "whole"),
        ({"n_splits": 0}, ValueError, "n_splits"),
        ({"data": X[:3]}, ValueError, "at least 4 documents"),
        ({"data": TEXTS}, ValueError, "CountVectorizer"),
        ({"model": NMF}, TypeError, "such as NMF"),
        ({"model": CountVectorizer(), "data": TEXTS}, TypeError, "no topic model"),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        sweep(**{"model": nmf(), **arguments})
