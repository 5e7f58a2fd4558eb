"""The two papers' set-ups, as keyword arguments."""

from typing import Any

_NO_DEPARTURES = {
    "learning_rate": 0.001,
    "word_dropout": 0.0,
    "link": "softmax",
    "init": "random",
    "background": False,
    "readout": "decoder",
    "n_sampled_words": None,
    "lazy_updates": False,
}
_S2WTM = {
    "max_iter": 100,
    "weighting": "tfidf",
    "encoder_sizes": (1024, 512),
    "decoder_size": 512,
}
_S2WTM_TUNED = (
    "n_components",
    "n_projections",
    "prior",
    "batch_size",
    "dropout",
    "transport_weight",
)
_S2WTM_CORPORA = {
    "20ng": (20, 4000, "vmf", 1024, 0.5, 8.526),
    "bbc": (5, 8000, "vmf", 256, 0.05, 5.567),
    "m10": (10, 2000, "uniform", 64, 0.5, 7.065),
    "search_snippets": (8, 1000, "mixture", 128, 0.5, 3.838),
    "pascal": (20, 500, "mixture", 64, 0.5, 0.879),
    "biomedical": (20, 1000, "uniform", 1024, 0.5, 3.701),
    "dblp": (4, 1000, "uniform", 512, 0.2, 7.018),
}
_NSTM = {
    "n_components": 100,
    "max_iter": 50,
    "batch_size": 200,
    "dropout": 0.25,
    "weighting": "counts",
    "hidden_size": 200,
    "batch_norm": True,
    "train_embeddings": False,
    "cosine_scale": 1.0,
    "transport_weight": 1.0,
    "likelihood_weight": 0.07,
    "sinkhorn_alpha": 20.0,
    "sinkhorn_max_iter": 1000,
    "sinkhorn_tol": 0.005,
    "sinkhorn_target": "softmax",
    "n_background_words": None,
}


def published_params(model: str, corpus: str | None = None) -> dict[str, Any]:
    """Give the keyword arguments of a paper's set-up, with every departure turned off.

    Where a paper and its authors' code differ, these follow the code. They take minutes where
    the defaults take seconds, and vary more from seed to seed.

    Parameters
    ----------
    model : {"s2wtm", "nstm"}
        For NSTM, add the 50-dimensional GloVe vectors as `embeddings` yourself.
    corpus : str, default=None
        S2WTM was tuned for each of "20ng", "bbc", "m10", "search_snippets", "pascal",
        "biomedical" and "dblp". None gives the set-up for "20ng", as does "20ng_rebuilt". NSTM
        has one set-up for all corpora.

    Returns
    -------
    dict
        Arguments for the model's constructor, `n_components` among them.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer, published_params
    >>> S2WTMTransformer(**published_params("s2wtm", "bbc")).n_projections
    8000
    """
    if model == "nstm":
        return {**_NO_DEPARTURES, **_NSTM}
    if model != "s2wtm":
        raise ValueError(f"model must be 's2wtm' or 'nstm', got {model!r}.")
    name = "20ng" if corpus in (None, "20ng_rebuilt") else corpus
    if name not in _S2WTM_CORPORA:
        raise ValueError(f"No set-up is published for {corpus!r}. Choose from {[*_S2WTM_CORPORA]}.")
    tuned = dict(zip(_S2WTM_TUNED, _S2WTM_CORPORA[name], strict=True))
    return {**_NO_DEPARTURES, **_S2WTM, **tuned, "theta_dropout": tuned["dropout"]}
