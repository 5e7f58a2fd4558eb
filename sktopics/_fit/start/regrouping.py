"""Group short documents afresh, by their points after averaging over their neighbours.

The points follow from the words' profiles over the groups, so better groups give better points, and
the two are found in turn. Each round starts from new centres. One that went on from the last round
would keep its mistakes, such as two subjects in one group.
"""

import torch
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from torch import Tensor

from sktopics._fit.neighbours.points import DocumentPoints
from sktopics._fit.start.kmeans import closeness, group_means, kmeans, settle
from sktopics._topics.scores import row_argmax

_N_ROUNDS = 4
_N_WARD_ROUNDS = 2  # the last ones. The others use k-means

# A round finds its centres among this many documents for each topic, within the next two limits.
# The time of Ward's merging grows with the square of their number, and more give no better topics.
_DOCUMENTS_PER_TOPIC = 20
_MIN_DOCUMENTS = 3000
_MAX_DOCUMENTS = 6000


def regroup(
    points: DocumentPoints, topics: Tensor, n_pinned: int, generator: torch.Generator
) -> Tensor:
    """Return a new topic for each document, given those that it has by its words alone.

    The first `n_pinned` topics stay where they are.
    """
    n_topics = points.n_topics
    n_sampled = min(max(_DOCUMENTS_PER_TOPIC * n_topics, _MIN_DOCUMENTS), _MAX_DOCUMENTS)
    n_sampled = max(n_sampled, n_topics)
    for rounds_left in range(_N_ROUNDS, 0, -1):
        averaged = points.average(topics)
        sample = averaged[torch.randperm(len(averaged), generator=generator)[:n_sampled]]
        if rounds_left <= _N_WARD_ROUNDS and not n_pinned:
            centres = _ward_centres(sample, n_topics)
            topics = settle(averaged, row_argmax(closeness(averaged, centres)), n_topics)
        else:
            pinned = group_means(averaged, topics, n_topics)[:n_pinned]
            centres = kmeans(sample, n_topics, pinned, generator)
            topics = row_argmax(closeness(averaged, centres))
    return topics


def _ward_centres(points: Tensor, n_groups: int) -> Tensor:
    """Return the centres of the groups that Ward's merging leaves of these unit points.

    It is slower than k-means and can pin no centre, but depends on no lucky start.
    """
    distances = (points @ points.T).mul_(-2).add_(2).clamp_min_(0).sqrt_()
    tree = linkage(squareform(distances.numpy(force=True), checks=False), "ward")
    groups = torch.from_numpy(fcluster(tree, n_groups, "maxclust") - 1)
    return group_means(points, groups.to(points.device, torch.long), n_groups)
