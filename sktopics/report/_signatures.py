"""Cut the signatures off the texts that the report quotes."""

import re
from collections import Counter

from sktopics._words.messages import is_first_person, subject_words

# A signature lies within so many lines of a text's end.
_MAX_SIGNATURE_LINES = 12
# A ruled line counts only below so many lines. Higher up, it underlines a title.
_MIN_LINES_ABOVE_RULE = 2
# E-mail's "--" above a signature, or a longer line drawn with punctuation.
_RULED_LINE = re.compile(r"\s*(--|[-=_*~#+]{8,})\s*")


def remove_signatures(texts: list[str]) -> list[str]:
    """Return the texts without their last lines, if those lie below a rule or end another text too.

    An ellipsis shows each cut. A text's first line that says something always stays, since many
    people may have written the same.
    """
    documents = [text.strip().splitlines() for text in texts]
    n_texts_ending_in = Counter[str]()
    for lines in documents:
        n_texts_ending_in.update(set(lines[1:][-_MAX_SIGNATURE_LINES:]))

    bodies = []
    for lines in documents:
        end = _find_signature(lines, n_texts_ending_in)
        body = "\n".join(lines[:end])
        bodies.append(body if end == len(lines) else f"{body} …")
    return bodies


def _find_signature(lines: list[str], n_texts_ending_in: Counter[str]) -> int:
    """Return the line at which a text's signature starts, or the number of lines if it has none."""
    end = len(lines)
    first_message_line = next((n for n, line in enumerate(lines) if subject_words(line)), end)
    earliest = max(end - _MAX_SIGNATURE_LINES, first_message_line + 1)

    while end > earliest and _is_blank_or_shared(lines[end - 1], n_texts_ending_in):
        end -= 1
    for number in range(max(earliest, _MIN_LINES_ABOVE_RULE), end):
        if _RULED_LINE.fullmatch(lines[number]):
            return number
    return end


def _is_blank_or_shared(line: str, n_texts_ending_in: Counter[str]) -> bool:
    """Return whether a line may be part of a signature. One in the first person is a message."""
    if not line.strip():
        return True
    return n_texts_ending_in[line] > 1 and not is_first_person(line)
