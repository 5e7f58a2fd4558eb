"""Shorten long labels, such as ids and groups, without making different ones look the same."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

# Characters that are shown before the first one at which two labels differ.
_CONTEXT_LENGTH = 4


def abbreviate(values: Iterable[Any], limit: int) -> list[str]:
    """Return the values as texts of about `limit` characters, which differ if the values do.

    A long text keeps its start and its end. Texts that share both show the place where they begin
    to differ in place of their end.
    """
    texts = [str(value) for value in values]
    start_length = limit // 2
    end_length = (limit - 1) // 2

    short_forms = {}
    for text in texts:
        if len(text) <= limit:
            short_forms[text] = text
        else:
            short_forms[text] = f"{text[:start_length]}…{text[-end_length:]}"

    texts_by_form = defaultdict(list)
    for text, form in short_forms.items():
        texts_by_form[form].append(text)
    for alike in texts_by_form.values():
        if len(alike) > 1:
            forms = _show_difference(alike, start_length, end_length)
            short_forms.update(zip(alike, forms, strict=True))
    return [short_forms[text] for text in texts]


def _show_difference(texts: list[str], start_length: int, middle_length: int) -> list[str]:
    """Return each text's start and the part where the texts diverge, numbered if need be."""
    first = max(_common_prefix_length(texts) - _CONTEXT_LENGTH, start_length)
    forms = [f"{text[:start_length]}…{text[first : first + middle_length]}…" for text in texts]
    if len(set(forms)) == len(texts):
        return forms
    return [f"{form} ({number})" for number, form in enumerate(forms, start=1)]


def _common_prefix_length(texts: list[str]) -> int:
    """Return the number of characters that all the texts share at their start."""
    for position, characters in enumerate(zip(*texts, strict=False)):
        if len(set(characters)) > 1:
            return position
    return min(map(len, texts))


def shorten(value: Any, limit: int = 80) -> str:
    """Return `value` as text of at most `limit` characters."""
    text = str(value)
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…"
