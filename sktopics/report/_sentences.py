"""Show a quoted sentence within its text, and list the topics that come up together."""

from typing import Any, NamedTuple

import numpy as np

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.intervals import SIGNIFICANCE
from sktopics._analysis.pairs import tabulate_pairs
from sktopics._estimators.splitting import Pieces
from sktopics._words.offsets import find_spans
from sktopics.report._masks import Masks

# At most so many characters are shown on each side of a sentence.
_CONTEXT_LENGTH = 300
# More are masked, since a cut may leave part of a personal detail, which no mask recognises.
_MASKED_LENGTH = 2 * _CONTEXT_LENGTH

_N_PAIRS = 8  # in each list


class Context(NamedTuple):
    """What stands before and after a sentence in its text, masked."""

    before: str
    after: str


def find_context(pieces: Pieces, row: int, masks: Masks) -> Context | None:
    """Return the context of a sentence, or None if the sentence is not safe to quote alone.

    That is so if a personal detail reaches into it, or is recognised only by the words beside it.
    """
    source = pieces.sources[row]
    text = pieces.clean_texts[source]
    first_row = np.searchsorted(pieces.sources, source)
    *_, (start, end) = find_spans(text, pieces.written[first_row : row + 1])
    opening = max(start - _MASKED_LENGTH, 0)

    def masked(part: str) -> str:
        return masks.mask_text(" ".join(part.split()))

    before = masked(text[opening:start])
    after = masked(text[end : end + _MASKED_LENGTH])
    apart = before + masked(text[start:end]) + after
    together = masked(text[opening : end + _MASKED_LENGTH])
    if apart.replace(" ", "") != together.replace(" ", ""):
        return None

    if opening > 0 or len(before) > _CONTEXT_LENGTH:
        before = "… " + before[-_CONTEXT_LENGTH:].split(" ", 1)[-1]
    if end + _MASKED_LENGTH < len(text) or len(after) > _CONTEXT_LENGTH:
        after = after[:_CONTEXT_LENGTH].rsplit(" ", 1)[0] + " …"
    return Context(before, after)


def describe_pairs(corpus: ModelledCorpus) -> dict[str, list[Any]]:
    """Return the `commonest` pairs of topics, and the `linked` ones, which exceed chance."""
    table = tabulate_pairs(corpus.mentions, corpus.by_text().weights)
    linked = table[table["q_value"] < SIGNIFICANCE].sort_values("lift", ascending=False)
    return {
        "commonest": table.head(_N_PAIRS).to_dict("records"),
        "linked": linked.head(_N_PAIRS).to_dict("records"),
    }
