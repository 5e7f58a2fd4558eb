"""What one call of `fit` or `partial_fit` checks and settles before any work."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from sktopics._base.fingerprint import fingerprint
from sktopics._counts.copies import document_keys, without_floods
from sktopics._counts.matrix import column_sums, sample_rows
from sktopics._counts.statistics import WordStatistics
from sktopics._estimators.inputs import FitInput, number_labels
from sktopics._fit.devices import resolve_device
from sktopics._fit.drift import needs_placing
from sktopics._fit.encoded import Encoded
from sktopics._fit.memory import check_memory
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.rehearsal import stand_ins
from sktopics._fit.spec import WEIGHTS, Spec
from sktopics._fit.training import schedule
from sktopics._fit.training.callbacks import freezes_weights
from sktopics._fit.training.checkpoint import Checkpoint
from sktopics._topics.reservoir import Reservoir
from sktopics._topics.state import FittedState
from sktopics.exceptions import SpareTopicsWarning

# A model that has kept no sample gives up what it learned if that was from fewer documents a topic.
_NEXT_TO_NONE = 3


class Job:
    """`X` and `labels` are this rank's documents to learn from. Sizes count those of all ranks.

    `previous` is the call's own copy of the state that it goes on from.
    """

    def __init__(self, spec: Spec, given: FitInput, previous: FittedState | None, one_pass: bool):
        self.spec, self.one_pass, self.columns = spec, one_pass, given.columns
        self.shown = given.X, given.y
        if previous:
            spec.check_unchanged(previous.fixed, self.columns)
        self.process_group = process_group = ProcessGroup(
            resolve_device(spec.device, spec.distributed), spec.distributed
        )
        if (
            process_group.size > 1
            and len(set(process_group.gather(spec.fingerprint(self.columns)))) > 1
        ):
            raise ValueError(
                "The ranks differ in their parameters, vocabulary or number of columns. Build the "
                "same estimator on each, and use one fitted vectorizer for all shards."
            )
        if not (previous and one_pass) and not process_group.total(np.array([given.X.nnz]))[0]:
            raise ValueError(
                "X holds only zeros, so there are no words to learn topics from. Check the "
                "vectorizer's min_df and stop words."
            )
        labels, self.classes = None, previous.classes if previous else None
        if spec.label_weight and not (previous and given.y is None):
            if previous and self.classes is None:
                raise ValueError("This model began with label_weight=0. Fit anew to use labels.")
            labels, self.classes = number_labels(given, self.classes, process_group)
        self.encoded = Encoded(given.vectors, process_group, spec.target_weight > 0)
        if previous:
            self.columns = self.columns.including(given.X, process_group)
        elif not spec.names_columns:
            self.columns = self.columns.chosen_for(given.X, process_group)
        self.given = self.columns.narrowed(given.X)  # with all copies
        self._take(self.given, labels, np.arange(given.X.shape[0]))
        self.fresh = self.X  # those that the word totals lack
        n_words = self.columns.n_rows
        self.sizes = previous.sizes | {"n_words": n_words} if previous else self._choose_sizes()
        if previous is None or previous.sizes != self.sizes:
            n_rows = min(self.batch_size, self.n_documents)
            check_memory(spec, self.sizes, self.columns.count, n_rows, process_group.device)
        self.previous = previous = (
            previous.copy(self.columns, process_group.device) if previous else None
        )
        self.before = previous.statistics if previous else WordStatistics.empty(n_words)
        self.starts = previous is None
        self.reservoir: Reservoir | None = None
        # The rows of `X` that are a fair sample of the corpus, if it holds other documents too, and
        # how many of the corpus's documents each stands for.
        self.typical: np.ndarray | None = None
        self.weight = 1.0
        if previous and previous.edits.is_edited:  # its topics must not be placed afresh
            self._leave_out_added(previous)
        elif one_pass and spec.init == "clusters":
            n_before = int(self.before.n_documents[0])
            if previous and previous.reservoir is not None:
                self._sample_stream(previous.reservoir, previous)
            elif n_before < _NEXT_TO_NONE * spec.n_components:
                self._sample_stream(Reservoir.empty(n_words, n_before), previous)
        if previous and one_pass and spec.target_weight and not self.starts:
            self._rehearse(previous)
        if self.starts and not one_pass:
            self._warn_of_spare_topics()
        self.checkpoint = None if one_pass else self._open_checkpoint(previous)

    def sample(self, rng: np.random.Generator, *limits: int) -> np.ndarray:
        """This rank's part of a sample with these limits, which are those of `sample_rows`."""
        share = self.X.nnz / max(self.n_entries, 1)
        own_limits = [math.ceil(share * limit) for limit in limits]
        if self.typical is None:
            return sample_rows(self.X, rng, *own_limits)
        return self.typical[sample_rows(self.X[self.typical], rng, *own_limits)]

    def pooled(self, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """The documents that each rank names, and their class numbers or -1."""
        labels = np.full(len(rows), -1) if self.labels is None else self.labels[rows]
        X = sparse.vstack(self.process_group.gather(self.X[rows]), format="csr")
        return X, np.concatenate(self.process_group.gather(labels))

    def _take(
        self, X: sparse.csr_array, labels: np.ndarray | None, origins: np.ndarray
    ) -> np.ndarray:
        """Learn from these documents, less any floods of copies. Returns the rows that stay.

        `origins` are the documents' rows in what was given, or -1 for an earlier call's.
        """
        spec, process_group = self.spec, self.process_group
        rows = np.arange(X.shape[0])
        if spec.max_copies:
            rows = without_floods(X, labels, spec.max_copies, spec.n_components)
        if len(rows) < X.shape[0]:
            X, labels, origins = X[rows], None if labels is None else labels[rows], origins[rows]
        self.X, self.labels, self.origins = X, labels, origins
        self.n_documents, self.n_entries = map(
            int, process_group.total(np.array([X.shape[0], X.nnz]))
        )
        self.batch_size = schedule.batch_size(
            spec.batch_size, self.n_documents / process_group.size
        )
        return rows

    def _leave_out_added(self, previous: FittedState) -> None:
        """The network has no topic for an added one's documents, and must not give them one."""
        n_fitted = previous.edits.n_fitted
        if len(previous.edits.lineage.base) > n_fitted:
            rows = np.flatnonzero(previous.place(self.X).base.argmax(axis=1) < n_fitted)
            labels = None if self.labels is None else self.labels[rows]
            self._take(self.X[rows], labels, self.origins[rows])

    def _sample_stream(self, reservoir: Reservoir, previous: FittedState | None) -> None:
        """Add the chunk to the stream's sample, and start from that sample when it is time."""
        process_group = self.process_group
        rows = np.flatnonzero(np.diff(self.X.indptr))
        # A narrow model's columns move as it grows, so the keys come from those that were given.
        keys = document_keys(self.shown[0], self.origins[rows])
        keys_by_rank = process_group.gather(keys)
        all_keys = np.concatenate(keys_by_rank)
        all_lengths = np.concatenate(process_group.gather(np.diff(self.X.indptr)[rows]))
        earlier, enters = reservoir.make_room(all_keys, all_lengths, self.spec.n_components)
        first = sum(map(len, keys_by_rank[: process_group.rank]))
        entering = rows[enters[first : first + len(rows)]]
        n_users = self.before.documents + process_group.total(column_sums(self.X, presence=True))
        self.reservoir = earlier.including(*self.pooled(entering), all_keys[enters], n_users)
        if previous is None:
            self.reservoir = self.reservoir.placed(self.n_documents)
            return
        if freezes_weights(self.spec.callbacks):
            return
        n_documents = self.before.n_documents + self.n_documents
        statistics = replace(self.before, n_documents=n_documents, documents=n_users)
        if needs_placing(self.reservoir, int(enters.sum()), statistics, previous.teacher_sums):
            self.reservoir = self.reservoir.placed(len(self.reservoir))
            self.weight = max(float(n_documents[0]) / len(self.reservoir), 1)
            self._start_again(earlier, entering)
        elif self.reservoir.has_turned_over:
            # The topics still suit it. Drift is measured against old documents, which run out.
            self.reservoir = self.reservoir.placed(len(self.reservoir))

    def _start_again(self, earlier: Reservoir, entering: np.ndarray) -> None:
        """Train on the earlier documents and the whole chunk, of which `entering` are typical."""
        mine = np.arange(self.process_group.rank, len(earlier), self.process_group.size)
        is_typical = np.arange(len(mine) + self.X.shape[0]) < len(mine)
        is_typical[len(mine) + entering] = True
        self._put_first(earlier.X[mine], earlier.labels[mine], is_typical)
        self.starts = True

    def _rehearse(self, previous: FittedState) -> None:
        """Also train on stand-ins for the topics that the chunk lacks. They do not vote."""
        made = stand_ins(previous, self.X)
        n_made = made.shape[0]
        is_real = np.arange(n_made + self.X.shape[0]) >= n_made
        self._put_first(made, np.full(n_made, -1), is_real)

    def _put_first(self, X: sparse.csr_array, labels: np.ndarray, is_typical: np.ndarray) -> None:
        """Learn from these documents too. `is_typical` covers them and then the chunk's."""
        own = np.full(self.X.shape[0], -1) if self.labels is None else self.labels
        kept = self._take(
            sparse.vstack([X, self.X], format="csr"),
            None if self.classes is None else np.concatenate([labels, own]),
            np.append(np.full(X.shape[0], -1), self.origins),
        )
        self.typical = np.flatnonzero(is_typical[kept])

    def _warn_of_spare_topics(self) -> None:
        n_documents = self.process_group.total(
            np.array([np.count_nonzero(np.diff(self.X.indptr))])
        )[0]
        if n_documents < self.spec.n_components:
            warnings.warn(
                f"There are more topics ({self.spec.n_components:,}) than documents to learn from "
                f"({n_documents:,}), so the spare topics mean nothing but still take a share. "
                "Split long texts into passages of a few hundred words, or lower n_components.",
                SpareTopicsWarning,
                stacklevel=6,
            )

    def _choose_sizes(self) -> dict[str, Any]:
        spec, n_words = self.spec, self.columns.n_rows
        return {
            "n_words": n_words,
            "n_topics": spec.n_components,
            "n_seeded": len(spec.seed_words or ()),
            "link": spec.link,
            "n_classes": 0 if self.classes is None else len(self.classes),
            **spec.network.choose_sizes(spec.shaping(WEIGHTS, columns=self.columns), n_words),
        }

    def _open_checkpoint(self, previous: FittedState | None) -> Checkpoint | None:
        spec, X = self.spec, self.X
        if spec.checkpoint is None:
            return None
        indices = (np.asarray(part, np.int64) for part in (X.indptr, X.indices))
        more = (part for part in (self.encoded.given, self.columns.used) if part is not None)
        shards = self.process_group.gather(
            fingerprint(X.shape, *indices, X.data, self.labels, *more)
        )
        settings = spec.fingerprint(self.columns), previous.trainer.losses if previous else None
        prints = {"data": fingerprint(*shards), "settings": fingerprint(*settings)}
        return Checkpoint(spec.checkpoint, prints, self.process_group)
