"""Learn a corpus's terms from its tokens: spellings, phrases, which words count, and forms."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from sktopics._words import reasons
from sktopics._words.reader import WordReader
from sktopics._words.word import Kind, Word
from sktopics.text._function_words import find_empty, find_telling
from sktopics.text._lexicon import Lexicon, Terms, spelling_of
from sktopics.text._limits import WordLimits
from sktopics.text._phrases import learn_phrases, list_ngrams
from sktopics.text._shown_forms import choose_forms
from sktopics.text._spellings import (
    find_whole_keys,
    learn_accents,
    learn_joined_phrases,
    learn_names,
)
from sktopics.text._stream import Stream, document_frequencies

# Phrases are sought in a sample of about so many tokens, since that takes 80 bytes for each.
_MOST_PHRASE_TOKENS = 8_000_000


@dataclass
class Vocabulary:
    """What is learned. The fields are described with `TextVectorizer`'s attributes."""

    forms: dict[str, str] = field(default_factory=dict)
    """The shown form of each key that has a column, in the order of the columns."""
    spellings: dict[str, str] = field(default_factory=dict)
    function_words: dict[str, bool] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    n_left_out: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Learner:
    """The settings of one call of `fit` or `partial_fit`."""

    reader: WordReader
    limits: WordLimits
    ngram_range: tuple[int, int]
    learns_phrases: bool
    seeds: Stream[Word]
    """The tokens of each seed word or phrase."""

    def learn(self, tokens: Stream[Word], earlier: Vocabulary) -> Vocabulary:
        """Return the `earlier` vocabulary, which may be empty, with these documents' terms."""
        least_documents = self.limits.least_documents(tokens.n_documents)
        spellings = learn_names(tokens) | learn_accents(tokens, self.reader)
        spellings = _without_conflicts(spellings, tokens, earlier)
        known = find_whole_keys(tokens, least_documents) | earlier.forms.keys()
        known |= {word.key for word in self.seeds.items if word.key}
        lexicon = Lexicon([key for key in known if " " not in key], spellings)
        terms = lexicon.read(tokens)

        seeds = _list_seed_keys(self.seeds, lexicon)
        if self.ngram_range[1] > 1:
            known |= list_ngrams(terms, self.ngram_range, least_documents)
        else:
            phrases = {key for key in seeds if " " in key}
            if self.learns_phrases:
                share = min(_MOST_PHRASE_TOKENS / max(len(terms.words.numbers), 1), 1)
                sample = terms if share == 1 else lexicon.read(terms.words.sample(share))
                phrases |= learn_phrases(sample, least_documents * share, self.reader)
            spellings |= _without_conflicts(
                learn_joined_phrases(tokens.items, phrases), tokens, earlier
            )
            known |= phrases
        lexicon = Lexicon(known, spellings, are_nested=self.ngram_range[1] > 1)
        return self._choose_columns(lexicon.read(terms.words), seeds, spellings, earlier)

    def _choose_columns(
        self, terms: Terms, seeds: set[str], spellings: dict[str, str], earlier: Vocabulary
    ) -> Vocabulary:
        """Return the vocabulary of those terms that count."""
        keys = np.array(terms.all_keys, object)
        counts = terms.counts()
        is_seed = np.array([key in seeds for key in keys], bool)
        is_kept = _for_all_keys(terms, terms.is_kept)
        is_listed = _for_all_keys(terms, terms.keys.flags(self.reader.is_listed))
        is_light = _for_all_keys(terms, terms.keys.flags(self.reader.light_words.__contains__))
        is_negator = _for_all_keys(terms, terms.is_of_kind(Kind.NEGATOR))
        is_filler = _for_all_keys(terms, terms.is_of_kind(Kind.FILLER))
        is_word = _for_all_keys(terms, terms.keys.flags(bool))
        is_wanted = is_seed | is_kept

        why = np.full(len(keys), "", object)
        is_telling = find_telling(counts, is_word, is_listed, is_light)
        why[is_listed & ~is_telling] = reasons.FUNCTION_WORD
        why[is_filler] = reasons.FILLER
        why[is_wanted] = ""
        is_term = (document_frequencies(counts) > 0) & ~(is_word & (self.ngram_range[0] > 1))
        columns = np.flatnonzero(is_term & (why == ""))
        columns = columns[np.argsort(keys[columns])]
        why[columns] = self.limits.find_reasons(
            counts[:, columns], (is_seed | is_negator)[columns], is_kept[columns]
        )

        is_new = is_term & np.array([key not in earlier.forms for key in keys], bool)
        added = keys[is_new & (why == "")].tolist()
        forms = choose_forms(terms, added, taken=set(earlier.forms.values()))
        new_forms = sorted(forms.items(), key=lambda item: item[1])
        if self.limits.max_features is not None and earlier.forms:
            new_forms = new_forms[: max(self.limits.max_features - len(earlier.forms), 0)]
        forms = earlier.forms | dict(new_forms)

        is_hidden = is_listed | is_negator
        if self.reader.lacks_a_list:
            is_hidden |= is_word & find_empty(counts)
        hidden = {
            forms[key]: key not in self.reader.never_subjects
            for key in sorted(keys[is_hidden & is_new & ~is_wanted])
            if key in forms
        }

        why[~is_new] = ""
        left_out = _list_left_out(terms, keys, counts, why)
        n_left_out = Counter(why.tolist())
        n_left_out[reasons.STOP_WORD] = list(left_out.values()).count(reasons.STOP_WORD)
        return Vocabulary(
            forms,
            _used_spellings(spellings, {*forms, *keys[why == reasons.TOO_COMMON]}),
            function_words=earlier.function_words | hidden,
            left_out=left_out,
            n_left_out={why: n_left_out[why] for why in reasons.EXPLANATIONS if n_left_out[why]},
        )


