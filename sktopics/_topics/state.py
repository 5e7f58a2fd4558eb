"""All that a fit has learned, and what can be read from it."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn import functional as F

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.matrix import hold_out_half, row_blocks
from sktopics._counts.rows import CPU, SparseRows, moved
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.networks.network import TopicNetwork
from sktopics._fit.training.trainer import Trainer
from sktopics._topics import by_part
from sktopics._topics.columns import Columns
from sktopics._topics.edit_rules import column_shares
from sktopics._topics.edits import Edits
from sktopics._topics.placement import Placement, as_shares
from sktopics._topics.profiles import Profiles
from sktopics._topics.readout.documents import TopicSums
from sktopics._topics.readout.headings import Headings
from sktopics._topics.reservoir import Reservoir

Values = dict[str, Any]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class FittedState:
    """A later call makes a new state, and trains a copy of the network.

    Counts have a column for each of the tables' rows, as `columns.narrowed` gives them.
    """

    columns: Columns
    classes: np.ndarray | None
    notes: Values  # fitted attributes from `TopicNetwork.prepare`
    fixed: Values  # the parameters that shaped the weights
    sizes: Values  # what the network was built from
    trainer: Trainer
    statistics: WordStatistics
    teacher_sums: Tensor  # the teacher's, from which a stream goes on
    profiles: Profiles  # these and the sums have a column for each part that `edits` describes
    edits: Edits
    sums: Headings | TopicSums | None = None  # the readout's
    reservoir: Reservoir | None = None

    @property
    def network(self) -> TopicNetwork:
        return self.trainer.module_

    @property
    def seed(self) -> int:
        return self.trainer.seed

    @property
    def device(self) -> torch.device:
        return self.teacher_sums.device

    def copy(self, columns: Columns, device: torch.device) -> Self:
        """A twin to train on that device. These columns may have more in use."""
        if columns.used is None or columns.n_rows == self.columns.n_rows:
            return replace(
                self._sums_on(device), columns=columns, trainer=self.trainer.copy(device)
            )
        rows = np.append(0, self.columns.rows_of(columns.used))
        index, n_words = torch.from_numpy(rows).to(self.device), self.columns.n_rows
        trainer = self.trainer.copy(device, dict.fromkeys(self.network.word_tables(), index))
        trainer.module_.n_words = len(rows)
        rules = [replace(rule, profiles=rule.profiles[rows]) for rule in self.edits.rules]
        below = torch.arange(n_words, len(self.teacher_sums), device=self.device)
        return replace(
            self._sums_on(device, index),
            columns=columns,
            sizes=self.sizes | {"n_words": len(rows)},
            trainer=trainer,
            statistics=self.statistics.taking(rows),
            teacher_sums=moved(self.teacher_sums, device, torch.cat([index, below])),
            edits=replace(self.edits, rules=rules),
            reservoir=None if self.reservoir is None else self.reservoir.spread_over(rows),
        )

    @plain_torch()
    def at_rest(self) -> Self:
        """The same on the CPU, to which the trainer itself moves."""
        self.trainer.move(CPU)
        return self._sums_on(CPU)

    def _sums_on(self, device: torch.device, rows: Tensor | None = None) -> Self:
        def placed(sums: Any) -> Any:
            tensors = {}
            for name in (item.name for item in fields(sums)):
                if isinstance(value := getattr(sums, name), Tensor):
                    takes = rows is not None and name != "mass"  # which has an item for each topic
                    tensors[name] = moved(value, device, rows) if takes else value.to(device)
            return replace(sums, **tensors)

        profiles, sums = placed(self.profiles), self.sums and placed(self.sums)
        return replace(
            self, teacher_sums=self.teacher_sums.to(device), profiles=profiles, sums=sums
        )

    def facts(self) -> Values:
        """The fitted attributes that cannot be computed from the rest."""
        optional = {"feature_names_in_": self.columns.names, "label_classes_": self.classes}
        facts = {"n_features_in_": self.columns.count, "vocabulary_": self.columns.words}
        return facts | {name: v for name, v in optional.items() if v is not None} | self.notes

    def attributes(self) -> Values:
        """The estimator's fitted attributes that cost nothing, and need nothing from a device."""
        return {
            **self.facts(),
            "topic_prior_": self._prior(),
            "topic_names_": list(self.edits.names),
            "topic_origins_": self.edits.origins(),
            "edits_": deepcopy(self.edits.history),
            "loss_curve_": list(self.trainer.losses),
            "n_iter_": len(self.trainer.losses),
        }

    @plain_torch()
    @torch.no_grad()
    def apply(self, function: Callable[[SparseRows], Tensor], X: csr_array) -> np.ndarray:
        """Run a part of the network over the counts, a block of rows at a time."""
        result = None
        for rows, block in row_blocks(X):
            weighted = self.statistics.weigh(block, self.fixed["weighting"])
            values = function(SparseRows.from_csr(weighted, self.device)).numpy(force=True)
            if result is None:
                result = np.empty((X.shape[0], values.shape[1]), np.float32)
            result[rows] = values
        return np.empty((0, self.network.n_topics), np.float32) if result is None else result

    def proportions(self, X: csr_array) -> np.ndarray:
        return self.place(X).proportions()

    def proportions_of_input(self, X: csr_array) -> np.ndarray:
        return self.proportions(self.columns.narrowed(X))

    @plain_torch()
    def place(self, X: csr_array) -> Placement:
        if not self.edits.rules:
            return Placement(self.edits.lineage, self.unedited(X), [])
        tfidf = self.statistics.weigh(X, "log-tfidf")
        return self.edits.place(self.unedited(X), tfidf, self.profiles.centroids.numpy(force=True))

    def unedited(self, X: csr_array) -> np.ndarray:
        def theta(x: SparseRows) -> Tensor:
            has_words = x.sum_rows(x.values)[:, None] > 0
            return (self.network.topic_logits(x) * has_words).softmax(dim=1)

        return self.apply(theta, X)

    def base_profiles(self) -> Profiles:
        return by_part.taking(self.profiles, self.edits.lineage.base)

    def base_prior(self) -> np.ndarray:
        """The base topics' shares of the training documents."""
        sizes = self.profiles.sizes[self.edits.lineage.base]
        sizes = sizes + 1 / len(sizes)
        return sizes / sizes.sum()

    def fits(self, X: csr_array, n_unknown: np.ndarray | None = None) -> np.ndarray:
        return self._scores(X, n_unknown, self.edits.lineage.dropped_base())

    def judge(
        self, X: csr_array, n_unknown: np.ndarray | None, outlier_share: float, cut: int | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each document's fit, and whether it earns a topic. See `Profiles.threshold`.

        The words of a dropped topic lower a document's fit, but do not cost it another topic.
        """
        statistics = self.statistics
        fits = self._scores(X, n_unknown, ())
        threshold = self.profiles.threshold(outlier_share, statistics, cut)
        earns_topic = (fits >= threshold) & (X @ statistics.seen > 0)
        if self.edits.lineage.dropped_base():
            fits = self.fits(X, n_unknown)
        return fits, earns_topic

    @plain_torch()
    def _scores(
        self, X: csr_array, n_unknown: np.ndarray | None, ignored: Sequence[int]
    ) -> np.ndarray:
        """Each document's best score against the base topics, at any time until its own was made.

        An addition thus changes nothing for the documents that it does not take, and leaves none
        of those that it takes without a topic.
        """
        base = self.edits.lineage.base
        n_earlier = self.edits.n_fitted

        def against(n_topics: int, X: csr_array, n_unknown: np.ndarray | None) -> np.ndarray:
            profiles = by_part.taking(self.profiles, base[:n_topics])
            gone = [topic for topic in ignored if topic < n_topics]
            return profiles.scores(X, n_unknown, self.statistics, gone)

        scores = against(n_earlier, X, n_unknown)
        if len(base) == n_earlier:
            return scores
        leaders = self.place(X).base.argmax(axis=1)
        for n_new in (rule.n_new for rule in self.edits.rules if not rule.replaced):
            rows = np.flatnonzero(leaders >= n_earlier)
            n_earlier += n_new
            unknown = None if n_unknown is None else n_unknown[rows]
            scores[rows] = np.maximum(scores[rows], against(n_earlier, X[rows], unknown))
        return scores

    def centroids(self) -> np.ndarray:
        """Words x topics: the summed log-tf-idf of each topic's documents."""
        lineage = self.edits.lineage
        return self.profiles.centroids.numpy()[:, lineage.leaves] @ lineage.members()

    @plain_torch()
    @torch.no_grad()
    def components(self) -> np.ndarray:
        """Topics x words, positive, with rows that sum to 1."""
        sums = by_part.taking(self.sums, self.edits.lineage.leaves)
        if isinstance(sums, Headings):
            topics = np.ascontiguousarray(sums.topics(self.statistics).numpy())
        elif sums is not None:
            topics = np.ascontiguousarray(sums.topics())
        else:
            corners = torch.eye(self.network.n_topics, dtype=torch.float32)
            logits = self.network.word_logits(corners)
            unseen = torch.from_numpy(~self.statistics.seen)
            topics = logits.masked_fill_(unseen, -torch.inf).softmax(dim=1).numpy()
            topics = self._by_leaf(topics, lambda shares: shares)
        topics /= np.maximum(topics.sum(axis=1, keepdims=True), 1e-30)
        if self.edits.history:
            topics = self._mixtures().T @ topics
            if isinstance(sums, Headings):  # the mean would favour the narrowest member
                members = self.edits.lineage.members()
                merged = members.sum(axis=0) > 1
                together = sums.regrouped(members).topics(self.statistics).numpy()[merged]
                topics[merged] = normalize(together, "l1") if merged.any() else together
        # A trace of the whole corpus keeps every entry positive, and unseen words last.
        topics += np.maximum(1e-6 * self.statistics.shares(), 1e-30).astype(np.float32)
        topics /= topics.sum(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
        return topics

    @plain_torch()
    @torch.no_grad()
    def score(self, X: csr_array) -> float:
        statistics = self.statistics
        unigram = statistics.counts / statistics.counts.sum()
        with np.errstate(divide="ignore"):
            undo = torch.from_numpy(np.log(unigram / statistics.shares()).astype(np.float32))
        gain = tokens = 0.0
        for _, block in row_blocks(X, max(16, 2**22 // X.shape[1])):
            shown, rows, columns, weights = hold_out_half(block, statistics.seen)
            logs = self._word_logits(self.proportions(shown)).add_(undo).log_softmax(dim=1)
            gain += (weights * (logs.numpy()[rows, columns] - np.log(unigram[columns]))).sum()
            tokens += weights.sum()
        return float(gain / tokens) if tokens else 0.0

    def _word_logits(self, theta: np.ndarray) -> Tensor:
        """The decoder's prediction. A part that an edit made predicts its own documents' words."""
        if not self.edits.history:
            return self.network.word_logits(torch.from_numpy(theta))
        leaves = np.array(self.edits.lineage.leaves)
        is_made = leaves >= self.network.n_topics
        parts = theta @ self._mixtures().T
        own = parts @ np.equal.outer(leaves, np.arange(self.network.n_topics)).astype(np.float32)
        chances = self.network.word_logits(F.normalize(torch.from_numpy(own), p=1)).softmax(dim=1)
        chances *= torch.from_numpy(own.sum(axis=1, keepdims=True))
        smoothed = 0.9 * self._word_shares(leaves[is_made]) + 0.1 * self.statistics.shares()
        return chances.add_(torch.from_numpy(parts[:, is_made] @ smoothed)).log_()

    def _prior(self) -> np.ndarray:
        """The base topics' prior, carried on as if it were a document's proportions."""
        lineage = self.edits.lineage
        sizes = self.profiles.sizes[None] + 1e-9
        divisions = [as_shares(sizes[:, split.pieces]) for split in lineage.splits]
        return Placement(lineage, self.base_prior()[None], divisions).proportions()[0]

    def _mixtures(self) -> np.ndarray:
        """Leaves x topics: each leaf's share of its topic."""
        lineage = self.edits.lineage
        sizes = self.profiles.sizes[lineage.leaves] + 1 / len(lineage.leaves)
        return column_shares(lineage.members() * sizes[:, None]).astype(np.float32)

    def _word_shares(self, parts: np.ndarray) -> np.ndarray:
        """These parts x words, with rows that sum to 1."""
        return column_shares(self.profiles.centroids.numpy()[:, parts]).T

    def _by_leaf(self, rows: np.ndarray, make: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A row for each leaf: the network's, or else one made from the leaf's word shares."""
        leaves = np.array(self.edits.lineage.leaves)
        is_made = leaves >= len(rows)
        rows = rows[np.where(is_made, 0, leaves)]
        if is_made.any():
            rows[is_made] = make(self._word_shares(leaves[is_made]))
        return rows

    @plain_torch()
    @torch.no_grad()
    def weights(self, name: str) -> np.ndarray:
        """One of the network's `attributes`."""
        network = self.network
        rows = network.attributes()[name].detach().numpy().copy()
        if name.startswith("word_"):
            return self.columns.widened(rows.T).T
        if self.edits.history and name == network.topic_attribute:
            return self._mixtures().T @ self._by_leaf(
                rows, lambda shares: network.place_topics(torch.from_numpy(shares)).numpy()
            )
        return rows
