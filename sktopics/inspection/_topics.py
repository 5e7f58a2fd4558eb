"""Tables of topics and their words."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sktopics._analysis.corpus import ModelledCorpus, read_corpus
from sktopics._analysis.names import add_name_column
from sktopics._analysis.shares import METHOD
from sktopics._analysis.topics import tabulate_topics
from sktopics._base.checks import COUNT, SHARE

# A probability up to this counts as none.
_MIN_PROBABILITY = 1e-30
# Words that only one topic has should have equal lifts. Rounding the scores makes them so.
_RELEVANCE_DECIMALS = 12


def topic_table(
    model: Any,
    X: Any,
    *,
    n_words: int = 10,
    names: Any = None,
    stability: Any = None,
    method: str = "auto",
    vocabulary: Any = None,
) -> pd.DataFrame:
    """Summarise each topic in one row.

    Parameters
    ----------
    model : fitted estimator
        A topic model with `components_` and `transform`: bare, in a `Pipeline` or
        `TopicVectorizer`, or as the best estimator of a search.
    X : sequence of str, or matrix of shape (n_documents, n_words)
        The documents, as `model` takes them. With ``split="passages"``, each passage counts as a
        document. With ``split="sentences"``, shares and counts are of whole texts.
    n_words : int, default=10
        The number of top words to list.
    names : sequence of str, mapping or Series, default=None
        Names to show beside the words: one for each topic, or some by topic number. A topic
        without one goes by the name that the model keeps for it, or else by its top words.
    stability : array-like of shape (n_topics,), mapping or Series, default=None
        Stability scores to show, placed likewise.
    method : {"auto", "adjusted", "main", "mean", "mentions"}, default="auto"
        What a share is, as in :func:`prevalence`.
    vocabulary : sequence of str or mapping of str to int, default=None
        The words of the columns, for a model that does not know them.

    Returns
    -------
    DataFrame
        Indexed by topic number, with the columns `words`; `share`;
        `documents`, the number that `predict` gives to the topic, or that mention it; and
        `coherence`, the NPMI of its top ten words with each document or piece as one window. `name`
        and `stability` are there if there are any. `share_of` says in words what the share is.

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
    METHOD.check(method, "method")
    corpus = read_corpus(model, X, vocabulary)
    method = corpus.choose_method(method)
    return tabulate_topics(corpus, n_words=n_words, names=names, stability=stability, method=method)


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
    SHARE.check(weight, "weight")
    COUNT.check(n_words, "n_words")
    corpus = read_corpus(model, X, vocabulary)
    probabilities = corpus.parts.topic_word()
    lifts = probabilities / _marginal_probabilities(corpus, probabilities)
    rules = corpus.parts.heading_rules

    tables = []
    for topic, hidden in enumerate(rules.find_hidden(probabilities)):
        ranked, relevance = _rank_by_relevance(probabilities[topic], lifts[topic], weight)
        columns = rules.choose(map(int, ranked), np.exp(relevance), hidden, n_words)
        columns = [columns[place] for place in np.argsort(-relevance[columns], kind="stable")]
        table = {
            "topic": topic,
            "word": corpus.parts.words[columns],
            "probability": probabilities[topic, columns],
            "lift": lifts[topic, columns],
            "relevance": relevance[columns],
        }
        tables.append(pd.DataFrame(table))
    return add_name_column(pd.concat(tables, ignore_index=True), corpus.parts)


def _marginal_probabilities(
    corpus: ModelledCorpus, probabilities: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return p(word): the topics' word `probabilities`, mixed by their shares of the tokens."""
    topic_tokens = np.einsum("d,dk->k", corpus.lengths, corpus.proportions)
    token_shares = topic_tokens / topic_tokens.sum()
    return np.maximum(token_shares @ probabilities, _MIN_PROBABILITY)


def _rank_by_relevance(
    probability: NDArray[np.float64], lift: NDArray[np.float64], weight: float
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the columns of one topic's words, best first, and the relevance of every column.

    Probability breaks ties.
    """
    columns = np.flatnonzero(probability > _MIN_PROBABILITY)
    scores = weight * np.log(probability[columns]) + (1 - weight) * np.log(lift[columns])
    relevance = np.full(len(probability), -np.inf)
    relevance[columns] = scores.round(_RELEVANCE_DECIMALS)
    return columns[np.lexsort((-probability[columns], -relevance[columns]))], relevance
