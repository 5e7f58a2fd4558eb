"""A whole model in one file: a linear encoder and a linear decoder."""

import torch

from sktopics._base.checks import POSITIVE, WEIGHT
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.parameters import parameter, parameterised
from sktopics._fit.networks.layers import SparseLinear, uniform
from sktopics._fit.networks.likelihood import choose_candidates, cross_entropy
from sktopics._fit.networks.network import TopicNetwork
from sktopics._fit.spec import LOSS, WEIGHTS


class LinearNetwork(TopicNetwork):
    @staticmethod
    def choose_sizes(given, n_words):
        return {"gain": given["gain"]}

    @staticmethod
    def count_weights(sizes):
        return 2 * sizes["n_words"] * sizes["n_topics"]

    def __init__(self, sizes, generator):
        super().__init__(sizes, generator)
        self.gain = sizes["gain"]
        self.input = SparseLinear(self.n_words, self.n_topics, generator)
        self.word_weight = uniform((self.n_words, self.n_topics), self.n_words, generator)

    def start_from(self, clusters, generator):
        centred = clusters.profiles - clusters.profiles.mean(dim=1, keepdim=True)
        self.input.word_weight[clusters.words] += 10 * centred
        self.word_weight[clusters.words] += 10 * centred

    def topic_logits(self, x, batch=None):
        return self.apply_link(self.gain * self.input(x, batch))

    def word_logits(self, theta):
        return torch.addmm(self.background, theta, self.word_weight.T)

    def own_loss(self, x, batch):
        logits = self.topic_logits(x, batch)
        among = choose_candidates(batch, self.background, self.settings.n_sampled_words)
        table, bias = among.take(self.word_weight), among.take(self.background)
        loss = cross_entropy(logits.softmax(dim=1), table, bias, among)
        penalty = self.settings.shrinkage * logits.square().sum()
        return loss + penalty, logits, batch.words.values.sum()


@parameterised
class LinearTransformer(BaseTopicModel):
    _network = LinearNetwork

    gain: float = parameter(POSITIVE, WEIGHTS, default=3.0)
    shrinkage: float = parameter(WEIGHT, LOSS, default=0.0)
    learning_rate: float = 0.02
