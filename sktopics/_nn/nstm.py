"""The neural Sinkhorn topic model (Zhao, Phung, Huynh, Le and Buntine 2021)."""

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._nn.layers import Cosines, Linear, SparseLinear, dropout, truncated_normal
from sktopics._nn.likelihood import candidates, cross_entropy
from sktopics._nn.network import LossSettings, TopicNetwork
from sktopics._rows import Batch, Clusters, SparseRows
from sktopics.transport._plans import solve
from sktopics.transport._sinkhorn import EntropicObjective


@dataclass(frozen=True)
class NSTMSettings(LossSettings):
    likelihood_weight: float
    sinkhorn_alpha: float
    sinkhorn_max_iter: int
    sinkhorn_tol: float
    sinkhorn_target: str
    n_background_words: int | None


class NSTMNetwork(TopicNetwork):
    settings: NSTMSettings
    running_mean: Tensor
    running_var: Tensor

    def __init__(
        self,
        *,
        n_words: int,
        n_topics: int,
        n_seeded: int,
        n_classes: int,
        link: str,
        hidden_size: int,
        embedding_size: int,
        train_embeddings: bool,
        batch_norm: bool,
        cosine_scale: float,
        generator: torch.Generator,
    ) -> None:
        super().__init__(n_words, n_topics, n_seeded, n_classes, link, generator)
        self.batch_norm, self.cosine_scale = batch_norm, cosine_scale
        self.input = SparseLinear(n_words, hidden_size, generator)
        self.output = Linear(hidden_size, n_topics, generator)
        for weights in (self.input.word_weight, self.output.weight):
            weights.data = truncated_normal(weights.shape, 0.01, generator)
        for bias in (self.input.bias, self.output.bias):
            bias.data.zero_()
        self.topic_vectors = nn.Parameter(
            truncated_normal((n_topics, embedding_size), 0.1, generator)
        )
        # A row of zeros is a word that has no vector yet.
        blank = torch.zeros(n_words, embedding_size, dtype=torch.float32)
        self.word_vectors = nn.Parameter(blank, requires_grad=train_embeddings)
        self.shift = nn.Parameter(blank.new_zeros(n_topics), requires_grad=batch_norm)
        self.register_buffer("running_mean", blank.new_zeros(n_topics))
        self.register_buffer("running_var", blank.new_ones(n_topics))

    @staticmethod
    def count_weights(a: dict[str, Any]) -> int:
        shared = a["hidden_size"] + a["embedding_size"]
        return a["n_words"] * (shared + a["n_seeded"]) + a["n_topics"] * (shared + a["n_classes"])

    def topic_logits(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        logits = self.output(dropout(self.input(x, batch).relu(), self.settings.dropout, batch))
        if self.batch_norm:
            training = batch is not None and len(x) > 1
            moments = self.running_mean, self.running_var
            logits = F.batch_norm(logits, *moments, None, self.shift, training)
        return self.linked(logits)

    def word_logits(self, theta: Tensor) -> Tensor:
        topics = self.cosine_scale * theta @ F.normalize(self.topic_vectors)
        return torch.addmm(self.background, topics, F.normalize(self.word_vectors).T)

    def own_loss(self, x: SparseRows, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        settings = self.settings
        logits = self.topic_logits(x, batch)
        theta = logits.softmax(dim=1)

        n_sampled, n_background = settings.n_sampled_words, 0
        if settings.transport_weight and settings.sinkhorn_target == "softmax":
            if settings.n_background_words is None or settings.n_background_words >= self.n_words:
                n_sampled = None
            else:
                n_background = settings.n_background_words
                batch = replace(batch, words=self._with_background(batch, n_background))
        among = candidates(batch, self.background, n_sampled)
        cosines = Cosines.apply(among.take(self.word_vectors), F.normalize(self.topic_vectors))
        hidden, bias = self.cosine_scale * theta, among.take(self.background)
        loss = settings.likelihood_weight * cross_entropy(hidden, cosines, bias, among)
        if settings.transport_weight:
            distances = self._sinkhorn(
                theta, self._target(among.targets, n_background), 1 - cosines
            )
            has_words = x.offsets.diff() > 0
            loss = loss + settings.transport_weight * (distances * has_words).sum()
        return loss, logits, settings.likelihood_weight * batch.words.values.sum()

    def _sinkhorn(self, theta: Tensor, target: Tensor | SparseRows, cost: Tensor) -> Tensor:
        alpha, rounds = self.settings.sinkhorn_alpha, self.settings.sinkhorn_max_iter
        plan = solve(
            theta.detach(),
            target,
            cost.detach(),
            alpha,
            rounds,
            self.settings.sinkhorn_tol,
            span=2,
            compiled=theta.device.type == "cpu",
        )
        return EntropicObjective.apply(theta, cost, plan, alpha)

    def _with_background(self, batch: Batch, count: int) -> SparseRows:
        """The batch's rows, each followed by the same random words with a weight of zero."""
        x, device = batch.words, batch.words.values.device
        sample = torch.randint(self.n_words, (count,), generator=batch.generator, device=device)
        size = len(x.values) + count * len(x)
        offsets = x.offsets + count * torch.arange(len(x) + 1, device=device)
        rows = torch.repeat_interleave(offsets.diff(), output_size=size)
        columns = sample[(torch.arange(size, device=device) - offsets[rows + 1]) % count]
        own = torch.arange(len(x.values), device=device) + count * x.rows
        values = x.values.new_zeros(size).index_copy_(0, own, x.values)
        return SparseRows(offsets, rows, columns.index_copy_(0, own, x.columns), values)

    def _target(self, x: SparseRows, n_background: int) -> Tensor | SparseRows:
        """The distribution over words that each document's topics are carried to."""
        mass = x.values
        if self.settings.sinkhorn_target == "softmax":
            if not n_background:
                dense = mass.new_zeros(len(x), self.n_words)
                return dense.index_put_((x.rows, x.columns), mass).softmax(dim=1)
            # softmax(x) is a flat part, which the sample carries, and a bump at each own word.
            peak = x.max_rows(mass)[x.rows]
            flat = (-peak).exp()
            in_sample = torch.arange(len(mass), device=mass.device) >= (
                x.offsets[x.rows + 1] - n_background
            )
            mass = (mass - peak).exp() - flat + flat * in_sample * (self.n_words / n_background)
        return x.with_values(mass / x.sum_rows(mass).clamp_min(1e-30)[x.rows])

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        target = self.start_input(clusters, generator) / 0.7
        self.start_output(self.output, self.input(clusters.inputs).relu(), target)
        shares = F.normalize(clusters.sums, p=1, dim=0)
        centres = shares.T @ F.normalize(self.word_vectors[clusters.words])
        self.topic_vectors.mul_(0.05).add_(F.normalize(centres - centres.mean(dim=0), eps=1e-6))

    def start_from_seeds(self) -> None:
        centres = F.normalize(self.seeds.T @ F.normalize(self.word_vectors), eps=1e-6)
        self.topic_vectors[: len(centres)] += 2 * centres
