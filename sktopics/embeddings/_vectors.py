"""An immutable table of word vectors."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from sktopics._base.checks import COUNT, NONE
from sktopics.embeddings._vector_files import read_vectors

# `hash` reads only the first few words, so that it is quick for a table of millions.
_HASHED_WORDS = 8

# What may join the words of a phrase or of a compound.
_JOINERS = ("_", "-", " ", "")
_JOINER = re.compile("[_ -]")


class WordVectors:
    """Word vectors that a model looks up by word, so they follow any vocabulary.

    The table cannot be changed, so `sklearn.clone` and `copy.deepcopy` return the same object and
    a search does not copy it for each candidate. Words match exactly, letter case included.

    Parameters
    ----------
    words : sequence of str
        One word per row. Of a word listed twice, the first row is kept.
    vectors : array-like of shape (n_words, n_dimensions)
        Finite numbers. They are copied, as float32.

    Attributes
    ----------
    words : tuple of str
        The words, in row order.
    vectors : ndarray of shape (n_words, n_dimensions)
        Read-only, float32.

    Examples
    --------
    >>> from sktopics.embeddings import WordVectors
    >>> vectors = WordVectors(["cat", "dog"], [[1, 0, 0], [0.5, 0.5, 0]])
    >>> vectors
    WordVectors(2 words, 3 dimensions)
    >>> rows, found = vectors.lookup(["dog", "tax"])
    >>> rows.tolist(), found.tolist()
    ([[0.5, 0.5, 0.0], [0.0, 0.0, 0.0]], [True, False])
    """

    __slots__ = ("_rows", "_vectors", "_words")

    def __init__(self, words: Iterable[str], vectors: Any) -> None:
        listed = _check_words(words)
        table = _check_table(vectors, listed)

        first_rows: dict[str, int] = {}
        for row, word in enumerate(listed):
            first_rows.setdefault(word, row)
        if len(first_rows) < len(listed):
            table = table[list(first_rows.values())]

        self._words = tuple(first_rows)
        self._rows = {word: row for row, word in enumerate(self._words)}
        # An array over bytes cannot be made writable again.
        self._vectors = np.frombuffer(table.tobytes(), dtype=np.float32).reshape(table.shape)

    @property
    def words(self) -> tuple[str, ...]:
        """The words, in row order."""
        return self._words

    @property
    def vectors(self) -> np.ndarray:
        """One read-only float32 row per word."""
        return self._vectors

    def lookup(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors of `words`, and which of them were found.

        A phrase or a compound that is missing in all its spellings, such as "credit_card", gets the
        mean of its words' vectors, if all those are there.

        Parameters
        ----------
        words : sequence of str

        Returns
        -------
        vectors : ndarray of shape (len(words), n_dimensions)
            A new float32 array, with a row of zeros for each missing word.
        found : ndarray of bool of shape (len(words),)
        """
        if isinstance(words, str):
            raise TypeError(f"lookup takes a list of words; for one word pass [{words!r}].")
        words = list(words)
        rows = np.array([self._rows.get(word, -1) for word in words], dtype=np.intp)
        found = rows >= 0
        vectors = self._vectors[rows]
        vectors[~found] = 0
        for position in np.flatnonzero(~found):
            if own_rows := self._rows_of_parts(words[position]):
                vectors[position] = self._vectors[own_rows].mean(axis=0)
                found[position] = True
        return vectors, found

    def _rows_of_parts(self, term: str) -> list[int]:
        """Return the row of a phrase in another spelling, or those of all its words, or none."""
        parts = _JOINER.split(str(term))
        for spelling in _list_spellings(parts):
            if spelling in self._rows:
                return [self._rows[spelling]]
        return [self._rows[part] for part in parts] if self._rows.keys() >= set(parts) else []

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        words: Iterable[str] | None = None,
        limit: int | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Read GloVe text, word2vec text or binary, or fastText ``.vec``, gzipped or not.

        The format is told from the content, whatever the file's name.

        Parameters
        ----------
        path : str or path
        words : collection of str, optional
            Keep only these words, and what :meth:`lookup` needs for any phrases among them. That
            saves most of the time and memory on a large file.
        limit : int, optional
            Read only this many entries. Published files list the commonest words first.
        encoding : str, optional
            By default UTF-8, or what a byte-order mark says.

        Returns
        -------
        WordVectors
        """
        wanted = None if words is None else _with_parts(_check_words(words))
        (COUNT | NONE).check(limit, "limit")
        found_words, vectors = read_vectors(path, wanted, limit, encoding)
        return cls(found_words, vectors)

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        """Take the vectors of a mapping from word to vector.

        Parameters
        ----------
        mapping : dict of str to array-like

        Returns
        -------
        WordVectors
        """
        if not isinstance(mapping, Mapping):
            raise TypeError(
                f"Expected a mapping from word to vector; got a {type(mapping).__name__}. Use "
                "WordVectors(words, array) for an array, and WordVectors.from_file for a path."
            )
        return cls(mapping.keys(), list(mapping.values()))

    @classmethod
    def from_gensim(cls, model: Any) -> Self:
        """Take the vectors of gensim's ``KeyedVectors``, ``Word2Vec`` or ``FastText``.

        Parameters
        ----------
        model : KeyedVectors, or a model that has them as ``wv``

        Returns
        -------
        WordVectors
        """
        keyed = getattr(model, "wv", model)
        if not hasattr(keyed, "index_to_key"):
            raise TypeError(f"Expected gensim's KeyedVectors; got a {type(model).__name__}.")
        return cls(keyed.index_to_key, keyed.vectors)

    @classmethod
    def from_sentence_transformer(cls, model: Any, words: Iterable[str], **options: Any) -> Self:
        """Encode each of `words` with a sentence-transformers model.

        Parameters
        ----------
        model : SentenceTransformer
            Or any object whose ``encode`` turns a list of strings into an array.
        words : collection of str
            Every word that a vocabulary may hold, such as those of a ``CountVectorizer`` with
            ``min_df=1``.
        **options
            Passed to ``model.encode``, such as ``batch_size``.

        Returns
        -------
        WordVectors
        """
        if isinstance(model, str) or not hasattr(model, "encode"):
            raise TypeError(
                f"Expected a loaded model, such as SentenceTransformer(name); got {model!r}."
            )
        distinct = list(dict.fromkeys(_check_words(words)))
        return cls(distinct, model.encode(distinct, **options))

    def __len__(self) -> int:
        return len(self._words)

    def __contains__(self, word: object) -> bool:
        return word in self._rows

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WordVectors):
            return NotImplemented
        if self is other:
            return True
        return self._words == other._words and np.array_equal(self._vectors, other._vectors)

    def __hash__(self) -> int:
        return hash((self._vectors.shape, self._words[:_HASHED_WORDS]))

    def __repr__(self) -> str:
        n_dimensions = len(self._vectors[0])
        return f"WordVectors({len(self):,} words, {n_dimensions} dimensions)"

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[str, ...], np.ndarray]]:
        """Unpickle through the constructor, which makes the vectors read-only again."""
        return type(self), (self._words, self._vectors)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __sklearn_clone__(self) -> Self:
        return self


def _check_words(words: Iterable[str]) -> list[str]:
    """Return the words as a list of Python's own strings, also if they were NumPy's."""
    if isinstance(words, str):
        raise TypeError(f"words must be a list of words, not the string {words!r}.")
    listed = list(words)
    for word in listed:
        if not isinstance(word, str):
            raise TypeError(f"Words must be strings; got {word!r}.")
    return [str(word) for word in listed]


def _check_table(vectors: Any, words: list[str]) -> np.ndarray:
    """Return the vectors as a float32 array, which must have a finite row for each word."""
    try:
        with np.errstate(over="ignore"):  # A number too large becomes infinity.
            table = np.asarray(vectors, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise ValueError(f"vectors must be rows of equally many numbers: {error}") from error
    if table.ndim != 2 or not table.size:
        raise ValueError(f"vectors must have one non-empty row per word; got shape {table.shape}.")
    if len(table) != len(words):
        raise ValueError(f"There are {len(table)} vectors for {len(words)} words.")
    is_finite = np.isfinite(table).all(axis=1)
    if not is_finite.all():
        bad_word = words[is_finite.argmin()]
        raise ValueError(
            f"The vector of {bad_word!r} holds NaN, infinity or a number too large for float32. "
            "Mend or remove it."
        )
    return table


def _list_spellings(parts: list[str]) -> list[str]:
    """Return the ways in which a table may spell these words as one entry."""
    return [joiner.join(parts) for joiner in _JOINERS]


def _with_parts(terms: Iterable[str]) -> set[str]:
    """Return the terms, with the words and the other spellings of each."""
    words = set()
    for term in terms:
        parts = _JOINER.split(term)
        words.update([term, *parts, *_list_spellings(parts)])
    return words
