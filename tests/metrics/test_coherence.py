import itertools
import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from sktopics._counts import windows
from sktopics.metrics import best_half, coherence

TEXTS = [["cat", "dog"], ["dog", "cat", "vet"], ["tax", "law"], ["law", "vet"]]


def random_case(seed, longest):
    """Texts with many repeats, and with lengths around the window's, and topics of their words."""
    rng = np.random.default_rng(seed)
    words = [f"w{i}" for i in range(rng.integers(12, 90))]
    weights = 1 / np.arange(1, len(words) + 1)
    lengths = [0, 1, 9, 10, 11, 110, 111, *rng.integers(0, longest, 8)]
    texts = [rng.choice(words, n, p=weights / weights.sum()).tolist() for n in lengths]
    seen = sorted({word for text in texts for word in text})
    return [rng.choice(seen, n, replace=False).tolist() for n in (2, 5, 10)], texts


def by_definition(topic, texts, measure, size):
    windows = [set(t[i : i + size]) for t in texts for i in range(max(len(t) - size + 1, 1))]

    def p(*words):
        return sum(set(words) <= window for window in windows) / len(windows)

    def npmi(a, b):
        both = p(a, b) + 1e-12
        return 1 if p(a, b) == 1 else math.log(both / (p(a) * p(b))) / -math.log(both)

    if measure == "npmi":
        return np.mean([npmi(a, b) for a, b in itertools.combinations(topic, 2)])
    vectors = np.array([[npmi(a, b) for b in topic] for a in topic])
    total = vectors.sum(axis=0)
    return np.mean([v @ total / np.linalg.norm(v) / np.linalg.norm(total) for v in vectors])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("measure", "size"), [("npmi", 10), ("cv", 110)])
def test_exact_counting_is_the_definition(seed, measure, size):
    topics, texts = random_case(seed, 200)
    expected = [by_definition(topic, texts, measure, size) for topic in topics]
    np.testing.assert_allclose(coherence(topics, texts, measure=measure), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("measure", "size"), [("npmi", None), ("cv", None), ("npmi", 3)])
def test_gensim_counting_is_gensims(seed, measure, size):
    gensim = pytest.importorskip("gensim")
    topics, texts = random_case(seed, 300)
    expected = gensim.models.CoherenceModel(
        topics=topics,
        texts=texts,
        dictionary=gensim.corpora.Dictionary(texts),
        coherence={"npmi": "c_npmi", "cv": "c_v"}[measure],
        window_size=size,
        processes=1,
    ).get_coherence_per_topic()
    options = {"measure": measure, "window_size": size}
    np.testing.assert_allclose(
        coherence(topics, texts, counting="gensim", **options), expected, atol=1e-9
    )
    assert not np.allclose(coherence(topics, texts, **options), expected, atol=1e-6)


@pytest.mark.parametrize("counting", ["exact", "gensim"])
def test_a_stream_in_small_chunks_gives_the_same(counting, monkeypatch):
    topics, texts = random_case(0, 200)
    whole = coherence(topics, texts, counting=counting)
    monkeypatch.setattr(windows, "_CHUNK_TOKENS", 7)
    monkeypatch.setattr(windows, "_BLOCK_CELLS", 30)
    np.testing.assert_array_equal(coherence(topics, map(iter, texts), counting=counting), whole)


