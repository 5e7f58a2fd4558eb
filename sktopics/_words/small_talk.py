"""Tell a sentence that names a subject from one that says nothing, such as "Thanks, Ann"."""

import re
from collections.abc import Collection
from functools import cache

from sktopics._words.function_words import FILLERS
from sktopics._words.languages import function_words
from sktopics._words.messages import COURTESIES, FORMULA, GREETING, REPLIES
from sktopics._words.scripts import UNSPACED, word_character
from sktopics._words.segments import word_pieces
from sktopics._words.tokens import EMOJI_SEQUENCE

# English words with which people close a letter or ask for help on any subject: "Can you tell me
# what is going on?", "I look forward to hearing from you".
_ASKING_WORDS = frozenset(
    "able advance advise appreciate appreciated asap assist assistance away confused explain "
    "figure find fix fixed forward go going happen happened happening hear hearing help helping "
    "hope idea immediately issue kindly know let like look looking lot matter mean need next "
    "out possible problem reason resolve right soon sorry sort steps sure tell thing think "
    "understand urgent want worried wrong".split()
)

# What is left of a contraction after its apostrophe.
_CLITICS = frozenset("d m s t won".split())

# These belong to a formula beside them, as in "Best regards" and "Vielen Dank".
_FORMULA_WORDS = frozenset(
    "beaucoup best beste freundliche freundlichen kind liebe mille muchas muito warm "
    "большое".split()
)

_OPENING_GREETING = re.compile(rf"\W*+(?:{GREETING})", re.IGNORECASE)
_SMALL_TALK = _ASKING_WORDS.union(REPLIES.split(), FILLERS.split())
_COURTESY_WORDS = frozenset(COURTESIES.split())

# Beside a formula, up to this many words with a capital are taken for a name.
_MOST_NAME_WORDS = 3


def list_words(text: str) -> list[str]:
    """Return the words and the emoji of a text, as they are written."""
    words = _word_pattern().findall(text)
    if text.isascii() or not UNSPACED.search(text):
        return words
    return [piece for word in words for piece in word_pieces(word)]


def content_words(words: list[str], codes: Collection[str]) -> list[str]:
    """Return those of the words that are no numbers, and no function words of these languages."""
    listed = _function_words(tuple(codes))
    return [word for word in words if word.lower() not in listed and not word.isdigit()]


def says_nothing(sentence: str, codes: Collection[str], kept: Collection[str] = ()) -> bool:
    """Return whether a sentence only greets, thanks, or asks for help without saying with what.

    A word that is among the lower-case `kept` ones always says something, and so does an acronym.
    """
    words = list_words(sentence)
    if any(word.lower() in kept for word in words):
        return False
    if not sentence.isupper() and any(map(_is_acronym, words)):
        return False

    rest, n_formulas = FORMULA.subn(" ", sentence)
    left = content_words(list_words(rest) if n_formulas else words, codes)
    if "en" in codes:
        left = [word for word in left if word.lower() not in _SMALL_TALK]
    if not n_formulas:
        return not left

    polite = _COURTESY_WORDS if _OPENING_GREETING.match(sentence) else _FORMULA_WORDS
    left = [word for word in left if word.lower() not in polite]
    # A first word has its capital anyway: "Wifi, thanks" names a subject.
    are_names = all(word.istitle() and word != words[0] for word in left)
    return are_names and len(left) <= _MOST_NAME_WORDS


def _is_acronym(word: str) -> bool:
    """Return whether a word is one such as "IT", and not one such as "OK" or "HELP"."""
    return len(word) > 1 and word.isupper() and word.lower() not in _SMALL_TALK


@cache
def _function_words(codes: tuple[str, ...]) -> frozenset[str]:
    return _CLITICS.union(*map(function_words, codes))


@cache
def _word_pattern() -> re.Pattern[str]:
    return re.compile(f"{word_character()}++|{EMOJI_SEQUENCE}")
