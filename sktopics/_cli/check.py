"""`sktopics check`: does this machine, and its GPU, compute what it should?"""

import platform
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from time import perf_counter
from typing import Any

import numpy as np
import torch
from sklearn.metrics import normalized_mutual_info_score as agreement
from torch import Tensor

from sktopics._counts.rows import CPU
from sktopics._estimators.registry import MODELS, model_class
from sktopics._fit.devices import memory_of, resolve_device
from sktopics._version import __version__
from sktopics.datasets import make_topics
from sktopics.transport import random_planes, sinkhorn_objective, spherical_sliced_wasserstein
from sktopics.transport._sliced import vectorised_distance

Result = tuple[str, bool, str]  # what was checked, whether it holds, and the figures

_LIBRARIES = ("torch", "skorch", "numba", "numpy", "scipy", "scikit-learn")
_TOLERANCE = 1e-3  # of a value's or a gradient's size
_N_TOPICS, _LEAST_AGREEMENT, _SCORE_GAP = 8, 0.9, 0.1


def run(options: Namespace) -> None:
    """Run the command."""
    device = resolve_device(options.device)
    print(f"sktopics {__version__}, Python {platform.python_version()}, {platform.platform()}")
    print(", ".join(f"{name} {version(name)}" for name in _LIBRARIES))
    print(f"cpu: {torch.get_num_threads()} thread(s), {memory_of(CPU) / 2**30:.0f} GiB")
    for number in range(torch.cuda.device_count()):
        card = torch.cuda.get_device_properties(number)
        print(f"cuda:{number}: {card.name}, {card.total_memory / 2**30:.0f} GiB")
    if not torch.cuda.is_available():
        print("cuda: " + ("no GPU was found" if torch.version.cuda else "not in this torch build"))
    print(f"Checking {device} against the CPU.", flush=True)
    failed = []
    for results in (_transport(device), _fits(device)):
        for name, holds, figures in results:
            print(f"{'ok' if holds else 'MISMATCH':<9}{name}: {figures}", flush=True)
            failed += [] if holds else [name]
    if failed:
        advice = "Reinstall torch and numba" if device == CPU else "Train with --device cpu"
        raise ValueError(f"{device} is wrong in: {', '.join(failed)}. {advice}, and report this.")
    print("All checks passed.")


def _transport(device: torch.device) -> Iterator[Result]:
    """The reference is another algorithm in float64, so that the CPU is put to the test too."""
    generator = torch.Generator().manual_seed(0)
    x, y = torch.randn(2, 64, 10, generator=generator)
    planes = random_planes(50, 10, generator=generator)
    a, b, cost = x.softmax(dim=1), y.softmax(dim=1), torch.rand(10, 10, generator=generator)

    def sliced(function: Any, place: Any) -> list[Tensor]:
        points = x.to(place, copy=True).requires_grad_()
        return _with_gradient(function(points, y.to(place), planes=planes.to(place)), points)

    def sinkhorn(target: Tensor, place: Any) -> list[Tensor]:
        costs = cost.to(place, copy=True).requires_grad_()
        values = sinkhorn_objective(a.to(place), target.to(place), costs, alpha=10, tol=1e-5)
        return _with_gradient(values.sum(), costs)

    ours = sliced(spherical_sliced_wasserstein, device)
    yield _compared("sliced distance", ours, sliced(vectorised_distance, torch.float64))
    yield _compared("Sinkhorn", sinkhorn(b.to_sparse(), device), sinkhorn(b, torch.float64))


def _with_gradient(value: Tensor, source: Tensor) -> list[Tensor]:
    return [t.detach().cpu().double() for t in (value, *torch.autograd.grad(value, source))]


def _compared(name: str, found: list[Tensor], expected: list[Tensor]) -> Result:
    gaps = [float((a - b).norm() / b.norm()) for a, b in zip(found, expected, strict=True)]
    figures = "the value is off by {:.0e} and its gradient by {:.0e}".format(*gaps)
    return name, all(gap < _TOLERANCE for gap in gaps), figures


def _fits(device: torch.device) -> Iterator[Result]:
    """A GPU draws other random numbers, so the fits are compared by what they find."""
    corpus = make_topics(1600, 800, _N_TOPICS, doc_topic_prior=0.005, random_state=0)
    X = corpus.counts
    for name in MODELS:
        models, seconds = [], []
        for place in (CPU, device):
            model = model_class(name)(_N_TOPICS, device=str(place), random_state=0)
            model.partial_fit(X[:200]).partial_fit(X[200:400])  # also loads the kernels
            start = perf_counter()
            models.append(model.fit(X))
            seconds.append(perf_counter() - start)
        topics = [model.transform(X).argmax(axis=1) for model in models]
        scores = [model.score(X) for model in models]
        found, same = agreement(corpus.target, topics[1]), agreement(*topics)
        close = np.isclose(scores[0], scores[1], rtol=_SCORE_GAP)
        holds = min(found, same) > _LEAST_AGREEMENT and close
        yield (
            f"{name} fit",
            bool(holds and models[1].loss_curve_[-1] < models[1].loss_curve_[0]),
            f"NMI {found:.2f} with the planted topics and {same:.2f} with the CPU's; score "
            f"{scores[1]:.2f} against {scores[0]:.2f}; "
            f"{seconds[1]:.1f} s against {seconds[0]:.1f} s",
        )
