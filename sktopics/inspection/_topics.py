"""Tables of topics and their words."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sktopics._analysis.arguments import by_topic, topic_labels, with_names
from sktopics._analysis.corpus import ModelledCorpus, read_corpus
from sktopics._analysis.shares import check_method
from sktopics._base.checks import COUNT
from sktopics._estimators.wrappers import topic_words
from sktopics.metrics import coherence

_TINY = 1e-30


def topic_table(
    model: Any,
    X: Any,
    *,
    n_words: int = 10,
    names: Any = None,
    stability: Any = None,
    method: str = "adjusted",
    vocabulary: Any = None,
) -> pd.DataFrame:
    """Summarise each topic in one row.

    Parameters
    ----------
    model : fitted estimator
        A topic model with `components_` and `transform`: bare, in a `Pipeline` or
        `TopicVectorizer`, or as the best estimator of a search.
    X : sequence of str, or matrix of shape (n_documents, n_words)
        The documents, as `model` takes them.
    n_words : int, default=10
        The number of top words to list.
    names : sequence of str, mapping or Series, default=None
        Names to show beside the words: one for each topic, or some by topic number. A topic
        without one goes by the name that the model keeps for it, or else by its top words.
    stability : array-like of shape (n_topics,), mapping or Series, default=None
        Stability scores to show, placed likewise.
    method : {"adjusted", "mean"}, default="adjusted"
        What a share is, as in :func:`prevalence`: the estimated share of the documents that are
        mainly about the topic, or its mean proportion.
    vocabulary : sequence of str or mapping of str to int, default=None
        The words of the columns, for a model that does not know them.

    Returns
    -------
    DataFrame
        Indexed by topic number, with the columns `words`; `share`;
        `documents`, the number that `predict` gives to the topic; and `coherence`, the NPMI of its
        top ten words with each document of `X` as one window. `name` and `stability` are there
        if there are any. Documents that have no topic count toward neither `share` nor `documents`.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat purrs"] * 3 + ["ship ship sails"]
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> topic_table(model, texts, n_words=2)[["words", "share", "documents"]].round(2)
    ... # doctest: +NORMALIZE_WHITESPACE
                 words  share  documents
    topic
    0       cat, purrs   0.74          3
    1      ship, sails   0.26          1
    """
    check_method(method)
    return tabulate_topics(read_corpus(model, X, vocabulary), n_words, names, stability, method)


def tabulate_topics(
    corpus: ModelledCorpus, n_words: int, names: Any, stability: Any, method: str
) -> pd.DataFrame:
    """Build the table of :func:`topic_table`."""
    parts = corpus.parts
    table = pd.DataFrame(
        {
            "words": topic_words(parts, n_words),
            "share": corpus.shares(method),
            "documents": np.bincount(corpus.topics[corpus.has_topic], minlength=parts.n_topics),
            "coherence": (
                coherence(parts.top_words(10), corpus.counts, vocabulary=parts.words)
                if len(parts.words) > 1
                else np.nan
            ),
        }
    ).rename_axis("topic")
    if names is not None or any(parts.names):
        table.insert(0, "name", topic_labels(parts, names, 3))
    if stability is not None:
        scores = by_topic(stability, parts.n_topics, "stability")
        table["stability"] = np.array(scores, dtype=float)
    return table


def relevant_words(
    model: Any, X: Any, *, weight: float = 0.6, n_words: int = 10, vocabulary: Any = None
) -> pd.DataFrame:
    """Rank each topic's words by relevance, as LDAvis does (Sievert and Shirley 2014).

    ::

        relevance = weight * log p(word | topic) + (1 - weight) * log lift
        lift = p(word | topic) / p(word)

    As in pyLDAvis, p(word) mixes the topics by their shares of the corpus's tokens.

    Parameters
    ----------
    model, X, vocabulary
        As in :func:`topic_table`.
    weight : float, default=0.6
        LDAvis's lambda. 1 gives the topic's most probable words, and 0 its most exclusive.
    n_words : int, default=10
        The number of words for each topic.

    Returns
    -------
    DataFrame
        One row for each topic and word, best first: `topic`, `word`, `probability`, `lift` and
        `relevance`. A word to which the topic gives no probability is never listed.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["the the the cat cat"] * 3 + ["the the the ship ship"]
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> relevant_words(model, texts, weight=0, n_words=1)["word"].tolist()
    ['cat', 'ship']
    """
    if not 0 <= weight <= 1:
        raise ValueError(f"weight must be between 0 and 1, got {weight!r}.")
    COUNT.check(n_words, "n_words")
    corpus = read_corpus(model, X, vocabulary)
    tables = []
    for topic, (probability, lift) in enumerate(zip(*probability_and_lift(corpus), strict=True)):
        columns, scores = most_relevant(probability, lift, weight, n_words)
        rows = {
            "topic": topic,
            "word": corpus.parts.words[columns],
            "probability": probability[columns],
            "lift": lift[columns],
            "relevance": scores,
        }
        tables.append(pd.DataFrame(rows))
    return with_names(pd.concat(tables, ignore_index=True), corpus.parts)


def probability_and_lift(corpus: ModelledCorpus) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return p(word | topic) and its ratio to p(word), both topics x words."""
    probability = corpus.parts.topic_word()
    tokens = np.einsum("d,dk->k", corpus.lengths, corpus.proportions)
    return probability, probability / np.maximum(tokens / tokens.sum() @ probability, _TINY)


def most_relevant(
    probability: NDArray[np.float64], lift: NDArray[np.float64], weight: float, n_words: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the columns and the relevance of one topic's best words."""
    columns = np.flatnonzero(probability > _TINY)
    scores = weight * np.log(probability[columns]) + (1 - weight) * np.log(lift[columns])
    scores = scores.round(12)  # Words of one topic alone have equal lifts, but for rounding.
    if len(columns) > n_words:
        kept = scores >= np.partition(scores, -n_words)[-n_words]
        columns, scores = columns[kept], scores[kept]
    order = np.lexsort((-probability[columns], -scores))[:n_words]
    return columns[order], scores[order]
