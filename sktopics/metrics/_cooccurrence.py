"""Count the windows that hold each pair of a topic's words.

Both counters return one words x words table per topic, whose diagonal holds each word's own
count, and the number of windows. Nothing here grows with the vocabulary.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sktopics._counts.matrix import is_matrix
from sktopics._estimators.wrappers import list_words
from sktopics.metrics._topics import number_words

_CHUNK_TOKENS = 1 << 19
_BLOCK_CELLS = 1 << 15  # a block's tables stay in the cache


def count_documents(
    topics: list[list[Any]], counts: Any, vocabulary: Any
) -> tuple[list[np.ndarray], int]:
    """Count with each row of a documents x words matrix as one window."""
    numbers, spelt = number_words(topics)
    present = presence(numbers, counts, vocabulary)
    blocks = (present[:, words] for words in spelt)
    return [(block.T @ block).toarray() for block in blocks], present.shape[0]


def presence(words: Collection[Any], counts: Any, vocabulary: Any) -> sparse.csc_array:
    """Documents x `words`, with a 1 where the count matrix has the word."""
    if vocabulary is None and hasattr(counts, "columns"):
        vocabulary = counts.columns
    counts = check_array(
        counts, accept_sparse=("csr", "csc"), ensure_non_negative=True, input_name="texts"
    )
    column_of = _columns(vocabulary, counts.shape[1], words)
    columns = np.array([column_of.get(word, -1) for word in words])
    present = sparse.csc_array(counts[:, np.maximum(columns, 0)] > 0, dtype=np.int64)
    present.data *= (columns >= 0).repeat(np.diff(present.indptr))
    return present


def is_counts(texts: Any, vocabulary: Any) -> bool:
    """Whether `texts` is a count matrix, and not token lists."""
    if is_matrix(texts) or hasattr(texts, "columns"):
        return True
    if vocabulary is not None:
        raise ValueError(
            "vocabulary names the columns of a count matrix. Drop it if texts holds token lists, "
            "or pass the counts as an array or a sparse matrix."
        )
    return False


def token_lists(texts: Iterable[Any]) -> Iterator[list[Any]]:
    for index, text in enumerate(texts):
        if isinstance(text, str | bytes) or not isinstance(text, Iterable):
            raise TypeError(
                f"Text {index} is a {type(text).__name__}, not a list of tokens. Split the texts "
                "as the model saw them: list(map(vectorizer.build_analyzer(), texts))."
            )
        yield text if isinstance(text, list) else list(text)


def _columns(vocabulary: Any, n_columns: int, words: Iterable[Any]) -> Mapping[Any, int]:
    if vocabulary is None:
        if not all(isinstance(w, int | np.integer) and 0 <= w < n_columns for w in words):
            raise ValueError(
                "A count matrix does not say which word each column is. "
                "Pass vocabulary=vectorizer.get_feature_names_out()."
            )
        return {word: word for word in words}
    columns = {word: i for i, word in enumerate(list_words(vocabulary, n_columns, "the matrix"))}
    if len(columns) < n_columns:
        raise ValueError("vocabulary repeats a word. Give each column a word of its own.")
    return columns


def count_windows(
    topics: list[list[Any]], texts: Iterable[Any], window: int, *, like_gensim: bool
) -> tuple[list[np.ndarray], int]:
    """Count over sliding windows, reading `texts` once.

    No window is visited. Each token covers a run of consecutive windows, so a pair's count is the
    length of the overlap of the two words' runs, and the cost does not depend on the window's size.
    """
    numbers, spelt = number_words(topics)
    tables = [np.zeros((len(words), len(words))) for words in spelt]
    n_windows = 0
    for tokens, positions, lengths in _chunks(texts, numbers):
        word, start, stop = _runs(tokens, positions, lengths, window, like_gensim)
        bounds = np.searchsorted(word, np.arange(len(numbers) + 1))
        for table, words in zip(tables, spelt, strict=True):
            spans = [slice(bounds[w], bounds[w + 1]) for w in words]
            table += _overlaps([start[s] for s in spans], [stop[s] for s in spans])
        n_windows += int(np.maximum(lengths - window + 1, 1).sum())
    return tables, n_windows


def _chunks(
    texts: Iterable[Any], numbers: dict[Any, int]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield some documents' terms as numbers (-1 for one of no topic), positions and lengths."""
    terms: list[np.ndarray] = []
    runs: list[tuple[int, int]] = []  # of terms at consecutive positions: the first, and how many
    lengths: list[int] = []
    size = 0
    dtype = np.int16 if len(numbers) < 2**15 else np.int32  # numpy sorts 16 bits by radix

    def chunk() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        firsts, sizes = np.array(runs).T
        positions = np.arange(sizes.sum()) + (firsts - (np.cumsum(sizes) - sizes)).repeat(sizes)
        return np.concatenate(terms), positions, np.array(lengths)

    for text in token_lists(texts):
        terms.append(np.fromiter(map(numbers.get, text, repeat(-1)), dtype))
        sizes = _ngram_runs(text)
        runs += zip(repeat(size), sizes)
        lengths.append(sizes[0])
        size += sizes[0]
        if size + len(lengths) >= _CHUNK_TOKENS:
            yield chunk()
            terms, runs, lengths, size = [], [], [], 0
    if lengths:
        yield chunk()


