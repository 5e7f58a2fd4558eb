"""Time sktopics beside its peers, in one process and after a warm-up.

    python examples/benchmarks/speed.py [PART ...] [--device cpu]

Each line is printed as soon as it is measured. Keep the machine otherwise idle.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from common import SEVEN, held_file, released
from held_out import RAW, make, parts, texts
from peers import TopMost
from sklearn import clone
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import HashingVectorizer

from sktopics import NSTMTransformer, S2WTMTransformer, load, save
from sktopics.datasets import fetch_corpus, make_topics
from sktopics.transport import random_planes, spherical_sliced_wasserstein

MODELS = (S2WTMTransformer, NSTMTransformer)
EARLIER = "a2e185c"  # the first release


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
        turns = [(seconds(ours, *case, repeats=21), seconds(pot, *case)) for _ in range(9)]
        own, theirs = np.median(turns, axis=0)
        report(f"sliced {(n, d, m)}", own, "POT", theirs)


def nstm(device):
    """Whole fits of NSTM on web_snippets, with 100 topics, batches of 200 and GloVe."""
    corpus = fetch_corpus("web_snippets")
    X, glove = corpus.counts[corpus.split == "train"], np.array(corpus.embeddings.vectors)
    ours = NSTMTransformer(100, embeddings=glove, batch_size=200, device=device, random_state=0)
    theirs = TopMost("NSTM", 100, 1, {"pretrained_WE": glove, "train_WE": False}, device)
    ours.fit(X), theirs.fit(X[:400])
    theirs_each = seconds(theirs.fit, X)  # its first epoch
    each = seconds(ours.fit, X, repeats=3) / ours.n_iter_
    report(f"NSTM, an epoch of {ours.n_iter_}, set-up included", each, "TopMost", theirs_each)
    print(f"  documents a second: {X.shape[0] / each:,.0f} and {X.shape[0] / theirs_each:,.0f}")


def nmf(device):
    """A default fit_transform of each of the ten corpora's training parts, as a median of seeds."""
    names, args = ("NMF", "S2WTM", "NSTM"), argparse.Namespace(device=device)
    totals = np.zeros(3)
    for corpus in SEVEN + RAW:
        X, y, _, _ = parts(corpus)
        for name in names if corpus == SEVEN[0] else ():
            make(name, X, 2, 0, args).fit(X[:500])
        fits = [[make(name, X, len(set(y)), seed, args) for name in names] for seed in range(3)]
        times = np.median([[seconds(fit_and_read, m, X) for m in models] for models in fits], 0)
        print("  {}: NMF {:.2f} s, S2WTM {:.2f} s, NSTM {:.2f} s".format(corpus, *times))
        totals += times
    for name, total in zip(names[1:], totals[1:], strict=True):
        report("NMF", totals[0], name, total)


def fit_and_read(model, X):
    """Our models work out their topics' words only when asked."""
    return model.fit_transform(X), getattr(model, "components_", None)


def hashing(device):
    """A fit and two one-document chunks on a million hashed columns, and on those in use."""
    hasher = HashingVectorizer(stop_words="english", alternate_sign=False, norm=None)
    wide = hasher.transform(texts("tagmynews_part")[0]["text"])
    used = wide[:, np.unique(wide.indices)]

    def work(model, X):
        return model.fit(X[2:]).partial_fit(X[:1]).partial_fit(X[1:2]).components_

    for model in (cls(20, device=device, random_state=0) for cls in MODELS):
        work(model, wide[:500])
        times = np.median([[seconds(work, model, X) for X in (used, wide)] for _ in range(3)], 0)
        work_done = f"{type(model).__name__}, {used.shape[1]:,} columns"
        report(work_done, times[0], f"{wide.shape[1]:,}", times[1])


def command(device):
    """The whole process of `sktopics fit` on 20 Newsgroups, now and in the first release."""
    root, file = Path(__file__).resolve().parents[2], held_file("raw/20news.jsonl.gz").resolve()
    with TemporaryDirectory() as name, released(EARLIER) as earlier:
        folder = Path(name)

        def fit(package):
            line = [sys.executable, "-m", "sktopics", "fit", file, "--device", device]
            line += ["--topics", "20", "--out", "results", "--overwrite"]
            environment = os.environ | {"PYTHONPATH": str(package)}
            subprocess.run(line, cwd=folder, env=environment, check=True, capture_output=True)

        turns = [[seconds(fit, package) for package in (earlier, root)] for _ in range(4)]
        before, now = np.median(turns[1:], axis=0)  # the first turn compiles the kernels
        report("sktopics fit", now, EARLIER, before)
        files = folder / "results" / "model.sktopics", folder / "small"
        save(load(files[0]), files[1], training_state=False)
        whole, small = (file.stat().st_size / 1e6 for file in files)
        print(f"  its model: {whole:.1f} MB, and {small:.1f} MB without the training state")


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
        report(
            f"{name}, one pass",
            seconds(lambda m: m.fit(X).components_, model),
            "online LDA",
            theirs[0],
        )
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
    named = {f.__name__: f for f in (nmf, hashing, command, sliced, nstm, floor, large)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(named), help=", ".join(named))
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, {args.device}")
    for part in args.parts:
        named[part](args.device)
