"""Awkward matrices."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from sktopics import published_params
from tests.conftest import only_nstm
from tests.planted import assert_proportions, blocks, homogeneity, nmi, words

X, y = blocks()
tolerate_repeats = pytest.mark.filterwarnings("ignore:Some topics repeat")


@pytest.fixture(params=["default", "published"])
def either_setup(request, make):
    if request.param == "default":
        return make
    name = type(make()).__name__.removesuffix("Transformer").lower()
    params = {**published_params(name), "max_iter": 2}
    params.pop("n_components")
    if name == "s2wtm":
        params.update(encoder_sizes=(16, 16), decoder_size=16, n_projections=8)
    return lambda k=4, **more: make(k, **{**params, **more})


@tolerate_repeats
def test_empty_single_word_and_huge_documents(either_setup):
    dense = X.toarray()
    dense[:3] = 0
    dense[1, 7], dense[2, 30] = 1, 100_000
    model = either_setup().fit(dense)
    assert_proportions(model.transform(dense), (200, 4))
    np.testing.assert_allclose(model.transform(dense[:1]), 0.25)
    assert np.isfinite([*model.loss_curve_, model.score(dense)]).all()
    assert model.score(dense[:2]) == 0


@tolerate_repeats
def test_absent_and_ubiquitous_words(either_setup):
    dense = X.toarray()
    dense[:, 0], dense[:, 1] = 0, 1
    model = either_setup().fit(dense)
    assert_proportions(model.components_, (4, 100))
    assert (model.components_ > 0).all() and (model.components_.argmin(axis=1) == 0).all()
    assert -5 < model.score(dense) < 5
    before = model.transform(dense)
    dense[:, 0] = 9
    np.testing.assert_allclose(model.transform(dense), before, atol=1e-6)


@tolerate_repeats
@pytest.mark.parametrize(
    ("n", "v", "k", "batch"),
    [
        (9, 100, 3, 4),
        (9, 100, 3, 1),
        (9, 100, 3, 999),
        (3, 4, 10, 4),
        (1, 1, 2, 4),
        (40, 100, 1, 8),
    ],
)
@pytest.mark.filterwarnings("ignore:There are more topics")
def test_tiny_shapes(either_setup, n, v, k, batch):
    counts = X.toarray()[:n, :v] + np.eye(n, v)
    model = either_setup(k, batch_size=batch).fit(counts)
    assert_proportions(model.transform(counts), (n, k))
    assert_proportions(model.components_, (k, v))


@pytest.mark.filterwarnings("ignore:Some topics repeat")
@pytest.mark.parametrize("n_topics", [3, 21, 22, 24, 33, 36, 64, 65, 130])
def test_sizes_on_either_side_of_each_automatic_rule(make, n_topics):
    assert_proportions(make(n_topics, max_iter=1).fit_transform(X), (200, n_topics))


def test_two_topics_give_graded_proportions(make):
    counts, labels = blocks(k=2)
    model = make(2, max_iter=20).fit(counts)
    assert nmi(model, counts, labels) > 0.95
    first, second = counts[labels == 0], counts[labels == 1]
    assert model.transform(counts).max(axis=1).mean() > 0.75
    assert model.transform(first + second).max(axis=1).mean() < 0.7


def forms(folder):
    coo = X.tocoo()
    repeated = [np.repeat(part, coo.data) for part in (coo.row, coo.col)]
    ones = np.ones(X.sum(), bool)
    order = np.lexsort((-X.indices, coo.row))
    padded = sparse.csr_array(X.toarray() + 1.0, dtype=np.float32)
    padded.data -= 1
    wide = X.copy()
    wide.indices, wide.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    mapped = []
    for i, part in enumerate([X.toarray(), X.data.astype(np.float32), X.indices, X.indptr]):
        np.save(folder / f"{i}.npy", part)
        mapped.append(np.load(folder / f"{i}.npy", mmap_mode="r"))
    return [
        *(sparse.csr_matrix(X), X.tocsc(), X.tolil(), X.todok(), padded, wide),
        sparse.coo_array((ones, repeated), shape=X.shape),
        sparse.csr_array((ones, repeated[1], np.arange(201) * 20), shape=X.shape),
        sparse.csr_array((X.data[order].astype(np.float32), X.indices[order], X.indptr)),
        *(X.astype(kind) for kind in (np.uint8, np.float32, np.float64)),
        *(X.toarray(), X.toarray().tolist(), pd.DataFrame(X.toarray(), columns=words())),
        *(mapped[0], sparse.csr_array(tuple(mapped[1:]))),
    ]


@only_nstm
def test_all_forms_give_one_result_and_stay_unchanged(make, tmp_path):
    def snapshot(form):
        if getattr(form, "format", None) in ("csr", "csc"):
            return [form.data.tolist(), form.indices.tolist()]
        return form.tocoo().data.tolist() if sparse.issparse(form) else np.array(form).tolist()

    expected = make(max_iter=1).fit_transform(X)
    for form in forms(tmp_path):
        before = snapshot(form)
        np.testing.assert_array_equal(make(max_iter=1).fit_transform(form), expected)
        assert snapshot(form) == before


@pytest.mark.parametrize("weights", [X > 0, TfidfTransformer().fit_transform(X), X * 1e-6, X * 1e9])
def test_other_weights(make, weights):
    model = make().fit(weights)
    assert nmi(model, weights, y) > 0.95 and model.score(weights) > 0


@pytest.mark.filterwarnings("ignore:Some topics repeat")
def test_documents_sorted_by_subject(make):
    order = np.argsort(y)
    assert nmi(make(batch_size=25).fit(X[order]), X, y) > 0.95
    unaided = make(8, batch_size=25, init="random", max_iter=30).fit(X[order])
    assert homogeneity(unaided, X, y) > 0.9


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (-1, "Negative"),
        (np.nan, "NaN"),
        (np.inf, "infinity"),
        (1e300, "too large"),
        (0, "only zeros"),
    ],
)
@only_nstm
def test_bad_values(make, method, value, cause):
    for form in (np.array, sparse.csr_array):
        with pytest.raises(ValueError, match=cause):
            getattr(make(), method)(form([[0.0, value], [0, 0]]))


def test_a_later_chunk_may_be_all_zeros(make):
    model = make().fit(X)
    assert nmi(model.partial_fit(np.zeros((2, 100))), X, y) > 0.95


@only_nstm
def test_vocabulary_forms(make):
    expected = make().fit(X, vocabulary=words()).top_words(3)
    assert sorted(topic[0][:2] for topic in expected) == ["b0", "b1", "b2", "b3"]
    backwards = {word: i for i, word in reversed(list(enumerate(words())))}
    assert make().fit(X, vocabulary=backwards).top_words(3) == expected
    assert make().fit(pd.DataFrame(X.toarray(), columns=words())).top_words(3) == expected
    model = make().fit(X)
    assert model.top_words(3, vocabulary=backwards) == expected
    with pytest.raises(ValueError, match="vocabulary="):
        model.top_words()
    with pytest.raises(ValueError, match=r"99 words.*100 columns"):
        make().fit(X, vocabulary=words()[1:])


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.DataFrame, iter, " ".join])
@only_nstm
def test_raw_text_is_explained(make, form):
    with pytest.raises(ValueError, match=r"CountVectorizer.*TopicVectorizer"):
        make().fit(form(["some text", "more text"]))


@only_nstm
def test_other_columns(make):
    with pytest.raises(ValueError, match=r"99 features.*100 features"):
        make().fit(X).transform(X[:, 1:])
    frame = pd.DataFrame(X.toarray(), columns=words())
    with pytest.raises(ValueError, match="same order"):
        make().fit(frame).transform(frame.iloc[:, ::-1])


@only_nstm
def test_a_large_corpus_is_never_dense(make):
    counts, labels = blocks(200_000, width=12_500, length=4, noise=0)
    tracemalloc.start()
    try:
        model = make(max_iter=1, batch_size=4096, n_sampled_words=64, init="random")
        Z = model.partial_fit(counts[:4096]).transform(counts)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert_proportions(Z, (len(labels), 4))
    assert peak < 100e6


def test_a_model_beyond_memory_is_refused(make):
    wide = sparse.csr_array(([1.0], ([0], [5])), shape=(2, 2**31 - 1))
    with pytest.raises(MemoryError, match=r"GiB.*n_features"):
        make(1000).fit(wide)
