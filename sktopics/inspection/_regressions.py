"""Tables of what goes with the topics: covariates, an outcome, and time."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from sktopics._analysis.arguments import check_length
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.drivers import tabulate_drivers
from sktopics._analysis.effects import tabulate_effects
from sktopics._analysis.formula import Covariates
from sktopics._analysis.intervals import CONFIDENCE
from sktopics._analysis.refitted import with_refits
from sktopics._analysis.shares import METHOD
from sktopics._analysis.trends import read_dates, tabulate_trends
from sktopics._analysis.variables import check_same_index, read_outcome
from sktopics._readers.names import list_names


def effects(
    model: Any,
    X: Any,
    data: Any,
    formula: str,
    *,
    cluster: Any = None,
    weights: Any = None,
    confidence: float = 0.95,
    method: str = "auto",
    n_refits: int = 0,
    y: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Estimate how each topic's share differs with each term of a formula, the others being equal.

    It is a linear regression of the share, so 0.05 means five more of every hundred texts. For
    plain groups, an estimate is the difference between the shares that :func:`prevalence` gives.
    It shows a cause only where the term was assigned at random, as in an experiment.

    Parameters
    ----------
    model, X
        As in :func:`topic_table`.
    data : DataFrame, or mapping of names to columns
        A row for each text. If `X` is a pandas object, the two must have the same index. A text
        that lacks a value which is needed is left out, with a warning.
    formula : str
        A right-hand side in formulaic's notation, such as ``"party * age + bs(year, df=4)"``. A
        column of text is categories, compared with the first, and ``C(wave)`` makes numbers so.
        Exported numbers, such as "4/5" and "N/A", are read, and dates count in years. Put backticks
        around a name with spaces. It may hold arithmetic and a few functions, such as `C`, `I`,
        `bs`, `poly`, `center` and `log`, and no other code. The limits are 200 categories a column
        and 500 terms.
    cluster, weights : str or sequence of length n_documents, default=None
        As in :func:`prevalence`, or the name of a column of `data`. At least five clusters are
        needed.
    confidence, method, n_refits, y, n_jobs, random_state
        As in :func:`prevalence`.

    Returns
    -------
    DataFrame
        A row for each `topic` and `term`: the `estimate`, its interval from `low` to `high`, and
        its `p_value`. `q_value` is that after Benjamini and Hochberg's correction for testing the
        term on every topic. A term that rests on a single text or cluster has NaN for those four.
        Then come the topic's `name`, the number of `texts` that count, the number left out as
        `missing`, and `interval` and `share_of`, as in :func:`prevalence`.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat purrs " * 9] * 60 + ["ship sails " * 9] * 40
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> data = pd.DataFrame({"place": ["home"] * 50 + ["port"] * 50})
    >>> effects(model, texts, data, "place").query("term != 'Intercept'").iloc[:, :5].round(2)
       topic           term  estimate   low  high
    1      0  place[T.port]      -0.8 -0.92 -0.69
    3      1  place[T.port]       0.8  0.69  0.92
    """
    CONFIDENCE.check(confidence, "confidence")
    METHOD.check(method, "method")
    if isinstance(data, Mapping):
        columns = {f"data[{name!r}]": column for name, column in data.items()}
        check_same_index(X=X, **columns, cluster=cluster, weights=weights)
        data = _as_frame(data)
    elif isinstance(data, pd.DataFrame | pd.Series):
        check_same_index(X=X, data=data, cluster=cluster, weights=weights)
        data = pd.DataFrame(data)
    else:
        raise ValueError(f"data must be a pandas DataFrame, not {type(data).__name__}.")
    covariates = Covariates(formula, data)
    cluster = _column_or_values(cluster, data, "cluster")
    weights = _column_or_values(weights, data, "weights")

    corpus = read_corpus(model, X)
    check_length(len(data), corpus.n_texts, "data")
    corpus = corpus.sampled_with(cluster, weights)
    corpus.report_missing({repr(name): column for name, column in covariates.columns.items()})
    corpus = with_refits(corpus, n_refits, y, n_jobs=n_jobs, random_state=random_state)
    return tabulate_effects(corpus, covariates, confidence, corpus.choose_method(method))


def _as_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    """Return columns of equal length as a table, by position."""
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"The columns of data differ in length: {lengths}.")
    by_position = {name: pd.Series(values).array for name, values in columns.items()}
    return pd.DataFrame(by_position)


def _column_or_values(values: Any, data: pd.DataFrame, argument: str) -> Any:
    """Return the column of `data` that an argument names, or else the argument."""
    if not isinstance(values, str):
        return values
    if values not in data:
        choices = list_names(list(map(str, data.columns)))
        raise ValueError(f"{argument} is {values!r}, but data has only the columns {choices}.")
    return data[values]


