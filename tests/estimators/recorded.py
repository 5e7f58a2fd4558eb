"""Fits whose outputs are on record, so that a change of structure can show that it changed nothing.

    python -m tests.estimators.recorded

records the cases that recorded.npz lacks. To change a result on purpose, pin the case's earlier
settings here, and add a case for the new ones.
"""

import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import torch

import sktopics
from tests.planted import blocks, words

RECORD = Path(__file__).with_suffix(".npz")
X, y = blocks(240, width=12, length=12, noise=0.3)
WORDS = words(width=12)
PARTLY = np.where(np.arange(240) < 80, y, -1)
VECTORS = np.repeat(np.eye(4, 6), 12, axis=0) + np.random.default_rng(0).normal(0, 0.2, (48, 6))
VECTORS[::7] = 0

SHARED = {
    "seed0": {},
    "seed1": {"random_state": 1},
    "auto": {"random_state": 2, "max_iter": 40, "batch_size": 256},
    "random": {"init": "random", "readout": "decoder"},
    "plain": {"weighting": "counts", "link": "softmax", "background": False, "word_dropout": 0.0},
    "sampled": {"n_sampled_words": 8, "lazy_updates": False, "weighting": "tfidf"},
    "seeded": {"seed_words": [["b2w0", "b2w3"], ["b0w1"]]},
    "labelled": {"label_weight": 1.0},
    "warm": {"warm_start": True},
}
OWN = {
    "s2wtm": {
        "published": {"n_projections": 16, "encoder_sizes": (16, 16), "decoder_size": 16},
        "dirichlet": {"prior": "dirichlet", "theta_dropout": 0.1},
        "uniform": {"prior": "uniform", "n_components": 2},
    },
    "nstm": {
        "published": {"embeddings": VECTORS, "hidden_size": 16},
        "vectors": {"embeddings": VECTORS, "batch_norm": True},
        "softmax": {"sinkhorn_target": "softmax", "n_background_words": 8},
    },
}
# The cases above, but for the published ones, have the first release's defaults.
FIRST = {"target_weight": 0, "rate_schedule": "constant", "clusters_per_topic": 1}
FIRST |= {"max_copies": None, "word_dropout": 0.5}
FIRST_OWN = {"s2wtm": {"learning_rate": 0.003}, "nstm": {"learning_rate": 0.002, "dropout": 0.3}}
TAUGHT = {
    "taught": {"max_iter": "auto", "batch_size": "auto"},
    "taught_counts": {"weighting": "counts", "readout": "decoder"},
    "taught_guided": {"seed_words": [["b2w0"]], "label_weight": 1.0},
    "taught_stream": {},
    "taught_headings": {},
    "taught_rounds": {},
}
CASES = [f"{name}-{case}" for name in OWN for case in {**SHARED, **OWN[name], **TAUGHT}]


def signed_eigh(matrix, eigh=torch.linalg.eigh):
    """An eigenvector's sign depends on the processor, and would act like another seed."""
    values, vectors = eigh(matrix)
    return values, vectors * vectors.gather(0, vectors.abs().argmax(dim=0)[None]).sign()


@mock.patch("torch.linalg.eigh", signed_eigh)
def outputs(key):
    name, case = key.split("-")
    params = {} if case in TAUGHT else FIRST | FIRST_OWN[name]
    if case != "taught_headings":
        params |= {"readout": "documents", "discount_echoes": False}
    if name == "nstm" and case != "taught_rounds":
        params |= {"sinkhorn_max_iter": 1000}
    if case == "published":
        params = sktopics.published_params(name)
    params |= {"n_components": 4, "max_iter": 3, "batch_size": 60, "random_state": 0}
    params |= {**SHARED, **OWN[name], **TAUGHT}[case]
    model = getattr(sktopics, f"{name.upper()}Transformer")(**params, device="cpu")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some topics repeat")
        if case == "taught_stream":  # the second chunk places the topics afresh
            for rows in np.split(np.arange(240), [32, 120, 121, 180]):
                model.partial_fit(X[rows])
        else:
            for _ in range(2 if case == "warm" else 1):
                model.fit(X, PARTLY, vocabulary=WORDS)
    return np.concatenate([model.transform(X[:16]), model.components_.T])


if __name__ == "__main__":
    known = dict(np.load(RECORD)) if RECORD.exists() else {}
    np.savez_compressed(RECORD, **{k: known[k] if k in known else outputs(k) for k in CASES})