@pytest.mark.parametrize("measure", ["npmi", "cv"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_row_of_counts_is_one_window(form, measure):
    topics, texts = random_case(1, 30)
    words = sorted({word for text in texts for word in text})
    counts = np.array([[text.count(word) for word in words] for text in texts])
    expected = [by_definition(topic, texts, measure, 10**6) for topic in topics]
    columns = {word: words.index(word) for word in reversed(words)}
    numbered = [[columns[word] for word in topic] for topic in topics]
    for found in (
        coherence(topics, form(counts), vocabulary=words, measure=measure),
        coherence(topics, form(counts / 7), vocabulary=columns, measure=measure),
        coherence(numbered, form(counts), measure=measure),
        coherence(topics, pd.DataFrame(counts, columns=words), measure=measure),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_a_stored_zero_is_no_occurrence():
    stored = sparse.csr_array(([1, 0, 1], [0, 1, 1], [0, 2, 3]), shape=(2, 2))
    assert coherence([[0, 1]], stored) == coherence([[0, 1]], np.eye(2))


@pytest.mark.parametrize("counting", ["exact", "gensim"])
@pytest.mark.parametrize(("measure", "expected"), [("npmi", -1 / 3), ("cv", 1 / 3)])
def test_an_absent_word_scores_minus_one(measure, expected, counting):
    topics = [["cat", "dog", "yak"], ["yak", "emu"]]
    with pytest.warns(UserWarning, match="2 topic word.*'yak', 'emu'"):
        values = coherence(topics, TEXTS, measure=measure, counting=counting)
    np.testing.assert_allclose(values, [expected, -1], atol=1e-9)


def test_a_word_outside_a_matrix_is_absent():
    with pytest.warns(UserWarning, match="'yak'"):
        assert coherence([["cat", "yak"]], np.eye(2), vocabulary=["cat", "dog"]) == -1


def test_a_pair_in_every_window():
    texts = [["a", "b"], ["b", "c", "a"]]
    assert coherence([["a", "b"]], texts) == 1
    assert coherence([["a", "b"]], texts, counting="gensim") == -1
    assert coherence([["a", "b"]], texts, measure="cv") == pytest.approx(1)


def test_only_empty_texts():
    with pytest.warns(UserWarning, match="absent"):
        assert coherence([["a", "b"]], [[], []], counting="gensim") == -1


def test_memory_follows_the_topics_not_the_vocabulary():
    texts = [[f"w{i}", f"w{i + 1}"] for i in range(20_000)]
    counts = sparse.eye_array(20_000, format="csr")
    tracemalloc.start()
    coherence([["w1", "w2"]], texts)
    coherence([[1, 2]], counts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # the vocabulary squared is 400 million cells


def test_best_half_ranks_by_ten_words_and_counts_twenty_five():
    a, b, c = ([f"{letter}{i}" for i in range(30)] for letter in "abc")
    texts = [a[:10], b[:10], *([word] for word in c)]
    topics = [c, a, b[:20] + a[20:]]
    assert best_half(topics, texts) == pytest.approx((1, 45 / 50))


@pytest.mark.parametrize(
    ("topics", "texts", "options", "message"),
    [
        (["cat", "dog"], TEXTS, {}, "not a list of words"),
        ([[("cat", 0.5), ("dog", 0.2)]], TEXTS, {}, "weights"),
        (np.eye(2), TEXTS, {}, "weights"),
        ([], TEXTS, {}, "no topics"),
        ([["cat"]], TEXTS, {}, "at least 2"),
        ([["cat", "cat"]], TEXTS, {}, "twice"),
        ([["cat", "dog"]], ["cat dog"], {}, "build_analyzer"),
        ([["cat", "dog"]], [], {}, "no documents"),
        ([["cat", "dog"]], TEXTS, {"measure": "umass"}, "'npmi' or 'cv'"),
        ([["cat", "dog"]], TEXTS, {"counting": "fast"}, "'exact' or 'gensim'"),
        ([["cat", "dog"]], TEXTS, {"window_size": 0}, "window_size"),
        ([["cat", "dog"]], [[1, 1]], {"vocabulary": ["cat", "dog"]}, "as an array"),
        ([["cat", "dog"]], np.eye(2), {}, "Pass vocabulary"),
        ([["cat", "dog"]], np.eye(2), {"vocabulary": ["cat"]}, "1 words.*2 columns"),
        ([["cat", "dog"]], np.eye(2), {"vocabulary": ["cat", "cat"]}, "of its own"),
        ([[0, 1]], np.eye(2), {"window_size": 5}, "no word order"),
        ([[0, 1]], -np.eye(2), {}, "Negative"),
    ],
)
def test_bad_input(topics, texts, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        coherence(topics, texts, **options)


@pytest.mark.parametrize("ngram_range", [(1, 2), (1, 3)])
def test_an_ngram_stands_where_its_words_do(ngram_range):
    rng = np.random.default_rng(0)
    fillers = [" ".join(f"w{i}" for i in rng.integers(50, size=30)) for _ in range(40)]
    texts = [f"{fillers[i]} {'solar panel' * (i % 2)} {fillers[-i]}" for i in range(40)]
    terms = list(map(CountVectorizer(ngram_range=ngram_range).build_analyzer(), texts))
    assert coherence([["solar panel", "solar"]], terms)[0] == pytest.approx(1, abs=1e-6)
    topics = [["solar", "panel"], ["w1", "w2", "w3"]]
    np.testing.assert_allclose(coherence(topics, terms), coherence(topics, map(str.split, texts)))
