"""Take the particle off a Korean noun, which ICU leaves on it.

Many particles have one form after a consonant and another after a vowel. An ending that does not
agree with the sound before it is a part of the word.
"""

_FIRST_SYLLABLE = 0xAC00
_N_FINALS = 28  # Syllables come in runs of so many: with no final consonant, and with each one.
_FINAL_RIEUL = 8  # the consonant ㄹ, which takes the same form of one particle as a vowel does

_AFTER_CONSONANT = ("으로는", "으로", "이랑", "이", "은", "을", "과")
_AFTER_VOWEL = ("로는", "로", "랑", "가", "는", "를", "와")
_AFTER_ANY = (
    "에서는", "에서도", "에게는", "에서", "에게", "에는", "에도", "한테", "까지", "부터", "보다",
    "처럼", "에", "의", "도", "만",
)  # fmt: skip
_PLURAL = "들"

# After a single syllable, the other particles more often end a word, as in 휴가 and 속도.
_AFTER_ONE_SYLLABLE = ("이", "은", "을", "를", "에", "에서", "으로")

# Common words that only seem to end in a particle.
_WHOLE_WORDS = (
    "같이 고양이 귀걸이 길이 깊이 난이도 높이 놀이 떡볶이 만족도 많이 목걸이 손잡이 신뢰도 어린이 "
    "없이 원숭이 전문가 정확도 제주도 종이 청결도 해상도"
)
_IS_WHOLE_WORD = frozenset(_WHOLE_WORDS.split())


def is_hangul(word: str) -> bool:
    """Return whether a word ends in a Korean syllable."""
    return "\uac00" <= word[-1:] <= "\ud7a3"


def strip_particle(word: str) -> str:
    """Return a word in Hangul without its particle and the mark of the plural."""
    if word in _IS_WHOLE_WORD:
        return word
    for particle in (*_AFTER_ANY, *_AFTER_CONSONANT, *_AFTER_VOWEL):
        stem = word.removesuffix(particle)
        if stem != word and _takes(stem, particle):
            word = stem
            break
    return word.removesuffix(_PLURAL) if len(word) > 2 else word


def _takes(stem: str, particle: str) -> bool:
    """Return whether this form of the particle can follow the stem."""
    if not is_hangul(stem) or (len(stem) == 1 and particle not in _AFTER_ONE_SYLLABLE):
        return False
    final = (ord(stem[-1]) - _FIRST_SYLLABLE) % _N_FINALS
    if particle in _AFTER_CONSONANT:
        return final != 0
    if particle in _AFTER_VOWEL:
        return final == 0 or (final == _FINAL_RIEUL and particle.startswith("로"))
    return True
