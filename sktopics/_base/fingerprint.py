"""One hash for data and settings, which is the same in every process."""

import hashlib
import inspect
import json
import marshal
import pickle
import sys
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import joblib
import numpy as np
from scipy import sparse
from sklearn.frozen import FrozenEstimator

_UNDESCRIBED = (pickle.PicklingError, TypeError, ValueError, AttributeError, RecursionError)


def fingerprint(*parts: Any) -> str:
    """Hash the parts: an array of numbers by its bytes, and anything else as JSON.

    Checkpoints and judges' answers on users' disks are found by the hashes of arrays and JSON
    values, so those must never change.
    """
    digest = hashlib.sha256()
    for part in parts:
        if _is_numeric(part):
            digest.update(np.ascontiguousarray(part).data)
            continue
        try:
            digest.update(json.dumps(part, sort_keys=True, default=_describe).encode())
        except _UNDESCRIBED as error:
            raise TypeError(
                f"A setting cannot be told from others, so results cannot be kept ({error}). "
                "Make it picklable, or do without resume or the cache."
            ) from error
    return digest.hexdigest()


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _describe(value: Any) -> Any:
    """A stand-in for a value that JSON lacks. Pickle would give only a function's name."""
    if _is_numeric(value):
        return [value.dtype.str, value.shape, fingerprint(value)]
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return value.item()
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return [rows.shape, rows.data, rows.indices, rows.indptr]
    if isinstance(value, set | frozenset):
        return {"set": sorted(map(fingerprint, value))}
    if isinstance(value, partial):
        return [value.func, _settings({**dict(enumerate(value.args)), **value.keywords})]
    if isinstance(value, CodeType):  # without the file's name, which a notebook makes up anew
        code = marshal.dumps(value.replace(co_firstlineno=1), 2)
        return code.replace(marshal.dumps(value.co_filename, 2), b"").hex()
    if isinstance(value, FunctionType):
        used = {name: value.__globals__.get(name) for name in _names(value.__code__)}
        data = {n: v for n, v in used.items() if not (callable(v) or inspect.ismodule(v))}
        data |= {n: v for n, v in inspect.getclosurevars(value).nonlocals.items() if v is not value}
        return [value.__code__, value.__defaults__, value.__kwdefaults__, _settings(data)]
    if hasattr(value, "get_params") and not isinstance(value, type | FrozenEstimator):
        settings = {n: v for n, v in value.get_params(deep=False).items() if n != "verbose"}
        return [[_describe_class(base) for base in type(value).__mro__], _settings(settings)]
    return joblib.hash(value, "sha1")


def _names(code: CodeType) -> set[str]:
    """The global names that it may use, those in its comprehensions included."""
    return set(code.co_names).union(*(_names(c) for c in code.co_consts if inspect.iscode(c)))


def _settings(values: dict[Any, Any]) -> dict[str, Any]:
    """JSON would take a tuple for a list, and refuse a dictionary's NumPy or tuple keys."""
    return {
        f"{name}: {type(value).__name__}": list(value.items()) if isinstance(value, dict) else value
        for name, value in values.items()
    }


def _describe_class(cls: type) -> list[Any]:
    release = getattr(sys.modules.get(cls.__module__.partition(".")[0]), "__version__", None)
    own = {} if cls.__module__.startswith("sklearn.") else vars(cls)
    methods = [inspect.unwrap(m) for m in own.values() if isinstance(m, FunctionType)]
    code = [getattr(method, "__code__", None) for method in methods]
    return [cls.__module__, cls.__qualname__, str(release), code]
