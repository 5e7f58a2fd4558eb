"""Give regular expressions what they need to know of the world's scripts."""

import re
import unicodedata
from functools import cache

# These constants are ranges of characters, to be put between a pattern's square brackets.
HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HANGUL = "\uac00-\ud7a3"
_THAI_AND_LAO = "\u0e00-\u0eff"
_MYANMAR = "\u1000-\u109f"
_KHMER = "\u1780-\u17ff"
_KANA = "\u3040-\u30ff"

# The zero-width non-joiner and joiner, which are a part of spelling in Persian and Indic scripts.
_JOINERS = "\u200c-\u200d"

# One character of a script that puts no spaces between words, and a run of such characters.
UNSPACED_CHARACTER = f"[{_THAI_AND_LAO}{_MYANMAR}{_KHMER}{_KANA}{HAN}]"
UNSPACED = re.compile(f"{UNSPACED_CHARACTER}+")

# The code points among which the combining marks of every script lie.
_MARK_CODE_POINTS = range(0x300, 0x1F000)


@cache
def word_pattern(least: int) -> str:
    r"""Return a pattern for words of `least` characters or more, with their combining marks.

    ``\w`` matches no mark, so alone it would cut a Hindi or Tamil word at every vowel sign.
    """
    return rf"(?<!\w)\w[\w{_JOINERS}{_mark_ranges()}]{{{least - 1},}}"


@cache
def word_character() -> str:
    """Return a pattern for one letter, digit or combining mark, but no underscore."""
    return rf"(?:[^\W_]|[{_JOINERS}{_mark_ranges()}])"


@cache
def _mark_ranges() -> str:
    r"""Return ranges of characters that hold all the combining marks that words may have.

    To keep the ranges few, one may also span letters and digits, which ``\w`` matches anyway, and
    code points that are unassigned.
    """
    ranges: list[list[str]] = []  # the first and the last mark of each
    can_extend = False
    for character in map(chr, _MARK_CODE_POINTS):
        category = unicodedata.category(character)
        if category.startswith("M") and not _modifies_symbols(character):
            if can_extend:
                ranges[-1][1] = character
            else:
                ranges.append([character, character])
            can_extend = True
        elif not category.startswith(("L", "N", "Cn")):
            can_extend = False
    return "".join(first if first == last else f"{first}-{last}" for first, last in ranges)


def _modifies_symbols(mark: str) -> bool:
    """Return whether a mark goes with symbols and emoji, like a keycap or a variation selector."""
    return "\u20d0" <= mark <= "\u20ff" or "\ufe00" <= mark <= "\ufe0f"
