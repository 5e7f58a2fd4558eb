"""Read the names that someone typed into `topics.csv`."""

import re
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from sktopics._cli.output import from_text, say
from sktopics._pipeline import ModelParts
from sktopics.datasets import read_documents
from sktopics.datasets._documents.columns import name_key
from sktopics.datasets._documents.formats import open_table
from sktopics.datasets._documents.source import Source


def read_names(options: Namespace, model_path: Path, parts: ModelParts) -> dict[int, str]:
    """From `--names`, or else from any `name` column of the table beside the model."""
    path = options.names or model_path.with_name("topics.csv")
    if not (options.names or path.exists()):
        return {}
    with closing(open_table(Source(path, ["topic"]))) as table:
        columns = set(map(name_key, next(table)[1]))
    if not (options.names or "name" in columns):
        return {}
    words = "words" if "words" in columns else None
    rows = read_documents(path, text_column="name", id_column="topic", group_column=words)
    names, top_words, n_strange = {}, parts.top_words(1), 0
    for row, (cell, name) in enumerate(zip(rows.ids, rows.texts, strict=True)):
        number = re.fullmatch(r"\s*(\d+)([.,]0*)?\s*", cell)
        if not (number or name.strip()):
            continue
        if not number or (topic := int(number[1])) >= parts.n_topics or topic in names:
            raise ValueError(
                f"{path} has a row for topic {cell!r}, but needs at most one for each number from "
                f"0 to {parts.n_topics - 1}. Use the topics.csv that was written with this model."
            )
        names[topic] = from_text(name)
        shown = rows.groups[row] if rows.groups else None
        n_strange += shown is not None and top_words[topic][0] not in shown
    if n_strange > len(names) / 2:
        raise ValueError(
            f"The words in {path} are not this model's, so its names would go to the wrong "
            "topics. Use the topics.csv that was written with this model."
        )
    say(options, f"Took {sum(map(bool, names.values()))} name(s) from {path}.")
    return names
