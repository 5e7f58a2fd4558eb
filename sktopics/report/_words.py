"""Choose the words that the page lists, ranks and searches for each topic."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from sktopics._analysis.abbreviations import shorten
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._topics.sharpening import MEMBER_POWER, sharpen
from sktopics._words.scripts import UNSPACED, word_pattern
from sktopics._words.word import close_up
from sktopics.report._masks import Masks
from sktopics.report._vectorizers import make_form_finder

# The characters of a word that the page has room for.
WORD_LENGTH = 40

# The page shows so many of a topic's words at once.
_N_SHOWN = 15
# It holds so many of the model's best words for each topic, for the slider and the search.
_N_BEST = 100
# A word with less than this part of the probability of the topic's first is not among its best.
_MIN_RELATIVE_PROBABILITY = 1e-4
# A word is common in a topic only if more than so many of its documents, by weight, use it.
_MIN_DOCUMENTS = 0.5

# The slider's steps, from distinctive words at 0 to common ones at 1.
_SLIDER_WEIGHTS = np.linspace(0, 1, 11)
# This part of the topic's documents is added to a word's in its lift, or the rarest would lead.
_LIFT_SMOOTHING = 0.1
# Keeps sizes and shares above 0, for divisions and logarithms.
_TINY = 1e-30

# Other spellings are sought in the first characters of about so many texts, spread evenly.
_MAX_SAMPLED_TEXTS = 3000
_SAMPLED_LENGTH = 2000
# Only the commonest so many of those are looked up.
_MAX_SAMPLED_TOKENS = 12_000
_DIGIT = re.compile(r"\d")


def describe_words(corpus: ModelledCorpus, masks: Masks) -> list[dict[str, Any]]:
    """Return each topic's words, with their use and their order at every step of the slider.

    `words` has the model's best first. `own` and `overall` are the shares of the topic's documents
    and of all documents that use each. `rankings` lists, for each step, the places of those shown.

    The slider ranks by the documents' use, since `components_` already favours distinctive words.
    It chooses only among the model's best words and the commonest, which keeps out signatures.
    """
    is_present = corpus.tidy_counts[corpus.illustrating] > 0
    memberships = sharpen(corpus.proportions[corpus.illustrating], MEMBER_POWER)
    n_documents = len(memberships)
    topic_sizes = np.maximum(memberships.sum(axis=0), _TINY)
    shares_in_topics = (is_present.T @ memberships / topic_sizes).T
    document_frequencies = is_present.sum(axis=0)
    probabilities = corpus.parts.topic_word()
    rules = corpus.parts.heading_rules
    hidden = rules.find_hidden(probabilities)

    topics = []
    for topic, size in enumerate(topic_sizes):
        candidates = _find_candidates(probabilities[topic], shares_in_topics[topic], size)
        columns = rules.choose(candidates, probabilities[topic], hidden[topic], len(candidates))
        columns = columns or candidates[:1]
        shares = np.maximum(shares_in_topics[topic, columns].astype(float), _TINY)
        frequencies = document_frequencies[columns]
        words = corpus.parts.words[columns]
        topics.append(
            {
                "words": [shorten(masks.mask_word(word), WORD_LENGTH) for word in words],
                "own": _to_three_digits(shares.round(6)),
                "overall": _to_three_digits(frequencies / n_documents),
                "rankings": _rank_for_slider(shares, frequencies, size),
            }
        )
    return topics


def _find_candidates(probabilities: np.ndarray, shares: np.ndarray, size: float) -> list[int]:
    """Return the columns of a topic's most probable words, and then of its commonest others.

    `shares` gives, for each word, the part of the topic's `size` documents that use it.
    """
    best = np.argsort(-probabilities, kind="stable")[:_N_BEST]
    best = best[probabilities[best] > _MIN_RELATIVE_PROBABILITY * probabilities.max()]
    common = np.argsort(-shares, kind="stable")[:_N_SHOWN]
    common = common[shares[common] * size > _MIN_DOCUMENTS]
    return np.concatenate([best, common[~np.isin(common, best)]]).tolist()


def _rank_for_slider(shares: np.ndarray, frequencies: np.ndarray, size: float) -> list[list[int]]:
    """Return the places of the best words at each of the slider's weights.

    As in LDAvis, a word scores ``weight * log(share) + (1 - weight) * log(lift)``. Its lift is its
    share of the topic's `size` documents, over the number of all documents that use it.
    """
    lifts = shares / (frequencies + _LIFT_SMOOTHING * size + 1)
    weights = _SLIDER_WEIGHTS[:, None]
    scores = weights * np.log(shares) + (1 - weights) * np.log(lifts)
    return np.argsort(-scores, axis=1, kind="stable")[:, :_N_SHOWN].tolist()


def _to_three_digits(values: np.ndarray) -> list[float]:
    """Return the values with three significant digits, which keeps the page small."""
    return [float(f"{value:.3g}") for value in values]


def find_other_spellings(
    vectorizer: Any, texts: Sequence[Any], topics: list[dict[str, Any]]
) -> list[list[str]]:
    """Return pairs of a token of the texts and a listed word that it is a form of.

    With ["mice", "mouse"], the page's search finds either by the other.
    """
    find_forms = make_form_finder(vectorizer)
    listed: dict[str, set[str]] = {}  # the listed words that have each form
    for term in {word.lower() for topic in topics for word in topic["words"]}:
        for word in term.split():
            for form in find_forms(word):
                listed.setdefault(form, set()).add(close_up(word))
    step = len(texts) // _MAX_SAMPLED_TEXTS + 1
    sample = " ".join(str(text)[:_SAMPLED_LENGTH] for text in texts[::step])

    pairs = []
    n_uses = Counter(re.findall(word_pattern(1), sample.lower()))
    for token, _ in n_uses.most_common(_MAX_SAMPLED_TOKENS):
        # The search finds scripts without spaces as they are written. A token with digits may
        # hold a personal detail, as "tel_555_0199" does.
        if UNSPACED.search(token) or _DIGIT.search(token):
            continue
        obvious = {token, token.removesuffix("s")}  # The search knows a plural in "s" itself.
        words = set().union(*(listed.get(form, ()) for form in find_forms(token)))
        pairs += [[token, word] for word in words - obvious]
    return sorted(pairs)
