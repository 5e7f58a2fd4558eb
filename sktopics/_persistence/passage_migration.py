"""Give a model from ``sktopics fit --split`` of an earlier release its `split` parameter.

That command left the length of its passages on the vectorizer, where only the commands looked.
"""

from typing import Any

from sklearn.pipeline import Pipeline

from sktopics._persistence.classes import class_named, name_of

_ATTRIBUTE = "passage_words_"


def with_split_parameter(model: Any) -> Any:
    """Return a loaded model, as one that splits its texts if its vectorizer has that mark."""
    if isinstance(model, Pipeline) and len(model) == 2 and hasattr(model[0], _ATTRIBUTE):
        model = class_named("TopicVectorizer").from_fitted(model)
    if name_of(model) not in ("TopicVectorizer", "TopicClassifier"):
        return model
    if hasattr(getattr(model, "vectorizer_", None), _ATTRIBUTE):
        model.set_params(split="passages", passage_words=getattr(model.vectorizer_, _ATTRIBUTE))
        vars(model.vectorizer_).pop(_ATTRIBUTE, None)
        if name_of(model) == "TopicVectorizer":
            model._note_parameters()
    return model
