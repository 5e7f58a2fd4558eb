"""Write the few plain sentences with which the page opens."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

# A sentence names at most so many topics.
_N_NAMED = 3


class Part(NamedTuple):
    """A part of a sentence, which may name a `topic`, or lead to the documents of a `query`."""

    text: str
    topic: int | None = None
    query: str | None = None


class Point(NamedTuple):
    """A short heading, and the sentences below it."""

    heading: str
    parts: list[Part]

    def as_text(self) -> str:
        """Return the sentences, with quotation marks around the topics' names."""
        return "".join(p.text if p.topic is None else f"“{p.text}”" for p in self.parts)


def write_summary(page: Mapping[str, Any]) -> list[Point]:
    """Return the points, given the variables of the page's template."""
    writer = _Writer(page)
    points = {}
    if page["changes"]:
        points["What changed"] = writer.describe_changes()
    if page["news"]:
        points["What is new"] = writer.describe_news()
    points["The largest subjects"] = writer.describe_largest()
    if page["trends"]:
        points["Within these texts" if page["changes"] else "What is rising"] = (
            writer.describe_trends()
        )
    if page["drivers"]:
        points[f"What goes with {page['drivers']['outcome']}"] = writer.describe_drivers()
    return [Point(heading, _trim(list(parts))) for heading, parts in points.items()]


def _trim(parts: list[Part]) -> list[Part]:
    """Return the parts without the space that follows each sentence, after the last."""
    return [*parts[:-1], parts[-1]._replace(text=parts[-1].text.rstrip())]


class _Writer:
    """Each method yields the parts of some sentences, each of which ends in a space."""

    def __init__(self, page: Mapping[str, Any]) -> None:
        self._page = page

    def describe_largest(self) -> Iterator[Part]:
        topics = sorted(self._page["topics"], key=lambda topic: -topic["share"])
        figures = [(topic["number"], f"{topic['share']:.0%}") for topic in topics if topic["share"]]
        unit = self._page["unit"]
        if not figures:
            yield Part(f"No {unit} fits a topic. ")
        elif self._page["method"] == "mentions":
            yield from self._list("The texts most often mention", figures, counts_rest=False)
        else:
            yield from self._list(f"The {unit}s are most often about", figures, counts_rest=False)

    def describe_changes(self) -> Iterator[Part]:
        changes = self._page["changes"]
        rows = changes["clear_rows"]
        earlier = f"the {changes['n_before']:,} earlier texts"
        if not rows:
            yield Part(f"No topic is clearly more or less common than in {earlier}. ")
        opening = f"Compared with {earlier}, there is"
        for amount, sign in (("more", 1), ("less", -1)):
            chosen = [row for row in rows[::sign] if sign * row["value"] > 0]
            if chosen:
                figures = [
                    (row["topic"], f"from {row['before']} to {row['after']}") for row in chosen
                ]
                yield from self._list(f"{opening} {amount} about", figures)
                opening = "There is"
        for sentence in filter(None, [changes["topics_per_text"], *changes["cautions"]]):
            yield Part(f"{sentence} ")

    def describe_news(self) -> Iterator[Part]:
        news = self._page["news"]
        rows = news["rows"]
        if news["direction"] == "unclear":
            yield Part(f"The share of {rows} that fit no topic, ")
            yield Part(f"{news['after']:.1%}", query="new=any")
            yield Part(", has not clearly changed. ")
        else:
            yield Part(f"{'More' if news['direction'] == 'up' else 'Fewer'} {rows} fit no topic: ")
            yield Part(f"{news['after']:.1%}", query="new=any")
            yield Part(f", against {news['before']:.1%} before. ")
        subjects = news["subjects"]
        if not subjects:
            yield Part("No new subject shows among them. ")
            return
        yield Part("Among them, " + ("this is new: " if len(subjects) == 1 else "these are new: "))
        for number, subject in enumerate(subjects[:_N_NAMED]):
            yield Part(f"{'; ' if number else ''}“{subject['words']}” (")
            yield Part(f"{subject['texts']:,} texts", query=f"new={number}")
            yield Part(")")
        n_more = len(subjects) - _N_NAMED
        yield Part(f"; and {n_more} more. " if n_more > 0 else ". ")

    def describe_trends(self) -> Iterator[Part]:
        trends = self._page["trends"]
        rising, falling = _part_by_sign(trends["clear_rows"], unit=" points")
        span = trends["span"][0].upper() + trends["span"][1:]
        if rising:
            yield from self._list(f"{span}, the share is rising for", rising)
        else:
            yield Part(f"{span}, no topic is clearly rising. ")
        if falling:
            yield from self._list("It is falling for" if rising else "The share falls for", falling)
        jumps = [
            (j["topic"], f"from {j['before']:.0%} to {j['last']:.0%}") for j in trends["jumps"]
        ]
        if jumps:
            unit = self._page["periods"]["unit"]
            yield from self._list(f"In the last {unit}, there was a jump in", jumps)

    def describe_drivers(self) -> Iterator[Part]:
        drivers = self._page["drivers"]
        name = drivers["outcome"]
        is_yes_or_no = drivers["is_yes_or_no"]
        higher, lower = _part_by_sign(
            drivers["clear_rows"][::-1], " points" if is_yes_or_no else ""
        )
        low, high = ("less often yes", "more often yes") if is_yes_or_no else ("lower", "higher")
        if lower:
            opening = f"“{name}” is {low} in texts that mention"
            yield from self._list(opening, lower, query="&mention=1")
        else:
            lacking = low if higher else f"{low} or {high}"
            yield Part(f"There is no topic with which “{name}” is clearly {lacking}. ")
        if higher:
            yield from self._list(f"It is {high} with", higher, query="&mention=1")

    def _list(
        self,
        opening: str,
        figures: Sequence[tuple[int, str]],
        counts_rest: bool = True,
        query: str = "",
    ) -> Iterator[Part]:
        """Yield a sentence on the first topics, each with a figure that leads to its texts."""
        named = figures[:_N_NAMED]
        n_more = len(figures) - len(named) if counts_rest else 0
        yield Part(f"{opening} ")
        for place, (number, figure) in enumerate(named):
            if place:
                yield Part(" and " if place == len(named) - 1 and not n_more else ", ")
            yield Part(self._page["topics"][number]["name"], topic=number)
            yield Part(" (")
            yield Part(figure, query=f"topic={number}{query}")
            yield Part(")")
        yield Part(f" and {n_more} more. " if n_more else ". ")


def _part_by_sign(
    rows: Sequence[Mapping[str, Any]], unit: str
) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
    """Given rows from the highest down, return the figures above 0 and below it, largest first."""
    above = [(row["topic"], row["estimate"] + unit) for row in rows if row["value"] > 0]
    below = [(row["topic"], row["estimate"] + unit) for row in rows if row["value"] < 0]
    return above, below[::-1]
