"""Short texts on many narrow subjects, from raw text and with the default words.

Each figure is the median over the seeds. Rows are printed as they finish.
"""

import resource
import time
from functools import cache

import measures
import numpy as np
import pandas as pd
from common import main, read_lines, show, vectors_of
from held_out import FEEDBACK, OURS, RAW, make, medians, parts, texts
from scale import apart
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score, roc_auc_score

from sktopics import TopicVectorizer
from sktopics.text import TextVectorizer


@cache
def counted(corpus):
    """The training counts, the test counts and the test labels."""
    train, test, _ = texts(corpus)
    vectorizer = TextVectorizer()
    X = vectorizer.fit_transform(train["text"])
    return X, vectorizer.transform(test["text"]), test["label"]


def timed_topics(model, X, X_test, **fit_params):
    """Fit, and give the test documents' largest topics and the fit's seconds."""
    start = time.perf_counter()
    model.fit(X, **fit_params)
    seconds = time.perf_counter() - start
    return model.transform(X_test).argmax(axis=1), seconds


def compare(args, variants):
    """Print the held-out NMI of each variant, given as (model, parameters, with an encoder)."""
    rows = []
    for label, (name, params, is_taught) in variants.items():
        if args.only not in label:
            continue
        for corpus in args.corpora or FEEDBACK:
            X, X_test, y_test = counted(corpus)
            if name == "NMF":  # It does better without function words.
                X, _, X_test, _ = parts(corpus)
            taught = {}
            if is_taught:
                taught["document_embeddings"] = vectors_of(texts(corpus)[0], corpus, "train")
            for seed in range(args.seeds):
                model = make(name, X, y_test.nunique(), seed, args, **params)
                topics, seconds = timed_topics(model, X, X_test, **taught)
                nmi = normalized_mutual_info_score(y_test, topics)
                rows.append({"model": label, "corpus": corpus, "nmi": nmi, "seconds": seconds})
        figures = medians(rows).loc[label]
        figures.loc["mean"] = figures.mean()
        print(label, figures.to_string(float_format="{:.4f}".format), sep="\n", flush=True)


def table(args):
    """Held-out NMI from counts alone, and with an encoder for the fit."""
    variants = {"NMF": ("NMF", {}, False)}
    for name in OURS:
        variants[f"{name}, counts"] = name, {}, False
        variants[f"{name}, encoder"] = name, {}, True
    compare(args, variants)


def ablations(args):
    """The same without the neighbours, without training, and without the transport term."""
    variants = {}
    for name in OURS:
        for change in ({"neighbours": False}, {"max_iter": 0}, {"transport_weight": 0.0}):
            variants[f"{name}, counts, {change}"] = name, change, False
        variants[f"{name}, encoder, start"] = name, {"max_iter": 0}, True
    compare(args, variants)


def number(args):
    """n_components="auto" beside the number of labels, by adjusted mutual information and time."""
    rows = []
    for corpus in args.corpora or FEEDBACK + RAW:
        X, X_test, y_test = counted(corpus)
        for name in (name for name in OURS if args.only in name):
            make(name, X, "auto", 0, args).fit(X[:500])  # loads compiled kernels
            for seed in range(args.seeds):
                row = {"model": name, "corpus": corpus}
                for kind, n_topics in (("true", y_test.nunique()), ("auto", "auto")):
                    model = make(name, X, n_topics, seed, args)
                    topics, row[f"{kind}_seconds"] = timed_topics(model, X, X_test)
                    row[f"{kind}_topics"] = model.n_components_
                    row[f"{kind}_ami"] = adjusted_mutual_info_score(y_test, topics)
                rows.append(row)
        figures = medians(rows)
        figures["ami_ratio"] = figures["auto_ami"] / figures["true_ami"]
        figures["time_ratio"] = figures["auto_seconds"] / figures["true_seconds"]
        show(figures.xs(corpus, level="corpus", drop_level=False).reset_index())
    show(figures.groupby("model")[["ami_ratio", "time_ratio"]].mean().reset_index())


def no_topic(args):
    """How well score_samples tells clinc150's out-of-scope requests from its test requests."""
    requests = read_lines("feedback/clinc150")
    train = requests[requests["split"] == "train"]
    new = requests[requests["split"] != "train"]
    is_in_scope = (new["split"] == "test").to_numpy()
    rows = []
    for name in (name for name in OURS if args.only in name):
        for neighbours in (False, True):
            for seed in range(args.seeds):
                step = make(name, None, train["label"].nunique(), seed, args, neighbours=neighbours)
                model = TopicVectorizer(step).fit(train["text"])
                has_no_topic = model.predict(new["text"]) < 0
                figures = {
                    "auc": roc_auc_score(is_in_scope, model.score_samples(new["text"])),
                    "out_of_scope_without_topic": has_no_topic[~is_in_scope].mean(),
                    "others_without_topic": has_no_topic[is_in_scope].mean(),
                }
                rows.append({"model": f"{name}, {neighbours=}", "corpus": "clinc150", **figures})
    show(medians(rows).reset_index())


def small(args):
    """Twelve topics of 1,500 news items on one subject, and five random subjects of 25 requests."""
    news = read_lines("raw/tagmynews_part")
    rows = []
    for corpus in args.corpora or FEEDBACK:
        requests = texts(corpus)[0]
        for seed in range(args.seeds):
            subjects = requests["label"].drop_duplicates().sample(5, random_state=seed)
            chosen = requests[requests["label"].isin(subjects)]
            chosen = chosen.groupby("label").sample(25, random_state=seed)
            mixed = pd.concat(
                [chosen, news[news["label"] == "sport"].sample(1500, random_state=seed)]
            )
            X = TextVectorizer().fit_transform(mixed["text"])
            for name in (name for name in OURS if args.only in name):
                proportions = make(name, X, 12, seed, args).fit_transform(X)
                is_found = measures.are_found(mixed["label"], proportions)
                topics = pd.Series(proportions.argmax(axis=1)[:125])
                main_topics = topics.groupby(chosen["label"].to_numpy()).agg(lambda t: t.mode()[0])
                figures = {"found": is_found[subjects].sum(), "topics": main_topics.nunique()}
                rows.append({"model": name, "corpus": corpus, **figures})
    show(pd.DataFrame(rows).groupby(["model", "corpus"]).mean().reset_index())


def _fit_many(name, n_documents, args):
    """Fit on clinc150's requests, each with two random words more, so that none is a copy."""
    X, X_test, y_test = counted("clinc150")
    rng = np.random.default_rng(0)
    noise = np.ones(2 * n_documents, X.dtype), rng.integers(X.shape[1], size=2 * n_documents)
    noise = sparse.csr_array((*noise, 2 * np.arange(n_documents + 1)), (n_documents, X.shape[1]))
    many = sparse.csr_array(X)[rng.integers(X.shape[0], size=n_documents)] + noise
    make(name, X, 10, 0, args).fit(X[:500])  # loads compiled kernels
    topics, seconds = timed_topics(make(name, X, y_test.nunique(), 0, args), many, X_test)
    return {
        "model": name,
        "documents": n_documents,
        "seconds": seconds,
        "peak_gib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
        "nmi": normalized_mutual_info_score(y_test, topics),
    }


def sizes(args):
    """Time and peak memory for 10,000 to a million requests, each in a new process. Linux only."""
    for name in (name for name in OURS if args.only in name):
        for n_documents in (10_000, 100_000, 1_000_000):
            show(pd.DataFrame([apart(_fit_many, name, n_documents, args)]))


if __name__ == "__main__":
    main(__doc__, table, ablations, number, no_topic, small, sizes, seeds=3)
