"""Losses that steer topic proportions: toward the teacher's targets, seed words and labels."""

from dataclasses import replace

import torch
from torch import Tensor

from sktopics._counts.rows import Batch, SparseRows
from sktopics._fit.networks.layers import Linear

_LABEL_GAIN = 8  # proportions are small inputs, and the classifier has few steps to grow


def seed_loss(logits: Tensor, words: SparseRows, seeds: Tensor) -> Tensor:
    """Draw each document to a topic, as far as it consists of that topic's seed words."""
    squares = words.values.square()
    shares = squares / words.sum_rows(squares).clamp_min(1e-30)[words.rows]
    return target_loss(logits, (words.with_values(shares) @ seeds).sqrt())


def target_loss(logits: Tensor, target: Tensor) -> Tensor:
    """The mean cross-entropy to `target`, whose columns are the first topics."""
    return (target * logits.log_softmax(dim=1)[:, : target.shape[1]]).sum() / -len(target)


def joined(batch: Batch, target: Tensor, share: float) -> tuple[Batch, Tensor]:
    """Join this share of the documents in pairs, each of which gets the mean of two targets.

    A pair is one row, in which a word may stand twice, and which has no label.
    """
    x, n_pairs = batch.words, int(share * len(batch) / 2)
    if not n_pairs:
        return batch, target
    cut = 2 * n_pairs
    paired = x.rows < cut
    offsets = torch.cat([x.offsets[:cut:2], x.offsets[cut:]])
    rows = torch.where(paired, x.rows // 2, x.rows - n_pairs)
    values = torch.where(paired, x.values * 0.5**0.5, x.values)  # two unit rows make a third
    labels = batch.labels
    if labels is not None:
        labels = torch.cat([labels.new_full((n_pairs,), -1), labels[cut:]])
    target = torch.cat([(target[:cut:2] + target[1:cut:2]) / 2, target[cut:]])
    return replace(batch, words=SparseRows(offsets, rows, x.columns, values), labels=labels), target


class LabelHead(Linear):
    """Predicts a document's class from its proportions."""

    def loss(self, logits: Tensor, labels: Tensor | None) -> Tensor:
        """The mean cross-entropy of the labelled documents."""
        if labels is None:
            labels = torch.full((len(logits),), -1, device=logits.device)
        scores = self(logits.softmax(dim=1) * _LABEL_GAIN).log_softmax(dim=1)
        known = labels >= 0
        hits = scores.gather(1, labels.clamp_min(0)[:, None])[:, 0]
        return -(hits * known).sum() / known.sum().clamp_min(1)

    def start_from(self, logits: Tensor, labels: Tensor) -> None:
        """Let each topic vote for its documents' classes. Random votes would undo the start."""
        known = labels >= 0
        theta = logits.softmax(dim=1)[known]
        votes = torch.full_like(self.weight, 0.1).index_add_(0, labels[known], theta).log()
        self.weight.copy_(2 * (votes - votes.mean(dim=0)) / _LABEL_GAIN)
        self.bias.zero_()
