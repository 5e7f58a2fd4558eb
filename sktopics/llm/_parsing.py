"""Read a judge's replies. Each function gives None unless the reply plainly means one thing.

The answer must be the first line, with at most a stock phrase around it. To search a sentence for
a digit or a word would read "2 of these are unknown to me" as a rating.
"""

import re
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

LEVELS = {1: "not very related", 2: "moderately related", 3: "very related"}

_DECORATION = " \t*_`\"'\u201c\u201d\u2018\u2019.!"
_NOUN = r"(?:answer|rating|score|intruder|word|odd one out|(?:topic )?(?:name|label|title)|topic)"
_LEAD_IN = re.compile(
    rf"(?:(?:the|my) )?(?:(?:final|least related|odd|short) )?{_NOUN}\**(?: is\b:?|:)"
    r"|i(?: would|'d)? (?:rate|give) (?:it|this|them|these(?: words)?)(?: as)?(?: a\b)?",
    re.IGNORECASE,
)
_RATING = re.compile(r"([123])(?:\.0)?(?: ?/ ?3| out of 3)?(?:[^\w?]+([a-z ]+)\)?)?")
_ODD = re.compile(r" (?:is the (?:intruder|odd one out)|does(?: not|n't) belong)$", re.IGNORECASE)
_NO_NAME = re.compile(
    r"(?:i|sorry|unfortunately|sure|as an ai|here is|here's)\b|(?:none|n/a|unknown)$", re.IGNORECASE
)
_MAX_NAME_WORDS, _MAX_NAME_LETTERS = 6, 60


def parse_rating(answer: str) -> int | None:
    """Return 1, 2 or 3."""

    def read(line: str) -> int | None:
        text = _core(line).lower()
        if match := _RATING.fullmatch(text):
            level = int(match[1])
            return level if match[2] in (None, LEVELS[level]) else None
        return next((level for level, label in LEVELS.items() if label == text), None)

    return _first_and_only(answer, read)


def parse_choice(answer: str, words: list[str]) -> str | None:
    """Return the one of `words` that the answer names."""

    def read(line: str) -> str | None:
        # The line as it is comes first, since a word may hold punctuation or differ only in case.
        for text in (line, line.removesuffix("."), _ODD.sub("", _core(line)).strip(_DECORATION)):
            if text in words:
                return text
        alike = [word for word in words if word.strip(_DECORATION).casefold() == text.casefold()]
        return alike[0] if text and len(alike) == 1 else None

    return _first_and_only(answer, read)


def parse_name(answer: str) -> str | None:
    """Return a name of a few words."""
    lines = _lines(answer)
    name = _core(lines[0].lstrip("# ")) if lines else ""
    short = len(name.split()) <= _MAX_NAME_WORDS and len(name) <= _MAX_NAME_LETTERS
    whole = not name.endswith((":", "?", "…")) and not re.match(r"(?:\d+[.)]|-) |[{\[]", name)
    return name if short and whole and re.search(r"\w", name) and not _NO_NAME.match(name) else None


def _first_and_only(answer: str, read: Callable[[str], T | None]) -> T | None:
    """The first line's value, unless another line gives another."""
    values = [read(line) for line in _lines(answer)]
    return values[0] if len(set(values) - {None}) == 1 else None


def _lines(answer: str) -> list[str]:
    """The lines that follow a model's reasoning. If that was cut short, there are none."""
    text = answer.rpartition("</think>")[2]
    lines = [] if "<think>" in text else text.splitlines()
    return [" ".join(line.split()) for line in lines if line.strip(_DECORATION)]


def _core(line: str) -> str:
    text = line.strip(_DECORATION)
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() :].strip(_DECORATION) if lead_in else text
