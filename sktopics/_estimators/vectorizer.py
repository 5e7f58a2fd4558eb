"""A topic model that starts from text, and so always knows its words."""

from copy import copy, deepcopy
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from sktopics._base.encoders import check_encoder
from sktopics._base.fingerprint import fingerprint
from sktopics._base.texts import as_text_column
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.counting import (
    CountedTexts,
    count_texts,
    fit_vectorizer,
    index_of,
    new_model_for,
    pieces_of,
    seed_words_for,
    with_default_parts,
    words_of,
)
from sktopics._estimators.mentions import find_mentions
from sktopics._estimators.new_words import can_grow, with_words_of
from sktopics._estimators.pooling import PlacedDocuments
from sktopics._estimators.splitting import PASSAGE_WORDS, Splitter
from sktopics._estimators.wrappers import split_model
from sktopics._fit.spec import changed_midway
from sktopics.embeddings import encode_documents
from sktopics.text import TextVectorizer


def _model_has(method: str) -> Any:
    """Make a method available only where the topic model has the named one.

    Only this library's models have `_judge`, which tells whether a document fits any topic.
    """
    return available_if(lambda self: hasattr(getattr(self, "model_", self.model), method))


class TopicVectorizer(TransformerMixin, BaseEstimator):
    """Turn texts into topic proportions. This is the model that ``sktopics fit`` makes.

    It hands the model the vectorizer's words, which a pipeline cannot do, and which `WordVectors`
    and `seed_words` need. The default vectorizer also puts seed words into the forms it counts.

    Parameters
    ----------
    model : estimator
        A topic model. It is cloned. If it has ``warm_start=True``, a second `fit` goes on from
        the first, with the first one's vocabulary.
    vectorizer : estimator, default=None
        Turns texts into counts. It is cloned. None is a :class:`~sktopics.text.TextVectorizer`,
        whose parameters a search can set all the same, as in ``vectorizer__min_df``. To keep one
        that is already fitted, wrap it in :class:`~sklearn.frozen.FrozenEstimator`.
    encoder : str or object, default=None
        A sentence encoder that teaches the fit, and is not needed afterwards: the name of a
        sentence-transformers model, or anything with an `encode` method. Clones share it. Each
        fit encodes up to 20,000 texts, so for a search, or for another limit, call
        :func:`~sktopics.embeddings.encode_documents` once and pass `document_embeddings`.
    split : {"sentences", "passages"} or None, default=None
        Fit the topics on pieces of the texts. "sentences" suits reviews and other feedback on
        several subjects at once: see :meth:`mentions`. "passages" suits long texts. Each method
        still gives one row for each text: the mean of its pieces by their lengths, without any
        that fit no topic.
    passage_words : int, default=200
        With ``split="passages"``, the most words in a passage.

    Attributes
    ----------
    model_ : estimator
        The fitted model.
    vectorizer_ : estimator
        The fitted vectorizer.
    document_embeddings_ : ndarray of shape (n_documents, n_dimensions)
        What `encoder` gave in the last call, to pass to another fit. With `split` it has a row for
        each piece. It is not saved.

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

    def __init__(
        self,
        model: Any,
        vectorizer: Any = None,
        encoder: Any = None,
        *,
        split: str | None = None,
        passage_words: int = PASSAGE_WORDS,
    ) -> None:
        self.model = model
        self.vectorizer = vectorizer
        self.encoder = encoder
        self.split = split
        self.passage_words = passage_words

    def set_params(self, **params: Any) -> Self:
        """Set parameters, the default vectorizer's included."""
        return super().set_params(**with_default_parts(self, params, vectorizer=TextVectorizer))

    @classmethod
    def from_fitted(cls, model: Any) -> Self:
        """Take the vectorizer and the topics out of a fitted classifier, pipeline or search.

        The result has nothing that came after the topics. Training either leaves the other alone.
        """
        parts = split_model(model)
        if len(parts.steps) != 1 or parts.vectorizer is None:
            raise ValueError(
                "That takes a model with a vectorizer, and nothing else, before its topics. Fit a "
                "new TopicVectorizer or TopicClassifier instead."
            )
        text_model = cls(clone(parts.topic_step), clone(parts.vectorizer))
        if parts.splitter is not None:
            text_model.set_params(**asdict(parts.splitter))
        # Our models never change a fitted state in place, so a shallow copy is enough for them.
        duplicate = copy if isinstance(parts.topic_step, BaseTopicModel) else deepcopy
        return text_model._adopt(parts.vectorizer, duplicate(parts.topic_step))

    def prepare(self, X: Any) -> CountedTexts:
        """Do the first half of a fit: learn the texts' words, and count them. Nothing here changes.

        Finding the words is often most of the work. :meth:`fit` and :meth:`fit_transform` take the
        result in place of the texts, and so do the fitted model's tables and report.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        object
            It has the fitted `vectorizer`, the `texts`, any `passages` or sentences, and the
            `counts` of the texts or of those pieces.
        """
        return replace(fit_vectorizer(self, list(_column(X))), index=index_of(X))

    def fit(self, X: Any, y: Any = None, *, document_embeddings: Any = None) -> Self:
        """Learn the vocabulary and the topics from an iterable of texts.

        `y` goes to the model. So do `document_embeddings`, in place of the encoder's. With
        `split`, give an embedding for each piece. Otherwise a passage gets its text's, and a
        sentence only if it is its whole text.
        """
        self._learn("fit", X, y, document_embeddings)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, *, document_embeddings: Any = None
    ) -> np.ndarray:
        """Fit, and give the texts' topic proportions. The texts are read once."""
        counted = self._learn("fit", X, y, document_embeddings)
        return self._as_output(self._proportions(counted), X)

    @_model_has("partial_fit")
    def partial_fit(
        self, X: Any, y: Any = None, *, classes: Any = None, document_embeddings: Any = None
    ) -> Self:
        """Make one pass over the texts.

        If this method began the model, each chunk's new words join the end of the vocabulary, as
        far as they are within `min_df` and `max_df` in that chunk. That takes the default
        vectorizer, or a ``CountVectorizer`` with no `vocabulary` or `max_features`. Otherwise, and
        after an edit, the vocabulary stays as it is.

        `y` and `classes` go to the model, as do its parameters that were set since the last call.
        `document_embeddings` are as in :meth:`fit`.
        """
        options = {} if classes is None else {"classes": classes}
        self._learn("partial_fit", X, y, document_embeddings, **options)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Give the topic proportions of an iterable of texts."""
        check_is_fitted(self)
        if self.split is None:  # The unknown words are not needed, and take time to count.
            proportions = self.model_.transform(self.vectorizer_.transform(_column(X)))
        else:
            proportions = self._proportions(self._count(X))
        return self._as_output(proportions, X)

    @_model_has("_judge")
    def predict(self, X: Any) -> np.ndarray:
        """Give each text's topic, or -1 if it fits none. Unknown words count against it."""
        return self._place(self._count(X)).predictions()

    @_model_has("_judge")
    def fit_predict(self, X: Any, y: Any = None, *, document_embeddings: Any = None) -> np.ndarray:
        """Fit, and give what :meth:`predict` would. The texts are read once."""
        return self._place(self._learn("fit", X, y, document_embeddings)).predictions()

    def mentions(self, X: Any) -> np.ndarray:
        """Say which topics each text brings up: none, one or several.

        With ``split="sentences"``, those are the topics of its sentences, each judged alone.
        Otherwise they are its own topic, and each other for which its words give a fixed amount of
        evidence, however much else it says. A text such as "Thanks." mentions none.

        Parameters
        ----------
        X : iterable of str
            The texts.

        Returns
        -------
        ndarray of bool of shape (n_documents, n_topics)
            The mean of a column is the share of the texts that mention its topic.

        Examples
        --------
        >>> from sktopics import S2WTMTransformer, TopicVectorizer
        >>> texts = ["Cats chase mice. Ships sail seas.", "Seas sink ships. Mice fear cats."]
        >>> topics = S2WTMTransformer(2, seed_words=[["ships"]], random_state=0)
        >>> model = TopicVectorizer(topics, split="sentences").fit(texts)
        >>> model.mentions(["Cats chase mice, but ships sail", "Mice fear cats.", "Thanks."])
        array([[ True,  True],
               [False,  True],
               [False, False]])
        """
        counted = self._count(list(_column(X)))
        placed = self._place_rows(counted)
        are_texts = getattr(self.vectorizer_, "input", "content") == "content"
        texts = counted.rows if are_texts else None
        return find_mentions(
            split_model(self), placed.counts, placed.predictions(), texts, counted.passages
        )

    @_model_has("_judge")
    def score_samples(self, X: Any) -> np.ndarray:
        """Give the model's measure of how well each text fits, lowered by its unknown words."""
        return self._place(self._count(X)).fits

    @_model_has("inverse_transform")
    def inverse_transform(self, X: Any) -> np.ndarray:
        """Give the word distribution of each row of topic proportions."""
        check_is_fitted(self)
        return self.model_.inverse_transform(X)

    @_model_has("score")
    def score(self, X: Any, y: Any = None) -> float:
        """Give the model's own score on the texts, or on their pieces."""
        counts = self._count(X).counts
        return self.model_.score(counts)

    def top_words(self, n: int = 10) -> list[list[str]]:
        """List the `n` terms that head each topic.

        They are the most probable, but with this library's vectorizer or analyzer a phrase stands
        for its words, and a function word is there only if it is the topic's subject.
        """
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
    def n_components_(self) -> int:
        """The fitted model's number of topics."""
        return len(self.components_)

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
        # A fit never changes the encoder, which may be large, so clones share it.
        bare = copy(self)
        bare.encoder = None
        return super(TopicVectorizer, bare).__sklearn_clone__().set_params(encoder=self.encoder)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _count(self, X: Any) -> CountedTexts:
        check_is_fitted(self)
        return count_texts(self.vectorizer_, _column(X), Splitter.of(self))

    def _place(self, counted: CountedTexts) -> PlacedDocuments:
        """Return the model's results, with one row for each text."""
        placed = self._place_rows(counted)
        return placed if counted.passages is None else placed.pool(counted.passages)

    def _place_rows(self, counted: CountedTexts) -> PlacedDocuments:
        """Return the model's results, with one row for each text or piece."""
        parts = split_model(self)
        is_plain = counted.passages is None and not isinstance(self.vectorizer_, Pipeline)
        if is_plain and hasattr(self.model_, "_judge"):  # The texts may be read only once.
            counts = counted.counts
            fits, earns_topic = self.model_._judge(counts, counted.n_unknown, parts.vectorizer)
            return PlacedDocuments(counts, self.model_._place(counts), fits, earns_topic)
        return parts.for_pieces().place(counted.rows, parts.words_in(counted))

    def _proportions(self, counted: CountedTexts) -> Any:
        if counted.passages is None:
            return self.model_.transform(counted.counts)
        return self._place(counted).placement.proportions()

    def _as_output(self, proportions: Any, X: Any) -> Any:
        """Give a table of proportions the index of the texts, which the model never saw."""
        wanted = vars(self).get("_sklearn_output_config", {}).get("transform")
        wanted = wanted or get_config()["transform_output"]
        is_table = wanted == "pandas" or isinstance(proportions, pd.DataFrame)
        if is_table and index_of(X) is not None:
            return pd.DataFrame(proportions).set_axis(index_of(X))
        return proportions

    def _learn(self, method: str, X: Any, y: Any, vectors: Any, **options: Any) -> CountedTexts:
        """Count the texts, and call that method of the model. If it fails, nothing has changed."""
        encodes = vectors is None and self.encoder is not None
        if encodes or vectors is not None:
            self._check_takes_embeddings()
        if encodes:
            check_encoder(self.encoder)
        texts = _column(X)
        if encodes:
            texts = list(texts)  # They are read twice.

        is_stream = method == "partial_fit"
        goes_on = is_stream or getattr(self.model, "warm_start", False)
        if goes_on and hasattr(self, "model_"):
            model, counted = self._resume(texts, is_stream)
        else:
            is_counted = not is_stream and self._is_prepared(X)
            counted = X if is_counted else fit_vectorizer(self, texts, is_stream=is_stream)
            model = new_model_for(self.model, counted.vectorizer)
            if has_fit_parameter(model, "vocabulary"):
                options["vocabulary"] = words_of(counted.vectorizer)

        if encodes:
            device = getattr(model, "device", "auto")
            vectors = encode_documents(counted.readable_rows(), self.encoder, device=device)
        rows = counted.for_fit(y, vectors)
        if has_fit_parameter(model, "n_unknown"):
            options["n_unknown"] = rows.n_unknown
        if vectors is not None:
            options["document_embeddings"] = rows.vectors
        getattr(model, method)(rows.counts, rows.y, **options)

        self.__dict__.pop("document_embeddings_", None)
        if encodes:
            self.document_embeddings_ = vectors
        self._adopt(counted.vectorizer, model)
        return counted

    def _is_prepared(self, X: Any) -> bool:
        """Return whether `X` is what `prepare` gives, with the present settings."""
        if not isinstance(X, CountedTexts) or X.splitter != Splitter.of(self):
            return False
        return _are_alike(X.vectorizer, self._parameters()["vectorizer"])

    def _resume(self, texts: Any, is_stream: bool) -> tuple[Any, CountedTexts]:
        """Return the fitted model, with any new parameters and words, and the texts' counts."""
        vectorizer = self.vectorizer_
        model = self.model_
        changes = self._model_changes()
        if "seed_words" in changes:
            changes["seed_words"] = seed_words_for(vectorizer, changes["seed_words"])
        if changes:
            model = copy(model).set_params(**changes)
        splitter = Splitter.of(self)
        if is_stream and can_grow(vectorizer, model):
            texts = list(texts)
            pieces = pieces_of(texts, vectorizer, splitter)
            rows = texts if pieces is None else pieces.texts
            vectorizer, model = with_words_of(rows, vectorizer, model)
        return model, count_texts(vectorizer, texts, splitter)

    def _check_takes_embeddings(self) -> None:
        if not has_fit_parameter(self.model, "document_embeddings"):
            raise TypeError(
                f"A {type(self.model).__name__} cannot learn from an encoder or embeddings. Use "
                "an S2WTMTransformer or an NSTMTransformer, or leave them out."
            )

    def _adopt(self, vectorizer: Any, model: Any) -> Self:
        """Take these as the fitted parts."""
        self.vectorizer_ = vectorizer
        self.model_ = model
        self._note_parameters()
        return self

    def _note_parameters(self) -> None:
        """Remember the parameters, so that the next call can tell which were set since."""
        self._noted = self._parameters()

    def _parameters(self) -> dict[str, Any]:
        """Return all parameters, with the default vectorizer and its own in place of None."""
        if self.vectorizer is None:
            return copy(self).set_params(vectorizer=TextVectorizer()).get_params()
        return self.get_params()

    def _model_changes(self) -> dict[str, Any]:
        """Return the model's parameters that were set since the last call, and refuse any others.

        The rest are not passed on, because they may have been set directly on `model_`.
        """
        changes = {}
        for name, value in self._parameters().items():
            old = self._noted.get(name)
            is_same = value is old or (np.isscalar(value) and np.isscalar(old) and value == old)
            # The model keeps nothing of an encoder, so another may teach the next call.
            if is_same or name.partition("__")[0] == "encoder":
                continue
            if name.startswith("model__"):
                changes[name.removeprefix("model__")] = value
            elif type(value) is not type(old) or (name != "model" and not _are_alike(value, old)):
                raise changed_midway(name, old, value)
        return changes


def _are_alike(first: Any, second: Any) -> bool:
    """Return whether two values are equal, or two estimators have the same class and parameters."""
    return fingerprint([first]) == fingerprint([second])


def _column(X: Any) -> Any:
    return X.texts if isinstance(X, CountedTexts) else as_text_column(X, "TopicVectorizer")
