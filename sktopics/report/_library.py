"""Choose the documents that the page holds whole, with all that its reader filters them by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.abbreviations import abbreviate
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._words.offsets import locate_pieces
from sktopics.report._masks import MAX_DETAIL_LENGTH, Masks
from sktopics.report._shares import Grouping

MAX_TEXTS = 25_000
# The page has room for so many characters for each of those. It then opens in about a second.
_MEAN_LENGTH = 400
# A longer text is cut, or one book could take all the room.
MAX_TEXT_LENGTH = 200_000

# The characters of a document's id that the page has room for.
ID_LENGTH = 80

# The topic of a sentence that fits none.
_NO_TOPIC = -1
# That of a sentence which fits only a dropped one.
_DROPPED = -2
# That of what is no sentence, or says nothing.
_UNREAD = -3

# A word that the sample lacks is listed with up to so many of the topics whose documents hold it.
_TOPICS_PER_RARE_WORD = 5
_PLAIN_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Facts:
    """What is known of each text beside its words. Any of them may be None."""

    groups: Grouping | None
    periods: Grouping | None
    dates: pd.Series | None
    outcome: pd.Series | None
    new_subjects: np.ndarray | None  # of each row of the corpus, or -1


def describe_library(
    corpus: ModelledCorpus,
    method: str,
    texts: Sequence[Any],
    ids: list[Any],
    facts: Facts,
    masks: Masks,
    max_texts: int,
) -> dict[str, Any]:
    """Return the documents that shares count, or a random sample, as a list for each field.

    `texts` and `ids` have a value for each of the user's texts. A text of sentences is given as
    pairs of a part and its topic.
    """
    units = corpus.units(method)
    if units.pieces is not None:
        texts = units.pieces.written
    rows = _choose_rows([len(str(text)) for text in texts], max_texts)
    sources = units.text_of_rows[rows]
    ids = units.row_ids(ids)

    topics = _list_topics(corpus.counts_for(method, rows))
    library = {
        "total": len(texts),
        "ids": abbreviate(masks.mask_labels(ids[row] for row in rows), ID_LENGTH),
        "topics": topics,
        "mentions": None,
        "rareWords": _find_rare_words(corpus, units, rows),
    }
    if facts.outcome is not None and method != "mentions" and units.pieces is None:
        library["mentions"] = _list_topics(corpus.mentions[rows])  # Drivers count these.
    if corpus.is_by_sentence:
        library["texts"] = [_mark_sentences(corpus, row, masks) for row in rows]
    else:
        library["texts"] = [_show(str(texts[row]), masks) for row in rows]
    return library | _describe_facts(corpus, units, rows, sources, facts)


def _choose_rows(lengths: list[int], max_texts: int) -> np.ndarray:
    """Return all the rows if the page has room for them, and otherwise a random sample."""
    order = np.random.default_rng(0).permutation(len(lengths))[:max_texts]
    sizes = np.minimum(np.array(lengths)[order], MAX_TEXT_LENGTH).cumsum()
    return np.sort(order[sizes <= _MEAN_LENGTH * max(max_texts, MAX_TEXTS)])


def _list_topics(is_counted: np.ndarray) -> list[list[int]]:
    return [np.flatnonzero(row).tolist() for row in is_counted]


def _show(text: str, masks: Masks) -> str:
    """Return a whole text, masked. One that is too long is cut, and says so."""
    shown = masks.mask_as_written(text[:MAX_TEXT_LENGTH])
    if len(text) <= MAX_TEXT_LENGTH:
        return shown
    # The cut may have left part of a personal detail, which no mask recognises.
    return f"{shown[:-MAX_DETAIL_LENGTH]} … [This text has {len(text):,} characters in all.]"


def _mark_sentences(
    corpus: ModelledCorpus, number: int, masks: Masks
) -> list[tuple[str, int]] | str:
    """Return a text as its parts with their topics, or whole if masks would fail on the parts."""
    pieces = corpus.pieces
    assert pieces is not None
    text = pieces.given_texts[number]
    whole = _show(text, masks)
    if len(text) > MAX_TEXT_LENGTH:
        return whole

    first, last = np.searchsorted(pieces.sources, [number, number + 1])
    spans = locate_pieces(text, pieces.clean_texts[number], pieces.written[first:last])
    cuts = [0]
    topics = []
    for row, (start, end) in enumerate(spans, first):
        if corpus.says_something[row] and cuts[-1] <= start < end:
            cuts += [start, end]
            no_topic = _DROPPED if corpus.earns_topic[row] else _NO_TOPIC
            topics += [_UNREAD, int(corpus.topics[row]) if corpus.has_topic[row] else no_topic]
    parts = [text[start:end] for start, end in pairwise([*cuts, len(text)])]
    if whole != text:
        parts = [masks.mask_text(part) for part in parts]
    if "".join(parts) != whole:
        return whole
    return [pair for pair in zip(parts, [*topics, _UNREAD], strict=True) if pair[0]]


def _describe_facts(
    corpus: ModelledCorpus,
    units: ModelledCorpus,
    rows: np.ndarray,
    sources: np.ndarray,
    facts: Facts,
) -> dict[str, Any]:
    """Return the facts of these rows of `units`, whose texts are `sources`. Any may be None."""
    described: dict[str, Any] = dict.fromkeys(
        ["groups", "groupLabels", "periods", "dates", "outcomes", "newSubjects"]
    )
    if facts.groups is not None:
        described["groups"], described["groupLabels"] = facts.groups.select(sources)
    if facts.periods is not None and facts.dates is not None:
        described["periods"] = facts.periods.codes[sources].tolist()
        described["dates"] = facts.dates.iloc[sources].dt.strftime("%Y-%m-%d").fillna("").tolist()
    if facts.outcome is not None:
        values = facts.outcome.iloc[sources]
        described["outcomes"] = values.astype(object).where(values.notna(), None).tolist()
    if facts.new_subjects is not None:
        unit_of_row = _units_of_rows(corpus, units)
        subjects: dict[int, list[int]] = {}
        for row in np.flatnonzero(corpus.says_something & ~corpus.earns_topic):
            subjects.setdefault(unit_of_row[row], []).append(int(facts.new_subjects[row]))
        described["newSubjects"] = [subjects.get(row, []) for row in rows]
    return described


def _units_of_rows(corpus: ModelledCorpus, units: ModelledCorpus) -> np.ndarray:
    """Return the row of `units` that each row of `corpus` is, or is a part of."""
    return np.arange(len(corpus.lengths)) if units is corpus else corpus.text_of_rows


def _find_rare_words(
    corpus: ModelledCorpus, units: ModelledCorpus, shown_rows: np.ndarray
) -> dict[str, list[int]]:
    """Return the model's words that only documents outside the sample hold, with their topics."""
    if len(shown_rows) == len(units.lengths):
        return {}
    is_shown = np.isin(_units_of_rows(corpus, units), shown_rows)
    rare = np.flatnonzero(corpus.counts[is_shown].sum(axis=0) == 0)
    uses = corpus.counts[corpus.has_topic][:, rare].tocsc()
    topics = corpus.topics[corpus.has_topic]
    found = {}
    for word, (start, end) in zip(corpus.parts.words[rare], pairwise(uses.indptr), strict=True):
        if end > start and _PLAIN_WORD.fullmatch(str(word)):  # Digits may be a personal detail.
            numbers, counts = np.unique(topics[uses.indices[start:end]], return_counts=True)
            found[str(word)] = numbers[np.argsort(-counts)][:_TOPICS_PER_RARE_WORD].tolist()
    return found
