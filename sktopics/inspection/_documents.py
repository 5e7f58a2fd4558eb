"""Tables that link topics and documents."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sktopics._analysis.arguments import choose_topics, one_each, row_labels, with_names
from sktopics._analysis.corpus import ModelledCorpus, read_corpus, run_model
from sktopics._base.checks import COUNT
from sktopics._counts.copies import first_distinct
from sktopics._estimators.wrappers import split_model


def document_table(
    model: Any, X: Any, *, ids: Any = None, names: Any = None, vocabulary: Any = None
) -> pd.DataFrame:
    """Give each document its topic, or none.

    Parameters
    ----------
    model, X, names, vocabulary
        As in :func:`topic_table`. If `X` holds texts, unknown words count against their fit.
    ids : sequence, default=None
        One for each document. By default the index of a pandas `X`, or else the row numbers.

    Returns
    -------
    DataFrame
        Indexed by id: the `topic`, as from `predict`, its `name` and `proportion`, and the `fit`,
        as from `score_samples`. The first three are missing where a document fits no topic. LDA
        and NMF have no `fit`, so only a document with no known word lacks a topic there.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer, TopicVectorizer
    >>> texts = ["cat purrs", "cat naps", "cat purrs, naps", "ship sails", "ship sinks"] * 4
    >>> model = TopicVectorizer(S2WTMTransformer(2, seed_words=[["cat"]], random_state=0))
    >>> table = document_table(model.fit(texts), ["a ship", "bake the cake"], names=["Pets", "Sea"])
    >>> table["topic"].tolist(), table["name"][0]
    ([1, <NA>], 'Sea')
    """
    corpus = run_model(split_model(model, vocabulary), X)
    index = pd.Index(document_ids(X, ids, len(corpus.lengths)), name="id", tupleize_cols=False)
    is_indexed = ids is None and isinstance(X, pd.Series | pd.DataFrame)
    return tabulate_documents(corpus, names).set_axis(X.index if is_indexed else index)


def tabulate_documents(corpus: ModelledCorpus, names: Any) -> pd.DataFrame:
    """Build the table of :func:`document_table`."""
    topics = corpus.nearest_topics
    columns = {
        "topic": pd.array(topics, dtype="Int64"),
        "name": np.array(row_labels(corpus.parts, names), dtype=object)[topics],
        "proportion": corpus.proportions[np.arange(len(topics)), topics].astype(float),
    }
    table = {name: pd.Series(values).where(corpus.has_topic) for name, values in columns.items()}
    return pd.DataFrame({**table, "fit": corpus.fits})


def top_documents(
    model: Any,
    X: Any,
    *,
    n_documents: int = 5,
    ids: Any = None,
    topics: Any = None,
    min_words: int = 1,
) -> pd.DataFrame:
    """List the documents in which each topic has its largest proportion.

    Copies of a listed document are left out, and so are documents that have no topic.

    Parameters
    ----------
    model, X
        As in :func:`topic_table`.
    n_documents : int, default=5
        The number of documents for each topic. It may exceed the size of the corpus.
    ids : sequence, default=None
        One for each document. By default the index of a pandas `X`, or else the row numbers.
    topics : int or sequence of int, default=None
        The topics to list. By default all.
    min_words : int, default=1
        Leave out documents with fewer distinct known words. Very short documents often belong
        wholly to one topic and say little about it.

    Returns
    -------
    DataFrame
        One row for each topic and document, best first: `topic`, `id`, `proportion`, and `text`
        if `X` holds texts. Among equals the longer document comes first.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat purrs", "cat purrs", "ship sails"]
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> top_documents(model, texts, n_documents=1, ids=["a", "b", "c"]).round(2)
       topic id  proportion           text
    0      0  a        0.87  cat cat purrs
    1      1  c        0.83     ship sails
    """
    COUNT.check(n_documents, "n_documents")
    COUNT.check(min_words, "min_words")
    corpus = read_corpus(model, X)
    labels = document_ids(X, ids, len(corpus.lengths))
    eligible = np.flatnonzero(corpus.illustrating & (distinct_words(corpus) >= min_words))
    tables = []
    for topic in choose_topics(topics, corpus.parts.n_topics):
        rows = best_rows(corpus, topic, eligible, n_documents)
        table = {
            "topic": topic,
            "id": [labels[row] for row in rows],
            "proportion": corpus.proportions[rows, topic],
        }
        if corpus.texts is not None:
            table["text"] = [corpus.texts[row] for row in rows]
        tables.append(pd.DataFrame(table))
    return with_names(pd.concat(tables, ignore_index=True), corpus.parts)


def document_ids(X: Any, ids: Any, n_documents: int) -> list[Any]:
    """Return the caller's ids, a pandas index, or the row numbers."""
    if ids is None:
        ids = X.index if isinstance(X, pd.Series | pd.DataFrame) else range(n_documents)
    return one_each(ids, n_documents, "ids", "documents")


def distinct_words(corpus: ModelledCorpus) -> NDArray[np.intp]:
    """Return each document's number of distinct known words."""
    return np.diff(corpus.tidy_counts.indptr)


def best_rows(
    corpus: ModelledCorpus, topic: int, rows: NDArray[np.intp], n: int
) -> NDArray[np.intp]:
    """Return the `n` of `rows` that hold the most of `topic`, best first, without copies."""
    values, n_sorted = corpus.proportions[rows, topic], 10 * n
    while True:
        least = np.partition(values, -n_sorted)[-n_sorted] if n_sorted < len(rows) else 0
        some = np.flatnonzero(values >= least)
        order = rows[some[np.lexsort((-corpus.lengths[rows[some]], -values[some]))]]
        best = first_distinct(corpus.tidy_counts, order, n)
        if len(best) == n or len(some) == len(rows):
            return best
        n_sorted = 10 * len(some)
