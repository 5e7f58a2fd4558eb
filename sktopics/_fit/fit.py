"""One call of `fit` or `partial_fit`: weigh, start, train, read out.

`fit` changes none of its arguments, so a call that fails has changed nothing. The steps follow it
in the order in which they run.
"""

import math
from copy import deepcopy
from dataclasses import replace
from numbers import Integral
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from sktopics._counts.matrix import sample_rows
from sktopics._counts.redundancy import redundancy_in_corpus
from sktopics._counts.statistics import WordStatistics
from sktopics._estimators.inputs import FitInput, seed_columns
from sktopics._fit.job import Job
from sktopics._fit.readout import read_out
from sktopics._fit.spec import LOSS, WEIGHTS, Spec
from sktopics._fit.start.start import Start
from sktopics._fit.targets.teacher import Teacher, TeacherSample, empty_teacher_sums
from sktopics._fit.training import schedule
from sktopics._fit.training.batches import DeviceCorpus
from sktopics._fit.training.callbacks import sets_rate
from sktopics._fit.training.trainer import Run, Trainer
from sktopics._topics import by_part
from sktopics._topics.edits import Edits
from sktopics._topics.profiles import Profiles
from sktopics._topics.state import FittedState

# The start, the teacher and the readout look at a sample, so their cost has a limit.
_START_ROWS, _START_ENTRIES = 60_000, 2_000_000
_PANEL_ROWS, _PANEL_ENTRIES = 100_000, 4_000_000
_ENCODED_ROWS = 50_000  # more voters, if they have vectors
_READOUT_ROWS, _READOUT_ENTRIES = 200_000, 4_000_000
_FREE_ECHOES = 3  # words, as many as a name or a phrase has. A longer block weighs as much in all


def fit(
    spec: Spec, given: FitInput, previous: FittedState | None, *, one_pass: bool
) -> FittedState:
    """Return the model that follows from these documents, and from `previous` if there is one."""
    job = Job(spec, given, previous, one_pass)
    statistics, weighted = _discounted(job).including(
        job.fresh, spec.weighting, job.process_group.total
    )
    if job.X is not job.fresh:
        weighted = statistics.weigh(job.X, spec.weighting)
    if job.previous is None or job.starts:
        state = _start(job, statistics, job.previous)
    else:
        state = replace(job.previous, statistics=statistics)
        _adapt(job, state)
    teacher_sums = _train(job, state, weighted)
    del weighted
    state = _read_out(job, replace(state, teacher_sums=teacher_sums, reservoir=job.reservoir))
    return _note_fits(job, given.n_unknown, state)


def _discounted(job: Job) -> WordStatistics:
    """The totals so far. A call that places the topics also settles which words echo others."""
    if not (job.starts and job.spec.discount_echoes):
        return job.before
    sample, _ = job.pooled(job.sample(np.random.default_rng(0), _START_ROWS, _START_ENTRIES))
    return replace(job.before, discounts=np.minimum(_FREE_ECHOES / redundancy_in_corpus(sample), 1))


