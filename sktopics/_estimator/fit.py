"""One call of `fit` or `partial_fit`: weigh, start, train, read out.

`fit` changes none of its arguments, so a call that fails has changed nothing. The steps follow it
in the order in which they run.
"""

import math
from dataclasses import replace
from numbers import Integral
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from scipy import sparse

from sktopics._estimator.fitted import Fitted
from sktopics._estimator.inputs import FitInput, number_labels, seed_columns
from sktopics._estimator.memory import check_memory
from sktopics._estimator.spec import LOSS, WEIGHTS, Spec
from sktopics._readout import TopicSums
from sktopics._start.start import Start
from sktopics._statistics import WordStatistics
from sktopics._training import schedule
from sktopics._training.batches import DeviceCorpus
from sktopics._training.checkpoint import Checkpoint
from sktopics._training.devices import resolve_device
from sktopics._training.team import Team
from sktopics._training.trainer import Run, Trainer
from sktopics._utils.fingerprint import fingerprint
from sktopics._utils.matrix import sample_rows

# The start and the readout look at a sample, so their cost has a limit.
_START_ROWS, _START_ENTRIES = 60_000, 2_000_000
_READOUT_ROWS, _READOUT_ENTRIES = 200_000, 4_000_000
_ENOUGH_PER_TOPIC = 3  # with fewer documents than this, a stream has not yet placed its topics


def fit(spec: Spec, given: FitInput, previous: Fitted | None, *, one_pass: bool) -> Fitted:
    """Return the model that follows from these documents, and from `previous` if there is one."""
    job = _Job(spec, given, previous, one_pass)
    statistics, weighted = job.before.including(job.X, spec.weighting, job.team.total)
    if previous is None or job.starts_again:
        state = _start(job, statistics, previous)
    else:
        trainer = previous.trainer.copy()
        state = replace(previous, columns=job.columns, trainer=trainer, statistics=statistics)
        _adapt(job, state)
    _train(job, state, weighted)
    del weighted
    return replace(state, sums=_read_out(job, state))


class _Job:
    """What is checked and settled before any work. Sizes count the documents of all ranks."""

    def __init__(self, spec: Spec, given: FitInput, previous: Fitted | None, one_pass: bool):
        self.spec, self.one_pass = spec, one_pass
        self.X, self.y, self.columns = given.X, given.y, given.columns
        if previous:
            spec.check_unchanged(previous.fixed, self.columns)
        self.team = team = Team(resolve_device(spec.device), spec.distributed)
        if team.size > 1 and len(set(team.gather(spec.fingerprint(self.columns)))) > 1:
            raise ValueError(
                "The ranks differ in their parameters, vocabulary or number of columns. Build the "
                "same estimator on each, and use one fitted vectorizer for all shards."
            )
        totals = team.total(np.array([self.X.shape[0], self.X.nnz]))
        self.n_documents, self.n_entries = map(int, totals)
        if not self.n_entries and not (previous and one_pass):
            raise ValueError(
                "X holds only zeros, so there are no words to learn topics from. Check the "
                "vectorizer's min_df and stop words."
            )
        self.labels, self.classes = None, previous.classes if previous else None
        if spec.label_weight and not (previous and given.y is None):
            if previous and self.classes is None:
                raise ValueError("This model began with label_weight=0. Fit anew to use labels.")
            self.labels, self.classes = number_labels(given, self.classes, team)
        self.batch_size = schedule.batch_size(spec.batch_size, self.n_documents / team.size)
        self.sizes = previous.sizes if previous else self._choose_sizes()
        self.checkpoint = None if one_pass else self._open_checkpoint(previous)

        self.before = previous.statistics if previous else WordStatistics.empty(self.columns.count)
        n_before, streams = self.before.n_documents[0], one_pass and spec.init == "clusters"
        placed = n_before >= _ENOUGH_PER_TOPIC * spec.n_components
        brings_more = self.n_documents > 2 * n_before and self.n_entries > 0
        self.starts_again = streams and not placed and brings_more
        self.is_guided = streams and placed

    def _choose_sizes(self) -> dict[str, Any]:
        spec, n_words = self.spec, self.columns.count
        sizes = {
            "n_words": n_words,
            "n_topics": spec.n_components,
            "n_seeded": len(spec.seed_words or ()),
            "link": spec.link,
            "n_classes": 0 if self.classes is None else len(self.classes),
            **spec.network.choose_sizes(spec.shaping(WEIGHTS, columns=self.columns), n_words),
        }
        check_memory(spec, sizes, min(self.batch_size, self.n_documents), self.team.device)
        return sizes

    def _open_checkpoint(self, previous: Fitted | None) -> Checkpoint | None:
        spec, X = self.spec, self.X
        if spec.checkpoint is None:
            return None
        indices = (np.asarray(part, np.int64) for part in (X.indptr, X.indices))
        shards = self.team.gather(fingerprint(X.shape, *indices, X.data, self.labels))
        settings = spec.fingerprint(self.columns), previous.trainer.losses if previous else None
        prints = {"data": fingerprint(*shards), "settings": fingerprint(*settings)}
        return Checkpoint(spec.checkpoint, prints, self.team)


