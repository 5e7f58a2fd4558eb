"""One token of a text, with all that the word rules know of it."""

from dataclasses import dataclass
from typing import NamedTuple


class Kind:
    """What a token is. An `Enum` would take several times as long to look up, for every token."""

    CONTENT = "content"  # may name a subject
    LIGHT = "light"  # such as "get" and "thing"
    FUNCTION = "function"  # such as "the" and "of"
    NEGATOR = "negator"  # such as "not", where it has nothing to attach to
    EMOJI = "emoji"
    FILLER = "filler"  # such as "um"
    IGNORED = "ignored"  # one of the user's stop words
    GAP = "gap"  # a number, a code or a single letter, which is no word but parts two words
    COMMA = "comma"  # ends a clause
    STOP = "stop"  # ends a sentence or a line
    SEVERAL = "several"  # a piece such as "and/or", which gives way to its `parts`


class Case:
    """How a word was written."""

    LOWER = "lower"  # also in a script without capitals
    TITLE = "title"
    UPPER = "upper"
    NONE = "none"  # for a token without letters


@dataclass(eq=False, slots=True)
class Word:
    """A token. One object stands for all the places where it reads alike, and must not be changed.

    Words are compared by identity, which is quick. Equal words may still be different objects.
    """

    kind: str
    written: str = ""
    """As it was written, in lower case and without clitics: "wi-fi", "not working"."""
    lemma: str = ""
    """Its dictionary form: "wifi", "not work"."""
    key: str = ""
    """What all spellings of its term share. A key has no space: "wifi", "not_work"."""
    terms: tuple[str, ...] = ()
    """What it counts as if no corpus says otherwise, which is nothing for a function word."""
    case: str = Case.NONE
    is_name: bool = False
    """Whether its capitals mark a name or an acronym, which is not a form of its lemma."""
    is_kept: bool = False
    """Whether it is one of the user's `keep_words`."""
    parts: tuple["Word", ...] = ()
    """What counts in its place if it is rare, such as the words of a compound or a negation."""
    readings: "Readings | None" = None
    """Its other readings, if its neighbours decide what it is."""
    needs_context: bool = False
    """Whether any rule must look at its neighbours."""


class Readings(NamedTuple):
    """What a token is in some contexts. None means that such a context makes no difference."""

    as_name: Word | None = None
    """Inside a sentence, where a capital marks a name: "Windows" stays "windows"."""
    shouted: Word | None = None
    """Among words in capitals, where "WHO" is no acronym."""
    unaccented: Word | None = None
    """In a text that has no accent at all, where Spanish "numero" is "número"."""


GAP = Word(Kind.GAP)
COMMA = Word(Kind.COMMA)
STOP = Word(Kind.STOP)


def close_up(term: str) -> str:
    """Return a term without hyphens, underscores and spaces, which writers use as they please."""
    return term.replace("-", "").replace("_", "").replace(" ", "")
