"""
==================================
Steer topics with words and labels
==================================

Ask for the topics that you have in mind, or let a few labels shape them.
"""

# %%
# Topic 0 grows around the first list, and topic 1 around the second. The others stay free.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics.datasets import load_scipy_docs

docs = load_scipy_docs()
vectorizer = CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b")
seeds = [["spline", "interpolation"], ["fourier", "fft"]]
seeded = TopicVectorizer(S2WTMTransformer(12, seed_words=seeds, random_state=0), vectorizer)
for topic, words in enumerate(seeded.fit(docs.data).top_words(8)[:4]):
    print(topic, *words)

# %%
# Now a fifth of the training documents have labels, and the rest are marked -1. A pipeline would
# hand those -1s to its classifier as a class, so there are two steps: the topics learn from all
# documents, and the classifier from the labelled ones.
train, test, y_train, y_test = train_test_split(
    docs.data, docs.target, stratify=docs.target, random_state=0
)
X_train, X_test = vectorizer.fit_transform(train), vectorizer.transform(test)
known = np.arange(len(train)) % 5 == 0
partly = np.where(known, y_train, -1)

accuracy = {}
for weight in (0, 1):
    topics = S2WTMTransformer(12, label_weight=weight, random_state=0).fit(X_train, partly)
    classifier = make_pipeline(StandardScaler(), LinearSVC(random_state=0))
    classifier.fit(topics.transform(X_train[known]), y_train[known])
    accuracy[f"12 topics, label_weight={weight}"] = classifier.score(
        topics.transform(X_test), y_test
    )
words = make_pipeline(TfidfTransformer(), LinearSVC(random_state=0))
accuracy["All words"] = words.fit(X_train[known], y_train[known]).score(X_test, y_test)

_, ax = plt.subplots(figsize=(6, 2), layout="constrained")
ax.bar_label(ax.barh(list(accuracy), list(accuracy.values())), fmt="%.2f")
ax.set(xlabel="Test accuracy", xlim=(0, 1))
plt.show()