@torch.no_grad()
def _start(job: _Job, statistics: WordStatistics, previous: Fitted | None) -> Fitted:
    spec, n_topics = job.spec, job.spec.n_components
    seed = previous.trainer.seed if previous else job.team.gather(_draw_seed(spec.random_state))[0]
    seed = job.checkpoint.seed(seed) if job.checkpoint else seed
    generator = torch.Generator().manual_seed(seed % 2**63)
    seen = None if job.one_pass else statistics.seen
    seeds = seed_columns(spec.seed_words, job.columns.words, seen, n_topics)
    sample, labels = _sample(job, np.random.default_rng([seed, 3]))
    start = Start(sample, statistics, n_topics, seeds, labels, generator)

    network = spec.network(job.sizes, generator)
    network.seeds[seeds[0], seeds[1]] = 1
    notes = network.prepare(spec.shaping(WEIGHTS, columns=job.columns), start)
    trainer = Trainer.around(network, spec.learning_rate, seed, spec.lazy_updates)
    trainer.set_losses(previous.trainer.losses if previous else [])
    fixed = spec.shaping(WEIGHTS)
    state = Fitted(job.columns, job.classes, notes, fixed, job.sizes, trainer, statistics)
    _adapt(job, state)
    if spec.init == "random":
        network.start_from_seeds()
        return state
    clusters = start.clusters(spec.weighting)
    network.start_from(clusters, generator)
    if network.classifier is not None:
        network.classifier.start_from(network.topic_logits(clusters.inputs), clusters.labels)
    return state


def _draw_seed(random_state: Any) -> int:
    """One number from which all of a fit's draws follow. No global generator is touched."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return int(np.random.default_rng(random_state).integers(2**31 - 1))


def _sample(job: _Job, rng: np.random.Generator) -> tuple[sparse.csr_array, np.ndarray]:
    """Some documents from every rank, and their class numbers."""
    limits = (_START_ROWS, _START_ENTRIES, 50 * job.spec.n_components)
    rows = sample_rows(job.X, rng, *(math.ceil(job.X.nnz / job.n_entries * n) for n in limits))
    labels = np.full(len(rows), -1) if job.labels is None else job.labels[rows]
    sample = sparse.vstack(job.team.gather(job.X[rows]), format="csr")
    return sample, np.concatenate(job.team.gather(labels))


@torch.no_grad()
def _adapt(job: _Job, state: Fitted) -> None:
    """Give this call's own network the call's settings and words."""
    network, trainer = state.network, state.trainer
    network.settings = SimpleNamespace(**job.spec.shaping(LOSS))
    if job.spec.background:
        network.background.copy_(torch.from_numpy(np.log(state.statistics.shares())))
    rng = np.random.default_rng([trainer.seed, 4, trainer.n_steps])
    network.meet_words(job.X, state.statistics, rng, job.team.total)


def _train(job: _Job, state: Fitted, weighted: sparse.csr_array) -> None:
    spec, trainer, checkpoint = job.spec, state.trainer, job.checkpoint
    trainer.configure(spec.learning_rate, spec.callbacks, spec.verbose)
    n_batches = math.ceil(job.n_documents / (job.batch_size * job.team.size))
    epochs, scale = spec.max_iter, 1.0
    if job.one_pass:
        epochs, scale = min(job.n_entries, 1), schedule.chunk_scale(job.n_documents, job.batch_size)
    elif epochs == "auto":
        kind = {"clustered": spec.init == "clusters", "labelled": spec.label_weight > 0}
        epochs = schedule.automatic_epochs(n_batches, job.n_documents, spec.n_components, **kind)
    last = len(trainer.losses) + epochs
    if not epochs or (checkpoint and checkpoint.restore(trainer)):
        return
    corpus, left = DeviceCorpus(weighted, job.labels, job.team.device), last - len(trainer.losses)
    run = Run(corpus, left, n_batches, job.team, (job.X, job.y), state.proportions, scale)
    if checkpoint:
        run.save, run.save_every = checkpoint.save, spec.checkpoint_every
    if job.is_guided and state.sums:
        state.network.guide = torch.from_numpy(state.sums.profiles())
    trainer.train(run)
    state.network.guide = None
    if checkpoint:
        checkpoint.save(trainer, finished=True)


def _read_out(job: _Job, state: Fitted) -> TopicSums | None:
    """Add the documents, or a sample of many, to the sums that topics are read from."""
    X, n_topics = job.X, job.spec.n_components
    if job.spec.readout != "documents":
        return None
    if X.shape[0] > _READOUT_ROWS or X.nnz > _READOUT_ENTRIES:
        rng = np.random.default_rng([state.trainer.seed, 2])
        X = X[sample_rows(X, rng, _READOUT_ROWS, _READOUT_ENTRIES, 100 * n_topics)]
    # In a stream, the more a model had seen when it placed a document, the more that counts.
    keep = float(job.before.n_documents[0] / state.statistics.n_documents[0]) ** 2 * job.one_pass
    sums = state.sums or TopicSums.empty(job.columns.count, n_topics)
    seeds = state.network.seeds.nonzero().T.numpy()
    tfidf = state.statistics.weigh(X, "log-tfidf")
    return sums.including(X, tfidf, state.proportions(X), seeds, keep, job.team.total)