def _for_all_keys(terms: Terms, flags: np.ndarray) -> np.ndarray:
    """Return the flags of the words' keys, and after them False for each phrase."""
    return np.pad(flags, (0, len(terms.phrases.items)))


def _without_conflicts(
    spellings: dict[str, str], tokens: Stream[Word], earlier: Vocabulary
) -> dict[str, str]:
    """Return the earlier spellings, and those of the new ones that take no word from its column."""
    if not earlier.forms:
        return spellings
    settled = {spelling_of(word) for word in tokens.items if word.key in earlier.forms}
    new = {spelling: key for spelling, key in spellings.items() if spelling not in settled}
    return new | earlier.spellings


def _list_seed_keys(seeds: Stream[Word], lexicon: Lexicon) -> set[str]:
    """Return the key of each seed, which is that of a phrase if it has several words."""
    keys = lexicon.read(seeds).keys
    return {
        " ".join(filter(None, (keys.items[number] for number in numbers)))
        for numbers in np.split(keys.numbers, keys.bounds[1:-1])
    } - {""}


def _used_spellings(spellings: dict[str, str], keys: set[str]) -> dict[str, str]:
    """Return the spellings of these terms and of their words. A rare name must not be saved."""
    keys |= {word for key in keys for word in key.split()}
    return {spelling: key for spelling, key in sorted(spellings.items()) if key in keys}


def _list_left_out(
    terms: Terms, keys: np.ndarray, counts: sparse.csr_array, why: np.ndarray
) -> dict[str, str]:
    """Return each word that was left out with its reason, commonest first, but no rare word."""
    is_ignored = terms.words.flags(lambda word: word.kind == Kind.IGNORED)
    ignored = terms.words.select(is_ignored).compact().rename(lambda word: word.lemma)
    rows = [
        (n_documents, lemma, reasons.STOP_WORD)
        for lemma, n_documents in zip(
            ignored.items, document_frequencies(ignored.counts()).tolist(), strict=True
        )
    ]
    columns = np.flatnonzero(~np.isin(why, ["", reasons.TOO_RARE, reasons.NO_ROOM]))
    forms = choose_forms(terms, keys[columns].tolist(), taken=set())
    frequencies = document_frequencies(counts)
    rows += [(frequencies[column], forms[keys[column]], why[column]) for column in columns]
    return {form: reason for _, form, reason in sorted(rows, key=lambda row: (-row[0], row[1]))}
