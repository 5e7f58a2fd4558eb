"""Say what was merged, dropped, split and added since the fit."""

from typing import Any, NamedTuple

from sktopics._analysis.abbreviations import shorten
from sktopics._analysis.names import N_LABEL_WORDS
from sktopics._estimators.parts import ModelParts
from sktopics._topics.edits import successors_of
from sktopics.report._masks import Masks

# The characters that describe a topic which has been merged many times.
_LABEL_LENGTH = 240


class Edit(NamedTuple):
    """A change: its `verb`, such as "Merged", `what` it changed, and the topics that are `now`."""

    verb: str
    what: str
    now: list[int]


def describe_edits(parts: ModelParts, masks: Masks) -> list[Edit]:
    """Return the changes in their order. Topics go by the words that they had after the fit."""
    history = getattr(parts.topic_step, "edits_", [])
    if not history:
        return []
    labels = []
    for columns in parts.top_columns(parts.topic_step._fitted_components(), N_LABEL_WORDS):
        labels.append(f"“{', '.join(map(masks.mask_word, parts.words[columns]))}”")

    sizes_after = [len(edit["became"]) for edit in history[1:]] + [parts.n_topics]
    edits = []
    for step, (edit, n_topics) in enumerate(zip(history, sizes_after, strict=True)):
        changes, labels = _follow(edit["became"], labels, n_topics)
        for change in changes:
            now = [new for old in change.now for new in successors_of(old, history[step + 1 :])]
            edits.append(change._replace(now=list(dict.fromkeys(now))))
    return edits


def _follow(became: list[Any], labels: list[str], n_topics: int) -> tuple[list[Edit], list[str]]:
    """Return one edit's changes, and a label for each of the `n_topics` topics after it."""
    changes = []
    sources: list[list[str]] = [[] for _ in range(n_topics)]
    for label, topics in zip(labels, became, strict=True):
        if len(topics) != 1:
            changes.append(Edit("Split" if topics else "Dropped", label, topics))
        for topic in topics:
            sources[topic].append(label if len(topics) == 1 else f"a part of {label}")

    new_labels = []
    for topic, members in enumerate(sources):
        new_labels.append(shorten(" and ".join(members), _LABEL_LENGTH) or "an added topic")
        if len(members) > 1:
            changes.append(Edit("Merged", " and ".join(members), [topic]))
        elif not members:
            changes.append(Edit("Added", "a topic for a new subject", [topic]))
    return changes, new_labels
