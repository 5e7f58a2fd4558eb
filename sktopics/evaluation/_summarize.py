"""Sum up the runs of `evaluate` over their seeds."""

import pandas as pd

from sktopics._base.checks import one_of

# Runs that agree in these columns differ only in their seed.
_GROUP_COLUMNS = ["corpus", "protocol", "model", "n_topics"]
_STATISTIC = one_of("median", "mean", "std", "min", "max", None)


def summarize(runs: pd.DataFrame, statistic: str | None = None) -> pd.DataFrame:
    """Reduce the rows of `evaluate` to one for each corpus and model.

    Parameters
    ----------
    runs : DataFrame
        From `evaluate`, or several such tables concatenated.
    statistic : {"median", "mean", "std", "min", "max"}, optional
        By default the protocol's: the median for ``"s2wtm"``, and for ``"nstm"`` the mean, with
        the sample standard deviation in columns that end in ``_std``.

    Returns
    -------
    DataFrame
        The columns of `runs`, with the number of ``seeds`` in place of ``seed``.

    Examples
    --------
    >>> from sktopics.datasets import make_topics
    >>> from sktopics.evaluation import baselines, evaluate, summarize
    >>> corpus = make_topics(200, 60, 3, random_state=0)
    >>> runs = evaluate({"NMF": baselines()["NMF"]}, corpus, seeds=2, progress=False)
    >>> summarize(runs)[["model", "seeds", "diversity"]]
      model  seeds  diversity
    0   NMF      2        1.0
    """
    missing = [column for column in [*_GROUP_COLUMNS, "seed"] if column not in runs]
    if missing:
        raise ValueError(f"The table lacks {', '.join(missing)}. Pass what evaluate returned.")
    _STATISTIC.check(statistic, "statistic")
    protocols = set(runs["protocol"])
    if statistic is None and len(protocols) > 1:
        raise ValueError("The table mixes protocols, which sum up differently. Name a statistic.")

    groups = runs.drop(columns="seed").groupby(_GROUP_COLUMNS, sort=False, dropna=False)
    if statistic is not None:
        table = groups.agg(statistic)
    elif protocols == {"nstm"}:
        table = _join_deviations(groups.mean(), groups.std())
    else:
        table = groups.median()
    table.insert(0, "seeds", groups.size())
    return table.reset_index()


def _join_deviations(means: pd.DataFrame, deviations: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of means, each followed by its standard deviation as ``<column>_std``."""
    columns = {}
    for column in means:
        columns[column] = means[column]
        columns[f"{column}_std"] = deviations[column]
    return pd.DataFrame(columns, index=means.index)
