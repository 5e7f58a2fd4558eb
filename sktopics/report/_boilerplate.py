"""List the boilerplate that a model ignores."""

from collections.abc import Mapping, Sequence
from typing import Any

from sktopics._analysis.abbreviations import shorten
from sktopics._estimators.counting import analyzer_of
from sktopics._estimators.parts import ModelParts
from sktopics._words.lines import Boilerplate, stored_digest
from sktopics._words.markup import strip_markup
from sktopics.report._masks import Masks

# These two bound the size of the page.
_MAX_LINES = 200
_LINE_LENGTH = 200
# At most about so many texts, spread evenly over the corpus, are searched for the lines.
_MAX_SEARCHED_TEXTS = 20_000


def describe_boilerplate(
    parts: ModelParts, texts: Sequence[Any] | None, masks: Masks, *, may_quote: bool
) -> dict[str, Any] | None:
    """Return the `count` of lines that the model ignores and the `lines` to show, or None.

    Each line comes with its number of training documents, if the model knows that. A loaded model
    has only digests of its lines, so it shows those that occur in `texts`.
    """
    boilerplate = getattr(analyzer_of(parts.vectorizer), "boilerplate", None)
    if boilerplate is None or len(boilerplate) == 0:
        return None
    counts = boilerplate if isinstance(boilerplate, Mapping) else dict.fromkeys(boilerplate)
    if not may_quote:
        return {"count": len(counts), "lines": []}

    lines_by_digest = {}
    if texts and any(map(stored_digest, counts)):
        lines_by_digest = _find_lines(Boilerplate.of(counts), texts)
    shown = []
    for stored, n_documents in counts.items():
        digest = stored_digest(stored)
        line = lines_by_digest.get(digest) if digest else stored
        if line:
            masked = masks.mask_text(" ".join(line.split()))
            shown.append((shorten(masked, _LINE_LENGTH), n_documents))
    return {"count": len(counts), "lines": shown[:_MAX_LINES]}


def _find_lines(boilerplate: Boilerplate, texts: Sequence[Any]) -> dict[str, str]:
    """Return the lines of boilerplate, by digest, as the first text that holds each spells it."""
    step = len(texts) // _MAX_SEARCHED_TEXTS + 1
    found: dict[str, str] = {}
    for text in texts[::step]:
        _, removed = boilerplate.split(strip_markup(str(text)))
        for digest, line in removed.items():
            found.setdefault(digest, line)
        if len(found) == len(boilerplate.digests):
            break
    return found
