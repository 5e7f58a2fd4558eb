"""Cut a text into tokens, in two steps.

The first is quick, and works on bytes: `split_pieces` cuts at spaces, and at the punctuation that
no word holds. Nearly every *piece* is one word or one mark. The second step, `break_piece`, takes
the addresses out of a piece and finds its words with ICU. It is slow, but it depends on nothing
outside the piece, so its result can be cached.
"""

import re
import unicodedata
from functools import cache

from icu4py.breakers import WordBreaker
from icu4py.locale import Locale

from sktopics._words.scripts import UNSPACED, word_character

# A piece of ASCII this long may be encoded data.
LONG_PIECE = 40

# Single letters with full stops between them, as in "U.S" and "U.S's".
INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z](?='s$|$)")

_LOCALE = Locale("en")  # ICU chooses its dictionaries by script, whatever the locale.

# Marks that end a sentence become "!", and those that end a clause ",". A question mark may be
# inside a link, so it is treated like a full stop.
_STOPS = b"\n\v\f\r:;|"
_COMMAS = b"()[]{}"
_SPACES = b'\t"*<>^`'
_PUNCTUATION_TABLE = bytes.maketrans(
    _STOPS + _COMMAS + _SPACES + b"?",
    b"!" * len(_STOPS) + b"," * len(_COMMAS) + b" " * len(_SPACES) + b".",
)

# A line end before a small letter only wraps a sentence, also in a quotation.
_WRAPPED_LINE = re.compile(rb"\n(?=[ >]*+[a-z])")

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

# In a piece of ASCII without any of these, the words are just runs of letters and digits.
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
_PLAIN_TOKEN = re.compile(r"[A-Za-z0-9]++(?:[-_][A-Za-z0-9]++)*+|[^A-Za-z0-9]++")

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
_TERM_WITH_SYMBOL = r"(?a:(?<![\w&])(?:[A-Z]{1,2}&[A-Z]\b|[Cc]\+\+|[CcF]#))"

# ICU leaves "end.Next" whole. This matches the words, and what parts them.
_PART_OF_JOINED_WORDS = re.compile(r"[^._:]++|.")

_OTHER_HYPHEN = re.compile("[\u2010\u2011]")

# Emoji are the symbols in the first range, and these older ones. Their tones of skin are dropped.
_EMOJI = re.compile(
    "[\U0001f1e6-\U0001f1ff\U0001f300-\U0001f3fa\U0001f400-\U0001f64f\U0001f680-\U0001f6ff"
    "\U0001f7e0-\U0001f7eb\U0001f900-\U0001faff\U0001f191-\U0001f19a"
    "\u231a\u231b\u23f0-\u23f3\u2600-\u2604\u260e\u2614\u2615\u261d\u2620\u2639\u263a\u2665"
    "\u267b\u267f\u26a0\u26a1\u26aa-\u26fd\u2705\u2708-\u270d\u2714\u2716\u2728\u2744\u274c\u274e"
    "\u2753-\u2757\u2763\u2764\u2b50\u2b55]"
)
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")

# An emoji as it stands in a text: a flag, or several that are joined, each with its modifiers.
_MODIFIED_EMOJI = f"{_EMOJI.pattern}(?:\ufe0f|{_SKIN_TONE.pattern})*+"
EMOJI_SEQUENCE = f"[\U0001f1e6-\U0001f1ff]{{2}}|{_MODIFIED_EMOJI}(?:\u200d.\ufe0f?)*+"


def split_pieces(text: str) -> list[bytes]:
    """Return the text's pieces, in UTF-8."""
    if not text.isascii():
        text = _QUOTE_IN_HEBREW_WORD.sub(_GERSHAYIM, text)
    raw = _WRAPPED_LINE.sub(b" ", text.encode("utf-8", "replace") + b" ")
    raw = raw.translate(_PUNCTUATION_TABLE)
    raw = raw.replace(b".!", b"!").replace(b"!!", b"!")  # One stop is enough, and quicker.
    raw = raw.replace(b"!", b" ! ").replace(b",", b" , ").replace(b". ", b" ! ")
    return raw.split()


def is_emoji(token: str) -> bool:
    """Return whether a token is an emoji, which may have several characters."""
    return bool(_EMOJI.match(token))


def break_piece(piece: str) -> list[str]:
    """Return the tokens of a piece of text between spaces, without addresses or encoded data.

    Words that hyphens or underscores join are one token. Tokens that are no words, such as numbers
    and runs of punctuation, may be among them.
    """
    if not piece.isascii():
        piece = _normalize(piece)
    elif _is_encoded_data(piece):
        return []
    elif not _NEEDS_RULES.search(piece):
        return _PLAIN_TOKEN.findall(piece)  # as ICU would, in a tenth of the time

    if _MAY_HOLD_ADDRESS.search(piece):
        piece = _ADDRESS.sub(" ", piece)
        piece = _HANDLE_IN_ANY_SCRIPT.sub(" ", piece)

    tokens = []
    # The pattern has a group, so `split` returns its matches too, at the odd positions.
    for position, part in enumerate(_whole_terms(piece.isascii()).split(piece)):
        is_hyphenated_clause = "-" in part and UNSPACED.search(part)
        if position % 2 == 1 and not is_hyphenated_clause:
            tokens.append(part)
        else:
            tokens += _break_with_icu(part)
    return tokens


@cache
def _whole_terms(is_ascii: bool) -> re.Pattern[str]:
    """Return a pattern for the terms that ICU would cut: those with symbols, and compounds."""
    character = "[A-Za-z0-9]" if is_ascii else word_character()  # The first is far quicker.
    part = f"{character}++(?:'{character}++)?+"
    compound = f"(?<!{character}){part}(?:[-_]{part})++"
    return re.compile(f"({_TERM_WITH_SYMBOL}|{compound})")


def _break_with_icu(text: str) -> list[str]:
    tokens = []
    for token in WordBreaker(text, _LOCALE):
        if token.isalnum() or token[0].isdigit() or INITIALS.match(token):
            tokens.append(token)
        else:
            tokens += _PART_OF_JOINED_WORDS.findall(token)
    return tokens


def _normalize(piece: str) -> str:
    """Return the piece in Unicode's form NFKC, with plain marks and nothing invisible."""
    piece = _INVISIBLE.sub("", piece)
    piece = _SKIN_TONE.sub("", piece)
    piece = _OTHER_HYPHEN.sub("-", piece)
    piece = _TRADE_MARK.sub(" ", piece)
    return unicodedata.normalize("NFKC", piece).replace("\u2019", "'")


def _is_encoded_data(piece: str) -> bool:
    """Return whether a piece of ASCII is long, and more than half of it is unreadable."""
    if len(piece) < LONG_PIECE:
        return False
    n_unreadable = len(_READABLE.sub("", piece))
    return n_unreadable > len(piece) / 2
