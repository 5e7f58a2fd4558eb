"""How large a batch is, how long a fit trains, and what changes from step to step."""

import math
from dataclasses import dataclass

_LEAST_BATCH, _MOST_BATCH = 128, 1024
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 15, 80, 150
_SMALL_CHUNK = 64
_WARM_UP = 10  # steps. Adam's first ones move every weight by the whole rate, and undo the start
# A dense layer with more inputs than this learns more slowly. A stream's rate never falls to zero,
# so there the limit is lower.
_FIT_INPUTS, _STREAM_INPUTS = 128, 8
_ROUNDS, _FEWEST_ROUNDS, _VOTING_WORK = 20, 8, 3_000_000_000  # the teacher's


@dataclass(frozen=True)
class Plan:
    """One call's steps. It is made before a checkpoint is restored, so both runs share it."""

    first_step: int
    starts: bool  # whether the call has just set the weights, and so must warm up
    last_epoch: int
    n_batches: int
    n_steps: int
    scale: float  # multiplies the learning rate
    tapered: bool
    decays: bool  # whether a tapered rate falls to zero
    streams: bool

    def rate_scale(self, done: int) -> float:
        """What multiplies the learning rate after so many of the call's steps."""
        if not self.tapered:
            return self.scale
        n_steps = done if self.starts else self.first_step + done
        warmth = min((n_steps + 1) / _WARM_UP, 1)
        return self.scale * warmth * (1 - done / self.n_steps if self.decays else 1)

    def layer_scale(self, n_inputs: int) -> float:
        """A step of Adam changes a dense layer's output by the rate times its number of inputs."""
        most = _STREAM_INPUTS if self.streams else _FIT_INPUTS
        return min(most / n_inputs, 1) if self.tapered else 1


def n_rounds(n_documents: int, n_remembered: float, work: int) -> int:
    """A chunk that is small beside the stream before it changes little, and settles at once.

    `work` is a round's entries times topics. The first rounds gain the most.
    """
    most = min(max(_VOTING_WORK // max(work, 1), _FEWEST_ROUNDS), _ROUNDS)
    return min(math.ceil(_ROUNDS * n_documents / (n_documents + n_remembered)), most)


def batch_size(given: int | str, documents_a_rank: float) -> int:
    automatic = min(max(math.ceil(documents_a_rank / _MOST_STEPS), _LEAST_BATCH), _MOST_BATCH)
    return automatic if given == "auto" else int(given)


def automatic_epochs(
    n_batches: int, n_documents: int, n_topics: int, *, clustered: bool, labelled: bool
) -> int:
    steps = min(max(_EPOCHS * n_batches, _LEAST_STEPS), _MOST_STEPS)
    if not clustered:
        return math.ceil(3 * steps / n_batches)
    if labelled:
        return math.ceil(steps / n_batches)
    # With few documents for each topic, more epochs would only learn them by heart.
    return min(math.ceil(steps / n_batches), max(6, 2 * n_documents // (3 * n_topics)))


def chunk_scale(n_documents: int, full_batch: int) -> float:
    """Adam would move as far for a chunk of one document as for a full batch."""
    return min(n_documents / min(full_batch, _SMALL_CHUNK), 1) ** 0.5
