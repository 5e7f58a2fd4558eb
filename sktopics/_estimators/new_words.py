"""Let the vocabulary of a stream of texts grow, so that later subjects have words of their own."""

from copy import copy
from typing import Any

from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

from sktopics._estimators.base import BaseTopicModel


def can_grow(vectorizer: Any, model: Any) -> bool:
    """Whether the model is a stream that may yet place new topics, and nothing fixes its words."""
    if type(vectorizer) is not CountVectorizer or not isinstance(model, BaseTopicModel):
        return False
    if vectorizer.fixed_vocabulary_ or vectorizer.max_features or vectorizer.input == "file":
        return False
    return model._can_add_words()


def with_words_of(
    texts: list[Any], vectorizer: CountVectorizer, model: BaseTopicModel
) -> tuple[CountVectorizer, BaseTopicModel]:
    """Return both with the texts' new words as their last columns. The given ones do not change.

    A word is new if the vectorizer lacks it, but would keep it if it were fitted on these texts.
    """
    try:
        found = clone(vectorizer).fit(texts).get_feature_names_out()
    except ValueError:  # no word is within its limits. A faulty text fails again when it is counted
        return vectorizer, model
    new = [word for word in found if word not in vectorizer.vocabulary_]
    if not new:
        return vectorizer, model
    columns = {word: column for column, word in enumerate(new, len(vectorizer.vocabulary_))}
    vectorizer = copy(vectorizer)
    vectorizer.vocabulary_ = vectorizer.vocabulary_ | columns
    return vectorizer, model._with_words(new)
