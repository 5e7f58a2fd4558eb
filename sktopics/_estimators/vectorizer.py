"""A topic model that starts from text, and so always knows its words."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from sktopics._base.fingerprint import fingerprint
from sktopics._base.texts import refuse_one_string
from sktopics._estimators.new_words import can_grow, with_words_of
from sktopics._estimators.unknown_words import vectorize
from sktopics._estimators.wrappers import split_model
from sktopics._fit.spec import changed_midway
from sktopics._words.scripts import word_pattern
from sktopics.embeddings._documents import check_encoder, encode_documents


def _model_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "model_", self.model), method))


class TopicVectorizer(TransformerMixin, BaseEstimator):
    """Turn texts into topic proportions, and hand the model the vectorizer's words.

    A pipeline passes no words between its steps, and the vocabulary changes with each fold and
    each `min_df`. Use this wherever the model needs them: for `WordVectors` or `seed_words`.

    Parameters
    ----------
    model : estimator
        A topic model. It is cloned. If it has ``warm_start=True``, a second `fit` goes on from
        the first, with the first one's vocabulary.
    vectorizer : estimator, default=None
        Turns texts into counts. It is cloned. None is a ``CountVectorizer`` that does not cut
        words at vowel signs and other combining marks. A search can set its parameters all the
        same, as in ``vectorizer__min_df``. To keep one that is already fitted, wrap it in
        :class:`~sklearn.frozen.FrozenEstimator`.
    encoder : str or object, default=None
        A sentence encoder that teaches the fit, and is not needed afterwards: the name of a
        sentence-transformers model, or anything with an `encode` method. Clones share it. Each
        fit encodes up to 20,000 texts, so for a search, or for another limit, call
        :func:`~sktopics.embeddings.encode_documents` once and pass `document_embeddings`.

    Attributes
    ----------
    model_ : estimator
        The fitted model.
    vectorizer_ : estimator
        The fitted vectorizer.
    document_embeddings_ : ndarray of shape (n_documents, n_dimensions)
        What `encoder` gave in the last call, to pass to another fit. It is not saved.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer, TopicVectorizer
    >>> texts = ["cats chase mice", "mice fear cats", "ships sail seas", "seas sink ships"]
    >>> model = S2WTMTransformer(2, seed_words=[["ships"]], random_state=0)
    >>> TopicVectorizer(model).fit(texts).transform(["stormy seas", "grey cats"]).argmax(axis=1)
    array([0, 1])
    """

    model_: Any
    vectorizer_: Any

    def __init__(self, model: Any, vectorizer: Any = None, encoder: Any = None) -> None:
        self.model = model
        self.vectorizer = vectorizer
        self.encoder = encoder

    def set_params(self, **params: Any) -> Self:
        """Set parameters, the default vectorizer's included."""
        nested = any(name.startswith("vectorizer__") for name in params)
        if nested and params.get("vectorizer", self.vectorizer) is None:
            params["vectorizer"] = _default_vectorizer()
        return super().set_params(**params)

    def fit(self, X: Any, y: Any = None, *, document_embeddings: Any = None) -> Self:
        """Learn the vocabulary and the topics from an iterable of texts.

        `y` goes to the model. So do `document_embeddings`, in place of the encoder's.
        """
        self._learn("fit", X, y, document_embeddings)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, *, document_embeddings: Any = None
    ) -> np.ndarray:
        """Fit, and give the texts' topic proportions. The texts are read once."""
        counts, _ = self._learn("fit", X, y, document_embeddings)
        return self._output(counts, X)

    @_model_has("partial_fit")
    def partial_fit(
        self, X: Any, y: Any = None, *, classes: Any = None, document_embeddings: Any = None
    ) -> Self:
        """Make one pass over the texts.

        If this method began the model, each chunk's new words join the end of the vocabulary, as
        far as they are within `min_df` and `max_df` in that chunk. That takes a ``CountVectorizer``
        with no `vocabulary` or `max_features`, such as the default. Otherwise, and after an edit,
        the vocabulary stays as it is.

        `y` and `classes` go to the model, as do its parameters that were set since the last call.
        `document_embeddings` are as in :meth:`fit`.
        """
        options = {} if classes is None else {"classes": classes}
        self._learn("partial_fit", X, y, document_embeddings, **options)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Give the topic proportions of an iterable of texts."""
        return self._output(self._counts(X), X)

    @_model_has("_judge")
    def predict(self, X: Any) -> np.ndarray:
        """Give each text's topic, or -1 if it fits none. Unknown words count against it."""
        return self._labels(*self._vectorize(X))

    @_model_has("_judge")
    def fit_predict(self, X: Any, y: Any = None, *, document_embeddings: Any = None) -> np.ndarray:
        """Fit, and give what :meth:`predict` would. The texts are read once."""
        return self._labels(*self._learn("fit", X, y, document_embeddings))

    @_model_has("_judge")
    def score_samples(self, X: Any) -> np.ndarray:
        """Give the model's measure of how well each text fits, lowered by its unknown words."""
        counts, n_unknown = self._vectorize(X)
        return self.model_._judge(counts, n_unknown, split_model(self).vectorizer)[0]

    @_model_has("inverse_transform")
    def inverse_transform(self, X: Any) -> np.ndarray:
        """Give the word distribution of each row of topic proportions."""
        check_is_fitted(self)
        return self.model_.inverse_transform(X)

    @_model_has("score")
    def score(self, X: Any, y: Any = None) -> float:
        """Give the model's own score on the texts."""
        counts = self._counts(X)
        return self.model_.score(counts)

    def top_words(self, n: int = 10) -> list[list[str]]:
        """List each topic's `n` most probable words."""
        check_is_fitted(self)
        return split_model(self).top_words(n)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Give the model's names for its topics. `input_features` is ignored."""
        check_is_fitted(self)
        return self.model_.get_feature_names_out()

    @property
    def components_(self) -> np.ndarray:
        """The fitted model's topics x words matrix."""
        check_is_fitted(self)
        return self.model_.components_

    @property
    def topic_names_(self) -> list[str | None]:
        """The fitted model's name for each topic, or None."""
        check_is_fitted(self)
        return self.model_.topic_names_

    @property
    def topic_origins_(self) -> list[list[int]]:
        """For each topic, the numbers that its sources had before any edit."""
        check_is_fitted(self)
        return self.model_.topic_origins_

    @property
    def edits_(self) -> list[dict[str, Any]]:
        """Each edit of the fitted model, with the new numbers that each topic became."""
        check_is_fitted(self)
        return self.model_.edits_

    @property
    def vocabulary_(self) -> np.ndarray | None:
        """The word of each column of `components_`, or None if the vectorizer hashes them."""
        check_is_fitted(self)
        return words_of(self.vectorizer_)

    def __sklearn_clone__(self) -> Self:
        bare = copy(self)  # a fit never changes the encoder, which may be large
        bare.encoder = None
        return super(TopicVectorizer, bare).__sklearn_clone__().set_params(encoder=self.encoder)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _counts(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.vectorizer_.transform(check_texts(X))

    def _vectorize(self, X: Any) -> tuple[Any, np.ndarray | None]:
        check_is_fitted(self)
        return vectorize(self.vectorizer_, check_texts(X))

    def _labels(self, counts: Any, n_unknown: np.ndarray | None) -> np.ndarray:
        return self.model_._predict(counts, n_unknown, split_model(self).vectorizer)

    def _output(self, counts: Any, X: Any) -> Any:
        """The model sees only counts, so a table of its own would have lost the texts' index."""
        topics = self.model_.transform(counts)
        wanted = vars(self).get("_sklearn_output_config", {}).get("transform")
        wanted = wanted or get_config()["transform_output"]
        as_frame = wanted == "pandas" or isinstance(topics, pd.DataFrame)
        indexed = as_frame and isinstance(X, pd.Series | pd.DataFrame)
        return pd.DataFrame(topics).set_axis(X.index) if indexed else topics

    def _learn(self, method: str, X: Any, y: Any, vectors: Any, **options: Any) -> tuple[Any, Any]:
        encodes = vectors is None and self.encoder is not None
        if encodes or vectors is not None:
            self._check_can_be_taught()
        if encodes:
            check_encoder(self.encoder)
            X = list(check_texts(X))  # they are read twice
        goes_on = method == "partial_fit" or getattr(self.model, "warm_start", False)
        if goes_on and hasattr(self, "model_"):
            changes = self._model_changes()
            model = copy(self.model_).set_params(**changes) if changes else self.model_
            vectorizer = self.vectorizer_
            X = check_texts(X)
            if method == "partial_fit" and can_grow(vectorizer, model):
                X = list(X)
                vectorizer, model = with_words_of(X, vectorizer, model)
            counts, n_unknown = vectorize(vectorizer, X)
        else:
            model = clone(self.model)
            vectorizer = (
                _default_vectorizer() if self.vectorizer is None else clone(self.vectorizer)
            )
            counts, n_unknown = vectorize(vectorizer, check_texts(X), fit=True)
            if has_fit_parameter(model, "vocabulary"):
                options["vocabulary"] = words_of(vectorizer)
        if has_fit_parameter(model, "n_unknown"):
            options["n_unknown"] = n_unknown
        if encodes:
            device = getattr(model, "device", "auto")
            vectors = encode_documents(readable(vectorizer, X), self.encoder, device=device)
        if vectors is not None:
            options["document_embeddings"] = vectors
        getattr(model, method)(counts, y, **options)
        self.__dict__.pop("document_embeddings_", None)
        if encodes:
            self.document_embeddings_ = vectors
        self.model_, self.vectorizer_ = model, vectorizer
        self._note_parameters()
        return counts, n_unknown

    def _check_can_be_taught(self) -> None:
        if not has_fit_parameter(self.model, "document_embeddings"):
            raise TypeError(
                f"A {type(self.model).__name__} cannot learn from an encoder or embeddings. Use "
                "an S2WTMTransformer or an NSTMTransformer, or leave them out."
            )

    def _note_parameters(self) -> None:
        self._noted = self.get_params()

    def _model_changes(self) -> dict[str, Any]:
        """Only what was set since the last call, for `model_` may have been set directly."""
        changes = {}
        for name, value in self.get_params().items():
            if name.partition("__")[0] == "encoder":  # nothing of an earlier one is kept
                continue
            old = self._noted.get(name)
            if value is old or (np.isscalar(value) and np.isscalar(old) and value == old):
                continue
            if name.startswith("model__"):
                changes[name.removeprefix("model__")] = value
            elif type(value) is not type(old) or (
                name != "model" and fingerprint([value]) != fingerprint([old])
            ):
                raise changed_midway(name, old, value)
        return changes


def _default_vectorizer() -> CountVectorizer:
    return CountVectorizer(token_pattern=word_pattern(2))


def readable(vectorizer: Any, documents: list[Any]) -> list[Any]:
    """The texts that the vectorizer reads, without the markup and boilerplate that it drops."""
    if getattr(vectorizer, "input", None) == "file":
        for file in documents:
            file.seek(0)
    for step in (getattr(vectorizer, "decode", None), _cleaner(vectorizer)):
        documents = list(map(step, documents)) if step else documents
    return documents


def _cleaner(vectorizer: Any) -> Any:
    return getattr(getattr(vectorizer, "analyzer", None), "clean", None)


def words_of(vectorizer: Any) -> np.ndarray | None:
    named = hasattr(vectorizer, "get_feature_names_out")
    return vectorizer.get_feature_names_out() if named else None


def check_texts(X: Any, owner: str = "TopicVectorizer") -> Any:
    refuse_one_string(X)
    # Iterating over a table would give its column names, which would pass for documents.
    shape: Any = getattr(X, "shape", ())
    if len(shape) == 2:
        X = np.asarray(X) if shape[1] == 1 and not issparse(X) else None
        if X is None or X.dtype.kind not in "OSUT":
            raise ValueError(
                f"{owner} takes one column of texts, but X has shape {shape}. Select the "
                "text column, or pass counts straight to the model."
            )
        X = X[:, 0]
    if isinstance(X, list | tuple) or shape:
        for position, text in enumerate(X):
            if text is None or text is pd.NA or isinstance(text, float):
                raise ValueError(
                    f"Document {position} is {text!r}, not text. Replace missing texts with ''."
                )
    return X
