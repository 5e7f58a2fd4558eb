"""Decide which repeated lines are attached to many different messages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, dropwhile, groupby

from sktopics._words.lines import line_keys
from sktopics._words.messages import (
    is_bare_courtesy,
    is_first_person,
    is_greeting,
    is_sign_off,
    is_surely_a_message,
    subject_words,
)
from sktopics._words.segments import count_words

Document = tuple[bytes, ...]  # the keys of its lines

_LEAST_FOOTER_WORDS = 4  # Anything shorter may be an answer that many gave.
_LEAST_BANNER_WORDS = 6  # in a run of repeated lines that ends no document
_LEAST_NOTICE_WORDS = 10  # in one line of such a run. A shorter one may be a subject line.
_FORM_SHARE = 0.9  # of the documents. A line in so many is a form's question, however short.
_MOST_ALONE_SHARE = 0.2  # of a line's documents, in which it is all that they say
# A line's messages must vary at least this much as the corpus's do. Stock phrases vary less.
_LEAST_VARIETY = 0.25
_LEAST_FIGURE_SHARE = 0.2  # of the words in a row of data
_RULE = re.compile(r"\s*[-_=*~#]{2}")  # as above a signature
_SUBJECT_HEADER = re.compile(r"(?i)\W*(?:subject|betreff|objet|asunto|oggetto|assunto) ?:")


@dataclass
class _Evidence:
    """The documents in which a line stands as boilerplate does, and their different messages."""

    n_documents: int = 0
    messages: set[frozenset[str]] = field(default_factory=set)


class RepeatedLines:
    """The lines of many documents, by their keys."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.copies = Counter[Document]()
        self.written: dict[bytes, str] = {}
        self._respelled = Counter[bytes]()
        self._below_rule = Counter[bytes]()
        for text in texts:
            self._read(text)
        # The documents that hold each line: without their copies, and with them.
        self._spread = Counter(chain.from_iterable(map(set, self.copies)))
        self.holders = Counter[bytes]()
        for document, n_copies in self.copies.items():
            self.holders.update(dict.fromkeys(document, n_copies))
        self._n_documents = self.copies.total()
        self._n_words = cache(lambda key: count_words(self.written[key]))
        self._subject = cache(lambda key: subject_words(self.written[key]))
        self._is_greeting = cache(lambda key: is_greeting(self.written[key]))
        self._is_sign_off = cache(lambda key: is_sign_off(self.written[key]))
        self._is_message = cache(lambda key: is_surely_a_message(self.written[key]))
        self._is_personal = cache(lambda key: is_first_person(self.written[key]))

    def footers(self, least: int, lines_after: int) -> set[bytes]:
        """Return the lines that follow `least` different messages, and end their documents.

        Up to `lines_after` other lines, such as a name, may come after them.
        """
        common = self._common(least)
        evidence = defaultdict[bytes, _Evidence](_Evidence)
        for document in self._holding(common):
            for start, end in _runs(document, common, self._opening(document) + 1):
                if len(document) - end > lines_after:
                    continue
                run = list(dropwhile(self._may_go_on_with_message, document[start:end]))
                if self._may_be_footer(run):
                    self._note(evidence, document, run, document[: end - len(run)])
        return self._proven(evidence, least)

    def banners(self, least: int) -> set[bytes]:
        """Return the greetings, notices and prompts found beside `least` different messages."""
        common = self._common(least)
        evidence = defaultdict[bytes, _Evidence](_Evidence)
        for document in self._holding(common):
            opening = self._opening(document)
            banner = [
                document[position]
                for start, end in _runs(document, common, 0)
                if sum(map(self._n_words, document[start:end])) >= _LEAST_BANNER_WORDS
                for position in range(start, end)
                if self._may_be_banner(document[position], position == opening)
            ]
            banner += [key for key in document[:opening] if key in common]
            self._note(evidence, document, banner, [key for key in document if key not in banner])
        return self._proven(evidence, least)

    def courtesies(self, least: int) -> set[bytes]:
        """Return the bare greetings and sign-offs that `least` documents have beside a message.

        These are never a message, however few messages they come with. If they stayed, they would
        draw different complaints into one topic.
        """
        common = (key for key, n_documents in self.holders.items() if n_documents >= least)
        keys = {key for key in common if is_bare_courtesy(self.written[key])}
        beside_message = Counter[bytes]()
        for document in self._holding(keys):
            if not keys.issuperset(document):
                beside_message.update(dict.fromkeys(keys & {*document}, self.copies[document]))
        return {key for key in keys if beside_message[key] >= max(least, self.holders[key] / 2)}

    def _read(self, text: str) -> None:
        keys = line_keys(text)
        self.copies[tuple(filter(None, keys))] += 1
        above = ""
        for key, line in zip(keys, text.split("\n"), strict=True):
            if self.written.setdefault(key, line) != line and key:
                self._respelled[key] += 1
            if _RULE.match(above):
                self._below_rule[key] += 1
            above = "" if key else line or above

    def _common(self, least: int) -> set[bytes]:
        return {key for key, n in self._spread.items() if n >= least and not self._is_data(key)}

    def _holding(self, keys: Set[bytes]) -> Iterator[Document]:
        return (document for document in self.copies if not keys.isdisjoint(document))

    def _opening(self, document: Document) -> int:
        """The position of the first line after the greetings, where a message starts."""
        positions = (n for n, key in enumerate(document) if not self._is_greeting(key))
        return next(positions, len(document))

    def _is_data(self, key: bytes) -> bool:
        """As in "Sales 238 mln vs 188 mln": it is much in figures, and they change."""
        words = self.written[key].split()
        n_figures = sum(any(map(str.isdigit, word)) for word in words)
        changes = 2 * self._respelled[key] > self.holders[key]
        return changes and n_figures > _LEAST_FIGURE_SHARE * len(words)

    def _may_go_on_with_message(self, key: bytes) -> bool:
        """Such a line belongs to a footer only below a rule, a name, a sign-off or a footer."""
        if 2 * self._below_rule[key] > self.holders[key]:
            return False
        is_short = self._n_words(key) < _LEAST_FOOTER_WORDS
        return self._is_personal(key) or (is_short and bool(self._subject(key)))

    def _may_be_footer(self, run: list[bytes]) -> bool:
        if sum(map(self._n_words, run)) >= _LEAST_FOOTER_WORDS:
            return True
        return any(map(self._is_sign_off, run)) and not any(map(self._subject, run))

    def _may_be_banner(self, key: bytes, is_opening: bool) -> bool:
        if self._is_personal(key):
            return False
        if self.holders[key] >= _FORM_SHARE * self._n_documents:
            return True
        if self._n_words(key) >= _LEAST_NOTICE_WORDS or self.written[key].rstrip().endswith(":"):
            return True
        return not is_opening and not self._subject(key)

    def _note(
        self,
        evidence: dict[bytes, _Evidence],
        document: Document,
        keys: Iterable[bytes],
        others: Iterable[bytes],
    ) -> None:
        """Count `keys` as attached to the message among `others`, if there is one."""
        message = self._message(others)
        if not message:
            return
        for key in set(keys):
            evidence[key].n_documents += self.copies[document]
            evidence[key].messages.add(message)

    def _message(self, keys: Iterable[bytes]) -> frozenset[str]:
        """The subject words of the rarest line that is a message, or none."""
        by_rarity = sorted(keys, key=self._spread.__getitem__)
        key = next(filter(self._is_message, by_rarity), None)
        return frozenset() if key is None else self._subject(key)

    @cached_property
    def _variety(self) -> float:
        """The number of different messages for each document."""
        return len(set(map(self._message, self.copies))) / self._n_documents

    def _proven(self, evidence: dict[bytes, _Evidence], least: int) -> set[bytes]:
        """Keep the lines that are attached in most of their documents, and seldom stand alone."""
        keys = {
            key
            for key, found in evidence.items()
            if len(found.messages) >= least
            and 2 * found.n_documents > self.holders[key]
            and len(found.messages) >= _LEAST_VARIETY * self._variety * found.n_documents
            and not _SUBJECT_HEADER.match(self.written[key])
        }
        alone = Counter[bytes]()
        for document in self._holding(keys):
            first, *rest = document[self._opening(document) :] or document
            if not any(self._subject(key) for key in rest if key not in keys):
                alone[first] += self.copies[document]
        return {key for key in keys if alone[key] <= _MOST_ALONE_SHARE * self.holders[key]}


def _runs(document: Document, common: Set[bytes], first: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of common lines, from position `first` on.

    Lines are judged in runs, since a signature may be several short ones.
    """
    end = first
    for is_common, keys in groupby(document[first:], common.__contains__):
        start = end
        end += len(list(keys))
        if is_common:
            yield start, end
