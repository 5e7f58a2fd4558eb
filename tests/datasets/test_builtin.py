import tracemalloc

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from sktopics.datasets import _planted, load_scipy_docs, make_topics


def test_scipy_docs_are_distinct_labelled_prose():
    docs = load_scipy_docs()
    assert 1000 < len(set(docs.data)) == len(set(docs.ids)) == len(docs.target)
    assert [name.split(".")[1] for name in docs.ids] == [docs.target_names[t] for t in docs.target]
    text = docs.data[docs.ids.index("scipy.optimize.minimize")]
    assert "Nelder-Mead" in text  # from the Parameters and the Notes
    assert ">>>" not in text
    assert ".. [1]" not in text
    assert not any("Array API Standard Support" in text for text in docs.data)
    X = TfidfVectorizer().fit_transform(docs.data)
    X_train, X_test, y_train, y_test = train_test_split(X, docs.target, random_state=0)
    assert LinearSVC().fit(X_train, y_train).score(X_test, y_test) > 0.85


@pytest.mark.parametrize("chunk", [1 << 21, 3000])
def test_counts_are_drawn_from_the_planted_model(chunk, monkeypatch):
    monkeypatch.setattr(_planted, "_CHUNK_CELLS", chunk)
    corpus = make_topics(3000, 40, 4, document_length=60, noise=0.1, random_state=0)
    counts = corpus.counts.toarray()
    assert counts.sum(axis=1).mean() == pytest.approx(60, rel=0.02)
    np.testing.assert_allclose(corpus.components.sum(axis=1), 1)
    assert corpus.components.min() == pytest.approx(0.1 / 40)
    shares = counts / counts.sum(axis=1, keepdims=True)
    estimated = np.linalg.lstsq(corpus.doc_topics, shares)[0]
    np.testing.assert_allclose(estimated, corpus.components, atol=0.01)
    assert np.mean((counts @ np.log(corpus.components).T).argmax(axis=1) == corpus.target) > 0.9


def test_the_seed_decides_the_corpus():
    a, b, c = (make_topics(20, 10, 2, random_state=seed).counts.toarray() for seed in (0, 0, 1))
    assert (a == b).all()
    assert (a != c).any()


def test_a_large_corpus_is_never_dense():
    tracemalloc.start()
    corpus = make_topics(50_000, 20_000, 5, document_length=5, random_state=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corpus.counts.shape == (50_000, 20_000)
    assert corpus.counts.sum(axis=1).min() == 1
    assert peak < 50e6  # a dense one has a billion cells


@pytest.mark.parametrize(
    "options", [{"n_words": 2}, {"n_documents": 0}, {"noise": np.nan}, {"doc_topic_prior": 0}]
)
def test_bad_sizes(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        make_topics(**options)
