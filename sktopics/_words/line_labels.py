"""Find the labels that open lines or sentences, as "Ann Lee:" and "Delivery:" do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_LABEL = 48  # in characters, with any time
_MOST_WORDS = 4

# A label ends at a colon, or at a time that ends its line, as in "Ann Lee  9:05 AM".
_LABEL_END = re.compile(
    r"""
    [:\uff1a]
    (?:
        (?<=\d:) \d\d (?::\d\d)? (?:[ ]?[AaPp][Mm])? [\])]? (?=\n)  # the rest of a time
        | (?<=:) \** (?!\S)                                         # a space, or the text's end
        | (?<=\uff1a)                                               # A full-width colon needs none.
    )
    [ ]*+
    """,
    re.VERBOSE,
)

# This matches the *reversed* text before that, back to the start of a line or of a sentence.
_REVERSED_LABEL = re.compile(r"(?:[^\n.!?:,;\uff1a\u3002]|(?<=\d):(?=\d))++(?=[\n.!?\u3002])")

_TIME = re.compile(r"[\[(]?\d\d?(?::\d\d)*+(?: ?[AP]M\b)?[\])]?", re.IGNORECASE)


class Label(NamedTuple):
    """A label without its colon and numbers, and the place of all of it in the text."""

    text: str
    start: int
    end: int


def find_labels(text: str) -> Iterator[Label]:
    """Yield the text's labels, in order."""
    padded = f"\n{text}"
    for end in _LABEL_END.finditer(padded):
        before = padded[max(end.start() - _LONGEST_LABEL, 0) : end.start()]
        if found := _REVERSED_LABEL.match(before[::-1]):
            whole = found[0][::-1].lstrip()
            words = _TIME.sub(" ", whole).strip("-*> ").split()
            if 0 < len(words) <= _MOST_WORDS:
                yield Label(" ".join(words), end.start() - len(whole) - 1, end.end() - 1)
