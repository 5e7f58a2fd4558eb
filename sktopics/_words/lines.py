"""Recognise lines of boilerplate, and take them out of a text.

Lines are compared by their *keys*: their letters in lower case, so that dates, numbers and spacing
make no difference. A line quotes a document, so a saved model holds only the *digest* of its key,
in the stored form "attached:DIGEST" or "ignored:DIGEST". An ignored line is always removed. An
attached one stays where it is all that a text says. The form "label:DIGEST" stands for the label
that opens a line, such as a speaker's name, and leaves the rest of that line.

Since model files hold digests, a change to `line_keys` or `_digest` needs a new file format.
"""

import hashlib
import re
import string
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from sktopics._words.line_labels import find_labels
from sktopics._words.markup import strip_markup
from sktopics._words.messages import is_greeting, subject_words

# What a key leaves out.
_ASCII_NON_LETTERS = (string.punctuation + string.digits + " \t\v\f").encode()
_OTHER_PUNCTUATION = re.compile(
    "["
    "\xa0-\xa8\xab-\xbf"  # Latin-1's, but not the sign of copyright
    "\u2000-\u206f"  # spaces, dashes and quotation marks
    "\u3000-\u3003\uff01-\uff1f"  # that of Chinese and Japanese, and full-width digits
    "]"
)

_DIGEST_BYTES = 16
_STORED_FORM = re.compile(
    rf"(?:attached|ignored|label):(?P<digest>[0-9a-f]{{{2 * _DIGEST_BYTES}}})"
)

# What may be a notice of copyright: its sign and four digits, close to the end of a text.
COPYRIGHT = re.compile(r"(?:copyright )?(?:©|\(c\)),? ?\d{4}\b.{0,160}$", re.IGNORECASE)

# A mark that ends a sentence, unless a small letter follows. Full-width marks need no space.
_SENTENCE_END = re.compile(r"[.!?]\s++(?![a-z])|[\u3002\uff01\uff1f]")

# Exports often run a footer into a text's last line. So in this many characters at a text's end,
# sentences count as lines.
_CLOSING_CHARACTERS = 600


class AttachedLine(str):
    """A line that was found beside other messages. It stays where it is the only message."""

    __slots__ = ()


class LineLabel(str):
    """A label that opens lines, such as "Ann Lee:". What follows it on a line stays."""

    __slots__ = ()


@dataclass(frozen=True)
class Boilerplate:
    """The lines to take out of texts.

    Attributes
    ----------
    digests : frozenset of str
        The digests of all the lines.
    attached : frozenset of str
        Those among them whose lines stay where they are all that a text says.
    labels : frozenset of str
        The digests of the labels to take off lines.
    """

    digests: frozenset[str]
    attached: frozenset[str]
    labels: frozenset[str]

    @classmethod
    def of(cls, lines: Iterable[str]) -> Self:
        """Return the boilerplate of these lines, each as it was written or in its stored form."""
        by_kind: dict[str, set[str]] = {"attached": set(), "ignored": set(), "label": set()}
        for line in lines:
            for stored in _stored_forms(line):
                kind, digest = stored.split(":")
                by_kind[kind].add(digest)
        return cls(
            digests=frozenset(by_kind["attached"] | by_kind["ignored"]),
            attached=frozenset(by_kind["attached"] - by_kind["ignored"]),
            labels=frozenset(by_kind["label"]),
        )

    def remove_from(self, text: str) -> str:
        """Return `text` without its boilerplate, or whole if an attached line is its message."""
        text, _ = self.split_labels(text)
        if not self.digests:
            return text
        rest, removed = self.split(text)
        if not removed or not self.attached.issuperset(removed):
            return rest
        has_own_subject = any(map(subject_words, rest.split("\n")))
        if has_own_subject or not _only_greetings_precede(text, removed.values()):
            return rest
        return text

    def split_labels(self, text: str) -> tuple[str, dict[str, str]]:
        """Return `text` without the listed labels, and those that it held as written, by digest."""
        if not self.labels:
            return text, {}
        kept = []
        removed: dict[str, str] = {}
        position = 0
        for label in find_labels(text):
            digest = _digest(line_keys(label.text)[0])
            if digest in self.labels:
                removed.setdefault(digest, f"{label.text}:")
                kept.append(text[position : label.start])
                position = label.end
        return "".join([*kept, text[position:]]), removed

    def split(self, text: str) -> tuple[str, dict[str, str]]:
        """Return what is left of `text`, and the boilerplate that it held as written, by digest.

        The boilerplate may be any whole lines, and sentences at the end of what those leave.
        """
        digests = [_digest(key) if key else "" for key in line_keys(text)]
        removed: dict[str, str] = {}
        rest = text
        if not self.digests.isdisjoint(digests):
            kept = []
            for line, digest in zip(text.split("\n"), digests, strict=True):
                if digest in self.digests:
                    removed.setdefault(digest, line)
                else:
                    kept.append(line)
            rest = "\n".join(kept)

        for sentence in reversed(closing_sentences(rest)):
            digest = _digest(line_keys(sentence)[0])
            if digest not in self.digests:
                break
            removed.setdefault(digest, sentence)
            rest = rest[: rest.rindex(sentence)]
        return rest, removed


