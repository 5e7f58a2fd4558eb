"""Choose the form in which each term is shown: one that people wrote."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Set
from itertools import count

import numpy as np

from sktopics._words.korean import is_hangul
from sktopics._words.scripts import UNSPACED
from sktopics.text._lexicon import Terms

# A term is shown as its lemma if this share of its uses are spelled so. "Windows" and "pending"
# are seldom or never written as "window" and "pend".
_LEAST_LEMMA_SHARE = 0.1


def choose_forms(terms: Terms, keys: Collection[str], taken: Set[str]) -> dict[str, str]:
    """Return a different form for each of these keys, and none that is `taken`."""
    ranked = _rank_word_forms(terms, set(keys))
    if len(ranked) < len(keys):
        ranked |= _rank_phrase_forms(terms)
    forms = {}
    used = set(taken)
    # A term that is spelled like its key has the first right to that spelling.
    for key in sorted(keys, key=lambda key: (ranked[key][0] != key, key)):
        forms[key] = next(form for form in _choices(key, ranked[key]) if form not in used)
        used.add(forms[key])
    return forms


def _choices(key: str, written: list[str]) -> Iterator[str]:
    yield from written
    yield key.replace("_", " ")
    for number in count(2):
        yield f"{written[0]} ({number})"


def _rank_word_forms(terms: Terms, keys: set[str]) -> dict[str, list[str]]:
    """Return the written forms of each of these words, the best first."""
    n_uses: dict[str, Counter[str]] = defaultdict(Counter)
    lemmas = set()
    is_wanted = terms.keys.flags(keys.__contains__)[terms.key_numbers]
    totals = terms.words.totals()
    for number in np.flatnonzero(is_wanted).tolist():
        word = terms.words.items[number]
        key = terms.keys.items[terms.key_numbers[number]]
        # A kept word has the user's spelling. A Korean noun is written within each of its forms.
        written = word.lemma if word.is_kept or is_hangul(word.written) else word.written
        n_uses[key][written] += totals[number]
        lemmas.add((key, word.lemma))

    ranked = {}
    for key, uses in n_uses.items():
        least = _LEAST_LEMMA_SHARE * uses.total()
        forms = sorted(uses, key=lambda form: (-uses[form], form))
        ranked[key] = [form for form in forms if (key, form) in lemmas and uses[form] >= least]
        ranked[key] += forms
    return ranked


def _rank_phrase_forms(terms: Terms) -> dict[str, list[str]]:
    """Return the written forms of each phrase, the commonest first."""
    n_uses: dict[str, Counter[str]] = defaultdict(Counter)
    lengths = np.array([key.count(" ") + 1 for key in terms.phrases.items], int)
    for length in np.unique(lengths).tolist():
        starts = terms.starts[lengths[terms.phrases.numbers] == length]
        runs, which = terms.words.runs_at(starts, length)
        for run, total in zip(runs.tolist(), np.bincount(which).tolist(), strict=True):
            key = " ".join(terms.keys.items[terms.key_numbers[number]] for number in run)
            words = [terms.words.items[number].written for number in run]
            is_unspaced = UNSPACED.fullmatch("".join(words))
            n_uses[key]["".join(words) if is_unspaced else " ".join(words)] += total
    return {key: sorted(uses, key=lambda form: (-uses[form], form)) for key, uses in n_uses.items()}
