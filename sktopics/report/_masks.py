"""Keep personal details off the page, in the documents' text and in what derives from it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._words.markup import strip_markup
from sktopics._words.masking import MASKED_NUMBER, mask_details

# The longest address or number that the masks must hide.
MAX_DETAIL_LENGTH = 100

# A word with so many digits in a row may be a part of a telephone or account number.
_SEVERAL_DIGITS = re.compile(r"\d{3}")
# To find out, so many of the documents that hold it are read.
_N_CHECKED_DOCUMENTS = 5

# A tag or an entity of HTML, or a forum's closing tag.
_MARKUP = re.compile(r"<[a-zA-Z/][^<>@]*+>|&#?\w++;|\[/")


class Masks:
    """Hides addresses and long numbers. Unless `is_on`, it returns everything as it is.

    `texts` has the text of each row of `corpus`, if those are known.
    """

    def __init__(self, corpus: ModelledCorpus, texts: Sequence[Any] | None, is_on: bool) -> None:
        self._corpus = corpus
        self._texts = texts
        self._is_on = is_on
        self._masked_words: dict[str, str] = {}

    def mask_text(self, text: str) -> str:
        """Return `text` with dots in place of its personal details."""
        return mask_details(text) if self._is_on else text

    def mask_as_written(self, text: str) -> str:
        """Return a whole text, masked, with its lines and any markup.

        Tags or entities may break up a detail. The text is then shown without those.
        """
        masked = self.mask_text(text)
        if not (self._is_on and _MARKUP.search(text)):
            return masked
        plain = self.mask_text(strip_markup(text))
        return masked if plain == strip_markup(masked) else plain

    def mask_labels(self, values: Iterable[Any]) -> list[str]:
        """Return ids or groups as masked text. Those that would then look the same are numbered."""
        labels = [str(value) for value in values]
        masked = {label: self.mask_text(label) for label in labels}
        n_alike = Counter(masked.values())
        n_numbered = Counter[str]()
        for label, shown in masked.items():
            if n_alike[shown] > 1:
                n_numbered[shown] += 1
                masked[label] = f"{shown} ({n_numbered[shown]})"
        return [masked[label] for label in labels]

    def mask_word(self, word: str) -> str:
        """Return a word of the vocabulary, or dots if it is a personal detail or a part of one."""
        if word not in self._masked_words:
            shown = self.mask_text(str(word))
            if self._is_on and _SEVERAL_DIGITS.search(shown) and self._is_part_of_a_detail(word):
                shown = MASKED_NUMBER
            self._masked_words[word] = shown
        return self._masked_words[word]

    def _is_part_of_a_detail(self, word: str) -> bool:
        """Return whether masking removes the word from each of the first texts that hold it.

        A vectorizer may cut "020 7946 0958" into three words, none of which looks like a detail.
        """
        if self._texts is None:
            return False
        column = np.flatnonzero(self._corpus.parts.words == word)[:1]
        rows, _ = self._corpus.counts[:, column].nonzero()
        texts = [str(self._texts[row]).lower() for row in rows[:_N_CHECKED_DOCUMENTS]]
        word = word.lower()
        holders = [text for text in texts if word in text]
        return bool(holders) and not any(word in mask_details(text) for text in holders)
