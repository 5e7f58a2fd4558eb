"""Time sktopics beside its peers, in one process and after a warm-up.

    python examples/benchmarks/speed.py [PART ...] [--device cpu]

Each line is printed as soon as it is measured. Keep the machine otherwise idle. The parts
`bertopic` and `labelling` download all-MiniLM-L6-v2, and need the peers of doc/quality.md.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from common import ENCODER, SEVEN, held_file
from held_out import FEEDBACK, RAW, counter, make, parts, texts
from peers import TopMost
from sklearn import clone
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import HashingVectorizer

from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer, load, save
from sktopics.datasets import fetch_corpus, load_scipy_docs, make_topics
from sktopics.transport import random_planes, spherical_sliced_wasserstein

MODELS = (S2WTMTransformer, NSTMTransformer)
SMALL_CORPUS = 2000  # documents
MOST_ENCODED = 1000  # of the long posts, which the encoder takes minutes over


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


def beside_nmf(corpora, device):
    """Time a default fit_transform of each (counts, number of topics), as a median of seeds."""
    names = ("NMF", "S2WTM", "NSTM")
    args = argparse.Namespace(device=device)
    first, _ = next(iter(corpora.values()))
    for name in names:
        fit_and_read(make(name, first, 2, 0, args), first[:500])
    totals = np.zeros(len(names))
    for corpus, (X, n_topics) in corpora.items():
        fits = [[make(name, X, n_topics, seed, args) for name in names] for seed in range(3)]
        times = np.median([[seconds(fit_and_read, m, X) for m in models] for models in fits], 0)
        print_ratios(corpus, times)
        totals += times
    return totals


def print_ratios(work, times):
    peer, *ours = times
    ratios = ", ".join(f"{own:.2f} s, {own / peer:.1f} times" for own in ours)
    print(f"{work}: NMF {peer:.2f} s; S2WTM and NSTM {ratios}", flush=True)


def nmf(device):
    """Each of the ten corpora's training parts, with a topic for each label."""
    corpora = {}
    for corpus in SEVEN + RAW:
        X, y, _, _ = parts(corpus)
        corpora[corpus] = X, len(set(y))
    print_ratios("All ten", beside_nmf(corpora, device))


def small(device):
    """bbc, SciPy's docstrings, and 2,000 texts of each raw corpus and each corpus of requests."""
    X, y, _, _ = parts("bbc")
    docs = load_scipy_docs()
    corpora = {
        "bbc": (X, len(set(y))),
        "scipy": (counter().fit_transform(docs.data), len(set(docs.target))),
    }
    for corpus in RAW + FEEDBACK:
        sample = texts(corpus)[0].sample(SMALL_CORPUS, random_state=0)
        corpora[corpus] = counter().fit_transform(sample["text"]), sample["label"].nunique()
    beside_nmf(corpora, device)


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


def bertopic(device):
    """banking77's training part, from raw text to each text's topic and the topics' words."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(ENCODER, device=device)
    requests = texts("banking77")[0]["text"].tolist()

    def ours(cls, documents):
        model = TopicVectorizer(cls(77, device=device, random_state=0))
        return model.fit_predict(documents), model.top_words()

    def theirs(documents):
        """Its defaults, under which UMAP has no seed and so uses every core."""
        return BERTopic(embedding_model=encoder).fit_transform(documents)

    warm_up = requests[:4200]  # UMAP compiles other kernels below 4,096 documents.
    theirs(warm_up)
    for cls in MODELS:
        ours(cls, warm_up)
    turns = [
        [seconds(theirs, requests), *(seconds(ours, cls, requests) for cls in MODELS)]
        for _ in range(3)
    ]
    peer, *times = np.median(turns, axis=0)
    for cls, own in zip(MODELS, times, strict=True):
        report(cls.__name__, own, "BERTopic", peer)


def labelling(device):
    """`predict` of test texts, by a model that has just been opened, against encoding them."""
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(ENCODER, device=device)
    for corpus in FEEDBACK + RAW:
        train, test, _ = texts(corpus)
        new = test["text"].tolist()
        encoded = new if corpus in FEEDBACK else test["text"].sample(MOST_ENCODED, random_state=0)
        encoder.encode(new[:64])
        theirs = seconds(encoder.encode, list(encoded)) * len(new) / len(encoded)
        for cls in MODELS:
            model = TopicVectorizer(cls(train["label"].nunique(), device=device, random_state=0))
            model.fit(train["text"]).predict(train["text"][:64])
            with TemporaryDirectory() as folder:
                file = Path(folder, "model.sktopics")
                save(model, file)
                own = statistics.median(seconds(load(file).predict, new) for _ in range(5))
            report(f"{corpus}, {len(new):,} texts, {cls.__name__}", own, "the encoder", theirs)


def command(device):
    """The whole process of `sktopics fit` on 20 Newsgroups, and the size of its model."""
    posts = held_file("raw/20news.jsonl.gz")
    with TemporaryDirectory() as name:
        folder = Path(name)
        line = [sys.executable, "-m", "sktopics", "fit", posts, "--topics", "20"]
        line += ["--device", device, "--out", folder / "results", "--overwrite"]

        def fit():
            subprocess.run(line, check=True, capture_output=True)

        fit()  # compiles the kernels
        print(f"sktopics fit: {seconds(fit, repeats=3):.1f} s")
        whole = folder / "results" / "model.sktopics"
        bare = folder / "bare.sktopics"
        save(load(whole), bare, training_state=False)
        sizes = [file.stat().st_size / 1e6 for file in (whole, bare)]
        print("  its model: {:.1f} MB, and {:.1f} MB without the training state".format(*sizes))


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
    all_parts = (nmf, small, large, bertopic, labelling, hashing, command, sliced, nstm, floor)
    named = {part.__name__: part for part in all_parts}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(named), help=", ".join(named))
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, {args.device}")
    for part in args.parts:
        named[part](args.device)
