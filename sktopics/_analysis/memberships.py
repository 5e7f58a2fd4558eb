"""Give each document a value for each topic, whose mean over any documents is the topic's share.

For plain counts and mean proportions, those are the values. For adjusted shares, a document's
chances of each topic would not do. The model mixes topics up, which makes any two groups look more
alike than they are, and so shrinks every effect. The chances themselves tell how often::

    confusion[k, j] = the mean chance of topic j, among the documents of topic k

Multiplying the chances by the inverse of that matrix undoes it (Bolck, Croon and Hagenaars 2004).
A document's values may then lie below 0 or above 1. They depend on its words alone, so ordinary
regression errors hold for them.
"""

import numpy as np
from sklearn.utils import gen_batches

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.shares import COUNTS, ROWS_PER_BLOCK

# The topics' overall shares are estimated from a sample of at most so many rows.
_MAX_SAMPLE = 100_000
# Each topic gets so many imagined documents that are never mixed up. Without them, a topic that has
# next to no documents would make the matrix singular, and spoil its neighbours' values.
_SURE_DOCUMENTS = 1


def estimate_memberships(corpus: ModelledCorpus, rows: np.ndarray, method: str) -> np.ndarray:
    """Return rows x topics, for these rows of `corpus.units`."""
    if method in COUNTS:
        return corpus.counts_for(method, rows)
    units = corpus.units(method)
    if method == "mean":
        return units.proportions[rows]

    sample = rows
    if len(rows) > _MAX_SAMPLE:
        sample = np.sort(np.random.default_rng(0).choice(rows, _MAX_SAMPLE, replace=False))
    presumed = units.group(sample).presumed_shares()

    # Edits are applied afterwards, so that a merged topic's effect is the sum of its members'.
    n_base_topics = len(presumed)
    chances = np.empty((len(rows), n_base_topics), dtype=np.float32)
    products = np.zeros((n_base_topics, n_base_topics))
    blocks = list(gen_batches(len(rows), ROWS_PER_BLOCK))
    for block in blocks:
        group = units.group(rows[block])
        block_chances = group.chances(presumed)
        products += (block_chances.T * group.weights) @ block_chances
        chances[block] = block_chances

    mean = products.sum(axis=0) / products.sum()
    products += _SURE_DOCUMENTS * np.eye(n_base_topics)
    unmixing = np.linalg.inv(products / products.sum(axis=1, keepdims=True))
    memberships = chances  # Its memory is used again, unless edits changed the number of topics.
    if n_base_topics != corpus.parts.n_topics:
        memberships = np.empty((len(rows), corpus.parts.n_topics), dtype=np.float32)
    for block in blocks:
        unmixed = mean + (chances[block] - mean) @ unmixing
        memberships[block] = units.placement.select_rows(rows[block]).carry(unmixed)
    return memberships
