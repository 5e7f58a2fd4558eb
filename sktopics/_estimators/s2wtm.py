"""The spherical sliced-Wasserstein autoencoder (Adhya and Sanyal 2025)."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._base.checks import AUTO, COUNT, POSITIVE, RATE, Rule, one_of
from sktopics._counts.rows import Batch, SparseRows
from sktopics._estimators.base import BaseTopicModel
from sktopics._fit.networks.layers import Linear, SparseLinear, UnitRows, dropout, uniform
from sktopics._fit.networks.likelihood import candidates, cross_entropy
from sktopics._fit.networks.network import TopicNetwork, hidden_size, unless_given
from sktopics._fit.networks.priors import Prior
from sktopics._fit.spec import LOSS, WEIGHTS, parameter, parameterised
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.weights import start_input, start_output, start_points
from sktopics._topics.scores import standardised
from sktopics.transport import sliced_wasserstein, spherical_sliced_wasserstein

_PRIORS = one_of("mixture", "vmf", "uniform", "dirichlet")
_TWO_SIZES = Rule(
    "two integers above 0",
    lambda v: isinstance(v, list | tuple) and len(v) == 2 and all(map(COUNT.accepts, v)),
)
_DIMENSIONS = Rule("an integer above 1", lambda v: COUNT.accepts(v) and v > 1)
_PUBLISHED = {
    "max_iter": 100,
    "weighting": "tfidf",
    "encoder_sizes": (1024, 512),
    "decoder_size": 512,
    "latent_size": "auto",
}
_TUNED = ("n_components", "n_projections", "prior", "batch_size", "dropout", "transport_weight")
_CORPORA = {
    "20ng": (20, 4000, "vmf", 1024, 0.5, 8.526),
    "bbc": (5, 8000, "vmf", 256, 0.05, 5.567),
    "m10": (10, 2000, "uniform", 64, 0.5, 7.065),
    "search_snippets": (8, 1000, "mixture", 128, 0.5, 3.838),
    "pascal": (20, 500, "mixture", 64, 0.5, 0.879),
    "biomedical": (20, 1000, "uniform", 1024, 0.5, 3.701),
    "dblp": (4, 1000, "uniform", 512, 0.2, 7.018),
}


class S2WTMNetwork(TopicNetwork):
    widths = "encoder_sizes and decoder_size"

    @staticmethod
    def choose_sizes(given: dict[str, Any], n_words: int) -> dict[str, Any]:
        k, prior = given["n_components"], given["prior"]
        # A sphere in one dimension has no great circles.
        latent = unless_given(given, latent_size=max(k, 2))
        return {"prior": prior, **latent} | unless_given(
            given,
            concentration=0.1 if prior == "dirichlet" else 10.0,
            encoder_sizes=[hidden_size(max(k, latent["latent_size"]))] * 2,
            decoder_size=min(max(32, 2 * k), max(128, k)),
        )

    @staticmethod
    def count_weights(sizes: dict[str, Any]) -> int:
        (first, second), k = sizes["encoder_sizes"], sizes["n_topics"]
        per_word = first + sizes["decoder_size"] + sizes["n_seeded"]
        per_topic = sizes["latent_size"] + k + sizes["decoder_size"] + sizes["n_classes"]
        between = (first + sizes["latent_size"]) * second
        return sizes["n_words"] * per_word + between + k * per_topic

    def __init__(self, sizes: dict[str, Any], generator: torch.Generator) -> None:
        super().__init__(sizes, generator)
        n_words, n_topics, decoder_size = self.n_words, self.n_topics, sizes["decoder_size"]
        n_dimensions, (first, second) = sizes["latent_size"], sizes["encoder_sizes"]
        self.prior = Prior(sizes["prior"], n_dimensions, sizes["concentration"])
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

    def _features(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        first = dropout(self.input(x, batch), self.settings.dropout, batch).relu()
        return dropout(self.hidden(first), self.settings.dropout, batch).relu()

    def encode(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        return self.latent(self._features(x, batch))

    def _points(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        raw = self.encode(x, batch)
        unit = F.normalize if batch is None else UnitRows.apply
        return raw if self.prior.name == "dirichlet" else unit(raw)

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
        start_input(self.input.word_weight, clusters, generator)
        if self.n_topics == 1:
            return
        # The hidden layers start close to linear, and so pass on all that the first one sees.
        self.input.bias.add_(0.4)
        self.hidden.weight.mul_(0.3).diagonal().add_(1)
        target = standardised(clusters.scores)
        if self.prior.name == "dirichlet":
            target = (2 * target).softmax(dim=1)
        elif self.n_topics == 2:  # two centred scores have two directions, and none in between
            target = F.normalize(clusters.scores, eps=1e-6) - 0.4
        axes_are_topics = self.prior.n_dimensions == self.n_topics
        points = target if axes_are_topics else start_points(clusters, self.prior.n_dimensions)
        features = self._features(clusters.inputs)
        start_output(self.latent.weight, self.latent.bias, features, points, self.settings.dropout)
        # The projection starts as a multiple of the identity, large beside Adam's first steps.
        gain = 1.0 if self.prior.name == "dirichlet" else (self.n_topics / 2) ** 0.5
        for layer, shift in ((self.project_in, 1.0), (self.project_out, -gain)):
            nn.init.eye_(layer.weight).mul_(gain)
            layer.bias.fill_(shift)
        if not axes_are_topics:  # the first layer finds what those axes would have held
            wanted = gain * (target if self.prior.name == "dirichlet" else F.normalize(target)) + 1
            layer = self.project_in
            start_output(layer.weight, layer.bias, self._points(clusters.inputs), wanted, 0)

        # Each decoder unit listens to one topic, and raises that topic's words by their lift.
        n_units = len(self.decoder.weight)
        turns = torch.arange(max(n_units, self.n_topics), device=target.device)
        self.decoder.weight.zero_()[turns % n_units, turns % self.n_topics] = 1
        self.decoder.bias.zero_()
        shares = F.normalize(clusters.sums, p=1, dim=0)
        overall = F.normalize(clusters.sums.sum(dim=1, keepdim=True), p=1, dim=0).clamp_min(1e-12)
        lifts = (0.8 * shares / overall + 0.2).log()
        self.word_weight.mul_(0.1)
        self.word_weight[clusters.words] += 1.6 * lifts @ torch.linalg.pinv(self.decoder.weight)
        self.word_bias.zero_()
        # With that factor, these milder proportions already fit, so training keeps them graded.
        self.temperature.fill_(1.2)


@parameterised
class S2WTMTransformer(BaseTopicModel):
    """Spherical sliced-Wasserstein topic model.

    An autoencoder places each document on the unit sphere, and reads its topic proportions
    from that point. A spherical sliced-Wasserstein distance draws each batch of points toward a
    prior. The model is that of Adhya and Sanyal (2025, arXiv:2507.12451). The defaults depart
    from the paper's set-up, which :func:`published_params` gives.

    Parameters
    ----------
    n_components : int, default=10
        Number of topics.
    prior : {"mixture", "vmf", "uniform", "dirichlet"}, default="mixture"
        The law that the points are drawn toward: von Mises-Fisher bumps at both ends of every
        axis, one bump on the first axis, or the whole sphere. "dirichlet" is the Euclidean
        variant, with unnormalised points and the ordinary sliced distance.
    concentration : float or "auto", default="auto"
        The paper's kappa, 10 by default, or the Dirichlet's alpha, 0.1 by default.
    latent_size : int or "auto", default="auto"
        Dimensions of the sphere on which :meth:`embed` places documents. "auto" is the paper's
        `n_components`, and at least 2. With more, such as 64, the points also tell apart
        documents of one topic, which finds better neighbours.
    n_projections : int, default=32
        Fresh great circles, or lines, for each step's sliced distance.
    encoder_sizes : pair of int or "auto", default="auto"
        Widths of the encoder's hidden layers. "auto" is twice `n_components` for each, at
        least 128, and beyond 64 topics `n_components` plus 64.
    decoder_size : int or "auto", default="auto"
        Width of the decoder's hidden layer. "auto" is twice `n_components`, at least 32, and
        beyond 64 topics the larger of 128 and `n_components`.
    theta_dropout : float, default=0.0
        Dropout on the topic logits.
    transport_weight : float, default=5.0
        The paper's lambda, the weight of the sliced distance. 0 drops the term.
    $parameters

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sktopics import S2WTMTransformer
    >>> texts = ["cats chase mice", "mice fear cats", "ships sail seas", "seas sink ships"]
    >>> vectorizer = CountVectorizer()
    >>> X = vectorizer.fit_transform(texts)
    >>> model = S2WTMTransformer(2, random_state=0).fit(X, vocabulary=vectorizer.vocabulary_)
    >>> sorted(sorted(words) for words in model.top_words(2))
    [['cats', 'mice'], ['seas', 'ships']]
    >>> model.transform(X).shape
    (4, 2)
    """

    _network = S2WTMNetwork

    prior: str = parameter(_PRIORS, WEIGHTS, default="mixture")
    concentration: float | str = parameter(POSITIVE | AUTO, WEIGHTS, default="auto")
    latent_size: int | str = parameter(_DIMENSIONS | AUTO, WEIGHTS, default="auto")
    n_projections: int = parameter(COUNT, LOSS, default=32)
    encoder_sizes: tuple[int, int] | str = parameter(_TWO_SIZES | AUTO, WEIGHTS, default="auto")
    decoder_size: int | str = parameter(COUNT | AUTO, WEIGHTS, default="auto")
    theta_dropout: float = parameter(RATE, LOSS, default=0.0)
    transport_weight: float = 5.0

    def embed(self, X: Any, *, normalize: bool = True) -> np.ndarray:
        """Give each document's point on the sphere. Its coordinates are not topics.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts.
        normalize : bool, default=True
            False gives the encoder's raw output, which the paper's classifier used.

        Returns
        -------
        ndarray of shape (n_documents, latent_size)
            By default that is ``max(n_components, 2)`` columns.
        """
        X = self._check_new(X)
        encode = self.net_.module_.encode
        return self._state.apply(lambda x: F.normalize(encode(x)) if normalize else encode(x), X)

    @classmethod
    def _published(cls, corpus: str | None) -> dict[str, Any]:
        name = "20ng" if corpus in (None, "20ng_rebuilt") else corpus
        if name not in _CORPORA:
            raise ValueError(f"No set-up is published for {corpus!r}. Choose from {[*_CORPORA]}.")
        tuned = dict(zip(_TUNED, _CORPORA[name], strict=True))
        return super()._published(corpus) | _PUBLISHED | tuned | {"theta_dropout": tuned["dropout"]}
