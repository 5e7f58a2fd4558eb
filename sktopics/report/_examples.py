"""Choose the documents that the report quotes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.documents import best_rows, count_distinct_words
from sktopics.report._excerpts import Excerpt, cut_excerpt
from sktopics.report._marks import Marker
from sktopics.report._masks import Masks
from sktopics.report._sentences import Context, find_context
from sktopics.report._signatures import remove_signatures
from sktopics.report._vectorizers import clean_text, make_form_finder

# So many of a topic's top words are marked in its excerpts.
_N_MARKED_WORDS = 30
# A word is left unmarked unless its probability in the topic exceeds this part of its mean over
# the topics. It then belongs to other topics.
_MIN_RELATIVE_PROBABILITY = 0.5
# An excerpt with this many distinct marked words shows its topic as well as one with more.
_ENOUGH_MARKS = 3
# Documents with this many distinct words, or with the corpus's median if that is less, come first.
_ENOUGH_WORDS = 20
# If a topic is no document's own, it is shown by documents that have at least this much of it.
_MIN_PROPORTION = 0.01
# So many documents are read for each one that is quoted, since some repeat others or show little.
_CANDIDATES_PER_EXAMPLE = 5
# At most so many of the documents without a topic are read, since all may be blank or the same.
_MAX_UNPLACED_CANDIDATES = 1_000
# Two excerpts repeat each other if they share more than this part of the shorter one's word pairs.
_MAX_OVERLAP = 0.6


@dataclass(frozen=True)
class _Candidate:
    """A document that may be quoted."""

    row: int
    excerpt: Excerpt
    context: Context | None = None  # if it is a sentence

    @property
    def n_marks(self) -> int:
        """The number of distinct marked words in the excerpt, up to `_ENOUGH_MARKS`."""
        marked = {word.lower() for word in self.excerpt[1::2]}
        return min(len(marked), _ENOUGH_MARKS)


class ExampleChooser:
    """Chooses up to `n_documents` examples of each topic, and of the documents that have none.

    `texts` and `ids` have a value for each row of `corpus`. Without texts, an example has an id
    and an empty excerpt.
    """

    def __init__(
        self,
        corpus: ModelledCorpus,
        texts: Sequence[Any] | None,
        ids: Sequence[Any],
        n_documents: int,
        masks: Masks,
    ) -> None:
        self._corpus = corpus
        self._texts = texts
        self._ids = ids
        self._n_documents = n_documents
        self._masks = masks
        self._find_forms = make_form_finder(corpus.parts.vectorizer)

    def choose_typical(self) -> list[list[dict[str, Any]]]:
        """Return a list of examples for each topic, in the order of their proportions of it."""
        corpus = self._corpus
        if self._n_documents == 0:
            return [[] for _ in range(corpus.parts.n_topics)]
        n_words = count_distinct_words(corpus)
        is_long = n_words >= min(_ENOUGH_WORDS, np.median(n_words[corpus.has_words]))
        probabilities = corpus.parts.topic_word()

        examples = []
        for topic, top in enumerate(corpus.parts.top_columns(probabilities, _N_MARKED_WORDS)):
            terms = corpus.parts.words[_own_columns(probabilities, top, topic)]
            chosen = self._choose_for_topic(topic, Marker(terms, self._find_forms), is_long)
            examples.append(self._describe(chosen, corpus.proportions[:, topic]))
        return examples

    def choose_unplaced(self) -> list[dict[str, Any]]:
        """Return a random sample of the documents without a topic, but no blanks or repeats."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(~self._corpus.has_topic))
        chosen: list[_Candidate] = []
        for row in rows[:_MAX_UNPLACED_CANDIDATES]:
            if len(chosen) == self._n_documents:
                break
            candidate = self._read_opening(row)
            is_blank = candidate.excerpt == [""]
            if not is_blank and not _repeats_any(candidate, chosen):
                chosen.append(candidate)
        return [{"id": self._ids[each.row], "pieces": each.excerpt} for each in chosen]

    def _choose_for_topic(
        self, topic: int, marker: Marker, is_long: np.ndarray
    ) -> list[_Candidate]:
        """Return the topic's best documents: long ones first, and those that show its words."""
        corpus = self._corpus
        is_member = corpus.topics == topic
        if not is_member.any():
            is_member = corpus.has_topic & (corpus.proportions[:, topic] >= _MIN_PROPORTION)

        n_candidates = _CANDIDATES_PER_EXAMPLE * self._n_documents
        candidates: list[_Candidate] = []
        for is_in_pool in (is_member & is_long, is_member & ~is_long):
            rows = best_rows(corpus, topic, np.flatnonzero(is_in_pool), n_candidates)
            found = self._read(rows.tolist(), marker)
            candidates += sorted(found, key=lambda candidate: -candidate.n_marks)
            chosen = _first_distinct(candidates, self._n_documents)
            if len(chosen) == self._n_documents:
                break
        return chosen

    def _read(self, rows: list[int], marker: Marker) -> list[_Candidate]:
        """Return these rows with an excerpt each, in which the topic's terms are marked."""
        if self._texts is None:
            return [_Candidate(row, []) for row in rows]
        if self._corpus.is_by_sentence:
            return self._read_sentences(rows, marker)
        texts = [clean_text(self._corpus.parts.vectorizer, self._texts[row]) for row in rows]
        texts = remove_signatures(texts)
        return [
            _Candidate(row, cut_excerpt(text, marker, self._masks))
            for row, text in zip(rows, texts, strict=True)
        ]

    def _read_sentences(self, rows: list[int], marker: Marker) -> list[_Candidate]:
        """Return those of the sentences that are safe to quote, each with its context."""
        pieces = self._corpus.pieces
        assert pieces is not None
        candidates = []
        for row in rows:
            context = find_context(pieces, row, self._masks)
            if context is not None:
                excerpt = cut_excerpt(pieces.written[row], marker, self._masks)
                candidates.append(_Candidate(row, excerpt, context))
        return candidates

    def _read_opening(self, row: int) -> _Candidate:
        """Return a row with the start of its text as its excerpt."""
        if self._texts is None:
            return _Candidate(row, [])
        marker = Marker([], self._find_forms)
        if self._corpus.is_by_sentence:
            return next(iter(self._read_sentences([row], marker)), _Candidate(row, [""]))
        text = clean_text(self._corpus.parts.vectorizer, self._texts[row])
        return _Candidate(row, cut_excerpt(text, marker, self._masks))

    def _describe(self, chosen: list[_Candidate], proportions: np.ndarray) -> list[dict[str, Any]]:
        """Return what the page shows of one topic's examples, the largest proportion first."""
        return [
            {
                "id": self._ids[candidate.row],
                "proportion": round(float(proportions[candidate.row]), 3),
                "pieces": candidate.excerpt,
                "context": candidate.context,
            }
            for candidate in sorted(chosen, key=lambda candidate: -proportions[candidate.row])
        ]


