"""Keep documents that fit nowhere out of the topics of small, tight subjects.

Such a topic has few words, each with a large share. One of them in an unrelated document outweighs
that document's faint likeness to a broad topic, and the small topic would fill with such strays.
"""

import torch
from torch import Tensor

# A topic is tight as far as its documents' fit exceeds this multiple of the corpus's usual fit.
_USUAL_FIT_MARGIN = 1.5

# The share of that excess that is taken from every document's fit to the smallest topics.
_THRESHOLD_SHARE = 0.5


def stray_thresholds(sums: Tensor, sizes: Tensor) -> Tensor:
    """Return what to take from every document's fit to each topic. For most topics it is 0.

    `sums` holds the sum of each topic's unit tf-idf rows, as words x topics, and `sizes` each one's
    number of documents. A member's fit is about the root of the mean cosine of two members.
    """
    summed_cosines = torch.linalg.vector_norm(sums, dim=0).square() - sizes
    member_fits = (summed_cosines / (sizes * (sizes - 1)).clamp_min(1)).clamp(0, 1).sqrt()
    usual_fit = (member_fits * sizes).sum() / sizes.sum().clamp_min(1)
    excess = (member_fits - _USUAL_FIT_MARGIN * usual_fit).clamp_min(0)
    smallness = (1 - sizes / sizes.mean().clamp_min(1e-6)).clamp_min(0)
    return _THRESHOLD_SHARE * smallness * excess
