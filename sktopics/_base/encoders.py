"""Check a sentence encoder, and the vectors that one gives for documents."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_array

from sktopics._base.checks import PATH


def is_name(encoder: Any) -> bool:
    """Return whether the encoder is given as a model's name or folder, and not as an object.

    Looking for an `encode` method cannot tell, since a string has one too.
    """
    return PATH.accepts(encoder)


def check_encoder(encoder: Any) -> None:
    """Raise a `TypeError` unless `encoder` is a name, a folder, or an instance with `encode`."""
    can_encode = hasattr(encoder, "encode") and not isinstance(encoder, type)
    if not (is_name(encoder) or can_encode):
        raise TypeError(
            "encoder must be the name of a sentence-transformers model, or an object with an "
            f"encode method, but is a {type(encoder).__name__}. Pass vectors that you already "
            "have as fit(..., document_embeddings=)."
        )


def check_vectors(
    vectors: Any, n_documents: int, what: str = "document_embeddings"
) -> np.ndarray | None:
    """Return the vectors as a float32 array with a row for each document.

    Each row must be finite, or all NaN for a document that is not encoded. The result is None if
    `vectors` is None or no document is encoded. `what` names the vectors in an error.
    """
    if vectors is None:
        return None
    vectors = _to_float32(vectors, what)
    if vectors.ndim != 2 or len(vectors) != n_documents:
        raise ValueError(
            f"{what} has shape {vectors.shape}, but needs a row for each of the {n_documents:,} "
            "documents. Give a row of NaN for one that is not encoded."
        )

    # Reducing each row needs no temporary array of the vectors' size. `fmax` skips NaN, so it
    # gives NaN only for a row that holds nothing else.
    is_missing = np.isnan(np.fmax.reduce(vectors, axis=1))
    is_finite = np.isfinite(vectors.min(axis=1)) & np.isfinite(vectors.max(axis=1))
    bad_rows = np.flatnonzero(~(is_missing | is_finite))
    if len(bad_rows):
        raise ValueError(
            f"Row {bad_rows[0]} of {what} holds NaN or infinity. Encode that document again, or "
            "make its whole row NaN, which means that it is not encoded."
        )
    return None if is_missing.all() else vectors


def _to_float32(vectors: Any, what: str) -> np.ndarray:
    """Convert to a dense float32 array of any shape. A number too large becomes infinity."""
    if hasattr(vectors, "detach"):  # a torch tensor, perhaps on a GPU
        vectors = vectors.detach().float().cpu()
    try:
        with np.errstate(over="ignore"):
            return check_array(
                vectors,
                dtype=np.float32,
                allow_nd=True,
                ensure_2d=False,
                ensure_all_finite=False,
                ensure_min_samples=0,
            )
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{what} must be a dense array of numbers, with a row for each document, such as "
            "sktopics.embeddings.encode_documents gives."
        ) from error
