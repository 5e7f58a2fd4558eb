"""Tables that link topics and documents."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sktopics._pipeline import ModelParts
from sktopics.inspection._arguments import check_count, choose_topics, one_each
from sktopics.inspection._modelled import ModelledCorpus, read_corpus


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
    check_count(n_documents, "n_documents")
    check_count(min_words, "min_words")
    corpus = read_corpus(model, X)
    labels = document_ids(X, ids, len(corpus.lengths))
    eligible = np.flatnonzero(distinct_words(corpus) >= min_words)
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
    return pd.concat(tables, ignore_index=True)


def document_ids(X: Any, ids: Any, n_documents: int) -> list[Any]:
    """Return the caller's ids, a pandas index, or the row numbers."""
    if ids is None:
        ids = X.index if isinstance(X, pd.Series | pd.DataFrame) else range(n_documents)
    return one_each(ids, n_documents, "ids", "documents")


def distinct_words(corpus: ModelledCorpus) -> NDArray[np.intp]:
    """Return each document's number of distinct known words."""
    return np.diff((corpus.counts > 0).indptr)


def best_rows(
    corpus: ModelledCorpus, topic: int, rows: NDArray[np.intp], n: int
) -> NDArray[np.intp]:
    """Return the `n` of `rows` that hold the most of `topic`, best first."""
    values = corpus.proportions[rows, topic]
    if len(rows) > n:
        kept = values >= np.partition(values, -n)[-n]
        rows, values = rows[kept], values[kept]
    return rows[np.lexsort((-corpus.lengths[rows], -values))[:n]]


def explain_document(
    model: Any, document: Any, *, n_topics: int = 3, n_words: int = 5, vocabulary: Any = None
) -> pd.DataFrame:
    """Show which words drew one document to its largest topics.

    Parameters
    ----------
    model, vocabulary
        As in :func:`topic_table`.
    document : str, or one row of the input of `model`
        The document.
    n_topics : int, default=3
        The most topics to explain.
    n_words : int, default=5
        The most words for each topic.

    Returns
    -------
    DataFrame
        One row for each topic and word, strongest first: `topic`, its `proportion`, the `word`
        and its `count`. `evidence` is the count times the log of how much likelier the word is in
        this topic than in the average topic; only words with positive evidence are listed.
        `effect` is how far the proportion falls when the model is run again without that word,
        which is near 0 if other words say the same.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat purrs"] * 3 + ["ship sails"]
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> explain_document(model, "The cat purrs on a ship", n_words=1).round(2)
       topic  proportion  word  count  evidence  effect
    0      0        0.63   cat      1      0.43    0.14
    1      1        0.37  ship      1      0.53    0.20
    """
    check_count(n_topics, "n_topics")
    check_count(n_words, "n_words")
    if isinstance(document, str):
        document = [document]
    elif sparse.issparse(document) and document.ndim == 1:
        document = document.reshape(1, -1)
    elif isinstance(document, pd.Series):
        document = document.to_frame().T.infer_objects()
    elif np.ndim(document) == 1 and not any(isinstance(item, str) for item in document):
        document = np.atleast_2d(document)
    corpus = read_corpus(model, document, vocabulary)
    if len(corpus.lengths) != 1:
        raise ValueError(f"Pass one document, not {len(corpus.lengths)}.")
    parts, proportions = corpus.parts, corpus.proportions[0].astype(float)
    counts = corpus.counts.toarray()[0]
    present = np.flatnonzero(counts)
    probability = parts.topic_word()[:, present] + 1e-30
    evidence = counts[present] * np.log(probability / probability.mean(axis=0))
    features = parts.features(document)
    rows = []
    for topic in np.argsort(-proportions, kind="stable")[:n_topics]:
        for i in np.argsort(-evidence[topic], kind="stable")[:n_words]:
            if evidence[topic, i] > 0 and proportions[topic] > 0:
                word, proportion = present[i], proportions[topic]
                effect = proportion - _without(parts, features, word)[topic]
                rows.append(
                    (topic, proportion, parts.words[word], counts[word], evidence[topic, i], effect)
                )
    columns = ["topic", "proportion", "word", "count", "evidence", "effect"]
    return pd.DataFrame(rows, columns=columns)


def _without(parts: ModelParts, features: Any, column: int) -> NDArray[np.float64]:
    """Return one document's proportions with a word taken out of the topic step's input."""
    row = features.toarray() if sparse.issparse(features) else np.array(features)
    row[0, column] = 0
    if isinstance(features, pd.DataFrame):
        row = pd.DataFrame(row, columns=features.columns)
    return ModelParts(parts.topic_step, (), None).proportions(row)[0]
