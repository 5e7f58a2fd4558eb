"""All that a fit has learned, what can be read from it, and its form in a file."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn import functional as F

from sktopics._estimator.edits import Edits
from sktopics._estimator.inputs import Columns
from sktopics._estimator.opening import Opening
from sktopics._estimator.spec import LOSS, WEIGHTS, Parameter, Spec
from sktopics._nn.network import TopicNetwork
from sktopics._profiles import Profiles
from sktopics._readout.documents import TopicSums
from sktopics._readout.headings import Headings
from sktopics._rows import SparseRows
from sktopics._statistics import WordStatistics
from sktopics._training.devices import memory_of
from sktopics._training.state import get_state, set_state
from sktopics._training.teacher import empty_tally
from sktopics._training.trainer import Trainer
from sktopics._unknown import vocabulary_cut
from sktopics._utils.matrix import hold_out_half, row_blocks

Values = dict[str, Any]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Fitted:
    """A later call makes a new state, and trains a copy of the network.

    Between calls everything lives on the CPU, so results do not depend on where it was trained.
    """

    columns: Columns
    classes: np.ndarray | None
    notes: Values  # fitted attributes from `TopicNetwork.prepare`
    fixed: Values  # the parameters that shaped the weights
    sizes: Values  # what the network was built from
    trainer: Trainer
    statistics: WordStatistics
    tally: np.ndarray  # the teacher's, from which a stream goes on
    profiles: Profiles  # these and the sums have a column for each part that `edits` describes
    edits: Edits
    sums: Headings | TopicSums | None = None  # the readout's
    opening: Opening | None = None

    @property
    def network(self) -> TopicNetwork:
        return self.trainer.module_

    def facts(self) -> Values:
        """The fitted attributes that cannot be computed from the rest."""
        optional = {"feature_names_in_": self.columns.names, "label_classes_": self.classes}
        facts = {"n_features_in_": self.columns.count, "vocabulary_": self.columns.words}
        return facts | {name: v for name, v in optional.items() if v is not None} | self.notes

    def attributes(self) -> Values:
        """All of the estimator's fitted attributes."""
        sizes = self._sizes() @ self.edits.members()
        return {
            **self.facts(),
            **self._weights(),
            "components_": self.components(),
            "topic_prior_": sizes / sizes.sum(),
            "topic_names_": list(self.edits.names),
            "topic_origins_": self.edits.origins(),
            "edits_": deepcopy(self.edits.history),
            "net_": self.trainer,
            "loss_curve_": list(self.trainer.losses),
            "n_iter_": len(self.trainer.losses),
        }

    @torch.no_grad()
    def apply(self, function: Callable[[SparseRows], Tensor], X: csr_array) -> np.ndarray:
        """Run a part of the network over the counts, a block of rows at a time."""
        result = None
        for rows, block in row_blocks(X):
            weighted = self.statistics.weigh(block, self.fixed["weighting"])
            x = SparseRows.from_csr(weighted).to(self.network.background.device)
            values = function(x).numpy(force=True)
            if result is None:
                result = np.empty((X.shape[0], values.shape[1]), np.float32)
            result[rows] = values
        return np.empty((0, self.network.n_topics), np.float32) if result is None else result

    def proportions(self, X: csr_array) -> np.ndarray:
        return self.edits.topics(self.parts(X))

    def parts(self, X: csr_array) -> np.ndarray:
        parts = self.unedited(X)
        for gate in self.edits.gates:
            parts = gate.apply(parts, self.statistics.weigh(X, "log-tfidf"))
        return parts

    def unedited(self, X: csr_array) -> np.ndarray:
        def theta(x: SparseRows) -> Tensor:
            has_words = x.sum_rows(x.values)[:, None] > 0
            return (self.network.topic_logits(x) * has_words).softmax(dim=1)

        return self.apply(theta, X)

    def fits(self, X: csr_array, n_unknown: np.ndarray | None = None) -> np.ndarray:
        return self.profiles.scores(X, n_unknown, self.statistics, self.edits.dropped)

    def has_topic(
        self, X: csr_array, fits: np.ndarray, outlier_share: float, vectorizer: Any = None
    ) -> np.ndarray:
        """Which documents fit well enough. With a vectorizer, `fits` count unknown words."""
        statistics, cut = self.statistics, None
        if vectorizer is not None:
            cut = vocabulary_cut(vectorizer, statistics.n_documents[0], statistics.documents)
        threshold = self.profiles.threshold(outlier_share, statistics, cut)
        has_topic = (fits >= threshold) & (X @ statistics.seen > 0)
        return (
            has_topic & ~self.edits.is_dropped(self.parts(X)) if self.edits.dropped else has_topic
        )

    @torch.no_grad()
    def components(self) -> np.ndarray:
        """Topics x words, positive, with rows that sum to 1."""
        if isinstance(self.sums, Headings):
            topics = np.ascontiguousarray(self.sums.topics(self.statistics))
        elif self.sums is not None:
            topics = np.ascontiguousarray(self.sums.topics())
        else:
            corners = torch.eye(self.network.n_topics, dtype=torch.float32)
            logits = self.network.word_logits(corners)
            unseen = torch.from_numpy(~self.statistics.seen)
            topics = logits.masked_fill_(unseen, -torch.inf).softmax(dim=1).numpy()
            topics = self._by_part(topics, self._centroids)
        topics /= np.maximum(topics.sum(axis=1, keepdims=True), 1e-30)
        if self.edits.history:
            topics = self._mixtures().T @ topics
            if isinstance(self.sums, Headings):  # the mean would favour the narrowest member
                members = self.edits.members()
                merged = members.sum(axis=0) > 1
                together = self.sums.regrouped(members).topics(self.statistics)[merged]
                topics[merged] = normalize(together, "l1") if merged.any() else together
        # A trace of the whole corpus keeps every entry positive, and unseen words last.
        topics += np.maximum(1e-6 * self.statistics.shares(), 1e-30).astype(np.float32)
        topics /= topics.sum(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
        return topics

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
        parts, sources = theta @ self._mixtures().T, self.edits.sources()
        own = parts @ np.equal.outer(sources, np.arange(self.network.n_topics)).astype(np.float32)
        chances = self.network.word_logits(F.normalize(torch.from_numpy(own), p=1)).softmax(dim=1)
        chances *= torch.from_numpy(own.sum(axis=1, keepdims=True))
        smoothed = 0.9 * self._centroids(sources < 0) + 0.1 * self.statistics.shares()
        return chances.add_(torch.from_numpy(parts[:, sources < 0] @ smoothed)).log_()

    def _sizes(self) -> np.ndarray:
        return self.profiles.sizes + 1 / len(self.edits.owners)

    def _mixtures(self) -> np.ndarray:
        """Parts x topics: each part's share of its topic."""
        sizes = self.edits.members() * self._sizes()[:, None]
        return (sizes / sizes.sum(axis=0)).astype(np.float32)

    def _centroids(self, parts: np.ndarray) -> np.ndarray:
        """These parts x words, with rows that sum to 1."""
        centroids = self.profiles.centroids[:, parts]
        return (centroids / np.maximum(centroids.sum(axis=0), 1e-30)).T

    def _by_part(self, rows: np.ndarray, make: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A row for each part: the network's, or one made for those that the network lacks."""
        sources = self.edits.sources()
        rows = rows[sources.clip(0)]
        if self.edits.gates:
            rows[sources < 0] = make(sources < 0)
        return rows

    @torch.no_grad()
    def _weights(self) -> Arrays:
        network = self.network
        weights = {name: t.detach().numpy().copy() for name, t in network.attributes().items()}
        if self.edits.history and (name := network.topic_attribute):
            rows = self._by_part(
                weights[name],
                lambda new: network.place_topics(torch.from_numpy(self._centroids(new))).numpy(),
            )
            weights[name] = self._mixtures().T @ rows
        return weights

    def pack(self, declared: dict[str, Parameter]) -> tuple[Values, Arrays]:
        """The state but for its facts. A file has the tables of words among its parameters."""
        trainer = self.trainer
        training, arrays = get_state(trainer)
        for prefix in ("statistics", "profiles", "sums"):
            part = getattr(self, prefix)
            for item in fields(part) if part is not None else ():
                arrays[f"{prefix}.{item.name}"] = getattr(part, item.name)
        arrays |= {"tally": self.tally, **(self.opening.pack() if self.opening else {})}
        fixed = {name: v for name, v in self.fixed.items() if not declared[name].lookup}
        values = {"fixed": fixed, "architecture": self.sizes, "training": training}
        if self.edits.is_edited:
            values["edits"], gates = self.edits.pack()
            arrays |= gates
        return {**values, "seed": trainer.seed, "learning_rate": float(trainer.lr)}, arrays

    @classmethod
    def unpack(cls, spec: Spec, facts: Values, values: Values, arrays: Arrays) -> Self:
        sizes, notes = values["architecture"], dict(facts)
        count, words = notes.pop("n_features_in_"), notes.pop("vocabulary_")
        columns = Columns(count, notes.pop("feature_names_in_", None), words)
        classes = notes.pop("label_classes_", None)
        if unknown := sorted(notes.keys() - spec.network.notes):
            raise ValueError(f"{spec.model} has no fitted attribute {unknown[0]!r}.")
        _check_sizes(spec, sizes, count, 0 if classes is None else len(classes), arrays)
        fixed = {n: values["fixed"].get(n, v) for n, v in spec.shaping(WEIGHTS).items()}
        network = spec.network(sizes, torch.Generator())
        network.settings = SimpleNamespace(**spec.shaping(LOSS))
        rate, seed = float(values["learning_rate"]), int(values["seed"])
        trainer = Trainer.around(network, rate, seed, fixed["lazy_updates"])
        set_state(trainer, values["training"], arrays)
        statistics = _filled("statistics", WordStatistics.empty(network.n_words), arrays)
        edits = Edits.none(network.n_topics)
        if "edits" in values:
            edits = Edits.unpack(values["edits"], arrays, sizes)
        shape = network.n_words, len(edits.owners)
        profiles, sums = _filled("profiles", Profiles.empty(*shape), arrays), None
        if fixed["readout"] != "decoder":
            empty = Headings.empty if fixed["readout"] == "headings" else TopicSums.empty
            sums = _filled("sums", empty(*shape), arrays)
        tally = empty_tally(sizes)
        if "tally" in arrays:  # a model of format 1 may have nothing to make one from
            if arrays["tally"].shape != tally.shape or (arrays["tally"] < 0).any():
                raise ValueError("The array 'tally' has a wrong shape or negative entries.")
            tally[...] = arrays["tally"]
        opening = Opening.unpack(arrays, count, sizes["n_classes"])
        learned = trainer, statistics, tally, profiles, edits, sums, opening
        state = cls(columns, classes, notes, fixed, sizes, *learned)
        if not profiles.centroids.any():  # an earlier format kept none beside a decoder's words
            centroids = state.components().T * np.float32(statistics.weights.sum() / shape[1])
            state = replace(state, profiles=replace(profiles, centroids=centroids))
        return state


def _check_sizes(spec: Spec, sizes: Values, n_words: int, n_classes: int, arrays: Arrays) -> None:
    """A file may be a stranger's, so nothing is built until its sizes are known to be sound."""
    for name, value in sizes.items():
        items = value if isinstance(value, list | tuple) else [value]
        least = 0 if name in ("n_seeded", "n_classes") else 1
        is_size = name.startswith("n_") or "size" in name
        if is_size and not all(type(size) is int and size >= least for size in items):
            raise ValueError(f"The network's {name} is {value!r}, which is not a size.")
    if (sizes["n_words"], sizes["n_classes"]) != (n_words, n_classes):
        raise ValueError("The network lacks one word for each column or one output for each label.")
    # Topics are computed, not stored, so they can be far larger than the file.
    if 12 * sizes["n_topics"] * n_words > memory_of(torch.device("cpu")):
        raise ValueError(f"It is oversized: {sizes['n_topics']:,} topics do not fit in memory.")
    held = sum(a.size for name, a in arrays.items() if name.startswith("network."))
    if not 0 < spec.network.count_weights(sizes) <= held:
        raise ValueError("The network's sizes do not match its arrays.")
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"The array {name!r} holds NaN or infinity.")


def _filled(prefix: str, empty: Any, arrays: Arrays) -> Any:
    parts = {item.name: arrays.get(f"{prefix}.{item.name}") for item in fields(empty)}
    for name, part in parts.items():
        if part is None or part.shape != getattr(empty, name).shape:
            raise ValueError(f"The array '{prefix}.{name}' is missing or has a wrong shape.")
        if (part < 0).any():
            raise ValueError(f"The array '{prefix}.{name}' has negative entries.")
    return type(empty)(**parts)
