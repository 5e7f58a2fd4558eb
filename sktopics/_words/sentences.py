"""Find where the sentences and the list items of a text end, in any script.

ICU's sentence breaker expects edited prose. It ends a sentence at every line end and after "Dr.",
and never before a small letter. So it reads a copy of the text, of the same length, in which the
doubtful characters are replaced by ones that it cannot mistake.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from icu4py.breakers import SentenceBreaker

from sktopics._words.languages import function_words

# What stands in the copy for a full stop that ends a sentence, and for one that does not.
_END = "!"
_NO_END = "_"

# These stand before what they belong to, and so end no sentence.
_LEADING_ABBREVIATIONS = frozenset(
    "approx appx bzw ca capt cf dr dra e.g eg esp evtl excl fig frl ggf hr i.e ie incl inkl "
    "mlle mme mr mrs ms mt p.ej p.ex prof rev sig sr sra srta st v.s viz vs z.b zzgl".split()
)

# These end none before a number, as in "order no. 5".
_ABBREVIATIONS_BEFORE_NUMBERS = frozenset("art ext no nos nr núm ref tel ver vol".split())

# These end one only before a capital, as do single letters and forms such as "p.m."
_TRAILING_ABBREVIATIONS = frozenset(
    "acct apr apt aug ave avg co corp dec dept etc feb fri ft hrs inc intl jan jr jul jun lbs ltd "
    "mar max min mins misc mon nov oct oz pls qty rd sec sep sept thu thurs tue tues usw "
    "wed yr yrs".split()
)

# A capital letter after one of these is its name, and not a person's initial.
_LETTERED_THING = re.compile(
    r"\b(?:block|building|class|concourse|gate|hall|level|option|pier|plan|row|terminal|type|"
    r"vitamin|zone) $",
    re.IGNORECASE,
)
_LONGEST_LETTERED_THING = len("concourse ")

# These languages write an ordinal number with a full stop, as in "am 3. Mai".
_DOTTED_ORDINAL_LANGUAGES = {"cs", "da", "de", "et", "fi", "hu", "nb", "pl", "sk", "sl", "tr"}
_MOST_ORDINAL_DIGITS = 2

# A full stop with the word before it and the word after it. A space must follow it, unless the next
# word has a capital and then small letters, as in "We left.Then it rained".
_FULL_STOP = re.compile(
    r"""
    (?<![\w.]) (?P<before> (?:\w++\.)* \w*+ ) \.
    (?=
        ["'\u2019\u201d)\]]{0,3}+
        (?: \s{1,20}+ | (?<=[a-z]{2}\.) (?=[A-Z][a-z]) (?![\w.]{0,60}@) )  # no e-mail address
        (?P<after>\w*+)
    )
    """,
    re.VERBOSE,
)

# A semicolon and the last dot of an ellipsis end a sentence too.
_OTHER_END = re.compile(r"[;\u061b](?=\s)|[\uff1b\u2026]|(?<=\.)\.(?![./\\])")

_MARKER_AT_LINE_START = re.compile(
    r"^[ \t>]*+(?:[-*+\u2013\u2014]|\(?\d{1,2}[.)]|\(?[a-z]\))[ \t]++", re.MULTILINE
)
_BULLET = re.compile("[\u2022\u2023\u25aa\u25cf\u25e6] ?")
# Within a line, numbers mark a list only if the text has a 1 and a 2 of this form.
_NUMBER_IN_LINE = re.compile(r"(?<!\S)\(?(?P<number>\d)[.)](?= )")

# A line that ends in a colon, in a comma or in one of these words, goes on in the next.
_UNFINISHED_LINE = re.compile(
    r"(?:\b(?:a|an|and|are|at|because|but|by|for|from|had|has|have|I|is|my|of|or|our|than|the|to|"
    r"very|was|were|with|your)|[:,])$"
)
_LONGEST_UNFINISHED_END = len(" because")

# Prose is wrapped where a line of at least this many characters is followed by a small letter.
_LEAST_WRAPPED_LENGTH = 30
_END_OF_PROSE = re.compile(r"[.!?](?:\s|$)")
_PARAGRAPH = re.compile(r"[^\n]++(?:\n[^\n]++)++")

_SURROGATE = re.compile("[\ud800-\udfff]")  # ICU takes no lone one.


def find_sentences(text: str, codes: Collection[str]) -> Iterator[str]:
    """Yield the sentences and list items of a text in the languages `codes`.

    Only the spaces between them and the markers of lists are lost.
    """
    copy = _SURROGATE.sub(" ", text).replace("\r\n", " \n").replace("\r", "\n")
    copy = _blank_markers(copy)
    if "\n" in copy:
        copy = _PARAGRAPH.sub(_unwrap, copy)
    copy = _OTHER_END.sub(_END, copy)
    if "." in copy:
        copy = _FULL_STOP.sub(lambda stop: stop["before"] + _read_stop(stop, codes), copy)

    # ICU's own offsets count UTF-16 units, and Python counts characters.
    start = 0
    for sentence in SentenceBreaker(copy, "en"):
        first = start + len(sentence) - len(sentence.lstrip())
        last = start + len(sentence.rstrip())
        if first < last:
            yield text[first:last]
        start += len(sentence)


def _blank_markers(text: str) -> str:
    """Return the text with line ends in place of each marker of a list, so that it starts anew."""

    def line_ends(marker: re.Match[str]) -> str:
        return "\n" * len(marker[0])

    if {"1", "2"} <= set(_NUMBER_IN_LINE.findall(text)) and _opens_a_list(text):
        text = _NUMBER_IN_LINE.sub(line_ends, text)
    return _BULLET.sub(line_ends, _MARKER_AT_LINE_START.sub(line_ends, text))


def _opens_a_list(text: str) -> bool:
    """Return whether the first number is a 1, and not the end of a name such as "Gate 1."."""
    first = _NUMBER_IN_LINE.search(text)
    assert first is not None
    follows_word = text[: first.start()].rstrip(" ")[-1:].isalpha()
    return first["number"] == "1" and not (follows_word and first[0].endswith("."))


def _unwrap(paragraph: re.Match[str]) -> str:
    """Return a run of lines with a space in place of each line end that lies inside a sentence."""
    is_prose = bool(_END_OF_PROSE.search(paragraph[0]))
    lines = paragraph[0].split("\n")
    parts = []
    for line, following in pairwise(lines):
        is_unfinished = _UNFINISHED_LINE.search(line.rstrip()[-_LONGEST_UNFINISHED_END:])
        is_full = is_prose and len(line) >= _LEAST_WRAPPED_LENGTH
        goes_on = is_unfinished or (is_full and following.lstrip(" >")[:1].islower())
        parts += [line, " " if goes_on else "\n"]
    return "".join([*parts, lines[-1]])


def _read_stop(stop: re.Match[str], codes: Collection[str]) -> str:
    """Return what to put in place of a full stop."""
    before = stop["before"]
    after = stop["after"]
    word = before.lower()
    if word in _LEADING_ABBREVIATIONS:
        return _NO_END
    if word in _ABBREVIATIONS_BEFORE_NUMBERS and after[:1].isdigit():
        return _NO_END
    if word.isdigit():
        may_be_ordinal = len(word) <= _MOST_ORDINAL_DIGITS
        return _NO_END if may_be_ordinal and _DOTTED_ORDINAL_LANGUAGES & set(codes) else _END

    is_letters = all(len(part) == 1 and part.lower() != part.upper() for part in word.split("."))
    if is_letters and before.isupper() and before != "I":
        return _END if _ends_after_initials(stop, codes) else _NO_END
    if (is_letters and word != "i") or word in _TRAILING_ABBREVIATIONS:
        return _END if after[:1].isupper() else _NO_END
    return _END


def _ends_after_initials(stop: re.Match[str], codes: Collection[str]) -> bool:
    """Return whether a sentence ends after capitals such as "J." or "U.S."."""
    start = stop.start()
    if _LETTERED_THING.search(stop.string, max(start - _LONGEST_LETTERED_THING, 0), start):
        return True
    after = stop["after"]
    is_function_word = any(after.lower() in function_words(code) for code in codes)
    return after.istitle() and len(after) > 1 and is_function_word
