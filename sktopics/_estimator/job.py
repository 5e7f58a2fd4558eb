"""What one call of `fit` or `partial_fit` checks and settles before any work."""

import math
import warnings
from typing import Any

import numpy as np
from scipy import sparse

from sktopics._estimator.encoded import Encoded
from sktopics._estimator.fitted import Fitted
from sktopics._estimator.inputs import FitInput, number_labels
from sktopics._estimator.memory import check_memory
from sktopics._estimator.opening import Opening, is_young
from sktopics._estimator.spec import WEIGHTS, Spec
from sktopics._statistics import WordStatistics
from sktopics._training import schedule
from sktopics._training.checkpoint import Checkpoint
from sktopics._training.devices import resolve_device
from sktopics._training.team import Team
from sktopics._utils.copies import without_floods
from sktopics._utils.fingerprint import fingerprint
from sktopics._utils.matrix import sample_rows


class Job:
    """`X` and `labels` are this rank's documents to learn from. Sizes count those of all ranks.

    `previous` is the call's own copy of the state that it goes on from.
    """

    def __init__(self, spec: Spec, given: FitInput, previous: Fitted | None, one_pass: bool):
        self.spec, self.one_pass, self.columns = spec, one_pass, given.columns
        self.shown = given.X, given.y
        if previous:
            spec.check_unchanged(previous.fixed, self.columns)
        self.team = team = Team(resolve_device(spec.device, spec.distributed), spec.distributed)
        if team.size > 1 and len(set(team.gather(spec.fingerprint(self.columns)))) > 1:
            raise ValueError(
                "The ranks differ in their parameters, vocabulary or number of columns. Build the "
                "same estimator on each, and use one fitted vectorizer for all shards."
            )
        if not (previous and one_pass) and not team.total(np.array([given.X.nnz]))[0]:
            raise ValueError(
                "X holds only zeros, so there are no words to learn topics from. Check the "
                "vectorizer's min_df and stop words."
            )
        labels, self.classes = None, previous.classes if previous else None
        if spec.label_weight and not (previous and given.y is None):
            if previous and self.classes is None:
                raise ValueError("This model began with label_weight=0. Fit anew to use labels.")
            labels, self.classes = number_labels(given, self.classes, team)
        self.encoded = Encoded(given.vectors, team, spec.target_weight > 0)
        if previous:
            self.columns = self.columns.including(given.X, team)
        elif not spec.names_columns:
            self.columns = self.columns.chosen_for(given.X, team)
        self.given = self.columns.narrowed(given.X)  # with all copies
        self._take(self.given, labels, np.arange(given.X.shape[0]))
        self.fresh = self.X  # those that the word totals lack
        n_words = self.columns.n_rows
        self.sizes = previous.sizes | {"n_words": n_words} if previous else self._choose_sizes()
        if previous is None or previous.sizes != self.sizes:
            n_rows = min(self.batch_size, self.n_documents)
            check_memory(spec, self.sizes, self.columns.count, n_rows, team.device)
        self.previous = previous = previous.copy(self.columns, team.device) if previous else None
        self.before = previous.statistics if previous else WordStatistics.empty(n_words)
        self.starts = previous is None
        self.opening: Opening | None = None
        if previous and previous.edits.is_edited:  # its topics must not be placed afresh
            self._leave_out_added(previous)
        elif one_pass and spec.init == "clusters":
            self._open_stream(previous.opening if previous else None)
        if self.starts and not one_pass:
            self._warn_of_spare_topics()
        self.checkpoint = None if one_pass else self._open_checkpoint(previous)

    def sample(self, rng: np.random.Generator, *limits: int) -> np.ndarray:
        """This rank's part of a sample with these limits, which are those of `sample_rows`."""
        share = self.X.nnz / max(self.n_entries, 1)
        return sample_rows(self.X, rng, *(math.ceil(share * limit) for limit in limits))

    def pooled(self, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """The documents that each rank names, and their class numbers or -1."""
        labels = np.full(len(rows), -1) if self.labels is None else self.labels[rows]
        X = sparse.vstack(self.team.gather(self.X[rows]), format="csr")
        return X, np.concatenate(self.team.gather(labels))

    def _take(self, X: sparse.csr_array, labels: np.ndarray | None, origins: np.ndarray) -> None:
        """`origins` are the documents' rows in what was given, or -1 for an earlier call's."""
        spec, team = self.spec, self.team
        if spec.max_copies and len(rows := without_floods(X, labels, spec.max_copies)) < X.shape[0]:
            X, labels, origins = X[rows], None if labels is None else labels[rows], origins[rows]
        self.X, self.labels, self.origins = X, labels, origins
        self.n_documents, self.n_entries = map(int, team.total(np.array([X.shape[0], X.nnz])))
        self.batch_size = schedule.batch_size(spec.batch_size, self.n_documents / team.size)

    def _leave_out_added(self, previous: Fitted) -> None:
        """The network has no topic for an added one's documents, and must not give them one."""
        n_fitted = previous.edits.n_fitted
        if len(previous.edits.lineage.base) > n_fitted:
            rows = np.flatnonzero(previous.place(self.X).base.argmax(axis=1) < n_fitted)
            labels = None if self.labels is None else self.labels[rows]
            self._take(self.X[rows], labels, self.origins[rows])

    def _open_stream(self, opening: Opening | None) -> None:
        """Add the chunk to a young stream's documents, and start from them all when it is time."""
        n_topics, n_before = self.spec.n_components, int(self.before.n_documents[0])
        if opening is None:
            if not is_young(n_before, self.n_documents, n_topics):
                return
            opening = Opening.empty(self.columns.n_rows, n_before)
        self.starts |= self.n_entries > 0 and opening.has_doubled(self.n_documents)
        if self.starts and len(opening.labels):
            mine = slice(0 if self.team.rank else None)
            own = np.full(self.X.shape[0], -1) if self.labels is None else self.labels
            labels = None if self.classes is None else np.concatenate([opening.labels[mine], own])
            X = sparse.vstack([opening.X[mine], self.X], format="csr")
            self._take(X, labels, np.append(np.full(X.shape[0] - len(own), -1), self.origins))
        if self.starts:
            if Opening.is_over(self.n_documents, self.n_entries, n_topics):
                return
            opening = Opening.empty(self.columns.n_rows, self.n_documents)
        self.opening = opening.including(*self.pooled(np.flatnonzero(np.diff(self.X.indptr))))

    def _warn_of_spare_topics(self) -> None:
        n_documents = self.team.total(np.array([np.count_nonzero(np.diff(self.X.indptr))]))[0]
        if n_documents < self.spec.n_components:
            warnings.warn(
                f"There are more topics ({self.spec.n_components:,}) than documents to learn from "
                f"({n_documents:,}), so the spare topics mean nothing but still take a share. "
                "Split long texts into passages of a few hundred words, or lower n_components.",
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

    def _open_checkpoint(self, previous: Fitted | None) -> Checkpoint | None:
        spec, X = self.spec, self.X
        if spec.checkpoint is None:
            return None
        indices = (np.asarray(part, np.int64) for part in (X.indptr, X.indices))
        more = (part for part in (self.encoded.given, self.columns.used) if part is not None)
        shards = self.team.gather(fingerprint(X.shape, *indices, X.data, self.labels, *more))
        settings = spec.fingerprint(self.columns), previous.trainer.losses if previous else None
        prints = {"data": fingerprint(*shards), "settings": fingerprint(*settings)}
        return Checkpoint(spec.checkpoint, prints, self.team)
