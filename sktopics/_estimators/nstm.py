"""The neural Sinkhorn topic model (Zhao, Phung, Huynh, Le and Buntine 2021)."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._base.checks import AUTO, COUNT, FLAG, NONE, POSITIVE, WEIGHT, one_of
from sktopics._counts.rows import AllReduce, Batch, SparseRows
from sktopics._counts.statistics import WordStatistics
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.inputs import word_vectors
from sktopics._estimators.rules import VECTORS
from sktopics._fit.networks.layers import Linear, SparseLinear, UnitRows, dropout, truncated_normal
from sktopics._fit.networks.likelihood import candidates, cross_entropy
from sktopics._fit.networks.network import TopicNetwork, hidden_size, unless_given
from sktopics._fit.spec import LOSS, WEIGHTS, parameter, parameterised
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.start import Start
from sktopics._fit.start.vectors import derive_vectors, place_words
from sktopics._fit.start.weights import start_input, start_output
from sktopics._topics.scores import TEMPERATURE, standardised
from sktopics.transport._plans import solve
from sktopics.transport._sinkhorn import EntropicObjective

_PUBLISHED = {
    "n_components": 100,
    "max_iter": 50,
    "batch_size": 200,
    "dropout": 0.25,
    "weighting": "counts",
    "hidden_size": 200,
    "batch_norm": True,
    "train_embeddings": False,
    "cosine_scale": 1.0,
    "transport_weight": 1.0,
    "likelihood_weight": 0.07,
    "sinkhorn_alpha": 20.0,
    "sinkhorn_max_iter": 1000,
    "sinkhorn_tol": 0.005,
    "sinkhorn_target": "softmax",
    "n_background_words": None,
}


class NSTMNetwork(TopicNetwork):
    widths = "hidden_size"
    notes = ("missing_embeddings_share_",)
    topic_attribute = "topic_embeddings_"
    running_mean: Tensor
    running_var: Tensor

    @staticmethod
    def choose_sizes(given: dict[str, Any], n_words: int) -> dict[str, Any]:
        k, vectors = given["n_components"], given["embeddings"]
        widest = 100 if n_words <= 50_000 else 48  # a step's cost follows the width
        size = min(max(16, 4 * k), widest) if vectors is None else vectors.shape[1]
        return {"embedding_size": size, "batch_norm": given["batch_norm"]} | unless_given(
            given,
            train_embeddings=vectors is None,
            hidden_size=hidden_size(k),
            cosine_scale=min(0.75 * k, 5.0),
        )

    @staticmethod
    def count_weights(sizes: dict[str, Any]) -> int:
        shared = sizes["hidden_size"] + sizes["embedding_size"]
        for_words = sizes["n_words"] * (shared + sizes["n_seeded"])
        return for_words + sizes["n_topics"] * (shared + sizes["n_classes"])

    def __init__(self, sizes: dict[str, Any], generator: torch.Generator) -> None:
        super().__init__(sizes, generator)
        n_words, n_topics, size = self.n_words, self.n_topics, sizes["embedding_size"]
        self.batch_norm, self.cosine_scale = sizes["batch_norm"], sizes["cosine_scale"]
        self.input = SparseLinear(n_words, sizes["hidden_size"], generator)
        self.output = Linear(sizes["hidden_size"], n_topics, generator)
        for weights in (self.input.word_weight, self.output.weight):
            weights.data = truncated_normal(weights.shape, 0.01, generator)
        for bias in (self.input.bias, self.output.bias):
            bias.data.zero_()
        self.topic_vectors = nn.Parameter(truncated_normal((n_topics, size), 0.1, generator))
        # A row of zeros is a word that has no vector yet.
        blank = torch.zeros(n_words, size, dtype=torch.float32)
        self.word_vectors = nn.Parameter(blank, requires_grad=sizes["train_embeddings"])
        self.shift = nn.Parameter(blank.new_zeros(n_topics), requires_grad=self.batch_norm)
        self.register_buffer("running_mean", blank.new_zeros(n_topics))
        self.register_buffer("running_var", blank.new_ones(n_topics))

    def prepare(self, given: dict[str, Any], start: Start) -> dict[str, Any]:
        table, vectors = self.word_vectors, given["embeddings"]
        if vectors is None:
            table.copy_(derive_vectors(start.spectrum, len(table), table.shape[1], start.generator))
            return {"missing_embeddings_share_": 0.0}
        share = float(np.mean(~vectors.any(axis=1)))
        advice = "Check the words' case and language, or set embeddings=None to derive vectors."
        if share == 1:
            raise ValueError(
                f"embeddings has a vector for none of the {len(table)} words. {advice}"
            )
        if share > 0.5:
            warnings.warn(
                f"embeddings is missing {share:.0%} of the words. Their vectors are filled in from "
                f"the words that they occur with. {advice}",
                stacklevel=2,
            )
        table.copy_(torch.from_numpy(vectors.copy()))
        return {"missing_embeddings_share_": share}

    def meet_words(
        self, X: csr_array, statistics: WordStatistics, rng: np.random.Generator, add: AllReduce
    ) -> None:
        vectors = self.word_vectors.detach()
        if len(new := np.flatnonzero(statistics.seen & ~vectors.any(dim=1).numpy(force=True))):
            place_words(statistics.weigh(X, "log-tfidf"), vectors, new, rng, add)

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        start_input(self.input.word_weight, clusters, generator)
        hidden = self.input(clusters.inputs).relu()
        target = standardised(clusters.scores) / TEMPERATURE
        start_output(self.output.weight, self.output.bias, hidden, target, self.settings.dropout)
        shares = F.normalize(clusters.sums, p=1, dim=0)
        centres = shares.T @ F.normalize(self.word_vectors[clusters.words])
        self.topic_vectors.mul_(0.05).add_(F.normalize(centres - centres.mean(dim=0), eps=1e-6))

    def start_from_seeds(self) -> None:
        centres = F.normalize(self.seeds.T @ F.normalize(self.word_vectors), eps=1e-6)
        self.topic_vectors[: len(centres)] += 2 * centres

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
        words, topics = map(UnitRows.apply, (among.take(self.word_vectors), self.topic_vectors))
        cost = torch.addmm(theta.new_ones(()), words, topics.T, alpha=-1)
        hidden, bias = self.cosine_scale * theta, among.take(self.background)
        # Both pairs give the same softmax, and the narrower is quicker.
        left, table = (hidden @ topics, words) if topics.shape[1] < len(topics) else (-hidden, cost)
        loss = settings.likelihood_weight * cross_entropy(left, table, bias, among)
        if settings.transport_weight:
            target = self._target(among.targets, n_background)
            distances = self._sinkhorn(theta, target, cost)
            has_words = x.offsets.diff() > 0
            loss = loss + settings.transport_weight * (distances * has_words).sum()
        return loss, logits, settings.likelihood_weight * batch.words.values.sum()

    def _sinkhorn(self, theta: Tensor, target: Tensor | SparseRows, cost: Tensor) -> Tensor:
        settings, alpha = self.settings, self.settings.sinkhorn_alpha
        limits, on_cpu = (settings.sinkhorn_max_iter, settings.sinkhorn_tol), theta.is_cpu
        plan = solve(theta.detach(), target, cost.detach(), alpha, *limits, span=2, compiled=on_cpu)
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

    def attributes(self) -> dict[str, Tensor]:
        return {"topic_embeddings_": self.topic_vectors, "word_embeddings_": self.word_vectors}

    def place_topics(self, shares: Tensor) -> Tensor:
        centres = (shares - self.background.softmax(dim=0)) @ F.normalize(self.word_vectors)
        return F.normalize(centres) * self.topic_vectors.norm(dim=1).mean()


@parameterised
class NSTMTransformer(BaseTopicModel):
    """Neural Sinkhorn topic model.

    Topics are vectors in the space of word vectors. An encoder gives each document's topic
    proportions, and training makes it cheap to carry them to the document's words, at a cost of
    one minus the cosine. The model is that of Zhao, Phung, Huynh, Le and Buntine (2021,
    arXiv:2008.13537). The defaults depart from the paper's set-up, which
    :func:`published_params` gives.

    Parameters
    ----------
    n_components : int, default=10
        Number of topics.
    embeddings : array-like of shape (n_words, size) or WordVectors, default=None
        Word vectors. None derives them from the training counts, with four dimensions for each
        topic: at most 100, or 48 beyond 50,000 words. `WordVectors` are looked up by word, and so
        need `vocabulary` or :class:`TopicVectorizer`. A word that they lack, or a row of zeros,
        is placed among the words that it occurs with.
    train_embeddings : bool or "auto", default="auto"
        Whether training moves the word vectors. "auto" moves only derived ones.
    hidden_size : int or "auto", default="auto"
        Width of the encoder's hidden layer. "auto" is twice `n_components`, at least 128, and
        beyond 64 topics `n_components` plus 64.
    batch_norm : bool, default=False
        Whether to normalise the topic logits over each batch.
    cosine_scale : float or "auto", default="auto"
        Multiplies the cosines in the likelihood, whose softmax is nearly flat at 1. Larger values
        give more even proportions. "auto" is 0.75 for each topic, and at most 5.
    likelihood_weight : float, default=0.5
        The paper's epsilon, the weight of the likelihood beside the Sinkhorn term.
    sinkhorn_alpha : float, default=20.0
        Inverse of the entropic regularisation. Values above 25 cost more time.
    sinkhorn_max_iter : int, default=12
        Largest number of Sinkhorn rounds for a document. So few give a rough plan, which trains
        as well as the paper's 1,000. With over 20, a GPU waits for the host in every step.
    sinkhorn_tol : float, default=0.005
        A document's rounds stop when the L1 error of its marginals is below this.
    sinkhorn_target : {"frequency", "softmax"}, default="frequency"
        Where topics are carried: to the document's weights divided by their sum, as in the
        paper, or to their softmax over the whole vocabulary, as in its authors' code.
    n_background_words : int or None, default=256
        With the softmax target, this many random words stand for its flat part. None is exact,
        and much slower.
    transport_weight : float, default=1.0
        Weight of the Sinkhorn term. 0 drops it.
    $parameters

    Attributes
    ----------
    topic_embeddings_ : ndarray of shape (n_components, size)
        The topics' vectors.
    word_embeddings_ : ndarray of shape (n_words, size)
        The words' vectors. A word that has no given vector and was never seen has zeros.
    missing_embeddings_share_ : float
        Share of the columns for which `embeddings` held no vector.
    $attributes

    Examples
    --------
    >>> from sktopics import NSTMTransformer, TopicVectorizer
    >>> texts = ["cats chase mice", "mice fear cats", "ships sail seas", "seas sink ships"]
    >>> topics = TopicVectorizer(NSTMTransformer(2, random_state=0)).fit(texts)
    >>> sorted(sorted(words) for words in topics.top_words(2))
    [['cats', 'mice'], ['seas', 'ships']]
    """

    _network = NSTMNetwork

    embeddings: Any = parameter(VECTORS | NONE, WEIGHTS, default=None, lookup=word_vectors)
    train_embeddings: bool | str = parameter(FLAG | AUTO, WEIGHTS, default="auto")
    hidden_size: int | str = parameter(COUNT | AUTO, WEIGHTS, default="auto")
    batch_norm: bool = parameter(FLAG, WEIGHTS, default=False)
    cosine_scale: float | str = parameter(POSITIVE | AUTO, WEIGHTS, default="auto")
    likelihood_weight: float = parameter(WEIGHT, LOSS, default=0.5)
    sinkhorn_alpha: float = parameter(POSITIVE, LOSS, default=20.0)
    sinkhorn_max_iter: int = parameter(COUNT, LOSS, default=12)
    sinkhorn_tol: float = parameter(WEIGHT, LOSS, default=0.005)
    sinkhorn_target: str = parameter(one_of("frequency", "softmax"), LOSS, default="frequency")
    n_background_words: int | None = parameter(COUNT | NONE, LOSS, default=256)

    @classmethod
    def _published(cls, corpus: str | None) -> dict[str, Any]:
        return super()._published(corpus) | _PUBLISHED
