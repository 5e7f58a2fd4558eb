"""Reduce a model and its corpus to the bounded, plain data that the page shows."""

from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from sktopics._analysis.arguments import shorten, told_apart, topic_names
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.groups import as_dates, as_series, to_periods
from sktopics._analysis.layout import embed, snap_to_cells, topic_distances
from sktopics._estimators.wrappers import ModelParts
from sktopics._version import __version__
from sktopics.inspection._prevalence import tabulate_prevalence
from sktopics.inspection._topics import tabulate_topics
from sktopics.metrics import topic_diversity
from sktopics.report._masks import Masks
from sktopics.report._words import describe_words
from sktopics.text import TextAnalyzer

_MOST_GROUPS = 30
_PERIOD_NAMES = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}


def _rounded(value: float) -> float | None:
    return float(f"{value:.4g}") if np.isfinite(value) else None


def describe_topics(
    corpus: ModelledCorpus, names: Any, stability: Any, method: str, masks: Masks
) -> list[dict[str, Any]]:
    """Return each topic's figures, its place on the map, and its words at every slider step."""
    parts = corpus.parts
    table = tabulate_topics(corpus, 10, None, stability, method)
    whole = tabulate_prevalence(corpus, pd.Series(0, range(len(corpus.lengths))), 0.95, method)
    distances = topic_distances(parts)
    centres, cell = snap_to_cells(embed(distances), cells_per_point=1.7)
    given = topic_names(parts, names)
    headings = [", ".join(map(masks.word, words)) for words in parts.top_words(3)]
    labels = told_apart((name or words for name, words in zip(given, headings, strict=True)), 80)
    hues = np.degrees(np.arctan2(*(centres - 0.5).T)) % 360  # Neighbours look related.
    topics = []
    for k, words in enumerate(describe_words(corpus, masks)):
        topics.append(
            {
                "number": k,
                "name": labels[k],
                "named": bool(given[k]),
                "rest": ", ".join(words["words"][0 if given[k] else 3 : 10]),
                "share": _rounded(table["share"][k]),
                "interval": [_rounded(whole[end][k]) for end in ("low", "high")],
                "documents": int(table["documents"][k]),
                "coherence": _rounded(table["coherence"][k]),
                "stability": None if stability is None else _rounded(table["stability"][k]),
                **words,
                "nearest": [int(other) for other in np.argsort(distances[k]) if other != k][:3],
                "cell": [round(float(value), 4) for value in (*centres[k], *cell)],
                "hue": round(hues[k]),
            }
        )
    return topics


