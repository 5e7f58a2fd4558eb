"""
=====================
NSTM and word vectors
=====================

Fit topics to a few short texts, with word vectors that were learned from other, longer ones.
"""

# %%
# You would normally read pretrained vectors, with ``WordVectors.from_file("glove.6B.50d.txt")``.
# To need no download, this example takes them from an NSTM fitted to half of SciPy's docstrings:
# given no ``embeddings``, it derives its own from the counts.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import train_test_split

from sktopics import NSTMTransformer, TopicVectorizer
from sktopics.datasets import load_scipy_docs
from sktopics.embeddings import WordVectors
from sktopics.plotting import TopicMapDisplay

docs = load_scipy_docs()
long_texts, others, _, labels = train_test_split(
    docs.data, docs.target, test_size=0.5, stratify=docs.target, random_state=0
)
vectorizer = CountVectorizer(stop_words="english", min_df=2, token_pattern=r"\b[a-z]{3,}\b")
source = TopicVectorizer(NSTMTransformer(20, random_state=0), vectorizer).fit(long_texts)
vectors = WordVectors(source.vocabulary_, source.model_.word_embeddings_)

queries = ["eigenvalues", "hypothesis", "lowpass"]
rows, _ = vectors.lookup(queries)
for query, cosines in zip(queries, cosine_similarity(rows, vectors.vectors), strict=True):
    print(f"{query}: {', '.join(vectors.words[i] for i in np.argsort(-cosines)[1:6])}")

# %%
# The short texts are the opening paragraphs of the other half. ``WordVectors`` are looked up by
# word, and a plain pipeline passes no words between its steps, so use ``TopicVectorizer``. It also
# keeps them aligned in a search over ``min_df``. Whether outside vectors help depends on the
# corpus, so compare: NMI is 1 if the largest topics match the subpackages.
summaries = [text.split("\n\n")[0] for text in others]
for name, embeddings in {"derived from the summaries": None, "given": vectors}.items():
    model = TopicVectorizer(NSTMTransformer(12, embeddings=embeddings, random_state=0), vectorizer)
    nmi = normalized_mutual_info_score(labels, model.fit_transform(summaries).argmax(axis=1))
    print(f"Vectors {name}: NMI {nmi:.2f}")
print(f"Words that had no vector, and were filled in: {model.model_.missing_embeddings_share_:.0%}")

# %%
# Topics are points in the same space as the words. The map shows ``topic_embeddings_``.
TopicMapDisplay.from_estimator(model, summaries)
plt.show()
