"""What a text model's `split` does: cut texts into the pieces that its topics describe."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from sktopics._base.checks import COUNT, one_of
from sktopics._counts.continuations import find_statements
from sktopics._words.languages import language_codes
from sktopics._words.lines import AttachedLine
from sktopics._words.markup import check_texts
from sktopics._words.messages import may_be_remark
from sktopics._words.pieces import cut_into_clauses
from sktopics._words.small_talk import says_nothing
from sktopics.text import TextAnalyzer, split_passages

PASSAGE_WORDS = 200  # the default of `passage_words`
_SPLITS = one_of(None, "passages", "sentences")

# A longer text is taken to say something, unread.
_LONGEST_SMALL_TALK = 200


@dataclass(frozen=True, eq=False, repr=False)
class Pieces:
    """The passages or the sentences of some texts, in order. Each text has at least one."""

    texts: list[str]
    """What is counted of each piece, which is nothing for a sentence that says nothing."""
    sources: np.ndarray
    """For each piece, the position of the text that it came from."""
    written: list[str]
    """Each piece as it stands in its clean text."""
    clean_texts: list[str]
    """The whole texts, without their markup and boilerplate."""
    given_texts: list[str]
    """The whole texts as they were given."""
    opens_sentence: np.ndarray | None = None
    """Whether each piece opens a sentence, and is no later clause of one. None for passages."""

    @property
    def are_sentences(self) -> bool:
        """Whether the pieces are sentences and clauses."""
        return self.opens_sentence is not None

    @property
    def noun(self) -> str:
        """What one piece is called."""
        return "sentence" if self.are_sentences else "passage"

    def find_statements(self, counts: Any) -> csr_array | None:
        """Return a matrix that sums the pieces' `counts` into the rows of a fit, or None.

        None means that a fit takes the pieces as they are.
        """
        if self.opens_sentence is None:
            return None
        return find_statements(csr_array(counts), self.sources, self.opens_sentence)


@dataclass(frozen=True)
class Splitter:
    """The parameters `split` and `passage_words` of a text model that splits its texts."""

    split: str
    passage_words: int = PASSAGE_WORDS

    @classmethod
    def of(cls, estimator: Any) -> Self | None:
        """Check a text model's parameters, and return its splitter, or None if it has none."""
        split = _SPLITS.check_parameter(estimator, "split")
        if split == "passages":
            return cls(split, int(COUNT.check_parameter(estimator, "passage_words")))
        return None if split is None else cls(split)

    def spare_remarks(self, analyzer: TextAnalyzer) -> None:
        """For sentences, take the short lines that have a subject out of an analyzer's boilerplate.

        Many people may end on the same complaint. A footer that is kept by mistake does little harm
        here, since it is a piece of its own and draws no text into its topic.
        """
        if self.split == "sentences" and isinstance(analyzer.boilerplate, dict):
            analyzer.boilerplate = {
                line: n_documents
                for line, n_documents in analyzer.boilerplate.items()
                if not (isinstance(line, AttachedLine) and may_be_remark(line))
            } or None

    def cut(self, texts: list[str], clean_texts: list[str], analyzer: Any) -> Pieces:
        """Cut the texts, as far as a vectorizer's `analyzer` has left them in `clean_texts`."""
        if self.split == "passages":
            written, sources = split_passages(clean_texts, self.passage_words)
            return Pieces(written, sources, written, clean_texts, texts)
        codes = _languages_of(analyzer)
        written, sources, opens_sentence = cut_into_clauses(check_texts(clean_texts), codes)
        are_silent = find_small_talk(written, analyzer)
        pairs = zip(written, are_silent, strict=True)
        counted = ["" if is_silent else piece for piece, is_silent in pairs]
        return Pieces(counted, sources, written, clean_texts, texts, opens_sentence)


def find_small_talk(texts: Iterable[Any], analyzer: Any) -> np.ndarray:
    """Return which texts say nothing, as "Thanks." does, in the languages of `analyzer`."""
    codes = _languages_of(analyzer)
    keep_words = getattr(analyzer, "keep_words", None)
    kept = set() if keep_words is None else set(" ".join(keep_words).lower().split())

    def is_small_talk(text: Any) -> bool:
        is_short = isinstance(text, str) and len(text) <= _LONGEST_SMALL_TALK
        return is_short and says_nothing(text, codes, kept)

    return np.fromiter(map(is_small_talk, texts), bool)


def _languages_of(analyzer: Any) -> tuple[str, ...]:
    """Return the codes of an analyzer's languages. One that names none is taken for English."""
    return language_codes(getattr(analyzer, "language", None)) or ("en",)
