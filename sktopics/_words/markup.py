"""Check that texts are strings, and strip what nobody reads as their words.

That is HTML and forum tags, links, TeX commands and encoded attachments.

Every pattern runs in linear time. To that end most repeats are possessive (``*+``, ``++``), so that
they never give back what they have matched. A group that holds a lookahead is not made possessive,
which Python 3.11.2 gets wrong.
"""

import html
import re
from collections.abc import Iterable
from typing import Any

# What a browser does not show.
_HIDDEN = re.compile(
    r"""
    <(script|style|head|svg)\b           # one of these elements,
    [^<]*+ (?: <(?!/?\1\b) [^<]*+ )*     # all up to the next tag of the same name,
    </\1\s*>                             # which must close it
    | <!-- (?:(?!<!--).)*? -->           # a comment
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_TAG = re.compile(
    r"""
    </? (?P<name>[a-zA-Z][\w:-]*+)       # a tag, with
    (?:
        (?P<attributes> \s [^<>=]*+ = [^<>]*+ )  # what may be attributes,
        | \s*+ /?                        # or with none
    ) >
    | <!\[CDATA\[ | ]]>                  # the marks around XML's character data
    | <(?: !\[ | ![A-Z]{4} | !doctype | \?xml | \?php ) [^<>]*+ >  # a declaration
    """,
    re.VERBOSE,
)

# An attribute up to its opening quotation mark. Mail writes "=" as "=3D", and JSON escapes quotes.
_QUOTED_ATTRIBUTE = re.compile(r"\s++[\w:.@-]++\s*+=\s*+(?:3D|\\)?[\"'\u201c\u201d]")
_ATTRIBUTE = re.compile(
    r"""
    (?<!\S)
    (?:
        [\w:.@-]++ [ ]?=[ ]? (?: "[^"]*+" | '[^']*+' )  # with quotation marks
        | [a-zA-Z][\w:-]++ [ ]?=[ ]? \S*+  # without, but not with a name of one letter: "p=0.03"
    )
    """,
    re.VERBOSE,
)
_ATTRIBUTE_WITHOUT_VALUE = re.compile(
    r"/|\w+-[\w-]+|allowfullscreen|async|autoplay|border|checked|controls|defer|disabled|"
    r"download|hidden|itemscope|loop|multiple|muted|noshade|nowrap|readonly|required|selected",
    re.IGNORECASE,
)

# These may stand inside a word, as in "<b>S</b>hip".
_INLINE_ELEMENT = re.compile(r"[bius]|em|strong|font|mark|small|su[bp]|inf|wbr")
_BLOCK_ELEMENT = re.compile(r"p|div|h\d|blockquote|[uo]l|table|pre|hr|section|article|footer")
_LINE_ELEMENTS = ("br", "li", "tr")

_FORUM_TAG = re.compile(
    r"\[/?(?:[bius]|url|quote|img|code|colou?r|size|font|list|spoiler|center)"
    r"(?:(?: \w++)?=[^\[\]\n]*+)?]",  # perhaps with a value: "[size=2]", "[quote author=ann]"
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)?#?\w{1,32};")
ENTITY_FILLER = "\0"

# Printable ASCII, except the quotation mark and the angle brackets that may enclose a link.
_LINK_CHARACTER = "[!#-;=?-~]"
_LINK_AFTER_SCHEME = re.compile(f"://{_LINK_CHARACTER}*+")
_SCHEME = re.compile(r"(?:https?|ftp|file)$", re.IGNORECASE)
_LONGEST_SCHEME = len("https")
_MAIL_OR_DATA_LINK = re.compile(rf"(?:mailto:|data:\w++/){_LINK_CHARACTER}*+")

# A command's name before its argument, as in "\emph{word}".
_TEX_COMMAND = re.compile(r"\\[a-z]++(?=\{)")

_UUENCODED = (
    r"\n(?:begin [0-7]{3} .*\n)?"  # the file's mode and name
    r"(?:M[ -`]{60}\n){2,}+"  # full lines
    r"(?:[ -M][ -`]{0,60}\n[ `]?\nend)?"  # a shorter line, an empty one, and the end
)
_BASE64 = (
    r"\n(?:[A-Za-z0-9+/]{60,76}\n){2,}+"  # full lines
    r"(?:[A-Za-z0-9+/]++={0,2}$)?"  # a shorter line
)
_KEY_DELIMITER = r"\n-----(?:BEGIN|END) [A-Z ]++-----"  # around a PGP signature or a certificate
_ATTACHMENT = re.compile(f"{_UUENCODED}|{_BASE64}|{_KEY_DELIMITER}", re.MULTILINE)


def check_text(text: Any, what: str = "A document") -> str:
    """Return `text`, or raise a `TypeError` that calls it `what` if it is no string."""
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a string; got {text!r:.80}. Use '' for a missing one.")
    return text


def check_texts(texts: Iterable[str], name: str = "texts") -> list[str]:
    """Return the texts as a list, or raise a `TypeError` that calls them `name`.

    One string is refused, and so is a table: iterating would give letters, or the columns' names.
    """
    is_table = len(getattr(texts, "shape", ())) > 1
    if isinstance(texts, str | bytes) or is_table:
        raise TypeError(f"{name} must be a list of strings, or one column of them.")
    return [check_text(text, f"Item {position} of {name}") for position, text in enumerate(texts)]


def strip_markup(text: str) -> str:
    r"""Return `text` without tags, links and attachments, and with "\n" for every line end.

    Each pattern is tried only if a quick search finds something that it needs.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _strip_tags(text)
    if "&" in text:  # Exports often escape their markup.
        text = _strip_tags(_ENTITY.sub(_unescape, text))
    if "[" in text:
        text = _FORUM_TAG.sub(" ", text)
    if "://" in text:
        text = _strip_links(text)
    if "mailto:" in text or ";base64," in text:
        text = _MAIL_OR_DATA_LINK.sub(" ", text)
    if "\\" in text:
        text = _TEX_COMMAND.sub(" ", text)
    if "\n" in text:
        text = _ATTACHMENT.sub("\n", f"\n{text}\n").strip()
    return text


def blank_markup(text: str) -> str:
    """Return a text of the same length, with spaces for its tags and links, and entities decoded.

    `ENTITY_FILLER` follows an entity's character, to make up its length.
    """

    def spaces(match: re.Match[str]) -> str:
        return " " * len(match[0])

    def blank_tag(tag: re.Match[str]) -> str:
        return tag[0] if _replace_tag(tag) == tag[0] else spaces(tag)

    def decode(entity: re.Match[str]) -> str:
        return _unescape(entity).ljust(len(entity[0]), ENTITY_FILLER)

    text = _TAG.sub(blank_tag, _HIDDEN.sub(spaces, text))
    text = _FORUM_TAG.sub(spaces, _ENTITY.sub(decode, text))
    return _LINK_AFTER_SCHEME.sub(spaces, text)


def _unescape(entity: re.Match[str]) -> str:
    """Return an entity's character, also where an export escaped it twice, as in "&amp;nbsp;"."""
    return html.unescape(html.unescape(entity[0]))


def _strip_links(text: str) -> str:
    """Replace each link by a space.

    A search for "://" is far quicker than one for the schemes. So the text is cut there, and the
    scheme is then taken off the end of the part before each cut.
    """
    *before_links, rest = _LINK_AFTER_SCHEME.split(text)
    kept = []
    for part in before_links:
        kept.append(part[:-_LONGEST_SCHEME] + _SCHEME.sub("", part[-_LONGEST_SCHEME:]))
    return " ".join([*kept, rest])


def _strip_tags(text: str) -> str:
    if "<" not in text:
        return text
    return _TAG.sub(_replace_tag, _HIDDEN.sub(" ", text))


def _replace_tag(tag: re.Match[str]) -> str:
    """Return the white space that a browser would show for a tag, or the match if it is no tag."""
    if tag["attributes"] and not _are_attributes(tag["attributes"]):
        return tag[0]
    name = (tag["name"] or "").lower()
    if _INLINE_ELEMENT.fullmatch(name):
        return ""
    if _BLOCK_ELEMENT.fullmatch(name):
        return "\n\n"
    if name in _LINE_ELEMENTS:
        return "\n"
    return " "


def _are_attributes(text: str) -> bool:
    """Return whether the text after a tag's name is attributes, and not a sentence's words.

    Words may lie between two comparisons, as in "x<y, p=0.03 and z>3". The text is attributes if it
    opens with a quoted one, or has more of them than other words.
    """
    if _QUOTED_ATTRIBUTE.match(text):
        return True
    rest, n_attributes = _ATTRIBUTE.subn(" ", text)
    other_words = [word for word in rest.split() if not _ATTRIBUTE_WITHOUT_VALUE.fullmatch(word)]
    return len(other_words) < n_attributes
