import pickle
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
import torch
from sklearn.exceptions import NotFittedError

from sktopics._fit.training.trainer import Trainer
from tests.conftest import only_nstm
from tests.planted import blocks

X, y = blocks()
SETTINGS = {"batch_size": 30, "checkpoint_every": 4}  # 7 steps an epoch
KILLED = """
import os, pickle, signal, sys, torch
from sktopics._fit.training.trainer import Trainer

torch.set_num_threads(int(sys.argv[1]))
step = Trainer.train_step_single

def fatal(net, batch):
    if net.n_steps == 18:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    return step(net, batch)

Trainer.train_step_single = fatal
model, X = pickle.load(open("job", "rb"))
model.fit(X)
"""


def kill_in_another_process(model, folder):
    (folder / "job").write_bytes(pickle.dumps((model, X)))
    command = [sys.executable, "-c", KILLED, str(torch.get_num_threads())]
    assert subprocess.run(command, cwd=folder).returncode not in (0, 1)


def interrupt(model, folder):
    step = Trainer.train_step_single

    def fatal(net, batch):
        if net.n_steps == 18:
            raise KeyboardInterrupt
        return step(net, batch)

    with mock.patch.object(Trainer, "train_step_single", fatal), pytest.raises(KeyboardInterrupt):
        model.fit(X)


@pytest.mark.parametrize(
    ("make", "stop"),
    [("S2WTMTransformer", kill_in_another_process), ("NSTMTransformer", interrupt)],
    indirect=["make"],
)
def test_a_stopped_fit_resumes_to_the_same_bits(make, stop, tmp_path, monkeypatch):
    model = make(checkpoint=tmp_path / "fit", **SETTINGS)
    stop(model, tmp_path)
    unbroken = make(**SETTINGS).fit(X)

    steps, step = [], Trainer.train_step_single

    def counted(net, batch):
        steps.append(net.n_steps)
        return step(net, batch)

    monkeypatch.setattr(Trainer, "train_step_single", counted)
    for _ in range(2):  # the second call finds the fit finished
        model.fit(X)
        assert steps == list(range(16, 35))
        np.testing.assert_array_equal(model.components_, unbroken.components_)
        np.testing.assert_array_equal(model.transform(X), unbroken.transform(X))
        assert model.loss_curve_ == unbroken.loss_curve_


@only_nstm
def test_an_unseeded_fit_resumes_with_its_own_seed(make, tmp_path):
    first, second = (make(random_state=None, checkpoint=tmp_path / "f").fit(X) for _ in range(2))
    np.testing.assert_array_equal(first.components_, second.components_)


@only_nstm
def test_another_fits_checkpoint_is_refused_and_kept(make, tmp_path):
    path = tmp_path / "fit"
    make(checkpoint=path).fit(X)
    kept = path.read_bytes()
    for counts in (X[1:], X[::-1], X * 2):
        with pytest.raises(ValueError, match="other data"):
            make(checkpoint=path).fit(counts)
    for change in ({"random_state": 1}, {"dropout": 0.4}, {"max_iter": 6}):
        with pytest.raises(ValueError, match="other settings"):
            make(checkpoint=path, **change).fit(X)
    assert path.read_bytes() == kept
    path.write_bytes(kept[:-9])
    with pytest.raises(ValueError, match="cut"):
        make(checkpoint=path).fit(X)


@only_nstm
def test_a_failed_write_is_an_error(make, tmp_path, monkeypatch):
    with pytest.raises(OSError, match="folder that exists"):
        make(checkpoint=tmp_path / "absent" / "fit").fit(X)

    def full(*args):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.replace", full)
    model = make(checkpoint=tmp_path / "fit", **SETTINGS)
    with pytest.raises(OSError, match="No space"):
        model.fit(X)
    with pytest.raises(NotFittedError):
        model.transform(X)
    assert not list(tmp_path.iterdir())
