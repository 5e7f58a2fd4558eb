"""Find each point's nearest neighbours, without comparing it with all others.

The points are divided into small cells. Those of one cell share a list of candidates: the points
nearest to the cell's centre.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from sktopics._topics.scores import row_argmax

_POINTS_PER_CELL = 48
_N_CANDIDATES = 768


def nearest_neighbours(points: Tensor, n_neighbours: int) -> Tensor:
    """Return the rows of the unit points nearest to each one, as points x neighbours.

    The nearest comes first, and is as a rule the point itself. Among few points the search is
    exact.
    """
    if len(points) <= 2 * _N_CANDIDATES:
        return (points @ points.T).topk(n_neighbours).indices

    centres = points[::_POINTS_PER_CELL]
    cells = row_argmax(points @ centres.T)
    centres = normalize(torch.zeros_like(centres).index_add_(0, cells, points))
    cells = row_argmax(points @ centres.T)
    cell_sizes = torch.bincount(cells, minlength=len(centres)).tolist()
    members_by_cell = cells.argsort(stable=True).split(cell_sizes)
    candidates_by_cell = (centres @ points.T).topk(_N_CANDIDATES, sorted=False).indices

    neighbours = cells.new_empty(len(points), n_neighbours)
    for members, candidates in zip(members_by_cell, candidates_by_cell, strict=True):
        cosines = points.index_select(0, members) @ points.index_select(0, candidates).T
        neighbours[members] = candidates[cosines.topk(n_neighbours).indices]
    return neighbours
