"""Choose the column or the sheet that the caller named, or else the one that holds the text."""

from collections.abc import Sequence

from sktopics._readers.cells import PROSE_WORDS, is_question, mean_words
from sktopics._readers.names import (
    find_name,
    is_text_name,
    list_items,
    list_names,
    mentions_text,
    name_key,
    quote_name,
)
from sktopics._readers.source import Row, Source

# A column this many times shorter than the longest holds titles or addresses, and not the text.
_MAX_PROSE_RATIO = 3
# A column with a usual name is preferred to other prose, unless that is this many times longer.
_MAX_NAMED_RATIO = 2


class MissingColumnError(ValueError):
    """The file has no column of the `name` that the caller gave, but only these `columns`."""

    name = ""
    columns: Sequence[str] = ()


def choose_sheet(names: Sequence[str], name: str | None, source: Source, kind: str) -> int:
    """Return the position of the table of that name or, without a name, of the only one.

    `kind` is what a message calls these tables: "sheet" in a workbook, or "list" in JSON.
    """
    if name:
        found = find_name(names, name)
        problem = _describe_matches(len(found), kind, name)
    else:
        found = list(range(len(names)))
        problem = f"several {kind}s"
    if len(found) != 1:
        raise source.error(f"has {problem}. Choose from {list_names(names)} with sheet (--sheet)")
    return found[0]


def choose_column(columns: Sequence[str], name: str, source: Source) -> int:
    """Return the position of the one column that has this name, or this question in a survey."""
    found = find_name(columns, name)
    if not found:
        for place, column in enumerate(columns):
            titles = [column, *source.questions.get(place, [])]
            if any(_matches_loosely(name, title) for title in titles):
                found.append(place)
    if len(found) != 1:
        problem = _describe_matches(len(found), "column", name)
        choices = _list_columns(columns, found or range(len(columns)), source)
        error = source.error(f"has {problem}. Choose from {choices}")
        if not found:
            error = MissingColumnError(*error.args)
            error.name = name
            error.columns = columns
        raise error
    return found[0]


def _matches_loosely(typed: str, title: str) -> bool:
    """Return whether `typed` is the title without its end mark, or cut short as in a message."""
    typed_key = name_key(typed).replace("\u2019", "'").replace(" ", "")
    title_key = name_key(title).replace("\u2019", "'").replace(" ", "")
    if typed_key.endswith("..."):
        return title_key.startswith(typed_key.removesuffix("..."))
    return typed_key.rstrip("?:.*") == title_key.rstrip("?:.*")


def guess_text_column(columns: Sequence[str], sample: Sequence[Row], source: Source) -> int:
    """Return the position of the column that clearly holds the text, or list the choices."""
    plausible = _plausible_text_columns(columns, sample, is_survey=bool(source.questions))
    choices = sorted(plausible or range(len(columns)))
    if len(choices) == 1:
        return choices[0]
    if plausible:
        problem = f"Several columns of {source.path} could hold the text"
    else:
        problem = f"No column of {source.path} has the text"
    names = _list_columns(columns, choices, source)
    raise ValueError(f"{problem}. Choose from {names} with text_column (--text-column).")


def _plausible_text_columns(
    columns: Sequence[str], sample: Sequence[Row], is_survey: bool
) -> set[int]:
    """Return the positions of the columns that could hold the text, by their names and lengths."""
    lengths = [mean_words(sample, place) for place in range(len(columns))]
    longest = max(lengths)
    least_length = max(PROSE_WORDS, longest / _MAX_PROSE_RATIO)
    prose = {place for place, length in enumerate(lengths) if length >= least_length}
    named = {place for place, name in enumerate(columns) if is_text_name(name)}
    named_prose = named & prose

    called_text = set(find_name(columns, "text"))
    if called_text:
        return called_text | named_prose

    # "Description" is preferred to "Summary", but not to "Open answer". In a survey, every open
    # question is as plausible as any other.
    has_long_named = any(lengths[place] >= longest / _MAX_NAMED_RATIO for place in named_prose)
    if has_long_named and not is_survey:
        rivals = {
            place for place in prose if mentions_text(columns[place]) or is_question(columns[place])
        }
        return named_prose | rivals

    candidates = prose | {place for place in named if lengths[place] >= PROSE_WORDS}
    varying = {place for place in candidates if not _is_constant(sample, place)}
    return varying or candidates or named


def _is_constant(sample: Sequence[Row], place: int) -> bool:
    """Return whether every row has the same cell, as where a column holds a note."""
    return len({str(row.cells[place : place + 1]) for row in sample}) == 1


def _list_columns(columns: Sequence[str], places: Sequence[int], source: Source) -> str:
    """Return these columns' names for a message, each with its question if it has one."""
    items = []
    for place in places:
        item = quote_name(columns[place])
        if place in source.questions:
            item += f" ({quote_name(source.questions[place][0])})"
        items.append(item)
    return list_items(items)


def _describe_matches(n_matches: int, kind: str, name: str) -> str:
    """Return a phrase such as "no column 'body'" or "2 sheets 'data'"."""
    return f"{n_matches} {kind}s {name!r}" if n_matches else f"no {kind} {name!r}"
