import pytest
import torch

from sktopics._fit.training import optimizer


def gradients():
    generator = torch.Generator().manual_seed(0)
    for _ in range(12):
        used = torch.rand(6, 1, generator=generator) < 0.5
        yield torch.randn(6, 3, generator=generator) * used


def run(build, form=lambda grad: grad):
    param = torch.ones(6, 3, requires_grad=True)
    adam = build(param)
    for grad in gradients():
        param.grad = form(grad)
        adam.step()
    return param.detach()


def ours(lazy):
    return lambda param: optimizer.RowAdam([{"params": [param], "lazy": lazy}], 0.1)


@pytest.mark.parametrize("update", [optimizer.compiled_update, optimizer.torch_update])
def test_equals_torchs_adams(update, monkeypatch):
    monkeypatch.setattr(optimizer, "compiled_update", update)
    torch.testing.assert_close(run(ours(False)), run(lambda p: torch.optim.Adam([p], 0.1)))
    lazy = run(lambda p: torch.optim.SparseAdam([p], 0.1), lambda grad: grad.to_sparse(1))
    torch.testing.assert_close(run(ours(True)), lazy, atol=1e-4, rtol=0)


def test_sparse_and_dense_gradients_give_one_step():
    assert torch.equal(run(ours(True), lambda grad: grad.to_sparse(1)), run(ours(True)))
