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

# The loss of sureness from scrambling is taken to be at least this. Texts of one word lose none.
_LEAST_SURENESS_GAP = 0.05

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
        """Return the table of `inspection.changes`.

        A model is surer of the texts of its fit than of others, and doubt favours some topics. So
        an interval also covers the difference that there would be if it were equally sure of both.
        """
        n_topics = self.corpus.parts.n_topics
        level = joint_confidence(self.confidence, n_topics)
        before = self.before.topics
        after = self.after.topics
        as_counted = difference_interval(before, after, level)
        if_equally_sure = difference_interval(
            _as_sure_as(self.before, self.after), _as_sure_as(self.after, self.before), level
        )
        low = np.minimum(as_counted[0], if_equally_sure[0])
        high = np.maximum(as_counted[1], if_equally_sure[1])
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


def _as_sure_as(snapshot: Snapshot, other: Snapshot) -> SizedShares:
    """Return the snapshot's shares if the model were as unsure of it as of `other`.

    They are those of a mixture of its texts with as many scrambled ones as give that sureness. That
    is only a guess, so their sizes shrink with the square of the sureness.
    """
    scrambled = snapshot.scrambled or other.scrambled
    assert scrambled is not None
    gap = max(snapshot.sureness - scrambled.sureness, _LEAST_SURENESS_GAP)
    in_doubt = np.clip((snapshot.sureness - other.sureness) / gap, 0, 1)
    share = (1 - in_doubt) * snapshot.topics.share + in_doubt * np.array(scrambled.share)
    size = snapshot.topics.size * min(other.sureness / snapshot.sureness, 1) ** 2
    return SizedShares(share, size)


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
