"""Check the documents that a user passes, in the forms that users pass them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def refuse_one_string(texts: Any) -> None:
    """Refuse a single string, whose letters would pass for documents."""
    if isinstance(texts, str | bytes):
        raise ValueError("Expected a collection of documents, got one string. Pass [text].")


def as_text_column(X: Any, owner: str) -> Any:
    """Return the documents of a collection, or of a table with one column, and refuse missing ones.

    An iterator is returned unread. `owner` names the estimator in errors.
    """
    refuse_one_string(X)
    shape: Any = getattr(X, "shape", ())
    if len(shape) == 2:  # Iterating over a data frame would give its columns' names.
        X = _only_column(X, owner)
    if isinstance(X, list | tuple) or shape:
        for position, text in enumerate(X):
            if text is None or text is pd.NA or isinstance(text, float):
                raise ValueError(
                    f"Document {position} is {text!r}, not text. Replace missing texts with ''."
                )
    return X


def _only_column(table: Any, owner: str) -> np.ndarray:
    if table.shape[1] == 1 and not sparse.issparse(table):
        column = np.asarray(table)[:, 0]
        if column.dtype.kind in "OSUT":  # objects, or one of NumPy's kinds of string
            return column
    raise ValueError(
        f"{owner} takes one column of texts, but X has shape {table.shape}. Select the "
        "text column, or pass counts straight to the model."
    )


def as_collection(document: Any) -> Any:
    """Return one text, or one row of counts, as a collection that an estimator takes."""
    if isinstance(document, str):
        return [document]
    if sparse.issparse(document) and document.ndim == 1:
        return document.reshape(1, -1)
    if isinstance(document, pd.Series):
        return document.to_frame().T.infer_objects()
    if np.ndim(document) == 1 and not any(isinstance(item, str) for item in document):
        return np.atleast_2d(document)
    return document
