import numpy as np
import pytest

from sktopics.embeddings import WordVectors
from sktopics.metrics import (
    align_topics,
    embedding_inverted_rbo,
    inverted_rbo,
    purity,
    topic_diversity,
)

# The expected values for these topics and vectors were computed with OCTIS.
TOPICS = [list("abcd"), list("baef"), list("ghac")]
ROWS = [(1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1), (1, 0, 1), (-1, 0, 1), (2, 1, -1)]
VECTORS = dict(zip("abcdefgh", ROWS, strict=True))


def rbo(a, b, p):
    shared = [len(set(a[:d]) & set(b[:d])) / d for d in range(1, len(a) + 1)]
    return (1 - p) / p * sum(p**d * x for d, x in enumerate(shared, 1)) + p ** len(a) * shared[-1]


def test_worked_values():
    assert topic_diversity(TOPICS) == 8 / 12
    assert inverted_rbo(TOPICS) == pytest.approx(0.63025, abs=1e-12)
    for i, j, expected in [(0, 1, 0.5085), (0, 2, 0.3915), (1, 2, 0.20925)]:
        assert align_topics([TOPICS[i]], [TOPICS[j]]) == [(0, 0, pytest.approx(expected))]
    for vectors in (VECTORS, WordVectors.from_mapping(VECTORS)):
        assert embedding_inverted_rbo(TOPICS, vectors) == pytest.approx(0.7411514952, abs=1e-8)


def test_the_ends_of_the_ranges():
    a, b = [f"a{i}" for i in range(10)], [f"b{i}" for i in range(10)]
    vectors = dict.fromkeys(a, (1, 0)) | dict.fromkeys(b, (0, 1))
    assert inverted_rbo([a, a]) == pytest.approx(0)
    assert inverted_rbo([a, b]) == 1
    assert embedding_inverted_rbo([a, a], vectors) == pytest.approx(0.73, abs=0.005)
    assert embedding_inverted_rbo([a, b], vectors) == pytest.approx(0.86, abs=0.005)


@pytest.mark.parametrize("seed", range(10))
def test_alignment_is_greedy_on_the_formula(seed):
    rng = np.random.default_rng(seed)
    p = rng.uniform(0.5, 0.99)
    first, second = ([rng.permutation(14)[:6].tolist() for _ in range(n)] for n in (5, 4))
    left, right = set(range(5)), set(range(4))
    for i, j, value in align_topics(first, second, p=p):
        assert value == pytest.approx(rbo(first[i], second[j], p))
        assert value == pytest.approx(max(rbo(first[a], second[b], p) for a in left for b in right))
        left.remove(i)
        right.remove(j)
    assert (len(left), len(right)) == (1, 0)


def test_words_without_vectors():
    vectors = {"a": (1, 0), "b": (1, 0)}
    with pytest.warns(UserWarning, match="'x', 'y'"):
        value = embedding_inverted_rbo([["a", "x"], ["b", "y"]], vectors)
    assert value == pytest.approx(embedding_inverted_rbo([["a", "b"], ["b", "a"]], vectors))
    with pytest.raises(ValueError, match="No topic word has a vector"):
        embedding_inverted_rbo([["x"], ["y"]], vectors)


def test_purity():
    assert purity(list("aaabbc"), [0, 0, 1, 1, 1, 1]) == 4 / 6
    assert purity([0, 1, 2, 2], [7, 7, 7, 7]) == 0.5
    assert purity([7, 7, 7, 7], [0, 1, 2, 2]) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: inverted_rbo(TOPICS[:1]), "two topics"),
        (lambda: inverted_rbo(TOPICS, p=1), "between 0 and 1"),
        (lambda: align_topics(TOPICS, [["a"]]), "from 1 to 4 words"),
        (lambda: purity([0, 1], np.eye(2)), "argmax"),
        (lambda: purity([], []), "one label"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
