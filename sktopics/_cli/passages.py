"""`fit --split`: the model sees passages, and the table of documents has the original rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from sktopics._analysis.corpus import ModelledCorpus
from sktopics.datasets import Documents
from sktopics.text import split_passages


@dataclass(frozen=True, eq=False)
class Rows:
    """A file's `documents`, and the `units` that the model sees: the same, or their passages."""

    documents: Documents
    units: Documents
    sources: np.ndarray | None = None

    @classmethod
    def of(cls, documents: Documents, analyzer: Any, n_words: int | None) -> Self:
        if not n_words:
            return cls(documents, documents)
        # A cut could fall inside a script, or turn a footer into a passage.
        texts, sources = split_passages(map(analyzer.clean, documents.texts), n_words)
        numbers = np.arange(len(sources)) - np.searchsorted(sources, sources) + 1
        units = replace(
            documents,
            texts=texts,
            ids=[
                f"{documents.ids[row]}, passage {n}"
                for row, n in zip(sources, numbers, strict=True)
            ],
            groups=documents.groups and [documents.groups[row] for row in sources],
            dates=None if documents.dates is None else documents.dates[sources],
        )
        return cls(documents, units, sources)

    @classmethod
    def as_fitted(cls, documents: Documents, vectorizer: Any) -> Self:
        """Split as `fit` did, which left its choice on the vectorizer."""
        return cls.of(documents, vectorizer.analyzer, getattr(vectorizer, "passage_words_", None))

    @property
    def note(self) -> str | None:
        """What a reader of the report must know."""
        if self.sources is None:
            return None
        return (
            f'Each "document" here is a passage of one of {len(self.documents):,} text(s), so a '
            "long text weighs more than a short one. The intervals allow for the likeness of one "
            "text's passages, and a group or period with only one text has none."
        )

    def by_document(self, corpus: ModelledCorpus) -> ModelledCorpus:
        """Average each document's passages by their lengths, leaving out any with no topic."""
        if (sources := self.sources) is None:
            return corpus
        members = sparse.csr_array((np.ones(len(sources)), (sources, np.arange(len(sources)))))
        sizes = np.maximum(corpus.lengths, 1e-9)
        earns_topic = members @ (sizes * corpus.earns_topic) >= members @ sizes / 2
        weights = sizes * (corpus.earns_topic | ~earns_topic[sources])
        weights /= (members @ weights)[sources]
        return replace(
            corpus,
            counts=members @ corpus.counts,
            placement=corpus.placement.pooled(members @ sparse.diags_array(weights)),
            fits=members @ (sizes * corpus.fits) / (members @ sizes),
            earns_topic=earns_topic,
            source=self.documents.texts,
            texts=self.documents.texts,
            refits=(),
        )
