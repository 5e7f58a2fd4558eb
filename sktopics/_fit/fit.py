"""One call of `fit` or `partial_fit`: weigh, start, teach, train, read out.

`fit` changes none of its arguments, so a call that fails has changed nothing. The steps follow it
in the order in which they run. All but the training look at a sample, so their cost has a limit.
"""

import math
from dataclasses import replace
from typing import cast

import numpy as np
from scipy import sparse
from torch import Tensor

from sktopics._counts.matrix import sample_rows
from sktopics._counts.redundancy import echo_discounts
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.inputs import FitInput
from sktopics._fit.job import Job, batch_size, prepare_job
from sktopics._fit.networks.network import TopicNetwork
from sktopics._fit.readout import read_out
from sktopics._fit.spec import Spec
from sktopics._fit.starting import START_ENTRIES, START_ROWS, adapt_network, start_network
from sktopics._fit.stream import join_stream
from sktopics._fit.teaching import Lesson, prepare_lesson
from sktopics._fit.training import schedule
from sktopics._fit.training.batches import DeviceCorpus
from sktopics._fit.training.callbacks import sets_rate
from sktopics._fit.training.trainer import Run, Trainer
from sktopics._topics import by_part
from sktopics._topics.placement import as_shares
from sktopics._topics.progress import RandomStream
from sktopics._topics.state import FittedState

# The readout's sample has at most so many documents and entries, but keeps so many documents for
# each topic however long they are.
_READOUT_ROWS = 200_000
_READOUT_ENTRIES = 4_000_000
_READOUT_ROWS_A_TOPIC = 100


def fit(
    spec: Spec,
    given: FitInput,
    previous: FittedState | None,
    previous_net: Trainer | None,
    *,
    one_pass: bool,
) -> tuple[FittedState, Trainer]:
    """Return the model that follows from these documents, and the net that trained it.

    The model goes on from `previous`, and the net's history and callbacks from `previous_net`, if
    there are such. `one_pass` is true for `partial_fit`.
    """
    job = prepare_job(spec, given, previous, one_pass)
    if one_pass:
        job = join_stream(job)
    statistics, weighted = _weigh(job)
    tfidf = weighted
    if spec.weighting != "log-tfidf":
        tfidf = statistics.weigh(job.documents.X, "log-tfidf")
    if job.previous is None or job.starts:
        state, restart = start_network(job, statistics, tfidf)
    else:
        state = replace(job.previous, statistics=statistics)
        restart = None
        adapt_network(job, state, tfidf)
    lesson = prepare_lesson(job, state, tfidf, restart)
    del restart  # it is as large as the network
    net = Trainer.from_state(state, previous_net)
    state = _train(job, state, net, lesson, weighted, tfidf)
    del lesson, weighted, tfidf  # they are as large as the corpus
    state = _read_out(job, state)
    state = _note_fits(job, state)
    return replace(state, reservoir=job.reservoir), net


def _weigh(job: Job) -> tuple[WordStatistics, sparse.csr_array]:
    """Return the word totals with the new documents, and the training documents weighted by them.

    A call that places the topics also settles the discounts of words that always come together.
    """
    spec = job.spec
    documents = job.documents
    statistics = job.earlier_statistics
    if job.starts and spec.discount_echoes:
        rows = documents.sample(np.random.default_rng(0), START_ROWS, START_ENTRIES)
        sample, _ = documents.gather(rows)
        statistics = replace(statistics, discounts=echo_discounts(sample))
    total = job.process_group.total
    statistics, weighted = statistics.add_documents(job.new_counts, spec.weighting, total)
    if documents.X is not job.new_counts:
        weighted = statistics.weigh(documents.X, spec.weighting)
    return statistics, weighted


def _train(
    job: Job,
    state: FittedState,
    net: Trainer,
    lesson: Lesson,
    weighted: sparse.csr_array,
    tfidf: sparse.csr_array,
) -> FittedState:
    """Let the net train, and return the state with its progress and the teacher's sums.

    The network reads the documents as `weighted`, and the teacher as `tfidf`.
    """
    spec = job.spec
    teacher = lesson.teacher
    net.configure(spec.learning_rate, spec.callbacks, spec.verbose)
    plan = _plan_steps(job, state, net, lesson)
    if spec.word_dropout == "auto":
        is_labelled = spec.label_weight > 0
        rate = schedule.automatic_word_dropout(labelled=is_labelled, guided=lesson.is_guided)
        cast(TopicNetwork, state.network).settings.word_dropout = rate

    is_finished = plan.n_steps == 0
    if job.checkpoint is not None and not is_finished:
        is_finished = job.checkpoint.restore(net)
    if not is_finished:
        teacher_values = tfidf.data if spec.target_weight and tfidf is not weighted else None
        device = job.process_group.device
        run = Run(
            corpus=DeviceCorpus(weighted, job.documents.labels, device, teacher_values),
            plan=plan,
            teacher=teacher if spec.target_weight else None,
            process_group=job.process_group,
            X=job.given.X,
            y=job.given.y,
            proportions=lambda X: state.place(state.columns.narrowed(X)).proportions(),
            save=None if job.checkpoint is None else job.checkpoint.save,
            save_every=spec.checkpoint_every,
        )
        net.train(run)
        if job.checkpoint is not None:
            job.checkpoint.save(net, finished=True)
    teacher_sums = teacher.teacher_sums.mul_(job.document_weight)
    return replace(state, progress=net.get_progress(), teacher_sums=teacher_sums)


