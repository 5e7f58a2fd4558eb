"""Define the estimator of the neural Sinkhorn topic model, and its paper's set-up."""

from typing import Any

from sktopics._base.checks import AUTO, COUNT, FLAG, NONE, POSITIVE, WEIGHT, one_of
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.inputs import word_vectors
from sktopics._estimators.parameters import parameter, parameterised
from sktopics._estimators.rules import VECTORS
from sktopics._fit.networks.nstm import NSTMNetwork
from sktopics._fit.spec import LOSS, WEIGHTS

# The published settings. Where the paper and its authors' code differ, these follow the code.
_PUBLISHED = {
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


@parameterised
class NSTMTransformer(BaseTopicModel):
    """Neural Sinkhorn topic model.

    Topics are vectors in the space of word vectors. An encoder gives each document's topic
    proportions, and training makes it cheap to carry them to the document's words, at a cost of
    one minus the cosine. The model is that of Zhao, Phung, Huynh, Le and Buntine (2021,
    arXiv:2008.13537). The defaults depart from the paper's set-up, which
    :func:`published_params` gives.

    Parameters
    ----------
    n_components : int or "auto", default=10
        Number of topics. With "auto", `fit` chooses one from 2 to about 140, and sets
        `n_components_`. A stream cannot begin with "auto", but may go on from such a fit.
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
    sinkhorn_max_iter : int, default=12
        Largest number of Sinkhorn rounds for a document. So few give a rough plan, which trains
        as well as the paper's 1,000. With over 20, a GPU waits for the host in every step.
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

    _network = NSTMNetwork

    embeddings: Any = parameter(VECTORS | NONE, WEIGHTS, default=None, lookup=word_vectors)
    train_embeddings: bool | str = parameter(FLAG | AUTO, WEIGHTS, default="auto")
    hidden_size: int | str = parameter(COUNT | AUTO, WEIGHTS, default="auto")
    batch_norm: bool = parameter(FLAG, WEIGHTS, default=False)
    cosine_scale: float | str = parameter(POSITIVE | AUTO, WEIGHTS, default="auto")
    likelihood_weight: float = parameter(WEIGHT, LOSS, default=0.5)
    sinkhorn_alpha: float = parameter(POSITIVE, LOSS, default=20.0)
    sinkhorn_max_iter: int = parameter(COUNT, LOSS, default=12)
    sinkhorn_tol: float = parameter(WEIGHT, LOSS, default=0.005)
    sinkhorn_target: str = parameter(one_of("frequency", "softmax"), LOSS, default="frequency")
    n_background_words: int | None = parameter(COUNT | NONE, LOSS, default=256)

    @classmethod
    def _published(cls, corpus: str | None) -> dict[str, Any]:
        """Return the paper's settings, which are the same for all corpora."""
        return super()._published(corpus) | _PUBLISHED
