"""Pick a number of topics from the figures of a sweep, and say why."""

import pandas as pd

# A number with at least this share of the best merit is named as about as good.
_CLOSE_MERIT = 0.9
# Below this stability, the reason warns that even the best topics are little better than noise.
_MIN_STABILITY = 0.3
# A sweep tries no fewer topics than this.
MIN_TOPICS = 2


def compute_merit(table: pd.DataFrame) -> pd.Series:
    """Return each row's ``score * (1 + coherence) / 2 * diversity * stability``, over the largest.

    Coherence is shifted as in `make_topic_scorer`, since it is often negative on short texts. A
    negative score counts as 0. If no score is positive, the score is left out.
    """
    merit = (1 + table["coherence"]) / 2 * table["diversity"] * table["stability"]
    if (table["score"] > 0).any():
        merit *= table["score"].clip(lower=0)
    if merit.max() > 0:
        merit /= merit.max()
    return merit


def explain_suggestion(table: pd.DataFrame, best: int) -> str:
    """Return why `best` topics are suggested, which numbers come close, and any cause for doubt."""
    figures = _describe_figures(table, best)
    if len(table) == 1:
        sentences = [f"Only {best} topics were tried, with this {figures}."]
    else:
        sentences = [f"{best} topics give the best product of {figures}."]
    close_numbers = table.index[table["merit"] >= _CLOSE_MERIT]
    rivals = [str(n_topics) for n_topics in close_numbers if n_topics != best]
    if rivals:
        sentences.append(f"About as good: {', '.join(rivals)}.")
    return " ".join(sentences + _list_doubts(table, best))


def _describe_figures(table: pd.DataFrame, best: int) -> str:
    """Return, as a list in words, the figures whose product is the merit of `best` topics."""
    row = table.loc[best]
    figures = (
        f"coherence ({row['coherence']:.2f}), diversity ({row['diversity']:.2f}) and stability "
        f"({row['stability']:.2f})"
    )
    highest_score = table["score"].max()
    if highest_score > 0:
        return f"held-out score ({row['score']:.2f}; the highest is {highest_score:.2f}), {figures}"
    return figures


def _list_doubts(table: pd.DataFrame, best: int) -> list[str]:
    """Return a sentence for each cause to doubt the suggestion."""
    doubts = []
    if table["score"].max() <= 0:
        doubts.append("No fit predicted held-out words better than their overall frequencies do.")
    tried = table.index
    if table.loc[best, "stability"] < _MIN_STABILITY:
        doubts.append(
            "Even these topics differ much between halves of the corpus: trust them little."
        )
    elif len(tried) > 1 and best == tried[-1]:
        doubts.append("It is the largest number tried, so try larger ones.")
    elif len(tried) > 1 and best == tried[0] and best > MIN_TOPICS:
        doubts.append("It is the smallest number tried.")
    return doubts
