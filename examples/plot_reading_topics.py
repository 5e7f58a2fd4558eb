"""
==============
Reading topics
==============

Fit a model to the docstrings of SciPy, and find out what its topics mean.
"""

# %%
# Every table and figure takes the fitted pipeline as it is.
import matplotlib.pyplot as plt
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopics import S2WTMTransformer, inspection, plotting
from sktopics.datasets import load_scipy_docs
from sktopics.report import TopicReport

docs = load_scipy_docs()
texts, subpackages = docs.data, [docs.target_names[label] for label in docs.target]
model = make_pipeline(
    CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b"),
    S2WTMTransformer(10, random_state=0),
).fit(texts)

print(inspection.topic_table(model, texts, n_words=5).round(2).to_string())
plotting.TopWordsDisplay.from_estimator(model)

# %%
# A low relevance weight brings out the words that a topic shares with no other. Its top
# documents show those words in use.
words = inspection.relevant_words(model, texts, weight=0.2, n_words=5)
print(words.groupby("topic")["word"].agg(", ".join).to_string())
best = inspection.top_documents(model, texts, ids=docs.ids, topics=0, min_words=20)
print(best[["id", "proportion"]])

# %%
# Which words draw a new text to its topics?
question = "Smooth the image with a Gaussian filter, then test whether the samples are normal"
print(inspection.explain_document(model, question, n_topics=2, n_words=3).round(2))

# %%
# Related topics lie close together, and so do documents with a similar mix of them.
plotting.TopicMapDisplay.from_estimator(model, texts)
plotting.DocumentMapDisplay.from_estimator(model, texts, max_documents=300)

# %%
# The model never saw the subpackages, so they are a fair check on its topics.
plotting.PrevalenceDisplay.from_estimator(model, texts, subpackages)

# %%
# The whole corpus, with intervals that also cover the variation between refits.
plotting.PrevalenceDisplay.from_estimator(model, texts, n_refits=3)

# %%
# A loss that still falls steeply at the end calls for a larger ``max_iter``.
plotting.TrainingCurveDisplay.from_estimator(model)
plt.show()

# %%
# The report holds most of this in one page, which ``write_html(path)`` saves.
TopicReport(model, texts, title="Topics in SciPy's docstrings", ids=docs.ids, groups=subpackages)