def _only_greetings_precede(text: str, removed_lines: Iterable[str]) -> bool:
    """Return whether `text` has only greetings before its first removed line that is no greeting.

    Any other line there is the writer's own message, even if it has no subject: "It is not ok".
    """
    starts = [text.index(line) for line in removed_lines if not is_greeting(line)]
    opening = text[: min(starts, default=len(text))]
    lines_and_keys = zip(opening.split("\n"), line_keys(opening), strict=True)
    return all(is_greeting(line) for line, key in lines_and_keys if key)


def stored_lines(lines: Collection[str]) -> dict[str, int] | list[str]:
    """Return the stored forms of the lines: with their counts for a mapping, or else sorted."""
    if isinstance(lines, Mapping):
        return {stored: count for line, count in lines.items() for stored in _stored_forms(line)}
    return sorted({stored for line in lines for stored in _stored_forms(line)})


def stored_digest(line: str) -> str | None:
    """Return the digest in a line's stored form, or None for a line as it was written."""
    stored = _STORED_FORM.fullmatch(line)
    return stored["digest"] if stored else None


def line_keys(text: str) -> list[bytes]:
    """Return the key of each line of `text`: its letters in lower case, in UTF-8."""
    if not text.isascii():
        text = _OTHER_PUNCTUATION.sub("", text)
    encoded = text.casefold().encode("utf-8", "replace")
    return encoded.translate(None, delete=_ASCII_NON_LETTERS).split(b"\n")


def closing_sentences(text: str) -> list[str]:
    """Return the sentences that end the last line. A possible notice of copyright counts as one."""
    last_line = text[-_CLOSING_CHARACTERS:].rstrip().rpartition("\n")[2]
    notice = None
    if "©" in last_line or ") " in last_line:  # This is far quicker than the pattern's search.
        notice = COPYRIGHT.search(last_line)
    if notice:
        last_line = last_line[: notice.start()]
    sentences = [sentence for sentence in _SENTENCE_END.split(last_line) if sentence.strip()]
    if notice:
        sentences.append(notice[0])
    return sentences


def _stored_forms(line: str) -> list[str]:
    """Return the stored form of a line: none if it has no letters, several if it has line ends."""
    if stored_digest(line):
        return [str(line)]
    kind = {AttachedLine: "attached", LineLabel: "label"}.get(type(line), "ignored")
    return [f"{kind}:{_digest(key)}" for key in line_keys(strip_markup(line)) if key]


def _digest(key: bytes) -> str:
    return hashlib.blake2b(key, digest_size=_DIGEST_BYTES).hexdigest()
