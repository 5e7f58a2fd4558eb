"""The registry of models. Each model is an estimator, a network, and one line of `MODELS`.

The package's names, the command line and `sktopics.load` all follow the registry. It holds
strings, so that reading it does not import torch.
"""

from pkgutil import resolve_name
from typing import Any

MODELS = {
    "s2wtm": "sktopics._estimators.s2wtm:S2WTMTransformer",
    "nstm": "sktopics._estimators.nstm:NSTMTransformer",
}


def model_homes() -> dict[str, str]:
    """Return "module:class" for each model, by the name of its class."""
    return {home.partition(":")[2]: home for home in MODELS.values()}


def model_class(model: str) -> Any:
    """Return the estimator class of the model with this short name, such as "nstm"."""
    from sktopics._base.checks import one_of  # It imports NumPy, for which --help should not wait.

    one_of(*MODELS).check(model, "model")
    return resolve_name(MODELS[model])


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
    return model_class(model)._published(corpus)
