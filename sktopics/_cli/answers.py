"""What the commands do with the columns of outcomes, weights, clusters, groups and dates."""

import warnings
from argparse import Namespace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sktopics._analysis.clusters import number_origins
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.effects import tabulate_effects
from sktopics._analysis.formula import Covariates
from sktopics._analysis.intervals import SHOWN_CONFIDENCE, SIGNIFICANCE
from sktopics._analysis.observations import check_clusters
from sktopics._analysis.prevalence import MAX_GROUPS
from sktopics._analysis.variables import (
    TooLittleDataError,
    check_varies,
    name_of,
    read_outcome,
    read_weights,
    report_missing,
)
from sktopics._cli.output import say
from sktopics.datasets import Documents

# A printed line names so many topics.
_N_NAMED = 5

# The usual tops of scales of ratings.
_SCALE_TOPS = (3, 4, 5, 6, 7, 10)


class Variables(NamedTuple):
    """The columns that `--outcome-column`, `--weight-column` and `--cluster-column` name."""

    outcome: pd.Series | None
    weights: pd.Series | None
    cluster: pd.Series | None


def read_variables(options: Namespace, documents: Documents) -> Variables:
    """Return the columns under their names. Refuse, before the long steps, any that cannot work."""

    def named(values: object, name: str) -> pd.Series | None:
        return None if values is None else pd.Series(values, name=name)

    outcome = named(documents.outcomes, options.outcome_column)
    weights = named(documents.weights, options.weight_column)
    cluster = named(documents.clusters, options.cluster_column)

    n_texts = len(documents)
    is_used = np.ones(n_texts, dtype=bool)
    numbers = {}
    if weights is not None:
        numbers["weights"] = read_weights(weights, n_texts)
        is_used &= numbers["weights"].to_numpy() > 0
    if outcome is not None:
        numbers["outcome"] = read_outcome(outcome, n_texts)
        is_used &= outcome.notna().to_numpy()
        check_varies(numbers["outcome"][is_used])
    if cluster is not None:
        check_clusters(number_origins(cluster, n_texts)[is_used], name_of(cluster, "cluster"))
    for column in numbers.values():
        report_missing({str(column.name): column})
    return Variables(outcome, weights, cluster)


def find_top_rating(outcome: pd.Series | None) -> int | None:
    """Return the highest outcome if they seem to be ratings: whole numbers on a short scale."""
    if outcome is None:
        return None
    known = outcome.dropna()
    is_rating = (known % 1 == 0).all() and known.min() >= 0 and known.max() in _SCALE_TOPS
    return int(known.max()) if is_rating else None


def check_scale(outcome: pd.Series | None, earlier_top: int | None) -> str | None:
    """Warn if ratings now pass the top of their earlier scale, and return that warning."""
    if outcome is None or earlier_top is None or not outcome.max() > earlier_top:
        return None
    message = (
        f"“{outcome.name}” went up to {earlier_top} before, and now reaches {outcome.max():g}. If "
        "its scale changed among these texts, what goes with it is distorted. Put all the texts on "
        "one scale, or use another column."
    )
    warnings.warn(message, stacklevel=1)
    return message


def compare_groups(
    options: Namespace, corpus: ModelledCorpus, groups: list[str | None], method: str
) -> pd.DataFrame | None:
    """Return the table of effects.csv, or None if the groups are too few or too small.

    It sets each of the largest groups against the very largest. Other texts count for nothing.
    """
    given = pd.Series(groups)
    counted = corpus.units(method).for_each_row(given)[corpus.is_in_shares(method)]
    sizes = counted.value_counts()[:MAX_GROUPS]
    if len(sizes) < 2:
        return None
    categories = pd.Categorical(given.where(given.isin(sizes.index)), categories=sizes.index)
    covariates = Covariates("group", pd.DataFrame({"group": categories}))
    try:
        table = tabulate_effects(corpus, covariates, SHOWN_CONFIDENCE, method)
    except TooLittleDataError as error:
        say(options, f"The groups' differences have no intervals. {error}")
        return None
    return table[table["term"] != "Intercept"].assign(compared_with=sizes.index[0])


def print_drivers(table: pd.DataFrame, outcome: str) -> None:
    """Print the topics that clearly go with a lower or a higher outcome, the lowest first."""
    clear = table[table["q_value"] < SIGNIFICANCE].sort_values("effect")
    if clear.empty:
        print(f"\nNo topic clearly goes with {outcome}.")
        return
    print(f"\nWhat goes with {outcome}, against {clear['compared_with'].iloc[0]}:")
    print("topic  difference  95% interval")
    for row in clear.itertuples():
        interval = f"{row.low:+,.2f} to {row.high:+,.2f}"
        print(f"{row.topic:>5}  {row.effect:>+10,.2f}  {interval:<20}  {row.name}")


def print_changes(table: pd.DataFrame) -> None:
    """Print the topics whose shares clearly changed, from the largest rise to the largest fall."""
    clear = table[table["direction"] != "unclear"].sort_values("change", ascending=False)
    if clear.empty:
        print("\nNo topic's share has clearly changed.")
        return
    print("\nWhat changed:")
    print("topic  before   after  interval, in points")
    for row in clear.itertuples():
        interval = f"{100 * row.low:+.1f} to {100 * row.high:+.1f}"
        print(f"{row.topic:>5}  {row.before:>6.1%}  {row.after:>6.1%}  {interval:<19}  {row.name}")


def print_new_subjects(no_topic: pd.DataFrame, subjects: pd.DataFrame, command: str) -> None:
    """Print whether more texts fit no topic, any subjects among them, and how to add those."""
    row = no_topic.iloc[0]
    verdict = {"up": "clearly more", "down": "clearly fewer", "unclear": "no clear change"}
    print(
        f"\n{row['share_of'].capitalize()}: {row['after']:.1%}, against {row['before']:.1%} before "
        f"({verdict[row['direction']]})."
    )
    if subjects.empty:
        return
    print("texts  new subject")
    for subject in subjects.itertuples():
        print(f"{subject.texts:>5,}  {subject.words}")
    print(f"To give them topics:\n{command}")


def describe_trends(options: Namespace, table: pd.DataFrame) -> None:
    """Name the topics that clearly rise, fall, or jumped in the last period."""
    kinds = {
        "Rising": table[table["trend"] == "rising"],
        "Falling": table[table["trend"] == "falling"][::-1],
        "Jumped in the last period": table[table["jumped"]].sort_values("jump", ascending=False),
    }
    for kind, rows in kinds.items():
        named = [f"{row.topic} ({row.name})" for row in rows.head(_N_NAMED).itertuples()]
        more = f", and {len(rows) - _N_NAMED} more" if len(rows) > _N_NAMED else ""
        if named:
            say(options, f"{kind}: {'; '.join(named)}{more}.")
