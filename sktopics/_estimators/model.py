"""A fitted model: the network and the corpus totals around it, and what can be read from them."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._corpus.readout import TopicSums
from sktopics._corpus.statistics import Total, WordStatistics
from sktopics._nn.network import TopicNetwork
from sktopics._rows import SparseRows
from sktopics._training.net import TopicNet
from sktopics._utils.matrix import hold_out_half, row_blocks, sample_rows, with_data

_READOUT_ROWS, _READOUT_ENTRIES = 200_000, 4_000_000


@dataclass
class Model:
    """Everything here lives on the CPU, so results do not depend on where it was trained."""

    fixed: dict[str, Any]  # the estimator's parameters that later calls cannot change
    architecture: dict[str, Any]  # the network's constructor arguments
    net: TopicNet
    statistics: WordStatistics
    sums: TopicSums | None = None

    @property
    def network(self) -> TopicNetwork:
        return self.net.module_

    @torch.no_grad()
    def apply(self, function: Callable[[SparseRows], Tensor], X: csr_array) -> np.ndarray:
        """Run a part of the network over the counts, a block of rows at a time."""
        result = None
        for rows, block in row_blocks(X):
            weighted = self.statistics.weigh(block, self.fixed["weighting"])
            values = function(SparseRows.from_csr(weighted)).numpy()
            if result is None:
                result = np.empty((X.shape[0], values.shape[1]), np.float32)
            result[rows] = values
        return np.empty((0, self.network.n_topics), np.float32) if result is None else result

    def proportions(self, X: csr_array) -> np.ndarray:
        def theta(x: SparseRows) -> Tensor:
            has_words = x.sum_rows(x.values)[:, None] > 0
            return (self.network.topic_logits(x) * has_words).softmax(dim=1)

        return self.apply(theta, X)

    def observe(self, X: csr_array, keep: float, total: Total, rng: np.random.Generator) -> None:
        """Add the documents, or a sample of many, to the sums that topics are read from."""
        if self.fixed["readout"] != "documents":
            return
        if X.shape[0] > _READOUT_ROWS or X.nnz > _READOUT_ENTRIES:
            X = X[sample_rows(X, rng, _READOUT_ROWS, _READOUT_ENTRIES, 100 * self.network.n_topics)]
        sums = self.sums or TopicSums.empty(self.network.n_words, self.network.n_topics)
        seeds = np.array(self.network.seeds.numpy().nonzero())
        tfidf = self.statistics.weigh(X, "log-tfidf")
        self.sums = sums.including(X, tfidf, self.proportions(X), seeds, keep, total)

    @torch.no_grad()
    def components(self) -> np.ndarray:
        """Topics x words, positive, with rows that sum to 1."""
        if self.sums is not None:
            topics = np.ascontiguousarray(self.sums.topics())
        else:
            corners = torch.eye(self.network.n_topics, dtype=torch.float32)
            logits = self.network.word_logits(corners)
            unseen = torch.from_numpy(~self.statistics.seen)
            topics = logits.masked_fill_(unseen, -torch.inf).softmax(dim=1).numpy()
        # A trace of the whole corpus keeps every entry positive, and unseen words last.
        topics /= np.maximum(topics.sum(axis=1, keepdims=True), 1e-30)
        topics += np.maximum(1e-6 * self.statistics.shares(), 1e-30).astype(np.float32)
        topics /= topics.sum(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
        return topics

    @torch.no_grad()
    def score(self, X: csr_array) -> float:
        statistics = self.statistics
        X = with_data(X, X.data * statistics.seen[X.indices]).copy()
        X.eliminate_zeros()
        unigram = statistics.counts / statistics.counts.sum()
        with np.errstate(divide="ignore"):
            undo = torch.from_numpy(np.log(unigram / statistics.shares()).astype(np.float32))
        gain = tokens = 0.0
        for _, block in row_blocks(X, max(16, 2**22 // X.shape[1])):
            shown, rows, columns, weights = hold_out_half(block)
            theta = torch.from_numpy(self.proportions(shown))
            logs = self.network.word_logits(theta).add_(undo).log_softmax(dim=1)
            gain += (weights * (logs.numpy()[rows, columns] - np.log(unigram[columns]))).sum()
            tokens += weights.sum()
        return float(gain / tokens) if tokens else 0.0

    def get_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        training, arrays = self.net.get_state()
        for prefix, part in (("statistics", self.statistics), ("sums", self.sums)):
            for item in fields(part) if part is not None else ():
                arrays[f"{prefix}.{item.name}"] = getattr(part, item.name)
        values = {"fixed": self.fixed, "architecture": self.architecture, "training": training}
        return {**values, "seed": self.net.seed, "learning_rate": float(self.net.lr)}, arrays

    def set_state(self, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        def filled(prefix: str, empty: Any) -> Any:
            parts = {item.name: arrays.get(f"{prefix}.{item.name}") for item in fields(empty)}
            for name, part in parts.items():
                if part is None or part.shape != getattr(empty, name).shape:
                    raise ValueError(
                        f"The array '{prefix}.{name}' is missing or has a wrong shape."
                    )
            return type(empty)(**parts)

        self.net.set_state(values["training"], arrays)
        self.net.lr = values["learning_rate"]
        self.statistics = filled("statistics", WordStatistics.empty(self.network.n_words))
        if self.fixed["readout"] == "documents":
            self.sums = filled("sums", TopicSums.empty(self.network.n_words, self.network.n_topics))