@torch.no_grad()
def _start(job: Job, statistics: WordStatistics, previous: FittedState | None) -> FittedState:
    spec, n_topics, device = job.spec, job.spec.n_components, job.process_group.device
    seed = (
        previous.trainer.seed
        if previous
        else job.process_group.gather(draw_seed(spec.random_state))[0]
    )
    seed = job.checkpoint.seed(seed) if job.checkpoint else seed
    generator = torch.Generator().manual_seed(seed % 2**63)
    seen = None if job.one_pass else statistics.seen
    seeds = seed_columns(spec.seed_words, job.columns.words, seen, n_topics)
    rng = np.random.default_rng([seed, 3])
    sample, labels = job.pooled(job.sample(rng, _START_ROWS, _START_ENTRIES, 50 * n_topics))
    per_topic = spec.clusters_per_topic if spec.init == "clusters" else 1
    start = Start(sample, statistics, n_topics, per_topic, seeds, labels, generator, device)

    network = spec.network(job.sizes, generator)
    network.seeds[seeds[0], seeds[1]] = 1
    network.to(device)
    notes = network.prepare(spec.shaping(WEIGHTS, columns=job.columns), start)
    if previous:  # its history and callbacks go on
        earlier_network = deepcopy(previous.network)
        trainer = previous.trainer
        trainer.start_again(network)
        network = trainer.module_
    else:
        trainer = Trainer.around(network, spec.learning_rate, seed, spec.lazy_updates)
    fixed = spec.shaping(WEIGHTS)
    profiles = Profiles.empty(network.n_words, n_topics, device)
    if previous:  # the sample cannot tell how well whole documents fit
        profiles = replace(profiles, fits=previous.profiles.fits)
    sums = statistics, empty_teacher_sums(job.sizes, device), profiles
    state = FittedState(
        job.columns, job.classes, notes, fixed, job.sizes, trainer, *sums, Edits.none(n_topics)
    )
    _adapt(job, state)
    if spec.init == "random":
        network.start_from_seeds()
        return state
    clusters = start.clusters(spec.weighting)
    if previous:  # the topics keep their numbers, as far as they are the same
        earlier = earlier_network.topic_logits(clusters.inputs)
        clusters = clusters.renumbered(earlier, job.sizes["n_seeded"])
    network.start_from(clusters, generator)
    if network.classifier is not None:
        network.classifier.start_from(network.topic_logits(clusters.inputs), clusters.labels)
    return state


