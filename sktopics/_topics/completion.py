"""Score a fitted model by how well one half of each document predicts the other."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional as F

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.matrix import hold_out_half, row_blocks
from sktopics._topics.components import leaf_shares, part_word_shares
from sktopics._topics.state import FittedState

_LOGITS_A_BLOCK = 2**22  # documents x words that are dense at one time, which bounds the memory
_FEWEST_BLOCK_ROWS = 16  # however many words there are
# A leaf that an edit made has seen few words, so this much of its prediction is the corpus's.
_CORPUS_SHARE = 0.1


@plain_torch()
@torch.no_grad()
def completion_score(state: FittedState, X: csr_array) -> float:
    """Return the log-likelihood gain over the unigram model, in nats a held-out token.

    The decoder predicts weighted words. Multiplying by each word's share of the training counts,
    over its share of the training weights, turns that into a prediction of counts.
    """
    statistics = state.statistics
    unigram = statistics.counts / statistics.counts.sum()
    with np.errstate(divide="ignore"):  # an unseen word gets -inf, and is never held out
        to_counts = torch.from_numpy(np.log(unigram / statistics.shares()).astype(np.float32))
    gain = 0.0
    n_tokens = 0.0
    block_rows = max(_FEWEST_BLOCK_ROWS, _LOGITS_A_BLOCK // X.shape[1])
    for _, block in row_blocks(X, block_rows):
        shown, rows, columns, counts = hold_out_half(block, statistics.seen)
        logits = _word_logits(state, state.place(shown).proportions())
        log_chances = logits.add_(to_counts).log_softmax(dim=1).numpy()
        gain += (counts * (log_chances[rows, columns] - np.log(unigram[columns]))).sum()
        n_tokens += counts.sum()
    return float(gain / n_tokens) if n_tokens else 0.0


def _word_logits(state: FittedState, theta: np.ndarray) -> Tensor:
    """Return documents x words: the logits of the words, given the topic proportions `theta`.

    After edits the prediction is a mixture. The decoder predicts for the leaves that are the
    network's topics, and a leaf that an edit made predicts its own documents' words.
    """
    network = state.network
    if not state.edits.history:
        return network.word_logits(torch.from_numpy(theta))
    leaves = np.array(state.edits.lineage.leaves)
    by_leaf = theta @ leaf_shares(state).T

    to_network = np.equal.outer(leaves, np.arange(network.n_topics)).astype(np.float32)
    by_network_topic = by_leaf @ to_network
    network_theta = F.normalize(torch.from_numpy(by_network_topic), p=1)
    chances = network.word_logits(network_theta).softmax(dim=1)
    chances *= torch.from_numpy(by_network_topic.sum(axis=1, keepdims=True))

    is_made = leaves >= network.n_topics
    own_words = part_word_shares(state, leaves[is_made])
    smoothed = (1 - _CORPUS_SHARE) * own_words + _CORPUS_SHARE * state.statistics.shares()
    return chances.add_(torch.from_numpy(by_leaf[:, is_made] @ smoothed)).log_()
