"""Define the network of the neural Sinkhorn topic model (Zhao, Phung, Huynh, Le and Buntine 2021).

::

    proportions = softmax(link(output(relu(input(x)))))
    cost[v, k]  = 1 - cos(word vector v, topic vector k)
    word logits = cosine_scale * (1 - cost) @ proportions + background

The loss is the words' cross-entropy, plus the entropic cost of transporting each document's
proportions to its words.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._counts.rows import AllReduce, SparseRows
from sktopics._fit.batch import Batch
from sktopics._fit.networks.layers import Linear, SparseLinear, UnitRows, dropout, truncated_normal
from sktopics._fit.networks.likelihood import Candidates, choose_candidates, cross_entropy
from sktopics._fit.networks.network import TopicNetwork, automatic_hidden_size, resolve_auto
from sktopics._fit.networks.sinkhorn_targets import (
    append_background_words,
    exact_softmax_target,
    frequency_target,
    sampled_softmax_target,
)
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.start import Start
from sktopics._fit.start.vectors import derive_vectors, place_new_words
from sktopics._fit.start.weights import fit_linear_layer, start_input_layer
from sktopics._topics.scores import TEMPERATURE, standardised
from sktopics.transport import sinkhorn_objective

# Derived word vectors have this many dimensions for each topic, within the next two limits.
_DIMENSIONS_PER_TOPIC = 4
_MIN_DIMENSIONS = 16
_MAX_DIMENSIONS = 100
# A step's cost follows the vectors' width, so a vocabulary of more words gets a lower limit.
_LARGE_VOCABULARY = 50_000
_MAX_DIMENSIONS_FOR_LARGE_VOCABULARY = 48

# What cosine_scale="auto" means.
_COSINE_SCALE_PER_TOPIC = 0.75
_MAX_COSINE_SCALE = 5.0

# The standard deviations of the random weights.
_ENCODER_STD = 0.01
_TOPIC_VECTORS_STD = 0.1

# In a start from clusters, this share of the random topic vectors stays, to tell apart topics that
# got no cluster.
_RANDOM_VECTORS_KEPT = 0.05
# In a random start, a seeded topic's vector is moved this far toward its seed words.
_SEED_PULL = 2

# If the given vectors lack more than this share of the words, they may not suit the corpus.
_MISSING_SHARE_TO_WARN = 0.5

# One minus a cosine lies between 0 and 2.
_COST_RANGE = 2


class NSTMNetwork(TopicNetwork):
    """Encode a document as proportions of topics, which are vectors among the word vectors."""

    width_parameters = "hidden_size"
    notes = ("missing_embeddings_share_",)
    topic_attribute = "topic_embeddings_"

    running_mean: Tensor
    running_var: Tensor

    @staticmethod
    def choose_sizes(given: dict[str, Any], n_words: int) -> dict[str, Any]:
        n_topics = given["n_components"]
        vectors = given["embeddings"]
        are_derived = vectors is None
        cosine_scale = min(_COSINE_SCALE_PER_TOPIC * n_topics, _MAX_COSINE_SCALE)
        return {
            "embedding_size": _derived_size(n_topics, n_words) if are_derived else vectors.shape[1],
            "batch_norm": given["batch_norm"],
            "train_embeddings": resolve_auto(given["train_embeddings"], are_derived),
            "hidden_size": resolve_auto(given["hidden_size"], automatic_hidden_size(n_topics)),
            "cosine_scale": resolve_auto(given["cosine_scale"], cosine_scale),
        }

    @staticmethod
    def count_weights(sizes: dict[str, Any]) -> int:
        per_word = sizes["hidden_size"] + sizes["embedding_size"] + sizes["n_seeded"]
        per_topic = sizes["hidden_size"] + sizes["embedding_size"] + sizes["n_classes"]
        return sizes["n_words"] * per_word + sizes["n_topics"] * per_topic

    def __init__(self, sizes: dict[str, Any], generator: torch.Generator) -> None:
        super().__init__(sizes, generator)
        self.batch_norm = sizes["batch_norm"]
        self.cosine_scale = sizes["cosine_scale"]

        self.input = SparseLinear(self.n_words, sizes["hidden_size"], generator)
        self.output = Linear(sizes["hidden_size"], self.n_topics, generator)
        for weights in (self.input.word_weight, self.output.weight):
            weights.data = truncated_normal(weights.shape, _ENCODER_STD, generator)
        for bias in (self.input.bias, self.output.bias):
            bias.data.zero_()

        size = sizes["embedding_size"]
        topic_vectors = truncated_normal((self.n_topics, size), _TOPIC_VECTORS_STD, generator)
        self.topic_vectors = nn.Parameter(topic_vectors)
        # A row of zeros is a word that has no vector yet.
        word_vectors = torch.zeros(self.n_words, size, dtype=torch.float32)
        self.word_vectors = nn.Parameter(word_vectors, requires_grad=sizes["train_embeddings"])

        # Batch normalisation learns a shift, and no scale.
        shift = torch.zeros(self.n_topics, dtype=torch.float32)
        self.shift = nn.Parameter(shift, requires_grad=self.batch_norm)
        self.register_buffer("running_mean", torch.zeros_like(shift))
        self.register_buffer("running_var", torch.ones_like(shift))

    # The word vectors

    def prepare(self, given: dict[str, Any], start: Start) -> dict[str, Any]:
        """Copy the given word vectors, or derive them, and return the share that was missing."""
        vectors = given["embeddings"]
        if vectors is None:
            n_words, size = self.word_vectors.shape
            self.word_vectors.copy_(derive_vectors(start.spectrum, n_words, size, start.generator))
            return {"missing_embeddings_share_": 0.0}
        missing_share = float(np.mean(~vectors.any(axis=1)))
        _check_missing_share(missing_share, len(self.word_vectors))
        self.word_vectors.copy_(torch.from_numpy(vectors.copy()))
        return {"missing_embeddings_share_": missing_share}

    def add_new_words(
        self, tfidf: csr_array, seen: np.ndarray, rng: np.random.Generator, add: AllReduce
    ) -> None:
        """Give a vector to each word that has been seen and has none, from its documents."""
        vectors = self.word_vectors.detach()
        has_vector = vectors.any(dim=1).numpy(force=True)
        new_words = np.flatnonzero(seen & ~has_vector)
        if len(new_words):
            place_new_words(tfidf, vectors, new_words, rng, add)

    # The start

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        """Fit the encoder to the cluster scores, and point each topic at its cluster's words."""
        start_input_layer(self.input.word_weight, clusters, generator)
        hidden = self.input(clusters.inputs).relu()
        scores = standardised(clusters.scores) / TEMPERATURE
        layer = self.output
        fit_linear_layer(layer.weight, layer.bias, hidden, scores, self.settings.dropout)

        word_shares = F.normalize(clusters.sums, p=1, dim=0)
        centres = word_shares.T @ F.normalize(self.word_vectors[clusters.words])
        directions = F.normalize(centres - centres.mean(dim=0), eps=1e-6)
        self.topic_vectors.mul_(_RANDOM_VECTORS_KEPT).add_(directions)

    def start_from_seeds(self) -> None:
        directions = F.normalize(self.seeds.T @ F.normalize(self.word_vectors), eps=1e-6)
        self.topic_vectors[: len(directions)] += _SEED_PULL * directions

    # From words to topics, and back

    def topic_logits(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        hidden = dropout(self.input(x, batch).relu(), self.settings.dropout, batch)
        scores = self.output(hidden)
        if self.batch_norm:
            training = batch is not None and len(x) > 1  # One document has no variance.
            scores = F.batch_norm(
                scores, self.running_mean, self.running_var, bias=self.shift, training=training
            )
        return self.apply_link(scores)

    def word_logits(self, theta: Tensor) -> Tensor:
        mixtures = self.cosine_scale * theta @ F.normalize(self.topic_vectors)
        return torch.addmm(self.background, mixtures, F.normalize(self.word_vectors).T)

    # The loss

    def own_loss(self, x: SparseRows, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        settings = self.settings
        logits = self.topic_logits(x, batch)
        theta = logits.softmax(dim=1)

        among = self._candidates(batch)
        words = UnitRows.apply(among.take(self.word_vectors))
        topics = UnitRows.apply(self.topic_vectors)
        cost = torch.addmm(theta.new_ones(()), words, topics.T, alpha=-1)  # candidates x topics
        loss = settings.likelihood_weight * self._cross_entropy(theta, words, topics, cost, among)
        if settings.transport_weight:
            objectives = self._transport_objectives(theta, among.targets, cost)
            has_words_mask = x.offsets.diff() > 0
            loss = loss + settings.transport_weight * (objectives * has_words_mask).sum()
        return loss, logits, settings.likelihood_weight * among.targets.values.sum()

    def _candidates(self, batch: Batch) -> Candidates:
        """Return the words that this step's likelihood and transport run over."""
        n_sampled = self.settings.n_sampled_words
        if self.settings.transport_weight and self.settings.sinkhorn_target == "softmax":
            if self._samples_background():
                n_background = self.settings.n_background_words
                words = append_background_words(
                    batch.words, n_background, self.n_words, batch.generator
                )
                batch = replace(batch, words=words)
            else:
                n_sampled = None  # The exact target has mass on every word.
        return choose_candidates(batch, self.background, n_sampled)

    def _samples_background(self) -> bool:
        """Return whether random words stand for the flat part of the softmax target."""
        n_background = self.settings.n_background_words
        return n_background is not None and n_background < self.n_words

    def _cross_entropy(
        self, theta: Tensor, words: Tensor, topics: Tensor, cost: Tensor, among: Candidates
    ) -> Tensor:
        """Return the batch's cross-entropy, given the candidates' and the topics' unit vectors.

        The logits are ``(theta @ topics) @ words.T``, or equally ``-theta @ cost.T`` plus a
        constant. The product with the narrower inner dimension is the quicker.
        """
        scaled_theta = self.cosine_scale * theta
        bias = among.take(self.background)
        n_topics, n_dimensions = topics.shape
        if n_dimensions < n_topics:
            return cross_entropy(scaled_theta @ topics, words, bias, among)
        return cross_entropy(-scaled_theta, cost, bias, among)

    def _transport_objectives(self, theta: Tensor, x: SparseRows, cost: Tensor) -> Tensor:
        """Return, for each document, the entropic cost of carrying its topics to its words."""
        settings = self.settings
        target: Tensor | SparseRows
        if settings.sinkhorn_target == "frequency":
            target = frequency_target(x)
        elif self._samples_background():
            target = sampled_softmax_target(x, settings.n_background_words, self.n_words)
        else:
            target = exact_softmax_target(x, self.n_words)
        return sinkhorn_objective(
            theta,
            target,
            cost.T,
            alpha=settings.sinkhorn_alpha,
            max_iter=settings.sinkhorn_max_iter,
            tol=settings.sinkhorn_tol,
            cost_range=_COST_RANGE,
            check_input=False,
        )

    # What the estimator shows

    def attributes(self) -> dict[str, Tensor]:
        return {"topic_embeddings_": self.topic_vectors, "word_embeddings_": self.word_vectors}

    def place_topics(self, shares: Tensor) -> Tensor:
        """Return topic vectors that point to the words with larger shares than the corpus's."""
        centres = (shares - self.background.softmax(dim=0)) @ F.normalize(self.word_vectors)
        return F.normalize(centres) * self.topic_vectors.norm(dim=1).mean()


def _derived_size(n_topics: int, n_words: int) -> int:
    """Return the number of dimensions of word vectors that are derived from the counts."""
    size = max(_DIMENSIONS_PER_TOPIC * n_topics, _MIN_DIMENSIONS)
    if n_words > _LARGE_VOCABULARY:
        return min(size, _MAX_DIMENSIONS_FOR_LARGE_VOCABULARY)
    return min(size, _MAX_DIMENSIONS)


def _check_missing_share(share: float, n_words: int) -> None:
    """Raise an error if the given vectors lack every word, and warn if they lack most."""
    advice = "Check the words' case and language, or set embeddings=None to derive vectors."
    if share == 1:
        raise ValueError(f"embeddings has a vector for none of the {n_words} words. {advice}")
    if share > _MISSING_SHARE_TO_WARN:
        warnings.warn(
            f"embeddings is missing {share:.0%} of the words. Their vectors are filled in from "
            f"the words that they occur with. {advice}",
            stacklevel=3,
        )
