"""Read one piece of a text as words, by the rules that need none of its neighbours."""

import re
from functools import cached_property

from sktopics._words.accents import strip_accents
from sktopics._words.cache import Cache
from sktopics._words.function_words import FILLERS, FUNCTION_WORDS, HOMOGRAPHS, LIGHT_WORDS
from sktopics._words.languages import function_words
from sktopics._words.negation import FRENCH_NE, Negation
from sktopics._words.scripts import HAN, HANGUL
from sktopics._words.spelling import Spelling
from sktopics._words.tokens import INITIALS, LONG_PIECE, break_piece, is_emoji
from sktopics._words.word import COMMA, GAP, STOP, Case, Kind, Readings, Word, close_up

# A token of more characters is no word.
_LONGEST_WORD = 64

# A compound has at most this many parts. A longer one is a path, or a sentence in a link.
_MOST_PARTS = 4

# A word in capitals of up to this many letters is taken for an acronym, and is not lemmatised.
_LONGEST_ACRONYM = 5

# A word of up to this many letters is not lemmatised if it has a capital, even where it opens a
# sentence: "Fed" and "DOS" are no forms of "feed" and "do". All in capitals, as "WHO" and "IT" are,
# it is no function word either.
_LONGEST_SHORT_WORD = 3

# In capitals, these words are usually stressed, and seldom acronyms.
_STRESSED_WORDS = (
    "all am an and any are as at be but by can did do few for get go got had has he her him his "
    "how if in is its me my now of off ok on one or our out own re rt say see she so the to too "
    "two up was we why yes yet you"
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

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_JOINER = re.compile("([-_])")
_SENTENCE_MARK = re.compile("[.!?:;\u0964\u061f\u3002]")

# These marks do not part the words on either side of them.
_SILENT_MARKS = "'\"#_~\u2018\u201c\u201d\u201e\xab\xbb"

# The English words that end a phrasal verb, as in "top up" and "check-in".
PARTICLES = ("back", "down", "in", "off", "on", "out", "up")


class WordReader:
    """Reads pieces in the languages `codes`.

    Attributes
    ----------
    codes : tuple of str
    is_english : bool
        Whether English is the only language.
    lacks_a_list : bool
        Whether there is no language, or one whose function words are not listed.
    spelling : Spelling
    negation : Negation
    function_words, light_words : set of str
        The lemmas of the words of those two kinds.
    """

    def __init__(self, codes: tuple[str, ...]) -> None:
        self.codes = codes
        self.is_english = codes == ("en",)
        self.spelling = Spelling(codes)
        listed = {code: set(map(self.spelling.lower, function_words(code))) for code in codes}
        self.lacks_a_list = not (listed and all(listed.values()))
        self.negation = Negation(codes, listed)
        self._homographs = {word for code in codes for word in HOMOGRAPHS.get(code, "").split()}
        self.function_words = self._homographs.union(*listed.values())
        if "fr" in codes:
            self.function_words.add(FRENCH_NE)
        self.light_words = set(LIGHT_WORDS.split() if "en" in codes else ()) - self.function_words
        self._fillers = set(FILLERS.split() if codes else ()) - self.function_words
        self._tokens = Cache(self._read_token)

        # A function word that was written without its accents, unless that makes it another word.
        for word in list(self.function_words):
            bare = strip_accents(word)
            if bare != word and self.spelling.is_misspelled(bare):
                self.function_words.add(bare)

    def is_listed(self, key: str) -> bool:
        """Return whether a key is that of a function word or a light word."""
        return key in self.function_words or key in self.light_words

    @cached_property
    def never_subjects(self) -> set[str]:
        """The keys of the words that are only grammar. A general stop list is not sure enough."""
        keys = self.light_words | self.negation.negators
        for code in FUNCTION_WORDS.keys() & self.codes:
            keys |= set(map(self.spelling.lower, function_words(code)))
        return keys - self._homographs

    def read(self, piece: bytes) -> tuple[Word, ...]:
        """Return the tokens of a piece from `split_pieces`."""
        if piece.isalpha() and len(piece) < LONG_PIECE:  # Most pieces are one word in ASCII.
            return (self._read_word(piece.decode()),)
        words: list[Word] = []
        for token in break_piece(piece.decode()):
            words += self._tokens[token]
        return tuple(words) or (GAP,)

    def _read_token(self, token: str) -> tuple[Word, ...]:
        if token.isalpha():
            return (self._read_word(token),)
        if token.isdigit():
            return (Word(Kind.GAP, token, token),)
        if is_emoji(token):
            return (Word(Kind.EMOJI, token, token, token, (token,)),)
        if not _LETTER_OR_DIGIT.search(token):
            if _SENTENCE_MARK.search(token):
                return (STOP,)
            return (COMMA,) if token.strip(_SILENT_MARKS) else ()
        if "-" in token or "_" in token:
            return self._read_compound(token)
        if "fr" in self.codes and token[:2].lower() == "n'" and len(token) > 2:
            return (*self._tokens[FRENCH_NE], *self._tokens[token[2:]])
        if initials := INITIALS.match(token):  # "U.S." is an acronym in any context.
            return (self._read_initials(initials[0].replace(".", "")),)
        return (self._read_word(self.spelling.strip_clitics(token)),)

    def _read_word(self, word: str) -> Word:
        """Return a single word, with any other readings that its neighbours may call for."""
        lower = self.spelling.lower(word)
        case = _case_of(word, lower)
        if negator := self.negation.read(lower, case):
            return negator
        if not (_is_word(lower) or lower in self.function_words):
            return Word(Kind.GAP, lower, lower, case=case)

        is_plural_acronym = word[-1] == "s" and len(word) > 2 and word[:-1].isupper()  # "GPUs"
        if is_plural_acronym and self.codes:  # With no language, words stay as written.
            return self._read_word(word[:-1])

        plain = self._as_plain_word(lower, self.spelling.lemma(word), case)
        if case == Case.UPPER and len(word) <= _LONGEST_ACRONYM:
            return self._as_acronym(plain)
        if plain.kind != Kind.CONTENT:
            return plain
        if case == Case.TITLE and len(word) <= _LONGEST_SHORT_WORD and word.isascii():
            return _as_name(plain)
        # A capital marks a name that needs no lemma only in English. German has one on every noun,
        # and many languages decline their names.
        if self.is_english:
            may_be_name = case == Case.TITLE and plain.lemma != lower
            return _with_readings(plain, Readings(_as_name(plain))) if may_be_name else plain
        if accented := self.spelling.lemma_with_accents(word):
            unaccented = self._as_plain_word(lower, accented, case)
            unaccented.parts = (self._as_plain_word(lower, plain.lemma, case),)
            return _with_readings(plain, Readings(unaccented=unaccented))
        return plain

    def _as_plain_word(self, lower: str, lemma: str, case: str) -> Word:
        """Return a word of the kind that the lists give it, taken for no name."""
        if lower in self._fillers:
            return Word(Kind.FILLER, lower, lower, lower, case=case)
        if lower in self.function_words:
            if lemma not in self.function_words or lower in self._homographs:
                lemma = lower
            return Word(Kind.FUNCTION, lower, lemma, lemma, case=case)
        if lemma in self.function_words:
            if not self.is_english:
                return Word(Kind.FUNCTION, lower, lemma, lemma, case=case)
            lemma = lower  # The English list has every form, so "cans" and "mining" are nouns.
        kind = Kind.LIGHT if lemma in self.light_words else Kind.CONTENT
        return Word(kind, lower, lemma, lemma, (lemma,), case)

    def _as_acronym(self, plain: Word) -> Word:
        """Return a short word in capitals as an acronym, unless its neighbours are shouted too."""
        if plain.kind == Kind.CONTENT:
            acronym = _as_name(plain)
        elif 1 < len(plain.written) <= _LONGEST_SHORT_WORD and plain.written not in _NO_ACRONYMS:
            acronym = self._read_initials(plain.written)
        else:
            return plain
        if acronym.terms == plain.terms:
            return plain
        return _with_readings(acronym, Readings(shouted=plain))

    def _read_initials(self, letters: str) -> Word:
        """Return an acronym. One that spells a function word has a key of its own, in capitals."""
        lower = letters.lower()
        key = lower.upper() if lower in self.function_words else lower
        return Word(Kind.CONTENT, lower, lower, key, (lower,), Case.UPPER)

    def _read_compound(self, token: str) -> tuple[Word, ...]:
        """Return one word for words that hyphens or underscores join, or else those words."""
        pieces = _JOINER.split(token)
        parts = tuple(word for piece in pieces[::2] for word in self._tokens[piece])
        if len(parts) != len(pieces[::2]) or len(parts) > _MOST_PARTS:
            return parts
        if any(part.kind == Kind.GAP and not _is_letter(part.written) for part in parts):
            return parts

        opening = "".join(map(_join, parts, pieces[1::2]))
        written = opening + parts[-1].written
        if written in self._fillers:
            return (Word(Kind.FILLER, written, written, written, case=parts[0].case),)
        if not _is_word(written) or all(part.kind == Kind.GAP for part in parts):
            return parts

        has_inflected_end = parts[-1].kind in (Kind.CONTENT, Kind.LIGHT)
        lemma = opening + parts[-1].lemma if has_inflected_end else written
        key = close_up(lemma)
        terms: tuple[str, ...] = (lemma,)
        if "_" not in written:
            if self.spelling.is_known(close_up(written)) and parts[-1].written not in PARTICLES:
                lemma = key = self.spelling.lemma(close_up(written))  # "wi-fi", "e-mails"
                terms = (lemma,)
            elif not self._is_set_compound(written, parts):
                terms = tuple(term for part in parts for term in part.terms)
        if key in self.function_words:  # "any-one", "there-fore"
            return parts
        return (Word(Kind.CONTENT, written, lemma, key, terms, parts[0].case, parts=parts),)

    def _is_set_compound(self, written: str, parts: tuple[Word, ...]) -> bool:
        """Return whether a hyphen surely makes one word. It may be a dash: "cold-rude staff"."""
        is_phrasal = "en" in self.codes and parts[-1].lemma in PARTICLES
        has_letter = bool(self.codes) and parts[0].kind == Kind.GAP  # "T-Mobile"
        return is_phrasal or has_letter or self.spelling.is_known(written)


def _join(part: Word, joiner: str) -> str:
    return part.written + joiner


def _as_name(word: Word) -> Word:
    terms = (word.written,)
    return Word(word.kind, word.written, word.lemma, word.key, terms, word.case, is_name=True)


def _with_readings(word: Word, readings: Readings) -> Word:
    """Give a word that was just made its other readings, and return it."""
    word.readings = readings
    word.needs_context = True
    return word


def _case_of(word: str, lower: str) -> str:
    if word.isupper():
        return Case.UPPER
    if word[:1].isupper():
        return Case.TITLE
    return Case.LOWER if lower[:1].isalpha() else Case.NONE


def _is_letter(token: str) -> bool:
    return len(token) == 1 and token.isalpha()


def holds_long_number(word: str) -> bool:
    """Return whether a word may be an account number, such as "DE89370400440532013000".

    A vocabulary is saved with its model, so it must hold none.
    """
    return sum(map(str.isdecimal, word)) >= _LEAST_ACCOUNT_DIGITS


def _is_word(token: str) -> bool:
    """Return whether a token in lower case is a word, and no number, code, particle or letter."""
    if token.isascii() and token.isalpha():
        return 1 < len(token) <= _LONGEST_WORD
    if not any(map(str.isalpha, token)) or len(token) > _LONGEST_WORD:
        return False
    if _ORDINAL_OR_CODE.fullmatch(token) or holds_long_number(token):
        return False
    if _JAPANESE_PARTICLE.fullmatch(token):
        return False
    return len(token) > 1 or bool(_WORD_OF_ONE_CHARACTER.match(token))
