"""Compare the snapshots of two corpora: each topic's share, and the share that fits no topic."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.differences import SizedShares, difference_interval, joint_confidence
from sktopics._analysis.names import label_rows
from sktopics._analysis.snapshots import Snapshot, take_snapshot

# A fit places its own doubtful texts as suits it, so their shares stray from those of new texts by
# more than chance. How much surer it is of them tells how far: the variance of the shares is
# multiplied by this power of the ratio. doc/quality.md has the false alarms that remain.
_SURENESS_POWER = 2

# Two corpora overlap if the later one holds more than this share of the earlier one's texts.
_MAX_SHARED_TEXTS = 0.2


@dataclass(frozen=True, eq=False)
class Comparison:
    """A corpus beside the snapshot of an earlier one, under the same model."""

    before: Snapshot
    after: Snapshot
    corpus: ModelledCorpus  # the later one
    confidence: float
    cautions: list[str]  # sentences on what makes the two hard to compare

    @classmethod
    def of(cls, before: Snapshot, corpus: ModelledCorpus, confidence: float) -> Self:
        """Measure the corpus as the earlier one was, and warn if the two are hard to compare."""
        after = take_snapshot(corpus, before.method, confidence)
        cautions = []
        shared = before.share_found_in(corpus.given_texts)
        if shared > _MAX_SHARED_TEXTS:
            cautions.append(
                f"About {shared:.0%} of the earlier texts are also among the new ones, which makes "
                "every change look smaller. To see its full size, leave them out."
            )
        if before.is_weighted != after.is_weighted:
            cautions.append(
                f"Only the {'earlier' if before.is_weighted else 'new'} texts are weighted, so a "
                "difference may come from the weights. Give weights for both, or for neither."
            )
        for caution in cautions:
            warnings.warn(caution, stacklevel=3)
        return cls(before, after, corpus, confidence, cautions)

    def tabulate_topics(self) -> pd.DataFrame:
        """Return the table of `inspection.changes`."""
        n_topics = self.corpus.parts.n_topics
        before = _allow_for_fit(self.before, self.after)
        after = _allow_for_fit(self.after, self.before)
        low, high = difference_interval(before, after, joint_confidence(self.confidence, n_topics))
        table = _tabulate(before, after, low, high)
        table.insert(0, "topic", np.arange(n_topics))
        table["name"] = label_rows(self.corpus.parts, None, np.arange(n_topics))
        table["texts_before"] = self.before.n_texts
        table["texts_after"] = self.after.n_texts
        table["share_of"] = self._describe_share()
        return table

    def tabulate_no_topic(self) -> pd.DataFrame:
        """Return one row like those of the topics, for what fits none.

        A model fits its own texts best. So the interval also covers the difference that there would
        be if all the texts were new to it.
        """
        before = self.before.no_topic
        after = self.after.no_topic
        before_if_new = before._replace(share=np.array([self.before.no_topic_if_new]))
        after_if_new = after._replace(share=np.array([self.after.no_topic_if_new]))
        low, _ = difference_interval(before_if_new, after, self.confidence)
        _, high = difference_interval(before, after_if_new, self.confidence)
        table = _tabulate(before, after, low, high)
        table["before_if_new"] = self.before.no_topic_if_new
        table["share_of"] = f"{self.judged_rows} that fit no topic"
        return table

    @property
    def judged_rows(self) -> str:
        """What the share with no topic is a share of."""
        pieces = self.corpus.pieces
        return "texts" if pieces is None or self.before.method == "largest" else f"{pieces.noun}s"

    def _describe_share(self) -> str:
        if self.before.method == "largest":
            return "documents whose largest topic it is"
        return self.corpus.describe_share(self.before.method)


def _allow_for_fit(snapshot: Snapshot, other: Snapshot) -> SizedShares:
    """Return a snapshot's shares, with smaller sizes if the model is less sure of `other`."""
    ratio = max(snapshot.sureness / other.sureness, 1)
    return snapshot.topics._replace(size=snapshot.topics.size / ratio**_SURENESS_POWER)


def _tabulate(
    before: SizedShares, after: SizedShares, low: np.ndarray, high: np.ndarray
) -> pd.DataFrame:
    columns = {
        "before": before.share,
        "after": after.share,
        "low": low,
        "high": high,
        "change": after.share - before.share,
        "direction": np.select([low > 0, high < 0], ["up", "down"], "unclear"),
    }
    return pd.DataFrame(columns)
