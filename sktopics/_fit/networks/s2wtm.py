"""Define the network of the spherical sliced-Wasserstein topic model (Adhya and Sanyal 2025).

::

    point       = unit(latent(hidden(input(x))))
    proportions = softmax(link(norm(project_out(project_in(point))) / temperature))
    word logits = word_weight @ decoder(proportions) + word_bias + background

A ReLU follows `input`, `hidden`, `project_in` and `decoder`. The loss is the words' cross-entropy,
plus the sliced distance between the batch's points and the prior.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._counts.rows import SparseRows
from sktopics._fit.batch import Batch
from sktopics._fit.networks.layers import Linear, SparseLinear, UnitRows, dropout, uniform
from sktopics._fit.networks.likelihood import choose_candidates, cross_entropy
from sktopics._fit.networks.network import TopicNetwork, automatic_hidden_size, resolve_auto
from sktopics._fit.networks.priors import Prior
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.weights import fit_linear_layer, latent_points, start_input_layer
from sktopics._topics.scores import standardised
from sktopics.transport import sliced_wasserstein, spherical_sliced_wasserstein

# What concentration="auto" means.
_DIRICHLET_ALPHA = 0.1
_VMF_KAPPA = 10.0

# A sphere in one dimension has no great circles.
_MIN_LATENT_SIZE = 2

# The decoder has this many hidden units for each topic, within the next two limits, and always at
# least one for each topic.
_DECODER_UNITS_PER_TOPIC = 2
_MIN_DECODER_UNITS = 32
_MAX_DECODER_UNITS = 128

# The learned temperature's first value, where training begins from random weights.
_RANDOM_START_TEMPERATURE = 0.7

# The sliced distance is multiplied by this, by log2(number of words), and by the mean row sum.
_DISTANCE_FACTOR = 5

# The remaining constants shape the start from clusters.

# Added to the input layer's biases, so that its ReLUs cut off little.
_INPUT_BIAS = 0.4
# The share of its random weights that the hidden layer keeps beside the identity.
_HIDDEN_WEIGHTS_KEPT = 0.3
# Under the Dirichlet prior, a point is the softmax of the standardised scores times this.
_DIRICHLET_SHARPNESS = 2
# With two topics, a point is the unit vector of the raw scores less this in each coordinate.
_TWO_TOPICS_SHIFT = 0.4
# The share of a topic's word distribution that is taken from the corpus's. It keeps the logarithm
# finite for a word that the cluster never uses.
_CORPUS_SHARE = 0.2
# The share of their random weights that the decoder's output units keep.
_WORD_WEIGHTS_KEPT = 0.1
# The decoder exaggerates each topic's words by this factor. Milder proportions, from the higher
# temperature below, then already fit the documents, so that training keeps them graded.
_LIFT_GAIN = 1.6
_CLUSTERS_START_TEMPERATURE = 1.2
# Training sharpens the proportions toward the teacher's. A start from the teacher's topics is
# followed by few steps, so it begins nearly as sharp. Shares would otherwise come out too uneven.
_VOTED_START_TEMPERATURE = 0.85


class S2WTMNetwork(TopicNetwork):
    """Encode a document as a point on the sphere, and decode its words from that point's topics.

    With the Dirichlet prior the model is Euclidean: points are not scaled to length 1.
    """

    width_parameters = "encoder_sizes and decoder_size"

    @staticmethod
    def choose_sizes(given: dict[str, Any], n_words: int) -> dict[str, Any]:
        n_topics = given["n_components"]
        latent_size = resolve_auto(given["latent_size"], max(n_topics, _MIN_LATENT_SIZE))
        concentration = _DIRICHLET_ALPHA if given["prior"] == "dirichlet" else _VMF_KAPPA
        encoder_size = automatic_hidden_size(max(n_topics, latent_size))
        decoder_size = min(
            max(_DECODER_UNITS_PER_TOPIC * n_topics, _MIN_DECODER_UNITS),
            max(_MAX_DECODER_UNITS, n_topics),
        )
        return {
            "prior": given["prior"],
            "latent_size": latent_size,
            "concentration": resolve_auto(given["concentration"], concentration),
            "encoder_sizes": resolve_auto(given["encoder_sizes"], [encoder_size, encoder_size]),
            "decoder_size": resolve_auto(given["decoder_size"], decoder_size),
        }

    @staticmethod
    def count_weights(sizes: dict[str, Any]) -> int:
        input_size, hidden_size = sizes["encoder_sizes"]
        n_topics = sizes["n_topics"]
        per_word = input_size + sizes["decoder_size"] + sizes["n_seeded"]
        per_hidden_unit = input_size + sizes["latent_size"]
        per_topic = sizes["latent_size"] + n_topics + sizes["decoder_size"] + sizes["n_classes"]
        return sizes["n_words"] * per_word + hidden_size * per_hidden_unit + n_topics * per_topic

    def __init__(self, sizes: dict[str, Any], generator: torch.Generator) -> None:
        super().__init__(sizes, generator)
        input_size, hidden_size = sizes["encoder_sizes"]
        latent_size = sizes["latent_size"]
        decoder_size = sizes["decoder_size"]
        self.prior = Prior(sizes["prior"], latent_size, sizes["concentration"])

        self.input = SparseLinear(self.n_words, input_size, generator)
        self.hidden = Linear(input_size, hidden_size, generator)
        self.latent = Linear(hidden_size, latent_size, generator)

        self.project_in = Linear(latent_size, self.n_topics, generator)
        self.project_out = Linear(self.n_topics, self.n_topics, generator)
        self.norm = nn.LayerNorm(self.n_topics, dtype=torch.float32)
        temperature = torch.tensor([_RANDOM_START_TEMPERATURE], dtype=torch.float32)
        self.temperature = nn.Parameter(temperature)

        self.decoder = Linear(self.n_topics, decoder_size, generator)
        self.word_weight = uniform((self.n_words, decoder_size), decoder_size, generator)
        self.word_bias = uniform((self.n_words,), decoder_size, generator)

    @property
    def is_euclidean(self) -> bool:
        """Whether points keep their lengths, and are compared along lines and not circles."""
        return self.prior.name == "dirichlet"

    # From words to topics, and back

    def encode(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        """Return the encoder's output, documents x latent dimensions, before any scaling."""
        return self.latent(self._hidden_features(x, batch))

    def topic_logits(self, x: SparseRows) -> Tensor:
        return self._project(self._points(x))

    def word_logits(self, theta: Tensor) -> Tensor:
        bias = self.word_bias + self.background
        return torch.addmm(bias, self._decoder_features(theta), self.word_weight.T)

    def _hidden_features(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        """Return the activations of the encoder's second hidden layer."""
        first = dropout(self.input(x, batch), self.settings.dropout, batch).relu()
        return dropout(self.hidden(first), self.settings.dropout, batch).relu()

    def _points(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        """Return the documents' points in the space of the prior."""
        encoded = self.encode(x, batch)
        if self.is_euclidean:
            return encoded
        if batch is None:
            return F.normalize(encoded)
        return UnitRows.apply(encoded)  # Its backward pass is quicker.

    def _project(self, points: Tensor, batch: Batch | None = None) -> Tensor:
        """Return the topic logits of these points."""
        scores = self.project_out(self.project_in(points).relu())
        if self.n_topics > 2:
            scores = self.norm(scores)
        else:  # Normalising two numbers would leave only which of them is larger.
            scores = scores * self.norm.weight + self.norm.bias
        return self.apply_link(
            dropout(scores, self.settings.theta_dropout, batch) / self.temperature
        )

    def _decoder_features(self, theta: Tensor, batch: Batch | None = None) -> Tensor:
        """Return the activations of the decoder's hidden layer, for these proportions."""
        return dropout(self.decoder(theta), self.settings.dropout, batch).relu()

    # The loss

    def own_loss(self, x: SparseRows, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        points = self._points(x, batch)
        logits = self._project(points, batch)
        among = choose_candidates(batch, self.background, self.settings.n_sampled_words)
        bias = among.take(self.word_bias) + among.take(self.background)
        features = self._decoder_features(logits.softmax(dim=1), batch)
        loss = cross_entropy(features, among.take(self.word_weight), bias, among)

        total = batch.words.values.sum()
        if self.settings.transport_weight:
            weight = self.settings.transport_weight * _DISTANCE_FACTOR * math.log2(self.n_words)
            distance = self._distance_to_prior(points, batch.generator)
            loss = loss + weight / len(batch) * total * distance
        return loss, logits, total

    def _distance_to_prior(self, points: Tensor, generator: torch.Generator | None) -> Tensor:
        """Return the squared sliced distance between these points and as many from the prior."""
        n_projections = self.settings.n_projections
        sample = self.prior.sample(len(points), generator)
        if self.is_euclidean and sample is not None:
            return sliced_wasserstein(
                points, sample, n_projections=n_projections, generator=generator
            )
        return spherical_sliced_wasserstein(
            points, sample, n_projections=n_projections, generator=generator
        )

    # The start from clusters

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        """Set the weights, layer by layer, so that the topics begin as these clusters.

        The encoder learns to give each document's cluster scores, the projection passes them on as
        topic scores, and the decoder predicts each cluster's words.
        """
        start_input_layer(self.input.word_weight, clusters, generator)
        if self.n_topics == 1:
            return
        coordinates = self._topic_coordinates(clusters.scores)
        self._start_encoder(clusters, coordinates)
        self._start_projection(clusters, coordinates)
        self._start_decoder(clusters)
        if clusters.are_voted:
            self.temperature.fill_(_VOTED_START_TEMPERATURE)
        else:
            self.temperature.fill_(_CLUSTERS_START_TEMPERATURE)

    @property
    def _axes_are_topics(self) -> bool:
        return self.prior.n_dimensions == self.n_topics

    def _topic_coordinates(self, scores: Tensor) -> Tensor:
        """Return where documents with these cluster scores belong, with an axis for each topic."""
        if self.is_euclidean:
            return (_DIRICHLET_SHARPNESS * standardised(scores)).softmax(dim=1)
        if self.n_topics == 2:  # Two standardised scores point one of two ways, and never between.
            return F.normalize(scores, eps=1e-6) - _TWO_TOPICS_SHIFT
        return standardised(scores)

    def _start_encoder(self, clusters: Clusters, coordinates: Tensor) -> None:
        """Fit the encoder's last layer to the points that the example documents should have."""
        # The hidden layers start close to linear, and so pass on all that the input layer sees.
        self.input.bias.add_(_INPUT_BIAS)
        self.hidden.weight.mul_(_HIDDEN_WEIGHTS_KEPT)
        self.hidden.weight.diagonal().add_(1)

        if self._axes_are_topics:
            points = coordinates
        else:
            points = latent_points(clusters, self.prior.n_dimensions)
        features = self._hidden_features(clusters.inputs)
        layer = self.latent
        fit_linear_layer(layer.weight, layer.bias, features, points, self.settings.dropout)

    def _start_projection(self, clusters: Clusters, coordinates: Tensor) -> None:
        """Make the projection turn a point into a multiple of its coordinates for the topics.

        Both layers are the identity times a gain, which makes their weights large beside Adam's
        first steps. The first adds 1, so that its ReLU cuts off little, and the second takes that
        away again.
        """
        gain = 1.0 if self.is_euclidean else (self.n_topics / 2) ** 0.5
        nn.init.eye_(self.project_in.weight).mul_(gain)
        self.project_in.bias.fill_(1)
        nn.init.eye_(self.project_out.weight).mul_(gain)
        self.project_out.bias.fill_(-gain)
        if self._axes_are_topics:
            return

        # Fit the first layer to what it would have put out, had the axes been the topics.
        if not self.is_euclidean:
            coordinates = F.normalize(coordinates)
        points = self._points(clusters.inputs)
        layer = self.project_in
        fit_linear_layer(layer.weight, layer.bias, points, gain * coordinates + 1, dropout=0)

    def _start_decoder(self, clusters: Clusters) -> None:
        """Make each topic raise its words' logits by the logarithm of their lift in its cluster.

        A word's lift is its share of the cluster over its share of the corpus.
        """
        # Hidden units and topics are paired in turn, until each has at least one partner.
        n_units = len(self.decoder.weight)
        pairs = torch.arange(max(n_units, self.n_topics), device=clusters.sums.device)
        self.decoder.weight.zero_()
        self.decoder.weight[pairs % n_units, pairs % self.n_topics] = 1
        self.decoder.bias.zero_()

        cluster_shares = F.normalize(clusters.sums, p=1, dim=0)
        corpus_sums = clusters.sums.sum(dim=1, keepdim=True)
        corpus_shares = F.normalize(corpus_sums, p=1, dim=0).clamp_min(1e-12)
        log_lifts = ((1 - _CORPUS_SHARE) * cluster_shares / corpus_shares + _CORPUS_SHARE).log()
        topics_from_units = torch.linalg.pinv(self.decoder.weight)
        self.word_weight.mul_(_WORD_WEIGHTS_KEPT)
        self.word_weight[clusters.words] += _LIFT_GAIN * log_lifts @ topics_from_units
        self.word_bias.zero_()
