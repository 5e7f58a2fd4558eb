"""How large a batch is, how long a fit trains, and how its rate changes from step to step."""

import math
from dataclasses import dataclass

# batch_size="auto" makes an epoch of `_MOST_STEPS`, within these limits.
_SMALLEST_BATCH = 128
_LARGEST_BATCH = 1024
# Targets that follow neighbours take several epochs, which half as many steps learn as well.
_SMALLEST_GUIDED_BATCH = 256
# A network that was restarted from the teacher's topics needs fewer steps. A larger batch updates
# the row of a common word once for more documents.
_STEPS_AN_EPOCH_AFTER_RESTART = 50
_LARGEST_BATCH_AFTER_RESTART = 4096
# Documents x words of such a batch. A step that samples no words holds a logit for each.
_MOST_LOGITS_AFTER_RESTART = 400_000_000

# max_iter="auto" aims at so many epochs, within these limits on the steps.
_EPOCHS = 15
_FEWEST_STEPS = 80
_MOST_STEPS = 150
_RANDOM_START_FACTOR = 3  # on the steps, for a network that does not start from clusters
# The same for a restarted network, which already gives the teacher's topics. Its steps improve the
# decoder, and teach it how sure to be. With half as many, intervals for very short texts miss more.
_EPOCHS_AFTER_RESTART = 2
_FEWEST_STEPS_AFTER_RESTART = 32
_MOST_STEPS_AFTER_RESTART = 64
# With few documents for each topic, further epochs would only learn them by heart.
_DOCUMENTS_A_TOPIC_AN_EPOCH = 1.5  # an average topic needs so many for each epoch
_EPOCHS_ALWAYS_ALLOWED = 6
# Targets that follow neighbours are further from the start, and take longer to learn.
_GUIDED_EPOCHS = 6
_MOST_GUIDED_DOCUMENTS = 120_000  # epochs x documents

_WORD_DROPOUT = 0.2

_SMALL_CHUNK = 64  # documents. A chunk of fewer gets a lower rate

# Adam's first steps move every weight by the whole rate, which undoes the start, most of all in
# wide layers. The warm-up and the slower wide layers both guard against that. Of S2WTM's 1,000
# topics of planted documents, 998 lead a document with both, 938 with the warm-up alone, and 171
# with neither. The warm-up also adds about 0.002 to its held-out NMI.
_WARM_UP_STEPS = 10
_FULL_RATE_INPUTS = 128  # a dense layer with more inputs than this learns more slowly
_FULL_RATE_INPUTS_IN_STREAM = 8  # lower, since a stream's rate never falls to zero

# The teacher votes in rounds, of which the first gain the most.
_MOST_ROUNDS = 20
_FEWEST_ROUNDS = 5  # to which the limit on the work may cut them
_MOST_VOTING_WORK = 2_000_000_000  # rounds x entries x topics


@dataclass(frozen=True)
class Plan:
    """One call's steps. It is made before a checkpoint is restored, so both runs share it."""

    first_step: int  # the model's steps before this call
    last_epoch: int  # the model's epochs after this call
    n_batches: int  # in an epoch
    n_steps: int  # in this call
    scale: float  # multiplies the learning rate throughout
    starts: bool  # whether the call has just set the weights, and so must warm up
    tapered: bool  # whether rate_schedule is "tapered"
    decays: bool  # whether a tapered rate falls to zero
    streams: bool  # whether the call is `partial_fit`

    def rate_scale(self, done: int) -> float:
        """Return the factor of the learning rate after `done` of the call's steps.

        A tapered rate rises linearly over the first steps after the weights were set. If it
        decays, it also falls linearly to zero over the call.
        """
        if not self.tapered:
            return self.scale
        since_start = done if self.starts else self.first_step + done
        scale = self.scale * min((since_start + 1) / _WARM_UP_STEPS, 1)
        if self.decays:
            scale *= 1 - done / self.n_steps
        return scale

    def layer_scale(self, n_inputs: int) -> float:
        """Return the further factor of the rate for a dense layer with so many inputs.

        A step of Adam changes such a layer's output by the rate times its number of inputs.
        """
        if not self.tapered:
            return 1
        most_inputs = _FULL_RATE_INPUTS_IN_STREAM if self.streams else _FULL_RATE_INPUTS
        return min(most_inputs / n_inputs, 1)


