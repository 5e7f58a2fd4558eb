"""Count texts in the columns of a learned vocabulary."""

from itertools import combinations, repeat

import numpy as np
from scipy import sparse

from sktopics._words import reasons
from sktopics._words.finder import WordFinder
from sktopics._words.unknown import WordCounts
from sktopics._words.word import Kind, Word
from sktopics.text._lexicon import Lexicon
from sktopics.text._stream import Stream
from sktopics.text._tokens import is_in_ngrams
from sktopics.text._vocabulary import Vocabulary


class TermCounter:
    """Turns clean texts into the terms of `vocabulary`."""

    def __init__(self, finder: WordFinder, vocabulary: Vocabulary, has_ngrams: bool) -> None:
        self._finder = finder
        self._has_ngrams = has_ngrams
        self._forms = vocabulary.forms
        self._shown = set(vocabulary.forms.values())
        self._columns = {key: column for column, key in enumerate(vocabulary.forms)}
        self._lexicon = Lexicon(vocabulary.forms, vocabulary.spellings, are_nested=has_ngrams)

        # A word is unknown only if the corpus seldom or never had it.
        common = [form for form, why in vocabulary.left_out.items() if why == reasons.TOO_COMMON]
        self._known_keys = {self._lexicon.key_of_term(finder(form)) for form in common}
        self._known_keys.update(vocabulary.forms)

    def count(self, tokens: Stream[Word]) -> WordCounts:
        """Return the counts of the documents, and their numbers of unknown words."""
        terms = self._lexicon.read(tokens)
        counts = terms.counts()
        columns = np.fromiter(map(self._columns.get, terms.all_keys, repeat(-1)), np.int32)
        is_unknown = np.zeros(len(columns), int)
        is_known = terms.keys.flags(self._known_keys.__contains__)
        is_unknown[: len(is_known)] = terms.is_of_kind(Kind.CONTENT) & ~is_known

        known = np.flatnonzero(columns >= 0)
        chosen = counts[:, known]
        matrix = sparse.csr_matrix(
            (chosen.data.astype(np.int64), columns[known][chosen.indices], chosen.indptr),
            shape=(tokens.n_documents, len(self._columns)),
        )
        matrix.sort_indices()
        return WordCounts(matrix, (counts > 0) @ is_unknown)

    def list_terms(self, text: str) -> list[str]:
        """Return a text's terms in order: those with a column as shown, and its unknown words."""
        words, phrases = self._lexicon.read_one(self._tokens_of(text))
        terms = []
        for position, word in enumerate(words):
            if word.key in self._forms:
                terms.append(self._forms[word.key])
            elif self._is_unknown(word) and word.key not in self._shown:
                terms.append(word.key)
            terms += [self._forms[phrase] for phrase in phrases.get(position, ())]
        return terms

    def form_of(self, text: str) -> str | None:
        """Return the shown form of the one term that is all of `text`, if that has a column."""
        return self._forms.get(self._lexicon.key_of_term(self._tokens_of(text)))

    def list_phrases(self) -> dict[str, list[str]]:
        """Return each shown form of several words, with the forms of its parts that have columns.

        "Good" is no part of "not good", since the two say different things.
        """
        phrases = {}
        for key, form in self._forms.items():
            if " " in key or " " in form:
                parts = _list_parts(key, form)
                phrases[form] = [self._forms[part] for part in parts if part in self._forms]
        return phrases

    def _is_unknown(self, word: Word) -> bool:
        return word.kind == Kind.CONTENT and word.key not in self._known_keys

    def _tokens_of(self, text: str) -> list[Word]:
        tokens = self._finder(text)
        return list(filter(is_in_ngrams, tokens)) if self._has_ngrams else tokens


def _list_parts(key: str, form: str) -> list[str]:
    """Return the keys of the parts of a term of several words."""
    if " " in key:
        words = key.split()
        spans = combinations(range(len(words) + 1), 2)
        return [" ".join(words[start:end]) for start, end in spans if end - start < len(words)]
    is_negation = "_" in key
    return key.split("_")[:1] if is_negation else form.split()
