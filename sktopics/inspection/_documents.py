"""Tables that link topics and documents."""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import choose_topics
from sktopics._analysis.corpus import ModelledCorpus, read_corpus, run_model
from sktopics._analysis.documents import (
    best_rows,
    count_distinct_words,
    tabulate_documents,
    text_ids,
)
from sktopics._analysis.names import add_name_column
from sktopics._base.checks import COUNT
from sktopics._estimators.counting import index_of
from sktopics._estimators.wrappers import split_model


def document_table(
    model: Any, X: Any, *, ids: Any = None, names: Any = None, vocabulary: Any = None
) -> pd.DataFrame:
    """Give each document its topic, or none.

    There is one row for each document of `X`, also if the model splits texts into pieces.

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
    # Unlike `read_corpus`, this accepts documents of which none holds a known word.
    corpus = X if isinstance(X, ModelledCorpus) else run_model(split_model(model, vocabulary), X)
    index = index_of(X)
    if ids is not None or index is None:
        index = pd.Index(text_ids(X, ids, corpus.n_texts), name="id", tupleize_cols=False)
    return tabulate_documents(corpus.by_text(), names).set_axis(index)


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

    Copies of a listed document are left out, and so are documents that have no topic. If the
    model splits texts, this lists their pieces, with ids such as "7, sentence 2".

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
    row_ids = corpus.row_ids(text_ids(X, ids, corpus.n_texts))
    is_long_enough = count_distinct_words(corpus) >= min_words
    eligible = np.flatnonzero(corpus.illustrating & is_long_enough)

    tables = []
    for topic in choose_topics(topics, corpus.parts.n_topics):
        rows = best_rows(corpus, topic, eligible, n_documents)
        columns = {
            "topic": topic,
            "id": [row_ids[row] for row in rows],
            "proportion": corpus.proportions[rows, topic],
        }
        if corpus.texts is not None:
            columns["text"] = [corpus.texts[row] for row in rows]
        tables.append(pd.DataFrame(columns))
    return add_name_column(pd.concat(tables, ignore_index=True), corpus.parts)
