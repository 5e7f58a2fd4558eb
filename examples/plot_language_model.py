"""
==========================
A language model's opinion
==========================

Put the intruder test to the topics of SciPy's docstrings, then have them rated and named.

The language model is yours to choose. With the ``transformers`` extra::

    JUDGE=google/flan-t5-base python examples/plot_language_model.py

Without ``JUDGE``, nothing is downloaded, and only the first part runs.
"""

# %%
import os

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics.datasets import load_scipy_docs
from sktopics.inspection import topic_table
from sktopics.llm import TransformersJudge, find_intruders, name_topics, rate_topics

texts = load_scipy_docs().data
vectorizer = CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b")
model = TopicVectorizer(S2WTMTransformer(10, random_state=0), vectorizer).fit(texts)

# %%
# A judge is any function from a prompt to text. This one is no language model: it picks the word
# that shares the fewest documents with the others. Chance is one in six.
documents_of = (model.vectorizer_.transform(texts) > 0).T.tocsr()


def loneliest_word(prompt):
    words = prompt.split(", ")
    rows = documents_of[[model.vectorizer_.vocabulary_[word] for word in words]]
    return words[cosine_similarity(rows).sum(axis=1).argmin()]


found = find_intruders(model, loneliest_word, prompt="{words}", progress=False)
print(found[["words", "intruder", "choice"]].iloc[::3].to_string())
print(f"Counting shared documents finds {found['correct'].mean():.0%} of the intruders.")

# %%
# A language model knows the words from elsewhere. Its answers are cached, so a second run does
# not even load it. Its scores and names are model-labelled: read them as one opinion.
if name := os.environ.get("JUDGE"):
    judge = TransformersJudge(name)
    table = topic_table(model, texts, n_words=4, names=name_topics(model, judge)["label"])
    table["rating"] = rate_topics(model, judge).groupby("topic")["rating"].mean()
    table["intruders found"] = find_intruders(model, judge).groupby("topic")["correct"].mean()
    print(table[["name", "words", "rating", "intruders found"]].round(2).to_string())