def n_voting_rounds(n_documents: int, n_remembered: float, work_a_round: int) -> int:
    """Return how often the teacher votes on a call's documents.

    The rounds follow the call's share of all documents, with those that the teacher remembers: a
    chunk that is small beside the stream before it changes little, and settles at once.
    `work_a_round` is entries times topics.
    """
    wanted = math.ceil(_MOST_ROUNDS * n_documents / (n_documents + n_remembered))
    affordable = max(_MOST_VOTING_WORK // max(work_a_round, 1), _FEWEST_ROUNDS)
    return min(wanted, affordable, _MOST_ROUNDS)


def batch_size(
    given: int | str, documents_a_rank: float, n_words: int, *, restarted: bool, guided: bool
) -> int:
    """Return the most documents in one rank's batch, for the estimator's `batch_size`.

    `restarted` and `guided` are as in `automatic_epochs`.
    """
    if given != "auto":
        return int(given)
    n_steps = _MOST_STEPS
    smallest = _SMALLEST_GUIDED_BATCH if guided else _SMALLEST_BATCH
    largest = _LARGEST_BATCH
    if restarted:
        n_steps = _STEPS_AN_EPOCH_AFTER_RESTART
        with_room = min(_MOST_LOGITS_AFTER_RESTART // n_words, _LARGEST_BATCH_AFTER_RESTART)
        largest = max(with_room, largest)
    return min(max(math.ceil(documents_a_rank / n_steps), smallest), largest)


def automatic_epochs(
    n_batches: int,
    n_documents: int,
    n_topics: int,
    *,
    clustered: bool,
    labelled: bool,
    guided: bool,
    restarted: bool,
) -> int:
    """Return the epochs for max_iter="auto".

    `clustered` says that the start was from clusters, `restarted` that it was made again from the
    teacher's topics, and `guided` that the targets mostly follow neighbours.
    """
    n_steps = min(max(_EPOCHS * n_batches, _FEWEST_STEPS), _MOST_STEPS)
    if not clustered:
        return math.ceil(_RANDOM_START_FACTOR * n_steps / n_batches)
    n_epochs = math.ceil(n_steps / n_batches)
    if restarted:
        n_steps = max(_EPOCHS_AFTER_RESTART * n_batches, _FEWEST_STEPS_AFTER_RESTART)
        n_steps = min(n_steps, _MOST_STEPS_AFTER_RESTART)
        n_epochs = max(round(n_steps / n_batches), 1)
    if guided:
        n_epochs = max(n_epochs, min(_GUIDED_EPOCHS, _MOST_GUIDED_DOCUMENTS // n_documents))
    if labelled:
        return n_epochs
    supported = int(n_documents // (_DOCUMENTS_A_TOPIC_AN_EPOCH * n_topics))
    return min(n_epochs, max(supported, _EPOCHS_ALWAYS_ALLOWED))


def automatic_word_dropout(*, labelled: bool, guided: bool) -> float:
    """Return the share of words to hide for word_dropout="auto".

    Hiding words keeps a network from learning documents, or their labels, by heart. But the target
    that neighbours give a short text is wrong for what is left of it without its one telling word.
    """
    return 0.0 if guided and not labelled else _WORD_DROPOUT


def chunk_scale(n_documents: int, batch_size: int) -> float:
    """Return the factor of the rate for a stream's chunk: the root of its share of a small batch.

    Without it, Adam would move as far for a chunk of one document as for a full batch.
    """
    return min(n_documents / min(batch_size, _SMALL_CHUNK), 1) ** 0.5
