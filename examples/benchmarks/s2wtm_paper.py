"""Rerun the experiments of the S2WTM paper (Adhya and Sanyal 2025).

Finished rows are kept in results/, so the same command resumes.
"""

import statistics

import pandas as pd
from common import SEVEN, figures_of, glove, load, main, medians, one_fit, run, show, top_words
from peers import TopMost

from sktopics import NSTMTransformer, S2WTMTransformer, published_params
from sktopics.evaluation import baselines
from sktopics.metrics import align_topics

TWO = ["bbc", "search_snippets"]
PROJECTIONS = (250, 1000, 8000)
COLUMNS = ["corpus", "model", "seeds", "npmi", "cv", "diversity", "irbo", "wi_c", "nmi"]
COLUMNS += ["svm_accuracy", "svm_nmi", "svm_purity", "fit_seconds"]
# The paper's tables 3, 4 and 8, in the order of SEVEN.
PAPER = {
    "npmi": [0.167, 0.252, 0.101, 0.146, 0.045, 0.191, 0.133],
    "cv": [0.723, 0.863, 0.492, 0.683, 0.572, 0.663, 0.558],
    "irbo": [0.994, 1.000, 0.999, 1.000, 0.994, 0.998, 1.000],
    "wi_c": [0.881, 0.854, 0.857, 0.851, 0.868, 0.859, 0.847],
    "svm_nmi": [0.437, 0.729, 0.464, 0.547, 0.471, 0.557, 0.254],
    "svm_purity": [0.469, 0.874, 0.680, 0.749, 0.521, 0.644, 0.686],
}


def published(name, **changes):
    return S2WTMTransformer(**published_params("s2wtm", name) | changes)


def run_published(models, corpus, args, **options):
    """Three seeds on bbc and one elsewhere, classified by the encoder's output as in the paper."""
    seeds = 3 if corpus.name == "bbc" else 1
    return run(models, corpus, args, seeds=seeds, svm_features="embed", **options)


def tables(args):
    """Tables 3, 4 and 8 and figure 2: as published, by default, and LDA, LSI and NMF."""
    common = {"word_vectors": glove(required=False)}
    for name in args.corpora or SEVEN:
        paper = {"corpus": name, "model": "paper", "seeds": 5} | figures_of(name, PAPER)
        corpus = load(name)
        slow = {} if name == "bbc" else one_fit(corpus)
        classical = baselines()
        table = medians(
            run_published({"published": published(name)}, corpus, args, **common, **slow),
            run({"default": S2WTMTransformer()}, corpus, args, **common),
            run({"LDA": classical.pop("LDA")}, corpus, args, seeds=1, **common),
            run(classical, corpus, args, seeds=3, **common),
        )
        show(pd.concat([table, pd.DataFrame([paper])]), COLUMNS)


def vary(changes, args):
    """Each change, to the defaults and to the published set-up."""
    vectors = glove(required=False)
    for name in args.corpora or TWO:
        corpus = load(name)
        options = {"word_vectors": vectors, **one_fit(corpus)}
        quick = {f"default, {k}": S2WTMTransformer(**v) for k, v in changes.items()}
        slow = {f"published, {k}": published(name, **v) for k, v in changes.items()}
        rows = run(quick, corpus, args, **options), run_published(slow, corpus, args, **options)
        show(medians(*rows), COLUMNS)


def priors(args):
    """The three priors, the Euclidean variant (table 6), and no transport term."""
    changes = {prior: {"prior": prior} for prior in ("mixture", "vmf", "uniform", "dirichlet")}
    vary(changes | {"no transport": {"transport_weight": 0.0}}, args)


def projections(args):
    """Table 7: the number of projections against NPMI."""
    vary({f"M={m}": {"n_projections": m} for m in PROJECTIONS}, args)


def epoch_times(args):
    """Table 7: the number of projections against an epoch's time. Keep the machine idle."""
    for name in args.corpora or TWO:
        corpus, rows = load(name), []
        default = S2WTMTransformer(len(corpus.target_names))
        for label, model in {"default": default, "published": published(name)}.items():
            model.set_params(max_iter=4, device=args.device, random_state=0)
            row = {"corpus": name, "model": label}
            for m in (32, *PROJECTIONS):
                history = model.set_params(n_projections=m).fit(corpus.counts).net_.history
                row[f"M={m}"] = statistics.median(history[1:, "dur"])  # the first warms up
            rows.append(row)
        show(pd.DataFrame(rows))


def tuning(args):
    """Bayesian tuning of NPMI over the paper's parameters, from the defaults."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    for name in args.corpora or TWO:
        corpus = load(name)

        def objective(trial, corpus=corpus):
            model = S2WTMTransformer(
                prior=trial.suggest_categorical("prior", ["mixture", "vmf", "uniform"]),
                n_projections=trial.suggest_int("n_projections", 16, 512, log=True),
                batch_size=trial.suggest_categorical("batch_size", [128, 256, 512]),
                dropout=trial.suggest_float("dropout", 0.0, 0.5),
                transport_weight=trial.suggest_float("transport_weight", 0.5, 10.0),
            )
            # Seed 99 is not among those that the winner is then measured with.
            return run({"trial": model}, corpus, args, seeds=[99], progress=False)["npmi"][0]

        # A seeded sampler asks for the same trials again, and their rows are kept.
        sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=6)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.optimize(objective, n_trials=20)
        print(name, study.best_params)
        models = {"default": S2WTMTransformer(), "tuned": S2WTMTransformer(**study.best_params)}
        show(medians(run(models, corpus, args)), COLUMNS)


def peers(args):
    """TopMost's ProdLDA, ETM and ECRTM at their own defaults, beside ours."""
    for name in args.corpora or TWO:
        corpus = load(name)
        once = one_fit(corpus)
        ours = {"S2WTM": S2WTMTransformer(), "NSTM": NSTMTransformer()}
        theirs = {f"TopMost {model}": TopMost(model) for model in ("ProdLDA", "ECRTM")}
        theirs["TopMost ETM"] = TopMost("ETM", options={"train_WE": True})
        rows = run(ours, corpus, args, **once), run(theirs, corpus, args, seeds=1, **once)
        show(medians(*rows), COLUMNS)


def aligned(args):
    """Table 5: the same topics, as each model words them."""
    corpus = load((args.corpora or SEVEN)[0])
    k, models = len(corpus.target_names), ("S2WTM", "NSTM", "LDA", "LSI", "NMF")
    topics = {name: top_words(name, corpus, k, 10) for name in models}
    partners = {
        n: {i: j for i, j, _ in align_topics(topics["S2WTM"], t)} for n, t in topics.items()
    }
    for topic in range(k):
        for name in models:
            print(f"{topic:2} {name:6}", *topics[name][partners[name][topic]])
        print()


if __name__ == "__main__":
    main(__doc__, tables, priors, projections, epoch_times, tuning, peers, aligned)
