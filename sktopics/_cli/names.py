"""Give a model the names typed into a table of topics, each for the topic that was meant.

The table may be older than the model's latest edits, which renumber the topics. So a row's number
is followed through the edits, and its words, if the table has them, confirm which topic it is. A
name whose topic stays in doubt is an error, since on another topic it would mislead.
"""

import re
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sktopics import editing
from sktopics._cli.inputs import results_folder
from sktopics._cli.output import from_text, say
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.wrappers import split_model
from sktopics._readers import name_key, read_column_names
from sktopics._readers.cells import as_text
from sktopics._readers.workbook import list_sheets
from sktopics._topics.edits import successors_of
from sktopics.datasets import read_documents

# The results in which names may be typed, and the workbook's sheet for them.
_OWN_TABLES = ("topics.csv", "results.xlsx")
_TOPICS_SHEET = "topics"

# Those tables list this many words of each topic.
_LISTED_WORDS = 10

# A few words of a row may differ from its topic's, as after a spelling checker has been over them.
_LEAST_SHARED_WORDS = 0.7

# A topic's number, which a spreadsheet may have written as 3.0 or 3,00.
_TOPIC_NUMBER = re.compile(r"\s*(\d+)([.,]0*)?\s*")

_ADVICE = "Remove that row, or type the names into a table that was written with this model."

# The topics at one point of a model's history: for each, the present topics that it has become.
_Numbering = list[list[int]]


@dataclass(frozen=True)
class _Row:
    """One row of a table of names."""

    topic: int  # its number when the table was written
    name: str
    words: list[str]  # in lower case, and empty if the table has none


def name_tables(options: Namespace, model_path: Path) -> list[Path]:
    """Return the path in `--names`, or else those of the tables written with the model."""
    if options.names:
        return [options.names]
    folder = results_folder(model_path)
    if folder is None:
        return []
    return [folder / name for name in _OWN_TABLES if (folder / name).is_file()]


def with_typed_names(model: Any, paths: list[Path], options: Namespace) -> Any:
    """Return the model with the names in these tables.

    Of several tables, the one in which a name was changed decides it.
    """
    parts = split_model(model)
    changed: dict[int, tuple[str, Path]] = {}
    for path in paths:
        names = _read_names(path, parts, is_asked_for=bool(options.names))
        typed = {k: name for k, name in names.items() if name != as_text(parts.names[k])}
        for topic, name in typed.items():
            other_name, other_path = changed.setdefault(topic, (name, path))
            if other_name != name:
                raise ValueError(
                    f"Topic {topic} is called {other_name!r} in {other_path}, and {name!r} in "
                    f"{path}. Make them agree, or choose one table with --names."
                )
        if typed or options.names:
            say(options, f"Took {sum(map(bool, names.values()))} name(s) from {path}.")
    if not changed:
        return model
    return editing.rename_topics(model, {topic: name for topic, (name, _) in changed.items()})


def _read_names(path: Path, parts: ModelParts, is_asked_for: bool) -> dict[int, str]:
    """Return a table's name for each present topic that has a row there.

    A table that was only found beside the model gives none if it lacks the columns for names.
    """
    sheets = list_sheets(path) if path.suffix.lower() == ".xlsx" else []
    sheet = next((title for title in sheets if name_key(title) == _TOPICS_SHEET), None)
    if sheets and sheet is None and not is_asked_for:
        return {}
    columns = read_column_names(path, sheet=sheet, text_columns=["topic"])
    if not is_asked_for and not {"topic", "name"} <= columns:
        return {}
    numberings = _list_numberings(parts)
    most_topics = max(len(numbering) for numbering in numberings)
    rows = _read_rows(path, sheet, has_words="words" in columns, n_topics=most_topics)
    if sheet and not is_asked_for and not any(row.name for row in rows):
        return {}  # The sheet has its column of names from the start, so this says nothing.
    return _place_names(rows, parts, numberings, path)


def _list_numberings(parts: ModelParts) -> list[_Numbering]:
    """Return the model's numbering before each of its edits, and then its present one."""
    history = getattr(parts.topic_step, "edits_", [])
    numberings = []
    for step, edit in enumerate(history):
        n_topics = len(edit["became"])
        numberings.append([successors_of(topic, history[step:]) for topic in range(n_topics)])
    numberings.append([[topic] for topic in range(parts.n_topics)])
    return numberings


