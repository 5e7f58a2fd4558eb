"""Build a labelled corpus that needs no download, from the installed SciPy's docstrings."""

import inspect
import re
import warnings
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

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
# A section's heading in numpydoc's style, with its line of dashes.
_HEADING = re.compile(r"^ *([A-Z][A-Za-z ]+?):? *\n *-{3,} *$", re.MULTILINE)
# SciPy's decorators paste these notes into many docstrings, where they would make topics.
_STOCK_NOTES = re.compile(
    r"\*\*Array API Standard Support\*\*.*"
    r"|The documentation is written assuming array arguments.*?(?:\n\n|\Z)"
    r"|Beginning in SciPy 1\.9, ``np\.matrix``.*?(?:\n\n|\Z)"
    r"|^(?:xp|device|nan_policy|keepdims|check_finite|overwrite_\w+|plan|workers|rng) ?:"
    r".*?(?=^\S|\Z)",
    re.DOTALL | re.MULTILINE,
)


class _Function(NamedTuple):
    """A function's full name, and the position of its subpackage in `_SUBPACKAGES`."""

    name: str
    label: int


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
    functions = _functions_by_text()
    labels = [function.label for function in functions.values()]
    if len(set(labels)) < len(_SUBPACKAGES):
        raise RuntimeError("SciPy's docstrings are missing. Run Python without the -OO option.")
    return Bunch(
        data=list(functions),
        target=np.array(labels),
        target_names=list(_SUBPACKAGES),
        ids=[function.name for function in functions.values()],
        name="scipy_docs",
        DESCR=(
            f"The docstrings of {len(functions):,} public functions of SciPy {scipy.__version__}, "
            f"without References and Examples, labelled by their {len(_SUBPACKAGES)} subpackages.\n"
            "Credit: the SciPy developers.\nTerms: SciPy's BSD 3-clause licence."
        ),
    )


def _functions_by_text() -> dict[str, _Function]:
    """Return the first function that has each text. An alias repeats its original's docstring."""
    functions: dict[str, _Function] = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Deprecated names warn when they are looked up.
        for label, modules in enumerate(_SUBPACKAGES.values()):
            for module in modules:
                for name, docstring in _public_docstrings(f"scipy.{module}"):
                    text = _extract_prose(docstring)
                    if text:
                        functions.setdefault(text, _Function(name, label))
    return functions


def _public_docstrings(module_name: str) -> Iterator[tuple[str, str]]:
    """Yield the full name and the docstring of each public function of a module."""
    module = import_module(module_name)
    for name in sorted(module.__all__):
        member = getattr(module, name, None)
        is_function = inspect.isroutine(member) or isinstance(member, np.ufunc)
        if is_function and not name.startswith("_"):
            yield f"{module_name}.{name}", inspect.getdoc(member) or ""


def _extract_prose(docstring: str) -> str:
    """Return a docstring without its headings, References, Examples and stock notes."""
    summary, *headings_and_bodies = _HEADING.split(docstring)
    headings = headings_and_bodies[::2]
    bodies = headings_and_bodies[1::2]
    sections = [summary]
    for heading, body in zip(headings, bodies, strict=True):
        if not heading.startswith(("Reference", "Example")):
            sections.append(body)
    cleaned = [_STOCK_NOTES.sub("", section).strip() for section in sections]
    return "\n\n".join(section for section in cleaned if section)
