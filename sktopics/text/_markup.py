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
# Attributes must hold a "=", or "x<y and z>3" would be a tag.
_TAG = re.compile(r"</?([a-zA-Z][\w:-]*+)(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>|<[!?][a-zA-Z\[][^<>]*+>")
_INLINE = re.compile(r"[bius]|em|strong|font|mark|small|su[bp]|inf|wbr")
_BLOCKS = re.compile(r"p|div|h\d|blockquote|[uo]l|table|pre|hr|section|article|footer")
_FORUM_TAG = re.compile(
    r"\[/?(?:[bius]|url|quote|img|code|colou?r|size|font|list|spoiler|center)(?:[= ][^\[\]\n]*+)?]",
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
    name = (tag[1] or "").lower()
    if _INLINE.fullmatch(name):
        return ""
    return "\n\n" if _BLOCKS.fullmatch(name) else "\n" if name in ("br", "li", "tr") else " "


def check_text(text: Any, what: str = "A document") -> str:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a string; got {text!r:.80}. Use '' for a missing one.")
    return text


def check_texts(texts: Iterable[str], name: str = "texts") -> list[str]:
    """One string, or a table, would be iterated as its letters or its columns' names."""
    if isinstance(texts, str | bytes) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(f"{name} must be a list of strings, or one column of them.")
    return [check_text(text, f"Item {n} of {name}") for n, text in enumerate(texts)]
