"""Hash data and settings, with the same result in every process.

`joblib.hash` alone does not do for this. It pickles, so it knows a function or a class only by its
name, and would not notice that its code was edited.
"""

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

# What JSON or pickle may raise for a value that it cannot write.
_SERIALIZING_ERRORS = (pickle.PicklingError, TypeError, ValueError, AttributeError, RecursionError)

# NumPy's codes for Booleans, signed and unsigned integers, and floats.
_NUMERIC_KINDS = "biuf"

# Later versions write references to shared objects, so that equal code can give other bytes.
_MARSHAL_VERSION = 2


def fingerprint(*parts: Any) -> str:
    """Return the SHA-256 of the parts: of an array of numbers its bytes, of anything else its JSON.

    Checkpoints and judges' answers on users' disks are found by the hashes of arrays and JSON
    values, so those must never change.
    """
    digest = hashlib.sha256()
    for part in parts:
        if _is_numeric_array(part):
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(_to_json(part).encode())
    return digest.hexdigest()


def _is_numeric_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC_KINDS


def _to_json(value: Any) -> str:
    try:
        return json.dumps(value, sort_keys=True, default=_describe)
    except _SERIALIZING_ERRORS as error:
        raise TypeError(
            f"A setting cannot be told from others, so results cannot be kept ({error}). "
            "Make it picklable, or do without resume or the cache."
        ) from error


def _describe(value: Any) -> Any:
    """Return what to write in place of a value whose type JSON lacks.

    The result may hold more such values, for each of which `json.dumps` calls this again.
    """
    if _is_numeric_array(value):
        return [value.dtype.str, value.shape, fingerprint(value)]
    if isinstance(value, np.generic) and value.dtype.kind in _NUMERIC_KINDS:
        return value.item()
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return [rows.shape, rows.data, rows.indices, rows.indptr]
    if isinstance(value, set | frozenset):  # A set's own order differs between processes.
        return {"set": sorted(map(fingerprint, value))}
    if isinstance(value, partial):
        by_position = dict(enumerate(value.args))
        return [value.func, _describe_settings({**by_position, **value.keywords})]
    if isinstance(value, CodeType):
        return _describe_code(value)
    if isinstance(value, FunctionType):
        return _describe_function(value)
    # A frozen estimator is used as it was fitted, so its parameters do not describe it.
    if hasattr(value, "get_params") and not isinstance(value, type | FrozenEstimator):
        return _describe_estimator(value)
    return joblib.hash(value, "sha1")


def _describe_code(code: CodeType) -> str:
    """Return the compiled code without its first line's number or its file's name.

    A notebook makes up a new file name in each session.
    """
    dumped = marshal.dumps(code.replace(co_firstlineno=1), _MARSHAL_VERSION)
    file_name = marshal.dumps(code.co_filename, _MARSHAL_VERSION)
    return dumped.replace(file_name, b"").hex()


def _describe_function(function: FunctionType) -> list[Any]:
    """Return the function's code, its defaults, and the global and enclosed values that it reads.

    Modules, and the global functions and classes that it calls, are left out.
    """
    data = {}
    for name in _global_names(function.__code__):
        value = function.__globals__.get(name)
        if not callable(value) and not inspect.ismodule(value):
            data[name] = value
    for name, value in inspect.getclosurevars(function).nonlocals.items():
        if value is not function:  # A nested function that calls itself encloses itself.
            data[name] = value
    return [
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        _describe_settings(data),
    ]


def _global_names(code: CodeType) -> set[str]:
    """Return the global names that the code may use, also in comprehensions and inner functions."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if inspect.iscode(constant):
            names |= _global_names(constant)
    return names


def _describe_estimator(estimator: Any) -> list[Any]:
    """Return the estimator's classes and parameters, without `verbose`, which changes no result."""
    classes = [_describe_class(base) for base in type(estimator).__mro__]
    parameters = dict(estimator.get_params(deep=False))
    parameters.pop("verbose", None)
    return [classes, _describe_settings(parameters)]


def _describe_class(cls: type) -> list[Any]:
    """Return the class's name, its package's version, and the code of its own methods.

    For a class of scikit-learn, the version stands for the code.
    """
    package = sys.modules.get(cls.__module__.partition(".")[0])
    version = getattr(package, "__version__", None)
    code = []
    if not cls.__module__.startswith("sklearn."):
        for member in vars(cls).values():
            if isinstance(member, FunctionType):
                code.append(getattr(inspect.unwrap(member), "__code__", None))
    return [cls.__module__, cls.__qualname__, str(version), code]


def _describe_settings(settings: dict[Any, Any]) -> dict[str, Any]:
    """Return the settings with each one's type in its name, and a dictionary as a list of pairs.

    JSON would otherwise take a tuple for a list, and refuse a dictionary's NumPy or tuple keys.
    """
    described = {}
    for name, value in settings.items():
        typed_name = f"{name}: {type(value).__name__}"
        described[typed_name] = list(value.items()) if isinstance(value, dict) else value
    return described
