"""Describe drivers and trends as the plain data that the page shows.

Both have `clear_rows` and `unclear_rows`. A row has its `topic`, its `value`, its figures as text,
and the places of its `dot` and of the ends of its `bar`, in percent of a track whose middle is 0.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.drivers import WITHOUT_IT
from sktopics._analysis.groups import describe_span
from sktopics._analysis.intervals import SIGNIFICANCE

# The largest effect is shown with so many significant digits, and the others with its decimals.
_DIGITS = 2
# A track reaches at most this many times as far as the largest estimate, so that one topic's wide
# interval does not squeeze the others.
_MAX_REACH = 1.6
# A smaller difference in a share rounds to 0.0 points, and is not worth a reader's attention.
_LEAST_SHARE = 0.0005
# What the list of topics needs of a row, to order the topics by it.
_FOR_ORDER = ("value", "estimate", "is_clear")


def describe_drivers(table: pd.DataFrame, outcome: pd.Series, name: str) -> dict[str, Any]:
    """Return the rows of a table of drivers, the lowest first, and what they are about."""
    is_yes_or_no = outcome.dropna().isin([0, 1]).all()
    scale = 100 if is_yes_or_no else 1
    known = table.dropna(subset="effect").sort_values("effect")
    largest = np.max(scale * known["effect"].abs().to_numpy(), initial=0) or 1
    n_decimals = max(_DIGITS - math.ceil(math.log10(largest)), 0)

    def write(value: float) -> str:
        return _signed(scale * value, n_decimals)

    rows = describe_rows(known, "effect", write, known["q_value"] < SIGNIFICANCE)
    for row, topic in zip(rows, known.itertuples(), strict=True):
        row["documents"] = f"{topic.documents:,}"
        row["mean"] = f"{topic.mean:.0%}" if is_yes_or_no else f"{topic.mean:,.{n_decimals}f}"
    first = table.iloc[0]
    return {
        "outcome": name,
        "is_yes_or_no": is_yes_or_no,
        "holds_others_equal": first["compared_with"] == WITHOUT_IT,
        "texts": first["texts"],
        "missing": first["missing"],
        "n_unknown": len(table) - len(known),
        **part_by_clarity(rows),
    }


def describe_trends(table: pd.DataFrame) -> dict[str, Any]:
    """Return the rows of a table of trends, the largest rise first, and the topics that jumped."""
    is_clear = (table["q_value"] < SIGNIFICANCE) & (table["change"].abs() >= _LEAST_SHARE)
    rows = describe_rows(table, "change", signed_points, is_clear)
    jumps = table[table["jumped"] & (table["jump"] >= _LEAST_SHARE)]
    first = table.iloc[0]
    return {
        "span": describe_span(first["start"], first["end"]),
        "last_period": f"{first['last_period']:%Y-%m-%d}",
        "last_complete": first["last_complete"],
        "can_jump": table["jump_q_value"].notna().any(),
        "jumps": jumps.sort_values("jump", ascending=False).to_dict("records"),
        "missing": first["missing"],
        **part_by_clarity(rows),
    }


def describe_rows(
    table: pd.DataFrame, column: str, write: Callable[[float], str], is_clear: pd.Series
) -> list[dict[str, Any]]:
    """Return a row for each estimate in `column`. `write` turns a figure into text."""
    largest = table[column].abs().max()
    reach = np.fmin(table[["low", "high"]].abs().max(axis=None), _MAX_REACH * largest) or 1

    def place(value: float) -> float:
        return round(50 + 50 * float(np.clip(value / reach, -1, 1)), 1)

    rows = []
    for row in table.assign(is_clear=is_clear).to_dict("records"):
        has_interval = not math.isnan(row["low"])
        rows.append(
            {
                "topic": row["topic"],
                "value": row[column],
                "estimate": write(row[column]),
                "interval": f"{write(row['low'])} to {write(row['high'])}"
                if has_interval
                else None,
                "dot": place(row[column]),
                "bar": (place(row["low"]), place(row["high"])) if has_interval else None,
                "is_clear": row["is_clear"],
            }
        )
    return rows


def part_by_clarity(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the rows as `clear_rows` and `unclear_rows`, and in short `by_topic`."""
    return {
        "by_topic": {row["topic"]: {key: row[key] for key in _FOR_ORDER} for row in rows},
        "clear_rows": [row for row in rows if row["is_clear"]],
        "unclear_rows": [row for row in rows if not row["is_clear"]],
    }


def signed_points(share: float) -> str:
    """Return a difference between shares in percentage points, with its sign."""
    return _signed(100 * share, 1)


def _signed(value: float, n_decimals: int) -> str:
    return f"{value:+z,.{n_decimals}f}".replace("-", "\N{MINUS SIGN}")
