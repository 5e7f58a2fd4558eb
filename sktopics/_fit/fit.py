"""One call of `fit` or `partial_fit`: weigh, start, train, read out.

`fit` changes none of its arguments, so a call that fails has changed nothing. The steps follow it
in the order in which they run. All but the training look at a sample, so their cost has a limit.
"""

import math
from dataclasses import replace
from numbers import Integral
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from sktopics._counts.matrix import sample_rows
from sktopics._counts.redundancy import echo_discounts
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.inputs import FitInput, seed_columns
from sktopics._fit.job import Job, batch_size, prepare_job
from sktopics._fit.networks.network import TopicNetwork
from sktopics._fit.readout import read_out
from sktopics._fit.spec import LOSS, WEIGHTS, Spec
from sktopics._fit.start.start import Start
from sktopics._fit.stream import join_stream
from sktopics._fit.targets.teacher import empty_teacher_sums
from sktopics._fit.teaching import prepare_teacher
from sktopics._fit.training import schedule
from sktopics._fit.training.batches import DeviceCorpus
from sktopics._fit.training.callbacks import sets_rate
from sktopics._fit.training.trainer import Run, Trainer
from sktopics._topics import by_part
from sktopics._topics.edits import Edits
from sktopics._topics.profiles import Profiles
from sktopics._topics.progress import RandomStream, TrainingProgress
from sktopics._topics.state import FittedState

# Each sample has at most so many documents and entries, but keeps so many documents for each
# topic however long they are.
_START_ROWS = 60_000
_START_ENTRIES = 2_000_000
_START_ROWS_A_TOPIC = 50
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
    if job.previous is None or job.starts:
        state = _start(job, statistics)
    else:
        state = replace(job.previous, statistics=statistics)
        _adapt_network(job, state)
    net = Trainer.from_state(state, previous_net)
    state = _train(job, state, net, weighted)
    del weighted  # it is as large as the corpus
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
        rows = documents.sample(np.random.default_rng(0), _START_ROWS, _START_ENTRIES)
        sample, _ = documents.gather(rows)
        statistics = replace(statistics, discounts=echo_discounts(sample))
    total = job.process_group.total
    statistics, weighted = statistics.add_documents(job.new_counts, spec.weighting, total)
    if documents.X is not job.new_counts:
        weighted = statistics.weigh(documents.X, spec.weighting)
    return statistics, weighted


@torch.no_grad()
def _start(job: Job, statistics: WordStatistics) -> FittedState:
    """Return a state with a new network, whose weights are set from a sample of the documents."""
    spec = job.spec
    device = job.process_group.device
    seed = _choose_seed(job)
    generator = torch.Generator().manual_seed(seed % 2**63)
    seen = None if job.one_pass else statistics.seen  # a later chunk may bring a seed word
    seeds = seed_columns(spec.seed_words, job.columns.words, seen, spec.n_components)
    rng = np.random.default_rng([seed, RandomStream.START_SAMPLE])
    min_rows = _START_ROWS_A_TOPIC * spec.n_components
    rows = job.documents.sample(rng, _START_ROWS, _START_ENTRIES, min_rows)
    if not job.one_pass:  # a stream starts from its own sample, in which no chunk counts for more
        rows = job.with_encoded(rows, rng, _START_ENTRIES)
    sample, labels = job.documents.gather(rows)
    start = Start(
        sample=sample,
        statistics=statistics,
        n_topics=spec.n_components,
        clusters_per_topic=spec.clusters_per_topic if spec.init == "clusters" else 1,
        seeds=seeds,
        labels=labels,
        generator=generator,
        device=device,
        vectors=job.embeddings.gather(job.documents.origins[rows]),
        uses_neighbours=spec.neighbours,
    )

    network = spec.network(job.sizes, generator)
    network.seeds[seeds[0], seeds[1]] = 1
    network.to(device)
    notes = network.prepare(spec.shaping(WEIGHTS, columns=job.columns), start)
    state = _new_state(job, network, notes, statistics, seed)
    _adapt_network(job, state)
    if spec.init == "random":
        network.start_from_seeds()
        return state
    clusters = start.clusters(spec.weighting)
    if job.previous is not None:  # the topics keep their numbers, as far as they are the same
        earlier_logits = job.previous.network.topic_logits(clusters.inputs)
        clusters = clusters.renumber(earlier_logits, job.sizes["n_seeded"])
    network.start_from(clusters, generator)
    if network.classifier is not None:
        network.classifier.start_from(network.topic_logits(clusters.inputs), clusters.labels)
    return state


