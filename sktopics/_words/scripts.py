"""What regular expressions need to know of the world's scripts."""

import re
import unicodedata
from functools import cache

HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
UNSPACED = re.compile(f"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff{HAN}]+")
"""Thai, Lao, Myanmar, Khmer, Japanese and Chinese, which put no spaces between words."""

_SIX_DIGITS = r"\w*\d{6}"
_GAP = r"[ \xa0./-]"  # between the groups of a number, as in "(020) 7946-0958"
_GROUP_BEFORE_ANOTHER = rf"\d{{1,5}}\)?{_GAP}\d"
_GROUP_AFTER_ANOTHER = rf"(?<=\d{_GAP})\d{{1,5}}\b"


@cache
def word_pattern(least: int) -> str:
    r"""Match words of `least` characters or more. ``\w`` alone cuts them at every vowel sign.

    A word with six digits in a row is passed over, and so is a number written in groups. Either may
    be a telephone or account number, and a vocabulary is saved with its model.
    """
    ranges, is_open = [["\u200c", "\u200d"]], False  # the joiners are spelling
    for character in map(chr, range(0x300, 0x1F000)):
        kind = unicodedata.category(character)
        dresses_symbol = "\u20d0" <= character <= "\u20ff" or "\ufe00" <= character <= "\ufe0f"
        if kind[0] == "M" and not dresses_symbol:
            if not is_open:
                ranges.append([character, character])
            ranges[-1][1], is_open = character, True
        elif kind[0] not in "LN" and kind != "Cn":  # A range may span letters, and so stay short.
            is_open = False
    marks = "".join("-".join(dict.fromkeys(ends)) for ends in ranges)
    no_number = f"(?!{_SIX_DIGITS})(?!{_GROUP_BEFORE_ANOTHER})(?!{_GROUP_AFTER_ANOTHER})"
    return rf"(?<!\w){no_number}\w[\w{marks}]{{{least - 1},}}"
