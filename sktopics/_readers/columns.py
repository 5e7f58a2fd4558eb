"""Find the columns that the caller means."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sktopics._readers.cells import PROSE_WORDS, is_question, mean_words
from sktopics._readers.source import Row, Source

_TEXT_NAMES = re.compile(
    r"(full |raw )?(text|body|content|document|abstract|review|comment|message|tweet|description"
    r"|article|sentence|response|feedback|texte|texto)s?"
)
# Further words in the names of columns that may hold the text.
_TEXT_WORDS = re.compile(
    r"(answer|reply|question|opinion|remark|note|verbatim|complaint|suggestion|reason|narrative"
    r"|transcript|detail|information|avis|commentaire|comentario|réponse|respuesta|resposta)s?"
    r"|kommentare?|antwort(en)?|comment[oi]"
)
_LISTED_NAMES = 12  # in a message
_LISTED_LENGTH = 40  # characters of each


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return a column name without the differences of case and spacing that people make."""
    return " ".join(re.findall(r"[^\s_\-\u200b]+", unicodedata.normalize("NFKC", name).casefold()))


def name_words(name: str) -> list[str]:
    """Return the words of a name such as "reviewText", "review.text" or "Review text:"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:1000])
    return re.findall(r"\w+", name_key(spaced))


def names_text(cell: Any, wanted: Sequence[str] = ()) -> bool:
    """Return whether the cell is one of the `wanted` names, or else a usual name for the text."""
    key = name_key(str(cell)[:1000])
    return key in map(name_key, wanted) if wanted else bool(_TEXT_NAMES.fullmatch(key))


def mentions_text(name: str) -> bool:
    """Return whether a word of the name suggests text, as in "Open answer"."""
    return any(names_text(word) or _TEXT_WORDS.fullmatch(word) for word in name_words(name))


def called(names: Sequence[str], name: str) -> list[int]:
    """Return the positions of that exact name, or else of its other spellings."""
    alike = [c for c, other in enumerate(names) if name_key(other) == name_key(name)]
    return [c for c in alike if names[c] == name] or alike


def choose(names: Sequence[str], name: str | None, source: Source, kind: str) -> int:
    """Return the position of the sheet or list of that name, or else of the only one."""
    found = called(names, name) if name else range(len(names))
    if len(found) != 1:
        problem = _count(found, kind, name) if name else f"several {kind}s"
        raise source.error(f"has {problem}. Choose from {listing(names)} with sheet (--sheet)")
    return found[0]


def choose_column(columns: Sequence[str], name: str, source: Source) -> int:
    """Return the position of the column that has this name, or this question."""
    found = called(columns, name) or [
        c
        for c, column in enumerate(columns)
        if any(_is_spelling(name, other) for other in [column, *source.questions.get(c, [])])
    ]
    if len(found) != 1:
        choices = _column_listing(columns, found or range(len(columns)), source)
        raise source.error(f"has {_count(found, 'column', name)}. Choose from {choices}")
    return found[0]


def _is_spelling(typed: str, name: str) -> bool:
    """Allow for a question typed without its question mark, or cut short as a message shows it."""
    typed_key = name_key(typed).replace("\u2019", "'").replace(" ", "")
    key = name_key(name).replace("\u2019", "'").replace(" ", "")
    if typed_key.endswith("..."):
        return key.startswith(typed_key.removesuffix("..."))
    return typed_key.rstrip("?:.*") == key.rstrip("?:.*")


def guess_text_column(columns: Sequence[str], sample: Sequence[Row], source: Source) -> int:
    """Return the position of the column that clearly holds the text."""
    words = [mean_words(sample, c) for c in range(len(columns))]
    prose = {c for c, count in enumerate(words) if count >= max(PROSE_WORDS, max(words) / 3)}
    named = {c for c, name in enumerate(columns) if names_text(name)}
    rivals = {c for c in prose - named if mentions_text(columns[c]) or is_question(columns[c])}
    if plausible := {*called(columns, "text")}:
        plausible |= named & prose
    elif any(words[c] >= max(words) / 2 for c in named & prose) and not source.questions:
        plausible = (named & prose) | rivals  # "Description", say, and not "Summary" beside it
    else:
        plausible = prose | {c for c in named if words[c] >= PROSE_WORDS} or named
    choices = sorted(plausible or range(len(columns)))
    if len(choices) > 1:
        subject = "Several columns" if plausible else "No column"
        verb = "could hold" if plausible else "has"
        names = f"{_column_listing(columns, choices, source)} with text_column (--text-column)"
        raise ValueError(f"{subject} of {source.path} {verb} the text. Choose from {names}.")
    return choices[0]


def listing(names: Sequence[str]) -> str:
    return _join([_quote(name) for name in names])


def _column_listing(columns: Sequence[str], positions: Sequence[int], source: Source) -> str:
    shown = []
    for c in positions:
        questions = [f" ({_quote(question)})" for question in source.questions.get(c, [])]
        shown.append(_quote(columns[c]) + "".join(questions[:1]))
    return _join(shown)


def _quote(name: str) -> str:
    return repr(name if len(name) <= _LISTED_LENGTH else name[: _LISTED_LENGTH - 3] + "...")


def _join(names: list[str]) -> str:
    n_more = len(names) - _LISTED_NAMES
    return ", ".join(names[:_LISTED_NAMES]) + (f" and {n_more} more" if n_more > 0 else "")


def _count(found: Sequence[int], kind: str, name: str) -> str:
    return f"{len(found)} {kind}s {name!r}" if found else f"no {kind} {name!r}"
