"""`run.json`: how some results were made, and the figures that later ones are compared with."""

import html
import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from sktopics._analysis.snapshots import Snapshot
from sktopics._cli.inputs import results_folder
from sktopics._estimators.parts import ModelParts

RECORD_FILE = "run.json"
_FORMAT = 1

# The row of a report's settings that names the text's column.
_TEXT_COLUMN_IN_REPORT = re.compile(r'<th scope="row">text column</th><td>(.*?)</td>')


@dataclass(frozen=True)
class Record:
    """What a later command needs to know of a folder of results. It holds no word of a document.

    Attributes
    ----------
    file : str
        The name of the file of documents.
    options : dict
        The options that were given, of those that later commands take over.
    text_columns : list of str
        The columns that were read as the text, given or guessed.
    settings : dict of str to str
        The facts about the fit that the model does not hold, such as the encoder's name.
    method : str
        The kind of share in the results.
    top_rating : int or None
        The highest outcome, if the outcomes seem to be ratings on a scale.
    topics : list of int or None
        As from `identify_topics`, for the model that the `snapshot` is of.
    snapshot : Snapshot or None
    folder : Path or None
        Where it was found. This is not saved.
    """

    file: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    text_columns: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    method: str = "auto"
    top_rating: int | None = None
    topics: list[int] | None = None
    snapshot: Snapshot | None = None
    folder: Path | None = None

    @classmethod
    def beside(cls, model_path: Path) -> Self:
        """Return the record of the results that a model was saved with, or as much as is known."""
        folder = results_folder(model_path)
        if folder is None:
            return cls()
        path = folder / RECORD_FILE
        if not path.is_file():
            return cls(text_columns=_find_text_column(folder / "report.html"), folder=folder)
        try:
            values = json.loads(path.read_bytes())
            is_later = values.pop("format") > _FORMAT
            if not is_later:
                record = cls(**values)
                return replace(record, snapshot=Snapshot.unpack(values["snapshot"]), folder=folder)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(
                f"{path} is damaged, or was not written by sktopics. Move it away, and give the "
                "columns and the options for reading again."
            ) from error
        raise ValueError(f"{path} is from a later version of sktopics. Upgrade to use it.")

    def write(self, path: Path) -> None:
        """Write the record as JSON."""
        assert self.snapshot is not None
        values = {"format": _FORMAT, **vars(self), "snapshot": self.snapshot.pack()}
        del values["folder"]
        path.write_text(json.dumps(values, indent=1, allow_nan=False), encoding="utf-8")


def identify_topics(parts: ModelParts) -> list[int]:
    """Return the column of each topic's likeliest word, which an edit or a new fit would change."""
    return np.argmax(parts.topic_step.components_, axis=1).tolist()


def _find_text_column(report: Path) -> list[str]:
    """Return the text's column as a report names it, for results that have no record."""
    if not report.is_file():
        return []
    found = _TEXT_COLUMN_IN_REPORT.search(report.read_text("utf-8", "replace"))
    return [html.unescape(found[1])] if found else []
