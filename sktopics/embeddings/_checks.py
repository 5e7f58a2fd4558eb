"""Check an encoder, and vectors of documents."""

import os
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array


def is_name(encoder: Any) -> bool:
    return isinstance(encoder, str | os.PathLike)  # a string has an `encode` of its own


def check_encoder(encoder: Any) -> None:
    if not (is_name(encoder) or hasattr(encoder, "encode")) or isinstance(encoder, type):
        raise TypeError(
            "encoder must be the name of a sentence-transformers model, or an object with an "
            f"encode method, but is a {type(encoder).__name__}. Pass vectors that you already "
            "have as fit(..., document_embeddings=)."
        )


def check_vectors(
    vectors: Any, n_documents: int, what: str = "document_embeddings"
) -> np.ndarray | None:
    """Return float32 rows, each of which is finite or all NaN. None if all are NaN."""
    if vectors is None:
        return None
    if hasattr(vectors, "detach"):  # a tensor, perhaps on a GPU
        vectors = vectors.detach().float().cpu()
    options = {"ensure_all_finite": False, "ensure_2d": False, "ensure_min_samples": 0}
    try:
        with np.errstate(over="ignore"):
            vectors = check_array(vectors, dtype=np.float32, allow_nd=True, **options)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{what} must be a dense array of numbers, with a row for each document, such as "
            "sktopics.embeddings.encode_documents gives."
        ) from error
    if vectors.ndim != 2 or len(vectors) != n_documents:
        raise ValueError(
            f"{what} has shape {vectors.shape}, but needs a row for each of the {n_documents:,} "
            "documents. Give a row of NaN for one that is not encoded."
        )
    missing = np.isnan(np.fmax.reduce(vectors, axis=1))
    finite = np.isfinite(vectors.min(axis=1)) & np.isfinite(vectors.max(axis=1))
    if len(broken := np.flatnonzero(~(missing | finite))):
        raise ValueError(
            f"Row {broken[0]} of {what} holds NaN or infinity. Encode that document again, or "
            "make its whole row NaN, which means that it is not encoded."
        )
    return None if missing.all() else vectors
