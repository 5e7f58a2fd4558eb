"""Print a paper's table for S2WTM, NSTM, LDA, NMF and LSI, all with default settings.

    python examples/benchmarks/compare_models.py [CORPUS] [--seeds 5] [--protocol s2wtm]

Rows are kept as they finish, so the same command resumes an interrupted run.
"""

import argparse

import sktopics
from sktopics.evaluation import baselines, evaluate, summarize


def main() -> None:
    names = ["S2WTM", "NSTM", *baselines()]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="?", default="bbc", help="a name or an OCTIS folder")
    parser.add_argument("--models", nargs="+", choices=names, default=names)
    parser.add_argument("--protocol", choices=["s2wtm", "nstm"], default="s2wtm")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--resume", default="results/compare_models", metavar="FOLDER")
    args = parser.parse_args()

    models = {
        name: baselines().get(name) or getattr(sktopics, f"{name}Transformer")(device=args.device)
        for name in args.models
    }
    runs = evaluate(
        models, args.corpus, protocol=args.protocol, seeds=args.seeds, resume=args.resume
    )
    statistic = "median" if args.protocol == "s2wtm" else "mean"
    print(f"{runs.corpus[0]}, {args.protocol} protocol, {statistic} of {args.seeds} seed(s)")
    table = summarize(runs).drop(columns=["corpus", "protocol", "seeds"]).set_index("model")
    print(table.T.to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
