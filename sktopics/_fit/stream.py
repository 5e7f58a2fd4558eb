"""Keep a stream's sample of documents, and start the topics again from it when it is time."""

from dataclasses import replace

import numpy as np

from sktopics._counts.copies import document_keys
from sktopics._counts.matrix import column_sums
from sktopics._fit.drift import needs_placing
from sktopics._fit.job import Job
from sktopics._fit.rehearsal import rehearsal_documents
from sktopics._fit.training.callbacks import freezes_weights
from sktopics._topics.reservoir import Reservoir
from sktopics._topics.state import FittedState

# A model that has kept no sample gives up what it learned, and begins one, if it learned from
# fewer documents a topic than this.
_FEWEST_DOCUMENTS_A_TOPIC = 3


def join_stream(job: Job) -> Job:
    """Return the job of a `partial_fit`, given one that knows only the chunk.

    The chunk enters the stream's sample. Then either the topics are placed afresh from that sample,
    or the chunk is filled up with made-up documents for the topics that it lacks.
    """
    reservoir = _sample_so_far(job)
    if reservoir is not None:
        job = _add_to_sample(job, reservoir)
    if job.previous is not None and job.spec.target_weight and not job.starts:
        job = _add_rehearsal(job, job.previous)
    return job


def _sample_so_far(job: Job) -> Reservoir | None:
    """Return the stream's sample, or None for a model whose topics must stay in their places."""
    previous = job.previous
    if job.spec.init != "clusters":
        return None
    if previous is not None and previous.edits.is_edited:
        return None
    if previous is not None and previous.reservoir is not None:
        return previous.reservoir
    n_before = int(job.earlier_statistics.n_documents[0])
    if n_before < _FEWEST_DOCUMENTS_A_TOPIC * job.spec.n_components:
        return Reservoir.empty(job.columns.n_rows, n_placed=n_before)
    return None


def _add_to_sample(job: Job, reservoir: Reservoir) -> Job:
    """Return the job with the chunk in its sample, and set to start again if that is needed."""
    chunk = job.documents
    before = job.earlier_statistics
    staying, entering_rows, entering_keys = _choose_entering(job, reservoir)
    n_users = before.documents + job.process_group.total(column_sums(chunk.X, presence=True))
    X, labels = chunk.gather(entering_rows)
    sample = staying.add_documents(X, labels, entering_keys, n_users)
    if job.previous is None:
        return replace(job, reservoir=sample.placed(chunk.n_documents))
    if freezes_weights(job.spec.callbacks):  # a new start would overwrite the frozen weights
        return replace(job, reservoir=sample)

    n_documents = before.n_documents + chunk.n_documents
    statistics = replace(before, n_documents=n_documents, documents=n_users)
    if needs_placing(sample, len(entering_keys), statistics, job.previous.teacher_sums):
        return replace(
            _add_sampled_documents(job, staying, entering_rows),
            starts=True,
            reservoir=sample.placed(len(sample)),
            document_weight=max(float(n_documents[0]) / len(sample), 1),
        )
    if sample.has_turned_over:
        # The topics still suit it. Drift is measured against old documents, which would run out.
        sample = sample.placed(len(sample))
    return replace(job, reservoir=sample)


def _choose_entering(job: Job, reservoir: Reservoir) -> tuple[Reservoir, np.ndarray, np.ndarray]:
    """Choose the chunk's documents that enter the sample, which is the same on every rank.

    Returns the sample's documents that stay, this rank's rows that enter, and the keys of the
    documents that enter from all ranks.
    """
    chunk = job.documents
    process_group = job.process_group
    lengths = np.diff(chunk.X.indptr)
    rows = np.flatnonzero(lengths)
    # A narrow model's columns move as it grows, so the keys come from the caller's columns.
    keys_by_rank = process_group.gather(document_keys(job.given.X, chunk.origins[rows]))
    all_keys = np.concatenate(keys_by_rank)
    all_lengths = np.concatenate(process_group.gather(lengths[rows]))
    staying, enters = reservoir.make_room(all_keys, all_lengths, job.spec.n_components)
    first = sum(len(keys) for keys in keys_by_rank[: process_group.rank])
    return staying, rows[enters[first : first + len(rows)]], all_keys[enters]


def _add_sampled_documents(job: Job, staying: Reservoir, entering_rows: np.ndarray) -> Job:
    """Return the job with this rank's part of the sample's earlier documents before the chunk.

    The whole chunk is trained on, but only its rows that entered the sample are representative.
    """
    mine = np.arange(job.process_group.rank, len(staying), job.process_group.size)
    is_representative = np.arange(len(mine) + len(job.documents)) < len(mine)
    is_representative[len(mine) + entering_rows] = True
    labels = None if job.classes is None else staying.labels[mine]
    return replace(job, documents=job.documents.prepend(staying.X[mine], labels, is_representative))


def _add_rehearsal(job: Job, previous: FittedState) -> Job:
    """Return the job with made-up documents before the chunk. They are only trained on."""
    made = rehearsal_documents(previous, job.documents.X)
    n_made = made.shape[0]
    is_real = np.arange(n_made + len(job.documents)) >= n_made
    labels = None if job.classes is None else np.full(n_made, -1)
    return replace(job, documents=job.documents.prepend(made, labels, is_real))
