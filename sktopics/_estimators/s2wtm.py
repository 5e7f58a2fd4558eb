"""The S2WTM estimator."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, ClassVar

import numpy as np
from torch.nn import functional as F

from sktopics._estimators import parameters as rules
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.docstrings import with_shared_sections
from sktopics._nn.s2wtm import S2WTMNetwork, S2WTMSettings

_TWO_SIZES = rules.Rule(
    "two integers above 0",
    lambda v: isinstance(v, list | tuple) and len(v) == 2 and all(map(rules.COUNT.accepts, v)),
)


@with_shared_sections
class S2WTMTransformer(BaseTopicModel):
    """Spherical sliced-Wasserstein topic model.

    An autoencoder places each document on the unit sphere, and reads its topic proportions
    from that point. A spherical sliced-Wasserstein distance draws each batch of points toward a
    prior. The model is that of Adhya and Sanyal (2025, arXiv:2507.12451). The defaults depart
    from the paper's set-up, which :func:`published_params` gives.

    Parameters
    ----------
    n_components : int, default=10
        Number of topics.
    prior : {"mixture", "vmf", "uniform", "dirichlet"}, default="mixture"
        The law that the points are drawn toward: von Mises-Fisher bumps at both ends of every
        axis, one bump on the first axis, or the whole sphere. "dirichlet" is the Euclidean
        variant, with unnormalised points and the ordinary sliced distance.
    concentration : float or "auto", default="auto"
        The paper's kappa, 10 by default, or the Dirichlet's alpha, 0.1 by default.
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

    _network_class = S2WTMNetwork
    _settings_class = S2WTMSettings
    _structure = ("prior", "concentration", "encoder_sizes", "decoder_size")
    _width_parameters = "encoder_sizes and decoder_size"
    _rules: ClassVar[dict[str, rules.Rule]] = {
        "prior": rules.one_of("mixture", "vmf", "uniform", "dirichlet"),
        "concentration": rules.POSITIVE | rules.AUTO,
        "n_projections": rules.COUNT,
        "encoder_sizes": _TWO_SIZES | rules.AUTO,
        "decoder_size": rules.COUNT | rules.AUTO,
        "theta_dropout": rules.RATE,
    }

    def __init__(
        self,
        n_components: int = 10,
        *,
        prior: str = "mixture",
        concentration: float | str = "auto",
        n_projections: int = 32,
        encoder_sizes: tuple[int, int] | str = "auto",
        decoder_size: int | str = "auto",
        theta_dropout: float = 0.0,
        max_iter: int | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: float = 0.003,
        dropout: float = 0.05,
        word_dropout: float = 0.5,
        transport_weight: float = 5.0,
        weighting: str = "log-tfidf",
        link: str = "softplus",
        init: str = "clusters",
        background: bool = True,
        readout: str = "documents",
        n_sampled_words: int | None = 2048,
        lazy_updates: bool = True,
        seed_words: Sequence[Sequence[str]] | None = None,
        label_weight: float = 0.0,
        device: str = "auto",
        distributed: bool = False,
        checkpoint: str | PathLike[str] | None = None,
        checkpoint_every: int = 200,
        callbacks: Sequence[Any] | None = None,
        warm_start: bool = False,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.prior = prior
        self.concentration = concentration
        self.n_projections = n_projections
        self.encoder_sizes = encoder_sizes
        self.decoder_size = decoder_size
        self.theta_dropout = theta_dropout
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.dropout = dropout
        self.word_dropout = word_dropout
        self.transport_weight = transport_weight
        self.weighting = weighting
        self.link = link
        self.init = init
        self.background = background
        self.readout = readout
        self.n_sampled_words = n_sampled_words
        self.lazy_updates = lazy_updates
        self.seed_words = seed_words
        self.label_weight = label_weight
        self.device = device
        self.distributed = distributed
        self.checkpoint = checkpoint
        self.checkpoint_every = checkpoint_every
        self.callbacks = callbacks
        self.warm_start = warm_start
        self.verbose = verbose
        self.random_state = random_state

    def embed(self, X: Any, *, normalize: bool = True) -> np.ndarray:
        """Give each document's point on the sphere. Its coordinates are not topics.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts.
        normalize : bool, default=True
            False gives the encoder's raw output, which the paper's classifier used.

        Returns
        -------
        ndarray of shape (n_documents, max(n_components, 2))
        """
        X = self._check_new(X)
        encode = self.net_.module_.encode
        return self._model.apply(lambda x: F.normalize(encode(x)) if normalize else encode(x), X)

    def _architecture(self) -> dict[str, Any]:
        k = self.n_components
        automatic = {
            "concentration": 0.1 if self.prior == "dirichlet" else 10.0,
            "encoder_sizes": [rules.hidden_size(k)] * 2,
            "decoder_size": min(max(32, 2 * k), max(128, k)),
        }
        return self._with_automatic(automatic)
