"""Check that both papers' published set-ups reach sound figures on the papers' corpora.

    python examples/benchmarks/published_check.py [--only s2wtm]

S2WTM on bbc must have a median NPMI of 0.15 over three seeds. NSTM on web_snippets, with that
corpus's GloVe vectors, must have an NMI of 0.38 after ten epochs. Each run takes minutes on a CPU.
Its row is printed and kept as it finishes, so the same command resumes. A miss exits with 1.
"""

import argparse
import statistics
import sys

import sktopics
from sktopics.datasets import fetch_corpus
from sktopics.evaluation import evaluate

# model: corpus, seeds, figure, the least that passes
CHECKS = {"s2wtm": ("bbc", 3, "npmi", 0.15), "nstm": ("web_snippets", 1, "nmi", 0.38)}


def published_model(name: str, corpus):
    if name == "s2wtm":
        return sktopics.S2WTMTransformer(**sktopics.published_params(name, corpus.name))
    model = sktopics.NSTMTransformer(**sktopics.published_params(name))
    return model.set_params(embeddings=corpus.embeddings, max_iter=10)


def check(name: str, device: str, resume: str) -> bool:
    corpus_name, n_seeds, figure, least = CHECKS[name]
    corpus = fetch_corpus(corpus_name)
    model = published_model(name, corpus).set_params(device=device, verbose=sys.stderr.isatty())
    values = []
    for seed in range(n_seeds):
        options = {"protocol": name, "seeds": [seed], "n_topics": None, "resume": resume}
        run = evaluate({name: model}, corpus, progress=False, **options)
        print(run.to_string(index=False, float_format="{:.3f}".format), flush=True)
        values.append(run[figure][0])
    median = statistics.median(values)
    verdict = "reaches" if median >= least else "MISSES"
    print(f"{name} on {corpus_name}: median {figure} {median:.3f} {verdict} {least}\n", flush=True)
    return median >= least


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=list(CHECKS))
    parser.add_argument("--device", default="auto")
    parser.add_argument("--resume", default="results/published_check", metavar="FOLDER")
    args = parser.parse_args()
    passed = [check(name, args.device, args.resume) for name in CHECKS if args.only in (None, name)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
