"""Let `edit` and `report` take over the options that earlier results were made with.

An option that the user gives again wins. A remembered one must never make a file that could be read
without it unreadable or misread in silence, so each kind has its own limit.
"""

import warnings
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from sktopics._analysis.observations import MIN_CLUSTERS
from sktopics._cli.answers import Variables, read_variables
from sktopics._cli.inputs import Inputs, read_inputs
from sktopics._cli.output import say
from sktopics._cli.record import Record
from sktopics._readers.columns import MissingColumnError
from sktopics._readers.encoding import detect_encoding
from sktopics._readers.source import suffix_of

# The results can do without these columns, if a later file lacks them.
_OPTIONAL_COLUMNS = (
    "id_column",
    "group_column",
    "label_column",
    "date_column",
    "outcome_column",
    "cluster_column",
)
# These describe one kind of file, so they hold only for another with the same suffix.
_FOR_THE_KIND_OF_FILE = ("format", "encoding", "sheet", "quoted")
# `--no-mask` is not among them: personal details show only where they are asked for.
_REMEMBERED = (
    "text_column",
    *_OPTIONAL_COLUMNS,
    "weight_column",
    *_FOR_THE_KIND_OF_FILE,
    "header",
    "date_format",
    "decimal",
    "unlabelled",
    "quotes",
    "max_texts",
    "title",
)
# `report` learns no labels, but passes these on for a later `edit`.
_FOR_LABELS = ("label_column", "unlabelled")
# The columns beside the text in a file of plain text, or in a folder.
_NO_TEXT_COLUMNS = {"id", "folder"}


def options_to_remember(options: Namespace, earlier: Record) -> dict[str, Any]:
    """Return the options for a new record. `earlier` is that of the results that were used.

    An earlier column that this run could not use is passed on, since the next file may have it.
    """
    values = {name: getattr(options, name) for name in _REMEMBERED}
    for name in (*_OPTIONAL_COLUMNS, *_FOR_LABELS):
        if values[name] is None:
            values[name] = earlier.options.get(name)
    return {name: value for name, value in values.items() if value not in (None, "")}


def remember_options(options: Namespace, record: Record) -> set[str]:
    """Fill in the options that were not given, and return their names."""
    names = {name for name in _REMEMBERED if name in record.options}
    names = {name for name in names if getattr(options, name) is None}
    if options.command == "report":
        names -= {*_FOR_LABELS, "title"}
    if options.file.absolute().name != record.file:
        names -= {"title"}  # It may well name the month.
    if suffix_of(options.file) != suffix_of(record.file):
        names -= set(_FOR_THE_KIND_OF_FILE)
    if "encoding" in names and options.file.is_file():
        marked = detect_encoding(options.file)
        if marked is not None and not marked.is_guess:
            names -= {"encoding"}
    for name in names:
        setattr(options, name, record.options[name])
    return names


def read_as_before(options: Namespace, record: Record, remembered: set[str]) -> Inputs:
    """Read the file with the `remembered` options, but without any such column that it lacks.

    A text column that was only guessed before is taken again if the file has it.
    """
    if remembered:
        say(options, f"As for {record.folder}: {_as_flags(options, remembered)}")
    is_text_guessed = options.text_column is None
    if is_text_guessed:
        options.text_column = record.text_columns or None
    while True:
        try:
            inputs = read_inputs(options)
        except ValueError as error:
            if isinstance(error, MissingColumnError):
                if _guess_text(error, options, remembered, is_text_guessed):
                    is_text_guessed = True
                    continue
                if _go_without(error.name, options, remembered):
                    continue
            if remembered:
                error.add_note(
                    f"These options were taken from {record.folder}: "
                    f'{_as_flags(options, remembered)}. Give any again, or "" for no such column.'
                )
            raise
        if is_text_guessed:
            options.text_column = None
        return inputs


def read_usable_variables(options: Namespace, inputs: Inputs, remembered: set[str]) -> Variables:
    """Return the variables, but no remembered outcome that is too scarce or alike in this file."""
    documents = inputs.documents
    if "outcome_column" in remembered and documents.outcomes is not None:
        known = documents.outcomes[~np.isnan(documents.outcomes)]
        if len(known) < MIN_CLUSTERS or np.ptp(known) == 0:
            warnings.warn(
                f"The column {options.outcome_column!r} has too few different values in "
                f"{options.file}, so these results go without it.",
                stacklevel=1,
            )
            options.outcome_column = None
            documents = replace(documents, outcomes=None)
    return read_variables(options, documents)


def _guess_text(
    error: MissingColumnError, options: Namespace, remembered: set[str], was_guessed: bool
) -> bool:
    """Leave the text's column to the reader if it lacks the earlier one, and say whether it does.

    A column that the user chose stays, unless the file has only one to choose from.
    """
    has_one_choice = len(set(error.columns) - _NO_TEXT_COLUMNS) == 1
    may_guess = was_guessed or ("text_column" in remembered and has_one_choice)
    if not may_guess or error.name not in (options.text_column or ()):
        return False
    options.text_column = None
    remembered.discard("text_column")
    return True


def _go_without(column: str, options: Namespace, remembered: set[str]) -> bool:
    """Drop the remembered, optional uses of a column, and return whether it had any."""
    uses = [name for name in _OPTIONAL_COLUMNS if name in remembered]
    uses = [name for name in uses if getattr(options, name) == column]
    for name in uses:
        setattr(options, name, None)
        remembered.remove(name)
        warnings.warn(
            f"{options.file} has no column {column!r}, so these results go without it. If it has "
            f"another name now, give that with {_as_flag(name)}.",
            stacklevel=1,
        )
    return bool(uses)


def _as_flags(options: Namespace, names: set[str]) -> str:
    """Return these options as a user would type them."""
    flags = []
    for name in filter(names.__contains__, _REMEMBERED):
        value = getattr(options, name)
        if isinstance(value, bool):
            flags.append(_as_flag(name if value else f"no_{name}"))
        else:
            values = value if isinstance(value, list) else [value]
            flags += [f'{_as_flag(name)} "{each}"' for each in values]
    return " ".join(flags)


def _as_flag(name: str) -> str:
    return "--" + name.replace("_", "-")
