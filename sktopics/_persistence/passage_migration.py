"""Give a model from ``sktopics fit --split`` of an earlier release its `split` parameter.

That command left the length of its passages as an attribute of the fitted vectorizer, where only
the commands looked for it.
"""

from typing import Any

from sklearn.pipeline import Pipeline

from sktopics._persistence import checks, classes

_OLD_ATTRIBUTE = "passage_words_"


def with_split_parameter(model: Any) -> Any:
    """Return a loaded model, with ``split="passages"`` if its vectorizer has the old attribute.

    A pipeline of such a vectorizer and a topic model becomes a `TopicVectorizer`, since a pipeline
    cannot split its texts.
    """
    if isinstance(model, Pipeline) and len(model) == 2 and hasattr(model[0], _OLD_ATTRIBUTE):
        model = classes.class_named("TopicVectorizer").from_fitted(model)
    name = classes.name_of(model)
    if name not in classes.TEXT_MODELS:
        return model
    vectorizer = getattr(model, "vectorizer_", None)
    if not hasattr(vectorizer, _OLD_ATTRIBUTE):
        return model

    model.set_params(split="passages", passage_words=getattr(vectorizer, _OLD_ATTRIBUTE))
    checks.check_parameters(model, name)
    vars(vectorizer).pop(_OLD_ATTRIBUTE, None)  # A frozen vectorizer only forwards it.
    if name == "TopicVectorizer":
        model._note_parameters()
    return model
