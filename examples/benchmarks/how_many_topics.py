"""Print the number of topics that `sweep_topics` suggests, beside each corpus's number of labels.

    python examples/benchmarks/how_many_topics.py [CORPUS ...] [--models S2WTM NSTM LDA NMF]

A corpus is a name, an OCTIS folder, or a number of topics to plant. The default is the S2WTM
paper's seven, with 20ng_rebuilt for 20ng. Fits are kept as they finish, so the same command
resumes an interrupted run.
"""

import argparse

import pandas as pd
from common import SEVEN, model_named

from sktopics.datasets import fetch_corpus, make_topics
from sktopics.evaluation import sweep_topics


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="*", default=SEVEN)
    parser.add_argument(
        "--models", nargs="+", choices=["S2WTM", "NSTM", "LDA", "NMF"], default=["S2WTM"]
    )
    parser.add_argument("--topics", nargs="+", type=int, help="the numbers to try")
    parser.add_argument("--splits", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--resume", default="results/how_many_topics", metavar="FOLDER")
    args = parser.parse_args()

    options = {"n_topics": args.topics, "n_splits": args.splits, "n_jobs": args.jobs}
    rows = []
    for name in args.corpora:
        planted = name.isdecimal()
        corpus = make_topics(n_topics=int(name), random_state=0) if planted else fetch_corpus(name)
        for kind in args.models:
            sweep = sweep_topics(model_named(kind), corpus.counts, resume=args.resume, **options)
            print(f"{name}, {kind}\n{sweep}\n", flush=True)
            close = sweep.table.query("merit >= 0.9").index.drop(sweep.suggestion)
            rows.append(
                {
                    "corpus": f"{name} planted" if planted else name,
                    "labels": None if corpus.target is None else len(set(corpus.target)),
                    "model": kind,
                    "suggested": sweep.suggestion,
                    "about as good": ", ".join(map(str, close)),
                    "stability": round(sweep.table["stability"][sweep.suggestion], 2),
                }
            )
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