def _read_rows(path: Path, sheet: str | None, has_words: bool, n_topics: int) -> list[_Row]:
    """Return the table's rows, each of which must have its own number below `n_topics`."""
    # The reader of documents copes with whatever a spreadsheet has made of the table.
    words_column = "words" if has_words else None
    table = read_documents(
        path, sheet=sheet, text_column="name", id_column="topic", label_column=words_column
    )
    # Only a CSV file has apostrophes that keep its cells from being formulas.
    restore = str if table.file_format == "xlsx" and sheet else from_text
    word_cells = table.labels or [None] * len(table)
    rows: dict[int, _Row] = {}
    for topic_cell, name, words in zip(table.ids, table.texts, word_cells, strict=True):
        number = _TOPIC_NUMBER.fullmatch(topic_cell)
        if not number and not name:  # such as a row of totals
            continue
        topic = int(number[1]) if number else None
        if topic is None or topic >= n_topics or topic in rows:
            raise ValueError(
                f"{path} has a row for topic {topic_cell!r}, but needs at most one for each number "
                f"from 0 to {n_topics - 1}. {_ADVICE}"
            )
        rows[topic] = _Row(topic, restore(name), _split_words(restore(words or "")))
    return list(rows.values())


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text.casefold())


def _place_names(
    rows: list[_Row], parts: ModelParts, numberings: list[_Numbering], path: Path
) -> dict[int, str]:
    """Return the name for each present topic that has a row. An empty one removes its name."""
    n_words = max([_LISTED_WORDS, *(len(row.words) for row in rows)])
    top_words = [_split_words(" ".join(words)) for words in parts.top_words(n_words)]
    likely_numberings = numberings
    if {row.topic for row in rows} == set(range(parts.n_topics)):
        # A table of exactly the present topics is not from a time with more or fewer of them.
        likely_numberings = [each for each in numberings if len(each) == parts.n_topics]

    names: dict[int, str] = {}
    for row in rows:
        is_number_sure = _is_number_sure(row, likely_numberings, parts.names)
        if row.words:
            topic = _topic_with_words(row, numberings, top_words)
            if topic is None and is_number_sure and _has_most_words(row, top_words):
                topic = row.topic
            problem = "its words are not this model's: an edit or a new fit has changed that topic"
        else:
            topic = row.topic if is_number_sure else None
            problem = "an edit has renumbered the topics, and no column of words tells which it is"
        if topic is not None and names.get(topic):
            topic = None
            problem = "an edit has merged that topic with another that the table names"

        if topic is not None:
            names[topic] = row.name
        elif row.name:
            raise ValueError(
                f"{path} has the name {row.name!r} for topic {row.topic}, but {problem}. {_ADVICE}"
            )
    return names


def _successors(topic: int, numberings: list[_Numbering]) -> list[list[int]]:
    """Return the present topics that this number stands for, under each numbering that has it."""
    return [numbering[topic] for numbering in numberings if topic < len(numbering)]


def _is_number_sure(row: _Row, numberings: list[_Numbering], names: list[str | None]) -> bool:
    """Return whether the row's number has always meant one topic, or that topic has this name."""
    if row.topic < len(names) and names[row.topic] == row.name:
        return True
    # The first of a topic's successors is the one that took its place.
    return all(topics[:1] == [row.topic] for topics in _successors(row.topic, numberings))


def _topic_with_words(
    row: _Row, numberings: list[_Numbering], top_words: list[list[str]]
) -> int | None:
    """Return the topic that has all the row's words, among those that its number may stand for.

    Topics with the words in the row's order come first. Of several, only the one with the row's
    own number is taken, and otherwise the result is None.
    """
    candidates: set[int] = set()
    for topics in _successors(row.topic, numberings):
        candidates.update(topics)
    matches = [topic for topic in candidates if top_words[topic][: len(row.words)] == row.words]
    if not matches:
        matches = [topic for topic in candidates if set(row.words) <= set(top_words[topic])]
    if row.topic in matches:
        return row.topic
    return matches[0] if len(matches) == 1 else None


def _has_most_words(row: _Row, top_words: list[list[str]]) -> bool:
    """Return whether the topic of the row's number has most of its words, and no other has more."""
    row_words = set(row.words)
    shares = [len(row_words & set(words)) / len(row_words) for words in top_words]
    own_share = shares[row.topic]
    return own_share >= _LEAST_SHARED_WORDS and own_share == max(shares)