def _ngram_runs(text: list[Any]) -> list[int]:
    """How many terms of each length, if they are a vectorizer's n-grams, or else their number.

    scikit-learn lists a text's words, then its pairs, and so on. Each run spans the whole text.
    """
    if len(text) > 2 and isinstance(text[0], str) and isinstance(text[-1], str):
        n_runs = text[-1].count(" ") - text[0].count(" ") + 1
        if n_runs > 1:
            first, rest = divmod(len(text) + n_runs * (n_runs - 1) // 2, n_runs)
            if not rest and first >= n_runs and str(text[first]).startswith(f"{text[0]} "):
                return list(range(first, first - n_runs, -1))
    return [len(text)]


def _runs(
    tokens: np.ndarray, positions: np.ndarray, lengths: np.ndarray, window: int, like_gensim: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each topic token's word and the windows [start, stop) that it covers, sorted by word.

    A window is known by the position of its first token.
    """
    found = np.flatnonzero(tokens >= 0)
    found = found[np.argsort(tokens[found], kind="stable")]
    word, position = tokens[found].astype(np.int64), positions[found]
    ends = np.cumsum(lengths)
    document = np.repeat(np.arange(len(lengths)), lengths)[position]
    first_window = (ends - lengths)[document]
    last_window = np.maximum(ends[document] - window, first_window)
    start = np.maximum(position - window + 1, first_window)
    if like_gensim:
        # gensim forgets a word as soon as any copy leaves: the earliest one inside the window.
        offset = word * len(tokens)
        position = position[np.searchsorted(offset + position, offset + start)]
    return word, start, np.minimum(position, last_window) + 1


def _overlaps(starts: list[np.ndarray], stops: list[np.ndarray]) -> np.ndarray:
    """For each pair of words, the number of windows that a run of each covers."""
    n_words = len(starts)
    edges = np.concatenate(starts + stops)
    word = np.repeat(np.tile(np.arange(n_words), 2), [len(s) for s in starts + stops])
    order = np.argsort(edges, kind="stable")
    step = np.where(order < len(edges) // 2, 1, -1)
    word, widths = word[order], np.diff(edges[order], append=edges.max(initial=0))
    table = np.zeros((n_words, n_words))
    open_runs = np.zeros((n_words, 1), dtype=np.int32)
    size = max(_BLOCK_CELLS // n_words, n_words)
    for low in range(0, len(edges), size):
        block = slice(low, low + size)
        change = np.zeros((n_words, len(word[block])), dtype=np.int32)
        change[word[block], np.arange(change.shape[1])] = step[block]
        open_runs = open_runs[:, -1:] + np.cumsum(change, axis=1, dtype=np.int32)
        inside = (open_runs > 0).astype(np.float64)
        table += (inside * widths[block]) @ inside.T
    return table
