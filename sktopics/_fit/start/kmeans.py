"""Run k-means on unit vectors, with some centres pinned in place.

scikit-learn's k-means cannot pin a centre, and changes the process's thread limits while it runs.
"""

import torch
from torch import Tensor

from sktopics._topics.scores import row_argmax

_MAX_ROUNDS = 20
_SETTLING_ROUNDS = 5  # for groups that are nearly right already

# The best of several runs is kept. A run costs more with more centres, so the number of runs is
# the number of centres in all runs together, divided by those of one, within these limits.
_CENTRES_IN_ALL_RUNS = 200
_MIN_RUNS = 2
_MAX_RUNS = 10

# Greedy k-means++ draws this many points for each new centre, and keeps the best.
_N_TRIALS = 4

# Half the squared distance between opposite unit vectors, which no two points exceed.
_MAX_GAP = 2.0


def kmeans(points: Tensor, n_clusters: int, pinned: Tensor, generator: torch.Generator) -> Tensor:
    """Return the centres, clusters x dimensions, of the run with the least squared error.

    The first centres are the rows of `pinned`, and never move.
    """
    starts = _draw_first_centres(points, n_clusters, pinned, generator)
    runs = [_run_lloyd(points, centres, pinned) for centres in starts]
    _, best_centres = max(runs, key=lambda run: run[0])
    return best_centres


def settle(points: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    """Return each unit point's group, after a few rounds of k-means that start from `groups`."""
    for _ in range(_SETTLING_ROUNDS):
        groups = row_argmax(closeness(points, group_means(points, groups, n_groups)))
    return groups


def group_means(points: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    """Return the mean point of each group, or zeros for one that is empty."""
    sums = points.new_zeros(n_groups, points.shape[1]).index_add_(0, groups, points)
    return sums / torch.bincount(groups, minlength=n_groups).clamp_min(1)[:, None]


def closeness(points: Tensor, centres: Tensor) -> Tensor:
    """Return ``(1 - squared distance) / 2`` for each unit point and each centre."""
    return torch.addmm(centres.square().sum(dim=1), points, centres.T, beta=-0.5)


def _run_lloyd(points: Tensor, centres: Tensor, pinned: Tensor) -> tuple[float, Tensor]:
    """Return the points' summed closeness to their centres, and the centres, after one run.

    Each round assigns the points to their nearest centres, and moves each centre to the mean of its
    points. A centre without points stays where it is.
    """
    previous = None
    for _ in range(_MAX_ROUNDS):
        scores = closeness(points, centres)
        assignments = row_argmax(scores)
        if previous is not None and torch.equal(previous, assignments):
            break
        previous = assignments
        sizes = torch.bincount(assignments, minlength=len(centres))[:, None]
        means = torch.zeros_like(centres).index_add_(0, assignments, points) / sizes
        centres = torch.where(sizes > 0, means, centres)
        centres[: len(pinned)] = pinned
    return float(scores.amax(dim=1).sum()), centres


def _draw_first_centres(
    points: Tensor, n_clusters: int, pinned: Tensor, generator: torch.Generator
) -> Tensor:
    """Return greedy k-means++ starts for all runs at once, as runs x clusters x dimensions.

    A point's gap is half its squared distance to the nearest centre so far. Trial points are drawn
    in proportion to their gaps, and the trial that leaves the least sum of gaps becomes a centre.
    """
    n_runs = min(max(_CENTRES_IN_ALL_RUNS // n_clusters, _MIN_RUNS), _MAX_RUNS)
    runs = torch.arange(n_runs, device=points.device)
    centres = points.new_empty(n_runs, n_clusters, points.shape[1])
    centres[:, : len(pinned)] = pinned
    gaps = points.new_full((n_runs, len(points)), _MAX_GAP)
    if len(pinned):
        gaps = (0.5 - closeness(points, pinned).amax(dim=1)).expand_as(gaps)

    for cluster in range(len(pinned), n_clusters):
        weights = gaps.clamp_min(1e-9).cpu()  # The generator is the CPU's.
        trials = torch.multinomial(weights, _N_TRIALS, replacement=True, generator=generator)
        trials = trials.to(points.device)
        gaps_after_trials = torch.minimum(1 - points[trials] @ points.T, gaps[:, None])
        best = gaps_after_trials.sum(dim=2).argmin(dim=1)
        centres[:, cluster] = points[trials[runs, best]]
        gaps = gaps_after_trials[runs, best]
    return centres
