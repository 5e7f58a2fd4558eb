"""Print `topic_stability` on planted topics and real text, and on both with their words shuffled.

    python examples/benchmarks/stability_check.py

Each line gives the mean over the topics, with the lowest and the highest.
"""

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics._analysis.refits import configure
from sktopics.datasets import load_scipy_docs, make_topics
from sktopics.evaluation import baselines, topic_stability


def shuffle_words(counts):
    """Keep each document's length and each word's frequency, and nothing else."""
    entries = counts.tocoo()
    rows, words = entries.row.repeat(entries.data), entries.col.repeat(entries.data)
    words = np.random.default_rng(0).permutation(words)
    return sparse.csr_matrix((np.ones(len(words)), (rows, words)), counts.shape)


def measure(model, counts, n_topics):
    scores = topic_stability(configure(model, 0, n_topics).fit(counts), counts, progress=False)
    return f"{scores.mean():.2f} ({scores.min():.2f} to {scores.max():.2f})"


def main() -> None:
    vectorizer = CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b")
    corpora = {
        "planted": (make_topics(random_state=0).counts, 5),
        "SciPy": (vectorizer.fit_transform(load_scipy_docs().data), 10),
    }
    models = {
        "S2WTM": S2WTMTransformer(),
        "NSTM": NSTMTransformer(),
        "LDA": baselines()["LDA"],
        "NMF on tf-idf": baselines()["NMF"],
        "NMF on counts": NMF(init="nndsvda", max_iter=1000),
    }
    for name, (counts, n_topics) in corpora.items():
        for label, X in ((name, counts), (f"{name}, shuffled", shuffle_words(counts))):
            for kind, model in models.items():
                print(f"{label}, {kind}: {measure(model, X, n_topics)}", flush=True)


if __name__ == "__main__":
    main()
