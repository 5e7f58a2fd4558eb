"""Keep finished rows on disk, under a key that changes with whatever could change them."""

import hashlib
import inspect
import json
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import joblib
from scipy import sparse
from sklearn.frozen import FrozenEstimator

from sktopics._utils.files import atomic_path

_PACKAGE = Path(__file__).parents[1]
# The version number does not move between the commits of a clone, so the source is hashed.
_MEASURING = {"metrics", "evaluation", "_pipeline.py", "_utils"}
_NOT_FITTING = {"_cli", "_persistence", "datasets", "inspection", "llm", "plotting", "report"}


class Store:
    """A folder with one JSON file for each finished row. Without a folder it keeps nothing."""

    def __init__(self, folder: str | os.PathLike[str] | None, *context: Any) -> None:
        self._folder = None if folder is None else Path(folder).expanduser()
        if self._folder is not None:
            if self._folder.is_file():
                raise NotADirectoryError(f"resume must name a folder, but {folder} is a file.")
            self._folder.mkdir(parents=True, exist_ok=True)
            libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn")]
            self._context = _fingerprint([context, libraries, _source_digest(_MEASURING)])

    def path(self, estimator: Any) -> Path | None:
        """Where the row of a configured estimator is kept."""
        if self._folder is None:
            return None
        return self._folder / f"{_fingerprint([self._context, estimator])}.json"


def recall_or_run(path: Path | None, run: Callable[[], dict[str, float]]) -> dict[str, float]:
    """Read the row at `path`, or make it and write it there."""
    if path is None:
        return run()
    if path.exists():
        try:
            kept = json.loads(path.read_bytes())
            if kept["checksum"] == _checksum(kept["row"]):
                return kept["row"]
        except (ValueError, KeyError, TypeError):
            pass
        warnings.warn(f"{path} is damaged, so its row is measured again.", stacklevel=3)
    with atomic_path(path) as scratch:
        scratch.touch()  # a folder that cannot be written fails before the fit
        row = run()
        scratch.write_text(json.dumps({"row": row, "checksum": _checksum(row)}, indent=1))
    return row


def _checksum(row: Any) -> str:
    return hashlib.sha256(json.dumps(row).encode()).hexdigest()


def _source_digest(parts: set[str]) -> str:
    files = [f for f in _PACKAGE.rglob("*.py") if f.relative_to(_PACKAGE).parts[0] in parts]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()


def _fingerprint(value: Any) -> str:
    try:
        return joblib.hash(_describe(value), hash_name="sha1")
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
        raise TypeError(
            f"A setting cannot be told from others, so its rows cannot be kept ({error}). "
            "Make it picklable, or evaluate without resume."
        ) from error


def _describe(value: Any) -> Any:
    """`value` in a form that pickles alike in every process, and holds functions' code."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) for item in value):
            return ["strings", json.dumps(value)]  # far quicker to hash than the list
        return [_describe(item) for item in value]
    if isinstance(value, set | frozenset):
        return ["set", sorted(map(_fingerprint, value))]
    if isinstance(value, Mapping):
        return {key: _describe(item) for key, item in value.items()}
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return [rows.shape, rows.data, rows.indices, rows.indptr]
    if isinstance(value, partial):
        return _describe([value.func, value.args, value.keywords])
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, _describe(value.co_consts)]
    if isinstance(value, FunctionType):
        cells = [c.cell_contents for c in value.__closure__ or () if c.cell_contents is not value]
        used = {name: value.__globals__.get(name) for name in value.__code__.co_names}
        data = {n: v for n, v in used.items() if not (callable(v) or inspect.ismodule(v))}
        return _describe([value.__code__, value.__defaults__, value.__kwdefaults__, cells, data])
    if hasattr(value, "get_params") and not isinstance(value, type):
        if isinstance(value, FrozenEstimator):
            return value  # its fitted state is its setting
        params = value.get_params(deep=False)
        settings = {name: item for name, item in params.items() if name != "verbose"}
        return [_describe_class(type(value)), _describe(settings)]
    return value


def _describe_class(cls: type) -> list[Any]:
    """The name of a class, and the release or the code of it and its bases."""
    found: list[Any] = []
    for base in cls.__mro__[:-1]:
        package = base.__module__.partition(".")[0]
        release = str(getattr(sys.modules.get(package), "__version__", ""))
        found.append([base.__module__, base.__qualname__, release])
        if package != "sklearn":
            methods = [m for m in vars(base).values() if isinstance(m, FunctionType)]
            found.append([_describe(method.__code__) for method in methods])
    homes = {
        b.__module__.split(".")[1] for b in cls.__mro__ if b.__module__.startswith("sktopics.")
    }
    if homes:
        parts = homes | ({part.name for part in _PACKAGE.iterdir()} - _NOT_FITTING)
        found += [_source_digest(parts), version("torch"), version("simplemma")]
    return found
