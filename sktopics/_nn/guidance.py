"""Losses that steer topic proportions: toward seed words, labels, and a stream's clusters."""

import torch
from torch import Tensor

from sktopics._nn.layers import Linear
from sktopics._rows import SparseRows

_LABEL_GAIN = 8  # proportions are small inputs, and the classifier has few steps to grow


def seed_loss(logits: Tensor, words: SparseRows, seeds: Tensor) -> Tensor:
    """Draw each document to a topic, as far as it consists of that topic's seed words."""
    squares = words.values.square()
    shares = squares / words.sum_rows(squares).clamp_min(1e-30)[words.rows]
    return target_loss(logits, (words.with_values(shares) @ seeds).sqrt())


def target_loss(logits: Tensor, target: Tensor) -> Tensor:
    """The mean cross-entropy to `target`, whose columns are the first topics."""
    return -(target * logits.log_softmax(dim=1)[:, : target.shape[1]]).sum() / len(target)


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
