"""All that a fit has learned, as plain values, and the topic proportions that it gives.

`judging`, `components` and `completion`, beside this module, read the other results from it.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.matrix import row_blocks
from sktopics._counts.rows import SparseRows, copy_table
from sktopics._counts.statistics import WordStatistics
from sktopics._topics import by_part
from sktopics._topics.columns import Columns
from sktopics._topics.edits import Edits
from sktopics._topics.network import Network, copy_network
from sktopics._topics.placement import Placement, as_shares
from sktopics._topics.profiles import Profiles
from sktopics._topics.progress import TrainingProgress
from sktopics._topics.readout.documents import TopicSums
from sktopics._topics.readout.headings import Headings
from sktopics._topics.reservoir import Reservoir

Values = dict[str, Any]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class FittedState:
    """A fitted model. A later call of `fit` or `partial_fit` trains a copy, and an edit makes one.

    The counts `X` that its methods take have a column for each row of its word tables, as
    `columns.narrowed` gives them. `profiles` and `sums` have a column for each part: a topic of
    the network, or one that an edit made. `edits` tells how the parts form today's topics.
    """

    columns: Columns
    classes: np.ndarray | None  # the labels that guided the topics
    notes: Values  # the fitted attributes that the network's `prepare` returned
    fixed: Values  # the parameters that shaped the weights
    sizes: Values  # what the network was built from
    network: Network
    progress: TrainingProgress
    statistics: WordStatistics
    teacher_sums: Tensor  # a row for each word, one for each class, and one that counts documents
    profiles: Profiles  # what documents' fits are measured against
    edits: Edits
    sums: Headings | TopicSums | None = None  # for the topics' words. None with readout="decoder"
    reservoir: Reservoir | None = None  # only a stream that may place its topics afresh has one

    @property
    def seed(self) -> int:
        return self.progress.seed

    @property
    def device(self) -> torch.device:
        return self.teacher_sums.device

    def facts(self) -> Values:
        """Return the estimator's fitted attributes that cannot be computed from the rest."""
        facts: Values = {"n_features_in_": self.columns.count, "vocabulary_": self.columns.words}
        if self.columns.names is not None:
            facts["feature_names_in_"] = self.columns.names
        if self.classes is not None:
            facts["label_classes_"] = self.classes
        return facts | self.notes

    def attributes(self) -> Values:
        """Return the estimator's fitted attributes that are cheap, and need nothing of a device."""
        return {
            **self.facts(),
            "n_components_": len(self.edits.names),
            "topic_prior_": self._topic_prior(),
            "topic_names_": list(self.edits.names),
            "topic_origins_": self.edits.origins(),
            "edits_": deepcopy(self.edits.history),
            "loss_curve_": list(self.progress.losses),
            "n_iter_": len(self.progress.losses),
        }

    def base_profiles(self) -> Profiles:
        """Return the profiles of the base topics: the network's, and those that were added."""
        return by_part.select_parts(self.profiles, self.edits.lineage.base)

    def base_prior(self) -> np.ndarray:
        """Return the base topics' shares of the training documents, all above 0."""
        sizes = self.profiles.sizes[self.edits.lineage.base]
        sizes = sizes + 1 / len(sizes)
        return sizes / sizes.sum()

    def _topic_prior(self) -> np.ndarray:
        """Return `base_prior`, carried through the edits as if it were a document's proportions."""
        lineage = self.edits.lineage
        sizes = self.profiles.sizes[None] + 1e-9  # pieces with no documents get equal shares
        divisions = [as_shares(sizes[:, split.pieces]) for split in lineage.splits]
        return Placement(lineage, self.base_prior()[None], divisions).proportions()[0]

    @plain_torch()
    def place(self, X: csr_array) -> Placement:
        """Return where the documents lie among the topics, before the edits and after them."""
        theta = self.network_proportions(X)
        if not self.edits.rules:
            return Placement(self.edits.lineage, theta, [])
        tfidf = self.statistics.weigh(X, "log-tfidf")
        return self.edits.place(theta, tfidf, self.profiles.centroids.numpy(force=True))

    def network_proportions(self, X: csr_array) -> np.ndarray:
        """Return documents x the network's topics. A document with no known word is even."""

        def proportions(x: SparseRows) -> Tensor:
            has_words = x.sum_rows(x.values)[:, None] > 0
            return (self.network.topic_logits(x) * has_words).softmax(dim=1)

        return self.apply(proportions, X)

    @plain_torch()
    @torch.no_grad()
    def apply(self, function: Callable[[SparseRows], Tensor], X: csr_array) -> np.ndarray:
        """Run a part of the network on the weighted counts, in blocks. Return a row a document."""
        result = None
        for rows, block in row_blocks(X):
            weighted = self.statistics.weigh(block, self.fixed["weighting"])
            values = function(SparseRows.from_csr(weighted, self.device)).numpy(force=True)
            if result is None:
                result = np.empty((X.shape[0], values.shape[1]), np.float32)
            result[rows] = values
        if result is None:
            return np.empty((0, self.network.n_topics), np.float32)
        return result

    def copy(self, columns: Columns, device: torch.device) -> Self:
        """Return a copy on `device` whose network and progress may be trained.

        `columns` may have more in use than this state's. Each of those gets a copy of the spare
        row in every table.
        """
        if columns.used is not None and columns.n_rows != self.columns.n_rows:
            rows = np.append(0, self.columns.rows_of(columns.used))
            return replace(self._copy_words(rows, device), columns=columns)
        return replace(
            self.with_sums_on(device),
            columns=columns,
            network=copy_network(self.network, device),
            progress=self.progress.copy(device),
        )

    def with_sums_on(self, device: torch.device) -> Self:
        """Return the state with its running sums on `device`. The network stays where it is."""
        return replace(
            self,
            teacher_sums=self.teacher_sums.to(device),
            profiles=_move_sums(self.profiles, device),
            sums=_move_sums(self.sums, device),
        )

    def _copy_words(self, rows: np.ndarray, device: torch.device) -> Self:
        """Return a copy on `device` whose word `i` is this state's word `rows[i]`."""
        index = torch.from_numpy(rows).to(self.device)
        after_words = torch.arange(self.columns.n_rows, len(self.teacher_sums), device=self.device)
        rules = [replace(rule, profiles=rule.profiles[rows]) for rule in self.edits.rules]
        return replace(
            self,
            sizes=self.sizes | {"n_words": len(rows)},
            network=copy_network(self.network, device, index),
            progress=self.progress.copy(device, index),
            statistics=self.statistics.select_words(rows),
            teacher_sums=copy_table(self.teacher_sums, device, torch.cat([index, after_words])),
            profiles=_move_sums(self.profiles, device, index),
            edits=replace(self.edits, rules=rules),
            sums=_move_sums(self.sums, device, index),
            reservoir=None if self.reservoir is None else self.reservoir.spread_over(rows),
        )


def _move_sums(sums: Any, device: torch.device, rows: Tensor | None = None) -> Any:
    """Return profiles, a readout's sums or None on `device`, with only these words if given."""
    if sums is None:
        return None
    tensors = {}
    for field in fields(sums):
        table = getattr(sums, field.name)
        if not isinstance(table, Tensor):
            continue
        if rows is None or field.name == "mass":  # `mass` has an item a topic, and none a word
            tensors[field.name] = table.to(device)
        else:
            tensors[field.name] = copy_table(table, device, rows)
    return replace(sums, **tensors)
