"""How each topic is worded in each group or period."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._analysis.arguments import choose_topics, with_names
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.groups import grouping, number_groups
from sktopics._base.checks import COUNT
from sktopics._counts.redundancy import discounts_in_topic

_ONE_OFF = 0.9  # taken from each word's documents, so that those of a single document come last
_CANDIDATES, _FEWEST_SIGNED = 100, 10  # words that are searched for signatures, and documents
_STRONGEST = 3  # power of the ratio between a word's use in the group and elsewhere
_PRIOR_DOCUMENTS = 10  # of the whole topic, added to the other groups' in the comparison
_RARE = 0.06  # added to both shares, or one writer's name would set a group apart best


def words_by_group(
    model: Any,
    X: Any,
    by: Any,
    *,
    freq: str = "auto",
    n_words: int = 10,
    contrast: float = 0.5,
    topics: Any = None,
    vocabulary: Any = None,
) -> pd.DataFrame:
    """List each topic's words in each group or period, with how their use differs elsewhere.

    A word ranks high if many of the topic's documents in the group use it, if other topics'
    documents seldom do, and if the topic's documents in the other groups use it less.

    Parameters
    ----------
    model, X, vocabulary
        As in :func:`topic_table`.
    by, freq
        As in :func:`prevalence`.
    n_words : int, default=10
        The most words for each topic and group.
    contrast : float, default=0.5
        At 0 each group gets the topic's main words there, which may be the same everywhere. At 1
        the words that set the group apart come first.
    topics : int or sequence of int, default=None
        The topics to list. By default all.

    Returns
    -------
    DataFrame
        One row for each topic, group and word, best first: `topic`, `group`, `word`, the `share`
        of the topic's documents in the group that use the word, that share `elsewhere`, and the
        number of `documents` that the topic leads in the group. Where it leads none, there are
        no rows. Words from a handful of documents mean little.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat purrs", "ship ship sails", "cat cat naps", "ship ship steams"] * 10
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> words_by_group(model, texts, [1800, 1800, 1900, 1900] * 10, n_words=1, topics=1)
       topic  group    word  share  elsewhere  documents
    0      1   1800   sails    1.0        0.0         10
    1      1   1900  steams    1.0        0.0         10
    """
    COUNT.check(n_words, "n_words")
    if not 0 <= contrast <= 1:
        raise ValueError(f"contrast must be between 0 and 1, got {contrast!r}.")
    corpus = read_corpus(model, X, vocabulary)
    n_topics, words = corpus.parts.n_topics, corpus.parts.words
    codes, labels = number_groups(grouping(by, len(corpus.lengths), freq), corpus.illustrating)
    if not len(labels):
        raise ValueError("`by` is missing for every document that has a topic.")
    counts = corpus.tidy_counts[codes >= 0]
    present = (counts > 0).astype(float)
    largest, codes = corpus.nearest_topics[codes >= 0], codes[codes >= 0]
    idf = np.log((len(codes) + 1) / np.maximum(present.sum(axis=0), 1))
    in_all_topics = (1 / np.bincount(largest)[largest]) @ present
    tables = []
    for topic in choose_topics(topics, n_topics):
        rows = np.flatnonzero(largest == topic)
        entries = np.ones(len(rows)), (codes[rows], rows)
        uses = (sparse.csr_array(entries, shape=(len(labels), len(codes))) @ present).tocoo()
        sizes = np.bincount(codes[rows], minlength=len(labels))[uses.row]
        overall = uses.sum(axis=0)[uses.col]
        n_others, others = len(rows) - sizes, overall - uses.data
        usual, here = overall / max(len(rows), 1), (uses.data - _ONE_OFF) / sizes
        elsewhere = (others + _PRIOR_DOCUMENTS * usual) / (n_others + _PRIOR_DOCUMENTS)
        lift = (here + _RARE) / (elsewhere + _RARE)
        own = usual / (in_all_topics[uses.col] + _RARE)
        table = {
            "topic": topic,
            "group": uses.row,
            "word": words[uses.col],
            "share": uses.data / sizes,
            "elsewhere": others / np.where(n_others, n_others, np.nan),
            "documents": sizes,
        }
        scores = here * own * idf[uses.col] * lift ** (_STRONGEST * contrast)
        order = np.lexsort((-scores, uses.row))
        for group in np.flatnonzero(np.bincount(codes[rows]) >= _FEWEST_SIGNED):
            best = order[uses.row[order] == group][:_CANDIDATES]
            worth = discounts_in_topic(counts[rows[codes[rows] == group]][:, uses.col[best]])
            scores[best] *= worth / np.median(worth)
        ranked = pd.DataFrame(table).iloc[np.lexsort((uses.col, -scores, uses.row))]
        tables.append(ranked.groupby("group").head(n_words))
    result = pd.concat(tables, ignore_index=True)
    return with_names(result.assign(group=labels[result["group"].to_numpy()]), corpus.parts)
