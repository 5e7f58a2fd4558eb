"""Fit on each corpus's training part, and judge on its test part by labels that no fit sees.

Each figure is the median over the seeds. Rows are printed as they finish.
"""

from functools import cache

import measures
import numpy as np
import pandas as pd
from common import SEVEN, load, main, read_lines, show
from peers import GibbsLDA
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, normalize

from sktopics import NSTMTransformer, S2WTMTransformer

RAW = ["20news", "tagmynews_part", "reuters"]
FEEDBACK = ["banking77", "clinc150"]
DESIGNED_ON = ["bbc", "m10", "search_snippets", "20news", "reuters"]
LEFT_OUT = {
    "20news": ["sci.med", "rec.sport.hockey", "sci.crypt"],
    "tagmynews_part": ["health", "sport"],
}
OURS = {"S2WTM": S2WTMTransformer, "NSTM": NSTMTransformer}


def reuters(n_subjects):
    """The articles that have one label, among the commonest such labels."""
    articles = read_lines("raw/reuters")
    articles = articles[articles["labels"].str.len() == 1]
    articles = articles.assign(label=articles["labels"].str[0])
    return articles[articles["label"].isin(articles["label"].value_counts().index[:n_subjects])]


def counter():
    return CountVectorizer(stop_words="english", min_df=5)


@cache
def texts(name):
    """The training and the test documents, and the vectorizer to fit on the former."""
    if name in FEEDBACK:
        table = read_lines(f"feedback/{name}")
        vectorizer = counter()
    elif name in RAW:
        table = reuters(8) if name == "reuters" else read_lines(f"raw/{name}")
        vectorizer = counter()
        if "split" not in table:
            table["split"] = np.where(np.arange(len(table)) % 5, "train", "test")
    else:
        corpus, vectorizer = load(name), CountVectorizer(analyzer=str.split)
        table = pd.DataFrame({"text": corpus.data, "label": corpus.target, "split": corpus.split})
    return *(table[table["split"] == split] for split in ("train", "test")), vectorizer


@cache
def parts(name):
    """The training counts and labels, then the test counts and labels."""
    train, test, vectorizer = texts(name)
    X, X_test = vectorizer.fit_transform(train["text"]), vectorizer.transform(test["text"])
    return X, train["label"].to_numpy(), X_test, test["label"].to_numpy()


@cache
def wording(name):
    """The word of each column, and the test documents' words in their order."""
    parts(name)
    _, test, vectorizer = texts(name)
    return vectorizer.get_feature_names_out(), list(map(vectorizer.build_analyzer(), test["text"]))


def make(name, X, n_topics, seed, args, **params):
    """One of our models, its start, or NMF on the tf-idf of `X`."""
    if name == "NMF":
        idf = np.log2(X.shape[0] / X.getnnz(axis=0))
        weigh = FunctionTransformer(lambda counts: normalize(counts.multiply(idf).tocsr()))
        return make_pipeline(weigh, NMF(n_topics, init="nndsvda", max_iter=400, random_state=seed))
    params |= {"max_iter": 0} if name.endswith("start") else {}
    return OURS[name.split()[0]](n_topics, device=args.device, random_state=seed, **params)


def medians(rows):
    return pd.DataFrame(rows).groupby(["model", "corpus"], sort=False).median()


def table(args):
    """Both models, their starts and NMF on the ten corpora, by every measure."""
    names = [n for n in ("NMF", "S2WTM start", "S2WTM", "NSTM start", "NSTM") if args.only in n]
    corpora, rows = args.corpora or SEVEN + RAW, []
    for name in names:  # the first call loads compiled kernels
        X = parts(corpora[0])[0]
        make(name, X, 2, 0, args).fit(X[:500])
    for corpus in corpora:
        X, y, X_test, _ = data = parts(corpus)
        for name in names:
            for seed in range(args.seeds):
                model = make(name, X, len(set(y)), seed, args)
                row = measures.clusters_and_features(model, *data)
                row |= measures.headings(model, *wording(corpus), *data)
                if corpus in RAW:
                    model = make(name, X, 20, seed, args).fit(X)
                    row["blend"] = measures.blend(model, X_test)
                    row |= measures.share_errors(model, *data)
                rows.append({"model": name, "corpus": corpus, **row})
        show(medians(rows).xs(corpus, level="corpus", drop_level=False).reset_index())
    figures = medians(rows)
    nmi = figures["nmi"].unstack(sort=False)
    trained = [name for name in OURS if {name, f"{name} start"} <= {*names}]
    gains = [(nmi.loc[n] - nmi.loc[f"{n} start"]).rename(f"{n} gain") for n in trained]
    show(pd.concat([nmi, pd.DataFrame(gains)]).assign(mean=lambda t: t.mean(axis=1)).reset_index())
    show(figures["headings"].unstack(sort=False).reset_index())

    articles, means = reuters(21), figures.groupby("model", sort=False).mean()
    X = counter().fit_transform(articles["text"])
    for name in names:
        fits = (make(name, X, 20, seed, args).fit_transform(X) for seed in range(args.seeds))
        means.loc[name, "subjects"] = np.median(
            [measures.are_found(articles["label"], Z).sum() for Z in fits]
        )
    seeds = pd.DataFrame(rows).groupby(["model", "corpus"])["nmi"]
    means["seed_range"] = (seeds.max() - seeds.min()).groupby("model").max()
    means["least_distinct"] = figures["distinct"].groupby("model").min()
    show(means.T.rename_axis("mean").reset_index())
    no_topic(args)


