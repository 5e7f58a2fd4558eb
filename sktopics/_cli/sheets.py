"""What `results.xlsx` holds: the user's rows with their topics, the tables, and what they mean."""

import re
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import pandas as pd

from sktopics._analysis.groups import to_periods
from sktopics._analysis.intervals import SHOWN_CONFIDENCE
from sktopics._analysis.names import label_rows
from sktopics._analysis.prevalence import one_group, tabulate_prevalence
from sktopics._cli.findings import Findings
from sktopics._cli.input_rows import Layout, our_columns
from sktopics._cli.workbook_process import Step
from sktopics.report import TopicReport

# The sheet `groups` has the largest so many. A column with more is hardly one of groups.
_MAX_GROUPS = 500


class _Sheet(NamedTuple):
    """What the sheet `methods` says of a sheet, and which of its columns are percentages."""

    meaning: str
    shares: tuple[str, ...] = ()


_INTERVAL = "low and high are the ends of a 95% interval: the range that chance leaves open."
_Q_VALUE = "A q_value below 0.05 means that it is unlikely to be chance."
_SHARES = ("share", "low", "high")

_DOCUMENTS_MEANING = (
    "Every row of the file. topic and name are the text's main topic, and are empty if it fits "
    "none. subjects lists every topic that it mentions. fit is about 1 for a typical text, and "
    "near 0 for one whose words the topics lack. Personal details are not masked here."
)
# The other sheets, in their order.
_SHEETS = {
    "changes": _Sheet(
        "Each topic's share of the earlier texts and of these. The change lies between low and "
        "high, in 95% intervals that hold for all the topics at once. direction is up or down only "
        "where it is more than chance.",
        ("before", "after", "low", "high", "change"),
    ),
    "new subjects": _Sheet(
        "Subjects among the texts that fit no topic, with some of their rows in documents.",
        ("share",),
    ),
    "topics": _Sheet(
        "Each topic's commonest words, and its share of the texts. Type a name beside a topic, and "
        f"the next command uses it. {_INTERVAL}",
        _SHARES,
    ),
    "groups": _Sheet(
        f"Each topic's share in each group, for up to {_MAX_GROUPS} groups. documents and no_topic "
        f"count the group's texts with a topic and without. {_INTERVAL}",
        _SHARES,
    ),
    "effects": _Sheet(
        f"How far each topic's share in a group lies from that in the largest group. {_Q_VALUE}",
        ("estimate", "low", "high"),
    ),
    "periods": _Sheet("The same as for groups, in each period that starts on that day.", _SHARES),
    "trends": _Sheet(
        f"How far each topic's share rose or fell from the first date to the last. {_Q_VALUE}",
        ("change", "low", "high", "before", "last", "jump", "jump_low", "jump_high"),
    ),
    "drivers": _Sheet(
        "effect is how much higher or lower the rating or other outcome is in the texts that "
        f"mention the topic. It shows what goes together, and not why. {_Q_VALUE}",
        ("share",),
    ),
    "sentences": _Sheet("Every sentence with its topic, and the id and the row of its text."),
}

# So many of a new subject's rows are listed.
_N_LISTED_ROWS = 20
# The first document is in this row of its sheet, below the header.
_FIRST_ROW = 2

_END_OF_SENTENCE = re.compile(r"(?<=\.) (?=[A-Z])")


def documents_step(options: Namespace, findings: Findings, table: pd.DataFrame) -> Step:
    """Return the step that writes the sheet `documents`. `table` is that of documents.csv."""
    documents, rows = findings.inputs
    return partial(rows.write_with, [our_columns(table)], Layout.of(documents, options.decimal))


def further_steps(
    findings: Findings, tables: dict[str, pd.DataFrame], report: TopicReport
) -> Iterator[Step]:
    """Yield a step for each other sheet. `tables` has those of the CSV files and of the report."""
    sheets = tables | _make_own_tables(findings, tables)
    titles = [title for title in _SHEETS if title in sheets and not sheets[title].empty]
    for title in titles:
        table = _with_name_beside_topic(sheets[title], title)
        yield methodcaller("append", title, table, _SHEETS[title].shares)
    notes = list(_describe(titles, report, findings.note))
    yield methodcaller("append_rows", "methods", ["about", "text"], notes)


def _make_own_tables(findings: Findings, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """Return the tables that only the workbook has, or that it has in a form of its own."""
    corpus = findings.corpus
    documents = findings.inputs.documents
    overall = _tabulate_shares(findings, one_group(corpus))
    topics = tables["topics"].assign(name=corpus.parts.names)
    for column in ("high", "low"):
        topics.insert(topics.columns.get_loc("share") + 1, column, overall[column])
    own = {"topics": topics}

    if documents.groups is not None and any(documents.groups):
        groups = pd.Series(documents.groups)
        largest = groups.value_counts().index[:_MAX_GROUPS]
        own["groups"] = _tabulate_shares(findings, groups.where(groups.isin(largest)))
    if documents.dates is not None and documents.dates.notna().any():
        starts, _ = to_periods(pd.Series(documents.dates))
        own["periods"] = _tabulate_shares(findings, starts).rename(columns={"group": "period"})
    if "effects" in tables:
        effects = tables["effects"].rename(columns={"term": "group"})
        own["effects"] = effects.assign(group=effects["group"].str.slice(len("group[T."), -1))
    if "sentences" in tables:
        own["sentences"] = tables["sentences"].copy()
        own["sentences"].insert(1, "row", corpus.text_of_rows[own["sentences"].index] + _FIRST_ROW)
    if "new subjects" in tables:
        subjects = tables["new subjects"].copy()
        subjects["rows"] = [_list_rows(positions) for positions in subjects.pop("positions")]
        own["new subjects"] = subjects
    return own


def _tabulate_shares(findings: Findings, groups: pd.Series) -> pd.DataFrame:
    corpus = findings.corpus
    table = tabulate_prevalence(corpus, groups, SHOWN_CONFIDENCE, findings.method)
    return table.drop(columns=["method", "interval"]).assign(
        name=label_rows(corpus.parts, None, table["topic"].to_numpy()),
        share_of=corpus.describe_share(findings.method),
    )


def _list_rows(positions: list[int]) -> str:
    listed = ", ".join(str(position + _FIRST_ROW) for position in positions[:_N_LISTED_ROWS])
    return listed if len(positions) <= _N_LISTED_ROWS else f"{listed} and more"


def _with_name_beside_topic(table: pd.DataFrame, title: str) -> pd.DataFrame:
    """Return the table with each topic's name after its number, where a reader looks for it.

    The sheet `changes` keeps the columns of its public table, with its name first of the rest.
    """
    if "name" not in table:
        return table
    others = [column for column in table if column != "name"]
    place = others.index("high" if title == "changes" else "topic") + 1
    return table[[*others[:place], "name", *others[place:]]]


def _describe(titles: list[str], report: TopicReport, note: str | None) -> Iterator[list[str]]:
    """Yield the rows of the sheet `methods`: the findings, each sheet's meaning, and the method."""
    for sentence in [*report.summary, *filter(None, [note])]:
        yield ["In short", sentence]
    yield ["Sheet: documents", _DOCUMENTS_MEANING]
    for title in titles:
        yield [f"Sheet: {title}", _SHEETS[title].meaning]
    paragraph, *papers = report.methods.split("\n\n")
    for sentence in _END_OF_SENTENCE.split(paragraph):
        yield ["Methods", sentence]
    for paper in papers:
        yield ["Reference", paper]
