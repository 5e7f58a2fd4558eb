"""One call of `fit` or `partial_fit`, from the user's input to a trained model."""

import hashlib
import json
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from scipy import sparse

from sktopics._corpus.start import Start
from sktopics._corpus.statistics import WordStatistics
from sktopics._estimators import inputs
from sktopics._estimators.model import Model
from sktopics._estimators.parameters import draw_seed, plain
from sktopics._pipeline import in_column_order
from sktopics._training.batches import DeviceCorpus
from sktopics._training.checkpoint import Checkpoint
from sktopics._training.devices import memory_of, resolve_device
from sktopics._training.net import Run, TopicNet
from sktopics._training.team import DistributedTeam, Team
from sktopics._utils.matrix import sample_rows

if TYPE_CHECKING:
    from sktopics._estimators.base import BaseTopicModel

_START_ROWS, _START_ENTRIES = 60_000, 2_000_000
_ENOUGH_PER_TOPIC, _SMALL_CHUNK = 3, 64
_AUTO_EPOCHS, _AUTO_STEPS = 15, (80, 400)
# Parameters that do not change what a fit computes.
_INCIDENTAL = {"callbacks", "checkpoint", "checkpoint_every", "device", "verbose", "warm_start"}


class Fitting:
    """Sets the estimator's fitted attributes. If this fails, the caller puts the old ones back."""

    def __init__(
        self, estimator: "BaseTopicModel", X: Any, vocabulary: Any, *, fresh: bool, one_pass: bool
    ) -> None:
        self.estimator, self.fresh, self.one_pass = estimator, fresh, one_pass
        self.device = resolve_device(estimator.device)
        self.team = DistributedTeam(self.device) if estimator.distributed else Team()
        self.X = inputs.check_counts(estimator, X, reset=fresh, min_rows=int(self.team.size == 1))
        self._take_vocabulary(vocabulary)
        if self.team.size > 1:
            self._check_that_ranks_agree()
        sizes = self.team.total(np.array([self.X.shape[0], self.X.nnz]))
        self.n_documents, self.n_entries = map(int, sizes)
        if not self.n_entries and (fresh or not one_pass):
            raise ValueError(
                "X holds only zeros, so there are no words to learn topics from. Check the "
                "vectorizer's min_df and stop words."
            )

    def run(self, y: Any, classes: Any) -> None:
        estimator, team = self.estimator, self.team
        labels = self._labels(y, classes)
        if self.fresh:
            architecture, losses = self._architecture(), []
            statistics = WordStatistics.empty(self.X.shape[1])
            seed = team.gather(draw_seed(estimator.random_state))[0]
        else:
            architecture, losses = estimator._model.architecture, estimator._model.net.losses
            statistics, seed = estimator._model.statistics, estimator._model.net.seed
        checkpoint = self._checkpoint(labels)
        n_before = statistics.n_documents[0]
        statistics, weighted = statistics.including(self.X, estimator.weighting, team.total)
        if self.fresh or self._outgrows(n_before):
            seed = checkpoint.seed(seed) if checkpoint else seed
            model = estimator._model = self._new_model(architecture, statistics, labels, seed)
            model.net.losses = list(losses)
        else:
            model = estimator._model
            model.statistics, model.network.settings = statistics, estimator._loss_settings()
            self._meet_words(model)
        model.net.configure(estimator.learning_rate, estimator.callbacks, estimator.verbose)
        if self.n_entries:
            with model.network.guided_by(self._profiles(model, n_before)):
                self._train(model.net, DeviceCorpus(weighted, labels, self.device), checkpoint)
        del weighted

        # In a stream, the more a model had seen when it placed a document, the more that counts.
        keep = float(n_before / statistics.n_documents[0]) ** 2 if self.one_pass else 0.0
        model.observe(self.X, keep, team.total, np.random.default_rng([model.net.seed, 2]))

    def _outgrows(self, n_before: float) -> bool:
        """Whether a stream began with too few documents to place topics, and now brings more."""
        too_few = n_before < _ENOUGH_PER_TOPIC * self.estimator.n_components
        clustered = self.one_pass and self.estimator.init == "clusters"
        return clustered and too_few and self.n_documents > 2 * n_before and self.n_entries > 0

    def _profiles(self, model: Model, n_before: float) -> np.ndarray | None:
        """In a stream, the clusters that later chunks go on refining."""
        enough = n_before >= _ENOUGH_PER_TOPIC * self.estimator.n_components
        if self.one_pass and enough and self.estimator.init == "clusters" and model.sums:
            return model.sums.profiles()
        return None

    def _take_vocabulary(self, vocabulary: Any) -> None:
        estimator = self.estimator
        if vocabulary is None and self.fresh:
            vocabulary = getattr(estimator, "feature_names_in_", None)
        known = None if self.fresh else estimator.vocabulary_
        words = known if vocabulary is None else in_column_order(vocabulary, self.X.shape[1])
        if known is not None and not np.array_equal(known, words):  # type: ignore[arg-type]
            raise ValueError(
                "vocabulary differs from the one that this model was trained on. Keep one "
                "fitted vectorizer for all chunks, or start a new model."
            )
        estimator.vocabulary_ = words

    def _labels(self, y: Any, classes: Any) -> np.ndarray | None:
        estimator = self.estimator
        if not estimator.label_weight or (y is None and not self.fresh):
            return None
        if y is None:
            raise ValueError(
                "With label_weight > 0, fit requires y to be passed, but the target y is None. "
                "Pass labels, with -1 for unlabelled documents, or set label_weight=0."
            )
        labelled, labels = inputs.check_labels(y, self.X.shape[0])
        if self.fresh:
            found = labels if classes is None else inputs.check_labels(classes, len(classes))[1]
            everyone = self.team.gather(np.unique(found).tolist())
            estimator.label_classes_ = np.unique([label for some in everyone for label in some])
            if not len(estimator.label_classes_):
                raise ValueError("Every label in y is -1. Label some, or set label_weight=0.")
        elif not hasattr(estimator, "label_classes_"):
            raise ValueError("This model began with label_weight=0. Fit a new one to use labels.")
        return inputs.class_numbers(labelled, labels, estimator.label_classes_)

    def _architecture(self) -> dict[str, Any]:
        estimator = self.estimator
        shared = {
            "n_words": self.X.shape[1],
            "n_topics": estimator.n_components,
            "n_seeded": 0 if estimator.seed_words is None else len(estimator.seed_words),
            "link": estimator.link,
            "n_classes": len(getattr(estimator, "label_classes_", ())),
        }
        architecture = {k: plain(v) for k, v in {**shared, **estimator._architecture()}.items()}
        self._check_memory(architecture)
        return architecture

    def _check_memory(self, architecture: dict[str, Any]) -> None:
        estimator, n_words = self.estimator, self.X.shape[1]
        weights = estimator._network_class.count_weights(architecture)
        # Weights, two moments and a gradient; the readout's sums and their copies; the logits.
        rows = min(self._batch_size(), self.n_documents)
        exact = estimator.n_sampled_words is None or self.device.type != "cpu"
        on_device = 4 * (4 * weights + exact * rows * n_words)
        on_host = 4 * (3 * weights + 5 * n_words * estimator.n_components + 20 * n_words)
        needs = {self.device: on_device, torch.device("cpu"): on_host}
        if self.device.type == "cpu":
            needs[self.device] = on_device + on_host - 12 * weights
        for device, need in needs.items():
            if need > memory_of(device):
                raise MemoryError(
                    f"This model needs about {need / 2**30:,.1f} GiB ({weights:,} weights, for "
                    f"{n_words:,} columns), but device '{device}' has "
                    f"{memory_of(device) / 2**30:,.1f} GiB. Lower the number of columns (the "
                    "vectorizer's max_features or n_features), n_components, or "
                    f"{estimator._width_parameters}."
                )

    def _new_model(
        self,
        architecture: dict[str, Any],
        statistics: WordStatistics,
        labels: np.ndarray | None,
        seed: int,
    ) -> Model:
        estimator, team, n_topics = self.estimator, self.team, self.estimator.n_components
        seen = None if self.one_pass else statistics.seen
        seeds = inputs.seed_columns(estimator.seed_words, estimator.vocabulary_, seen, n_topics)
        generator = torch.Generator().manual_seed(seed % 2**63)
        network = estimator._network_class(**architecture, generator=generator)
        network.settings = estimator._loss_settings()
        network.seeds[seeds[0], seeds[1]] = 1

        share = self.X.nnz / self.n_entries
        limits = (math.ceil(share * n) for n in (_START_ROWS, _START_ENTRIES, 50 * n_topics))
        rows = sample_rows(self.X, np.random.default_rng([seed, 3]), *limits)
        sample = sparse.vstack(team.gather(self.X[rows]), format="csr")
        known = np.concatenate(
            team.gather(np.full(len(rows), -1) if labels is None else labels[rows])
        )
        start = Start(sample, statistics, n_topics, seeds, known, generator)

        net = TopicNet.around(network, estimator.learning_rate, seed, estimator.lazy_updates)
        model = Model(estimator._fixed_parameters(), architecture, net, statistics)
        with torch.no_grad():
            estimator._set_up(network, start)
            self._meet_words(model)
            if estimator.init == "clusters":
                clusters = start.clusters(estimator.weighting)
                network.start_from(clusters, generator)
                network.start_classifier(clusters)
            else:
                network.start_from_seeds()
        return model

    def _meet_words(self, model: Model) -> None:
        if self.estimator.background:
            model.network.background.numpy()[:] = np.log(model.statistics.shares())
        self.estimator._place_new_words(model, self.X, self.team.total)

    def _batch_size(self) -> int:
        if self.estimator.batch_size != "auto":
            return int(self.estimator.batch_size)
        return 256 if self.n_documents < 100_000 * self.team.size else 1024

    def _epochs(self, n_batches: int) -> int:
        estimator = self.estimator
        if estimator.max_iter != "auto":
            return int(estimator.max_iter)
        steps = min(max(_AUTO_EPOCHS * n_batches, _AUTO_STEPS[0]), _AUTO_STEPS[1])
        if estimator.init == "random":
            return math.ceil(3 * steps / n_batches)
        if estimator.label_weight:
            return math.ceil(steps / n_batches)
        # With few documents for each topic, more epochs would only learn them by heart.
        most = max(6, 2 * self.n_documents // (3 * estimator.n_components))
        return min(math.ceil(steps / n_batches), most)

    def _train(self, net: TopicNet, corpus: DeviceCorpus, checkpoint: Checkpoint | None) -> None:
        estimator = self.estimator
        n_batches = math.ceil(self.n_documents / (self._batch_size() * self.team.size))
        epochs = 1 if self.one_pass else self._epochs(n_batches)
        if checkpoint is None:
            # Adam would move as far for a chunk of one document as for a full batch.
            fullness = self.n_documents / min(self._batch_size(), _SMALL_CHUNK)
            scale = min(fullness, 1) ** 0.5 if self.one_pass else 1.0
            net.train(Run(corpus, epochs, n_batches, self.team, step_scale=scale))
            return
        last = len(net.losses) + epochs
        if not checkpoint.restore(net):
            left, every = last - len(net.losses), estimator.checkpoint_every
            net.train(Run(corpus, left, n_batches, self.team, lambda: checkpoint.save(net), every))
            checkpoint.save(net, finished=True)

    def _checkpoint(self, labels: np.ndarray | None) -> Checkpoint | None:
        estimator, X = self.estimator, self.X
        if estimator.checkpoint is None or self.one_pass:
            return None
        indices = (np.ascontiguousarray(part, np.int64) for part in (X.indptr, X.indices))
        data = self.team.gather(_digest([X.shape, *indices, X.data, labels]))
        before = None if self.fresh else estimator._model.net.losses
        prints = {"data": _digest(data), "settings": _digest([self._settings(), before])}
        return Checkpoint(estimator.checkpoint, prints, self.team)

    def _settings(self) -> str:
        estimator = self.estimator
        parts: list[Any] = [type(estimator).__name__, plain(estimator.vocabulary_), self.X.shape[1]]
        for name, value in sorted(estimator._identity().items()):
            if name not in _INCIDENTAL:
                parts += [name, value]
        return _digest(parts)

    def _check_that_ranks_agree(self) -> None:
        if len(set(self.team.gather(self._settings()))) > 1:
            raise ValueError(
                "The ranks differ in their parameters, vocabulary or number of columns. Build the "
                "same estimator on each, and use one fitted vectorizer for all shards."
            )


def _digest(parts: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "biuf":
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(json.dumps(plain(part)).encode())
    return digest.hexdigest()
