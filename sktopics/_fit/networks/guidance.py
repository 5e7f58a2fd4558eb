"""Steer topic proportions toward the teacher's targets, seed words and labels, by loss terms."""

from dataclasses import replace

import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows
from sktopics._fit.batch import Batch
from sktopics._fit.networks.layers import Linear

# The label head's inputs are multiplied by this. Proportions are small, and the head's weights have
# few steps in which to grow.
_INPUT_GAIN = 8

# The head starts with its logits at this multiple of each topic's log count of each class,
_START_SHARPNESS = 2
# after this many documents are added to each count, so that none is zero.
_START_SMOOTHING = 0.1


def target_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Return the documents' mean cross-entropy to `target`, whose columns are the first topics."""
    log_proportions = logits.log_softmax(dim=1)[:, : target.shape[1]]
    return (target * log_proportions).sum() / -len(target)


def seed_loss(logits: Tensor, words: SparseRows, seeds: Tensor) -> Tensor:
    """Return a loss that draws a document to a topic as far as it consists of its seed words.

    The target for a topic is the length of the document's unit vector along those words. `seeds`
    has ones at them, as words x seeded topics.
    """
    squares = words.values.square()
    shares = squares / words.sum_rows(squares).clamp_min(1e-30)[words.rows]
    target = (words.with_values(shares) @ seeds).sqrt()
    return target_loss(logits, target)


def join_pairs(batch: Batch, target: Tensor, share: float) -> tuple[Batch, Tensor]:
    """Return the batch and its targets, with the first `share` of the documents joined in pairs.

    This teaches the network that a text on two subjects has both. A pair is one row, in which a
    word may stand twice. It has the mean of the two targets, and no label.
    """
    n_pairs = int(share * len(batch) / 2)
    if not n_pairs:
        return batch, target
    n_joined = 2 * n_pairs

    x = batch.words
    is_joined = x.rows < n_joined
    words = SparseRows(
        offsets=torch.cat([x.offsets[:n_joined:2], x.offsets[n_joined:]]),
        rows=torch.where(is_joined, x.rows // 2, x.rows - n_pairs),
        columns=x.columns,
        # Two rows of length 1 that share no word add up to a row of length sqrt(2).
        values=torch.where(is_joined, x.values * 0.5**0.5, x.values),
    )
    labels = batch.labels
    if labels is not None:
        labels = torch.cat([labels.new_full((n_pairs,), -1), labels[n_joined:]])
    pair_targets = (target[:n_joined:2] + target[1:n_joined:2]) / 2
    return replace(batch, words=words, labels=labels), torch.cat([pair_targets, target[n_joined:]])


class LabelHead(Linear):
    """Predict a document's class from its topic proportions, by one linear layer."""

    def loss(self, logits: Tensor, labels: Tensor | None) -> Tensor:
        """Return the mean cross-entropy of the labelled documents, or 0 if there are none."""
        if labels is None:
            labels = torch.full((len(logits),), -1, device=logits.device)
        log_chances = self(logits.softmax(dim=1) * _INPUT_GAIN).log_softmax(dim=1)
        of_own_class = log_chances.gather(1, labels.clamp_min(0)[:, None])[:, 0]
        labelled_mask = labels >= 0  # Selecting those rows would make the host wait for a GPU.
        return -(of_own_class * labelled_mask).sum() / labelled_mask.sum().clamp_min(1)

    def start_from(self, logits: Tensor, labels: Tensor) -> None:
        """Set the weights so that each topic predicts the classes of its documents.

        With random weights, the first steps of this loss would undo the rest of the start.
        """
        is_labelled = labels >= 0
        proportions = logits.softmax(dim=1)[is_labelled]
        counts = torch.full_like(self.weight, _START_SMOOTHING)  # classes x topics
        log_counts = counts.index_add_(0, labels[is_labelled], proportions).log()
        self.weight.copy_(_START_SHARPNESS * (log_counts - log_counts.mean(dim=0)) / _INPUT_GAIN)
        self.bias.zero_()
