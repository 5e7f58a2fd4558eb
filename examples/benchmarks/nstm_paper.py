"""Rerun the experiments of the NSTM paper (Zhao, Phung, Huynh, Le and Buntine 2021).

Finished rows are kept in results/, so the same command resumes.
"""

import pandas as pd
from common import RESULTS, glove, load, main, run, show
from sklearn.feature_extraction.text import CountVectorizer

from sktopics import NSTMTransformer, published_params
from sktopics.evaluation import summarize

COLUMNS = ["corpus", "model", "seeds", "best_half_npmi", "best_half_diversity"]
COLUMNS += ["best_half_diversity_std", "purity", "purity_std", "nmi", "nmi_std", "fit_seconds"]
# The paper's tables 3 and 4. The raw corpora only stand in for the paper's.
PAPER = {
    "web_snippets": {"best_half_diversity": 0.944, "purity": 0.451, "nmi": 0.201},
    "raw/20news": {"best_half_diversity": 0.646, "purity": 0.477, "nmi": 0.415},
    "raw/tagmynews_part": {"best_half_diversity": 0.965, "purity": 0.637, "nmi": 0.334},
    "raw/reuters": {"best_half_diversity": 0.705},
}


def published(vectors, **changes):
    """The published set-up, with a sample for the target's flat part. `sweep` checks that."""
    settings = published_params("nstm") | {"n_background_words": 256} | changes
    return NSTMTransformer(**settings, embeddings=vectors)


def means(*runs):
    runs = [rows for rows in runs if len(rows)]
    return summarize(pd.concat(runs)) if runs else pd.DataFrame()


def tables(args):
    """Tables 2 to 4: as published, and by default on GloVe and on the model's own vectors."""
    for name in args.corpora or PAPER:
        corpus, options = load(name), {"protocol": "nstm"}
        vectors = corpus.get("embeddings") or glove()
        if name.startswith("raw/"):
            words = {"stop_words": "english", "token_pattern": r"\b[a-z]{3,}\b"}
            options["vectorizer"] = CountVectorizer(min_df=5, max_features=5000, **words)
        quick = {
            "default, own vectors": NSTMTransformer(),
            "default, GloVe": NSTMTransformer(embeddings=vectors),
        }
        table = means(
            run({"published": published(vectors)}, corpus, args, seeds=1, **options),
            run(quick, corpus, args, **options),
        )
        paper = {"corpus": name, "model": "paper", "seeds": 5, **PAPER.get(name, {})}
        show(pd.concat([table, pd.DataFrame([paper])]), COLUMNS)


def sweep(args):
    """Figure 2: epsilon, alpha, and no Sinkhorn term. The published set-up runs ten epochs."""
    corpus = load((args.corpora or ["web_snippets"])[0])
    changes = {"unchanged": {}, "no Sinkhorn": {"transport_weight": 0.0}}
    changes |= {f"epsilon={e}": {"likelihood_weight": e} for e in (0.007, 0.7)}
    changes |= {f"alpha={a}": {"sinkhorn_alpha": a} for a in (5.0, 10.0)}
    vectors = corpus.embeddings
    slow = {f"published, {k}": published(vectors, max_iter=10, **v) for k, v in changes.items()}
    slow["published, exact target"] = published(vectors, max_iter=10, n_background_words=None)
    quick = {f"default, {k}": NSTMTransformer(embeddings=vectors, **v) for k, v in changes.items()}
    for weight in (0.0, 1.0, 30.0):  # where the decoder names the topics, the term shapes them too
        for readout in ("headings", "decoder"):
            changed = {"transport_weight": weight, "readout": readout}
            quick[f"default, {changed}"] = NSTMTransformer(embeddings=vectors, **changed)
    rows = run(slow, corpus, args, seeds=1, protocol="nstm")
    show(means(rows, run(quick, corpus, args, protocol="nstm")), COLUMNS)


def topic_map(args):
    """Figure 3: a t-SNE map of the topics, written to results/topic_map.png."""
    from sktopics.plotting import TopicMapDisplay

    corpus = load((args.corpora or ["web_snippets"])[0])
    model = NSTMTransformer(100, embeddings=corpus.embeddings, device=args.device, random_state=0)
    model.fit(corpus.counts, vocabulary=corpus.vocabulary)
    RESULTS.mkdir(exist_ok=True)
    TopicMapDisplay.from_estimator(model).figure_.savefig(RESULTS / "topic_map.png", dpi=90)


if __name__ == "__main__":
    main(__doc__, tables, sweep, topic_map)
