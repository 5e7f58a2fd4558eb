"""List the words and the boilerplate that a model ignores."""

from collections.abc import Mapping, Sequence
from typing import Any

from sktopics._analysis.abbreviations import shorten
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.left_out import list_left_out
from sktopics._estimators.counting import analyzer_of
from sktopics._estimators.parts import ModelParts
from sktopics._words.frames import strip_frames
from sktopics._words.lines import Boilerplate, stored_digest
from sktopics._words.markup import strip_markup
from sktopics.report._masks import Masks
from sktopics.report._words import WORD_LENGTH

# These three bound the size of the page.
_MAX_WORDS = 50
_MAX_LINES = 200
_LINE_LENGTH = 200
# At most about so many texts, spread evenly over the corpus, are searched for the lines.
_MAX_SEARCHED_TEXTS = 20_000


def describe_left_out_words(corpus: ModelledCorpus, masks: Masks) -> dict[str, Any]:
    """Return the `reasons` for leaving words out, and how many documents that affected."""
    vectorizer = corpus.parts.vectorizer
    reasons = [
        row._replace(
            examples=[shorten(masks.mask_word(word), WORD_LENGTH) for word in row.examples]
        )
        for row in list_left_out(vectorizer, _MAX_WORDS)
    ]
    return {
        "reasons": reasons,
        "n_framed": getattr(vectorizer, "n_framed_documents_", 0),
        "n_empty": int((~corpus.has_words).sum()),
        "n_documents": len(corpus.has_words),
    }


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
        rest, labels = boilerplate.split_labels(strip_frames(strip_markup(str(text))))
        _, lines = boilerplate.split(rest)
        for digest, line in (labels | lines).items():
            found.setdefault(digest, line)
        if len(found) == len(boilerplate.digests | boilerplate.labels):
            break
    return found
