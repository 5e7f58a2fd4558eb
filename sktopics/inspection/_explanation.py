"""Why one document has its topics."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sktopics._analysis.arguments import with_names
from sktopics._analysis.corpus import read_corpus
from sktopics._base.checks import COUNT
from sktopics._base.texts import as_collection
from sktopics._estimators.wrappers import ModelParts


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
        The most topics to explain: the document's own, and then the largest others.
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
    COUNT.check(n_topics, "n_topics")
    COUNT.check(n_words, "n_words")
    document = as_collection(document)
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
    is_other = np.arange(parts.n_topics) != corpus.nearest_topics[0]
    for topic in np.lexsort((-proportions, is_other))[:n_topics]:
        for i in np.argsort(-evidence[topic], kind="stable")[:n_words]:
            if evidence[topic, i] > 0 and proportions[topic] > 0:
                word, proportion = present[i], proportions[topic]
                effect = proportion - _without(parts, features, word)[topic]
                rows.append(
                    (topic, proportion, parts.words[word], counts[word], evidence[topic, i], effect)
                )
    columns = ["topic", "proportion", "word", "count", "evidence", "effect"]
    return with_names(pd.DataFrame(rows, columns=columns), parts)


def _without(parts: ModelParts, features: Any, column: int) -> NDArray[np.float64]:
    """Return one document's proportions with a word taken out of the topic step's input."""
    row = features.toarray() if sparse.issparse(features) else np.array(features)
    row[0, column] = 0
    if isinstance(features, pd.DataFrame):
        row = pd.DataFrame(row, columns=features.columns)
    return ModelParts(parts.topic_step, (), None).proportions(row)[0]