def _plan_steps(job: Job, state: FittedState, net: Trainer, lesson: Lesson) -> schedule.Plan:
    """Return the call's numbers of epochs and batches, and the course of its learning rate."""
    spec = job.spec
    n_documents = job.documents.n_documents
    rows_a_batch = batch_size(job.documents, restarted=lesson.is_restarted, guided=lesson.is_guided)
    n_batches = math.ceil(n_documents / (rows_a_batch * job.process_group.size))
    if job.one_pass:
        n_epochs = 1 if job.documents.n_entries else 0
    elif spec.max_iter == "auto":
        n_epochs = schedule.automatic_epochs(
            n_batches,
            n_documents,
            state.network.n_topics,
            clustered=spec.init == "clusters",
            labelled=spec.label_weight > 0,
            guided=lesson.is_guided,
            restarted=lesson.is_restarted,
        )
    else:
        n_epochs = spec.max_iter
    has_scheduler = any(sets_rate(callback) for _, callback in net.callbacks_)
    return schedule.Plan(
        first_step=state.progress.n_steps,
        last_epoch=len(state.progress.losses) + n_epochs,
        n_batches=n_batches,
        n_steps=n_epochs * n_batches,
        scale=schedule.chunk_scale(n_documents, rows_a_batch) if job.one_pass else 1.0,
        starts=job.starts,
        tapered=spec.rate_schedule == "tapered",
        decays=not job.one_pass and not has_scheduler,
        streams=job.one_pass,
    )


def _read_out(job: Job, state: FittedState) -> FittedState:
    """Return the state with the documents added to the sums that give topics' words and fits."""
    X = job.new_counts
    if job.starts and job.documents.representative is not None:  # the sums are empty again
        X = job.documents.X[job.documents.representative]
    X = X[_readout_rows(X, state)]
    earlier_weight = job.weight_of_earlier_chunks(state)

    def weighted_total(sums: Tensor) -> Tensor:
        return job.process_group.all_reduce(sums).mul_(job.document_weight)

    placement = state.place(X)
    parts = placement.lineage.base
    theta = _keep_added_topics_apart(placement.base, state.edits.n_fitted)
    read = read_out(state, parts, X, theta, earlier_weight, weighted_total)
    if not placement.lineage.splits:
        return read
    # The base topics' sums are as if nothing were split. Each split's pieces are then read out
    # beside the other parts that there were at that time.
    profiles = by_part.with_totals(state.profiles, read.profiles)
    profiles = by_part.replace_parts(profiles, parts, read.profiles)
    sums = by_part.with_totals(state.sums, read.sums)
    sums = by_part.replace_parts(sums, parts, read.sums)
    theta = placement.parts(theta)
    for split in placement.lineage.splits:
        parts = [part for part in parts if part not in split.replaced] + split.pieces
        read = read_out(state, parts, X, theta[:, parts], earlier_weight, weighted_total)
        profiles = by_part.replace_parts(profiles, split.pieces, read.profiles)
        sums = by_part.replace_parts(sums, split.pieces, read.sums)
    return replace(state, profiles=profiles, sums=sums)


def _keep_added_topics_apart(theta: np.ndarray, n_network_topics: int) -> np.ndarray:
    """Return the proportions, but with the documents of added topics in none of the network's.

    An added topic competes with the others' word sums. If a long run of its documents left a little
    in those, they would take its documents from it.
    """
    is_added = theta.argmax(axis=1) >= n_network_topics
    if not is_added.any():
        return theta
    theta = theta.copy()
    theta[is_added, :n_network_topics] = 0
    return as_shares(theta)


def _note_fits(job: Job, state: FittedState) -> FittedState:
    """Return the state with the documents' fits added to those that set the outlier threshold.

    `outlier_share` is a share of the documents as they were given, so all their copies count.
    """
    rows = _readout_rows(job.all_counts, state)
    n_unknown = None if job.given.n_unknown is None else job.given.n_unknown[rows]
    noted = state.base_profiles().add_fits(
        job.all_counts[rows], n_unknown, state.statistics, job.process_group.total
    )
    return replace(state, profiles=replace(state.profiles, fits=noted.fits))


def _readout_rows(X: sparse.csr_array, state: FittedState) -> np.ndarray:
    """Return all rows of `X`, or a sample if it is large."""
    if X.shape[0] <= _READOUT_ROWS and X.nnz <= _READOUT_ENTRIES:
        return np.arange(X.shape[0])
    rng = np.random.default_rng([state.seed, RandomStream.READOUT_SAMPLE])
    min_rows = _READOUT_ROWS_A_TOPIC * state.network.n_topics
    return sample_rows(X, rng, _READOUT_ROWS, _READOUT_ENTRIES, min_rows)
