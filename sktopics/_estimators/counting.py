"""The first half of a text model: from texts, through any passages or sentences, to counts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing  # Public despite its name: it is in the API reference.

from sktopics._base.checks import WORD_LISTS
from sktopics._estimators.splitting import Pieces, Splitter
from sktopics._estimators.unknown_words import count_words, fit_and_count_words
from sktopics.text import TextVectorizer


class TrainingRows(NamedTuple):
    """What a topic model is fitted on. Each field has the same rows, or is None."""

    counts: Any
    n_unknown: np.ndarray | None
    y: Any
    vectors: Any


@dataclass(frozen=True, eq=False, repr=False)
class CountedTexts:
    """Texts, and the counts of the rows that topics describe: the texts, or their pieces.

    Iterating over it gives the texts, so whatever cannot use the counts still takes it.
    """

    vectorizer: Any
    """The fitted vectorizer that counted them."""
    texts: Any
    """The texts as they were given."""
    splitter: Splitter | None
    """How the texts were split, if they were."""
    passages: Pieces | None
    """The passages or sentences, if the texts were split."""
    counts: Any
    """The vectorizer's output, with a row for each text or piece."""
    n_unknown: np.ndarray | None
    """Each row's number of distinct words that have no column, if the vectorizer can tell."""
    index: pd.Index | None = None
    """The texts' index, if they came from pandas."""

    def __iter__(self) -> Iterator[Any]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        n_rows, n_words = self.counts.shape
        return f"<CountedTexts: {n_rows:,} rows of {n_words:,} words>"

    @property
    def rows(self) -> Any:
        """The text or the piece of each row of `counts`."""
        return self.texts if self.passages is None else self.passages.texts

    def for_fit(self, y: Any = None, vectors: Any = None) -> TrainingRows:
        """Return the rows to fit topics on, given any labels and embeddings of the texts.

        `vectors` may also have one for each piece.
        """
        if self.passages is None:
            return TrainingRows(self.counts, self.n_unknown, y, vectors)
        y = self._by_piece(y, "y")
        if vectors is not None and len(vectors) != len(self.passages.sources):
            vectors = self._by_piece(vectors, "document_embeddings")
            if self.passages.are_sentences:
                vectors = _only_for_lone_sentences(vectors, self.passages.sources)
        statements = self.passages.find_statements(self.counts)
        if statements is None:
            return TrainingRows(self.counts, self.n_unknown, y, vectors)
        openings = first_rows(statements)
        return TrainingRows(
            counts=statements @ csr_array(self.counts),
            n_unknown=None if self.n_unknown is None else (statements @ self.n_unknown).astype(int),
            y=None if y is None else _safe_indexing(y, openings),
            vectors=None if vectors is None else _safe_indexing(vectors, openings),
        )

    def _by_piece(self, values: Any, name: str) -> Any:
        """Given a value for each text, or None, return one for each piece."""
        if values is None or self.passages is None:
            return values
        n_texts = len(self.passages.clean_texts)
        if len(values) != n_texts:
            raise ValueError(f"{name} has {len(values):,} rows for {n_texts:,} texts.")
        return _safe_indexing(values, self.passages.sources)

    def readable_rows(self) -> list[Any]:
        """Give the rows without the markup and boilerplate that the vectorizer drops."""
        rows = self.rows
        if getattr(self.vectorizer, "input", None) == "file":
            for file in rows:
                file.seek(0)
        if hasattr(self.vectorizer, "decode"):
            rows = list(map(self.vectorizer.decode, rows))
        return _cleaned(rows, analyzer_of(self.vectorizer))


def first_rows(statements: csr_array) -> np.ndarray:
    """Return the first sentence of each statement, given a matrix of statements x sentences."""
    return np.minimum.reduceat(statements.indices, statements.indptr[:-1])


def _only_for_lone_sentences(vectors: Any, sources: np.ndarray) -> np.ndarray:
    """Mark the sentences of longer texts as not encoded, since they got their whole text's vector.

    That would teach the fit that a text's sentences are all about the same.
    """
    vectors = np.array(vectors, dtype=np.float32)
    vectors[np.bincount(sources)[sources] > 1] = np.nan
    return vectors


def with_default_parts(
    estimator: Any, params: dict[str, Any], **defaults: Callable[[], Any]
) -> dict[str, Any]:
    """Return `params` for `set_params`, plus each default part whose own parameters they set.

    A part that is None stands for its default, but has no parameters that a search could set.
    """
    for name, make_default in defaults.items():
        is_nested = any(key.startswith(f"{name}__") for key in params)
        if is_nested and params.get(name, getattr(estimator, name)) is None:
            params = params | {name: make_default()}
    return params


