"""A real labelled corpus that needs no download: the installed SciPy's docstrings."""

import inspect
import re
import warnings
from collections.abc import Iterator
from importlib import import_module

import numpy as np
import scipy
from sklearn.utils import Bunch

# The subpackages that have enough functions to make a class, with their public modules.
_SUBPACKAGES = {
    "cluster": ("cluster.hierarchy", "cluster.vq"),
    "fft": ("fft",),
    "integrate": ("integrate",),
    "interpolate": ("interpolate",),
    "linalg": ("linalg", "linalg.interpolative"),
    "ndimage": ("ndimage",),
    "optimize": ("optimize",),
    "signal": ("signal", "signal.windows"),
    "sparse": ("sparse", "sparse.csgraph", "sparse.linalg"),
    "spatial": ("spatial", "spatial.distance"),
    "special": ("special",),
    "stats": ("stats", "stats.contingency", "stats.mstats", "stats.qmc"),
}
_HEADING = re.compile(r"^ *([A-Z][A-Za-z ]+?):? *\n *-{3,} *$", re.MULTILINE)
# SciPy's decorators paste these notes into many docstrings, where they would make topics.
_PASTED = re.compile(
    r"\*\*Array API Standard Support\*\*.*"
    r"|The documentation is written assuming array arguments.*?(?:\n\n|\Z)"
    r"|Beginning in SciPy 1\.9, ``np\.matrix``.*?(?:\n\n|\Z)"
    r"|^(?:xp|device|nan_policy|keepdims|check_finite|overwrite_\w+|plan|workers|rng) ?:"
    r".*?(?=^\S|\Z)",
    re.DOTALL | re.MULTILINE,
)


def load_scipy_docs() -> Bunch:
    """Build a labelled corpus from the docstrings of the installed SciPy's public functions.

    Each document is one docstring without its References, its Examples, its section headings and
    the stock notes on array libraries, batches and NaNs. Its label is the function's subpackage.
    There are about 1,200, depending on SciPy's version.

    Returns
    -------
    Bunch
        - ``data``: list of str. The raw texts, **sorted by label**, so shuffle them in a cross-
          validation.
        - ``target``: ndarray of int of shape (n_documents,).
        - ``target_names``: list of str.
        - ``ids``: list of str. Each function's full name.
        - ``name``, ``DESCR``: str.

    Examples
    --------
    >>> from sktopics.datasets import load_scipy_docs
    >>> docs = load_scipy_docs()
    >>> docs.target_names[docs.target[docs.ids.index("scipy.linalg.svd")]]
    'linalg'
    """
    documents: dict[str, tuple[str, int]] = {}  # by text, since an alias repeats its original's
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # deprecated names warn when they are touched
        for label, modules in enumerate(_SUBPACKAGES.values()):
            for module in modules:
                for name, docstring in _docstrings(f"scipy.{module}"):
                    if text := _prose(docstring):
                        documents.setdefault(text, (name, label))
    if len({label for _, label in documents.values()}) < len(_SUBPACKAGES):
        raise RuntimeError("SciPy's docstrings are missing. Run Python without the -OO option.")
    return Bunch(
        data=list(documents),
        target=np.array([label for _, label in documents.values()]),
        target_names=list(_SUBPACKAGES),
        ids=[name for name, _ in documents.values()],
        name="scipy_docs",
        DESCR=(
            f"The docstrings of {len(documents):,} public functions of SciPy {scipy.__version__}, "
            f"without References and Examples, labelled by their {len(_SUBPACKAGES)} subpackages.\n"
            "Credit: the SciPy developers.\nTerms: SciPy's BSD 3-clause licence."
        ),
    )


def _docstrings(module_name: str) -> Iterator[tuple[str, str]]:
    module = import_module(module_name)
    for name in sorted(module.__all__):
        member = getattr(module, name, None)
        if not name.startswith("_") and (inspect.isroutine(member) or isinstance(member, np.ufunc)):
            yield f"{module_name}.{name}", inspect.getdoc(member) or ""


def _prose(docstring: str) -> str:
    summary, *sections = _HEADING.split(docstring)
    kept = [summary] + [
        body
        for heading, body in zip(sections[::2], sections[1::2], strict=True)
        if not heading.startswith(("Reference", "Example"))
    ]
    return "\n\n".join(filter(None, (_PASTED.sub("", part).strip() for part in kept)))
