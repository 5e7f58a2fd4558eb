import pytest
import torch

from sktopics._fit.training import optimizer
from sktopics.transport import _circle_kernels


def test_a_sound_machine_passes(run):
    out = run("check", "--device", "cpu").out
    assert torch.__version__.partition("+")[0] in out and "thread" in out
    assert out.count("\nok") == 4 and out.endswith("All checks passed.\n")


def test_wrong_arithmetic_is_a_mismatch(run, monkeypatch):
    monkeypatch.setattr(_circle_kernels, "_pull_back", lambda *_: None)
    monkeypatch.setattr(optimizer, "compiled_update", lambda *_: None)
    monkeypatch.setattr("sktopics._cli.check.MODELS", ["nstm"])
    shown = run("check", "--device", "cpu", status=1)
    assert shown.out.count("MISMATCH") == 2 and "sliced distance, nstm fit" in shown.err


@pytest.mark.parametrize("device", ["mps", "cuda:63"])
def test_a_device_that_cannot_be_used_is_named(run, device):
    assert device in run("check", "--device", device, status=1).err
