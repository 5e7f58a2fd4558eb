"""Describe each topic, and the model as a whole, as the plain data that the page shows."""

from typing import Any

import numpy as np

from sktopics._analysis.abbreviations import abbreviate
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.intervals import SHOWN_CONFIDENCE
from sktopics._analysis.layout import CELLS_PER_TOPIC, embed, snap_to_cells, topic_distances
from sktopics._analysis.names import N_LABEL_WORDS, topic_names
from sktopics._analysis.prevalence import one_group, tabulate_prevalence
from sktopics._analysis.topics import N_SCORED_WORDS, tabulate_topics
from sktopics._estimators.parts import ModelParts
from sktopics.metrics import topic_diversity
from sktopics.report._masks import Masks
from sktopics.report._shares import as_json_number
from sktopics.report._words import describe_words

# The top words in a topic's row of the list, including those of its heading.
_N_LISTED_WORDS = 10
_HEADING_LENGTH = 80
# The closest other topics that each topic links to.
_N_NEAREST = 3


def describe_topics(
    corpus: ModelledCorpus, names: Any, stability: Any, method: str, masks: Masks
) -> list[dict[str, Any]]:
    """Return each topic's heading, its figures, its words and its place on the map."""
    table = tabulate_topics(
        corpus, n_words=_N_LISTED_WORDS, names=None, stability=stability, method=method
    )
    intervals = tabulate_prevalence(corpus, one_group(corpus), SHOWN_CONFIDENCE, method)
    given_names = topic_names(corpus.parts, names)
    headings = _make_headings(corpus.parts, given_names, masks)
    words = describe_words(corpus, masks)
    places = _describe_places(corpus.parts)

    topics = []
    for topic, name in enumerate(given_names):
        n_words_in_heading = 0 if name else N_LABEL_WORDS
        other_words = words[topic]["words"][n_words_in_heading:_N_LISTED_WORDS]
        score = np.nan if stability is None else table["stability"][topic]
        topics.append(
            {
                "number": topic,
                "name": headings[topic],
                "named": bool(name),
                "rest": ", ".join(other_words),
                "share": as_json_number(table["share"][topic]),
                "interval": [as_json_number(intervals[end][topic]) for end in ("low", "high")],
                "documents": int(table["documents"][topic]),
                "coherence": as_json_number(table["coherence"][topic]),
                "stability": as_json_number(score),
                **words[topic],
                **places[topic],
            }
        )
    return topics


def _make_headings(parts: ModelParts, names: list[str | None], masks: Masks) -> list[str]:
    """Return each topic's name as it was given, or else its masked top words."""
    headings = []
    for name, words in zip(names, parts.top_words(N_LABEL_WORDS), strict=True):
        headings.append(name or ", ".join(map(masks.mask_word, words)))
    return abbreviate(headings, _HEADING_LENGTH)


def _describe_places(parts: ModelParts) -> list[dict[str, Any]]:
    """Return each topic's `nearest` others, its `cell` on the map, and its `hue`.

    A cell is its centre, width and height in the unit square. The hue is the angle of that centre
    around the middle of the map, in degrees, so that neighbours have similar colours.
    """
    distances = topic_distances(parts)
    centres, cell_size = snap_to_cells(embed(distances), cells_per_point=CELLS_PER_TOPIC)
    x, y = (centres - 0.5).T
    hues = np.degrees(np.arctan2(x, y)) % 360

    places = []
    for topic in range(parts.n_topics):
        others = [int(other) for other in np.argsort(distances[topic]) if other != topic]
        places.append(
            {
                "nearest": others[:_N_NEAREST],
                "cell": [round(float(value), 4) for value in (*centres[topic], *cell_size)],
                "hue": round(hues[topic]),
            }
        )
    return places


def describe_quality(
    corpus: ModelledCorpus, topics: list[dict[str, Any]], method: str
) -> dict[str, Any]:
    """Return the corpus's size, and the figures for the model as a whole.

    `documents` and `no_topic` count what the shares are of. The figures for `rows` count the
    documents, passages or sentences that the model read.
    """
    units = corpus.units(method)
    has_topic = corpus.mentions.any(axis=1) if method == "mentions" else units.has_topic
    largest_proportions = corpus.proportions.max(axis=1)[corpus.illustrating]
    return {
        "documents": len(units.lengths),
        "no_topic": int((~has_topic).sum()),
        "rows": len(corpus.lengths),
        "empty_rows": int((~corpus.has_words).sum()),
        "rows_without_topic": int((~corpus.has_topic).sum()),
        "words": len(corpus.parts.words),
        "coherence": _mean_score(topics, "coherence"),
        "stability": _mean_score(topics, "stability"),
        "diversity": topic_diversity(corpus.parts.top_words(N_SCORED_WORDS)),
        "focus": float(np.median(largest_proportions)),
    }


def _mean_score(topics: list[dict[str, Any]], name: str) -> float | None:
    """Return the mean of a score over the topics that have it, or None if none has."""
    scores = [topic[name] for topic in topics if topic[name] is not None]
    return float(np.mean(scores)) if scores else None
