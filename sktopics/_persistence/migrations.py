"""Bring a topic model from a file of an earlier format up to the current one.

The values here describe old files, so they stay as they are when the library's defaults change.
"""

from typing import Any

import numpy as np

from sktopics._persistence.edit_migration import restore_divided_parts

Values = dict[str, Any]
Arrays = dict[str, np.ndarray]

# The weight of the teacher's targets for a model of format 1 that was guided by its centroids.
_GUIDED_TARGET_WEIGHT = 2.0

# The shape of the histograms of documents' fit scores, as format 3 introduced them.
_FIT_HISTOGRAMS_SHAPE = (2, 600)

# The least that a total counts as, so that sums of zero stay zero when they are scaled.
_LEAST_TOTAL = 1e-30


def upgrade_parameters(version: int, parameters: Values) -> None:
    """Turn off, in place, what a model was trained without and today's defaults would turn on."""
    if version < 2:
        # With these two settings, the readout's centroids guided a stream. Targets now do that.
        starts_from_clusters = parameters.get("init") == "clusters"
        was_guided = starts_from_clusters and parameters.get("readout") == "documents"
        parameters["target_weight"] = _GUIDED_TARGET_WEIGHT if was_guided else 0.0
        parameters["joined_share"] = 0.0
        parameters["rate_schedule"] = "constant"
        parameters["clusters_per_topic"] = 1
        parameters["max_copies"] = None
    if version < 3:
        parameters["discount_echoes"] = False
        parameters["outlier_share"] = 0.0


def upgrade_state(version: int, name: str, state: Values, arrays: Arrays) -> None:
    """Convert, in place, the fitted state of a model of the class `name`, a format at a time."""
    if version < 2:
        _convert_format_1(name, state, arrays)
    if version < 3:
        _convert_format_2(state, arrays)
    if version < 4:
        _convert_format_3(state, arrays)


def _convert_format_1(name: str, state: Values, arrays: Arrays) -> None:
    """Add the size of S2WTM's latent space, and the sums from which the teacher gives targets."""
    sizes = state["architecture"]
    if name == "S2WTMTransformer":
        sizes["latent_size"] = max(sizes["n_topics"], 2)
    if "sums.centroids" in arrays:
        arrays["tally"] = _estimate_teacher_sums(arrays)


def _estimate_teacher_sums(arrays: Arrays) -> np.ndarray:
    """Return the teacher's sums by topic: a row for each word and each class, and one of documents.

    The readout's centroids are sums of tf-idf, as the words' rows are. A topic's number of
    documents follows from its share of those sums. The classes start at zero.
    """
    word_sums = arrays["sums.centroids"]
    n_classes = len(arrays.get("network.classifier.bias", ()))
    class_sums = np.zeros((n_classes, word_sums.shape[1]))
    total = max(word_sums.sum(), _LEAST_TOTAL)
    document_sums = arrays["statistics.n_documents"] * word_sums.sum(axis=0) / total
    return np.vstack([word_sums, class_sums, document_sums], dtype=np.float32)


def _convert_format_2(state: Values, arrays: Arrays) -> None:
    """Add discounts that change no word's weight, topics of even size, and no recorded fits."""
    word_counts = arrays["statistics.counts"]
    arrays["statistics.discounts"] = np.ones(word_counts.shape, np.float32)

    # `n_topics` has not been checked yet. Broadcasting takes no memory, however large it is.
    n_topics = state["architecture"]["n_topics"]
    no_centroids = np.broadcast_to(np.float32(0), (len(word_counts), n_topics))
    even_size = arrays["statistics.n_documents"] / n_topics
    arrays["profiles.centroids"] = arrays.get("sums.centroids", no_centroids)
    arrays["profiles.sizes"] = np.broadcast_to(even_size, n_topics)
    arrays["profiles.fits"] = np.zeros(_FIT_HISTOGRAMS_SHAPE)


def _convert_format_3(state: Values, arrays: Arrays) -> None:
    """Renumber the record of any edits, and give a young stream its sample of documents."""
    if "edits" in state:
        restore_divided_parts(state, arrays)
    if "opening.labels" in arrays:
        _start_reservoir(arrays)


def _start_reservoir(arrays: Arrays) -> None:
    """Make the first documents, which only a young stream kept, the start of its sample."""
    for name in ("data", "indices", "indptr", "labels", "n_placed"):
        arrays[f"reservoir.{name}"] = arrays.pop(f"opening.{name}")
    n_documents = len(arrays["reservoir.labels"])
    limits = np.iinfo(np.int64)
    rng = np.random.default_rng(0)
    arrays["reservoir.keys"] = rng.integers(limits.min, limits.max, n_documents)
    arrays["reservoir.is_new"] = np.arange(n_documents) >= arrays["reservoir.n_placed"][0]
