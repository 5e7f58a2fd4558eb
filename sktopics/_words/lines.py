"""Recognise lines by their digests, and take them out of a text."""

import hashlib
import re
import string
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from sktopics._words.markup import strip_markup
from sktopics._words.messages import is_greeting, subject_words

# Model files hold digests, so a change to `line_keys` or `_digest` needs a new file format.
_NO_LETTERS = (string.punctuation + string.digits + " \t\v\f").encode()
_WIDE_PUNCTUATION = re.compile("[\xa0-\xa8\xab-\xbf\u2000-\u206f\u3000-\u3003\uff01-\uff1f]")
_DIGEST_SIZE = 16  # bytes
_STORED_LINE = re.compile(rf"(attached|ignored):([0-9a-f]{{{2 * _DIGEST_SIZE}}})")

COPYRIGHT = re.compile(r"(?i)(?:copyright )?(?:©|\(c\)),? ?\d{4}\b.{0,160}$")
_SENTENCE_END = re.compile(r"[.!?]\s++(?![a-z])|[\u3002\uff01\uff1f]")
_TAIL = 600  # characters at a text's end, in which sentences count as lines


class AttachedLine(str):
    """A line that was found beside other messages. It stays where it is the only message."""

    __slots__ = ()


@dataclass(frozen=True)
class Boilerplate:
    """The digests of the lines to take out."""

    digests: frozenset[str]
    attached: frozenset[str]  # those among them that never take all that a text says

    @classmethod
    def of(cls, lines: Iterable[str]) -> Self:
        """Take lines as they were written, or as `stored_lines` gives them."""
        pairs = [stored.split(":") for line in lines for stored in _stored_forms(line)]
        digests = frozenset(digest for _, digest in pairs)
        return cls(digests, digests - {digest for kind, digest in pairs if kind == "ignored"})

    def remove_from(self, text: str) -> str:
        """Drop these lines, and such sentences at the text's end."""
        rest, removed = self.split(text)
        if not removed or not self.attached.issuperset(removed):
            return rest
        if any(map(subject_words, rest.split("\n"))):
            return rest
        starts = [text.index(line) for line in removed.values() if not is_greeting(line)]
        opening = text[: min(starts, default=len(text))]
        lines = zip(opening.split("\n"), line_keys(opening), strict=True)
        return text if all(is_greeting(line) for line, key in lines if key) else rest

    def split(self, text: str) -> tuple[str, dict[str, str]]:
        """Return what is left of `text`, and the boilerplate that it held, by digest."""
        kept = []
        removed: dict[str, str] = {}
        for line, key in zip(text.split("\n"), line_keys(text), strict=True):
            if key and (digest := _digest(key)) in self.digests:
                removed.setdefault(digest, line)
            else:
                kept.append(line)
        rest = "\n".join(kept)
        for sentence in reversed(closing_sentences(rest)):
            if (digest := _digest(line_keys(sentence)[0])) not in self.digests:
                break
            removed.setdefault(digest, sentence)
            rest = rest[: rest.rindex(sentence)]
        return rest, removed


def stored_lines(lines: Collection[str]) -> dict[str, int] | list[str]:
    """Return digests that match what the lines match, with their counts if they have any."""
    if isinstance(lines, Mapping):
        return {stored: n for line, n in lines.items() for stored in _stored_forms(line)}
    return sorted({stored for line in lines for stored in _stored_forms(line)})


def stored_digest(line: str) -> str | None:
    """Return the digest in an item of `stored_lines`, or None for a line as it was written."""
    stored = _STORED_LINE.fullmatch(line)
    return stored[2] if stored else None


def line_keys(text: str) -> list[bytes]:
    """Each line's letters in lower case, so that dates, numbers and spacing make no difference."""
    text = text if text.isascii() else _WIDE_PUNCTUATION.sub("", text)
    return text.casefold().encode("utf-8", "replace").translate(None, _NO_LETTERS).split(b"\n")


def closing_sentences(text: str) -> list[str]:
    """The sentences at the last line's end. What may be a notice of copyright counts as one."""
    tail = text[-_TAIL:].rstrip().rpartition("\n")[2]
    notice = COPYRIGHT.search(tail) if "©" in tail or ") " in tail else None
    pieces = _SENTENCE_END.split(tail[: notice.start()] if notice else tail)
    return [*filter(str.strip, pieces), *([notice[0]] if notice else [])]


def _stored_forms(line: str) -> list[str]:
    """One for each line of `line` that has letters."""
    if stored_digest(line):
        return [str(line)]
    kind = "attached" if isinstance(line, AttachedLine) else "ignored"
    return [f"{kind}:{_digest(key)}" for key in line_keys(strip_markup(line)) if key]


def _digest(key: bytes) -> str:
    return hashlib.blake2b(key, digest_size=_DIGEST_SIZE).hexdigest()
