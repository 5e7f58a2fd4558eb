"""Have a language model score the topics of S2WTM, NSTM, LDA and NMF, and random word lists.

    python examples/benchmarks/language_model_scores.py [CORPUS] [--judge google/flan-t5-base]

These are the tests of the S2WTM paper's figures 3 and 4. With --base-url, the judge is a model
on that OpenAI-compatible server, whose key is read from JUDGE_API_KEY. Answers are kept as they
come, so the same command resumes an interrupted run.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd
from common import top_words

from sktopics import llm
from sktopics.datasets import fetch_corpus

N_WORDS = 50


def word_lists(name, corpus, n_topics, seed):
    if name != "Random words":
        return top_words(name, corpus, n_topics, N_WORDS, seed)
    rng = np.random.default_rng(seed)
    return [rng.permutation(corpus.vocabulary)[:N_WORDS].tolist() for _ in range(n_topics)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="?", default="20ng", help="a name or an OCTIS folder")
    parser.add_argument("--judge", default="google/flan-t5-base")
    parser.add_argument("--base-url")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", type=Path, default="results/language_model_scores")
    args = parser.parse_args()

    corpus, cache = fetch_corpus(args.corpus), args.resume / "answers"
    cache.mkdir(parents=True, exist_ok=True)
    if args.base_url:
        key = os.environ.get("JUDGE_API_KEY")
        judge = llm.OpenAIJudge(args.judge, base_url=args.base_url, api_key=key, cache=cache)
    else:
        judge = llm.TransformersJudge(args.judge, cache=cache)
    rows = {}
    for name in ("S2WTM", "NSTM", "LDA", "NMF", "Random words"):
        topics = word_lists(name, corpus, args.topics, args.seed)
        ratings, found = llm.rate_topics(topics, judge), llm.find_intruders(topics, judge)
        by_topic = found.groupby("topic")["correct"].mean()
        rows[name] = {
            "mean rating": ratings["rating"].mean(),
            "rated 1/2/3": "/".join(str((ratings["rating"] == r).sum()) for r in (1, 2, 3)),
            "ratings unparsed": (~ratings["parsed"]).sum(),
            "intruders found": found["correct"].mean(),
            "standard error": by_topic.sem(),
            "by series": " ".join(f"{v:.2f}" for v in found.groupby("series")["correct"].mean()),
            "choices unparsed": (~found["parsed"]).sum(),
        }
    print(f"{corpus.name}, {args.topics} topics, three series, model-labelled by {args.judge}")
    print(pd.DataFrame.from_dict(rows, orient="index").to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
