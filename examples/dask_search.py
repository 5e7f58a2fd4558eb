"""
========================
A search across machines
========================

Run ``GridSearchCV`` on a Dask cluster. The estimators need no change, since joblib's Dask backend
sends each fit to a worker. Install Dask with ``pip install "dask[distributed]"``, then::

    python examples/dask_search.py                          # two workers on this machine
    python examples/dask_search.py --scheduler tcp://HOST:8786

For the second, run ``dask scheduler`` on HOST and ``dask worker tcp://HOST:8786 --nworkers auto
--nthreads 1`` on each machine, all with the same versions of sktopics and scikit-learn. Dask runs
whatever a client sends it, so keep the cluster on a private network.

Each fit must suit one worker, and holds a whole training fold. Leave ``checkpoint`` and
``distributed`` at their defaults: both are for one large fit.
"""

import argparse
from contextlib import ExitStack

import joblib
import pandas as pd
from dask.distributed import Client, LocalCluster
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold

import sktopics
from sktopics.datasets import fetch_corpus, load_scipy_docs
from sktopics.metrics import make_topic_scorer


def make_search(**parameters):
    """Choose the model and the number of topics by coherence and diversity on held-out texts."""
    models = [
        kind(random_state=0, **parameters)
        for kind in (sktopics.S2WTMTransformer, sktopics.NSTMTransformer)
    ]
    vectorizer = CountVectorizer(stop_words="english", min_df=5, token_pattern=r"\b[a-z]{3,}\b")
    return GridSearchCV(
        sktopics.TopicVectorizer(models[0], vectorizer),
        {"model": models, "model__n_components": [5, 10, 20]},
        scoring=make_topic_scorer(),
        cv=KFold(3, shuffle=True, random_state=0),
        n_jobs=-1,
        error_score="raise",
    )


def local_cluster():
    """Two processes of one thread each, which only this machine can reach."""
    return LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


def fit_on_cluster(search, texts, client):
    """The folds are fitted by the workers, and the best candidate again in this process."""
    with joblib.parallel_config(backend="dask", client=client):
        return search.fit(texts)


def main():
    parser = argparse.ArgumentParser(description="Tune a topic model on a Dask cluster.")
    parser.add_argument("--scheduler", help="a running scheduler (default: start a local cluster)")
    parser.add_argument("--corpus", help="a name for fetch_corpus (default: SciPy's docstrings)")
    parser.add_argument("--out", help="a file to save the best model in")
    options = parser.parse_args()
    texts = (fetch_corpus(options.corpus) if options.corpus else load_scipy_docs()).data

    with ExitStack() as stack:
        cluster = options.scheduler or stack.enter_context(local_cluster())
        search = fit_on_cluster(make_search(), texts, stack.enter_context(Client(cluster)))

    results = pd.DataFrame(search.cv_results_).sort_values("rank_test_score")
    results["model"] = [type(model).__name__ for model in results["param_model"]]
    results["topics"] = results["param_model__n_components"]
    columns = ["model", "topics", "mean_test_score", "std_test_score", "mean_fit_time"]
    print(results[columns].round(3).to_string(index=False))
    for words in search.best_estimator_.top_words(8):
        print(" ".join(words))
    if options.out:
        sktopics.save(search.best_estimator_, options.out)


if __name__ == "__main__":  # each worker process imports this file
    main()
