"""Read a reference corpus: the documents on which topics' words are measured.

It comes in one of two forms: lists of tokens, or a count matrix with the words of its columns.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sktopics._base.texts import refuse_one_string
from sktopics._counts.matrix import is_matrix
from sktopics._counts.word_lists import list_words


def is_count_matrix(texts: Any, vocabulary: Any) -> bool:
    """Return whether `texts` is a count matrix. Token lists with a vocabulary are refused."""
    if is_matrix(texts) or hasattr(texts, "columns"):
        return True
    if vocabulary is not None:
        raise ValueError(
            "vocabulary names the columns of a count matrix. Drop it if texts holds token lists, "
            "or pass the counts as an array or a sparse matrix."
        )
    return False


def iter_token_lists(texts: Iterable[Any]) -> Iterator[list[Any]]:
    """Yield each text as a list of tokens. A text that is still one string is refused."""
    for index, text in enumerate(texts):
        if isinstance(text, str | bytes) or not isinstance(text, Iterable):
            raise TypeError(
                f"Text {index} is a {type(text).__name__}, not a list of tokens. Split the texts "
                "as the model saw them: list(map(vectorizer.build_analyzer(), texts))."
            )
        yield text if isinstance(text, list) else list(text)


def mark_presence(words: Collection[Any], counts: Any, vocabulary: Any) -> sparse.csc_array:
    """Return a matrix of documents x `words`, with a 1 where the document holds the word.

    `vocabulary` gives the words of the columns of `counts`. Without it they are a data frame's
    column names, or else the columns' numbers. A word outside it is in no document.
    """
    if vocabulary is None and hasattr(counts, "columns"):
        vocabulary = counts.columns
    counts = check_array(
        counts, accept_sparse=("csr", "csc"), ensure_non_negative=True, input_name="texts"
    )
    column_of_word = _map_words_to_columns(vocabulary, counts.shape[1], words)
    # An unknown word takes column 0 for now, and its entries are then set to zero.
    columns = np.array([column_of_word.get(word, 0) for word in words])
    is_unknown = np.array([word not in column_of_word for word in words])
    present = sparse.csc_array(counts[:, columns] > 0, dtype=np.int64)
    entries_per_word = np.diff(present.indptr)
    present.data[is_unknown.repeat(entries_per_word)] = 0
    return present


def _map_words_to_columns(
    vocabulary: Any, n_columns: int, words: Iterable[Any]
) -> Mapping[Any, int]:
    """Return each known word's column. Without a vocabulary, `words` must be column numbers."""
    if vocabulary is None:
        if not all(isinstance(word, int | np.integer) and 0 <= word < n_columns for word in words):
            raise ValueError(
                "A count matrix does not say which word each column is. "
                "Pass vocabulary=vectorizer.get_feature_names_out()."
            )
        return {word: word for word in words}
    in_order = list_words(vocabulary, n_columns, "the matrix")
    column_of_word = {word: column for column, word in enumerate(in_order)}
    if len(column_of_word) < n_columns:
        raise ValueError("vocabulary repeats a word. Give each column a word of its own.")
    return column_of_word


def tokenize_in_order(X: Any, steps: Sequence[Any], vectorizer: Any) -> list[list[str]] | None:
    """Return the tokens of each text as `vectorizer` splits it, or None if they have no order.

    `vectorizer` is one of the fitted `steps`, or None. The steps before it are applied first. There
    is no order if `X` holds counts, or if the vectorizer's terms are n-grams.
    """
    if vectorizer is None or is_matrix(X) or not _keeps_word_order(vectorizer):
        return None
    refuse_one_string(X)
    for step in steps[: steps.index(vectorizer)]:
        X = step.transform(X)
    analyze = vectorizer.build_analyzer()
    return [[str(token) for token in analyze(text)] for text in X]


def _keeps_word_order(vectorizer: Any) -> bool:
    """Return whether the vectorizer's analyzer lists single words, in the order of the text."""
    analyzer = getattr(vectorizer, "analyzer", "word")
    if callable(analyzer):  # scikit-learn then ignores ngram_range.
        return True
    _, longest_ngram = getattr(vectorizer, "ngram_range", None) or (1, 1)
    return analyzer == "word" and longest_ngram == 1
