"""Find the lines that are no part of what a document says, and take them out."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Set
from itertools import chain, groupby
from math import inf
from numbers import Integral

from sklearn.utils import check_scalar

from sktopics.text._markup import check_texts, strip_markup
from sktopics.text._passages import count_words

_EMPTY_ANSWERS = (
    "n/a, na, nil, no, none, nope, nothing, null, nan, idk, ditto, same as above, see above, "
    "no comment, no comments, no further comment, no further comments, no additional comments, "
    "no answer, no response, no opinion, no idea, not applicable, does not apply, not available, "
    "not sure, don't know, i don't know, nothing else, nothing to add, nothing to say, "
    "prefer not to say, no abstract, no abstract available, abstract not available, no description"
)
_BRACKETED = re.compile(r"\[[^\[\]]{1,60}]\.?|\([^()]{1,60}\)\.?|<[^<>]{1,60}>|【[^【】]{1,30}】")
_COPYRIGHT = re.compile(r"(?i)(?:copyright )?(?:©|\(c\)),? ?\d{4}\b.{0,160}$")
_QUOTED = re.compile(r"\n[ \t]*[>|].*")  # A thread repeats these, and they are its subject.
_SENTENCE_END = re.compile(r"[.!?]\s++(?![a-z])|[\u3002\uff01\uff1f]")
_TAIL = 600  # characters at a text's end, in which sentences count as lines
_NO_LETTERS = (string.punctuation + string.digits + " \t\v\f").encode()
_WIDE_PUNCTUATION = re.compile("[\xa0-\xa8\xab-\xbf\u2000-\u206f\u3000-\u3003\uff01-\uff1f]")
# How many documents must share a line at their end, or elsewhere: a number, and a share.
_FOOTER, _ELSEWHERE = (5, 0.002), (10, 0.02)
_FOOTER_WORDS, _ELSEWHERE_WORDS = 4, 6  # Anything shorter may be an answer that many gave.
_AFTER_FOOTER = 2  # lines that may follow it, such as a name
_ANSWER_LINES = 4  # Several columns' answers may be joined, with a line for each.


def find_boilerplate(
    texts: Iterable[str], *, empty_answers: Iterable[str] = (), min_documents: int | None = None
) -> dict[str, int]:
    """Find signatures, footers and answers that say nothing, for :class:`TextAnalyzer` to ignore.

    A repeated line counts if many *different* documents hold it beside words of their own. So
    copies of a document are no boilerplate, and nor is a short answer that many people gave.
    Lines are compared by their letters alone, without markup.

    Parameters
    ----------
    texts : iterable of str
        The documents.
    empty_answers : iterable of str, default=()
        More whole answers that say nothing, beside "No comment", "N/A" and the like, and
        bracketed ones such as "[No abstract available]".
    min_documents : int, default=None
        How many documents must repeat a line. By default 5, or 0.2% of them, for the lines that
        end a document, and 10, or 2%, for others.

    Returns
    -------
    dict of str to int
        Each line, and the number of documents that hold it, commonest first. Read it, and delete
        any line that you want counted.

    Examples
    --------
    >>> meals = ["soup", "rice", "fish", "tea", "pie"]
    >>> texts = [f"The {meal} was cold\\nSent from my phone" for meal in meals]
    >>> find_boilerplate(texts + ["Too expensive"] * 9 + ["No comment", "no comment."])
    {'Sent from my phone': 5, 'No comment': 2}
    """
    if min_documents is not None:
        check_scalar(min_documents, "min_documents", Integral, min_val=2)
    empty = line_keys([*_EMPTY_ANSWERS.split(", "), *check_texts(empty_answers, "empty_answers")])
    bodies = [_QUOTED.sub("", strip_markup(text)) for text in check_texts(texts)]
    footer, elsewhere = (
        min_documents or max(min(number, len(bodies)), 3, round(share * len(bodies)))
        for number, share in (_FOOTER, _ELSEWHERE)
    )
    lines = _Pieces(bodies)
    keys = lines.repeated(footer, elsewhere)
    keys |= lines.empty(empty, keys)
    # Exports often run a footer, or a publisher's notice, into the text's last line.
    endings = _Pieces("\n".join(_sentences(_without_lines(body, keys))) for body in bodies)
    notices = {key for key, piece in endings.written.items() if _COPYRIGHT.match(piece.strip())}
    more = (endings.repeated(elsewhere) | notices) - keys - {b""}
    counts = {**lines.count(keys), **endings.count(more)}
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


class _Pieces:
    """The lines of many documents, by their keys."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.copies = Counter[tuple[bytes, ...]]()
        self.written: dict[bytes, str] = {}
        self.respelled = Counter[bytes]()
        for text in texts:
            keys = _keys(text)
            self.copies[tuple(filter(None, keys))] += 1
            for key, line in zip(keys, text.split("\n"), strict=True):
                if self.written.setdefault(key, line) != line and key:
                    self.respelled[key] += 1
        self.spread = Counter(chain.from_iterable(map(set, self.copies)))  # copies count once
        self.holders = self.spread.copy()
        for document, n_copies in self.copies.items():
            self.holders.update(dict.fromkeys(document, n_copies - 1) if n_copies > 1 else ())

    def repeated(self, footer: int, elsewhere: float = inf) -> set[bytes]:
        """Lines are judged in runs, since a signature may be several short ones."""
        common = (key for key, n in self.spread.items() if n >= footer and not self._is_data(key))
        sizes = {key: count_words(self.written[key]) for key in common}
        at_end, anywhere = Counter[bytes](), Counter[bytes]()
        for document, n_copies in self.copies.items():
            end = 0
            for is_common, keys in groupby(document, sizes.__contains__):
                start, end = end, end + len(run := list(keys))
                if is_common and len(run) < len(document):
                    size, held = sum(map(sizes.__getitem__, run)), dict.fromkeys(run, n_copies)
                    is_last = start and len(document) - end <= _AFTER_FOOTER * (elsewhere < inf)
                    at_end.update(held if is_last and size >= _FOOTER_WORDS else ())
                    anywhere.update(held if size >= _ELSEWHERE_WORDS else ())
        return {
            key
            for key in sizes
            if 2 * at_end[key] > self.holders[key]
            or (self.spread[key] >= elsewhere and 2 * anywhere[key] > self.holders[key])
        }

    def _is_data(self, key: bytes) -> bool:
        """As in "Sales 238 mln vs 188 mln": it is much in figures, and they change."""
        words = self.written[key].split()
        n_figures = sum(any(map(str.isdigit, word)) for word in words)
        return 5 * n_figures > len(words) and 2 * self.respelled[key] > self.holders[key]

    def empty(self, listed: frozenset[bytes], footers: set[bytes]) -> set[bytes]:
        answers = Counter[bytes]()
        for document, n_copies in self.copies.items():
            if len(body := set(document) - footers) <= _ANSWER_LINES:
                answers.update(dict.fromkeys(body, n_copies))
        usual = {key for key, n in answers.items() if 2 * n > self.holders[key]}
        # Brackets that come once may hold a translated title.
        bracketed = (key for key in usual if _BRACKETED.fullmatch(self.written[key].strip()))
        whole = {key for key in listed if (key,) in self.copies}
        return whole | usual & listed | {key for key in bracketed if answers[key] > 1}

    def count(self, keys: set[bytes]) -> dict[str, int]:
        return {" ".join(self.written[key].split()): self.holders[key] for key in sorted(keys)}


