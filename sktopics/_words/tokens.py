"""Cut a text into tokens, in two steps.

The first is quick, and works on bytes: it replaces by spaces the punctuation that no word holds, so
that `bytes.split` gives *pieces*. Nearly every piece is one word. The second step, `break_piece`,
takes the addresses out of a piece and finds its words with ICU. It is slow, but it depends on
nothing outside the piece, so its result can be cached.
"""

import re
import unicodedata

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

# A piece of ASCII this long may be encoded data.
LONG_PIECE = 40

# Single letters with full stops between them, as in "U.S" and "U.S's".
INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z](?='s$|$)")

_LOCALE = Locale("en")  # ICU chooses its dictionaries by script, whatever the locale.

# These become spaces. A question mark may be inside a link, so it is treated like a full stop.
_SEPARATORS = b'\t\n\v\f\r!,:;"()[]{}<>*|^`'
_BLANKING_TABLE = bytes.maketrans(_SEPARATORS + b"?", b" " * len(_SEPARATORS) + b".")

# Between two Hebrew letters, a quotation mark is typed for the gershayim, which marks an acronym.
_QUOTE_IN_HEBREW_WORD = re.compile('"(?<=[\u05d0-\u05ea].)(?=[\u05d0-\u05ea])')
_GERSHAYIM = "\u05f4"

_INVISIBLE = re.compile(
    "["
    "\xad"  # the soft hyphen
    "\u200e\u200f\u202a-\u202e"  # marks of the direction of writing
    "\u2060-\u2069"  # the word joiner, invisible operators and isolates
    "\ufe00-\ufe0f"  # variation selectors
    "\ufeff"  # the byte-order mark
    "]"
)

# The signs of service marks and trade marks, which NFKC would spell out as "SM" and "TM".
_TRADE_MARK = re.compile("[\u2120\u2122]")

# What encoded data seldom has: a run of small letters, or nothing but capitals and separators.
_READABLE = re.compile(r"[a-z]{4,}|^[A-Z,;/|-]+$")

# In a piece of ASCII without any of these, the words are just the runs of letters and digits.
_NEEDS_RULES = re.compile(
    r"""
    @                   # an e-mail address or a handle
    | [A-Za-z][&+\#]    # R&D, C++, C#
    | [A-Za-z]['.:]\w   # don't, U.S, example.org
    | \d[.,]\d.*[A-Za-z]  # 3.5mm
    | u/                # a user's name on Reddit
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]{2,}")

# A quick test, without which a piece holds no address.
_MAY_HOLD_ADDRESS = re.compile(r"[@/]|[.:]\w")
_ADDRESS = re.compile(
    r"""
    (?<![\w.+-])
    (?:
        [\w.+-]*+ @ [\w.-]++                 # an e-mail address or a handle
        | /?u/[\w-]++                        # a user's name on Reddit
        | (?: 10\.\d{4,9}/ | www\. ) [!-~]++ # a DOI, or a link that opens with "www"
        | (?:[a-z0-9-]++\.){1,8}             # a host, with a common ending or with a path
          (?: (?:com|org|net|edu|gov|mil|info|io|uk|de|fr|ca|au|cn|jp|ru|br|eu|nl)\b | [a-z]{2,6}/ )
          [!-~]*+
    )
    """,
    re.ASCII | re.VERBOSE,
)
_HANDLE_IN_ANY_SCRIPT = re.compile(r"@[\w-]{1,30}+")

# Terms that ICU would cut to single letters: R&D, AT&T, C++, C# and F#.
_TERM_WITH_SYMBOL = re.compile(r"(?<![\w&])([A-Z]{1,2}&[A-Z]\b|[Cc]\+\+|[CcF]#)", re.ASCII)

# ICU leaves "end.Next" and "file_name" whole. This matches their parts.
_PART_OF_JOINED_WORDS = re.compile(r"[^._:]{2,}")


def to_padded_bytes(text: str) -> bytes:
    """Return the text in UTF-8 with a space at each end, so that every piece lies between two."""
    if not text.isascii():
        text = _QUOTE_IN_HEBREW_WORD.sub(_GERSHAYIM, text)
    return b" %b " % text.encode("utf-8", "replace")


def blank_punctuation(text: bytes) -> bytes:
    """Replace separators, and full stops before a space, by spaces. Every position is kept."""
    return text.translate(_BLANKING_TABLE).replace(b". ", b"  ")


def break_piece(piece: str) -> list[str]:
    """Return the tokens of a piece of text between spaces, without addresses or encoded data.

    Tokens that are no words, such as numbers and runs of punctuation, may be among them.
    """
    if not piece.isascii():
        piece = _normalize(piece)
    elif _is_encoded_data(piece):
        return []
    elif not _NEEDS_RULES.search(piece):
        return _PLAIN_WORD.findall(piece)  # as ICU would, in a tenth of the time

    if _MAY_HOLD_ADDRESS.search(piece):
        piece = _ADDRESS.sub(" ", piece)
        piece = _HANDLE_IN_ANY_SCRIPT.sub(" ", piece)

    tokens = []
    # The pattern has a group, so `split` returns its matches too, at the odd positions.
    for position, part in enumerate(_TERM_WITH_SYMBOL.split(piece)):
        found = [part] if position % 2 == 1 else WordBreaker(part, _LOCALE)
        for token in found:
            if token.isalnum() or token[0].isdigit() or INITIALS.match(token):
                tokens.append(token)
            else:
                tokens += _PART_OF_JOINED_WORDS.findall(token)
    return tokens


def _normalize(piece: str) -> str:
    """Return the piece in Unicode's form NFKC, with plain apostrophes and nothing invisible."""
    piece = _INVISIBLE.sub("", piece)
    piece = _TRADE_MARK.sub(" ", piece)
    return unicodedata.normalize("NFKC", piece).replace("\u2019", "'")


def _is_encoded_data(piece: str) -> bool:
    """Return whether a piece of ASCII is long, and more than half of it is unreadable."""
    if len(piece) < LONG_PIECE:
        return False
    n_unreadable = len(_READABLE.sub("", piece))
    return n_unreadable > len(piece) / 2
