"""Learn from a corpus which spellings are one term, and which compounds are worth their own."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from sktopics._words.accents import strip_accents
from sktopics._words.reader import WordReader
from sktopics._words.word import Case, Kind, Word, close_up
from sktopics.text._lexicon import spelling_of
from sktopics.text._stream import Stream, document_frequencies

# Of a word's uses that are surely a name or surely not, each reading needs this share to be a term.
_LEAST_READING_SHARE = 0.2

# A word lacks its accents if this share of its uses are in texts that have none at all.
_LEAST_UNACCENTED_SHARE = 0.8

# A word is a phrase without its space if this share of the documents with either have the space.
_LEAST_SPACED_SHARE = 0.2

# A hyphen that may have been a dash must join the same words in this many documents.
_LEAST_HYPHENATED_DOCUMENTS = 2


def learn_names(tokens: Stream[Word]) -> dict[str, str]:
    """Return the spellings that are names, and not forms of their lemmas, each with its key.

    Where "Windows" has its capital inside sentences, it is a name at their start too. If nearly all
    its uses are such, so is "windows". A few stray capitals, as in "the FEES", make no name.
    """
    n_as_name = Counter[str]()
    n_in_lower_case = Counter[str]()
    for word, total in zip(tokens.items, tokens.totals().tolist(), strict=True):
        if word.kind == Kind.CONTENT and word.written != word.key:
            if word.is_name:
                n_as_name[word.written] += total
            elif word.case == Case.LOWER:
                n_in_lower_case[word.written] += total

    spellings = {}
    for written, n_uses in n_as_name.items():
        share = n_uses / (n_uses + n_in_lower_case[written])
        if share >= _LEAST_READING_SHARE:
            spellings[written.capitalize()] = written
        if share > 1 - _LEAST_READING_SHARE:
            spellings[written] = written
    return spellings


def learn_accents(tokens: Stream[Word], reader: WordReader) -> dict[str, str]:
    """Return the spellings that only lack their accents, each with the key of its twin.

    This finds what the dictionaries cannot: names, and words of languages without a dictionary.
    A word of the dictionary is left alone, except in English, where accents tell no words apart.
    """
    totals = tokens.totals()
    has_accent = tokens.flags(lambda word: strip_accents(word.written) != word.written)
    twins = {}
    for number in sorted(np.flatnonzero(has_accent), key=totals.__getitem__):  # The commonest wins.
        word = tokens.items[number]
        if word.key:
            twins[strip_accents(word.written)] = word.key
    is_bare = tokens.flags(lambda word: word.kind == Kind.CONTENT and word.written in twins)
    if not is_bare.any():
        return {}

    is_unaccented_text = np.diff(tokens.select(has_accent).bounds) == 0
    n_in_such_texts = is_unaccented_text.astype(int) @ tokens.select(is_bare).counts()
    spellings = {}
    for number in np.flatnonzero(is_bare & (n_in_such_texts >= _LEAST_UNACCENTED_SHARE * totals)):
        word = tokens.items[number]
        if reader.is_english or not reader.spelling.is_known(word.written):
            spellings[spelling_of(word)] = twins[word.written]
    return spellings


def find_whole_keys(tokens: Stream[Word], least_documents: float) -> set[str]:
    """Return the keys of the compounds and negations that enough documents use, in any spelling."""
    keys = {word.key for word in tokens.items if word.parts}
    words = tokens.select(tokens.flags(lambda word: word.key in keys)).compact()
    sure = {word.key for word in words.items if word.terms == (word.lemma,)}
    uses = words.rename(lambda word: word.key)
    frequencies = document_frequencies(uses.counts()).tolist()
    return {
        key
        for key, n_documents in zip(uses.items, frequencies, strict=True)
        if n_documents >= max(least_documents, 1 if key in sure else _LEAST_HYPHENATED_DOCUMENTS)
    }


def learn_joined_phrases(tokens: Stream[Word], phrases: Mapping[str, float]) -> dict[str, str]:
    """Return the spellings that write a phrase as one word, such as "top-up", with its key.

    `phrases` has each one's number of documents. A few "pass word" do not split every "password".
    """
    by_closed_form = {close_up(phrase): phrase for phrase in sorted(phrases)}
    is_joined = tokens.flags(lambda word: word.key in by_closed_form and not word.is_kept)
    joined = tokens.select(is_joined).compact()
    keys = joined.rename(lambda word: word.key)
    n_joined = dict(zip(keys.items, document_frequencies(keys.counts()).tolist(), strict=True))

    spellings = {}
    for word in joined.items:
        phrase = by_closed_form[word.key]
        share = phrases[phrase] / (phrases[phrase] + n_joined[word.key])
        if word.kind == Kind.CONTENT and share >= _LEAST_SPACED_SHARE:
            spellings[spelling_of(word)] = phrase
    return spellings
