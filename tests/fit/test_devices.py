import pickle
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
import torch

import sktopics
from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics._fit.batch import Batch
from sktopics._fit.devices import resolve_device
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.targets.neighbour_scores import NeighbourScores
from sktopics._fit.targets.teacher import Teacher, TeacherSample
from sktopics._fit.training.batches import DeviceCorpus
from sktopics._fit.training.trainer import Trainer
from sktopics.transport import random_planes, sinkhorn_cost, spherical_sliced_wasserstein
from tests.fit.simulated import DEVICE, simulated_gpu
from tests.planted import blocks, nmi, spread_out, words

X, y = blocks()
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
GUIDED = {"seed_words": [["b1w0"]], "label_weight": 1}
SOFTMAX = {"sinkhorn_target": "softmax"}
VARIANTS = [  # each option that takes another path occurs in one of these
    (S2WTMTransformer, {"prior": "vmf", "lazy_updates": False, **GUIDED}),
    (S2WTMTransformer, {"prior": "mixture", "latent_size": 8}),
    (S2WTMTransformer, {"prior": "uniform", "readout": "documents", "weighting": "counts"}),
    (S2WTMTransformer, {"prior": "dirichlet"}),
    (NSTMTransformer, {"sinkhorn_alpha": 1000, "sinkhorn_max_iter": 3}),
    (
        NSTMTransformer,
        {"batch_norm": True, "readout": "decoder", **SOFTMAX, "n_background_words": None},
    ),
    (
        NSTMTransformer,
        {
            "embeddings": np.eye(100, 8),
            "seed_words": [["b1w0"]],
            **SOFTMAX,
            "n_background_words": 8,
        },
    ),
]
pytestmark = pytest.mark.filterwarnings("ignore:embeddings is missing")


@pytest.mark.parametrize(("cls", "params"), VARIANTS)
def test_a_step_stays_on_its_device_and_never_waits_for_it(cls, params):
    """The meta device raises on a stray CPU tensor, and on any attempt to read a value."""
    model = cls(4, max_iter=1, device="cpu", random_state=0, **params)
    net, meta = model.fit(X, y, vocabulary=words()).net_, torch.device("meta")
    net.move(meta)
    assert {state["square"].device for state in net.optimizer_.state.values()} == {meta}
    net.initialize_optimizer()  # unlike a GPU, the meta device gets new parameter objects
    counts, voters = X.astype(np.float32), np.arange(150)
    corpus = DeviceCorpus(counts, y, meta, counts.data)
    rows, labels, documents, tfidf = next(corpus.batches(np.arange(200), 3))
    known = y[voters] if model.label_weight else None
    sample = TeacherSample(voters, counts[voters], known, y[voters])
    teacher = Teacher(
        sample,
        200,
        model._state.teacher_sums.to(meta),
        net.module_.seeds,
        ProcessGroup(meta, False),
    )
    teacher.neighbour_scores = NeighbourScores.__new__(NeighbourScores)  # its set-up reads values
    teacher.neighbour_scores.scores = torch.ones(151, 4, device=meta)
    teacher.neighbour_scores.weights = torch.ones(151, 1, device=meta)
    teacher.set_votes(teacher.votes[:-1])
    scores = teacher.scores(tfidf, documents, labels if model.label_weight else None)
    net.module_(Batch(rows, labels, None, scores=scores)).backward()
    net.optimizer_.step()
    trained = [param for param in net.module_.parameters() if param.requires_grad]
    assert {param.grad.device for param in trained} == {meta}
    assert [state["step"] for state in net.optimizer_.state.values()] == [1] * len(trained)


@pytest.mark.parametrize("n_topics", [4, 40])
def test_a_step_launches_under_300_operations_and_waits_for_none(make, n_topics):
    counts, marks, step = blocks(640, k=n_topics)[0], [], Trainer.train_step

    def noting(*args):  # from one step to the next, so with the batch, the targets and Adam
        marks.append((len(gpu.launches), len(gpu.waits)))
        return step(*args)

    with simulated_gpu() as gpu, mock.patch.object(Trainer, "train_step", noting):
        make(n_topics, max_iter=1, batch_size=128, device="auto").fit(counts)
    launches, waits = np.diff(marks, axis=0).T
    assert len(launches) == 4 and 100 < launches.min() <= launches.max() < 300
    assert not waits.any()


@pytest.mark.parametrize(("cls", "params"), VARIANTS)
def test_a_whole_fit_on_a_device_equals_the_cpus(cls, params, tmp_path):
    """Without dropout, only the transport term draws other numbers there."""
    plain = {"max_iter": 2, "dropout": 0.0, "word_dropout": 0.0, "random_state": 0, **params}
    given = {"vocabulary": words(), "document_embeddings": np.eye(4)[y]}
    expected = cls(4, device="cpu", **plain).fit(X, y, **given)
    with simulated_gpu() as gpu:
        models = [cls(4, checkpoint=tmp_path / "kept", **plain).fit(X, y, **given)]
        assert {"_embedding_bag_backward", "topk"} <= set(gpu.launches)
        if params.get("batch_norm"):  # resuming is the same for all, and this has the most state
            models.append(cls(4, checkpoint=tmp_path / "kept", **plain).fit(X, y, **given))
    for fitted in models:
        np.testing.assert_allclose(fitted.transform(X), expected.transform(X), atol=0.01)
        np.testing.assert_allclose(fitted.components_, expected.components_, atol=1e-3)
        np.testing.assert_allclose(fitted.score_samples(X), expected.score_samples(X), atol=0.01)


