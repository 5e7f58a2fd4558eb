"""Read a judge's replies. Each function gives None unless the reply plainly means one thing.

The answer must be the first line, with at most a stock phrase around it. To search a sentence for
a digit or a word would read "2 of these are unknown to me" as a rating.
"""

import re
from typing import TypeVar

T = TypeVar("T")

# What each rating means, in the words of the prompt.
_RATING_LABELS = {1: "not very related", 2: "moderately related", 3: "very related"}
# The prompt asks for one to three words. A reply of more than this many is a sentence, not a name.
_MAX_NAME_WORDS = 6
# This bounds a name in a script that puts no spaces between words.
_MAX_NAME_CHARACTERS = 60

# What models put around an answer: spaces, Markdown's emphasis, quotes and a closing mark.
_DECORATION = " \t*_`\"'\u201c\u201d\u2018\u2019.!"
_ANSWER_NOUN = (
    r"(?:answer|rating|score|intruder|word|odd one out|(?:topic )?(?:name|label|title)|topic)"
)
_LEAD_IN = re.compile(
    # "Rating:", "**Topic name**:" or "The least related word is"
    rf"(?:(?:the|my) )?(?:(?:final|least related|odd|short) )?{_ANSWER_NOUN}\**(?: is\b:?|:)"
    # "I would rate these words a" or "I'd give it"
    r"|i(?: would|'d)? (?:rate|give) (?:it|this|them|these(?: words)?)(?: as)?(?: a\b)?",
    re.IGNORECASE,
)
_RATING = re.compile(
    r"(?P<level>[123])(?:\.0)?"  # "3" or "3.0",
    r"(?: ?/ ?3| out of 3)?"  # then perhaps the scale,
    r"(?:[^\w?]+(?P<label>[a-z ]+)\)?)?"  # then perhaps a label, as in " (very related)".
)
_AFTER_INTRUDER = re.compile(
    r" (?:is the (?:intruder|odd one out)|does(?: not|n't) belong)$", re.IGNORECASE
)
_NOT_A_NAME = re.compile(
    r"(?:i|sorry|unfortunately|sure|as an ai|here is|here's)\b"  # A refusal or a preamble.
    r"|(?:none|n/a|unknown)$",
    re.IGNORECASE,
)
# The start of an item in a list, or of JSON.
_STRUCTURE_START = re.compile(r"(?:\d+[.)]|-) |[{\[]")
# The end of a preamble, of a question, and of a reply that was cut short.
_UNFINISHED_ENDS = (":", "?", "…")


def parse_rating(answer: str) -> int | None:
    """Return the rating that the answer gives: 1, 2 or 3."""
    ratings = [_read_rating(line) for line in _split_lines(answer)]
    return _take_first_if_uncontested(ratings)


def parse_choice(answer: str, words: list[str]) -> str | None:
    """Return the one of `words` that the answer names."""
    choices = [_read_choice(line, words) for line in _split_lines(answer)]
    return _take_first_if_uncontested(choices)


def parse_name(answer: str) -> str | None:
    """Return the name of a few words that the answer's first line gives."""
    lines = _split_lines(answer)
    if not lines:
        return None
    name = _strip_lead_in(lines[0].lstrip("# "))  # A name may come as a Markdown heading.
    if len(name.split()) > _MAX_NAME_WORDS or len(name) > _MAX_NAME_CHARACTERS:
        return None
    if name.endswith(_UNFINISHED_ENDS) or _STRUCTURE_START.match(name):
        return None
    if _NOT_A_NAME.match(name) or not re.search(r"\w", name):
        return None
    return name


def _read_rating(line: str) -> int | None:
    """Return the rating in a line that holds a number, a label, or both in agreement."""
    text = _strip_lead_in(line).lower()
    match = _RATING.fullmatch(text)
    if match:
        level = int(match["level"])
        return level if match["label"] in (None, _RATING_LABELS[level]) else None
    for level, label in _RATING_LABELS.items():
        if text == label:
            return level
    return None


def _read_choice(line: str, words: list[str]) -> str | None:
    """Return the one of `words` that a line holds, with at most a stock phrase around it."""
    stripped = _AFTER_INTRUDER.sub("", _strip_lead_in(line)).strip(_DECORATION)
    # The line as it is comes first, since a word may hold punctuation or differ only in case.
    for text in (line, line.removesuffix("."), stripped):
        if text in words:
            return text
    if not stripped:
        return None
    alike = [word for word in words if word.strip(_DECORATION).casefold() == stripped.casefold()]
    return alike[0] if len(alike) == 1 else None


def _take_first_if_uncontested(values: list[T | None]) -> T | None:
    """Return the first line's value, or None if another line gives a different one."""
    distinct_values = set(values) - {None}
    return values[0] if len(distinct_values) == 1 else None


def _split_lines(answer: str) -> list[str]:
    """Return the lines that follow a model's reasoning, with single spaces and no blank lines.

    Reasoning stands between ``<think>`` and ``</think>``. If it was cut short, there are no lines.
    """
    after_reasoning = answer.rpartition("</think>")[2]
    if "<think>" in after_reasoning:
        return []
    lines = [line for line in after_reasoning.splitlines() if line.strip(_DECORATION)]
    return [" ".join(line.split()) for line in lines]


def _strip_lead_in(line: str) -> str:
    """Return the line without its decoration and any opening phrase, such as "The answer is"."""
    text = line.strip(_DECORATION)
    lead_in = _LEAD_IN.match(text)
    if lead_in:
        text = text[lead_in.end() :].strip(_DECORATION)
    return text