def _choose_seed(job: Job) -> int:
    """Return the model's seed: the one that it or its checkpoint has, or else the first rank's."""
    if job.previous is not None:
        return job.previous.seed
    seed = job.process_group.gather(draw_seed(job.spec.random_state))[0]
    return seed if job.checkpoint is None else job.checkpoint.seed(default=seed)


def draw_seed(random_state: Any) -> int:
    """Return one number from which all of a fit's draws follow. No global generator is touched."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return int(np.random.default_rng(random_state).integers(2**31 - 1))


def _new_state(
    job: Job, network: TopicNetwork, notes: dict[str, Any], statistics: WordStatistics, seed: int
) -> FittedState:
    """Return the state of a new network, with empty sums.

    A stream that starts again counts its steps on. It also keeps its record of the documents' fits,
    since its sample lacks rare words and so cannot tell how well whole documents fit.
    """
    spec = job.spec
    device = job.process_group.device
    profiles = Profiles.empty(network.n_words, spec.n_components, device)
    if job.previous is None:
        progress = TrainingProgress.untrained(network, seed, spec.learning_rate, spec.lazy_updates)
    else:
        progress = job.previous.progress.reset_moments()
        profiles = replace(profiles, fits=job.previous.profiles.fits)
    return FittedState(
        columns=job.columns,
        classes=job.classes,
        notes=notes,
        fixed=spec.shaping(WEIGHTS),
        sizes=job.sizes,
        network=network,
        progress=progress,
        statistics=statistics,
        teacher_sums=empty_teacher_sums(job.sizes, device),
        profiles=profiles,
        edits=Edits.none(spec.n_components),
    )


@torch.no_grad()
def _adapt_network(job: Job, state: FittedState) -> None:
    """Give the state's network, which is this call's own, the call's settings and new words."""
    network = cast(TopicNetwork, state.network)
    network.settings = SimpleNamespace(**job.spec.shaping(LOSS))
    if job.spec.background:
        network.background.copy_(torch.from_numpy(np.log(state.statistics.shares())))
    rng = state.progress.generator(RandomStream.NEW_WORDS)
    network.add_new_words(job.documents.X, state.statistics, rng, job.process_group.all_reduce)


def _train(job: Job, state: FittedState, net: Trainer, weighted: sparse.csr_array) -> FittedState:
    """Let the teacher vote and the net train. Return the state with their sums and progress."""
    spec = job.spec
    net.configure(spec.learning_rate, spec.callbacks, spec.verbose)
    tfidf = weighted
    if spec.weighting != "log-tfidf":
        tfidf = state.statistics.weigh(job.documents.X, "log-tfidf")
    teacher, is_guided = prepare_teacher(job, state, tfidf)
    plan = _plan_steps(job, state, net, is_guided)
    if spec.word_dropout == "auto":
        rate = schedule.automatic_word_dropout(labelled=spec.label_weight > 0, guided=is_guided)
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


def _plan_steps(job: Job, state: FittedState, net: Trainer, is_guided: bool) -> schedule.Plan:
    """Return the call's numbers of epochs and batches, and the course of its learning rate."""
    spec = job.spec
    n_documents = job.documents.n_documents
    rows_a_batch = batch_size(job.documents)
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
            guided=is_guided,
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
    read = read_out(state, parts, X, placement.base, earlier_weight, weighted_total)
    if not placement.lineage.splits:
        return read
    # The base topics' sums are as if nothing were split. Each split's pieces are then read out
    # beside the other parts that there were at that time.
    profiles = by_part.with_totals(state.profiles, read.profiles)
    profiles = by_part.replace_parts(profiles, parts, read.profiles)
    sums = by_part.with_totals(state.sums, read.sums)
    sums = by_part.replace_parts(sums, parts, read.sums)
    theta = placement.parts(placement.base)
    for split in placement.lineage.splits:
        parts = [part for part in parts if part not in split.replaced] + split.pieces
        read = read_out(state, parts, X, theta[:, parts], earlier_weight, weighted_total)
        profiles = by_part.replace_parts(profiles, split.pieces, read.profiles)
        sums = by_part.replace_parts(sums, split.pieces, read.sums)
    return replace(state, profiles=profiles, sums=sums)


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
