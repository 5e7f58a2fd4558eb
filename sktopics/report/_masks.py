"""Keep personal details off the page, in the documents' text and in what derives from it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._words.masking import MASKED_NUMBER, mask_details

_SEVERAL_DIGITS = re.compile(r"\d{3}")
_CHECKED_DOCUMENTS = 5  # for each word with digits


class Masks:
    """Hides addresses and long numbers. With `is_on` false, it returns everything as it is."""

    def __init__(self, corpus: ModelledCorpus, texts: Sequence[Any] | None, is_on: bool) -> None:
        self.is_on = is_on
        self._corpus = corpus
        self._texts = texts
        self.word = cache(self._word)

    def text(self, text: str) -> str:
        return mask_details(text) if self.is_on else text

    def labels(self, values: Iterable[Any]) -> list[str]:
        """Mask ids or groups. Different ones that would look the same get a number each."""
        labels = [str(value) for value in values]
        masked = {label: self.text(label) for label in labels}
        totals = Counter(masked.values())
        seen = Counter[str]()
        for label, shown in masked.items():
            if totals[shown] > 1:
                seen[shown] += 1
                masked[label] = f"{shown} ({seen[shown]})"
        return [masked[label] for label in labels]

    def _word(self, word: str) -> str:
        shown = self.text(str(word))
        if self.is_on and _SEVERAL_DIGITS.search(shown) and self._is_part_of_a_detail(word):
            return MASKED_NUMBER
        return shown

    def _is_part_of_a_detail(self, word: str) -> bool:
        """A vectorizer may cut "020 7946 0958" into words, none of which looks like a number."""
        if self._texts is None:
            return False
        column = np.flatnonzero(self._corpus.parts.words == word)[:1]
        rows = self._corpus.counts[:, column].nonzero()[0][:_CHECKED_DOCUMENTS]
        texts = [str(self._texts[row]).lower() for row in rows]
        holders = [text for text in texts if word.lower() in text]
        return bool(holders) and not any(word.lower() in mask_details(text) for text in holders)
