"""Tables of the pieces of texts, and of the topics that texts mention together."""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import read_corpus, run_model
from sktopics._analysis.documents import tabulate_pieces, text_ids
from sktopics._analysis.names import label_rows
from sktopics._analysis.pairs import tabulate_pairs
from sktopics._base.texts import refuse_one_string
from sktopics._estimators.counting import index_of
from sktopics._estimators.wrappers import split_model


def passage_table(model: Any, X: Any, *, ids: Any = None, names: Any = None) -> pd.DataFrame:
    """Give each sentence or passage its topic, and its place in the text that it came from.

    Parameters
    ----------
    model : fitted estimator
        A model of texts, such as ``TopicVectorizer(model, split="sentences")``. If it does not
        split them, each text is one piece.
    X : iterable of str
        The texts.
    ids, names
        As in :func:`document_table`.

    Returns
    -------
    DataFrame
        A row for each piece, in order: its `document`'s id, its `start` and `end` there, and its
        `text`, which is ``document[start:end]`` and so has any markup that lies within it. Then
        come `topic`, `name`, `proportion` and `fit`, as in :func:`document_table`. A text that has
        only spaces or boilerplate has one empty piece.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer, TopicVectorizer
    >>> texts = ["Cats chase mice. Ships sail seas.", "Seas sink ships. Mice fear cats."]
    >>> topics = S2WTMTransformer(2, seed_words=[["ships"]], random_state=0)
    >>> model = TopicVectorizer(topics, split="sentences").fit(texts)
    >>> passage_table(model, ["<p>Ships sail, but cats chase mice. Thanks.</p>"]).iloc[:, :5]
       document  start  end                  text  topic
    0         0      3   14           Ships sail,      0
    1         0     15   35  but cats chase mice.      1
    2         0     36   43               Thanks.   <NA>
    """
    refuse_one_string(X)
    if ids is None:
        ids = index_of(X)
    if not hasattr(X, "shape"):
        X = list(X)  # An iterator could be read only once.
    corpus = run_model(split_model(model), X)
    return tabulate_pieces(corpus, text_ids(X, ids, corpus.n_texts), names)


def pair_table(model: Any, X: Any, *, names: Any = None) -> pd.DataFrame:
    """List the pairs of topics that texts mention together, the commonest first.

    Parameters
    ----------
    model, X, names
        As in :func:`topic_table`.

    Returns
    -------
    DataFrame
        A row for each pair that any text mentions: the `topic` and the `other`, the number of
        `documents` that mention both, and their `share` of all texts. `lift` is that number over
        what the two topics' frequencies in all pairs would give, so long texts that mention
        everything link nothing. `q_value` tests a lift above 1, corrected for testing every pair.
        `name` and `other_name` come last.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer, TopicVectorizer
    >>> texts = ["Cats chase mice. Ships sail seas.", "Seas sink ships. Mice fear cats."]
    >>> model = TopicVectorizer(S2WTMTransformer(2, random_state=0), split="sentences").fit(texts)
    >>> pair_table(model, [*texts, "Ships sail.", "Thanks."]).iloc[:, :4]
       topic  other  documents  share
    0      0      1          2    0.5
    """
    corpus = read_corpus(model, X)
    table = tabulate_pairs(corpus.mentions, corpus.by_text().weights)
    labels = label_rows(corpus.parts, names, np.arange(corpus.parts.n_topics))
    return table.assign(name=labels[table["topic"]], other_name=labels[table["other"]])
