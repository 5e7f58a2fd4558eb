"""How large a batch is, and how long a fit trains, where the user leaves it open."""

import math

_BATCH, _LARGE_BATCH, _LARGE_CORPUS = 256, 1024, 100_000
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 15, 80, 400
_SMALL_CHUNK = 64


def batch_size(given: int | str, documents_a_rank: float) -> int:
    automatic = _BATCH if documents_a_rank < _LARGE_CORPUS else _LARGE_BATCH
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
