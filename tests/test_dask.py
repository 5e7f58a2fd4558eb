"""The example's search, on worker processes that talk over loopback."""

import os
import runpy
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

from tests.persistence.helpers import SUBJECTS, make_texts

distributed = pytest.importorskip("distributed")
EXAMPLE = Path(__file__).parents[1] / "examples" / "dask_search.py"


@pytest.mark.filterwarnings("ignore:Some topics repeat")
def test_a_search_on_a_cluster_equals_one_in_this_process():
    example = runpy.run_path(str(EXAMPLE))
    texts, _ = make_texts(90, seed=0)
    search = example["make_search"](max_iter=5, device="cpu")
    search.param_grid["model__n_components"] = [3, 9]
    scorer = search.scoring
    search.set_params(
        scoring=lambda model, X: {
            "topics": scorer(model, X),
            "gain": model.score(X),
            "pid": os.getpid(),
        },
        refit="topics",
    )
    here = clone(search).set_params(n_jobs=1).fit(texts)

    with example["local_cluster"]() as cluster, distributed.Client(cluster) as client:
        workers = set(client.run(os.getpid).values())
        example["fit_on_cluster"](search, texts, client)

    used = {pid for fold in range(3) for pid in search.cv_results_[f"split{fold}_test_pid"]}
    assert used <= workers
    assert os.getpid() not in workers
    for name in ("mean_test_topics", "mean_test_gain"):  # thread counts may move the last bits
        assert_allclose(search.cv_results_[name], here.cv_results_[name], atol=1e-3)
    assert search.best_params_["model__n_components"] == 3
    found = search.best_estimator_.top_words(3)
    assert all(any(set(top) <= set(words) for top in found) for words in SUBJECTS.values())
