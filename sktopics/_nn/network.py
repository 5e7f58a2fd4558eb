"""What both networks share: the training step's outline, guidance, and the encoder's start."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from sktopics._nn.layers import Linear, SparseLinear, dropout
from sktopics._rows import Batch, Clusters, SparseRows

_GUIDE_WEIGHT = 2.0
_LABEL_GAIN = 8  # proportions are small inputs, and the classifier has few steps to grow


@dataclass(frozen=True)
class LossSettings:
    """Settings that shape no weights, and so may change between calls of `partial_fit`."""

    dropout: float
    word_dropout: float
    transport_weight: float
    label_weight: float
    n_sampled_words: int | None


class TopicNetwork(nn.Module):
    """Calling a network on a batch gives the loss per document.

    Methods that take `batch=None` are deterministic without one. A parameter whose name starts
    with `word_` has one row a word.
    """

    settings: LossSettings
    input: SparseLinear
    background: Tensor  # added to every topic's word logits
    seeds: Tensor  # words x seeded topics, with ones at the seed words
    guide: Tensor | None  # words x topics: cluster profiles to follow, during a stream's step

    def __init__(
        self,
        n_words: int,
        n_topics: int,
        n_seeded: int,
        n_classes: int,
        link: str,
        generator: torch.Generator,
    ) -> None:
        super().__init__()
        self.n_words, self.n_topics, self.link = n_words, n_topics, link
        self.register_buffer("background", torch.zeros(n_words, dtype=torch.float32))
        self.register_buffer("seeds", torch.zeros(n_words, n_seeded, dtype=torch.float32))
        self.register_buffer("guide", None, persistent=False)
        self.classifier = Linear(n_topics, n_classes, generator) if n_classes else None

    @staticmethod
    def count_weights(a: dict[str, Any]) -> int:
        """The entries of all matrices that the constructor arguments `a` would allocate."""
        raise NotImplementedError

    def topic_logits(self, x: SparseRows) -> Tensor:
        raise NotImplementedError

    def word_logits(self, theta: Tensor) -> Tensor:
        raise NotImplementedError

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        """Set the weights, in closed form, so that the topics begin as these clusters."""
        raise NotImplementedError

    def start_from_seeds(self) -> None:
        """Turn random weights toward the seed words, where the loss alone would be too slow."""

    def own_loss(self, x: SparseRows, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Return the summed loss, the topic logits, and the weight of the batch's likelihood."""
        raise NotImplementedError

    def linked(self, scores: Tensor) -> Tensor:
        """The logits whose softmax is the proportions.

        Under a plain softmax the best score drowns the others, the more so the more topics
        there are. Squared softplus still suppresses low scores, but keeps high ones graded.
        """
        return scores if self.link == "softmax" else 2 * softplus(scores.clamp_min(-30)).log()

    def forward(self, batch: Batch) -> Tensor:
        words = batch.words
        kept = dropout(words.values, self.settings.word_dropout, batch)
        loss, logits, scale = self.own_loss(words.with_values(kept), batch)
        if self.seeds.shape[1]:
            loss = loss + scale * self._seed_loss(logits, words)
        if self.guide is not None:
            loss = loss + scale * _GUIDE_WEIGHT * self._guide_loss(logits, words @ self.guide)
        if self.classifier is not None:
            guided = self._label_loss(self.classifier, logits, batch.labels)
            loss = loss + scale * self.settings.label_weight * guided
        return loss / len(batch)

    @contextmanager
    def guided_by(self, profiles: np.ndarray | None) -> Iterator[None]:
        """Meanwhile, draw each document toward the profiles that it resembles."""
        self.guide = None if profiles is None else torch.from_numpy(profiles)
        try:
            yield
        finally:
            self.guide = None

    def _guide_loss(self, logits: Tensor, scores: Tensor) -> Tensor:
        target = self.linked(self._standardised(scores) / 0.7).softmax(dim=1)
        known = scores.sum(dim=1, keepdim=True) > 0
        return -(known * target * logits.log_softmax(dim=1)).sum() / len(scores)

    def _standardised(self, scores: Tensor) -> Tensor:
        centred = scores - scores.mean(dim=1, keepdim=True)
        return normalize(centred, eps=1e-6) * self.n_topics**0.5

    def _seed_loss(self, logits: Tensor, words: SparseRows) -> Tensor:
        """Draw each document to a topic, as far as it consists of that topic's seed words."""
        squares = words.values.square()
        shares = squares / words.sum_rows(squares).clamp_min(1e-30)[words.rows]
        pull = (words.with_values(shares) @ self.seeds).sqrt()
        return -(pull * logits.log_softmax(dim=1)[:, : pull.shape[1]]).sum() / len(words)

    def _label_loss(self, classifier: Linear, logits: Tensor, labels: Tensor | None) -> Tensor:
        """The mean cross-entropy of the labelled documents, predicted from their proportions."""
        if labels is None:
            labels = torch.full((len(logits),), -1, device=logits.device)
        scores = classifier(logits.softmax(dim=1) * _LABEL_GAIN).log_softmax(dim=1)
        known = labels >= 0
        hits = scores.gather(1, labels.clamp_min(0)[:, None])[:, 0]
        return -(hits * known).sum() / known.sum().clamp_min(1)

    def start_input(self, clusters: Clusters, generator: torch.Generator) -> Tensor:
        """Let the first layer see the cluster scores and the corpus's main directions.

        Both are mixed at random into all units, so that dropout cannot erase any one of them.
        Returns the scores of `clusters.inputs`, centred and with unit variance in each row.
        """
        table = self.input.word_weight
        profiles = clusters.profiles - clusters.profiles.mean(dim=1, keepdim=True)
        for features, spread in ((profiles, 0.3), (clusters.projection[:, 1:], 0.15)):
            mixing = table.new_empty(features.shape[1], table.shape[1]).normal_(generator=generator)
            rows = features @ mixing
            probe = torch.zeros_like(table[:, :32]).index_copy_(0, clusters.words, rows[:, :32])
            size = float((clusters.inputs @ probe).square().mean().sqrt())
            table.index_add_(0, clusters.words, rows, alpha=spread / size if size > 1e-9 else 0)
        return self._standardised(clusters.scores)

    def start_classifier(self, clusters: Clusters) -> None:
        """Let each topic vote for its documents' classes. Random votes would undo the start."""
        if self.classifier is None:
            return
        known, weight = clusters.labels >= 0, self.classifier.weight
        theta = self.topic_logits(clusters.inputs).softmax(dim=1)[known]
        votes = torch.full_like(weight, 0.1).index_add_(0, clusters.labels[known], theta).log()
        weight.copy_(2 * (votes - votes.mean(dim=0)) / _LABEL_GAIN)
        self.classifier.bias.zero_()

    def start_output(self, layer: Linear, hidden: Tensor, target: Tensor) -> None:
        """Fit `layer` by least squares, with the ridge penalty that dropout amounts to."""
        mean = hidden.mean(dim=0)
        centred = hidden - mean
        rate = max(self.settings.dropout, 0.05)
        ridge = hidden.square().sum(dim=0) * rate / (1 - rate) + 1e-6
        system = (centred.T @ centred + ridge.diag()).double()
        weight = torch.linalg.solve(system, (centred.T @ target).double()).float()
        # A trace of the random weights stays, to tell apart topics that got no cluster.
        layer.weight.mul_(0.05).add_(weight.T)
        layer.bias.copy_(target.mean(dim=0) - layer.weight @ mean)
