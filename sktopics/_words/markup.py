"""Take out of a text what nobody reads as its words. Every pattern runs in linear time."""

import html
import re
from collections.abc import Iterable
from typing import Any

# A group that holds a lookahead is not made possessive, which Python 3.11.2 gets wrong.
_HIDDEN = re.compile(
    r"<(script|style|head|svg)\b[^<]*+(?:<(?!/?\1\b)[^<]*+)*</\1\s*>|<!--(?:(?!<!--).)*?-->",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(
    r"</?(?P<name>[a-zA-Z][\w:-]*+)(?:(?P<attributes>\s[^<>=]*+=[^<>]*+)|\s*+/?)>"
    r"|<!\[CDATA\[|]]>|<(?:!\[|![A-Z]{4}|!doctype|\?xml|\?php)[^<>]*+>"
)
_QUOTED_ATTRIBUTE = re.compile(r"\s++[\w:.@-]++\s*+=\s*+(?:3D|\\)?[\"'\u201c\u201d]")
_ATTRIBUTE = re.compile(
    r"""(?<!\S)(?:[\w:.@-]++ ?= ?(?:"[^"]*+"|'[^']*+')|[a-zA-Z][\w:-]++ ?= ?\S*+)"""
)
_BARE_ATTRIBUTE = re.compile(
    r"(?i)/|\w+-[\w-]+|allowfullscreen|async|autoplay|border|checked|controls|defer|disabled|"
    r"download|hidden|itemscope|loop|multiple|muted|noshade|nowrap|readonly|required|selected"
)
_INLINE = re.compile(r"[bius]|em|strong|font|mark|small|su[bp]|inf|wbr")
_BLOCKS = re.compile(r"p|div|h\d|blockquote|[uo]l|table|pre|hr|section|article|footer")
_FORUM_TAG = re.compile(
    r"\[/?(?:[bius]|url|quote|img|code|colou?r|size|font|list|spoiler|center)"
    r"(?:(?: \w++)?=[^\[\]\n]*+)?]",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)?#?\w{1,32};")
_LINK = re.compile(r"://[!#-;=?-~]*+")
_SCHEME = re.compile(r"(?i)(?:https?|ftp|file)$")
_OTHER_LINK = re.compile(r"(?:mailto:|data:\w++/)[!#-;=?-~]*+")
_TEX_COMMAND = re.compile(r"\\[a-z]++(?=\{)")
_ATTACHMENT = re.compile(
    r"\n(?:begin [0-7]{3} .*\n)?(?:M[ -`]{60}\n){2,}+(?:[ -M][ -`]{0,60}\n[ `]?\nend)?"  # uuencode
    r"|\n(?:[A-Za-z0-9+/]{60,76}\n){2,}+(?:[A-Za-z0-9+/]++={0,2}$)?"  # base64
    r"|\n-----(?:BEGIN|END) [A-Z ]++-----",
    re.MULTILINE,
)


def strip_markup(text: str) -> str:
    """Return `text` without tags, links and attachments. A block of HTML ends its line."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _strip_tags(text)
    if "&" in text:  # Exports often escape their markup, some of them twice.
        text = _strip_tags(_ENTITY.sub(lambda m: html.unescape(html.unescape(m[0])), text))
    if "[" in text:
        text = _FORUM_TAG.sub(" ", text)
    if "://" in text:
        *starts, rest = _LINK.split(text)
        text = " ".join([*(start[:-5] + _SCHEME.sub("", start[-5:]) for start in starts), rest])
    if "mailto:" in text or ";base64," in text:
        text = _OTHER_LINK.sub(" ", text)
    if "\\" in text:
        text = _TEX_COMMAND.sub(" ", text)
    return _ATTACHMENT.sub("\n", f"\n{text}\n").strip() if "\n" in text else text


def _strip_tags(text: str) -> str:
    return _TAG.sub(_gap, _HIDDEN.sub(" ", text)) if "<" in text else text


def _gap(tag: re.Match[str]) -> str:
    if tag["attributes"] and not _are_attributes(tag["attributes"]):
        return tag[0]
    name = (tag["name"] or "").lower()
    if _INLINE.fullmatch(name):
        return ""
    return "\n\n" if _BLOCKS.fullmatch(name) else "\n" if name in ("br", "li", "tr") else " "


def _are_attributes(text: str) -> bool:
    """Tell a tag's inside from the words between two comparisons, as in "x<y, p=0.03 and z>3"."""
    if _QUOTED_ATTRIBUTE.match(text):
        return True
    rest, n_attributes = _ATTRIBUTE.subn(" ", text)
    n_other_words = sum(not _BARE_ATTRIBUTE.fullmatch(word) for word in rest.split())
    return n_other_words < n_attributes


def check_text(text: Any, what: str = "A document") -> str:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a string; got {text!r:.80}. Use '' for a missing one.")
    return text


def check_texts(texts: Iterable[str], name: str = "texts") -> list[str]:
    """One string, or a table, would be iterated as its letters or its columns' names."""
    if isinstance(texts, str | bytes) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(f"{name} must be a list of strings, or one column of them.")
    return [check_text(text, f"Item {n} of {name}") for n, text in enumerate(texts)]
