"""The spherical sliced-Wasserstein autoencoder (Adhya and Sanyal 2025)."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from sktopics._nn.layers import Linear, SparseLinear, dropout, uniform
from sktopics._nn.likelihood import candidates, cross_entropy
from sktopics._nn.network import LossSettings, TopicNetwork
from sktopics._nn.priors import Prior
from sktopics._rows import Batch, Clusters, SparseRows
from sktopics.transport import sliced_wasserstein, spherical_sliced_wasserstein


@dataclass(frozen=True)
class S2WTMSettings(LossSettings):
    n_projections: int
    theta_dropout: float


class S2WTMNetwork(TopicNetwork):
    settings: S2WTMSettings

    def __init__(
        self,
        *,
        n_words: int,
        n_topics: int,
        n_seeded: int,
        n_classes: int,
        link: str,
        encoder_sizes: list[int],
        decoder_size: int,
        prior: str,
        concentration: float,
        generator: torch.Generator,
    ) -> None:
        super().__init__(n_words, n_topics, n_seeded, n_classes, link, generator)
        n_dimensions = max(n_topics, 2)  # a sphere in one dimension has no great circles
        first, second = encoder_sizes
        self.prior = Prior(prior, n_dimensions, concentration)
        self.input = SparseLinear(n_words, first, generator)
        self.hidden = Linear(first, second, generator)
        self.latent = Linear(second, n_dimensions, generator)
        self.project_in = Linear(n_dimensions, n_topics, generator)
        self.project_out = Linear(n_topics, n_topics, generator)
        self.norm = nn.LayerNorm(n_topics, dtype=torch.float32)
        self.temperature = nn.Parameter(torch.tensor([0.7], dtype=torch.float32))
        self.decoder = Linear(n_topics, decoder_size, generator)
        self.word_weight = uniform((n_words, decoder_size), decoder_size, generator)
        self.word_bias = uniform((n_words,), decoder_size, generator)

    @staticmethod
    def count_weights(a: dict[str, Any]) -> int:
        first, second = a["encoder_sizes"]
        per_word = first + a["decoder_size"] + a["n_seeded"]
        per_topic = second + 2 * a["n_topics"] + a["decoder_size"] + a["n_classes"]
        return a["n_words"] * per_word + first * second + a["n_topics"] * per_topic

    def _features(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        first = dropout(self.input(x, batch), self.settings.dropout, batch).relu()
        return dropout(self.hidden(first), self.settings.dropout, batch).relu()

    def encode(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        return self.latent(self._features(x, batch))

    def _points(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        raw = self.encode(x, batch)
        return raw if self.prior.name == "dirichlet" else normalize(raw)

    def _project(self, z: Tensor, batch: Batch | None = None) -> Tensor:
        logits = self.project_out(self.project_in(z).relu())
        # Normalising two numbers would leave only which of them is larger.
        logits = (
            self.norm(logits) if self.n_topics > 2 else logits * self.norm.weight + self.norm.bias
        )
        return self.linked(dropout(logits, self.settings.theta_dropout, batch) / self.temperature)

    def _decode(self, theta: Tensor, batch: Batch | None = None) -> Tensor:
        return dropout(self.decoder(theta), self.settings.dropout, batch).relu()

    def topic_logits(self, x: SparseRows) -> Tensor:
        return self._project(self._points(x))

    def word_logits(self, theta: Tensor) -> Tensor:
        bias = self.word_bias + self.background
        return torch.addmm(bias, self._decode(theta), self.word_weight.T)

    def own_loss(self, x: SparseRows, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        z = self._points(x, batch)
        logits = self._project(z, batch)
        among = candidates(batch, self.background, self.settings.n_sampled_words)
        bias = among.take(self.word_bias) + among.take(self.background)
        hidden = self._decode(logits.softmax(dim=1), batch)
        loss = cross_entropy(hidden, among.take(self.word_weight), bias, among)
        total = batch.words.values.sum()
        if self.settings.transport_weight:
            weight = self.settings.transport_weight * 5 * math.log2(self.n_words) / len(batch)
            loss = loss + weight * total * self._distance_to_prior(z, batch.generator)
        return loss, logits, total

    def _distance_to_prior(self, z: Tensor, generator: torch.Generator | None) -> Tensor:
        count = self.settings.n_projections
        sample = self.prior.sample(len(z), generator)
        if sample is not None and self.prior.name == "dirichlet":
            return sliced_wasserstein(z, sample, n_projections=count, generator=generator)
        return spherical_sliced_wasserstein(z, sample, n_projections=count, generator=generator)

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        target = self.start_input(clusters, generator)
        if self.n_topics == 1:
            return
        # The hidden layers start close to linear, and so pass on all that the first one sees.
        self.input.bias.add_(0.4)
        self.hidden.weight.mul_(0.3).diagonal().add_(1)
        if self.prior.name == "dirichlet":
            target = (2 * target).softmax(dim=1)
        elif self.n_topics == 2:  # two centred scores have two directions, and none in between
            target = normalize(clusters.scores, eps=1e-6) - 0.4
        self.start_output(self.latent, self._features(clusters.inputs), target)
        # The projection starts as a multiple of the identity, large beside Adam's first steps.
        gain = 1.0 if self.prior.name == "dirichlet" else (self.n_topics / 2) ** 0.5
        for layer, shift in ((self.project_in, 1.0), (self.project_out, -gain)):
            nn.init.eye_(layer.weight).mul_(gain)
            layer.bias.fill_(shift)

        # Each decoder unit listens to one topic, and raises that topic's words by their lift.
        n_units = len(self.decoder.weight)
        turns = torch.arange(max(n_units, self.n_topics))
        self.decoder.weight.zero_()[turns % n_units, turns % self.n_topics] = 1
        self.decoder.bias.zero_()
        shares = normalize(clusters.sums, p=1, dim=0)
        overall = normalize(clusters.sums.sum(dim=1, keepdim=True), p=1, dim=0).clamp_min(1e-12)
        lifts = (0.8 * shares / overall + 0.2).log()
        self.word_weight.mul_(0.1)
        self.word_weight[clusters.words] += 1.6 * lifts @ torch.linalg.pinv(self.decoder.weight)
        self.word_bias.zero_()
        # With that factor, these milder proportions already fit, so training keeps them graded.
        self.temperature.fill_(1.2)