def test_the_start_and_the_readout_run_on_the_device(make):
    with simulated_gpu() as gpu:
        model = make(max_iter=0, device="auto").fit(X)
    assert {"_linalg_solve_ex", "argmax", "log1p_", "take"} <= set(gpu.launches)
    assert nmi(model, X, y) > 0.95


@pytest.mark.parametrize(
    ("make", "reading"),
    [
        ("S2WTMTransformer", "transform"),
        ("NSTMTransformer", "components_"),
        ("S2WTMTransformer", "pickle"),
        ("NSTMTransformer", "save"),
    ],
    indirect=["make"],
)
def test_a_stream_stays_on_the_device_until_it_is_read(make, reading, tmp_path):
    counts, labels = blocks(300, width=500)
    with simulated_gpu() as gpu:
        model = make(device="auto").partial_fit(counts[:260])
        gpu.clear()
        model.partial_fit(counts[260:280]).partial_fit(counts[280:])
        assert model.n_iter_ == 3 and model._cache.latest.device == DEVICE
        assert max(gpu.uploads + gpu.downloads) <= counts.shape[1]  # no table of words
        {
            "transform": lambda: model.transform(counts),
            "components_": lambda: model.components_,
            "pickle": lambda: pickle.dumps(model),
            "save": lambda: sktopics.save(model, tmp_path / "model"),
        }[reading]()
    assert nmi(pickle.loads(pickle.dumps(model)), counts, labels) > 0.6


def test_a_stream_moves_between_devices_and_grows_there(make):
    wide = spread_out(X)[0]
    with simulated_gpu():
        model = make(device="auto")
        for rows in np.split(np.arange(200), [2, 4, 60, 120]):
            model.partial_fit(wide[rows])
        model.set_params(device="cpu").partial_fit(wide)
        model = sktopics.editing.split_topic(model, 0, wide).set_params(device="auto")
        merged = sktopics.editing.merge_topics(model.partial_fit(wide), [[0, 4]])
    assert nmi(merged, wide, y) > 0.95


def test_the_simulation_refuses_what_a_gpu_would():
    with simulated_gpu() as gpu:
        there = torch.ones(3).to(DEVICE)
        for fault in (
            lambda: there + torch.ones(3),
            there.numpy,
            lambda: there.normal_(generator=torch.Generator()),
        ):
            with pytest.raises((RuntimeError, TypeError), match="device"):
                fault()
        gpu.clear()
        assert float(there.sum()) == 3 and gpu.waits == ["_local_scalar_dense"]


def test_batches_cover_the_corpus_once():
    order = np.random.default_rng(0).permutation(200)
    corpus = DeviceCorpus(X.astype(np.float32), y, torch.device("cpu"), X.data.astype("f4") ** 2)
    rows, labels, documents, squares = zip(*corpus.batches(order, 7), strict=True)
    np.testing.assert_array_equal(torch.cat(documents), order)
    assert all(torch.equal(a.values**2, b.values) for a, b in zip(rows, squares, strict=True))
    assert {len(batch) for batch in rows} == {28, 29}
    np.testing.assert_array_equal(torch.cat([r @ torch.eye(100) for r in rows]), X[order].toarray())
    np.testing.assert_array_equal(torch.cat(labels), y[order])


def with_gpus(monkeypatch, count):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)


def test_auto_is_cuda_or_else_the_cpu(make, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with_gpus(monkeypatch, 0)
    assert resolve_device("auto").type == "cpu"
    with pytest.raises(ValueError, match=r"Apple's GPUs.*choose 'cpu'"):
        make(device="mps").fit(X)
    with_gpus(monkeypatch, 2)
    assert resolve_device("auto").type == "cuda" and resolve_device("cuda:1").index == 1
    with pytest.raises(ValueError, match="'cuda:0', 'cuda:1'"):
        resolve_device("cuda:2")


def test_each_rank_takes_its_own_gpu(monkeypatch):
    with_gpus(monkeypatch, 4)
    monkeypatch.setenv("LOCAL_RANK", "2")
    numbers = [resolve_device(name, distributed=True).index for name in ("auto", "cuda", "cuda:3")]
    assert numbers == [2, 2, 3] and resolve_device("auto").index == 0
    with_gpus(monkeypatch, 2)
    with pytest.raises(ValueError, match="LOCAL_RANK is 2"):
        resolve_device("auto", distributed=True)
    with_gpus(monkeypatch, 1)  # a scheduler that shows each rank only its own
    assert resolve_device("auto", distributed=True).index == 0


def test_a_rank_gathers_on_its_own_gpu(monkeypatch):
    process_group, calls = ProcessGroup(torch.device("cuda", 2), False), mock.MagicMock()
    process_group.together = True
    monkeypatch.setattr(torch.cuda, "device", calls.device)
    monkeypatch.setattr(torch.distributed, "all_gather_object", calls.gather)
    process_group.gather("item")
    order = ["device", "device().__enter__", "gather", "device().__exit__"]
    assert [call[0] for call in calls.mock_calls] == order
    calls.device.assert_called_once_with(process_group.device)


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
