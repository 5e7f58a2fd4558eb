"""Run `sktopics check`, which tests that this machine and its GPU compute what they should."""

import platform
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.metrics import normalized_mutual_info_score
from torch import Tensor

from sktopics._counts.rows import CPU
from sktopics._estimators.registry import MODELS, model_class
from sktopics._fit.devices import memory_of, resolve_device
from sktopics._version import __version__
from sktopics.datasets import make_topics
from sktopics.transport import random_planes, sinkhorn_objective, spherical_sliced_wasserstein

_LIBRARIES = ("torch", "skorch", "numba", "numpy", "scipy", "scikit-learn")
_GIB = 2**30

# The largest error of a transport value or its gradient, as a share of its size.
_TOLERANCE = 1e-3

# The models are fitted to a corpus with this many planted topics.
_N_TOPICS = 8
# A fit's topics must have this normalised mutual information with those, and with the CPU's.
_MIN_NMI = 0.9
# Its score must be within this share of the CPU's.
_SCORE_TOLERANCE = 0.1


class _Result(NamedTuple):
    """The outcome of one check."""

    name: str
    passed: bool
    figures: str


def run(options: Namespace) -> None:
    """Print the machine's set-up and each check's result, and raise an error if any failed."""
    device = resolve_device(options.device)
    _print_machine()
    print(f"Checking {device} against the CPU.", flush=True)
    failed = []
    for result in _run_checks(device):
        verdict = "ok" if result.passed else "MISMATCH"
        print(f"{verdict:<9}{result.name}: {result.figures}", flush=True)
        if not result.passed:
            failed.append(result.name)
    if failed:
        advice = "Reinstall torch and numba" if device == CPU else "Train with --device cpu"
        raise ValueError(f"{device} is wrong in: {', '.join(failed)}. {advice}, and report this.")
    print("All checks passed.")


def _print_machine() -> None:
    """Print the libraries' versions, and a line for the CPU and for each GPU."""
    print(f"sktopics {__version__}, Python {platform.python_version()}, {platform.platform()}")
    print(", ".join(f"{name} {version(name)}" for name in _LIBRARIES))
    print(f"cpu: {torch.get_num_threads()} thread(s), {memory_of(CPU) / _GIB:.0f} GiB")
    for number in range(torch.cuda.device_count()):
        card = torch.cuda.get_device_properties(number)
        print(f"cuda:{number}: {card.name}, {card.total_memory / _GIB:.0f} GiB")
    if not torch.cuda.is_available():
        reason = "no GPU was found" if torch.version.cuda else "not in this torch build"
        print(f"cuda: {reason}")


def _run_checks(device: torch.device) -> Iterator[_Result]:
    """Yield each check's result as soon as it is known.

    The reference for each transport function is another algorithm in float64, so that the CPU's
    kernels are put to the test too.
    """
    generator = torch.Generator().manual_seed(0)
    x, y = torch.randn(2, 64, 10, generator=generator)
    planes = random_planes(50, 10, generator=generator)
    cost = torch.rand(10, 10, generator=generator)
    yield _check_sliced_distance(x, y, planes, device)
    yield _check_sinkhorn(x.softmax(dim=1), y.softmax(dim=1), cost, device)

    corpus = make_topics(1600, 800, _N_TOPICS, doc_topic_prior=0.005, random_state=0)
    for name in MODELS:
        yield _check_fit(name, corpus.counts, corpus.target, device)


def _check_sliced_distance(x: Tensor, y: Tensor, planes: Tensor, device: torch.device) -> _Result:
    """Compare the spherical sliced distance on the device with the torch path's on the CPU."""

    def evaluate(x: Tensor, y: Tensor, planes: Tensor) -> tuple[Tensor, Tensor]:
        x = x.clone().requires_grad_()
        return _value_and_gradient(spherical_sliced_wasserstein(x, y, planes=planes), x)

    found = evaluate(x.to(device), y.to(device), planes.to(device))
    # Planes that require a gradient select the torch path, in place of the CPU's kernels.
    expected = evaluate(x.double(), y.double(), planes.double().requires_grad_())
    return _compare("sliced distance", found, expected)


def _check_sinkhorn(a: Tensor, b: Tensor, cost: Tensor, device: torch.device) -> _Result:
    """Compare the sparse Sinkhorn solver on the device with the dense one on the CPU."""

    def evaluate(a: Tensor, b: Tensor, cost: Tensor) -> tuple[Tensor, Tensor]:
        cost = cost.clone().requires_grad_()
        return _value_and_gradient(sinkhorn_objective(a, b, cost, alpha=10, tol=1e-5).sum(), cost)

    found = evaluate(a.to(device), b.to_sparse().to(device), cost.to(device))
    expected = evaluate(a.double(), b.double(), cost.double())
    return _compare("Sinkhorn", found, expected)


def _value_and_gradient(value: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    """Return a scalar and its gradient with respect to `source`, in float64 on the CPU."""
    (gradient,) = torch.autograd.grad(value, source)
    return value.detach().cpu().double(), gradient.cpu().double()


def _compare(name: str, found: tuple[Tensor, Tensor], expected: tuple[Tensor, Tensor]) -> _Result:
    """Return whether a value and its gradient are both within the tolerance of the reference."""
    value_error, gradient_error = map(_relative_error, found, expected)
    return _Result(
        name,
        passed=value_error < _TOLERANCE and gradient_error < _TOLERANCE,
        figures=f"the value is off by {value_error:.0e} and its gradient by {gradient_error:.0e}",
    )


def _relative_error(found: Tensor, expected: Tensor) -> float:
    return float((found - expected).norm() / expected.norm())


def _check_fit(name: str, X: Any, planted_topics: np.ndarray, device: torch.device) -> _Result:
    """Compare a model's fit on the device with the planted topics, and with its fit on the CPU.

    A GPU draws other random numbers, so the fits are compared by what they find.
    """
    cpu_model, cpu_seconds = _time_fit(name, X, CPU)
    cpu_topics = cpu_model.transform(X).argmax(axis=1)
    cpu_score = cpu_model.score(X)

    model, seconds = _time_fit(name, X, device)
    topics = model.transform(X).argmax(axis=1)
    score = model.score(X)

    nmi_with_planted = normalized_mutual_info_score(planted_topics, topics)
    nmi_with_cpu = normalized_mutual_info_score(cpu_topics, topics)
    topics_agree = min(nmi_with_planted, nmi_with_cpu) > _MIN_NMI
    scores_agree = np.isclose(cpu_score, score, rtol=_SCORE_TOLERANCE)
    loss_fell = model.loss_curve_[-1] < model.loss_curve_[0]
    return _Result(
        f"{name} fit",
        passed=bool(topics_agree and scores_agree and loss_fell),
        figures=(
            f"NMI {nmi_with_planted:.2f} with the planted topics and {nmi_with_cpu:.2f} with the "
            f"CPU's; score {score:.2f} against {cpu_score:.2f}; "
            f"{seconds:.1f} s against {cpu_seconds:.1f} s"
        ),
    )


def _time_fit(name: str, X: Any, device: torch.device) -> tuple[Any, float]:
    """Return a model of this name, fitted on the device, and the seconds that its fit took."""
    model = model_class(name)(_N_TOPICS, device=str(device), random_state=0)
    # These calls try out streaming, and load the kernels before the clock starts.
    model.partial_fit(X[:200])
    model.partial_fit(X[200:400])
    start = perf_counter()
    model.fit(X)
    return model, perf_counter() - start
