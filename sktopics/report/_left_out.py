"""List the boilerplate that a model ignores."""

from collections.abc import Mapping, Sequence
from typing import Any

from sktopics._analysis.arguments import shorten
from sktopics._estimators.wrappers import ModelParts
from sktopics._words.lines import Boilerplate, stored_digest
from sktopics._words.markup import strip_markup
from sktopics.report._masks import Masks

_MOST_LINES = 200
_SEARCHED_TEXTS = 20_000


def describe_boilerplate(
    parts: ModelParts, texts: Sequence[Any] | None, is_quoted: bool, masks: Masks
) -> dict[str, Any] | None:
    """Return the lines that the model ignores, with their training documents if it knows them.

    A loaded model has only digests, so it shows the lines that these texts hold.
    """
    lines = getattr(getattr(parts.vectorizer, "analyzer", None), "boilerplate", None)
    if lines is None or not len(lines):
        return None
    counts = lines if isinstance(lines, Mapping) else dict.fromkeys(lines)
    if not is_quoted:
        return {"count": len(counts), "lines": []}
    found = _find_lines(counts, texts) if texts and any(map(stored_digest, counts)) else {}
    shown = []
    for line, n_documents in counts.items():
        digest = stored_digest(line)
        if written := found.get(digest) if digest else line:
            shown.append((shorten(masks.text(" ".join(written.split())), 200), n_documents))
    return {"count": len(counts), "lines": shown[:_MOST_LINES]}


def _find_lines(lines: Mapping[str, Any], texts: Sequence[Any]) -> dict[str, str]:
    """Return the boilerplate as the texts spell it, by digest."""
    boilerplate = Boilerplate.of(lines)
    found: dict[str, str] = {}
    for text in texts[:: len(texts) // _SEARCHED_TEXTS + 1]:
        found = boilerplate.split(strip_markup(str(text)))[1] | found
        if len(found) == len(boilerplate.digests):
            break
    return found
