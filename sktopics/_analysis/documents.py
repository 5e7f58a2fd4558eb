"""Tabulate each document's topic, and find the documents that are typical of a topic."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sktopics._analysis.arguments import as_list
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.names import label_rows
from sktopics._counts.copies import first_distinct
from sktopics._estimators.counting import index_of
from sktopics._words.offsets import locate_pieces

# `best_rows` sorts this many times the rows that it needs, and as many times more if too many of
# those are copies.
_SHORTLIST_FACTOR = 10


def tabulate_documents(corpus: ModelledCorpus, names: Any) -> pd.DataFrame:
    """Return the `topic`, `name`, `proportion` and `fit` of each row of `corpus`.

    The first three are missing for a row that has no topic.
    """
    topics = corpus.nearest_topics
    columns = {
        "topic": pd.array(topics, dtype="Int64"),
        "name": label_rows(corpus.parts, names, topics),
        "proportion": corpus.proportions[np.arange(len(topics)), topics].astype(float),
    }
    table = {name: pd.Series(values).where(corpus.has_topic) for name, values in columns.items()}
    return pd.DataFrame({**table, "fit": corpus.fits})


def tabulate_pieces(corpus: ModelledCorpus, ids: list[Any], names: Any) -> pd.DataFrame:
    """Return the table of `inspection.passage_table`, given an id for each text."""
    pieces = corpus.pieces
    rows = []
    if pieces is not None:
        bounds = np.searchsorted(pieces.sources, np.arange(corpus.n_texts + 1))
        for number, text in enumerate(pieces.given_texts):
            written = pieces.written[bounds[number] : bounds[number + 1]]
            for start, end in locate_pieces(text, pieces.clean_texts[number], written):
                rows.append((ids[number], start, end, text[start:end]))
    elif corpus.texts is not None:
        rows = [(id_, 0, len(text), text) for id_, text in zip(ids, corpus.texts, strict=True)]
    else:
        raise ValueError(
            "A table of passages needs the texts themselves. Pass them, with a model that reads "
            "texts, or call document_table."
        )
    table = pd.DataFrame(rows, columns=["document", "start", "end", "text"])
    return table.join(tabulate_documents(corpus, names))


def text_ids(X: Any, ids: Any, n_texts: int) -> list[Any]:
    """Return an id for each text: the caller's, the index of a pandas `X`, or its position."""
    if ids is None:
        ids = index_of(X)
    if ids is None:
        ids = range(n_texts)
    return as_list(ids, n_texts, "ids")


def count_distinct_words(corpus: ModelledCorpus) -> NDArray[np.intp]:
    """Return each row's number of distinct known words."""
    return np.diff(corpus.tidy_counts.indptr)


def best_rows(
    corpus: ModelledCorpus, topic: int, rows: NDArray[np.intp], n_wanted: int
) -> NDArray[np.intp]:
    """Return up to `n_wanted` of `rows`: those with the most of `topic`, best first, but no copies.

    Among equals the longer document comes first. Only a shortlist is sorted, which grows until it
    holds enough distinct documents.
    """
    proportions = corpus.proportions[rows, topic]
    n_listed = _SHORTLIST_FACTOR * n_wanted
    while True:
        threshold = np.partition(proportions, -n_listed)[-n_listed] if n_listed < len(rows) else 0
        is_listed = proportions >= threshold
        shortlist = rows[is_listed]
        order = np.lexsort((-corpus.lengths[shortlist], -proportions[is_listed]))
        best = first_distinct(corpus.tidy_counts, shortlist[order], n_wanted)
        if len(best) == n_wanted or len(shortlist) == len(rows):
            return best
        n_listed = _SHORTLIST_FACTOR * len(shortlist)
