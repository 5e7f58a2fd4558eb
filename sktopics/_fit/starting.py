"""Make a call's new network, and compute its first weights from clusters of the documents."""

from dataclasses import dataclass, replace
from numbers import Integral
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import copy_table
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.inputs import seed_columns
from sktopics._fit.job import Job
from sktopics._fit.networks.network import TopicNetwork
from sktopics._fit.spec import LOSS, WEIGHTS
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.start import Start
from sktopics._fit.targets.teacher import Teacher, empty_teacher_sums
from sktopics._topics.edits import Edits
from sktopics._topics.profiles import Profiles
from sktopics._topics.progress import RandomStream, TrainingProgress
from sktopics._topics.state import FittedState

# The sample has at most so many documents and entries, but keeps so many documents for each topic
# however long they are.
START_ROWS = 60_000
START_ENTRIES = 2_000_000
_MIN_ROWS_A_TOPIC = 50


@dataclass(frozen=True)
class Restart:
    """What it takes to compute a new network's weights once more, for better clusters."""

    network: TopicNetwork
    random_weights: list[Tensor]  # the network's parameters before any clusters shaped them
    clusters: Clusters
    generator: torch.Generator

    @torch.no_grad()
    def follow(self, teacher: Teacher) -> None:
        """Set the weights so that they reproduce the teacher's topics.

        That takes the network as far as a hundred steps toward the teacher's scores would. It uses
        nothing that differs between ranks.
        """
        for weight, random_weight in zip(
            self.network.parameters(), self.random_weights, strict=True
        ):
            weight.copy_(random_weight)
        words = self.clusters.words
        profiles = teacher.profiles()
        voted = replace(
            self.clusters,
            sums=teacher.teacher_sums[words],
            profiles=profiles[words],
            scores=teacher.adjust_fits(self.clusters.inputs @ profiles),
            are_voted=True,
        )
        self.network.start_from(voted, self.generator)


@torch.no_grad()
def start_network(
    job: Job, statistics: WordStatistics, tfidf: csr_array
) -> tuple[FittedState, Restart | None]:
    """Return a state with a new network, whose weights are set from a sample of the documents.

    If they can be set again from the teacher's topics, the means to do so are returned too.
    """
    spec = job.spec
    device = job.process_group.device
    seed = _choose_seed(job)
    generator = torch.Generator().manual_seed(seed % 2**63)
    seen = None if job.one_pass else statistics.seen  # a later chunk may bring a seed word
    seeds = seed_columns(spec.seed_words, job.columns.words, seen, spec.n_components)
    rng = np.random.default_rng([seed, RandomStream.START_SAMPLE])
    min_rows = _MIN_ROWS_A_TOPIC * spec.n_components
    rows = job.documents.sample(rng, START_ROWS, START_ENTRIES, min_rows)
    if not job.one_pass:  # a stream starts from its own sample, in which no chunk counts for more
        rows = job.with_encoded(rows, rng, START_ENTRIES)
    sample, labels = job.documents.gather(rows)
    start = Start(
        sample=sample,
        statistics=statistics,
        n_topics=spec.n_components,
        clusters_per_topic=spec.clusters_per_topic if spec.init == "clusters" else 1,
        seeds=seeds,
        labels=labels,
        generator=generator,
        device=device,
        vectors=job.embeddings.gather(job.documents.origins[rows]),
        uses_neighbours=spec.neighbours,
    )

    network = spec.network(job.sizes, generator)
    network.seeds[seeds[0], seeds[1]] = 1
    network.to(device)
    notes = network.prepare(spec.shaping(WEIGHTS, columns=job.columns), start)
    state = _new_state(job, network, notes, statistics, seed)
    adapt_network(job, state, tfidf)
    if spec.init == "random":
        network.start_from_seeds()
        return state, None
    clusters = start.clusters(spec.weighting)
    if job.previous is not None:  # the topics keep their numbers, as far as they are the same
        earlier_logits = job.previous.network.topic_logits(clusters.inputs)
        clusters = clusters.renumber(earlier_logits, job.sizes["n_seeded"])
    restart = None
    if spec.weighting == "log-tfidf":  # The teacher's fits are linear in no other weighting.
        random_weights = [copy_table(weight, device) for weight in network.parameters()]
        restart = Restart(network, random_weights, clusters, generator)
    network.start_from(clusters, generator)
    if network.classifier is not None:
        network.classifier.start_from(network.topic_logits(clusters.inputs), clusters.labels)
    return state, restart


def _choose_seed(job: Job) -> int:
    """Return the model's seed: the one that it or its checkpoint has, or else the first rank's."""
    if job.previous is not None:
        return job.previous.seed
    seed = job.process_group.gather(draw_seed(job.spec.random_state))[0]
    return seed if job.checkpoint is None else job.checkpoint.seed(default=seed)


def draw_seed(random_state: Any) -> int:
    """Return one number from which all of a fit's draws follow. No global generator is touched."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return int(np.random.default_rng(random_state).integers(2**31 - 1))


def _new_state(
    job: Job, network: TopicNetwork, notes: dict[str, Any], statistics: WordStatistics, seed: int
) -> FittedState:
    """Return the state of a new network, with empty sums.

    A stream that starts again counts its steps on. It also keeps its record of the documents' fits,
    since its sample lacks rare words and so cannot tell how well whole documents fit.
    """
    spec = job.spec
    device = job.process_group.device
    profiles = Profiles.empty(network.n_words, spec.n_components, device)
    if job.previous is None:
        progress = TrainingProgress.untrained(network, seed, spec.learning_rate, spec.lazy_updates)
    else:
        progress = job.previous.progress.reset_moments()
        profiles = replace(profiles, fits=job.previous.profiles.fits)
    return FittedState(
        columns=job.columns,
        classes=job.classes,
        notes=notes,
        fixed=spec.shaping(WEIGHTS),
        sizes=job.sizes,
        network=network,
        progress=progress,
        statistics=statistics,
        teacher_sums=empty_teacher_sums(job.sizes, device),
        profiles=profiles,
        edits=Edits.none(spec.n_components),
    )


@torch.no_grad()
def adapt_network(job: Job, state: FittedState, tfidf: csr_array) -> None:
    """Give the state's network, which is this call's own, the call's settings and new words."""
    network = cast(TopicNetwork, state.network)
    network.settings = SimpleNamespace(**job.spec.shaping(LOSS))
    if job.spec.background:
        network.background.copy_(torch.from_numpy(np.log(state.statistics.shares())))
    rng = state.progress.generator(RandomStream.NEW_WORDS)
    network.add_new_words(tfidf, state.statistics.seen, rng, job.process_group.all_reduce)
