"""Decide which repeated lines are attached to many different messages, and so are boilerplate.

Being repeated is not enough, since many people may write the same complaint. So each kind of
boilerplate is found in three steps:

1. Take the *common* lines: those that many distinct documents hold.
2. In each document, find the common lines that stand where such boilerplate does, and note the
   message that they are attached to.
3. Keep the lines that were attached to many different messages, and that seldom stand alone.

A line is known by its key, its letters in lower case (`lines.line_keys`).
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, dropwhile, groupby
from typing import TypeVar

from sktopics._words.lines import line_keys
from sktopics._words.messages import (
    is_bare_formula,
    is_first_person,
    is_greeting,
    is_sign_off,
    message_words,
    subject_words,
)
from sktopics._words.segments import count_words

T = TypeVar("T")

# The keys of a document's lines that have letters, in order.
Document = tuple[bytes, ...]

# A footer has this many words in all its lines. Anything shorter may be an answer that many gave.
_LEAST_FOOTER_WORDS = 4

# A run of common lines that does not end its document needs this many words to be a banner.
_LEAST_BANNER_WORDS = 6

# A line in such a run is a notice if it has this many words. A shorter one may be a subject line.
_LEAST_NOTICE_WORDS = 10

# A line that this share of the documents hold is a form's question, however short it is.
_LEAST_FORM_SHARE = 0.9

# A line is a message itself if it is all that is said in more than this share of its documents.
_MOST_ALONE_SHARE = 0.2

# A line is no footer if it opens more than this share of its documents, as one of many complaints
# that people list in any order does.
_MOST_OPENING_SHARE = 0.2

# Variety is the number of different messages for each document. Among a line's documents it must be
# this share of the whole corpus's. Stock phrases that go with one complaint vary less.
_LEAST_RELATIVE_VARIETY = 0.25

# A line may be a row of data if more than this share of its words hold digits.
_MOST_FIGURE_SHARE = 0.2

# A line of dashes or the like, as above a signature.
_DIVIDER = re.compile(r"\s*[-_=*~#]{2}")
_SUBJECT_HEADER = re.compile(
    r"\W*(?:subject|betreff|objet|asunto|oggetto|assunto) ?:", re.IGNORECASE
)


@dataclass
class _Attachments:
    """In how many documents a line stands where boilerplate does, and with which messages."""

    n_documents: int = 0
    messages: set[frozenset[str]] = field(default_factory=set)


class RepeatedLines:
    """The lines of many texts, and the tests that find the boilerplate among them.

    Attributes
    ----------
    copies : Counter of Document
        Each distinct document, with the number of texts that are copies of it.
    written : dict of bytes to str
        Each key's line, as it was first written.
    n_holding : Counter of bytes
        The number of texts that hold each line, copies included.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self.copies = Counter[Document]()
        self.written: dict[bytes, str] = {}
        self._n_respelled = Counter[bytes]()  # times that a line was not written as at first
        self._n_below_divider = Counter[bytes]()
        for text in texts:
            self._add_text(text)
        self._n_texts = self.copies.total()

        self._n_distinct_holding = Counter(chain.from_iterable(map(set, self.copies)))
        self.n_holding = self._n_distinct_holding.copy()
        for document, n_copies in self.copies.items():
            if n_copies > 1:
                self.n_holding.update(dict.fromkeys(document, n_copies - 1))

        # The messages of the documents that `_vary_enough` has read so far, and the others.
        self._seen_messages: set[frozenset[str]] = set()
        self._unseen_documents = list(self.copies)

        self._n_words = self._cache_by_key(count_words)
        self._subject_words = self._cache_by_key(subject_words)
        self._message_words = self._cache_by_key(message_words)
        self._is_greeting = self._cache_by_key(is_greeting)
        self._is_sign_off = self._cache_by_key(is_sign_off)
        self._is_first_person = self._cache_by_key(is_first_person)

    def find_footers(self, least: int, lines_after: int) -> set[bytes]:
        """Return the lines that follow `least` different messages, and end their documents.

        Up to `lines_after` other lines, such as a name, may come after them.
        """
        common = self._common_lines(least)
        common -= self._find_openers(common)
        attachments = defaultdict[bytes, _Attachments](_Attachments)
        for document in self._documents_with(common):
            # The first line after the greetings is the message, and never a footer.
            first = self._count_greetings(document) + 1
            for start, end in _find_runs(document, common, first):
                if len(document) - end > lines_after:
                    continue
                run = list(dropwhile(self._may_continue_message, document[start:end]))
                if self._may_be_footer(run):
                    above = document[: end - len(run)]
                    self._note_attachment(attachments, document, run, above)
        return self._select_boilerplate(attachments, least)

    def find_banners(self, least: int) -> set[bytes]:
        """Return the greetings, notices and prompts found beside `least` different messages."""
        common = self._common_lines(least)
        attachments = defaultdict[bytes, _Attachments](_Attachments)
        for document in self._documents_with(common):
            banner = self._banner_lines(document, common)
            others = [key for key in document if key not in banner]
            self._note_attachment(attachments, document, banner, others)
        return self._select_boilerplate(attachments, least)

    def find_bare_formulas(self, least: int) -> set[bytes]:
        """Return the bare greetings and sign-offs that `least` texts have beside other lines.

        These are never a message, however few messages they come with. If they stayed, they would
        draw different complaints into one topic. But one that is mostly a whole text does stay.
        """
        formulas = set()
        for key, n_texts in self.n_holding.items():
            if n_texts >= least and is_bare_formula(self.written[key]):
                formulas.add(key)

        n_beside_others = Counter[bytes]()
        for document in self._documents_with(formulas):
            if not formulas.issuperset(document):
                for key in formulas.intersection(document):
                    n_beside_others[key] += self.copies[document]
        return {
            key for key in formulas if n_beside_others[key] >= max(least, self.n_holding[key] / 2)
        }

    def _add_text(self, text: str) -> None:
        """Count a text as a document, and note how and where each of its lines is written."""
        keys = line_keys(text)
        self.copies[tuple(filter(None, keys))] += 1
        is_below_divider = False  # Empty lines may lie between.
        for key, line in zip(keys, text.split("\n"), strict=True):
            if key:
                if self.written.setdefault(key, line) != line:
                    self._n_respelled[key] += 1
                if is_below_divider:
                    self._n_below_divider[key] += 1
                    is_below_divider = False
            elif line:
                is_below_divider = bool(_DIVIDER.match(line))

    def _cache_by_key(self, function: Callable[[str], T]) -> Callable[[bytes], T]:
        """Turn a function of a written line into a cached function of its key."""
        written = self.written
        return cache(lambda key: function(written[key]))

    def _common_lines(self, least: int) -> set[bytes]:
        """Return the lines that `least` distinct documents hold, except rows of data."""
        return {
            key
            for key, n_documents in self._n_distinct_holding.items()
            if n_documents >= least and not self._is_data(key)
        }

    def _find_openers(self, keys: Set[bytes]) -> set[bytes]:
        """Return those of the lines that have a subject, and often open a document of several."""
        n_opened = Counter[bytes]()
        for document in self._documents_with(keys):
            first, *below = document[self._count_greetings(document) :] or document
            if first in keys and below:
                n_opened[first] += self.copies[document]
        return {
            key
            for key, n_documents in n_opened.items()
            if n_documents > _MOST_OPENING_SHARE * self.n_holding[key] and self._subject_words(key)
        }

    def _documents_with(self, keys: Set[bytes]) -> Iterator[Document]:
        """Yield the distinct documents that hold any of these lines."""
        return (document for document in self.copies if not keys.isdisjoint(document))

    def _count_greetings(self, document: Document) -> int:
        """Count the greetings that open a document, which gives the position of its message."""
        for position, key in enumerate(document):
            if not self._is_greeting(key):
                return position
        return len(document)

    def _is_data(self, key: bytes) -> bool:
        """Return whether a line has many figures that change, as "Sales 238 mln vs 188 mln" has."""
        words = self.written[key].split()
        n_figures = sum(any(map(str.isdigit, word)) for word in words)
        mostly_changes = self._n_respelled[key] > self.n_holding[key] / 2
        return mostly_changes and n_figures > _MOST_FIGURE_SHARE * len(words)

    def _may_continue_message(self, key: bytes) -> bool:
        """Return whether a line right below a message may be a part of it, however common it is.

        Such a line is in the first person, or is short and has a subject: "Too expensive". It
        belongs to a footer only below a divider, or below a line that is not of this kind.
        """
        if self._n_below_divider[key] > self.n_holding[key] / 2:
            return False
        if self._is_first_person(key):
            return True
        return self._n_words(key) < _LEAST_FOOTER_WORDS and bool(self._subject_words(key))

    def _may_be_footer(self, run: list[bytes]) -> bool:
        """Return whether the lines have enough words, or are a sign-off with no subject."""
        if sum(map(self._n_words, run)) >= _LEAST_FOOTER_WORDS:
            return True
        return any(map(self._is_sign_off, run)) and not any(map(self._subject_words, run))

    def _banner_lines(self, document: Document, common: Set[bytes]) -> set[bytes]:
        """Return a document's common lines that are greetings, or may be notices or prompts."""
        n_greetings = self._count_greetings(document)
        banner = {key for key in document[:n_greetings] if key in common}
        for start, end in _find_runs(document, common, first=0):
            if sum(map(self._n_words, document[start:end])) < _LEAST_BANNER_WORDS:
                continue
            for position in range(start, end):
                if self._may_be_banner(document[position], opens_message=position == n_greetings):
                    banner.add(document[position])
        return banner

    def _may_be_banner(self, key: bytes, opens_message: bool) -> bool:
        """Return whether a line may be a form's question, a notice or a prompt, or says nothing.

        `opens_message` is whether it is the first line after the greetings. There, a line without
        subject words may still be a title, with a capital on each word.
        """
        if self._is_first_person(key):
            return False
        is_question_of_form = self.n_holding[key] >= _LEAST_FORM_SHARE * self._n_texts
        is_notice = self._n_words(key) >= _LEAST_NOTICE_WORDS
        is_prompt = self.written[key].rstrip().endswith(":")
        if is_question_of_form or is_notice or is_prompt:
            return True
        return not opens_message and not self._subject_words(key)

    def _note_attachment(
        self,
        attachments: dict[bytes, _Attachments],
        document: Document,
        keys: Iterable[bytes],
        others: Iterable[bytes],
    ) -> None:
        """Note that the lines `keys` of a document go with the message among `others`, if any."""
        message = self._find_message(others)
        if not message:
            return
        for key in set(keys):
            attachments[key].n_documents += self.copies[document]
            attachments[key].messages.add(message)

    def _find_message(self, keys: Iterable[bytes]) -> frozenset[str]:
        """Return the subject words of the rarest of these lines that is a message, or none."""
        for key in sorted(keys, key=self._n_distinct_holding.__getitem__):
            words = self._message_words(key)
            if words:
                return words
        return frozenset()

    def _select_boilerplate(self, attachments: dict[bytes, _Attachments], least: int) -> set[bytes]:
        """Return the lines that are mostly attached to messages that vary, and seldom are alone."""
        candidates = {
            key
            for key, found in attachments.items()
            if len(found.messages) >= least
            and found.n_documents > self.n_holding[key] / 2
            and not _SUBJECT_HEADER.match(self.written[key])
            and self._vary_enough(found)
        }
        n_alone = self._count_alone(candidates)
        return {
            key for key in candidates if n_alone[key] <= _MOST_ALONE_SHARE * self.n_holding[key]
        }

    def _vary_enough(self, found: _Attachments) -> bool:
        """Return whether a line's messages have enough variety, compared with the corpus's.

        Finding the message of every document is slow. So the corpus's variety is kept between two
        bounds, and further documents are read only until either bound decides.
        """

        def suffice_for(n_corpus_messages: int) -> bool:
            corpus_variety = n_corpus_messages / self._n_texts
            needed = _LEAST_RELATIVE_VARIETY * corpus_variety * found.n_documents
            return len(found.messages) >= needed

        while True:
            fewest = len(self._seen_messages)
            most = fewest + len(self._unseen_documents)
            if suffice_for(most):
                return True
            if not suffice_for(fewest):
                return False
            self._seen_messages.add(self._find_message(self._unseen_documents.pop()))

    def _count_alone(self, candidates: Set[bytes]) -> Counter[bytes]:
        """Count for each candidate the texts in which it is all that is said.

        There it is the first line after the greetings, and only candidates have a subject below it.
        """
        n_alone = Counter[bytes]()
        for document in self._documents_with(candidates):
            after_greetings = document[self._count_greetings(document) :]
            first, *below = after_greetings or document
            if not any(self._subject_words(key) for key in below if key not in candidates):
                n_alone[first] += self.copies[document]
        return n_alone


def _find_runs(document: Document, common: Set[bytes], first: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of common lines, from position `first` on.

    Lines are judged in runs, since a signature may be several short ones.
    """
    end = first
    for is_common, keys in groupby(document[first:], common.__contains__):
        start = end
        end += len(list(keys))
        if is_common:
            yield start, end
