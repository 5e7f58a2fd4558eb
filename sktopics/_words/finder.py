"""Find the words of a text, and decide what each one counts as."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import compress, count, repeat
from operator import is_
from typing import Any

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from sktopics._words.languages import Spelling, stop_list
from sktopics._words.scripts import HAN

Readings = tuple[str, ...]  # Each is any number of terms, with spaces between them.
_NOTHING = ("", "", "")

_REMEMBERED = 500_000  # spellings
_LONGEST_PIECE, _LONGEST_WORD = 40, 64
_LONGEST_ACRONYM = 5
_ROOT = Locale("en")  # ICU chooses its dictionaries by script, whatever the locale.
_INTRICATE = re.compile(r"@|[A-Za-z][&+#]|[A-Za-z]['.:]\w|\d[.,]\d.*[A-Za-z]|u/")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]{2,}")
_MARKS = b'\t\n\v\f\r!,:;"()[]{}<>*|^`'
_PUNCTUATION = bytes.maketrans(_MARKS + b"?", b" " * len(_MARKS) + b".")  # "?" may be in a link.
_REACH = 48  # bytes on each side of a word
_CAPITALS = re.compile(rb"(?: ++[^\sa-z,A-Z]*+[A-Z][^\sa-z,]*+(?![a-z]))+")
# Backward from a word: one in lower case comes before any full stop, so this is no headline.
_INSIDE = re.compile(rb"[ \"'(]++(?:,?[\w'-]*[A-Z] ){0,2}(?:,?[\w'-]*[a-z])\s")
_JOINED = re.compile(r"[^._:]{2,}")  # ICU leaves "end.Next" and "file_name" whole.
_INVISIBLE = re.compile("[\xad\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_HEBREW_ACRONYM = re.compile('"(?<=[\u05d0-\u05ea].)(?=[\u05d0-\u05ea])')
_NO_LETTER = re.compile("[\u2120\u2122]")  # NFKC would spell out a trade mark.
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]*+@[\w.-]++"  # an e-mail address or a handle
    r"|/?u/[\w-]++|(?:10\.\d{4,9}/|www\.)[!-~]++"
    r"|(?:[a-z0-9-]++\.){1,8}(?:(?:com|org|net|edu|gov|mil|info|io|uk|de|fr|ca|au|cn|jp|ru|br|eu|nl)"
    r"\b|[a-z]{2,6}/)[!-~]*+)",
    re.ASCII,
)
_MAY_BE_ADDRESS = re.compile(r"[@/]|[.:]\w")
_WIDE_HANDLE = re.compile(r"@[\w-]{1,30}+")
_READABLE = re.compile(r"[a-z]{4,}|^[A-Z,;/|-]+$")
# Terms that ICU would cut to single letters.
_SYMBOLIC = re.compile(r"(?<![\w&])([A-Z]{1,2}&[A-Z]\b|[Cc]\+\+|[CcF]#)", re.ASCII)
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z](?='s$|$)")
_ORDINAL_OR_CODE = re.compile(r"[\d.,]+(?:st|nd|rd|th|[ap]m|'?s)|(?=.{10})(?:\D*+\d++){3}.*")
_LEAST_ACCOUNT_DIGITS = 8
_ONE_IS_A_WORD = re.compile(f"[{HAN}\uac00-\ud7a3]")
_PARTICLE = re.compile("[\u3041-\u309f]{1,2}")  # ICU cuts Japanese endings into such pieces.
# In capitals these are stressed, and seldom acronyms.
_STRESSED = (
    " all am an and any are as at be but by can did do few for get go had has he her him his how if"
    " in is its me my no nor not now of off ok on one or our out own re rt say see she so the to"
    " too two up was we why yes yet you "
)


class _Memo(dict[Any, Any]):
    """A function's results. Unlike with `lru_cache`, a lookup calls no Python."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        value = self._function(key)
        if len(self) > _REMEMBERED:
            self.clear()
        if len(key) <= _LONGEST_WORD:
            self[key] = value
        return value


