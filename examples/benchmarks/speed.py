"""Time sktopics beside its peers, in one process and after a warm-up.

    python examples/benchmarks/speed.py [sliced nstm seven large floor] [--device cpu]

Each line is printed as soon as it is measured. Keep the machine otherwise idle.
"""

import argparse
import statistics
import time

import numpy as np
import torch
from common import SEVEN
from peers import GibbsLDA, TopMost
from sklearn import clone
from sklearn.decomposition import LatentDirichletAllocation

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics.datasets import fetch_corpus, make_topics
from sktopics.transport import random_planes, spherical_sliced_wasserstein

MODELS = (S2WTMTransformer, NSTMTransformer)


def seconds(function, *args, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function(*args)
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(work, ours, peer, theirs):
    print(f"{work}: {ours:.4g} s; {peer}: {theirs:.4g} s; {theirs / ours:.1f} times", flush=True)


def sliced(device):
    """The spherical sliced distance's value and gradient, on the same points and planes."""
    import ot

    def ours(x, y, planes):
        value = spherical_sliced_wasserstein(x, y, planes=planes)
        return value, torch.autograd.grad(value, x)

    def pot(x, y, planes):
        value = ot.sliced_wasserstein_sphere(x, y, n_projections=len(planes), projections=planes)
        return value**2, torch.autograd.grad(value**2, x)

    torch.manual_seed(0)
    for n, d, m in [(256, 5, 8000), (64, 10, 2000), (1024, 20, 1000)]:
        x, y = torch.nn.functional.normalize(torch.randn(2, n, d, device=device), dim=2)
        case = (x.requires_grad_(), y, random_planes(m, d, device=device))
        torch.testing.assert_close(ours(*case)[0], pot(*case)[0], rtol=1e-2, atol=0)
        theirs = seconds(pot, *case, repeats=3)
        report(f"sliced {(n, d, m)}", seconds(ours, *case, repeats=101), "POT", theirs)


def nstm(device, epochs=3):
    """Whole fits of NSTM on web_snippets, with 100 topics, batches of 200 and GloVe."""
    corpus = fetch_corpus("web_snippets")
    X, glove = corpus.counts[corpus.split == "train"], np.array(corpus.embeddings.vectors)
    ours = NSTMTransformer(100, embeddings=glove, batch_size=200, device=device, random_state=0)
    theirs = TopMost("NSTM", 100, 1, {"pretrained_WE": glove, "train_WE": False}, device)
    ours.fit(X), theirs.fit(X[:400])
    theirs_each = seconds(theirs.fit, X)  # its first epoch
    for max_iter in ("auto", epochs):
        each = seconds(ours.set_params(max_iter=max_iter).fit, X, repeats=3) / ours.n_iter_
        report(f"NSTM, an epoch of {ours.n_iter_}, set-up included", each, "TopMost", theirs_each)
        print(f"  documents a second: {X.shape[0] / each:,.0f} and {X.shape[0] / theirs_each:,.0f}")


def seven(device):
    """A default fit_transform of each of the S2WTM paper's corpora."""
    totals = np.zeros(3)
    for name in SEVEN:
        corpus = fetch_corpus(name)
        X, k = corpus.counts, len(corpus.target_names)
        models = [
            *(cls(k, device=device, random_state=0) for cls in MODELS),
            GibbsLDA(k, workers=0),
        ]
        for model in models if name == SEVEN[0] else ():
            model.fit_transform(X[:500])
        times = [seconds(model.fit_transform, X) for model in models]
        print("  {}: S2WTM {:.2f} s, NSTM {:.2f} s, tomotopy {:.2f} s".format(name, *times))
        totals += times
    for cls, total in zip(MODELS, totals, strict=False):
        report(f"{cls.__name__}, seven corpora", total, "tomotopy", totals[2])


def large(device):
    """One pass over 200,000 x 100,000 with 100 topics, then transform of 100,000 documents."""
    X = make_topics(200_000, 100_000, 100, document_length=75, random_state=0).counts
    online = {"learning_method": "online", "batch_size": 4096, "n_jobs": -1}
    lda = LatentDirichletAllocation(100, total_samples=X.shape[0], random_state=0, **online)
    models = [cls(100, max_iter=1, device=device, random_state=0) for cls in MODELS]
    for model in [*models, lda]:
        clone(model).set_params(batch_size=1000).partial_fit(X[:1000]).transform(X[:1000])
    # LDA's `fit` would add a second pass, for its perplexity.
    theirs = seconds(lda.partial_fit, X), seconds(lda.transform, X[:100_000])
    for model in models:
        name = type(model).__name__
        report(f"{name}, one pass", seconds(model.fit, X), "online LDA", theirs[0])
        report(f"{name}, transform", seconds(model.transform, X[:100_000]), "LDA", theirs[1])


def floor(device):
    """A default step on biomedical, against its matrix products at this machine's best rate."""
    a = torch.ones(2048, 2048, device=device)
    rate = 2 * 2048**3 / seconds(torch.mm, a, a, repeats=9)
    X = fetch_corpus("biomedical").counts
    for cls in MODELS:
        model = cls(20, batch_size=256, device=device, random_state=0).fit(X)
        with torch.profiler.profile(with_flops=True) as profile:
            model.partial_fit(X[:256])
        flops = sum(event.flops for event in profile.events() if "mm" in event.name)
        steps = -(-X.shape[0] // 256)
        step = statistics.median(model.fit(X).net_.history[:, "dur"]) / steps
        print(
            f"{cls.__name__}: {flops / 1e6:.0f} MFLOP a step is {1e3 * flops / rate:.2f} ms at "
            f"{rate / 1e9:.0f} GFLOP/s; a step takes {1e3 * step:.2f} ms, "
            f"{step * rate / flops:.1f} times that"
        )


if __name__ == "__main__":
    parts = {function.__name__: function for function in (sliced, nstm, seven, large, floor)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, {args.device}")
    for part in args.parts:
        parts[part](args.device)
