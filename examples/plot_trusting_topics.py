"""
==============================
How many topics, and how real?
==============================

Let a sweep suggest the number of topics in SciPy's docstrings, and see which of them come back
when the model is fitted again.
"""

# %%
# The sweep fits each number on two halves of the documents. To stay quick, it tries only three
# here, with few epochs; leave ``n_topics`` out for twelve.
import matplotlib.pyplot as plt
from sklearn.feature_extraction.text import CountVectorizer

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics.datasets import load_scipy_docs
from sktopics.evaluation import sweep_topics, topic_stability
from sktopics.inspection import topic_table
from sktopics.plotting import TopicSweepDisplay
from sktopics.report import TopicReport

texts = load_scipy_docs().data
model = TopicVectorizer(
    S2WTMTransformer(max_iter=5, random_state=0),
    CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b"),
)
sweep = sweep_topics(model, texts, n_topics=[6, 12, 24], progress=False)
print(sweep)
TopicSweepDisplay.from_results(sweep)
plt.show()

# %%
# A topic's stability is the share of its distinctive words that come back in refits on resampled
# documents.
model.set_params(model__n_components=sweep.suggestion).fit(texts)
stability = topic_stability(model, texts, n_refits=3, progress=False)
table = topic_table(model, texts, n_words=5, stability=stability)
print(table.sort_values("stability", ascending=False).round(2).to_string())

# %%
# The report shows the scores, and can order the topics by them.
TopicReport(model, texts, title="Topics in SciPy's docstrings", stability=stability)
