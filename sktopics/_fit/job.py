"""What one call of `fit` or `partial_fit` checks and settles before any work."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from sktopics._base.fingerprint import fingerprint
from sktopics._counts.matrix import sample_rows
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.automatic import with_chosen_number, with_earlier_number
from sktopics._fit.devices import resolve_device
from sktopics._fit.documents import Documents
from sktopics._fit.encoded import DocumentEmbeddings
from sktopics._fit.inputs import FitInput, number_labels
from sktopics._fit.memory import check_memory
from sktopics._fit.neighbours.guide import MAX_DOCUMENTS
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.spec import WEIGHTS, Spec
from sktopics._fit.training import schedule
from sktopics._fit.training.checkpoint import Checkpoint
from sktopics._topics.columns import Columns
from sktopics._topics.reservoir import Reservoir
from sktopics._topics.state import FittedState
from sktopics.exceptions import SpareTopicsWarning


@dataclass(frozen=True)
class Job:
    """All that the steps of one call work from."""

    spec: Spec
    given: FitInput
    one_pass: bool  # whether the call is `partial_fit`
    process_group: ProcessGroup
    columns: Columns  # with the call's own words in use
    classes: np.ndarray | None
    sizes: dict[str, Any]  # what the network is built from
    previous: FittedState | None  # the call's own copy of the state that it goes on from
    earlier_statistics: WordStatistics  # the word totals before this call
    all_counts: sparse.csr_array  # the caller's documents, with a column for each table row
    new_counts: sparse.csr_array  # those less surplus copies: what the word totals gain
    documents: Documents  # what the network is trained on
    embeddings: DocumentEmbeddings
    starts: bool  # whether the call places the topics, and so sets the weights afresh
    checkpoint: Checkpoint | None
    reservoir: Reservoir | None = None  # a stream's sample, with this chunk
    document_weight: float = 1.0  # the corpus's documents that a representative one stands for

    def with_encoded(
        self, rows: np.ndarray, rng: np.random.Generator, max_entries: int
    ) -> np.ndarray:
        """Return a sample's rows and the encoded documents', which are too costly to miss."""
        encoded = self.embeddings.find_encoded(self.documents.origins)
        if not len(encoded):
            return rows
        chosen = sample_rows(self.documents.X[encoded], rng, MAX_DOCUMENTS, max_entries)
        return np.union1d(rows, encoded[chosen])

    def weight_of_earlier_chunks(self, state: FittedState) -> float:
        """Return the factor by which the sums from earlier chunks are discounted, or 0 in `fit`.

        It is (documents before this chunk / documents with it) ** 2. The factors of successive
        chunks multiply, so a document that came when the model had seen n of today's N weighs
        (n / N) ** 2. The more a model had seen, the better it placed a document, and the square
        leaves the first half of a stream only an eighth of the whole weight.
        """
        if not self.one_pass:
            return 0.0
        return float(self.earlier_statistics.n_documents[0] / state.statistics.n_documents[0]) ** 2


def prepare_job(spec: Spec, given: FitInput, previous: FittedState | None, one_pass: bool) -> Job:
    """Check a call, and return its job. `previous` is the state to go on from, which is copied."""
    spec = with_earlier_number(spec, previous, one_pass)
    if previous is not None:
        spec.check_unchanged(previous.fixed, given.columns)
    device = resolve_device(spec.device, spec.distributed)
    process_group = ProcessGroup(device, spec.distributed)
    _refuse_differing_ranks(spec, given.columns, process_group)
    if previous is None or not one_pass:  # a later chunk of a stream may be empty
        _refuse_only_zeros(given.X, process_group)
    labels, classes = _labels_and_classes(spec, given, previous, process_group)
    uses_vectors = spec.neighbours and spec.target_weight > 0
    embeddings = DocumentEmbeddings(given.vectors, process_group, uses_vectors)

    columns = _choose_columns(spec, given, previous, process_group)
    all_counts = columns.narrowed(given.X)
    spec = with_chosen_number(spec, process_group, all_counts, classes)
    origins = np.arange(all_counts.shape[0])
    documents = Documents.select(spec, process_group, all_counts, labels, origins)
    new_counts = documents.X
    sizes = _choose_sizes(spec, columns, classes, previous)
    if previous is None or previous.sizes != sizes:
        # How the teacher will turn out is not known yet, so this is the largest batch of any.
        has_teacher = spec.target_weight > 0
        batch_rows = batch_size(documents, restarted=has_teacher, guided=has_teacher)
        batch_rows = min(batch_rows, documents.n_documents)
        check_memory(spec, sizes, columns.count, batch_rows, device)

    if previous is None:
        earlier_statistics = WordStatistics.empty(columns.n_rows)
    else:
        previous = previous.copy(columns, device)
        earlier_statistics = previous.statistics
        documents = _leave_out_added_topics(documents, previous)
    if previous is None and not one_pass:
        _warn_of_spare_topics(documents)
    checkpoint = None if one_pass else _open_checkpoint(documents, columns, given, previous)
    return Job(
        spec=spec,
        given=given,
        one_pass=one_pass,
        process_group=process_group,
        columns=columns,
        classes=classes,
        sizes=sizes,
        previous=previous,
        earlier_statistics=earlier_statistics,
        all_counts=all_counts,
        new_counts=new_counts,
        documents=documents,
        embeddings=embeddings,
        starts=previous is None,
        checkpoint=checkpoint,
    )


def batch_size(documents: Documents, *, restarted: bool, guided: bool) -> int:
    """Return the most of these documents that one rank takes in a step."""
    documents_a_rank = documents.n_documents / documents.process_group.size
    n_words = documents.X.shape[1]
    return schedule.batch_size(
        documents.spec.batch_size, documents_a_rank, n_words, restarted=restarted, guided=guided
    )


def _refuse_differing_ranks(spec: Spec, columns: Columns, process_group: ProcessGroup) -> None:
    if process_group.size == 1:
        return
    if len(set(process_group.gather(spec.fingerprint(columns)))) > 1:
        raise ValueError(
            "The ranks differ in their parameters, vocabulary or number of columns. Build the "
            "same estimator on each, and use one fitted vectorizer for all shards."
        )


def _refuse_only_zeros(X: sparse.csr_array, process_group: ProcessGroup) -> None:
    if process_group.total(np.array([X.nnz]))[0] == 0:
        raise ValueError(
            "X holds only zeros, so there are no words to learn topics from. Check the "
            "vectorizer's min_df and stop words."
        )


def _labels_and_classes(
    spec: Spec, given: FitInput, previous: FittedState | None, process_group: ProcessGroup
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Return the documents' class numbers and the model's classes. Either may be None."""
    classes = None if previous is None else previous.classes
    if not spec.label_weight:
        return None, classes
    if previous is not None:
        if given.y is None:  # only a model's first call must have labels
            return None, classes
        if classes is None:
            raise ValueError("This model began with label_weight=0. Fit anew to use labels.")
    return number_labels(given, classes, process_group)


