import numpy as np
import ot
import pytest
import torch
from torch.nn.functional import normalize

from sktopics.transport import random_planes, sliced_wasserstein, spherical_sliced_wasserstein
from sktopics.transport._circle import vectorised_distance


def compiled_distance(x, y, planes):
    return spherical_sliced_wasserstein(x, y, planes=planes)


both_paths = pytest.mark.parametrize("distance", [compiled_distance, vectorised_distance])


def case(seed, n, d, m, dtype=torch.float64, pull=3.0):
    generator = torch.Generator().manual_seed(seed)
    x, y = torch.randn(2, n, d, generator=generator, dtype=dtype)
    y[:, 0] += pull
    planes = random_planes(m, d, generator=generator, dtype=dtype)
    return normalize(x).requires_grad_(), normalize(y).requires_grad_(), planes


def linear_program(x, y, planes):
    costs = []
    for plane in planes.double().numpy():
        u, v = (np.angle(s.detach().double().numpy() @ plane @ [1, 1j]) / 2 / np.pi for s in (x, y))
        gap = np.abs(u[:, None] - v)
        costs.append(ot.emd2([], [], np.minimum(gap, 1 - gap) ** 2))
    return np.mean(costs)


@both_paths
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 3e-7), (torch.float64, 1e-12)])
def test_equals_the_linear_program(distance, dtype, tolerance):
    rng = np.random.default_rng(0)
    for seed, n in enumerate([1, 2, 3, 256, *rng.integers(4, 70, 25)]):
        x, y, planes = case(seed, n, rng.integers(2, 8), 4, dtype, pull=rng.choice([0, 2, 30]))
        value = distance(x, y, planes)
        assert value.dtype == dtype
        assert value.item() == pytest.approx(linear_program(x, y, planes), abs=tolerance)


@both_paths
def test_uniform_law_equals_a_fine_grid(distance):
    _, x, _ = case(0, 8, 2, 1)
    angles = torch.arange(1600, dtype=torch.float64) * 2 * np.pi / 1600
    grid, plane = torch.stack([angles.cos(), angles.sin()], 1), torch.eye(2).double()[None]
    assert distance(x, None, plane).item() == pytest.approx(linear_program(x, grid, plane), 1e-4)


@both_paths
def test_gradients_equal_finite_differences(distance):
    x, y, planes = case(1, 9, 4, 5)
    assert torch.autograd.gradcheck(lambda x, y: 3 * distance(x, y, planes), (x, y))
    assert torch.autograd.gradcheck(lambda x: distance(x, None, planes), (x,))


def test_planes_can_be_differentiated():
    x, y, planes = case(1, 5, 3, 2)
    assert torch.autograd.gradcheck(compiled_distance, (x, y, planes.requires_grad_()))


@pytest.mark.parametrize("size", [(64, 10, 2000), (1024, 20, 101), (1500, 3, 25)])
def test_paths_agree_across_blocks_threads_and_key_widths(size):
    x, y, planes = case(2, *size, torch.float32)
    fast, plain = compiled_distance(x, y, planes), vectorised_distance(x, y, planes)
    assert fast.item() == pytest.approx(plain.item(), rel=1e-5)
    for ours, theirs in zip(*(torch.autograd.grad(v, (x, y)) for v in (fast, plain)), strict=True):
        assert (ours - theirs).norm() < 5e-3 * theirs.norm()


@both_paths
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("point", [[1, 0, 0], [0, 0, 0], [0, 0, 1]])
def test_degenerate_points_stay_finite(distance, dtype, point):
    x = torch.tensor([point] * 4, dtype=dtype, requires_grad=True)
    plane = torch.eye(3, dtype=dtype)[None, :, :2]
    for y in (x.detach(), case(0, 4, 3, 1, dtype)[1], None):
        value = distance(x, y, plane)
        assert value.isfinite() and torch.autograd.grad(value, x)[0].isfinite().all()
    assert distance(x, x.detach(), plane) == 0


@both_paths
def test_turning_both_samples_changes_nothing(distance):
    x, y, _ = case(3, 40, 2, 1)
    plane = torch.eye(2).double()[None]
    for angle in np.linspace(0.1, 6, 12):
        turn = torch.tensor([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        torch.testing.assert_close(distance(x @ turn, y @ turn, plane), distance(x, y, plane))


def test_nan_is_reported_not_hidden():
    x, y, planes = case(0, 20, 3, 4, torch.float32)
    assert compiled_distance(x.detach() * torch.nan, y, planes).isnan()


def test_planes_are_orthonormal_and_seeded():
    one, two = (random_planes(5000, 2, generator=torch.Generator().manual_seed(0)) for _ in "12")
    assert torch.equal(one, two)
    torch.testing.assert_close(one.mT @ one, torch.eye(2).expand(5000, 2, 2))


def test_euclidean_distance_equals_pot():
    x, y, planes = case(0, 30, 4, 7)
    lines = planes[..., 0]
    expected = ot.sliced_wasserstein_distance(x, y, n_projections=7, projections=lines.T) ** 2
    torch.testing.assert_close(sliced_wasserstein(x, y, directions=lines), expected)


def test_bad_input_is_named():
    x, y, planes = case(0, 6, 3, 2)
    with pytest.raises(ValueError, match=r"\(6, 3\) and \(5, 3\)"):
        spherical_sliced_wasserstein(x, y[:5])
    with pytest.raises(ValueError, match="planes must have shape"):
        spherical_sliced_wasserstein(x, y, planes=planes.mT)
    with pytest.raises(ValueError, match="n_projections"):
        spherical_sliced_wasserstein(x, y, n_projections=0)
    with pytest.raises(TypeError, match="as_tensor"):
        spherical_sliced_wasserstein(np.eye(3), np.eye(3))


def test_torch_path_never_leaves_its_device():
    x = torch.empty(8, 3, device="meta", requires_grad=True)
    spherical_sliced_wasserstein(x, torch.empty_like(x)).backward()
    assert x.grad.device.type == "meta"
