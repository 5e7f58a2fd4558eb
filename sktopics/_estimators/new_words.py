"""Let the vocabulary of a stream of texts grow, so that later subjects have words of their own."""

from copy import copy
from typing import Any

from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

from sktopics._estimators.base import BaseTopicModel
from sktopics.text import TextVectorizer


def can_grow(vectorizer: Any, model: Any) -> bool:
    """Return whether both the vectorizer and the model can take further words."""
    if not isinstance(model, BaseTopicModel):
        return False
    if not (model._may_place_topics_afresh() and model._can_add_words()):
        return False
    if type(vectorizer) is CountVectorizer:
        is_fixed = vectorizer.vocabulary is not None or vectorizer.max_features is not None
        return not is_fixed and vectorizer.input != "file"  # An open file can be read only once.
    return isinstance(vectorizer, TextVectorizer)


def with_words_of(texts: list[Any], vectorizer: Any, model: BaseTopicModel) -> tuple[Any, Any]:
    """Return both with the texts' new words as their last columns. The given ones do not change.

    A word is new if the vectorizer lacks it, but would keep it if it were fitted on these texts.
    """
    grown = copy(vectorizer)
    if isinstance(grown, TextVectorizer):
        grown.partial_fit(texts)
    else:
        _add_words(grown, texts)
    n_old = len(vectorizer.vocabulary_)
    if len(grown.vocabulary_) == n_old:
        return vectorizer, model
    return grown, model._with_words(list(grown.vocabulary_)[n_old:])


def _add_words(vectorizer: CountVectorizer, texts: list[Any]) -> None:
    # A clone of an analyzer would lack the spellings of a model from an earlier release.
    fresh = clone(vectorizer).set_params(analyzer=vectorizer.analyzer)
    try:
        found = fresh.fit(texts).get_feature_names_out()
    except ValueError:
        # No word is within its limits. A faulty text fails again when it is counted.
        return
    known = vectorizer.vocabulary_
    new = [word for word in found if word not in known]
    vectorizer.vocabulary_ = known | {word: i for i, word in enumerate(new, start=len(known))}