def line_keys(lines: Iterable[str]) -> frozenset[bytes]:
    return frozenset(_keys(strip_markup("\n".join(lines)))) - {b""}


def without_boilerplate(text: str, keys: frozenset[bytes]) -> str:
    """Drop the lines that have these keys, and such sentences at the text's end."""
    text = _without_lines(text, keys)
    pieces = _sentences(text)
    while pieces and _keys(pieces[-1])[0] in keys:
        text = text[: text.rindex(pieces.pop())]
    return text


def _keys(text: str) -> list[bytes]:
    """Each line's letters in lower case, so that dates, numbers and spacing make no difference."""
    text = text if text.isascii() else _WIDE_PUNCTUATION.sub("", text)
    return text.casefold().encode("utf-8", "replace").translate(None, _NO_LETTERS).split(b"\n")


def _without_lines(text: str, keys: Set[bytes]) -> str:
    if keys.isdisjoint(found := _keys(text)):
        return text
    return "\n".join(
        line for line, key in zip(text.split("\n"), found, strict=True) if key not in keys
    )


def _sentences(text: str) -> list[str]:
    """The sentences of the last line's end. A notice of copyright is one, to its end."""
    tail = text[-_TAIL:].rstrip().rpartition("\n")[2]
    notice = _COPYRIGHT.search(tail) if "©" in tail or ") " in tail else None
    pieces = _SENTENCE_END.split(tail[: notice.start()] if notice else tail)
    return [*filter(str.strip, pieces), *([notice[0]] if notice else [])]
