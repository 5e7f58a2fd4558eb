"""Bring the topic models of an earlier file format up to the current one."""

from typing import Any

import numpy as np

Values = dict[str, Any]


def upgrade_parameters(version: int, parameters: Values) -> None:
    """Turn off what a model was trained without, where today's defaults would turn it on."""
    if version < 2:
        # Such a stream was guided by the readout's centroids, which targets now stand in for.
        guided = (parameters.get("init"), parameters.get("readout")) == ("clusters", "documents")
        parameters["target_weight"] = 2.0 if guided else 0.0
        parameters |= {"joined_share": 0.0, "rate_schedule": "constant"}
        parameters |= {"clusters_per_topic": 1, "max_copies": None}


def upgrade_state(version: int, name: str, state: Values, arrays: dict[str, np.ndarray]) -> None:
    if version < 2:
        sizes = state["architecture"]
        if name == "S2WTMTransformer":
            sizes["latent_size"] = max(sizes["n_topics"], 2)
        if "sums.centroids" in arrays:
            arrays["tally"] = _tally(arrays)


def _tally(arrays: dict[str, np.ndarray]) -> np.ndarray:
    """The centroids are sums of tf-idf too. A topic's documents follow from its share of them."""
    words = arrays["sums.centroids"]
    classes = np.zeros((len(arrays.get("network.classifier.bias", ())), words.shape[1]))
    documents = arrays["statistics.n_documents"] * words.sum(axis=0) / max(words.sum(), 1e-30)
    return np.vstack([words, classes, documents], dtype=np.float32)
