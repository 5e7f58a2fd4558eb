"""Describe what changed since some earlier texts, and what is new, as the page shows them."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from sktopics._analysis.changes import Comparison
from sktopics.report._answers import describe_rows, part_by_clarity, signed_points
from sktopics.report._masks import Masks

# The page says so if the number of topics that a text mentions has changed by this factor.
_NOTABLE_RATIO = 1.08


def describe_changes(comparison: Comparison, table: pd.DataFrame, masks: Masks) -> dict[str, Any]:
    """Return the rows of a table of changes, from the largest rise to the largest fall."""
    known = table.dropna(subset="change").sort_values("change", ascending=False, kind="stable")
    rows = describe_rows(known, "change", signed_points, known["direction"] != "unclear")
    for row, topic in zip(rows, known.itertuples(), strict=True):
        row.update(before=f"{topic.before:.1%}", after=f"{topic.after:.1%}")
    before = comparison.before
    origin = ", ".join(
        filter(None, [before.source and masks.mask_text(before.source), before.span])
    )
    return {
        "n_before": before.n_texts,
        "n_after": comparison.after.n_texts,
        "origin": origin,
        "share_of": table["share_of"].iloc[0],
        "topics_per_text": _compare_topics_per_text(comparison),
        "cautions": comparison.cautions,
        **part_by_clarity(rows),
    }


def describe_news(
    comparison: Comparison,
    no_topic: pd.DataFrame,
    subjects: pd.DataFrame,
    how_to_add: Callable[[int], str],
    masks: Masks,
) -> dict[str, Any] | None:
    """Return the figures of what fits no topic, with its subjects, or None if a side is blank."""
    if no_topic[["before", "after"]].isna().any(axis=None):
        return None
    subjects = subjects.assign(words=subjects["words"].map(masks.mask_text))
    return {
        **no_topic.iloc[0].to_dict(),
        "rows": comparison.judged_rows,
        "subjects": subjects[["words", "texts", "share"]].to_dict("records"),
        "command": masks.mask_text(how_to_add(len(subjects))) if len(subjects) else None,
    }


def _compare_topics_per_text(comparison: Comparison) -> str | None:
    """Return a sentence if texts mention more topics or fewer, which moves every share."""
    before = comparison.before.topics.share.sum()
    after = comparison.after.topics.share.sum()
    if not max(before, after) > _NOTABLE_RATIO * min(before, after):
        return None
    return (
        f"A text now mentions {after:.1f} topics on average, against {before:.1f} before, which "
        f"{'raises' if after > before else 'lowers'} the shares as a whole."
    )
