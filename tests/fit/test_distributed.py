"""Two gloo processes on loopback. One job, started by torchrun, serves every test."""

import pickle
import subprocess
import sys
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import sktopics
from tests.fit.ranks import CLASSES, QUICK, X, y
from tests.planted import nmi


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    command = [sys.executable, *launch, "-m", "tests.fit.ranks", str(folder)]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=600)
    assert (folder / "rank0").exists(), done.stderr
    ranks = [pickle.loads((folder / f"rank{rank}").read_bytes()) for rank in (0, 1)]
    return ranks, done, folder


@cache
def nmi_of_one_process(cls):
    return nmi(cls(4, **QUICK).fit(X), X, y)


@pytest.mark.parametrize(
    ("cls", "case"),
    [
        *product(CLASSES, ["uneven", "empty", "streamed"]),
        *product([sktopics.S2WTMTransformer], ["tiny", "frozen"]),
        *product([sktopics.NSTMTransformer], ["guided", "taught"]),
    ],
)
def test_ranks_end_with_one_model_as_good_as_a_single_process(job, cls, case):
    first, second = (results[cls, case] for results in job[0])
    np.testing.assert_array_equal(first.components_, second.components_)
    np.testing.assert_array_equal(first.transform(X), second.transform(X))
    np.testing.assert_array_equal(first.score_samples(X), second.score_samples(X))
    np.testing.assert_array_equal(first.predict(X), second.predict(X))
    assert first.loss_curve_ == second.loss_curve_
    np.testing.assert_array_equal(first._state.statistics.counts, X.sum(axis=0))
    if case != "streamed":  # that stream meets its subjects one after another
        assert nmi(first, X, y) > nmi_of_one_process(cls) - 0.03


def test_the_result_is_an_ordinary_estimator(job, tmp_path):
    sktopics.save(job[0][1][CLASSES[1], "uneven"], tmp_path / "model")
    model = sktopics.load(tmp_path / "model")
    with pytest.raises(RuntimeError, match="torchrun"):
        model.partial_fit(X)
    assert model.set_params(distributed=False).partial_fit(X).n_iter_ == 5


def test_ranks_with_other_settings_are_all_refused(job):
    assert all("ranks differ" in results["disagreement"] for results in job[0])


def test_a_dead_rank_ends_the_job_with_an_error(job):
    _, done, folder = job
    assert done.returncode != 0 and not (folder / "survived").exists()