def describe_quality(corpus: ModelledCorpus, topics: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the corpus's size and the figures for the model as a whole."""

    def mean(figure: str) -> float | None:
        values = [topic[figure] for topic in topics if topic[figure] is not None]
        return float(np.mean(values)) if values else None

    return {
        "documents": len(corpus.lengths),
        "empty": int((~corpus.has_words).sum()),
        "no_topic": int((~corpus.has_topic).sum()),
        "words": len(corpus.parts.words),
        "coherence": mean("coherence"),
        "stability": mean("stability"),
        "diversity": topic_diversity(corpus.parts.top_words(10)),
        "focus": float(np.median(corpus.proportions.max(axis=1)[corpus.illustrating])),
    }


def describe_groups(
    corpus: ModelledCorpus, groups: Any, method: str, masks: Masks
) -> dict[str, Any] | None:
    """Return the topics' shares in the largest groups."""
    series = as_series(groups, len(corpus.lengths), "groups")
    sizes = series.value_counts().loc[lambda size: size > 0]
    shares = _shares(corpus, series.where(series.isin(sizes.index[:_MOST_GROUPS])), method)
    if shares is None:
        return None
    written = (f"{g:.12g}" if isinstance(g, float) else g for g in shares["labels"])
    labels = told_apart(masks.labels(written), 48)
    return {**shares, "labels": labels, "left_out": max(len(sizes) - _MOST_GROUPS, 0)}


def describe_periods(corpus: ModelledCorpus, dates: Any, method: str) -> dict[str, Any] | None:
    """Return the topics' shares in each period. One with no documents has None."""
    series = as_series(dates, len(corpus.lengths), "dates")
    if series.isna().all():
        return None
    series = as_dates(series, "dates must hold dates")
    periods, freq = to_periods(series)
    shares = _shares(corpus, periods, method)
    if shares is None:
        return None
    known = pd.DatetimeIndex(shares["labels"], dtype="datetime64[s]")
    every_day = pd.Series(pd.date_range(known[0], known[-1], unit="s"))
    starts = pd.DatetimeIndex(to_periods(every_day, freq[-1])[0].unique())[:: int(freq[:-1] or 1)]
    places = known.get_indexer(starts)

    def spread(values: list[Any], blank: Any = None) -> list[Any]:
        return [blank if place < 0 else values[place] for place in places]

    return {
        **{column: list(map(spread, shares[column])) for column in ("share", "low", "high")},
        "documents": spread(shares["documents"], 0),
        "no_topic": spread(shares["no_topic"], 0),
        "labels": [str(start.to_period("D" if freq == "W" else freq[-1])) for start in starts],
        "span": f"from {series.dropna().min():%Y-%m-%d} to {series.dropna().max():%Y-%m-%d}",
        "unit": _PERIOD_NAMES.get(freq, f"period of {freq[:-1]} years"),
    }


def _shares(corpus: ModelledCorpus, groups: pd.Series, method: str) -> dict[str, Any] | None:
    """Return prevalence as lists of topics x groups."""
    if groups.isna().all():
        return None
    table = tabulate_prevalence(corpus, groups, 0.95, method)
    n_topics = corpus.parts.n_topics
    result = {"labels": list(table["group"][::n_topics])}
    for column in ("documents", "no_topic"):
        result[column] = table[column][::n_topics].tolist()
    for column in ("share", "low", "high"):
        values = table[column].to_numpy().round(4).reshape(-1, n_topics).T
        result[column] = [[_rounded(value) for value in row] for row in values]
    return result


def describe_settings(
    parts: ModelParts, extra: Mapping[str, Any] | None, masks: Masks
) -> list[Any]:
    """Return a heading and its settings for the report itself and for each step of the model."""
    facts = {**(extra or {}), "sktopics version": __version__}
    shown = {shorten(name): shorten(_masked(value, masks), 500) for name, value in facts.items()}
    sections = [("This report", shown)]
    if edits := getattr(parts.topic_step, "edits_", None):
        sections[0][1]["edits since the fit"] = shorten(", ".join(e["edit"] for e in edits), 500)
    analyzer = getattr(parts.vectorizer, "analyzer", None)
    for step in (*parts.steps, analyzer, parts.topic_step):
        if step is not None and hasattr(step, "get_params"):
            parameters = step.get_params(deep=False)
            parameters.pop("boilerplate", None)  # It quotes documents, and has its own place.
            shown = {name: _show(value, masks) for name, value in parameters.items()}
            sections.append((type(step).__name__, shown))
    return sections


def _masked(value: Any, masks: Masks) -> str:
    """A setting that is a number, such as a seed, is nobody's detail."""
    return str(value) if isinstance(value, Number) else masks.text(str(value))


def _show(value: Any, masks: Masks) -> str:
    if isinstance(getattr(value, "shape", None), tuple) and value.shape:
        return f"array of shape {value.shape}"
    if isinstance(value, list | tuple | set | frozenset | dict) and len(value) > 20:
        return f"{len(value):,} items"
    if isinstance(value, str | Number):
        return shorten(_masked(value, masks), 200)
    if _holds_analyzer(value):  # Its `repr` would quote the boilerplate.
        return type(value).__name__
    text = getattr(value, "__name__", None) or repr(value)
    return type(value).__name__ if " at 0x" in text else shorten(masks.text(text), 200)


def _holds_analyzer(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_analyzer, value))
    if isinstance(value, BaseEstimator) and not isinstance(value, TextAnalyzer):
        return _holds_analyzer(list(value.get_params(deep=False).values()))
    return isinstance(value, TextAnalyzer)
