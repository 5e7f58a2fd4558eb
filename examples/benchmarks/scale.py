"""Time and peak memory of default fits on generated corpora, each in a process of its own.

    python examples/benchmarks/scale.py [CASE ...] [--device cpu]

The peak is the whole process's resident memory, with the corpus and the libraries. Unix only.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score

import sktopics
from sktopics.datasets import make_topics

# documents, words, topics, epochs
CASES = {
    "20k": (20_000, 100_000, 100, 1),
    "20k-long": (20_000, 100_000, 100, 1),  # with one more document, which uses every word
    "200k": (200_000, 100_000, 100, 1),
    "million": (1_000_000, 30_000, 50, "auto"),
    "rcv2-sized": (804_414, 7_282, 100, "auto"),
}


def generate(case):
    return make_topics(*CASES[case][:3], document_length=75, random_state=0)


def planted_nmi(case):
    """How well the planted topics themselves tell a document's largest one from its words."""
    corpus = generate(case)
    owners = (corpus.components / corpus.components.sum(axis=0)).T.astype("float32")
    return normalized_mutual_info_score(corpus.target, (corpus.counts @ owners).argmax(axis=1))


def run(case, name, device):
    n_documents, n_words, n_topics, epochs = CASES[case]
    corpus = generate(case)
    X, target = corpus.counts, corpus.target
    del corpus
    if case.endswith("long"):
        X = sparse.vstack([X, sparse.csr_array([[10] * n_words], dtype=X.dtype)], format="csr")
    cls = getattr(sktopics, f"{name}Transformer")
    cls(4, device=device, batch_size=500).partial_fit(X[:500])
    start = time.perf_counter()
    model = cls(n_topics, max_iter=epochs, device=device, random_state=0).fit(X)
    fitted = time.perf_counter()
    topics = model.transform(X).argmax(axis=1)[:n_documents]
    done = time.perf_counter()
    unit = 2**30 if sys.platform == "darwin" else 2**20
    return (
        f"{case}, {name}: {X.sum() / 1e6:.0f} million tokens, fit {fitted - start:.1f} s "
        f"({model.n_iter_} pass of {model.net_.history[-1, 'dur']:.1f} s), "
        f"transform {done - fitted:.1f} s, "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit:.2f} GiB, "
        f"NMI with the planted topics {normalized_mutual_info_score(target, topics):.3f}"
    )


def apart(function, *args):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--models", nargs="+", default=["S2WTM", "NSTM"])
    args = parser.parse_args()
    for case in args.cases:
        for name in args.models:
            print(apart(run, case, name, args.device), flush=True)
        print(f"{case}, knowing the planted topics: NMI {apart(planted_nmi, case):.3f}", flush=True)
