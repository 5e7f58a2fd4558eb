"""Build the distributions over words to which NSTM transports each document's topics.

The paper uses the document's word frequencies. Its authors' code uses the softmax of the document's
row, which puts some mass on every word of the vocabulary.
"""

import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows


def frequency_target(x: SparseRows) -> SparseRows:
    """Return each row divided by its sum."""
    return x.with_values(x.values / x.sum_rows(x.values).clamp_min(1e-30)[x.rows])


def exact_softmax_target(x: SparseRows, n_words: int) -> Tensor:
    """Return the softmax of each row, as a dense tensor of documents x words."""
    dense = x.values.new_zeros(len(x), n_words)
    return dense.index_put_((x.rows, x.columns), x.values).softmax(dim=1)


def sampled_softmax_target(x: SparseRows, n_background: int, n_words: int) -> SparseRows:
    """Return a sparse estimate of the softmax of each row, after `append_background_words`.

    The softmax is a flat part, which is the same for all `n_words` words, plus an excess at each of
    the document's own words. The row's last `n_background` entries carry the whole flat part.
    """
    peaks = x.max_rows(x.values)[x.rows]  # Taking these away keeps the exponentials finite.
    flat = (-peaks).exp()
    excess = (x.values - peaks).exp() - flat
    entries = torch.arange(len(x.values), device=x.values.device)
    background_mask = entries >= x.offsets[x.rows + 1] - n_background
    masses = excess + flat * background_mask * (n_words / n_background)
    return frequency_target(x.with_values(masses))


def append_background_words(
    x: SparseRows, n_background: int, n_words: int, generator: torch.Generator | None
) -> SparseRows:
    """Return the rows, each followed by the same `n_background` random words of value zero."""
    device = x.values.device
    sample = torch.randint(n_words, (n_background,), generator=generator, device=device)
    n_entries = len(x.values) + n_background * len(x)
    offsets = x.offsets + n_background * torch.arange(len(x) + 1, device=device)
    rows = torch.repeat_interleave(offsets.diff(), output_size=n_entries)

    # Fill each row with the sample, repeated so that it ends where the row does. Then write the
    # row's own entries over its beginning. No step needs a size that only the device knows.
    from_row_end = torch.arange(n_entries, device=device) - offsets[rows + 1]
    columns = sample[from_row_end % n_background]
    own_entries = torch.arange(len(x.values), device=device) + n_background * x.rows
    columns.index_copy_(0, own_entries, x.columns)
    values = x.values.new_zeros(n_entries).index_copy_(0, own_entries, x.values)
    return SparseRows(offsets, rows, columns, values)
