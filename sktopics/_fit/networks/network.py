"""What a fit asks of a model's network, in the order that it asks, and the loss that all share."""

from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import softplus, threshold

from sktopics._counts.rows import AllReduce, Batch, SparseRows, is_word_table
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.networks.guidance import LabelHead, joined, seed_loss, target_loss
from sktopics._fit.networks.layers import dropout
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.start import Start
from sktopics._topics.scores import TEMPERATURE


class TopicNetwork(nn.Module):
    """Calling a network on a batch gives the loss per document.

    Methods that take `batch=None` are deterministic without one. A parameter whose name starts
    with `word_` has one row a word. `given` holds the estimator's parameters that shape the
    weights, and `settings` those that shape the loss.
    """

    widths: ClassVar[str] = "the layers' widths"  # what to lower for a network beyond the memory
    notes: ClassVar[tuple[str, ...]] = ()  # the attributes that `prepare` returns, and files keep
    topic_attribute: ClassVar[str | None] = None  # the one of `attributes` with a row a topic

    settings: SimpleNamespace
    background: Tensor  # added to every topic's word logits
    seeds: Tensor  # words x seeded topics, with ones at the seed words

    @staticmethod
    def choose_sizes(given: dict[str, Any], n_words: int) -> dict[str, Any]:
        """What the constructor needs in `sizes` beyond the shared items, as JSON values."""
        return {}

    @staticmethod
    def count_weights(sizes: dict[str, Any]) -> int:
        """The entries of all matrices that the constructor would allocate."""
        raise NotImplementedError

    def __init__(self, sizes: dict[str, Any], generator: torch.Generator) -> None:
        super().__init__()
        self.n_words, self.n_topics, self.link = sizes["n_words"], sizes["n_topics"], sizes["link"]
        self.register_buffer("background", torch.zeros(self.n_words, dtype=torch.float32))
        self.register_buffer("seeds", self.background.new_zeros(self.n_words, sizes["n_seeded"]))
        n_classes = sizes["n_classes"]
        self.classifier = LabelHead(self.n_topics, n_classes, generator) if n_classes else None

    def prepare(self, given: dict[str, Any], start: Start) -> dict[str, Any]:
        """Take what any start needs. Returns fitted attributes that the weights cannot tell."""
        return {}

    def meet_words(
        self, X: csr_array, statistics: WordStatistics, rng: np.random.Generator, add: AllReduce
    ) -> None:
        """Get ready for the words of `X` that are new to the network."""

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        """Set the weights, in closed form, so that the topics begin as these clusters."""
        raise NotImplementedError

    def start_from_seeds(self) -> None:
        """Turn random weights toward the seed words, where the loss alone would be too slow."""

    def forward(self, batch: Batch) -> Tensor:
        settings, n_documents, target = self.settings, len(batch), None
        if batch.scores is not None:
            known = batch.scores.any(dim=1, keepdim=True)
            target = self.linked(batch.scores / TEMPERATURE).softmax(dim=1) * known
            batch, target = joined(batch, target, settings.joined_share)
        words = batch.words
        kept = dropout(words.values, settings.word_dropout, batch)
        loss, logits, scale = self.own_loss(words.with_values(kept), batch)
        if target is not None:
            weight = settings.target_weight / (1 + settings.label_weight)
            loss = loss + scale * weight * target_loss(logits, target)
        # What the user asks for is weighed against the likelihood and the targets together.
        scale = scale * (1 + settings.target_weight)
        if self.seeds.shape[1]:
            loss = loss + scale * seed_loss(logits, words, self.seeds)
        if self.classifier is not None:
            loss = loss + scale * settings.label_weight * self.classifier.loss(logits, batch.labels)
        return loss / n_documents

    def own_loss(self, x: SparseRows, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Return the summed loss, the topic logits, and the weight of the batch's likelihood."""
        raise NotImplementedError

    def topic_logits(self, x: SparseRows) -> Tensor:
        """Documents x topics. Their softmax is the proportions."""
        raise NotImplementedError

    def word_logits(self, theta: Tensor) -> Tensor:
        """Documents x words: what the decoder predicts from these proportions."""
        raise NotImplementedError

    def word_tables(self) -> list[Tensor]:
        """All that has one row a word."""
        tables = [param for name, param in self.named_parameters() if is_word_table(name)]
        return [*tables, self.background, self.seeds]

    def attributes(self) -> dict[str, Tensor]:
        """Weights that the estimator shows as fitted attributes. `word_` means the same there."""
        return {}

    def place_topics(self, shares: Tensor) -> Tensor:
        """Rows of `topic_attribute` for topics that an edit made, from their word shares."""
        raise NotImplementedError

    def linked(self, scores: Tensor) -> Tensor:
        """The logits whose softmax is the proportions.

        Under a plain softmax the best score drowns the others, the more so the more topics
        there are. Squared softplus still suppresses low scores, but keeps high ones graded.
        """
        if self.link == "softmax":
            return scores
        return 2 * softplus(threshold(scores, -30, -30)).log()


def hidden_size(n_topics: int) -> int:
    """The automatic width of an encoder's hidden layer."""
    return max(128, min(2 * n_topics, n_topics + 64))


def unless_given(given: dict[str, Any], **automatic: Any) -> dict[str, Any]:
    """The named parameters, with these values in place of "auto"."""
    return {name: v if given[name] == "auto" else given[name] for name, v in automatic.items()}
