"""Show why one document has its topics."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._analysis.corpus import ModelledCorpus, read_corpus, run_model
from sktopics._analysis.names import add_name_column
from sktopics._base.checks import COUNT
from sktopics._base.texts import as_collection
from sktopics._estimators.parts import ModelParts

_COLUMNS = ["topic", "proportion", "word", "count", "evidence", "effect"]
# Added to the words' probabilities, so that each has a logarithm.
_MIN_PROBABILITY = 1e-30


def explain_document(
    model: Any, document: Any, *, n_topics: int = 3, n_words: int = 5, vocabulary: Any = None
) -> pd.DataFrame:
    """Show which words drew one document to its largest topics.

    If the model splits texts into pieces, this explains the whole text, as `transform` sees it.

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
    corpus = read_corpus(model, as_collection(document), vocabulary)
    if corpus.n_texts != 1:
        raise ValueError(f"Pass one document, not {corpus.n_texts}.")
    parts = corpus.parts
    features = parts.features(corpus.source)
    whole_text = corpus.by_text()
    proportions = whole_text.proportions[0].astype(float)
    counts = whole_text.counts.toarray()[0].astype(corpus.counts.dtype)  # Pooling gives floats.

    # The document's own topic comes first. After an edit, it need not be the largest.
    is_other = np.arange(parts.n_topics) != whole_text.nearest_topics[0]
    topics = np.lexsort((-proportions, is_other))[:n_topics]
    topics = topics[proportions[topics] > 0]

    columns = np.flatnonzero(counts)
    probabilities = parts.topic_word()[:, columns] + _MIN_PROBABILITY
    evidence = counts[columns] * np.log(probabilities / probabilities.mean(axis=0))

    rows = []
    for topic in topics:
        proportion = proportions[topic]
        strongest = np.argsort(-evidence[topic], kind="stable")[:n_words]
        strongest = strongest[evidence[topic, strongest] > 0]
        for column, strength in zip(columns[strongest], evidence[topic, strongest], strict=True):
            effect = proportion - _proportions_without(corpus, features, column)[topic]
            rows.append((topic, proportion, parts.words[column], counts[column], strength, effect))
    return add_name_column(pd.DataFrame(rows, columns=_COLUMNS), parts)


def _proportions_without(corpus: ModelledCorpus, features: Any, column: int) -> np.ndarray:
    """Return the proportions of the corpus's one text, if it lacked the word in `column`.

    `features` is the topic step's input. If the rows are pieces, the word is taken out of each,
    and they are pooled again as the text's own proportions were.
    """
    topic_step = ModelParts(corpus.parts.topic_step, (), None)
    if corpus.sources is None:
        row = features.toarray() if sparse.issparse(features) else features
        return topic_step.proportions(_zero_column(row, column))[0]
    placement = run_model(topic_step, _zero_column(features, column)).placement
    passages = replace(corpus, counts=_zero_column(corpus.counts, column), placement=placement)
    return passages.by_text().proportions[0]


def _zero_column(matrix: Any, column: int) -> Any:
    """Return a copy of a sparse matrix, an array or a DataFrame, with zeros in one column."""
    if sparse.issparse(matrix):
        copy = matrix.tocsr(copy=True)
        copy.data[copy.indices == column] = 0
        copy.eliminate_zeros()
        return copy
    copy = np.array(matrix)
    copy[:, column] = 0
    if isinstance(matrix, pd.DataFrame):
        return pd.DataFrame(copy, columns=matrix.columns)
    return copy