def lda(args):
    """tomotopy's Gibbs LDA on the ten corpora, for one seed and 1,000 sweeps."""
    rows = []
    for corpus in args.corpora or SEVEN + RAW:
        data = parts(corpus)
        model = GibbsLDA(len(set(data[1])))
        row = measures.clusters_and_features(model, *data)
        row |= measures.headings(model, *wording(corpus), *data)
        rows.append({"model": "LDA", "corpus": corpus, **row})
        show(pd.DataFrame(rows[-1:]))
    show(medians(rows).groupby("model").mean().reset_index())


def no_topic(args):
    """Fit 20 topics without one label, and tell that label's documents by their fit."""
    rows = []
    for corpus in (corpus for corpus in args.corpora or LEFT_OUT if corpus in LEFT_OUT):
        train, test, _ = texts(corpus)
        for label in LEFT_OUT[corpus]:
            vectorizer, is_unrelated = counter(), (test["label"] == label).to_numpy()
            X = vectorizer.fit_transform(train["text"][train["label"] != label])
            for name in (name for name in ("NMF", *OURS) if args.only in name):
                for seed in range(args.seeds):
                    pipeline = make_pipeline(vectorizer, make(name, X, 20, seed, args).fit(X))
                    row = measures.no_topic(pipeline, test["text"], is_unrelated)
                    rows.append({"model": name, "corpus": label, **row})
    if rows:
        show(medians(rows).reset_index())
        show(medians(rows).groupby("model", sort=False).mean().reset_index())


def departures(args):
    """Each departure from the papers, and each transport term, turned off alone."""
    shared = [
        {},
        {"max_iter": 1, "learning_rate": 1e-12},  # the teacher's topics, with no real step
        {"target_weight": 0.0},
        {"init": "random"},
        {"clusters_per_topic": 1},
        {"discount_echoes": False},
        {"readout": "documents"},
        {"readout": "decoder"},
        {"rate_schedule": "constant"},
        {"joined_share": 0.0},
        {"word_dropout": 0.0},
        {"link": "softmax"},
        {"weighting": "counts"},
        {"background": False},
        {"transport_weight": 0.0},
    ]
    own = {"NSTM": [{"cosine_scale": 1.0}, {"batch_norm": True}, {"train_embeddings": False}]}
    for name in OURS:
        for change in (c for c in shared + own.get(name, []) if args.only in f"{name} {c}"):
            rows = []
            for corpus in args.corpora or DESIGNED_ON:
                X, y, X_test, _ = data = parts(corpus)
                for seed in range(args.seeds):
                    model = make(name, X, len(set(y)), seed, args, **change)
                    row = measures.clusters_and_features(model, *data)
                    row |= measures.headings(model, *wording(corpus), *data)
                    row["blend"] = measures.blend(model, X_test)
                    rows.append({"model": f"{name} {change}", "corpus": corpus, **row})
            show(medians(rows).groupby("model").mean().reset_index())


def sphere(args):
    """How many of a test document's ten nearest training documents have its label."""
    large = {"latent_size": 64}
    changes = [large, large | {"transport_weight": 0.0}, large | {"max_iter": 0}, {}]
    rows = []
    for corpus in args.corpora or ["search_snippets", "biomedical", "tagmynews_part"]:
        X, y, X_test, y_test = parts(corpus)
        for seed in range(args.seeds):
            svd = TruncatedSVD(64, random_state=seed)
            places = {
                "SVD": make_pipeline(TfidfTransformer(sublinear_tf=True), svd).fit(X).transform
            }
            places |= {str(c): make("S2WTM", X, 20, seed, args, **c).fit(X).embed for c in changes}
            for name, place in places.items():
                index = NearestNeighbors(n_neighbors=10, metric="cosine").fit(place(X))
                same = y[index.kneighbors(place(X_test))[1]] == y_test[:, None]
                rows.append({"model": name, "corpus": corpus, "same": same.mean()})
    shares = medians(rows)["same"].unstack(sort=False)
    show(shares.assign(mean=shares.mean(axis=1)).reset_index())


if __name__ == "__main__":
    main(__doc__, table, lda, no_topic, departures, sphere, seeds=3)