def _own_columns(probabilities: np.ndarray, top: list[int], topic: int) -> np.ndarray:
    """Return those of a topic's `top` columns that do not belong to other topics."""
    mean_probabilities = probabilities[:, top].mean(axis=0)
    return np.array(top)[probabilities[topic, top] > _MIN_RELATIVE_PROBABILITY * mean_probabilities]


def _first_distinct(candidates: list[_Candidate], n_wanted: int) -> list[_Candidate]:
    """Return the first candidates that repeat no earlier one.

    Those with no marked word are skipped, unless none has any.
    """
    marked = [candidate for candidate in candidates if candidate.n_marks > 0]
    chosen: list[_Candidate] = []
    for candidate in marked or candidates:
        if len(chosen) == n_wanted:
            break
        if not _repeats_any(candidate, chosen):
            chosen.append(candidate)
    return chosen


def _repeats_any(candidate: _Candidate, chosen: list[_Candidate]) -> bool:
    """Return whether an excerpt is mostly the same as a chosen one, as a reply that quotes it."""
    pairs = _word_pairs(candidate.excerpt)
    for other in chosen:
        other_pairs = _word_pairs(other.excerpt)
        if len(pairs & other_pairs) > _MAX_OVERLAP * min(len(pairs), len(other_pairs)):
            return True
    return False


def _word_pairs(excerpt: Excerpt) -> set[tuple[str, str]]:
    """Return the pairs of adjacent words. The first follows "", so that a lone word has a pair."""
    return set(pairwise(["", *"".join(excerpt).split()]))
