"""
==============================
Tuning with and without labels
==============================

Choose the number of topics with ``GridSearchCV``, by accuracy and by the topics' own quality.
"""

# %%
# One search can record both scores. :func:`~sktopics.metrics.make_topic_scorer` finds the topic
# step in the pipeline and needs no labels, so it also works with no classifier. The documents are
# sorted by label, hence the shuffled folds. Add ``n_jobs`` to fit several candidates at once.
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from sktopics import S2WTMTransformer
from sktopics.datasets import load_scipy_docs
from sktopics.inspection import topic_table
from sktopics.metrics import make_topic_scorer

docs = load_scipy_docs()
pipeline = Pipeline(
    [
        ("counts", CountVectorizer(stop_words="english", token_pattern=r"\b[a-z]{3,}\b")),
        # Few epochs keep the example short.
        ("topics", S2WTMTransformer(max_iter=5, random_state=0)),
        ("classifier", LinearSVC(random_state=0)),
    ]
)
search = GridSearchCV(
    pipeline,
    {"counts__min_df": [3, 10], "topics__n_components": [6, 12, 24]},
    scoring={"accuracy": "accuracy", "quality": make_topic_scorer()},
    refit="accuracy",
    cv=KFold(2, shuffle=True, random_state=0),
).fit(docs.data, docs.target)

# %%
# The two scores need not agree. A classifier gains from more topics, while each further topic is
# harder to make coherent and distinct.
results = pd.DataFrame(search.cv_results_)
titles = {"accuracy": "Accuracy", "quality": "Coherence and diversity"}
_, axes = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")
for ax, (score, title) in zip(axes, titles.items(), strict=True):
    print(f"{title}: best with {results['params'][results[f'mean_test_{score}'].idxmax()]}")
    for min_df, rows in results.groupby("param_counts__min_df"):
        sizes = rows["param_topics__n_components"]
        mean, spread = rows[f"mean_test_{score}"], rows[f"std_test_{score}"]
        ax.errorbar(sizes, mean, spread, marker="o", capsize=3, label=f"min_df={min_df}")
    ax.set(title=f"{title}, held out", xlabel="Topics", xticks=sizes)
axes[0].legend()
plt.show()

# %%
# The tables and figures take the search itself, and use its best pipeline.
print(topic_table(search, docs.data, n_words=5).round(2).to_string())
