"""Turn a text into its terms: the lemmas of its words, without stop words, numbers or codes."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from sktopics._words.languages import stop_list
from sktopics._words.scripts import HAN, HANGUL
from sktopics._words.spelling import Spelling
from sktopics._words.tokens import (
    INITIALS,
    LONG_PIECE,
    blank_punctuation,
    break_piece,
    to_padded_bytes,
)

# A cache of this many spellings is emptied, so that an endless stream of texts fills no memory.
_MOST_CACHED = 500_000

# A token of more characters is no word.
_LONGEST_WORD = 64

# A word in capitals of up to this many letters is taken for an acronym, and is not lemmatised.
_LONGEST_ACRONYM = 5

# A word of up to this many letters is not lemmatised if it has a capital, even where it opens a
# sentence: "Fed" and "DOS" are no forms of "feed" and "do". All in capitals, as "WHO" and "UN" are,
# it counts even if a stop list has it.
_LONGEST_SHORT_WORD = 3

# In capitals, these stop words are usually stressed, and seldom acronyms.
_STRESSED_WORDS = (
    "all am an and any are as at be but by can did do few for get go had has he her him his how if "
    "in is its me my no nor not now of off ok on one or our out own re rt say see she so the to "
    "too two up was we why yes yet you"
)
_NO_ACRONYMS = frozenset(_STRESSED_WORDS.split())

# A word with this many digits may be an account number.
_LEAST_ACCOUNT_DIGITS = 8

_ORDINAL_OR_CODE = re.compile(
    r"""
    [\d.,]+ (?: st|nd|rd|th | [ap]m | '?s )  # 21st, 9.30pm, 1990s
    | (?=.{10}) (?:\D*+\d++){3} .*           # ten characters or more, with three runs of digits
    """,
    re.VERBOSE,
)

# One or two hiragana. ICU cuts Japanese particles and endings into such tokens.
_JAPANESE_PARTICLE = re.compile("[\u3041-\u309f]{1,2}")

# In these scripts, a single character may be a word.
_WORD_OF_ONE_CHARACTER = re.compile(f"[{HAN}{HANGUL}]")

# A word's neighbours are looked for in this many bytes on each side of it.
_CONTEXT_BYTES = 48

# A word is shouted if this many words beside it are in capitals too.
_LEAST_SHOUTED_NEIGHBOURS = 2

# A run of words in capitals, each after spaces. A comma ends it: "UN, WHO, EU" is not shouted. The
# pattern also works on the reversed text before a word.
_WORDS_IN_CAPITALS = re.compile(rb"(?: ++[^\sa-z,A-Z]*+[A-Z][^\sa-z,]*+(?![a-z]))+")

# This matches the *reversed* text before a word, if a word in lower case comes before any full stop
# does. The word then neither opens a sentence nor stands in a headline.
_INSIDE_SENTENCE = re.compile(
    rb"[ \"'(]++"  # spaces, and opening quotation marks or brackets
    rb"(?:,?[\w'-]*[A-Z] ){0,2}"  # up to two words that start with a capital
    rb"(?:,?[\w'-]*[a-z])\s"  # a word that starts with a small letter
)

_Key = TypeVar("_Key", str, bytes)
_Value = TypeVar("_Value")


class _Readings(NamedTuple):
    """The terms that a word or piece gives in each context. Spaces separate them; "" is none."""

    usual: str
    as_name: str  # inside a sentence, where a capital marks a name: "Windows" stays "windows"
    shouted: str  # among words in capitals, where "WHO" is no acronym


_NO_TERMS = _Readings("", "", "")


class _Cache(dict[_Key, _Value]):
    """A dictionary that calls a function for each key that it lacks, and keeps the result.

    A lookup is quicker than with `functools.lru_cache`, which would also keep keys of any length.
    """

    def __init__(self, function: Callable[[_Key], _Value]) -> None:
        self._function: Callable[[_Key], _Value] = function

    def __missing__(self, key: _Key) -> _Value:
        value = self._function(key)
        if len(self) > _MOST_CACHED:
            self.clear()
        if len(key) <= _LONGEST_WORD:
            self[key] = value
        return value


class WordFinder:
    """A function from a text to its terms, in the languages `codes`, without `ignored` words.

    A text is cut into pieces at spaces and punctuation. Most pieces come again and again, so the
    terms of each are worked out once and cached. Only a few pieces with capitals give terms that
    depend on their neighbours. For those, the three possible `_Readings` are cached, and one is
    chosen at each occurrence.
    """

    def __init__(self, codes: tuple[str, ...], ignored: Iterable[str]) -> None:
        self._codes = codes
        self._spelling = Spelling(codes)

        # An ignored word such as "wi-fi" must match the tokens into which a text's is cut.
        self._ignored: set[str] = set()
        for piece in blank_punctuation(to_padded_bytes(" ".join(ignored))).decode().split():
            self._ignored.update(map(self._spelling.lower, [piece, *break_piece(piece)]))
        self._stop_words = set(self._ignored)
        for code in codes:
            self._stop_words.update(map(self._spelling.lower, stop_list(code)))

        self._piece_terms = _Cache(self._terms_in_any_context)
        self._piece_readings = _Cache(self._read_piece)
        self._token_readings = _Cache(self._read_token)

    def __call__(self, text: str) -> list[str]:
        """Return the terms of `text`, in order."""
        raw = to_padded_bytes(text)
        blanked = blank_punctuation(raw)
        pieces = blanked.split()
        terms = list(map(self._piece_terms.__getitem__, pieces))

        undecided = [position for position, term in enumerate(terms) if term is None]
        is_all_capitals = text.isupper()
        end = 0
        for position in undecided:
            piece = pieces[position]
            start = blanked.index(b" %b " % piece, end) + 1
            end = start + len(piece)
            readings = self._piece_readings[piece]
            terms[position] = _choose_reading(readings, raw, start, end, is_all_capitals)

        # A piece may give several terms, or none. No item is None any more.
        return " ".join(terms).split()  # type: ignore[arg-type]

    def _terms_in_any_context(self, piece: bytes) -> str | None:
        """Return the terms of a piece, with spaces between, or None if its neighbours decide."""
        if piece.isalpha() and piece.islower() and 1 < len(piece) < LONG_PIECE:
            # Most pieces are one word in small ASCII letters, which needs none of the other rules.
            word = piece.decode()
            if word in self._stop_words:
                return ""
            lemma = self._spelling.lemma(word)
            return "" if lemma in self._stop_words else lemma
        usual, as_name, shouted = self._read_piece(piece)
        return usual if usual == as_name == shouted else None

    def _read_piece(self, piece: bytes) -> _Readings:
        """Return the terms of all the piece's tokens, in each context."""
        if piece.isalpha() and len(piece) < LONG_PIECE:
            return self._read_token(piece.decode())
        readings = [self._token_readings[token] for token in break_piece(piece.decode())]
        if not readings:
            return _NO_TERMS
        if len(readings) == 1:
            return readings[0]
        usual, as_name, shouted = zip(*readings, strict=True)
        return _Readings(" ".join(usual), " ".join(as_name), " ".join(shouted))

    def _read_token(self, token: str) -> _Readings:
        """Return the term of one token, in each context."""
        lower_token = self._spelling.lower(token)
        word = token
        lower = lower_token
        is_initials = False
        if not (token.isascii() and token.isalpha() and 1 < len(token) < _LONGEST_WORD):
            initials = INITIALS.match(token)
            if initials:
                is_initials = True
                word = initials[0].replace(".", "")
            else:
                word = self._spelling.strip_clitics(token)
            lower = self._spelling.lower(word)
            if not _is_word(lower):
                return _NO_TERMS

        is_plural_acronym = word[-1] == "s" and len(word) > 2 and word[:-1].isupper()  # "GPUs"
        if is_plural_acronym and self._codes:  # With no language, words stay as written.
            word = word[:-1]
            lower = lower[:-1]

        is_short_name = len(word) <= _LONGEST_SHORT_WORD and word != lower and word.isascii()
        lemma = lower if is_initials or is_short_name else self._spelling.lemma(word)
        forms = (lower_token, lower, lemma)
        term = lemma if self._stop_words.isdisjoint(forms) else ""

        if len(word) <= _LONGEST_ACRONYM and word.isupper():
            acronym = lower if term or self._outranks_stop_lists(word, lower, forms) else ""
            shouted = acronym if is_initials else term  # "U.S." is an acronym in any context.
            return _Readings(acronym, acronym, shouted)

        # A capital marks a name that needs no lemma only in English. German has one on every noun,
        # and many languages decline their names.
        if term and word.istitle() and self._codes == ("en",):
            return _Readings(term, lower, term)
        return _Readings(term, term, term)

    def _outranks_stop_lists(self, word: str, lower: str, forms: Iterable[str]) -> bool:
        """Return whether a stop word in capitals counts as an acronym. The user's own never do."""
        return (
            len(word) <= _LONGEST_SHORT_WORD
            and lower not in _NO_ACRONYMS
            and self._ignored.isdisjoint(forms)
        )


def _choose_reading(
    readings: _Readings, text: bytes, start: int, end: int, is_all_capitals: bool
) -> str:
    """Return the reading that suits the neighbours of the piece at ``text[start:end]``."""
    usual, as_name, shouted = readings
    # A pattern can only match forward, so the text before the piece is reversed.
    before = text[max(start - _CONTEXT_BYTES, 0) : start][::-1]
    if shouted != usual:
        after = text[end : end + _CONTEXT_BYTES]
        if is_all_capitals or _count_in_capitals(before, after) >= _LEAST_SHOUTED_NEIGHBOURS:
            return shouted
    if as_name != usual and _INSIDE_SENTENCE.match(before):
        return as_name
    return usual


def _count_in_capitals(reversed_before: bytes, after: bytes) -> int:
    """Count the words in capitals that directly precede and follow a piece."""
    n_words = 0
    for side in (reversed_before, after):
        run = _WORDS_IN_CAPITALS.match(side)
        if run:
            n_words += len(run[0].split())
    return n_words


def holds_long_number(word: str) -> bool:
    """Return whether a word may be an account number, such as "DE89370400440532013000".

    A vocabulary is saved with its model, so it must hold none.
    """
    return sum(map(str.isdecimal, word)) >= _LEAST_ACCOUNT_DIGITS


def _is_word(token: str) -> bool:
    """Return whether a token in lower case is a word, and no number, code, particle or letter."""
    if not any(map(str.isalpha, token)) or len(token) > _LONGEST_WORD:
        return False
    if _ORDINAL_OR_CODE.fullmatch(token) or holds_long_number(token):
        return False
    if _JAPANESE_PARTICLE.fullmatch(token):
        return False
    return len(token) > 1 or bool(_WORD_OF_ONE_CHARACTER.match(token))
