"""Time coherence beside gensim's, on the top ten words of NMF's topics.

    python examples/benchmarks/coherence_speed.py [CORPUS] [--topics 20]

gensim runs with one process and with one per core, and its better time counts. Building its
dictionary is not timed. Each time is the median of the repeats, after a warm-up of each library.
"""

import argparse
import os
import statistics
import time
from functools import partial

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from sktopics.datasets import fetch_corpus
from sktopics.evaluation import baselines
from sktopics.metrics import coherence


def timed(function, repeats: int):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        values = function()
        seconds.append(time.perf_counter() - start)
    return np.asarray(values), statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="?", default="bbc")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()

    corpus = fetch_corpus(args.corpus)
    if corpus.tokens is None:
        parser.error(f"{args.corpus} has no word order; choose a corpus in OCTIS's format")
    nmf = baselines(args.topics)["NMF"].set_params(nmf__random_state=0).fit(corpus.counts)[-1]
    topics = corpus.vocabulary[np.argsort(-nmf.components_)[:, :10]].tolist()
    dictionary = Dictionary(corpus.tokens)

    def gensim(topics, name, processes):
        options = {"dictionary": dictionary, "coherence": name, "processes": processes}
        model = CoherenceModel(topics=topics, texts=corpus.tokens, **options)
        return model.get_coherence_per_topic()

    gensim(topics[:1], "c_npmi", 1)
    coherence(topics[:1], corpus.tokens)
    print(f"{corpus.name}, {args.topics} topics")
    for measure, name in (("npmi", "c_npmi"), ("cv", "c_v")):
        ours = partial(coherence, topics, corpus.tokens, measure=measure, counting="gensim")
        values, seconds = timed(ours, args.repeats)
        peers = [timed(partial(gensim, topics, name, n), args.repeats) for n in {1, os.cpu_count()}]
        expected, peer_seconds = min(peers, key=lambda result: result[1])
        print(
            f"{measure:>4}: gensim {peer_seconds:.2f} s, sktopics {seconds:.3f} s, "
            f"{peer_seconds / seconds:.0f} times faster, "
            f"largest difference {abs(values - expected).max():.0e}"
        )


if __name__ == "__main__":
    main()