def _choose_columns(
    spec: Spec, given: FitInput, previous: FittedState | None, process_group: ProcessGroup
) -> Columns:
    """Return the input's columns, with a note of those that get a row in the model's tables."""
    if previous is not None:
        return given.columns.add_used(given.X, process_group)
    if spec.names_columns:  # those must have rows even if no document uses them
        return given.columns
    return given.columns.chosen_for(given.X, process_group)


def _choose_sizes(
    spec: Spec, columns: Columns, classes: np.ndarray | None, previous: FittedState | None
) -> dict[str, Any]:
    """Return what the network is built from. A later call may change only the number of words."""
    if previous is not None:
        return previous.sizes | {"n_words": columns.n_rows}
    parameters = spec.shaping(WEIGHTS, columns=columns)
    return {
        "n_words": columns.n_rows,
        "n_topics": spec.n_components,
        "n_seeded": len(spec.seed_words or ()),
        "link": spec.link,
        "n_classes": 0 if classes is None else len(classes),
        **spec.network.choose_sizes(parameters, columns.n_rows),
    }


def _leave_out_added_topics(documents: Documents, previous: FittedState) -> Documents:
    """Return the documents without those of topics that an edit added.

    The network has no topic for those, and must not learn to give them one of its own.
    """
    n_network_topics = previous.edits.n_fitted
    if len(previous.edits.lineage.base) == n_network_topics:
        return documents
    largest = previous.place(documents.X).base.argmax(axis=1)
    return documents.subset(np.flatnonzero(largest < n_network_topics))


def _warn_of_spare_topics(documents: Documents) -> None:
    n_topics = documents.spec.n_components
    n_with_words = np.count_nonzero(np.diff(documents.X.indptr))
    n_documents = documents.process_group.total(np.array([n_with_words]))[0]
    if n_documents < n_topics:
        warnings.warn(
            f"There are more topics ({n_topics:,}) than documents to learn from "
            f"({n_documents:,}), so the spare topics mean nothing but still take a share. "
            "Split long texts into passages of a few hundred words, or lower n_components.",
            SpareTopicsWarning,
            stacklevel=6,  # the caller of the estimator's `fit`
        )


def _open_checkpoint(
    documents: Documents, columns: Columns, given: FitInput, previous: FittedState | None
) -> Checkpoint | None:
    """Return the fit's checkpoint, if it has one. Another fit's file is refused."""
    spec = documents.spec
    if spec.checkpoint is None:
        return None
    X = documents.X
    indptr = np.asarray(X.indptr, np.int64)  # the hash must not depend on SciPy's choice of type
    indices = np.asarray(X.indices, np.int64)
    optional = [part for part in (given.vectors, columns.used) if part is not None]
    shard = fingerprint(X.shape, indptr, indices, X.data, documents.labels, *optional)
    earlier_losses = None if previous is None else previous.progress.losses
    fingerprints = {
        "data": fingerprint(*documents.process_group.gather(shard)),
        "settings": fingerprint(spec.fingerprint(columns), earlier_losses),
    }
    return Checkpoint(spec.checkpoint, fingerprints, documents.process_group)
