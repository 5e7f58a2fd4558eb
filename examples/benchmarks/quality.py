"""Measure the defaults against the papers, NMF and Gibbs LDA.

Finished rows are kept in results/, so the same command resumes.
"""

import pandas as pd
from common import SEVEN, figures_of, load, main, medians, one_fit, run, show
from peers import GibbsLDA
from sklearn.feature_extraction.text import CountVectorizer

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics.evaluation import baselines

OURS = {"S2WTM": S2WTMTransformer, "NSTM": NSTMTransformer}
COLUMNS = ["corpus", "model", "n_topics", "seeds", "npmi", "npmi_held_out", "cv", "diversity"]
COLUMNS += ["irbo", "nmi", "nmi_range", "svm_accuracy", "svm_nmi", "svm_purity", "fit_seconds"]
# The best of the S2WTM paper, tf-idf NMF and Gibbs LDA, in the order of SEVEN.
TO_BEAT = {
    "npmi": [0.167, 0.252, 0.101, 0.146, 0.045, 0.191, 0.133],
    "nmi": [0.368, 0.771, 0.390, 0.460, 0.342, 0.352, 0.216],
    "svm_accuracy": [0.469, 0.934, 0.680, 0.749, 0.521, 0.644, 0.686],
}


def ours():
    return {name: cls() for name, cls in OURS.items()}


def cells(args):
    """The 21 cells by two readouts, with NMF (three seeds) and tomotopy (one) in the same run."""
    specific = {f"{name}, documents": cls(readout="documents") for name, cls in OURS.items()}
    won = dict.fromkeys([*OURS, *specific], 0)
    for name in args.corpora or SEVEN:
        goals, corpus = figures_of(name, TO_BEAT), load(name)
        runs = pd.concat(
            [
                run(ours() | specific, corpus, args),
                run({"NMF": baselines()["NMF"]}, corpus, args, seeds=3),
                run({"Gibbs LDA": GibbsLDA()}, corpus, args, seeds=1),
            ]
        )
        table, nmi = medians(runs), runs.groupby("model")["nmi"]
        table["nmi_range"] = table["model"].map(nmi.max() - nmi.min())
        show(pd.concat([table, pd.DataFrame([{"model": "to beat", **goals}])]), COLUMNS)
        for row in table[table["model"].isin(won)].to_dict("records"):
            counted = [figure for figure in goals if figure != "npmi" or row["diversity"] >= 0.85]
            won[row["model"]] += sum(row[figure] >= goals[figure] for figure in counted)
    print("Cells won:", won)


def raw(args):
    """A hundred topics of raw text, against NMF."""
    vectorizer = CountVectorizer(stop_words="english", min_df=5)
    options = {"protocol": "nstm", "n_topics": 100, "vectorizer": vectorizer}
    nmf = {"NMF": baselines()["NMF"].set_params(nmf__max_iter=200)}
    for name in args.corpora or ["scipy", "raw/tagmynews_part", "raw/20news"]:
        corpus = load(name)
        rows = run(ours(), corpus, args, **options), run(nmf, corpus, args, seeds=1, **options)
        show(medians(*rows), COLUMNS)


def sampling(args):
    """The sampled softmax and lazy updates, which act on a large vocabulary."""
    corpus = load((args.corpora or ["web_snippets"])[0])
    changes = [{}, {"n_sampled_words": None}, {"lazy_updates": False}]
    models = {f"{name} {v}": cls(**v) for name, cls in OURS.items() for v in changes}
    show(medians(run(models, corpus, args, **one_fit(corpus))), COLUMNS)


if __name__ == "__main__":
    main(__doc__, cells, raw, sampling)
