"""Give a model the names typed into `topics.csv`, each to the topic that it was meant for."""

import re
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sktopics import editing
from sktopics._cli.output import from_text, say
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.wrappers import split_model
from sktopics._readers import read_column_names
from sktopics._topics.edits import heirs_of
from sktopics.datasets import read_documents

_LISTED_WORDS = 10  # in topics.csv
# A few words of a row may differ from its topic's, as after a spelling checker has been over them.
_LEAST_SHARED_WORDS = 0.7
_ADVICE = "Remove that row, or type the names into the topics.csv that was written with this model."


@dataclass(frozen=True)
class _Row:
    topic: int  # its number when the table was written
    name: str
    words: list[str]


def names_table(options: Namespace, model_path: Path) -> Path | None:
    """Return `--names`, or else any `topics.csv` that was written with the model."""
    if options.names:
        return options.names
    table = model_path.with_name("topics.csv")
    its_model = model_path.with_name("model.sktopics")
    is_of_another_model = its_model.exists() and its_model != model_path
    return table if table.is_file() and not is_of_another_model else None


def with_typed_names(model: Any, path: Path | None, options: Namespace) -> Any:
    """Return the model with the names in the table at `path`."""
    if path is None:
        return model
    columns = set(read_column_names(path, text_columns=["topic"]))
    if not (options.names or {"topic", "name"} <= columns):
        return model
    parts = split_model(model)
    most_topics = max(map(len, _numberings(parts)))
    rows = _read_rows(path, "words" in columns, most_topics)
    names = _place_names(rows, parts, path)
    say(options, f"Took {sum(map(bool, names.values()))} name(s) from {path}.")
    return editing.rename_topics(model, names)


def _read_rows(path: Path, has_words: bool, n_topics: int) -> list[_Row]:
    words_column = "words" if has_words else None
    table = read_documents(path, text_column="name", id_column="topic", label_column=words_column)
    word_cells = table.labels or [None] * len(table)
    rows: dict[int, _Row] = {}
    for cell, name, words in zip(table.ids, table.texts, word_cells, strict=True):
        number = re.fullmatch(r"\s*(\d+)([.,]0*)?\s*", cell)
        if not (number or name):  # such as a row of totals
            continue
        if not number or int(number[1]) >= n_topics or int(number[1]) in rows:
            raise ValueError(
                f"{path} has a row for topic {cell!r}, but needs at most one for each number from "
                f"0 to {n_topics - 1}. {_ADVICE}"
            )
        topic = int(number[1])
        rows[topic] = _Row(topic, from_text(name), _split_words(from_text(words or "")))
    return list(rows.values())


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text.casefold())


def _numberings(parts: ModelParts) -> list[list[list[int]]]:
    """Return the model's topics before each edit and at present, as what has become of each."""
    history = getattr(parts.topic_step, "edits_", [])
    sizes = [*(len(edit["became"]) for edit in history), parts.n_topics]
    return [[heirs_of(k, history[step:]) for k in range(n)] for step, n in enumerate(sizes)]


def _place_names(rows: list[_Row], parts: ModelParts, path: Path) -> dict[int, str]:
    """Return each topic's name. An empty one removes the name that the topic has."""
    n_words = max([_LISTED_WORDS, *(len(row.words) for row in rows)])
    top_words = [_split_words(" ".join(words)) for words in parts.top_words(n_words)]
    numberings = _numberings(parts)
    if {row.topic for row in rows} == set(range(parts.n_topics)):
        # A table of exactly the present topics is not from a time with more or fewer of them.
        likely_numberings = [each for each in numberings if len(each) == parts.n_topics]
    else:
        likely_numberings = numberings

    names: dict[int, str] = {}
    for row in rows:
        by_number = _topic_with_number(row, _meanings(row, likely_numberings), parts.names)
        if row.words:
            heirs = {k for meaning in _meanings(row, numberings) for k in meaning}
            topic = _topic_with_words(row, {k: top_words[k] for k in heirs})
            if topic is None and by_number is not None and _has_most_words(row, top_words):
                topic = by_number
            problem = "its words are not this model's: an edit or a new fit has changed that topic"
        else:
            topic = by_number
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


def _meanings(row: _Row, numberings: list[list[list[int]]]) -> list[list[int]]:
    """Return the present topics that the row's number stands for, under each numbering."""
    return [numbering[row.topic] for numbering in numberings if row.topic < len(numbering)]


def _topic_with_words(row: _Row, top_words: dict[int, list[str]]) -> int | None:
    """Return the one of these topics that has all the row's words."""
    in_order = [k for k, words in top_words.items() if words[: len(row.words)] == row.words]
    in_any_order = [k for k, words in top_words.items() if set(row.words) <= set(words)]
    candidates = in_order or in_any_order
    if row.topic in candidates:
        return row.topic
    return candidates[0] if len(candidates) == 1 else None


def _has_most_words(row: _Row, top_words: list[list[str]]) -> bool:
    """Return whether the topic of the row's number has most of its words, and no other has more."""
    shares = [len(set(row.words) & set(words)) / len(set(row.words)) for words in top_words]
    return shares[row.topic] == max(shares) >= _LEAST_SHARED_WORDS


def _topic_with_number(row: _Row, meanings: list[list[int]], names: list[str | None]) -> int | None:
    """Return the row's number if it has always meant one topic, or that topic has this name."""
    has_the_name = row.topic < len(names) and names[row.topic] == row.name
    has_kept_its_place = all(heirs[:1] == [row.topic] for heirs in meanings)
    return row.topic if has_the_name or has_kept_its_place else None