def fit_vectorizer(
    estimator: Any, texts: Iterable[Any], *, is_stream: bool = False
) -> CountedTexts:
    """Fit a clone of a text model's vectorizer, or else the default, and count the texts' words.

    `estimator` is a `TopicVectorizer` or a `TopicClassifier`, and does not change.
    """
    splitter = Splitter.of(estimator)
    vectorizer = estimator.vectorizer
    vectorizer = TextVectorizer() if vectorizer is None else clone(vectorizer)
    if not isinstance(vectorizer, TextVectorizer):
        texts = _readable_again(texts, vectorizer)
        pieces = pieces_of(texts, vectorizer, splitter)
        rows = texts if pieces is None else pieces.texts
        vectorizer, words = fit_and_count_words(vectorizer, rows)
        return CountedTexts(vectorizer, texts, splitter, pieces, *words)

    # Boilerplate is found in whole texts, and the limits on words suit the number of rows.
    texts = list(texts)
    analyzer = vectorizer.learn_analyzer(texts)
    pieces = None
    if splitter is not None:
        splitter.spare_remarks(analyzer)
        results = [analyzer._clean(text) for text in texts]
        pieces = splitter.cut(texts, [clean_text for clean_text, _ in results], analyzer)
    rows = texts if pieces is None else pieces.texts
    seed_words = _all_seed_words(estimator.model)
    if is_stream:
        words = vectorizer.partial_fit(rows, analyzer=analyzer, seed_words=seed_words).count(rows)
    else:
        words = vectorizer.fit_count(rows, analyzer=analyzer, seed_words=seed_words)
    if splitter is not None:  # The vectorizer saw only pieces, which had lost their frames.
        vectorizer.n_framed_documents_ = sum(had_frames for _, had_frames in results)
    return CountedTexts(vectorizer, texts, splitter, pieces, *words)


def count_texts(vectorizer: Any, texts: Iterable[Any], splitter: Splitter | None) -> CountedTexts:
    """Count the texts, or their pieces, with a fitted vectorizer."""
    texts = _readable_again(texts, vectorizer)
    pieces = pieces_of(texts, vectorizer, splitter)
    rows = texts if pieces is None else pieces.texts
    return CountedTexts(vectorizer, texts, splitter, pieces, *count_words(vectorizer, rows))


def _readable_again(texts: Iterable[Any], vectorizer: Any) -> Iterable[Any]:
    """Return the texts as a list for a pipeline, whose unknown words take a second reading."""
    return list(texts) if isinstance(vectorizer, Pipeline) else texts


def index_of(X: Any) -> pd.Index | None:
    """Return the index of documents that came from pandas, or else None."""
    return X.index if isinstance(X, pd.Series | pd.DataFrame | CountedTexts) else None


def pieces_of(texts: Iterable[Any], vectorizer: Any, splitter: Splitter | None) -> Pieces | None:
    """Return the texts' passages or sentences, or None if there is no splitter.

    They are cleaned first. A cut could fall inside a script, or turn a footer into a piece.
    """
    if splitter is None:
        return None
    if getattr(vectorizer, "input", "content") != "content":
        raise ValueError(
            f"split needs the texts themselves, but the vectorizer has input={vectorizer.input!r}. "
            "Read the files first, as with sktopics.datasets.read_documents."
        )
    analyzer = analyzer_of(vectorizer)
    texts = list(texts)
    return splitter.cut(texts, _cleaned(texts, analyzer), analyzer)


def analyzer_of(vectorizer: Any) -> Any:
    """Return a fitted `TextVectorizer`'s analyzer, or another's `analyzer` parameter, or None."""
    return getattr(vectorizer, "analyzer_", getattr(vectorizer, "analyzer", None))


def words_of(vectorizer: Any) -> np.ndarray | None:
    """Return the word of each column, or None for a vectorizer that hashes them."""
    if hasattr(vectorizer, "get_feature_names_out"):
        return vectorizer.get_feature_names_out()
    return None


def new_model_for(model: Any, vectorizer: Any) -> Any:
    """Return a clone of the model, with any seed words in the forms that the vectorizer counts."""
    model = clone(model)
    if model.get_params(deep=False).get("seed_words") is not None:
        model.set_params(seed_words=seed_words_for(vectorizer, model.seed_words))
    return model


def seed_words_for(vectorizer: Any, seed_words: Any) -> Any:
    """Return seed words in the forms that the vectorizer counts, if it can tell those."""
    if WORD_LISTS.accepts(seed_words) and hasattr(vectorizer, "vocabulary_forms"):
        return [vectorizer.vocabulary_forms(words) for words in seed_words]
    return seed_words  # The model says what is wrong with anything else.


def _all_seed_words(model: Any) -> list[str]:
    """Return the model's seed words as one list, which is empty if it has none."""
    seed_words: Any = getattr(model, "seed_words", None)
    if not WORD_LISTS.accepts(seed_words):
        return []
    return [str(word) for words in seed_words for word in words]


def _cleaned(texts: Iterable[Any], analyzer: Any) -> list[Any]:
    return list(map(analyzer.clean, texts) if hasattr(analyzer, "clean") else texts)
