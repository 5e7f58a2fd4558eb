"""The NSTM estimator."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.validation import check_array

from sktopics._corpus.start import Start
from sktopics._corpus.statistics import Total
from sktopics._corpus.vectors import derive_vectors, place_words
from sktopics._estimators import parameters as rules
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.docstrings import with_shared_sections
from sktopics._estimators.inputs import needs_vocabulary
from sktopics._estimators.model import Model
from sktopics._nn.nstm import NSTMNetwork, NSTMSettings
from sktopics.embeddings import WordVectors

_VECTORS = rules.Rule(
    "an array with one row for each column of X, WordVectors (see WordVectors.from_file)",
    lambda v: isinstance(v, WordVectors | list) or hasattr(v, "__array__"),
)


@with_shared_sections
class NSTMTransformer(BaseTopicModel):
    """Neural Sinkhorn topic model.

    Topics are vectors in the space of word vectors. An encoder gives each document's topic
    proportions, and training makes it cheap to carry them to the document's words, at a cost of
    one minus the cosine. The model is that of Zhao, Phung, Huynh, Le and Buntine (2021,
    arXiv:2008.13537). The defaults depart from the paper's set-up, which
    :func:`published_params` gives.

    Parameters
    ----------
    n_components : int, default=10
        Number of topics.
    embeddings : array-like of shape (n_words, size) or WordVectors, default=None
        Word vectors. None derives them from the training counts, with four dimensions for each
        topic: at most 100, or 48 beyond 50,000 words. `WordVectors` are looked up by word, and so
        need `vocabulary` or :class:`TopicVectorizer`. A word that they lack, or a row of zeros,
        is placed among the words that it occurs with.
    train_embeddings : bool or "auto", default="auto"
        Whether training moves the word vectors. "auto" moves only derived ones.
    hidden_size : int or "auto", default="auto"
        Width of the encoder's hidden layer. "auto" is twice `n_components`, at least 128, and
        beyond 64 topics `n_components` plus 64.
    batch_norm : bool, default=False
        Whether to normalise the topic logits over each batch.
    cosine_scale : float or "auto", default="auto"
        Multiplies the cosines in the likelihood, whose softmax is nearly flat at 1. Larger values
        give more even proportions. "auto" is 0.75 for each topic, and at most 5.
    likelihood_weight : float, default=0.5
        The paper's epsilon, the weight of the likelihood beside the Sinkhorn term.
    sinkhorn_alpha : float, default=20.0
        Inverse of the entropic regularisation. Values above 25 cost more time.
    sinkhorn_max_iter : int, default=1000
        Largest number of Sinkhorn rounds for a document.
    sinkhorn_tol : float, default=0.005
        A document's rounds stop when the L1 error of its marginals is below this.
    sinkhorn_target : {"frequency", "softmax"}, default="frequency"
        Where topics are carried: to the document's weights divided by their sum, as in the
        paper, or to their softmax over the whole vocabulary, as in its authors' code.
    n_background_words : int or None, default=256
        With the softmax target, this many random words stand for its flat part. None is exact,
        and much slower.
    transport_weight : float, default=1.0
        Weight of the Sinkhorn term. 0 drops it.
    $parameters

    Attributes
    ----------
    topic_embeddings_ : ndarray of shape (n_components, size)
        The topics' vectors.
    word_embeddings_ : ndarray of shape (n_words, size)
        The words' vectors. A word that has no given vector and was never seen has zeros.
    missing_embeddings_share_ : float
        Share of the columns for which `embeddings` held no vector.
    $attributes

    Examples
    --------
    >>> from sktopics import NSTMTransformer, TopicVectorizer
    >>> texts = ["cats chase mice", "mice fear cats", "ships sail seas", "seas sink ships"]
    >>> topics = TopicVectorizer(NSTMTransformer(2, random_state=0)).fit(texts)
    >>> sorted(sorted(words) for words in topics.top_words(2))
    [['cats', 'mice'], ['seas', 'ships']]
    """

    _network_class = NSTMNetwork
    _settings_class = NSTMSettings
    _structure = ("train_embeddings", "hidden_size", "batch_norm", "cosine_scale")
    _width_parameters = "hidden_size"
    _rules: ClassVar[dict[str, rules.Rule]] = {
        "embeddings": _VECTORS | rules.NONE,
        "train_embeddings": rules.FLAG | rules.AUTO,
        "hidden_size": rules.COUNT | rules.AUTO,
        "batch_norm": rules.FLAG,
        "cosine_scale": rules.POSITIVE | rules.AUTO,
        "likelihood_weight": rules.WEIGHT,
        "sinkhorn_alpha": rules.POSITIVE,
        "sinkhorn_max_iter": rules.COUNT,
        "sinkhorn_tol": rules.WEIGHT,
        "sinkhorn_target": rules.one_of("frequency", "softmax"),
        "n_background_words": rules.COUNT | rules.NONE,
    }

    def __init__(
        self,
        n_components: int = 10,
        *,
        embeddings: Any = None,
        train_embeddings: bool | str = "auto",
        hidden_size: int | str = "auto",
        batch_norm: bool = False,
        cosine_scale: float | str = "auto",
        likelihood_weight: float = 0.5,
        sinkhorn_alpha: float = 20.0,
        sinkhorn_max_iter: int = 1000,
        sinkhorn_tol: float = 0.005,
        sinkhorn_target: str = "frequency",
        n_background_words: int | None = 256,
        max_iter: int | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: float = 0.002,
        dropout: float = 0.3,
        word_dropout: float = 0.5,
        transport_weight: float = 1.0,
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
        self.embeddings = embeddings
        self.train_embeddings = train_embeddings
        self.hidden_size = hidden_size
        self.batch_norm = batch_norm
        self.cosine_scale = cosine_scale
        self.likelihood_weight = likelihood_weight
        self.sinkhorn_alpha = sinkhorn_alpha
        self.sinkhorn_max_iter = sinkhorn_max_iter
        self.sinkhorn_tol = sinkhorn_tol
        self.sinkhorn_target = sinkhorn_target
        self.n_background_words = n_background_words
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

    def _architecture(self) -> dict[str, Any]:
        k = self.n_components
        automatic = {
            "train_embeddings": self.embeddings is None,
            "hidden_size": rules.hidden_size(k),
            "cosine_scale": min(0.75 * k, 5.0),
        }
        given = self._given_vectors()
        widest = 100 if self.n_features_in_ <= 50_000 else 48  # a step's cost follows the width
        size = min(max(16, 4 * k), widest) if given is None else given.shape[1]
        return {**self._with_automatic(automatic), "embedding_size": size}

    def _given_vectors(self) -> np.ndarray | None:
        if self.embeddings is None:
            return None
        if isinstance(self.embeddings, WordVectors):
            if self.vocabulary_ is None:
                raise ValueError(needs_vocabulary("embeddings=WordVectors(...)"))
            return self.embeddings.lookup(self.vocabulary_)[0]
        vectors = check_array(self.embeddings, dtype=np.float32, input_name="embeddings")
        if len(vectors) != self.n_features_in_:
            raise ValueError(
                f"embeddings has {len(vectors)} rows, but X has {self.n_features_in_} columns. "
                "Give one row for each column, or use WordVectors inside TopicVectorizer."
            )
        return vectors

    def _set_up(self, network: NSTMNetwork, start: Start) -> None:
        table = network.word_vectors.detach()
        given = self._given_vectors()
        if given is None:
            table.copy_(derive_vectors(start.spectrum, *table.shape, start.generator))  # type: ignore[call-arg]
            self.missing_embeddings_share_ = 0.0
            return
        self.missing_embeddings_share_ = share = float(np.mean(~given.any(axis=1)))
        advice = "Check the words' case and language, or set embeddings=None to derive vectors."
        if share == 1:
            raise ValueError(
                f"embeddings has a vector for none of the {len(given)} words. {advice}"
            )
        if share > 0.5:
            warnings.warn(
                f"embeddings is missing {share:.0%} of the words. Their vectors are filled in from "
                f"the words that they occur with. {advice}",
                stacklevel=2,
            )
        table.numpy()[:] = given

    def _place_new_words(self, model: Model, X: csr_array, total: Total) -> None:
        vectors = model.net.module_.word_vectors.detach().numpy()
        new = np.flatnonzero(model.statistics.seen & ~vectors.any(axis=1))
        if len(new):
            rng = np.random.default_rng([model.net.seed, 4, model.net.n_steps])
            vectors[new] = place_words(
                model.statistics.weigh(X, "log-tfidf"), vectors, new, rng, total
            )

    def _publish(self) -> None:
        super()._publish()
        self.topic_embeddings_ = self.net_.module_.topic_vectors.detach().numpy().copy()
        self.word_embeddings_ = self.net_.module_.word_vectors.detach().numpy().copy()

    def _identity(self) -> dict[str, Any]:
        return {**super()._identity(), "embeddings": self._given_vectors()}
