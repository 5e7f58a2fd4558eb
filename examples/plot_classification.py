"""
=============================
Topics as features of a model
=============================

Name the subpackage of a SciPy function from its docstring, through a few topic proportions.
"""

# %%
# A topic model goes between the vectorizer and the classifier. It sees no labels unless
# ``label_weight`` is above 0. The classifier on all words shows what the reduction costs.
import matplotlib.pyplot as plt
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import ConfusionMatrixDisplay
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics.datasets import load_scipy_docs

docs = load_scipy_docs()
labels = [docs.target_names[label] for label in docs.target]
train, test, train_labels, test_labels = train_test_split(
    docs.data, labels, stratify=labels, random_state=0
)
features = {
    "S2WTM": [S2WTMTransformer(20, random_state=0)],
    "S2WTM with labels": [S2WTMTransformer(20, label_weight=1.0, random_state=0)],
    "NSTM": [NSTMTransformer(20, random_state=0)],
    "NMF": [TfidfTransformer(), NMF(20, tol=1e-3, random_state=0), Normalizer()],
    "All words": [TfidfTransformer()],
}
pipelines = {}
for name, steps in features.items():
    vectorizer = CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b")
    pipeline = make_pipeline(vectorizer, *steps, LinearSVC(random_state=0))
    pipelines[name] = pipeline.fit(train, train_labels)
    size, accuracy = pipeline[-1].n_features_in_, pipeline.score(test, test_labels)
    print(f"{name:<18} {size:>5} features, accuracy {accuracy:.2f}")

# %%
# With so few features the classifier can be read. This is the topic that counts most for each
# subpackage.
vectorizer, topics, classifier = pipelines["S2WTM"]
words = topics.top_words(5, vocabulary=vectorizer.get_feature_names_out())
for label, weights in zip(classifier.classes_, classifier.coef_, strict=True):
    print(f"{label:<12} topic {weights.argmax():>2}: {', '.join(words[weights.argmax()])}")

# %%
# A subpackage with no topic of its own is mistaken for its neighbours.
_, ax = plt.subplots(figsize=(6, 6), layout="constrained")
ConfusionMatrixDisplay.from_estimator(
    pipelines["S2WTM"], test, test_labels, xticks_rotation=90, cmap="Blues", colorbar=False, ax=ax
)
plt.show()
