"""Define what a fit asks of a model's network, and the part of the loss that all models share."""

from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import softplus, threshold

from sktopics._counts.rows import AllReduce, SparseRows
from sktopics._fit.batch import Batch
from sktopics._fit.networks.guidance import LabelHead, join_pairs, seed_loss, target_loss
from sktopics._fit.networks.layers import dropout
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.start import Start
from sktopics._topics.network import is_word_table
from sktopics._topics.scores import TEMPERATURE

# Lower scores are raised to this, so that their softplus stays above zero and its logarithm finite.
_MIN_SCORE = -30

# An encoder's hidden layer has this many units for each output, within the next two limits.
_UNITS_PER_OUTPUT = 2
_MAX_UNITS_BEYOND_OUTPUTS = 64
_MIN_UNITS = 128


class TopicNetwork(nn.Module):
    """The base class of a model's network. Calling it on a batch returns the loss per document.

    The methods stand in the order in which a fit calls them. A subclass must define those that
    raise `NotImplementedError`, except `place_topics` if it has no `topic_attribute`.

    A method that takes ``batch=None`` is deterministic without one. A parameter whose name starts
    with ``word_`` must have one row for each word. Parameters' and buffers' names are the names of
    arrays in saved files.

    Parameters
    ----------
    sizes : dict
        "n_words", "n_topics", "n_seeded", "n_classes" and "link", with what `choose_sizes` returns.
    generator : torch.Generator
        The source of the random weights.

    Attributes
    ----------
    settings : SimpleNamespace
        The estimator's parameters that shape the loss. The fit sets this before each call.
    background : Tensor of shape (n_words,)
        Added to every topic's word logits.
    seeds : Tensor of shape (n_words, n_seeded)
        Ones at the seed words of the first topics.
    classifier : LabelHead or None
        Predicts labels from proportions, if there are classes.
    """

    # The parameters to lower, as named in the error for a network that would not fit in memory.
    width_parameters: ClassVar[str] = "the layers' widths"
    # The names of the fitted attributes that `prepare` returns, which saved files keep.
    notes: ClassVar[tuple[str, ...]] = ()
    # The key of `attributes()` whose tensor has one row for each topic, if any has.
    topic_attribute: ClassVar[str | None] = None

    settings: SimpleNamespace
    background: Tensor
    seeds: Tensor

    @staticmethod
    def choose_sizes(given: dict[str, Any], n_words: int) -> dict[str, Any]:
        """Return this model's own items of `sizes`, as JSON values.

        `given` holds the estimator's parameters that shape the weights.
        """
        return {}

    @staticmethod
    def count_weights(sizes: dict[str, Any]) -> int:
        """Return the number of entries in all matrices that the constructor would allocate."""
        raise NotImplementedError

    def __init__(self, sizes: dict[str, Any], generator: torch.Generator) -> None:
        super().__init__()
        self.n_words = sizes["n_words"]
        self.n_topics = sizes["n_topics"]
        self.link = sizes["link"]
        self.register_buffer("background", torch.zeros(self.n_words, dtype=torch.float32))
        self.register_buffer("seeds", self.background.new_zeros(self.n_words, sizes["n_seeded"]))
        n_classes = sizes["n_classes"]
        self.classifier = LabelHead(self.n_topics, n_classes, generator) if n_classes else None

    def prepare(self, given: dict[str, Any], start: Start) -> dict[str, Any]:
        """Set the weights that any kind of start needs, and return the attributes in `notes`.

        `given` holds the estimator's parameters that shape the weights.
        """
        return {}

    def add_new_words(
        self, tfidf: csr_array, seen: np.ndarray, rng: np.random.Generator, add: AllReduce
    ) -> None:
        """Set up the weights of those words of these documents that are new to the network.

        `seen` tells the words that any process has met, and `add` sums a tensor over the processes.
        """

    def start_from(self, clusters: Clusters, generator: torch.Generator) -> None:
        """Set the weights, in closed form, so that the topics begin as these clusters."""
        raise NotImplementedError

    def start_from_seeds(self) -> None:
        """Turn random weights toward the seed words, where the loss alone would be too slow."""

    def forward(self, batch: Batch) -> Tensor:
        """Return the loss per document: the model's own, plus targets, seed words and labels."""
        settings = self.settings
        n_documents = len(batch)
        target = None
        if batch.scores is not None:
            target = self._target_proportions(batch.scores)
            batch, target = join_pairs(batch, target, settings.joined_share)

        words = batch.words
        visible_values = dropout(words.values, settings.word_dropout, batch)
        loss, logits, likelihood_scale = self.own_loss(words.with_values(visible_values), batch)
        if target is not None:
            target_weight = settings.target_weight / (1 + settings.label_weight)
            loss = loss + likelihood_scale * target_weight * target_loss(logits, target)

        # Seed words and labels are weighed against the likelihood and the targets together.
        guidance_scale = likelihood_scale * (1 + settings.target_weight)
        if self.seeds.shape[1]:
            loss = loss + guidance_scale * seed_loss(logits, words, self.seeds)
        if self.classifier is not None:
            label_loss = self.classifier.loss(logits, batch.labels)
            loss = loss + guidance_scale * settings.label_weight * label_loss
        return loss / n_documents

    def _target_proportions(self, scores: Tensor) -> Tensor:
        """Return the proportions that the teacher's scores ask for. A row of zeros stays zero."""
        scored_mask = scores.any(dim=1, keepdim=True)
        return self.apply_link(scores / TEMPERATURE).softmax(dim=1) * scored_mask

    def own_loss(self, x: SparseRows, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Return the model's loss summed over the batch, the topic logits, and a scale.

        `x` is the encoder's input, after word dropout, and `batch.words` is to be reconstructed.
        The scale is the total weight of those words in the loss. It multiplies the shared terms.
        """
        raise NotImplementedError

    def topic_logits(self, x: SparseRows) -> Tensor:
        """Return logits, documents x topics, whose softmax is the proportions."""
        raise NotImplementedError

    def word_logits(self, theta: Tensor) -> Tensor:
        """Return the logits, documents x words, that the decoder predicts from proportions."""
        raise NotImplementedError

    def word_tables(self) -> list[Tensor]:
        """Return every parameter and buffer that has one row for each word."""
        tables = [param for name, param in self.named_parameters() if is_word_table(name)]
        return [*tables, self.background, self.seeds]

    def attributes(self) -> dict[str, Tensor]:
        """Return the weights that the estimator shows as fitted attributes, by their names.

        Here too, a name that starts with ``word_`` means one row for each word.
        """
        return {}

    def place_topics(self, shares: Tensor) -> Tensor:
        """Return rows of `topic_attribute` for topics that an edit made, from their word shares."""
        raise NotImplementedError

    def apply_link(self, scores: Tensor) -> Tensor:
        """Return the logits whose softmax is the proportions, for these scores of the topics.

        Under a plain softmax, the best score leaves almost nothing to the others, and the more so
        the more topics there are. With the "softplus" link, proportions follow the squared softplus
        of the scores. That still suppresses low scores, but keeps high ones graded.
        """
        if self.link == "softmax":
            return scores
        return 2 * softplus(threshold(scores, _MIN_SCORE, _MIN_SCORE)).log()


def automatic_hidden_size(n_outputs: int) -> int:
    """Return the width of an encoder's hidden layer, for this many topics or latent dimensions."""
    n_units = min(_UNITS_PER_OUTPUT * n_outputs, n_outputs + _MAX_UNITS_BEYOND_OUTPUTS)
    return max(n_units, _MIN_UNITS)


def resolve_auto(value: Any, automatic: Any) -> Any:
    """Return a parameter's value, or `automatic` if it is "auto"."""
    return automatic if value == "auto" else value
