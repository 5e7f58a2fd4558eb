import numpy as np
from sklearn.base import is_classifier

from sktopics._base.container import read_container, write_container
from sktopics._estimators.wrappers import split_model

SUBJECTS = {
    "sea": ["ship", "wave", "harbour", "anchor", "tide", "sailor"],
    "food": ["bread", "oven", "flour", "butter", "salt", "café"],
    "music": ["piano", "violin", "song", "chord", "drum", "choir"],
}
WORDS = [word for words in SUBJECTS.values() for word in words]


def make_texts(n, seed):
    """Texts that mostly keep to one subject, and those subjects."""
    rng = np.random.default_rng(seed)
    labels = [list(SUBJECTS)[i % 3] for i in range(n)]
    texts = [" ".join([*rng.choice(SUBJECTS[label], 7), rng.choice(WORDS)]) for label in labels]
    return texts, labels


def topic_step(pipeline):
    """The pipeline's topic model, and the steps that turn texts into its counts."""
    if hasattr(pipeline[0], "model_"):
        return pipeline[0].model_, pipeline[0].vectorizer_
    return pipeline[1], pipeline[0]


def outputs(pipeline, texts):
    model, vectorizer = topic_step(pipeline)
    counts = vectorizer.transform(texts)
    found = {
        "proportions": model.transform(counts),
        "components": model.components_,
        "score": model.score(counts),
        "losses": model.loss_curve_,
    }
    if any(model.topic_names_):
        found |= {"names": list(map(str, model.topic_names_)), "topics": model.predict(counts)}
    if hasattr(vectorizer, "vocabulary_"):
        found["words"] = split_model(pipeline).words  # a ranking would hang on near ties
    if getattr(pipeline[0], "split", None) and not is_classifier(pipeline):
        found["pooled"] = pipeline.transform(texts)
    if is_classifier(pipeline):
        margins = getattr(pipeline, "decision_function", None) or pipeline.predict_proba
        found |= {"labels": pipeline.predict(texts), "margins": margins(texts)}
    return {name: np.asarray(value) for name, value in found.items()}


def rewrite(path, change):
    """Change a file's model as someone could who knows the format, checksum and all."""
    values, arrays, _ = read_container(path, "model")
    change(values["model"], arrays)
    write_container(path, "model", values, arrays)
