"""Python and NumPy values as JSON, with their arrays set aside.

JSON's own values stand for themselves. Every JSON object has a "type" that says what it holds.
`where` is a value's place in the model: it names the value in errors, and its array in the file.
"""

import math
import sys
from collections.abc import KeysView, Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from sktopics._base.container import DTYPES
from sktopics.embeddings import WordVectors

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_DTYPE_CLASSES = {"int": int, "float": float, **{name: np.dtype(name).type for name in DTYPES}}
_DTYPE_CLASSES["builtins.bool"] = bool
_BIT_GENERATORS = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}
_TEXT_UNITS = {"U": np.uint32, "S": np.uint8}


class ValueWriter:
    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._shared: dict[int, str] = {}

    def write(self, value: Any, where: str) -> Any:
        if value is None or type(value) in (str, int, bool):
            return value
        if type(value) is float:
            return value if math.isfinite(value) else {"type": "float", "value": repr(value)}
        if isinstance(value, np.str_):
            return str(value)
        if isinstance(value, np.generic) and value.dtype.name in DTYPES:
            number = self.write(value.item(), where)
            return {"type": "scalar", "dtype": value.dtype.name, "value": number}
        if isinstance(value, list | range | KeysView):
            return [self.write(item, f"{where}[{i}]") for i, item in enumerate(value)]
        for name, collection in _COLLECTIONS.items():
            if isinstance(value, collection):
                items = list(value) if name == "tuple" else sorted(value, key=repr)
                return {"type": name, "items": self.write(items, where)}
        if isinstance(value, Mapping):
            keys = self.write(list(value), f"{where}.keys")
            items = [self.write(item, f"{where}[{key!r}]") for key, item in value.items()]
            return {"type": "dict", "keys": keys, "values": items}
        if isinstance(value, np.ndarray | pd.Index | pd.Series | pd.DataFrame):
            return self._array(np.asarray(value), where)
        if isinstance(value, PurePath):
            return {"type": "path", "value": value.as_posix()}
        if isinstance(value, np.dtype) and value.name in DTYPES:
            return {"type": "dtype", "name": value.name}
        for name, dtype_class in _DTYPE_CLASSES.items():
            if value is dtype_class:
                return {"type": "dtype_class", "name": name}
        if type(value) in (WordVectors, np.random.RandomState, np.random.Generator):
            return self._once(value, where)
        return self._other(value, where)

    def write_all(self, values: Mapping[str, Any], where: str) -> dict[str, Any]:
        return {name: self.write(value, f"{where}.{name}") for name, value in values.items()}

    def _other(self, value: Any, where: str) -> Any:
        raise NotImplementedError

    def _array(self, array: np.ndarray, where: str) -> dict[str, Any]:
        if array.dtype.kind in "OT":
            items = self.write(array.ravel().tolist(), where)
            return {"type": "object_array", "shape": list(array.shape), "items": items}
        name = where if where not in self.arrays else f"{where}#{len(self.arrays)}"
        node: dict[str, Any] = {"type": "array", "name": name}
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if array.dtype.kind in _TEXT_UNITS:
            node["text"] = array.dtype.kind
            array = array[..., None].copy().view(_TEXT_UNITS[array.dtype.kind])
        elif array.dtype.name not in DTYPES:
            raise TypeError(f"Cannot save {where}, an array of {array.dtype}. Use numbers or text.")
        elif array.ndim == 2 and array.strides[0] < array.strides[1]:
            # The layout decides the order of a product's sums, and so its last bits.
            node["transposed"], array = True, array.T
        self.arrays[name] = array
        return node

    def _once(self, value: Any, where: str) -> dict[str, Any]:
        """Store an object that several estimators may share, or point to where it was stored."""
        if id(value) in self._shared:
            return {"type": "same", "id": self._shared[id(value)]}
        name = self._shared[id(value)] = str(len(self._shared))
        if isinstance(value, WordVectors):
            parts = self.write_all({"words": list(value.words), "vectors": value.vectors}, where)
        else:
            legacy = isinstance(value, np.random.RandomState)
            state = value.get_state(legacy=False) if legacy else value.bit_generator.state
            if state["bit_generator"] not in _BIT_GENERATORS:
                raise TypeError(
                    f"Cannot save {where}, which draws from {state['bit_generator']}. Use an "
                    "integer seed, or one of NumPy's own bit generators."
                )
            parts = self.write_all({"state": state}, where)
        return {"type": type(value).__name__, "id": name, **parts}


class ValueReader:
    """Each array is handed out once, so a small file cannot unfold into a large model."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays
        self._longest = max([2**16, *(array.size for array in arrays.values())])
        self._shared: dict[str, Any] = {}

    def read(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.read(item) for item in node]
        if not isinstance(node, dict):
            return node
        match node["type"]:
            case "float":
                return float(node["value"])
            case "scalar":
                return _dtype(node["dtype"]).type(self.read(node["value"]))
            case "tuple" | "set" | "frozenset":
                return _COLLECTIONS[node["type"]](self.read(node["items"]))
            case "dict":
                return dict(zip(self.read(node["keys"]), self.read(node["values"]), strict=True))
            case "array":
                return self._array(node)
            case "object_array":
                items = np.fromiter(self.read(node["items"]), object)
                return self._bounded(items.reshape(node["shape"]))
            case "path":
                return Path(node["value"])
            case "dtype":
                return _dtype(node["name"])
            case "dtype_class":
                return _DTYPE_CLASSES[node["name"]]
            case "WordVectors":
                vectors = WordVectors(self.read(node["words"]), self._array(node["vectors"]))
                return self._shared.setdefault(node["id"], vectors)
            case "RandomState" | "Generator":
                generator = _generator(node["type"], self.read(node["state"]))
                return self._shared.setdefault(node["id"], generator)
            case "same":
                return self._shared[node["id"]]
        return self._other(node)

    def read_all(self, nodes: dict[str, Any]) -> dict[str, Any]:
        return {name: self.read(node) for name, node in nodes.items()}

    def _other(self, node: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _array(self, node: dict[str, Any]) -> np.ndarray:
        if node["name"] not in self._arrays:
            raise ValueError(f"The array {node['name']!r} is missing, or is used twice.")
        array = self._bounded(self._arrays.pop(node["name"]))
        if "text" in node:
            if (
                array.dtype != _TEXT_UNITS[node["text"]]
                or int(array.max(initial=0)) > sys.maxunicode
            ):
                raise ValueError(f"The array {node['name']!r} does not hold text.")
            return array.view(f"{node['text']}{array.shape[-1]}")[..., 0]
        return array.T if node.get("transposed") else array

    def _bounded(self, array: np.ndarray) -> np.ndarray:
        """An empty array costs the file nothing, however many rows it claims."""
        if not array.size and max(array.shape) > self._longest:
            raise ValueError(f"It is oversized: an empty array claims the shape {array.shape}.")
        return array


def _dtype(name: str) -> np.dtype:
    if name not in DTYPES:
        raise ValueError(f"{name!r} is not a type of number.")
    return np.dtype(name)


def _generator(kind: str, state: dict[str, Any]) -> np.random.RandomState | np.random.Generator:
    # NumPy uses these two as indices without a check.
    if not (0 <= state["state"].get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4):
        raise ValueError("A random generator's position is out of range.")
    bits = _BIT_GENERATORS[state["bit_generator"]](0)
    if kind == "Generator":
        bits.state = state
        return np.random.Generator(bits)
    legacy = np.random.RandomState(bits)
    legacy.set_state(state)  # type: ignore[call-overload]
    return legacy
