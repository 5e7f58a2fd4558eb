"""Set up the teacher of one call: choose its sample, add the neighbours, and let it vote."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sktopics._fit.job import Job
from sktopics._fit.neighbours.guide import Guide, find_guide
from sktopics._fit.starting import Restart
from sktopics._fit.targets.neighbour_scores import NeighbourScores
from sktopics._fit.targets.teacher import Teacher, TeacherSample
from sktopics._fit.training import schedule
from sktopics._topics.progress import RandomStream
from sktopics._topics.state import FittedState

# The sample has at most so many documents and entries, but keeps so many documents for each topic
# however long they are.
_MAX_ROWS = 100_000
_MAX_ENTRIES = 4_000_000
_MIN_ROWS_A_TOPIC = 100


class Lesson(NamedTuple):
    """A teacher that has voted, and how the network stands to it."""

    teacher: Teacher
    is_guided: bool = False  # whether on any rank the teacher mostly follows neighbours
    is_restarted: bool = False  # whether the weights were computed again, from its topics


def prepare_lesson(
    job: Job, state: FittedState, tfidf: sparse.csr_array, restart: Restart | None
) -> Lesson:
    """Let a teacher vote. With `restart`, a new network then takes over its topics, if it can."""
    sample = _draw_sample(job, state, tfidf)
    remembered = job.weight_of_earlier_chunks(state) * state.teacher_sums
    seeds = state.network.seeds
    teacher = Teacher(sample, len(job.documents), remembered, seeds, job.process_group)
    if not _trains_on_targets(job):
        return Lesson(teacher)

    work = min(job.documents.n_entries, _MAX_ENTRIES) * state.network.n_topics
    n_remembered = float(remembered[-1].sum())
    n_rounds = schedule.n_voting_rounds(job.documents.n_documents, n_remembered, work)
    if _starts_at_random(job):  # Neighbours are found by topics, and the first votes show none.
        teacher.vote(n_rounds)
    guide = _find_guide(job, state, sample, teacher)
    leads = any(job.process_group.gather(guide is not None and guide.leads))
    if leads:  # Votes by words alone would undo the topics that the neighbours found.
        _follow(job, teacher, sample, guide)
    if leads or not _starts_at_random(job):
        teacher.vote(n_rounds)
    if not leads:  # Such neighbours would hold the votes back, and only correct their result.
        _follow(job, teacher, sample, guide)

    # What neighbours and labels add to a document's scores can only be learned step by step.
    has_neighbours = any(job.process_group.gather(guide is not None))
    if restart is None or has_neighbours or job.classes is not None:
        return Lesson(teacher, is_guided=leads)
    restart.follow(teacher)
    return Lesson(teacher, is_restarted=True)


def _follow(job: Job, teacher: Teacher, sample: TeacherSample, guide: Guide | None) -> None:
    """Make the teacher's scores follow any neighbours from now on, given its present votes."""
    if guide is None:
        return
    teacher.neighbour_scores = NeighbourScores(
        guide,
        teacher.topics(),
        lengths=np.diff(sample.tfidf.indptr),
        is_whole_corpus=job.process_group.size == 1 and (job.starts or not job.one_pass),
    )


def _trains_on_targets(job: Job) -> bool:
    has_steps = job.documents.n_entries > 0 if job.one_pass else job.spec.max_iter != 0
    return has_steps and job.spec.target_weight > 0


def _starts_at_random(job: Job) -> bool:
    return job.starts and job.spec.init == "random"


def _draw_sample(job: Job, state: FittedState, tfidf: sparse.csr_array) -> TeacherSample:
    """Return the documents that vote. Their first votes are the network's."""
    documents = job.documents
    rng = state.progress.generator(RandomStream.TEACHER_SAMPLE)
    min_rows = _MIN_ROWS_A_TOPIC * state.network.n_topics
    rows = documents.sample(rng, _MAX_ROWS, _MAX_ENTRIES, min_rows)
    rows = job.with_encoded(rows, rng, _MAX_ENTRIES)
    if _starts_at_random(job):  # such a network may put all in one topic
        topics = rng.integers(job.spec.n_components, size=len(rows))
    else:
        topics = state.network_proportions(documents.X[rows]).argmax(axis=1)
    labels = None if documents.labels is None else documents.labels[rows]
    return TeacherSample(rows, tfidf[rows], labels, topics)


def _find_guide(
    job: Job, state: FittedState, sample: TeacherSample, teacher: Teacher
) -> Guide | None:
    """Return the neighbours of the teacher's sample, if they help. Each rank finds its own."""
    if not job.spec.neighbours:
        return None
    vectors = job.embeddings.vectors_of(job.documents.origins[sample.rows])
    if vectors is None and job.one_pass and not job.starts:
        return None  # One chunk's words tell less than the sums of the stream before it.
    discounts = state.statistics.discounts
    return find_guide(sample.tfidf, discounts, vectors, teacher.topics(), state.network.n_topics)