def drivers(
    model: Any,
    X: Any,
    outcome: Any,
    *,
    cluster: Any = None,
    weights: Any = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Estimate how an outcome, such as a rating, goes with each topic, the others being equal.

    The outcome is regressed on all the topics that a text mentions, as
    :meth:`~sktopics.TopicVectorizer.mentions` finds them, so a topic is not blamed for those that
    come up with it. That shows what goes together, and not what causes what. A topic that some
    praise and others blame has an effect near 0.

    Parameters
    ----------
    model, X
        As in :func:`topic_table`. For reviews, a model with ``split="sentences"`` is best.
    outcome : sequence of length n_documents
        A number for each text, or yes and no, which count as 1 and 0. Text such as "4/5", "4 stars"
        or "$12.50" is read. A text whose outcome is missing, or "N/A", is left out, with a warning.
    cluster, weights, confidence
        As in :func:`prevalence`. At least five clusters are needed.

    Returns
    -------
    DataFrame
        A row for each `topic`: the `documents` that mention it, their `mean` outcome, and the
        `effect`, with its interval from `low` to `high`. `q_value` is the `p_value` after Benjamini
        and Hochberg's correction for testing every topic. `share` is that of the texts that mention
        the topic, and `overall` is the share times the effect: the topic's part in the mean of all
        texts. `name`, `texts`, `missing` and `interval` are as in :func:`effects`.

        `compared_with` says what the effect is. It is the difference from a text with "the same
        other topics, without it". If nine texts in ten have the same number of topics, as tickets
        with one each do, it is the difference from one with "another topic in its place".

        A topic that no text mentions, or that never comes apart from another, has no effect (NaN).

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat purrs " * 9] * 60 + ["ship sails " * 9] * 40
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> ratings = ["5/5", "4/5"] * 30 + ["3/5", "2/5"] * 20
    >>> drivers(model, texts, ratings).iloc[:, :6].round(2)
       topic  documents  mean  effect   low  high
    0      0         60   4.5     2.0  1.79  2.21
    1      1         40   2.5    -2.0 -2.21 -1.79
    """
    CONFIDENCE.check(confidence, "confidence")
    check_same_index(X=X, outcome=outcome, cluster=cluster, weights=weights)
    corpus = read_corpus(model, X).sampled_with(cluster, weights)
    outcome = read_outcome(outcome, corpus.n_texts)
    corpus.report_missing({outcome.name: outcome})
    return tabulate_drivers(corpus, outcome, confidence)


def trends(
    model: Any,
    X: Any,
    dates: Any,
    *,
    freq: str = "auto",
    cluster: Any = None,
    weights: Any = None,
    confidence: float = 0.95,
    method: str = "auto",
    n_refits: int = 0,
    y: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Find the topics whose shares rise or fall, and those that jumped in the last period.

    Both are of shares, so a period with fewer texts is no fall. A last period whose texts end early
    stays out of the trend, and is compared with the same part of the earlier periods.

    Parameters
    ----------
    model, X
        As in :func:`topic_table`.
    dates : sequence of length n_documents
        Each text's `datetime`, `date` or `datetime64`, text such as "2024-01-31", or year. A text
        without one is left out, with a warning.
    freq : str, default="auto"
        The length of a period, as in :func:`prevalence`.
    cluster, weights, confidence, method, n_refits, y, n_jobs, random_state
        As in :func:`prevalence`. At least five clusters are needed.

    Returns
    -------
    DataFrame
        A row for each `topic`, with the largest rise first.

        `change` is how far a straight line through the topic's share rises from `start` to `end`,
        with its interval from `low` to `high`. `q_value` is the `p_value` after Benjamini and
        Hochberg's correction for testing every topic. `trend` is "rising" or "falling" if that is
        below ``1 - confidence``, and otherwise "unclear".

        `last` is the share in the last period, and `before` that in the three before it. `jump` is
        their difference, with `jump_low`, `jump_high` and `jump_q_value`, and `jumped` marks a
        clear rise that exceeds any steady one before it. `last_period` is that period's start, and
        `last_complete` says whether its texts reach as far into it as is usual. `name`, `texts`,
        `missing`, `interval` and `share_of` are as in :func:`effects`.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> cat, ship = "cat purrs " * 9, "ship sails " * 9
    >>> texts = [cat, cat, cat, ship] * 15 + [cat, ship, ship, ship] * 15
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> table = trends(model, texts, [2023] * 60 + [2024] * 60)
    >>> table[["name", "change", "low", "high", "trend"]].round(2)
                    name  change   low  high    trend
    0   sails, ship, cat     0.5  0.34  0.66   rising
    1  cat, purrs, sails    -0.5 -0.66 -0.34  falling
    """
    CONFIDENCE.check(confidence, "confidence")
    METHOD.check(method, "method")
    check_same_index(X=X, dates=dates, cluster=cluster, weights=weights)
    corpus = read_corpus(model, X).sampled_with(cluster, weights)
    dates = read_dates(dates, corpus.n_texts)
    corpus.report_missing({dates.name: dates})
    corpus = with_refits(corpus, n_refits, y, n_jobs=n_jobs, random_state=random_state)
    return tabulate_trends(corpus, dates, freq, confidence, corpus.choose_method(method))
