"""
====================
Clustering documents
====================

Group SciPy's docstrings by their topics, and compare the groups with its subpackages.
"""

# %%
# The simplest cluster is a document's largest topic. With more topics than clusters, run k-means
# on the proportions. NMI and purity are 1 where the clusters match the subpackages.
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics.datasets import load_scipy_docs
from sktopics.metrics import purity
from sktopics.plotting import DocumentMapDisplay

docs = load_scipy_docs()
vectorizer = CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b")
X, words = vectorizer.fit_transform(docs.data), vectorizer.get_feature_names_out()
k = len(docs.target_names)

model = S2WTMTransformer(k, random_state=0).fit(X, vocabulary=words)
k_means = KMeans(k, n_init=5, random_state=0)
on_topics = make_pipeline(S2WTMTransformer(2 * k, random_state=0), Normalizer(), k_means)
clusterings = {
    "S2WTM, largest topic": model.transform(X).argmax(axis=1),
    "NSTM, largest topic": NSTMTransformer(k, random_state=0).fit_transform(X).argmax(axis=1),
    f"k-means on {2 * k} topics": on_topics.fit_predict(X),
    "k-means on tf-idf": k_means.fit_predict(TfidfTransformer().fit_transform(X)),
}
for name, clusters in clusterings.items():
    nmi = normalized_mutual_info_score(docs.target, clusters)
    print(f"{name:<22} NMI {nmi:.2f}, purity {purity(docs.target, clusters):.2f}")

# %%
# A topic's words say what its cluster is about. Large subpackages split into several subjects,
# and small ones share a cluster.
subpackages = pd.Series([docs.target_names[label] for label in docs.target])
top_words = model.top_words(4)
for topic, members in subpackages.groupby(clusterings["S2WTM, largest topic"]):
    commonest = members.value_counts(normalize=True)
    print(
        f"{topic:>2} {len(members):>4} documents, {commonest.iloc[0]:>4.0%} "
        f"{commonest.index[0]:<12} {', '.join(top_words[topic])}"
    )

# %%
# Each dot is a document, placed by its topic proportions.
DocumentMapDisplay.from_estimator(model, X, max_documents=300)
plt.show()
