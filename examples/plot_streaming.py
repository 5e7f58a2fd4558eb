"""
=============================
Stream a corpus from the disk
=============================

Train on a file that need not fit in memory, a chunk at a time.
"""

# %%
# This file stands for a large one: a document on each line, in no particular order.
import tempfile
from itertools import islice
from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils import shuffle

from sktopics import NSTMTransformer
from sktopics.datasets import load_scipy_docs

folder = tempfile.TemporaryDirectory()
path = Path(folder.name) / "corpus.txt"
lines = [" ".join(text.split()) for text in shuffle(load_scipy_docs().data, random_state=0)]
path.write_text("\n".join(lines), encoding="utf-8")


def chunks(size=300):
    with path.open(encoding="utf-8") as file:
        while chunk := list(islice(file, size)):
            yield chunk


# %%
# All chunks need the same columns, so choose the words first, from a sample. To admit every word
# of the stream, use ``HashingVectorizer(alternate_sign=False, norm=None)``.
vectorizer = CountVectorizer(stop_words="english", min_df=3, token_pattern=r"\b[a-z]{3,}\b")
vectorizer.fit(next(chunks(600)))

# %%
# Each call is one pass over its chunk.
model, scores = NSTMTransformer(12, random_state=0), []
for _ in range(5):
    for chunk in chunks():
        counts = vectorizer.transform(chunk)
        model.partial_fit(counts, vocabulary=vectorizer.vocabulary_)
        scores.append(model.score(counts))
folder.cleanup()
for topic, words in enumerate(model.top_words(7)):
    print(f"{topic:>2}", *words)

_, ax = plt.subplots(figsize=(6, 3), layout="constrained")
ax.plot(range(1, len(scores) + 1), scores)
ax.set(xlabel="Chunks so far", ylabel="Score of the latest chunk")
plt.show()
