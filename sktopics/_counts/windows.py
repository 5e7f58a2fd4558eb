"""Count the sliding windows that hold each pair of a topic's words.

No window is visited. A token lies in a run of consecutive windows, so a pair's count is the length
of the overlap of the two words' runs. The cost depends on neither the window's size nor the size
of the vocabulary.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from sktopics._counts.reference import iter_token_lists
from sktopics._counts.word_lists import number_words

# The texts are read in chunks of about this many tokens, which bounds the memory.
_CHUNK_TOKENS = 1 << 19
# Runs are compared in tables of about this many cells, which stay in the processor's cache.
_BLOCK_CELLS = 1 << 15
# The number of a term that is in no topic.
_OTHER_WORD = -1


class _Chunk(NamedTuple):
    """Some documents, laid end to end."""

    terms: np.ndarray
    """The number of each term (a word or an n-gram), or `_OTHER_WORD`."""
    positions: np.ndarray
    """Where each term stands in the chunk. An n-gram stands where its first word does."""
    lengths: np.ndarray
    """The number of positions in each document."""


class _Runs(NamedTuple):
    """For each occurrence of a topic word, the windows that hold it. Sorted by word.

    A window is known by the position of its first token.
    """

    words: np.ndarray
    starts: np.ndarray
    """The first window."""
    stops: np.ndarray
    """The window after the last."""


def count_windows(
    topics: list[list[Any]], texts: Iterable[Any], window_size: int, *, like_gensim: bool
) -> tuple[list[np.ndarray], int]:
    """Return a words x words table of window counts for each topic, and the number of windows.

    A table's diagonal holds each word's own count. `texts` holds lists of tokens, and is read once.
    Windows never cross documents, and a document shorter than the window is one window. With
    `like_gensim`, a word is forgotten as soon as any one copy of it leaves the window.
    """
    numbers, numbered_topics = number_words(topics)
    tables = [np.zeros((len(topic), len(topic))) for topic in topics]
    n_windows = 0
    for chunk in _read_chunks(texts, numbers):
        runs = _find_runs(chunk, window_size, like_gensim)
        first_run_of_word = np.searchsorted(runs.words, np.arange(len(numbers) + 1))
        for table, topic in zip(tables, numbered_topics, strict=True):
            spans = [slice(first_run_of_word[word], first_run_of_word[word + 1]) for word in topic]
            starts = [runs.starts[span] for span in spans]
            stops = [runs.stops[span] for span in spans]
            table += _count_overlaps(starts, stops)
        n_windows += int(np.maximum(chunk.lengths - window_size + 1, 1).sum())
    return tables, n_windows


def _read_chunks(texts: Iterable[Any], numbers: dict[Any, int]) -> Iterator[_Chunk]:
    """Yield the texts in chunks of whole documents, with each term replaced by its number."""
    # NumPy sorts 16-bit integers by radix, in linear time.
    dtype = np.int16 if len(numbers) <= np.iinfo(np.int16).max else np.int32
    terms: list[np.ndarray] = []
    ngram_counts: list[list[int]] = []
    size = 0
    for text in iter_token_lists(texts):
        terms.append(np.fromiter(map(numbers.get, text, repeat(_OTHER_WORD)), dtype))
        counts = _count_ngrams_by_length(text)
        ngram_counts.append(counts)
        size += counts[0] + 1  # An empty document takes memory too.
        if size >= _CHUNK_TOKENS:
            yield _join_documents(terms, ngram_counts)
            terms = []
            ngram_counts = []
            size = 0
    if terms:
        yield _join_documents(terms, ngram_counts)


def _join_documents(terms: list[np.ndarray], ngram_counts: list[list[int]]) -> _Chunk:
    """Return the chunk of these documents, given each one's numbers of terms of each length.

    A document's terms of one length are a series, which stands at consecutive positions from the
    document's start.
    """
    lengths = np.array([counts[0] for counts in ngram_counts])
    document_starts = np.cumsum(lengths) - lengths
    series_sizes = np.array([count for counts in ngram_counts for count in counts])
    first_positions = document_starts.repeat([len(counts) for counts in ngram_counts])
    first_indices = np.cumsum(series_sizes) - series_sizes
    shifts = (first_positions - first_indices).repeat(series_sizes)
    positions = np.arange(len(shifts)) + shifts
    return _Chunk(np.concatenate(terms), positions, lengths)


def _count_ngrams_by_length(text: list[Any]) -> list[int]:
    """Return the number of terms of each length, shortest first, in a vectorizer's n-grams.

    scikit-learn lists a text's n words, then its n - 1 pairs, and so on. So k lengths give
    ``k n - k (k - 1) / 2`` terms, and the first pair begins with the first word. A text that does
    not have this form is one series of plain tokens.
    """
    n_terms = len(text)
    if n_terms <= 2 or not isinstance(text[0], str) or not isinstance(text[-1], str):
        return [n_terms]
    n_lengths = text[-1].count(" ") - text[0].count(" ") + 1
    if n_lengths <= 1:
        return [n_terms]
    n_shortest, remainder = divmod(n_terms + n_lengths * (n_lengths - 1) // 2, n_lengths)
    if remainder or n_shortest < n_lengths:
        return [n_terms]
    if not str(text[n_shortest]).startswith(f"{text[0]} "):
        return [n_terms]
    return [n_shortest - extra_words for extra_words in range(n_lengths)]


def _find_runs(chunk: _Chunk, window_size: int, like_gensim: bool) -> _Runs:
    """Return the run of windows that holds each occurrence of a topic word in the chunk."""
    occurrences = np.flatnonzero(chunk.terms != _OTHER_WORD)
    occurrences = occurrences[np.argsort(chunk.terms[occurrences], kind="stable")]
    words = chunk.terms[occurrences].astype(np.int64)
    positions = chunk.positions[occurrences]

    document_ends = np.cumsum(chunk.lengths)
    documents = np.repeat(np.arange(len(chunk.lengths)), chunk.lengths)[positions]
    first_windows = (document_ends - chunk.lengths)[documents]
    last_windows = np.maximum(document_ends[documents] - window_size, first_windows)

    starts = np.maximum(positions - window_size + 1, first_windows)
    if like_gensim:
        # gensim forgets a word as soon as any copy leaves the window. So the run ends with the
        # earliest copy in its first window. The offsets keep each search among one word's copies.
        offsets = words * len(chunk.terms)
        earliest_copies = np.searchsorted(offsets + positions, offsets + starts)
        positions = positions[earliest_copies]
    stops = np.minimum(positions, last_windows) + 1
    return _Runs(words, starts, stops)


def _count_overlaps(starts: list[np.ndarray], stops: list[np.ndarray]) -> np.ndarray:
    """Return, for each pair of words, the number of windows that lie in a run of both.

    `starts` and `stops` hold the edges of each word's runs. All edges are swept in order, with a
    count of each word's open runs. From one edge to the next the same words are present, so every
    pair of them gains that stretch's number of windows.
    """
    n_words = len(starts)
    edges = np.concatenate(starts + stops)
    word_of_run = np.repeat(np.arange(n_words), [len(word_starts) for word_starts in starts])
    order = np.argsort(edges, kind="stable")
    word_of_edge = np.tile(word_of_run, 2)[order]
    is_start = order < len(word_of_run)
    change_at_edge = np.where(is_start, 1, -1)
    windows_after_edge = np.diff(edges[order], append=edges.max(initial=0))

    table = np.zeros((n_words, n_words))
    open_runs = np.zeros((n_words, 1), dtype=np.int32)
    edges_per_block = max(_BLOCK_CELLS // n_words, n_words)
    for first_edge in range(0, len(edges), edges_per_block):
        block = slice(first_edge, first_edge + edges_per_block)
        words = word_of_edge[block]
        changes = np.zeros((n_words, len(words)), dtype=np.int32)
        changes[words, np.arange(len(words))] = change_at_edge[block]
        open_runs = open_runs[:, -1:] + np.cumsum(changes, axis=1, dtype=np.int32)
        present = (open_runs > 0).astype(np.float64)
        table += (present * windows_after_edge[block]) @ present.T
    return table
