"""
=======================================
From a first fit to a report to send on
=======================================

Merge, split, drop, add and name the topics of a fitted model, without fitting it again.
"""

# %%
# The first fit. One of SciPy's subpackages is held back, to arrive later as a new subject.
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator

from sktopics import S2WTMTransformer, TopicVectorizer, editing, inspection, plotting
from sktopics.datasets import load_scipy_docs
from sktopics.report import TopicReport

docs = load_scipy_docs()
texts, groups = np.array(docs.data, dtype=object), np.array(docs.target_names)[docs.target]
words = CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b").fit(texts)
model = TopicVectorizer(S2WTMTransformer(16, random_state=0), FrozenEstimator(words))
model.fit(texts[groups != "ndimage"])
plotting.TopicHierarchyDisplay.from_estimator(model, n_groups=10)

# %%
# Merge what the tree shows in one colour. ``merge_topics(model, [[1, 4]])`` would take a choice of
# your own. Each edit returns a new model.
edited = editing.reduce_topics(model, 10)
print(edited.topic_origins_)

# %%
# Split the largest topic, drop the smallest, and add one for the new documents.
shares = inspection.topic_table(edited, texts[groups != "ndimage"])["share"]
edited = editing.split_topic(edited, shares.idxmax(), texts)
edited = editing.drop_topics(edited, [shares.idxmin()])
edited = editing.add_topics(edited, texts)
print(*edited.top_words(8)[-1])

# %%
# You would read the topics and type their numbers. Those differ between releases of SciPy, so here
# a few words find each topic.
clues = {
    "Statistical tests": "null hypothesis test statistic",
    "Optimisation": "minimize objective bounds constraints",
    "Filter design": "lowpass passband analog filter",
    "Images": "binary structuring element erosion",
}
topics = edited.transform(list(clues.values())).argmax(axis=1)
edited = editing.rename_topics(edited, dict(zip(topics, clues, strict=True)))
print(inspection.topic_table(edited, texts, n_words=5)[["name", "words", "share"]].round(2))

# %%
# The names now appear in every table, figure and report.
plotting.PrevalenceDisplay.from_estimator(edited, texts)
report = TopicReport(edited, texts, title="SciPy's docstrings", ids=docs.ids, groups=groups)
with tempfile.TemporaryDirectory() as folder:
    report.write_html(Path(folder, "report.html"))
plt.show()
report  # noqa: B018
