"""The table of the topics' shares by group and over time."""

from typing import Any

import pandas as pd

from sktopics._analysis.checked import read_answers
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.groups import read_groups
from sktopics._analysis.intervals import CONFIDENCE
from sktopics._analysis.names import add_name_column
from sktopics._analysis.prevalence import one_group, tabulate_prevalence
from sktopics._analysis.refitted import with_refits
from sktopics._analysis.shares import METHOD
from sktopics._analysis.variables import check_same_index


def prevalence(
    model: Any,
    X: Any,
    by: Any = None,
    *,
    freq: str = "auto",
    confidence: float = 0.95,
    method: str = "auto",
    n_refits: int = 0,
    y: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    cluster: Any = None,
    weights: Any = None,
    checked: Any = None,
) -> pd.DataFrame:
    """Estimate each topic's share of the corpus, or of each group or period, with an interval.

    For a model with ``split="sentences"``, it is the share of all texts that mention the topic, so
    shares need not sum to 1. For others, it is the share of the documents that are mainly about it.
    Documents that have no topic are then left out, so a group's shares sum to 1, and with
    ``split="passages"`` each passage counts as a document.

    The intervals count each text once, and copies of a text do not narrow them. `by`, `y`,
    `cluster` and `weights` always take one value for each text.

    Parameters
    ----------
    model, X
        As in :func:`topic_table`.
    by : sequence of length n_documents, default=None
        Each document's group, or its date as a `datetime`, `date` or `datetime64`. With `freq`,
        dates may be text such as "2024-01-31". Documents with a missing value are left out.
        By default all documents are one group, called "all".
    freq : str, default="auto"
        For dates, a pandas period such as "D", "W", "M", "Q" or "Y", or a multiple such as "2M".
        "auto" takes the finest of those five that spans the dates in at most 40 periods, and
        several years if none does.
    confidence : float, default=0.95
        The intervals' confidence level.
    method : {"auto", "adjusted", "main", "mean", "mentions"}, default="auto"
        "adjusted" estimates the share of the documents that are mainly about the topic, so a
        topic that a group lacks is near 0 there. "mean" is the mean proportion. It also counts
        a document's lesser topics, but every topic gets some of every group. "mentions" is the
        share of the texts that mention it, as :meth:`~sktopics.TopicVectorizer.mentions` says.
        "main" is a plain count of the documents whose main topic it is. "auto" is "mentions" for a
        model of sentences, and otherwise "adjusted".
    n_refits : int, default=0
        At 0 the intervals cover the sampling of documents, for these topics. From 2
        up they also cover how the shares vary when the topic step is fitted again that many
        times, on resamples of `X`, which should then be the documents that it was fitted on.
    y, n_jobs, random_state
        For the refits, as in :func:`sktopics.evaluation.topic_stability`.
    cluster : sequence of length n_documents, default=None
        What each document comes from, such as the text that a passage was cut from, or its writer.
        The intervals then count each of those once. A document with a missing value stands alone.
    weights : sequence of length n_documents, default=None
        Survey weights: how many people each document stands for. Only their ratios matter. Whole
        numbers give the shares of repeated rows, but not their narrower intervals. A document with
        a weight of 0 is left out, and so, with a warning, is one whose weight is missing.
    checked : mapping or Series, default=None
        For a random sample of the texts, each one's position and the topic that a person gave it: a
        number, a name, or -1 for none. For shares of mentions it may be a list of those. The shares
        are then corrected to the person's, of all the texts, and the intervals hold however wrong
        the model is, so no refits are made. A group with no checked text gets 0 to 1.

    Returns
    -------
    DataFrame
        One row for each group and topic: `group` (for dates, the start of the period), `topic`,
        `share`, `low`, `high`, the `documents` that have a topic, the `method`, what the
        `interval` covers ("sampling" or "sampling and refits"), and `no_topic`, the number of the
        group's other documents. `share_of` says in words what the share is. A group of one document
        or cluster has no interval (NaN). One in which no document has a topic has no shares, unless
        they are of mentions. With `checked`, the interval covers "sampling and the model's
        mistakes", and a column `checked` counts the group's checked texts.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat purrs " * 9] * 60 + ["ship sails " * 9] * 40
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> table = prevalence(model, texts, ["home"] * 50 + ["port"] * 50)
    >>> table.iloc[2:, :6].round(2)
      group  topic  share   low  high  documents
    2  port      0    0.2  0.11  0.33         50
    3  port      1    0.8  0.67  0.89         50
    """
    CONFIDENCE.check(confidence, "confidence")
    METHOD.check(method, "method")
    if by is None and freq != "auto":
        raise ValueError("freq needs dates. Pass them as `by`, or drop freq.")
    check_same_index(X=X, cluster=cluster, weights=weights)
    corpus = read_corpus(model, X).sampled_with(cluster, weights)
    method = corpus.choose_method(method)
    groups = one_group(corpus) if by is None else read_groups(by, corpus.n_texts, freq)
    if groups.isna().all():
        raise ValueError("`by` is missing for every document.")

    corpus.report_missing({})
    if checked is None:
        corpus = with_refits(corpus, n_refits, y, n_jobs=n_jobs, random_state=random_state)
        answers = None
        share_of = corpus.describe_share(method)
    else:
        answers = read_answers(checked, X, corpus, method)
        relation = "mention" if method == "mentions" else "are mainly about"
        share_of = f"all texts that {relation} the topic, as a person would judge"
    table = tabulate_prevalence(corpus, groups, confidence, method, answers)
    return add_name_column(table, corpus.parts).assign(share_of=share_of)
