"""Sum up a corpus in the few figures that a later one is compared with."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.differences import SizedShares, joint_confidence
from sktopics._analysis.intervals import weighted_mean
from sktopics._analysis.shares import estimate_counted

# So many of the texts' checksums are kept, to tell whether a later file holds the same texts.
_N_CHECKSUMS = 100
# Many people write the same short answer, so only a text of this many characters has a checksum.
_MIN_CHECKED_LENGTH = 30
# A checksum is of at most so many characters, from the text's start.
_MAX_CHECKED_LENGTH = 1000


class Scrambled(NamedTuple):
    """The shares and the sureness of texts whose words tell nothing. It is where doubt leads."""

    share: list[float]
    sureness: float


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The figures of one corpus under one model. None of them holds a word of it.

    Attributes
    ----------
    method : {"main", "mentions", "largest"}
        What the shares count. The last is each whole text's largest proportion, which is all that
        a table of proportions can tell.
    n_texts : int
    topics : SizedShares
        A share for each topic.
    no_topic : SizedShares
        One share: of the documents, passages or sentences that say something but fit no topic.
    no_topic_if_new : float
        What that share would be if the model had not been fitted on these texts.
    sureness : float
        The mean of the largest proportions, where there is a topic.
    scrambled : Scrambled or None
        What the model makes of the same words, dealt out at random.
    is_weighted : bool
    checksums : list of int
        Those of a random sample of the texts.
    source, span : str or None
        The file's name, and its dates in words.
    """

    method: str
    n_texts: int
    topics: SizedShares
    no_topic: SizedShares
    no_topic_if_new: float
    sureness: float
    scrambled: Scrambled | None
    is_weighted: bool
    checksums: list[int]
    source: str | None = None
    span: str | None = None

    def pack(self) -> dict[str, Any]:
        """Return the snapshot as values for JSON, which has null for NaN."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        for name in ("topics", "no_topic"):
            values[name] = {key: _as_list(array) for key, array in values[name]._asdict().items()}
        return values

    @classmethod
    def unpack(cls, values: dict[str, Any]) -> Self:
        """Return the snapshot that `pack` made these values of."""
        values = dict(values)
        for name in ("topics", "no_topic"):
            arrays = {key: np.array(items, dtype=float) for key, items in values[name].items()}
            values[name] = SizedShares(**arrays)
        values["scrambled"] = Scrambled(*values["scrambled"])
        return cls(**values)

    def share_found_in(self, texts: Sequence[Any] | None) -> float:
        """Estimate the share of this snapshot's texts that are also among `texts`."""
        if texts is None or not self.checksums:
            return 0.0
        return len(_count_checksums(texts).keys() & self.checksums) / len(self.checksums)


def take_snapshot(corpus: ModelledCorpus, method: str, confidence: float) -> Snapshot:
    """Return the snapshot of a corpus. `confidence` is that of the comparisons to come."""
    if method == "largest":
        texts = corpus.by_text()
        snapshot = snapshot_of_proportions(texts.proportions, texts.has_topic, confidence, 0)
        return replace(snapshot, scrambled=_scramble(texts, "main"))

    units = corpus.units(method)
    rows = np.flatnonzero((units.has_topic | (method == "mentions")) & (units.weights > 0))
    level = joint_confidence(confidence, corpus.parts.n_topics)
    topics = _count(
        corpus.counts_for(method, rows), units.weights[rows], units.clusters[rows], level
    )

    rows = np.flatnonzero(corpus.says_something & (corpus.weights > 0))
    weights = corpus.weights[rows]
    lacks_topic = ~corpus.earns_topic[rows, None]
    no_topic = _count(lacks_topic, weights, corpus.clusters[rows], confidence)
    earns_topic_if_new = corpus.parts.earn_topics_as_new(corpus.counts, corpus.fits)
    if earns_topic_if_new is not None:
        lacks_topic = lacks_topic | ~earns_topic_if_new[rows, None]

    return Snapshot(
        method=method,
        n_texts=corpus.n_texts,
        topics=topics,
        no_topic=no_topic,
        no_topic_if_new=float(weighted_mean(lacks_topic, weights)[0]) if len(rows) else 0.0,
        sureness=_measure_sureness(corpus.proportions[corpus.has_topic]),
        scrambled=_scramble(corpus, method),
        is_weighted=corpus.text_weights is not None,
        checksums=_sample_checksums(corpus.given_texts or []),
    )


def snapshot_of_proportions(
    proportions: np.ndarray, has_topic: np.ndarray, confidence: float, lost_if_new: float
) -> Snapshot:
    """Return the snapshot of texts of which only texts x topics is known, and which have a topic.

    `lost_if_new` is the further share of them that may have had none if they had been new.
    """
    n_texts, n_topics = proportions.shape
    with_topic = proportions[has_topic]
    level = joint_confidence(confidence, n_topics)
    each = np.arange(n_texts)
    ones = np.ones(n_texts)
    return Snapshot(
        method="largest",
        n_texts=n_texts,
        topics=_count(_mark_largest(with_topic), ones[has_topic], each[has_topic], level),
        no_topic=_count(~has_topic[:, None], ones, each, confidence),
        no_topic_if_new=min(float(np.mean(~has_topic)) + lost_if_new, 1),
        sureness=_measure_sureness(with_topic),
        scrambled=None,
        is_weighted=False,
        checksums=[],
    )


def _as_list(values: np.ndarray) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


def _count(
    is_counted: np.ndarray, weights: np.ndarray, clusters: np.ndarray, confidence: float
) -> SizedShares:
    """Return the share of the rows that count for each column, or NaN if there are no rows."""
    if len(is_counted) == 0:
        return SizedShares(*np.full((2, is_counted.shape[1]), np.nan))
    estimate = estimate_counted(is_counted, weights, clusters, confidence)
    return SizedShares.behind(estimate, confidence)


def _scramble(corpus: ModelledCorpus, method: str) -> Scrambled:
    """Deal the corpus's words out at random to rows of the same lengths, and measure those."""
    counts = corpus.counts
    if not corpus.has_topic.any():
        return Scrambled([0.0] * corpus.parts.n_topics, 0.0)
    columns = np.random.default_rng(0).permutation(counts.indices)
    dealt = sparse.csr_array((counts.data, columns, counts.indptr), counts.shape, copy=True)
    dealt.sum_duplicates()
    placement = corpus.parts.for_pieces().place(dealt).placement
    scrambled = replace(corpus, counts=dealt, placement=placement, texts=None)
    sureness = _measure_sureness(scrambled.proportions[corpus.has_topic])
    return Scrambled(scrambled.shares(method).tolist(), sureness)


def _mark_largest(proportions: np.ndarray) -> np.ndarray:
    return np.equal.outer(proportions.argmax(axis=1), np.arange(proportions.shape[1]))


def _measure_sureness(proportions: np.ndarray) -> float:
    return float(proportions.max(axis=1).mean()) if len(proportions) else 1.0


def _sample_checksums(texts: Sequence[Any]) -> list[int]:
    """Return the smallest checksums, which are a random sample, of the texts that occur once."""
    counts = _count_checksums(texts)
    return sorted(checksum for checksum, count in counts.items() if count == 1)[:_N_CHECKSUMS]


def _count_checksums(texts: Sequence[Any]) -> Counter[int]:
    starts = (str(text)[:_MAX_CHECKED_LENGTH] for text in texts)
    long_enough = (start for start in starts if len(start) >= _MIN_CHECKED_LENGTH)
    return Counter(zlib.crc32(start.encode("utf-8", "replace")) for start in long_enough)
