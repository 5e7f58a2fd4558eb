"""Measure how much a clustering of documents tells about their words."""

from torch import Tensor

from sktopics._counts.rows import SparseRows

# The weights that are tried for a cluster's word shares, in their mixture with the corpus's.
_CLUSTER_WEIGHTS = (0.3, 0.5, 0.7, 0.85, 0.95)

# Added to a word's uses in the other documents, so that none has a share of zero in the corpus.
_SMOOTHING = 0.5


def measure_information(
    presence: SparseRows, assignments: Tensor, n_words: int, n_clusters: int
) -> float:
    """Return the mean gain, in nats a word, from predicting a document's words by its cluster.

    The prediction mixes the cluster's word shares with the corpus's, in the best of a few ways, and
    is compared with the corpus's alone. Both leave out the document itself. `presence` has each
    word's weight, about 1, for the documents that use it.
    """
    uses = presence.values
    clusters = assignments[presence.rows]
    lengths = presence.sum_rows(uses)[presence.rows]
    sums = uses.new_zeros(n_words, n_clusters)
    sums.view(-1).index_add_(0, presence.columns * n_clusters + clusters, uses)

    uses_in_cluster = (sums[presence.columns, clusters] - uses).clamp_min(0)
    cluster_shares = uses_in_cluster / (sums.sum(dim=0)[clusters] - lengths).clamp_min(1)
    uses_in_corpus = sums.sum(dim=1)[presence.columns] - uses + _SMOOTHING
    corpus_shares = uses_in_corpus / (uses.sum() - lengths).clamp_min(1)

    weights = uses.new_tensor(_CLUSTER_WEIGHTS)[:, None]
    gains = (weights * cluster_shares / corpus_shares + 1 - weights).log()
    return float((gains @ (uses / lengths)).max()) / len(presence)
