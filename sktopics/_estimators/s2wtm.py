"""Define the estimator of the spherical sliced-Wasserstein topic model, and its paper's set-ups."""

from typing import Any, NamedTuple, cast

import numpy as np
from torch.nn import functional as F

from sktopics._base.checks import AUTO, COUNT, POSITIVE, RATE, Rule, one_of, whole_number
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.parameters import parameter, parameterised
from sktopics._fit.networks.s2wtm import S2WTMNetwork
from sktopics._fit.spec import LOSS, WEIGHTS


def _is_two_sizes(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(COUNT.accepts, value))


_TWO_SIZES = Rule("two integers above 0", _is_two_sizes)
_PRIORS = one_of("mixture", "vmf", "uniform", "dirichlet")

# The published settings that are the same for all corpora.
_PUBLISHED = {
    "max_iter": 100,
    "weighting": "tfidf",
    "encoder_sizes": (1024, 512),
    "decoder_size": 512,
    "latent_size": "auto",
}


class _TunedSettings(NamedTuple):
    """The published settings that the authors tuned for each corpus."""

    n_components: int
    n_projections: int
    prior: str
    batch_size: int
    dropout: float
    transport_weight: float


_TUNED = {
    "20ng": _TunedSettings(20, 4000, "vmf", 1024, 0.5, 8.526),
    "bbc": _TunedSettings(5, 8000, "vmf", 256, 0.05, 5.567),
    "m10": _TunedSettings(10, 2000, "uniform", 64, 0.5, 7.065),
    "search_snippets": _TunedSettings(8, 1000, "mixture", 128, 0.5, 3.838),
    "pascal": _TunedSettings(20, 500, "mixture", 64, 0.5, 0.879),
    "biomedical": _TunedSettings(20, 1000, "uniform", 1024, 0.5, 3.701),
    "dblp": _TunedSettings(4, 1000, "uniform", 512, 0.2, 7.018),
}


@parameterised
class S2WTMTransformer(BaseTopicModel):
    """Spherical sliced-Wasserstein topic model.

    An autoencoder places each document on the unit sphere, and reads its topic proportions
    from that point. A spherical sliced-Wasserstein distance draws each batch of points toward a
    prior. The model is that of Adhya and Sanyal (2025, arXiv:2507.12451). The defaults depart
    from the paper's set-up, which :func:`published_params` gives.

    Parameters
    ----------
    n_components : int or "auto", default=10
        Number of topics. With "auto", `fit` chooses one from 2 to about 140, and sets
        `n_components_`. A stream cannot begin with "auto", but may go on from such a fit.
    prior : {"mixture", "vmf", "uniform", "dirichlet"}, default="mixture"
        The law that the points are drawn toward: von Mises-Fisher bumps at both ends of every
        axis, one bump on the first axis, or the whole sphere. "dirichlet" is the Euclidean
        variant, with unnormalised points and the ordinary sliced distance.
    concentration : float or "auto", default="auto"
        The paper's kappa, 10 by default, or the Dirichlet's alpha, 0.1 by default.
    latent_size : int or "auto", default="auto"
        Dimensions of the sphere on which :meth:`embed` places documents. "auto" is the paper's
        `n_components`, and at least 2. With more, such as 64, the points also tell apart
        documents of one topic, which finds better neighbours.
    n_projections : int, default=32
        Fresh great circles, or lines, for each step's sliced distance.
    encoder_sizes : pair of int or "auto", default="auto"
        Widths of the encoder's hidden layers. "auto" is twice `n_components` for each, at
        least 128, and beyond 64 topics `n_components` plus 64.
    decoder_size : int or "auto", default="auto"
        Width of the decoder's hidden layer. "auto" is twice `n_components`, at least 32, and
        beyond 64 topics the larger of 128 and `n_components`.
    theta_dropout : float, default=0.0
        Dropout on the topic logits.
    transport_weight : float, default=5.0
        The paper's lambda, the weight of the sliced distance. 0 drops the term.
    $parameters

    Attributes
    ----------
    $attributes

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sktopics import S2WTMTransformer
    >>> texts = ["cats chase mice", "mice fear cats", "ships sail seas", "seas sink ships"]
    >>> vectorizer = CountVectorizer()
    >>> X = vectorizer.fit_transform(texts)
    >>> model = S2WTMTransformer(2, random_state=0).fit(X, vocabulary=vectorizer.vocabulary_)
    >>> sorted(sorted(words) for words in model.top_words(2))
    [['cats', 'mice'], ['seas', 'ships']]
    >>> model.transform(X).shape
    (4, 2)
    """

    _network = S2WTMNetwork

    prior: str = parameter(_PRIORS, WEIGHTS, default="mixture")
    concentration: float | str = parameter(POSITIVE | AUTO, WEIGHTS, default="auto")
    latent_size: int | str = parameter(whole_number(2) | AUTO, WEIGHTS, default="auto")
    n_projections: int = parameter(COUNT, LOSS, default=32)
    encoder_sizes: tuple[int, int] | str = parameter(_TWO_SIZES | AUTO, WEIGHTS, default="auto")
    decoder_size: int | str = parameter(COUNT | AUTO, WEIGHTS, default="auto")
    theta_dropout: float = parameter(RATE, LOSS, default=0.0)
    transport_weight: float = 5.0

    def embed(self, X: Any, *, normalize: bool = True) -> np.ndarray:
        """Return each document's point on the sphere. Its coordinates are not topics.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts.
        normalize : bool, default=True
            False gives the encoder's raw output, which the paper's classifier used.

        Returns
        -------
        ndarray of shape (n_documents, latent_size)
            By default that is ``max(n_components, 2)`` columns.
        """
        X = self._check_new(X)
        encode = cast(S2WTMNetwork, self._state.network).encode
        if normalize:
            return self._state.apply(lambda x: F.normalize(encode(x)), X)
        return self._state.apply(encode, X)

    @classmethod
    def _published(cls, corpus: str | None) -> dict[str, Any]:
        """Return the paper's settings for this corpus, or for 20 Newsgroups if it is None."""
        name = "20ng" if corpus in (None, "20ng_rebuilt") else corpus
        if name not in _TUNED:
            raise ValueError(f"No set-up is published for {corpus!r}. Choose from {list(_TUNED)}.")
        tuned = _TUNED[name]
        return {
            **super()._published(corpus),
            **_PUBLISHED,
            **tuned._asdict(),
            "theta_dropout": tuned.dropout,
        }
