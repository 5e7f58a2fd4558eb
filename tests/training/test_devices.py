import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics._rows import Batch
from sktopics._training.batches import DeviceCorpus
from sktopics._training.devices import resolve_device
from sktopics._training.teacher import Panel, Teacher
from sktopics._training.team import Team
from sktopics.transport import random_planes, sinkhorn_cost, spherical_sliced_wasserstein
from tests.planted import blocks, nmi, words

X, y = blocks()
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
FEW = {"sinkhorn_max_iter": 5}  # fewer rounds than lie between two checks of convergence
VARIANTS = [
    *((S2WTMTransformer, {"prior": name}) for name in ("vmf", "mixture", "uniform", "dirichlet")),
    (S2WTMTransformer, {"seed_words": [["b1w0"]], "label_weight": 1, "lazy_updates": False}),
    (NSTMTransformer, {**FEW, "batch_norm": True}),
    (NSTMTransformer, {**FEW, "sinkhorn_alpha": 1000}),
    (NSTMTransformer, {**FEW, "sinkhorn_target": "softmax", "n_background_words": 8}),
    (NSTMTransformer, {**FEW, "sinkhorn_target": "softmax", "n_background_words": None}),
]


@pytest.mark.parametrize(("cls", "params"), VARIANTS)
def test_a_step_stays_on_its_device_and_never_waits_for_it(cls, params):
    """The meta device raises on a stray CPU tensor, and on any attempt to read a value."""
    model = cls(4, max_iter=1, device="cpu", random_state=0, **params)
    net, meta = model.fit(X, y, vocabulary=words()).net_, torch.device("meta")
    net._move(meta)
    assert {state["square"].device for state in net.optimizer_.state.values()} == {meta}
    net.initialize_optimizer()  # unlike a GPU, the meta device gets new parameter objects
    counts, voters = X.astype(np.float32), np.arange(150)
    corpus = DeviceCorpus(counts, y, meta, counts.data)
    rows, labels, documents, tfidf = next(corpus.batches(np.arange(200), 3))
    known, vectors = y[voters] if model.label_weight else None, counts[voters].toarray()
    panel = Panel(voters, counts[voters], known, y[voters], vectors)
    teacher = Teacher(panel, 200, model._state.tally, net.module_.seeds, Team(meta, False))
    teacher.vote(2)
    scores = teacher.scores(tfidf, documents, labels if model.label_weight else None)
    net.module_(Batch(rows, labels, None, scores=scores)).backward()
    net.optimizer_.step()
    trained = [param for param in net.module_.parameters() if param.requires_grad]
    assert {param.grad.device for param in trained} == {meta}
    assert [state["step"] for state in net.optimizer_.state.values()] == [1] * len(trained)


def test_batches_cover_the_corpus_once():
    order = np.random.default_rng(0).permutation(200)
    corpus = DeviceCorpus(X.astype(np.float32), y, torch.device("cpu"), X.data.astype("f4") ** 2)
    rows, labels, documents, squares = zip(*corpus.batches(order, 7), strict=True)
    np.testing.assert_array_equal(torch.cat(documents), order)
    assert all(torch.equal(a.values**2, b.values) for a, b in zip(rows, squares, strict=True))
    assert {len(batch) for batch in rows} == {28, 29}
    np.testing.assert_array_equal(torch.cat([r @ torch.eye(100) for r in rows]), X[order].toarray())
    np.testing.assert_array_equal(torch.cat(labels), y[order])


def test_auto_prefers_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert resolve_device("auto").type == "cpu"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert resolve_device("auto").type == "cuda" and resolve_device("cuda:1").index == 1
    with pytest.raises(ValueError, match="'cuda:0', 'cuda:1'"):
        resolve_device("cuda:2")


def test_a_fitted_model_transforms_whatever_its_device_says(make):
    model = make().fit(X)
    expected = model.transform(X)
    loaded = pickle.loads(pickle.dumps(model.set_params(device="cuda:7")))
    np.testing.assert_array_equal(loaded.transform(X), expected)


@needs_gpu
@pytest.mark.parametrize(("cls", "params"), VARIANTS)
def test_gpu_fit(cls, params):
    model = cls(4, max_iter=20, device="cuda", random_state=0, **params)
    assert nmi(model.fit(X, y, vocabulary=words()).partial_fit(X, y), X, y) > 0.9


@needs_gpu
def test_fitted_on_a_gpu_and_loaded_without_one(make, tmp_path, monkeypatch):
    (tmp_path / "model").write_bytes(pickle.dumps((make(device="cuda").fit(X), X)))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    code = "import pickle; m, X = pickle.load(open('model', 'rb')); print(m.transform(X).shape)"
    assert "(200, 4)" in subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True
    )


@needs_gpu
def test_gpu_transport_equals_the_cpus():
    generator = torch.Generator().manual_seed(0)
    x, z = torch.randn(2, 64, 5, generator=generator)
    planes = random_planes(50, 5, generator=generator)

    def values(device):
        a, b, cost = x.softmax(1).to(device), z.softmax(1).to(device), x[:5].abs().to(device)
        sliced = spherical_sliced_wasserstein(x.to(device), z.to(device), planes=planes)
        return torch.cat([sliced[None], sinkhorn_cost(a, b.to_sparse(), cost, tol=1e-5)]).cpu()

    torch.testing.assert_close(values("cuda"), values("cpu"), atol=1e-4, rtol=1e-3)
