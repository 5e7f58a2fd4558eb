"""Put a number in place of ``n_components="auto"``, for the rest of a fit to work with."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sktopics._counts.redundancy import echo_discounts
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.documents import Documents
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.spec import Spec
from sktopics._fit.start.number import choose_number
from sktopics._topics.state import FittedState

# The number is chosen on a sample of at most so many documents and entries, but of at least so many
# documents however long they are.
_MAX_ROWS = 20_000
_MAX_ENTRIES = 300_000
_MIN_ROWS = 1_000

# How many copies of a common message count depends on the number of topics. This stands in for it.
_TOPICS_FOR_COPIES = 20


def with_earlier_number(spec: Spec, previous: FittedState | None, one_pass: bool) -> Spec:
    """Return the spec with the number of topics of the model that the call goes on from, if any."""
    if spec.n_components != "auto":
        return spec
    if previous is not None:
        return spec.with_values(n_components=previous.fixed["n_components"])
    if one_pass:
        raise ValueError(
            'A stream cannot begin with n_components="auto", since its first chunk may lack most '
            "subjects and the number cannot change later. Set a number, or call fit on a sample "
            "of the whole corpus, and then partial_fit."
        )
    return spec


def with_chosen_number(
    spec: Spec, process_group: ProcessGroup, X: sparse.csr_array, classes: np.ndarray | None
) -> Spec:
    """Return the spec with a number of topics that suits the counts `X`, if it has none yet.

    Each list of seed words and each class can have a topic. Beside seeded ones, one stays free.
    """
    if spec.n_components != "auto":
        return spec
    stand_in = spec.with_values(n_components=_TOPICS_FOR_COPIES)
    documents = Documents.select(stand_in, process_group, X, None, np.arange(X.shape[0]))
    rows = documents.sample(np.random.default_rng(0), _MAX_ROWS, _MAX_ENTRIES, _MIN_ROWS)
    sample, _ = documents.gather(rows)
    empty = WordStatistics.empty(X.shape[1])
    statistics, _ = empty.add_documents(sample, "counts", lambda sums: sums)
    if spec.discount_echoes:
        statistics = replace(statistics, discounts=echo_discounts(sample))

    n_unseeded = 1 if classes is None else len(classes)
    fewest = len(spec.seed_words or ()) + n_unseeded
    number = choose_number(sample, statistics, fewest, process_group.device)
    # Devices may round differently, so all ranks take the first one's number.
    return spec.with_values(n_components=process_group.gather(number)[0])
