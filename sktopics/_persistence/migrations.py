"""Bring the topic models of an earlier file format up to the current one."""

from typing import Any

import numpy as np

from sktopics._persistence.edit_migration import restore_divided_parts

Values = dict[str, Any]


def upgrade_parameters(version: int, parameters: Values) -> None:
    """Turn off what a model was trained without, where today's defaults would turn it on."""
    if version < 2:
        # Such a stream was guided by the readout's centroids, which targets now stand in for.
        guided = (parameters.get("init"), parameters.get("readout")) == ("clusters", "documents")
        parameters["target_weight"] = 2.0 if guided else 0.0
        parameters |= {"joined_share": 0.0, "rate_schedule": "constant"}
        parameters |= {"clusters_per_topic": 1, "max_copies": None}
    if version < 3:
        parameters |= {"discount_echoes": False, "outlier_share": 0.0}


def upgrade_state(version: int, name: str, state: Values, arrays: dict[str, np.ndarray]) -> None:
    if version < 2:
        sizes = state["architecture"]
        if name == "S2WTMTransformer":
            sizes["latent_size"] = max(sizes["n_topics"], 2)
        if "sums.centroids" in arrays:
            arrays["tally"] = _tally(arrays)
    if version < 3:
        arrays["statistics.discounts"] = np.ones(arrays["statistics.counts"].shape, np.float32)
        arrays |= _profiles(state["architecture"]["n_topics"], arrays)
    if version < 4 and "edits" in state:
        restore_divided_parts(state, arrays)
    if version < 4 and "opening.labels" in arrays:
        _opening_as_reservoir(arrays)


def _opening_as_reservoir(arrays: dict[str, np.ndarray]) -> None:
    """The first documents, which only a young stream kept, become the start of its sample."""
    for name in ("data", "indices", "indptr", "labels", "n_placed"):
        arrays[f"reservoir.{name}"] = arrays.pop(f"opening.{name}")
    n_documents = len(arrays["reservoir.labels"])
    limits = np.iinfo(np.int64)
    arrays["reservoir.keys"] = np.random.default_rng(0).integers(
        limits.min, limits.max, n_documents
    )
    arrays["reservoir.is_new"] = np.arange(n_documents) >= arrays["reservoir.n_placed"][0]


def _tally(arrays: dict[str, np.ndarray]) -> np.ndarray:
    """The centroids are sums of tf-idf too. A topic's documents follow from its share of them."""
    words = arrays["sums.centroids"]
    classes = np.zeros((len(arrays.get("network.classifier.bias", ())), words.shape[1]))
    documents = arrays["statistics.n_documents"] * words.sum(axis=0) / max(words.sum(), 1e-30)
    return np.vstack([words, classes, documents], dtype=np.float32)


def _profiles(n_topics: int, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Topics of even size, and no fits. Nothing is allocated, as `n_topics` is not yet checked."""
    none = np.broadcast_to(np.float32(0), (len(arrays["statistics.counts"]), n_topics))
    return {
        "profiles.centroids": arrays.get("sums.centroids", none),
        "profiles.sizes": np.broadcast_to(arrays["statistics.n_documents"] / n_topics, n_topics),
        "profiles.fits": np.zeros((2, 600)),
    }
