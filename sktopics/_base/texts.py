"""The check that everything which takes several texts shares."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def refuse_one_string(texts: Any) -> None:
    """Its letters would pass for documents."""
    if isinstance(texts, str | bytes):
        raise ValueError("Expected a collection of documents, got one string. Pass [text].")


def as_collection(document: Any) -> Any:
    """One text or one row, as the input of an estimator."""
    if isinstance(document, str):
        return [document]
    if sparse.issparse(document) and document.ndim == 1:
        return document.reshape(1, -1)
    if isinstance(document, pd.Series):
        return document.to_frame().T.infer_objects()
    if np.ndim(document) == 1 and not any(isinstance(item, str) for item in document):
        return np.atleast_2d(document)
    return document
