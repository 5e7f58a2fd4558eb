"""Short texts that are taught by their nearest neighbours."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from sktopics._fit import teaching
from sktopics._fit.neighbours import guide, vectors
from sktopics._fit.neighbours.graph import NeighbourGraph
from sktopics._fit.neighbours.search import nearest_neighbours
from sktopics._fit.start import start
from tests.conftest import only_nstm, only_s2wtm
from tests.fit.simulated import simulated_gpu
from tests.planted import blocks, nmi, requests

X, y = requests()
TEST = requests(seed=1)
FULL = {"max_iter": "auto", "batch_size": "auto"}


def clumps(n, seed=0):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(40, 24))
    return normalize(centres[rng.integers(40, size=n)] + 0.5 * rng.normal(size=(n, 24)))


def test_neighbours_find_narrow_subjects_that_words_alone_miss(make):
    alone = nmi(make(16, neighbours=False, **FULL).fit(X), *TEST)
    assert nmi(make(16, **FULL).fit(X), *TEST) > alone + 0.06


@only_s2wtm
def test_the_start_needs_them(make, monkeypatch):
    whole = nmi(make(16, max_iter=0).fit(X), *TEST)
    monkeypatch.setattr(start, "find_guide", lambda *arguments: None)
    assert whole > nmi(make(16, max_iter=0).fit(X), *TEST) + 0.06


def test_the_network_learns_from_them_what_its_start_lacks(make, monkeypatch):
    monkeypatch.setattr(start, "find_guide", lambda *arguments: None)
    taught = {"document_embeddings": np.eye(16)[y]}
    untrained = nmi(make(16, max_iter=0).fit(X, **taught), *TEST)
    whole = nmi(make(16, **FULL).fit(X, **taught), *TEST)
    monkeypatch.setattr(teaching, "find_guide", lambda *arguments: None)
    by_words = nmi(make(16, **FULL).fit(X, **taught), *TEST)
    assert whole > max(untrained, by_words) + 0.03


@only_nstm
@pytest.mark.parametrize(
    "counts",
    [
        blocks(800, k=10, width=200, length=8, noise=0.4)[0],
        blocks(400, k=10, length=100)[0],
        X[:70],
    ],
    ids=["broad subjects", "long texts", "few texts"],
)
def test_other_corpora_go_by_their_words(make, counts):
    expected = make(10, neighbours=False, max_iter=1).fit_transform(counts)
    np.testing.assert_array_equal(make(10, max_iter=1).fit_transform(counts), expected)


@only_nstm
def test_documents_beyond_the_limit_gain_from_those_that_are_linked(make, monkeypatch):
    searched = []

    def noting(points, n_neighbours):
        searched.append(len(points))
        return nearest_neighbours(points, n_neighbours)

    monkeypatch.setattr("sktopics._fit.neighbours.points.nearest_neighbours", noting)
    monkeypatch.setattr(guide, "MAX_DOCUMENTS", 1000)
    alone = nmi(make(16, neighbours=False, **FULL).fit(X), *TEST)
    assert nmi(make(16, **FULL).fit(X), *TEST) > alone + 0.03
    assert set(searched) == {1000}


@only_s2wtm
def test_seeded_topics_keep_their_numbers(make):
    words = [f"w{column}" for column in range(X.shape[1])]
    seeds = [words[8 + 6 * subject : 14 + 6 * subject] for subject in (9, 2)]
    topics = make(16, seed_words=seeds, **FULL).fit_transform(X, vocabulary=words).argmax(axis=1)
    assert np.mean(topics[y == 9] == 0) > 0.9
    assert np.mean(topics[y == 2] == 1) > 0.9


@only_nstm
def test_a_stream_keeps_what_they_found(make):
    streams = [make(16, neighbours=flag, batch_size="auto") for flag in (False, True)]
    for rows in np.array_split(np.arange(1600), 4):
        for stream in streams:
            stream.partial_fit(X[rows])
    assert nmi(streams[1], *TEST) > nmi(streams[0], *TEST) + 0.03


def test_they_are_found_on_the_device(make):
    some_vectors = np.where(np.arange(1600)[:, None] % 3, np.eye(16)[y], np.nan)
    expected = make(16, max_iter=1).fit(X, document_embeddings=some_vectors)
    with simulated_gpu():
        model = make(16, max_iter=1, device="auto").fit(X, document_embeddings=some_vectors)
        assert nmi(model, *TEST) == pytest.approx(nmi(expected, *TEST), abs=0.03)


@pytest.mark.parametrize(("n", "least_share"), [(300, 0.999), (6000, 0.97)])
def test_the_search_finds_what_an_exact_one_does(n, least_share):
    points = clumps(n)
    exact = NearestNeighbors(n_neighbors=10).fit(points).kneighbors(points)[1]
    found = nearest_neighbours(torch.tensor(points), 10).numpy()
    assert (found[:, :, None] == exact[:, None, :]).any(axis=2).mean() >= least_share


def test_the_search_copes_with_equal_points():
    found = nearest_neighbours(torch.zeros(2000, 3), 5)
    assert all(len(set(row)) == 5 for row in found.tolist())


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_is_balanced_and_links_only_neighbours(seed):
    neighbours = nearest_neighbours(torch.tensor(clumps(200, seed)), 6)
    weights = NeighbourGraph(neighbours).average(torch.eye(200), 1).numpy()
    is_linked = np.zeros((200, 200), bool)
    is_linked[np.arange(200)[:, None], neighbours] = True
    np.testing.assert_array_equal(weights > 0, is_linked | is_linked.T)
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(weights.sum(axis=0), 1, atol=0.02)
    np.testing.assert_allclose(weights, weights.T, atol=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_cohesion_is_the_mean_cosine_within_the_median_documents_topic(seed):
    rng = np.random.default_rng(seed)
    tfidf = normalize(rng.random((31, 9)) ** 4)
    topics = rng.choice([0, 1, 3], 31)
    cosines = np.where(np.eye(31), np.nan, cosine_similarity(tfidf))
    expected = np.median([np.nanmean(cosines[topics == k][:, topics == k]) for k in topics])
    assert guide.cohesion(sparse.csr_array(tfidf), topics) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_leaving_a_document_out_equals_deleting_it(seed):
    rng = np.random.default_rng(seed)
    points = normalize(rng.normal(size=(20, 5)))
    votes = rng.dirichlet([1] * 3, 20)
    others = (normalize(np.delete(votes, d, 0).T @ np.delete(points, d, 0)) for d in range(20))
    expected = [means @ point for point, means in zip(points, others, strict=True)]
    found = vectors.leave_out_cosines(torch.tensor(points), torch.tensor(votes))
    np.testing.assert_allclose(found, expected)