def draw_seed(random_state: Any) -> int:
    """One number from which all of a fit's draws follow. No global generator is touched."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return int(np.random.default_rng(random_state).integers(2**31 - 1))


@torch.no_grad()
def _adapt(job: Job, state: FittedState) -> None:
    """Give this call's own network the call's settings and words."""
    network, trainer = state.network, state.trainer
    network.settings = SimpleNamespace(**job.spec.shaping(LOSS))
    if job.spec.background:
        network.background.copy_(torch.from_numpy(np.log(state.statistics.shares())))
    rng = np.random.default_rng([trainer.seed, 4, trainer.n_steps])
    network.meet_words(job.X, state.statistics, rng, job.process_group.all_reduce)


def _train(job: Job, state: FittedState, weighted: sparse.csr_array) -> Tensor:
    """Train the state's network, and return the teacher's tally."""
    spec, trainer, checkpoint = job.spec, state.trainer, job.checkpoint
    trainer.configure(spec.learning_rate, spec.callbacks, spec.verbose)
    tfidf = weighted
    if spec.weighting != "log-tfidf":
        tfidf = state.statistics.weigh(job.X, "log-tfidf")
    plan, teacher = _plan(job, state), _teacher(job, state, tfidf)
    if plan.n_steps and spec.target_weight:
        n_remembered = float(teacher.remembered[-1].sum())
        work = min(job.n_entries, _PANEL_ENTRIES) * state.network.n_topics
        teacher.vote(schedule.n_rounds(job.n_documents, n_remembered, work))
    if plan.n_steps and not (checkpoint and checkpoint.restore(trainer)):
        other = tfidf.data if spec.target_weight and tfidf is not weighted else None
        corpus = DeviceCorpus(weighted, job.labels, job.process_group.device, other)
        teaching = teacher if spec.target_weight else None
        run = Run(corpus, plan, teaching, job.process_group, job.shown, state.proportions_of_input)
        if checkpoint:
            run.save, run.save_every = checkpoint.save, spec.checkpoint_every
        trainer.train(run)
        if checkpoint:
            checkpoint.save(trainer, finished=True)
    return teacher.teacher_sums.mul_(job.weight)


def _plan(job: Job, state: FittedState) -> schedule.Plan:
    spec, trainer = job.spec, state.trainer
    n_batches = math.ceil(job.n_documents / (job.batch_size * job.process_group.size))
    epochs, scale = spec.max_iter, 1.0
    if job.one_pass:
        epochs, scale = min(job.n_entries, 1), schedule.chunk_scale(job.n_documents, job.batch_size)
    elif epochs == "auto":
        kind = {"clustered": spec.init == "clusters", "labelled": spec.label_weight > 0}
        epochs = schedule.automatic_epochs(
            n_batches, job.n_documents, state.network.n_topics, **kind
        )
    return schedule.Plan(
        first_step=trainer.n_steps,
        starts=job.starts,
        last_epoch=len(trainer.losses) + epochs,
        n_batches=n_batches,
        n_steps=epochs * n_batches,
        scale=scale,
        tapered=spec.rate_schedule == "tapered",
        decays=not job.one_pass and not any(sets_rate(item) for _, item in trainer.callbacks_),
        streams=job.one_pass,
    )


def _keep(job: Job, state: FittedState) -> float:
    """In a stream, the more a model had seen when it placed a document, the more that counts."""
    return float(job.before.n_documents[0] / state.statistics.n_documents[0]) ** 2 * job.one_pass


def _teacher(job: Job, state: FittedState, tfidf: sparse.csr_array) -> Teacher:
    rng = np.random.default_rng([state.trainer.seed, 5, state.trainer.n_steps])
    rows = job.sample(rng, _PANEL_ROWS, _PANEL_ENTRIES, 100 * state.network.n_topics)
    encoded = job.encoded.among(job.origins)
    if len(encoded):  # they were dear, so a sample of many must not miss them
        some = sample_rows(job.X[encoded], rng, _ENCODED_ROWS, _PANEL_ENTRIES)
        rows = np.union1d(rows, encoded[some])
    labels = None if job.labels is None else job.labels[rows]
    if job.starts and job.spec.init == "random":  # such a network may put all in one topic
        topics = rng.integers(job.spec.n_components, size=len(rows))
    else:
        topics = state.unedited(job.X[rows]).argmax(axis=1)
    panel = TeacherSample(rows, tfidf[rows], labels, topics, job.encoded.vectors(job.origins[rows]))
    remembered = _keep(job, state) * state.teacher_sums
    return Teacher(panel, job.X.shape[0], remembered, state.network.seeds, job.process_group)


def _read_out(job: Job, state: FittedState) -> FittedState:
    """Add the documents, or a sample of many, to the sums that topics are read from."""
    X = job.fresh
    if job.starts and job.typical is not None:
        X = job.X[job.typical]
    X = X[_readout_rows(X, state)]

    def add(sums: Tensor) -> Tensor:
        return job.process_group.all_reduce(sums).mul_(job.weight)

    running = _keep(job, state), add
    placement = state.place(X)
    parts = placement.lineage.base
    read = read_out(state, parts, X, placement.base, *running)
    if not placement.lineage.splits:
        return read
    # The base topics' sums are as if nothing were split. Each split's pieces are then read out
    # beside the other parts that there were at that time.
    profiles = by_part.with_totals(state.profiles, read.profiles)
    profiles = by_part.putting(profiles, parts, read.profiles)
    sums = by_part.putting(by_part.with_totals(state.sums, read.sums), parts, read.sums)
    theta = placement.parts(placement.base)
    for split in placement.lineage.splits:
        parts = [part for part in parts if part not in split.replaced] + split.pieces
        read = read_out(state, parts, X, theta[:, parts], *running)
        profiles = by_part.putting(profiles, split.pieces, read.profiles)
        sums = by_part.putting(sums, split.pieces, read.sums)
    return replace(state, profiles=profiles, sums=sums)


def _note_fits(job: Job, n_unknown: np.ndarray | None, state: FittedState) -> FittedState:
    """`outlier_share` is a share of the documents as they were given, with all their copies."""
    rows = _readout_rows(job.given, state)
    n_unknown = None if n_unknown is None else n_unknown[rows]
    noted = state.base_profiles().including_fits(
        job.given[rows], n_unknown, state.statistics, job.process_group.total
    )
    return replace(state, profiles=replace(state.profiles, fits=noted.fits))


def _readout_rows(X: sparse.csr_array, state: FittedState) -> np.ndarray:
    if X.shape[0] <= _READOUT_ROWS and X.nnz <= _READOUT_ENTRIES:
        return np.arange(X.shape[0])
    rng = np.random.default_rng([state.trainer.seed, 2])
    return sample_rows(X, rng, _READOUT_ROWS, _READOUT_ENTRIES, 100 * state.network.n_topics)
