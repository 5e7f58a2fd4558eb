"""Tell from a word's neighbours what its capitals mean."""

from sktopics._words.word import Case, Kind, Word

# A word is shouted if this many words beside it are in capitals too.
_LEAST_SHOUTED_NEIGHBOURS = 2

# A name has at most this many words. A longer run of capitalised words is a headline.
_LONGEST_NAME = 3

# Only so many tokens on each side of a word are looked at.
_REACH = 6


def is_shouted(words: list[Word], position: int) -> bool:
    """Return whether a word stands among others in capitals. "UN, WHO, EU" is only a list."""
    n_in_capitals = 0
    for side in (_before(words, position), _after(words, position)):
        for word in side:
            if word.case == Case.UPPER:
                n_in_capitals += 1
            elif word.kind != Kind.GAP:
                break
    return n_in_capitals >= _LEAST_SHOUTED_NEIGHBOURS


def is_named(words: list[Word], position: int) -> bool:
    """Return whether a word's capital marks a name, and not a sentence's start or a headline.

    At the start of a sentence, it does if the word only looks like a plural, and opens a name of
    several words, as in "Wells Fargo closed my account".
    """
    if _count_capitalised(_before(words, position)) is not None:
        return True
    after = _after(words, position)
    if not words[position].written.endswith("s") or not after or after[0].kind != Kind.CONTENT:
        return False
    return bool(_count_capitalised(after))


def _before(words: list[Word], position: int) -> list[Word]:
    """Return the tokens before a position, the nearest first."""
    return words[max(position - _REACH, 0) : position][::-1]


def _after(words: list[Word], position: int) -> list[Word]:
    return words[position + 1 : position + 1 + _REACH]


def _count_capitalised(side: list[Word]) -> int | None:
    """Count the capitalised words before one in lower case. If none follows soon, return None."""
    n_capitalised = 0
    for word in side:
        if word.case == Case.LOWER:
            return n_capitalised
        if word.case != Case.NONE:
            n_capitalised += 1
        if n_capitalised == _LONGEST_NAME or word.kind in (Kind.STOP, Kind.GAP):
            break
    return None