class WordFinder:
    """Most pieces of text between spaces come again and again, so each is worked out once.

    Only a few with capitals depend on their neighbours. Those have three readings: as they
    stand, as a name inside a sentence, and among other capitals.
    """

    def __init__(self, codes: tuple[str, ...], ignored: Iterable[str]) -> None:
        self._spelling, self._codes = Spelling(codes), codes
        pieces = _blanked(_as_bytes(" ".join(ignored))).decode().split()
        words = (word for piece in pieces for word in [piece, *_break(piece)])
        self._ignored = set(map(self._spelling.lower, words))
        listed = (word for code in codes for word in stop_list(code))
        self._stop = self._ignored | set(map(self._spelling.lower, listed))
        self._terms, self._readings = _Memo(self._sure_terms), _Memo(self._read_piece)
        self._words = _Memo(self._read_word)

    def __call__(self, text: str) -> list[str]:
        raw = _as_bytes(text)
        pieces, end = (blanked := _blanked(raw)).split(), 0
        terms = list(map(self._terms.__getitem__, pieces))
        is_loud = text.isupper()
        for n in compress(count(), map(is_, terms, repeat(None))):
            plain, as_name, shouted = self._readings[pieces[n]]
            start = blanked.index(b" %b " % pieces[n], end) + 1
            end = start + len(pieces[n])
            before = raw[max(start - _REACH, 0) : start][::-1]
            if shouted != plain and (is_loud or _n_capitals(before, raw[end : end + _REACH]) > 1):
                terms[n] = shouted
            else:
                terms[n] = as_name if as_name != plain and _INSIDE.match(before) else plain
        return " ".join(terms).split()

    def _sure_terms(self, piece: bytes) -> str | None:
        if piece.isalpha() and piece.islower() and 1 < len(piece) < _LONGEST_PIECE:  # most are
            lemma = "" if (word := piece.decode()) in self._stop else self._spelling.lemma(word)
            return "" if lemma in self._stop else lemma
        plain, as_name, shouted = self._read_piece(piece)
        return plain if plain == as_name == shouted else None

    def _read_piece(self, piece: bytes) -> Readings:
        if piece.isalpha() and len(piece) < _LONGEST_PIECE:
            return self._read_word(piece.decode())
        readings = [self._words[word] for word in _break(piece.decode())] or [_NOTHING]
        return tuple(map(" ".join, zip(*readings, strict=True))) if readings[1:] else readings[0]

    def _read_word(self, word: str) -> Readings:
        spelling, is_initials = self._spelling, False
        written = plain = spelling.lower(word)
        if not (word.isascii() and word.isalpha() and 1 < len(word) < _LONGEST_WORD):
            is_initials = bool(initials := _INITIALS.match(word))
            word = initials[0].replace(".", "") if initials else spelling.without_clitics(word)
            if not _is_word(plain := spelling.lower(word)):
                return _NOTHING
        if word[-1] == "s" and len(word) > 2 and word[:-1].isupper() and self._codes:
            word, plain = word[:-1], plain[:-1]
        # "Fed" and "DOS" are no forms of "feed" and "do", even where a sentence opens.
        is_fixed = is_initials or (len(word) <= 3 and word != plain and word.isascii())
        forms = (written, plain, lemma := plain if is_fixed else spelling.lemma(word))
        usual = lemma if self._stop.isdisjoint(forms) else ""
        if len(word) <= _LONGEST_ACRONYM and word.isupper():
            outranks = len(word) <= 3 and f" {plain} " not in _STRESSED
            acronym = plain if usual or (outranks and self._ignored.isdisjoint(forms)) else ""
            return acronym, acronym, acronym if is_initials else usual
        # German has capitals on every noun, and many languages decline their names.
        return usual, plain if usual and word.istitle() and self._codes == ("en",) else usual, usual


def _as_bytes(text: str) -> bytes:
    """Bytes are the quickest to cut up, and a blank for a mark keeps every position."""
    text = text if text.isascii() else _HEBREW_ACRONYM.sub("\u05f4", text)
    return b" %b " % text.encode("utf-8", "replace")


def _blanked(raw: bytes) -> bytes:
    return raw.translate(_PUNCTUATION).replace(b". ", b"  ")


def _n_capitals(before: bytes, after: bytes) -> int:
    """The neighbours in capitals. A comma ends them, since "UN, WHO, EU" is no shouting."""
    runs = (_CAPITALS.match(side) for side in (before, after))
    return sum(len(run[0].split()) for run in runs if run)


def _break(piece: str) -> list[str]:
    """Return the words of a piece of text between spaces, and perhaps some punctuation."""
    if not piece.isascii():
        piece = unicodedata.normalize("NFKC", _NO_LETTER.sub(" ", _INVISIBLE.sub("", piece)))
        piece = piece.replace("\u2019", "'")
    elif len(piece) >= _LONGEST_PIECE and 2 * len(_READABLE.sub("", piece)) > len(piece):
        return []  # encoded data
    elif not _INTRICATE.search(piece):
        return _PLAIN_WORD.findall(piece)  # as ICU would, in a tenth of the time
    if _MAY_BE_ADDRESS.search(piece):
        piece = _WIDE_HANDLE.sub(" ", _ADDRESS.sub(" ", piece))
    words: list[str] = []
    for n, part in enumerate(_SYMBOLIC.split(piece)):
        for word in [part] if n % 2 else WordBreaker(part, _ROOT):
            is_whole = word.isalnum() or word[0].isdigit() or _INITIALS.match(word)
            words += [word] if is_whole else _JOINED.findall(word)
    return words


def holds_long_number(word: str) -> bool:
    """As in "DE89370400440532013000". A vocabulary is saved with its model, and must hold none."""
    return sum(map(str.isdecimal, word)) >= _LEAST_ACCOUNT_DIGITS


def _is_word(word: str) -> bool:
    if not any(map(str.isalpha, word)) or len(word) > _LONGEST_WORD:
        return False
    if _ORDINAL_OR_CODE.fullmatch(word) or _PARTICLE.fullmatch(word) or holds_long_number(word):
        return False
    return len(word) > 1 or bool(_ONE_IS_A_WORD.match(word))
