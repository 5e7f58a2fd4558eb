"""Take the accents off a word, and list the ways to put back those that a writer left out."""

import unicodedata
from collections.abc import Iterator
from itertools import combinations, islice, product

# For each language, its letters with accents.
_ACCENTED_LETTERS = {
    "ca": "àçèéíïòóúü",
    "cs": "áčďéěíňóřšťúůýž",
    "el": "άέήίόύώ",
    "es": "áéíñóúü",
    "fr": "éèêàâçîïôùû",
    "gl": "áéíñóúü",
    "hbs": "čćđšž",
    "hu": "áéíóöőúüű",
    "it": "àèéìòù",
    "lt": "ąčęėįšųūž",
    "lv": "āčēģīķļņšūž",
    "pl": "ąćęłńóśźż",
    "pt": "ãçáéíóúâêôõà",
    "ro": "ăâîșț",
    "sk": "áäčďéíĺľňóôŕšťúýž",
    "sl": "čšž",
    "tr": "çğ\u0131öşü",
}

# Unicode does not take these apart into a letter and an accent.
_LETTERS_WITH_STROKES = str.maketrans("đ\u0131łø", "dilo")

# The accents of the Latin, Greek and Cyrillic alphabets.
_ACCENTS = dict.fromkeys(range(0x300, 0x370))

# A long word has too many spellings to try them all.
_MOST_SPELLINGS = 200


def strip_accents(word: str) -> str:
    """Return a word in lower case without its accents."""
    if word.isascii():
        return word
    bare = unicodedata.normalize("NFD", word).translate(_ACCENTS)
    return unicodedata.normalize("NFC", bare).translate(_LETTERS_WITH_STROKES)


class Accents:
    """The accents of the languages `codes`."""

    def __init__(self, codes: tuple[str, ...]) -> None:
        self._accented: dict[str, list[str]] = {}  # for each bare letter
        for letter in dict.fromkeys("".join(_ACCENTED_LETTERS.get(code, "") for code in codes)):
            self._accented.setdefault(strip_accents(letter), []).append(letter)

    def __bool__(self) -> bool:
        return bool(self._accented)

    def spellings(self, word: str) -> Iterator[str]:
        """Yield spellings of a word with accents added, those with the fewest first."""
        return islice(self._all_spellings(word), _MOST_SPELLINGS)

    def _all_spellings(self, word: str) -> Iterator[str]:
        places = [place for place, letter in enumerate(word) if letter in self._accented]
        for n_accents in range(1, len(places) + 1):
            for chosen in combinations(places, n_accents):
                choices: list[str | list[str]] = list(word)
                for place in chosen:
                    choices[place] = self._accented[word[place]]
                yield from map("".join, product(*choices))
