"""Turn Python and NumPy values into JSON and back, with their arrays set aside.

A *node* is the JSON of one value. JSON's own values stand for themselves, and every JSON object has
a "type" that says what it holds. doc/saving.md lists the types.
"""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import KeysView, Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from sktopics._base.container import DTYPES
from sktopics.embeddings import WordVectors

Node = dict[str, Any]

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}

# The classes that a parameter such as `dtype` may be. The name "bool" is NumPy's.
_DTYPE_CLASSES = {"int": int, "float": float, "builtins.bool": bool}
_DTYPE_CLASSES |= {name: np.dtype(name).type for name in DTYPES}

_BIT_GENERATORS = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}

# The numbers that an array of strings is stored as, by its kind: code points or bytes.
_TEXT_UNITS = {"U": np.uint32, "S": np.uint8}

# An empty array may claim an axis this long, or as long as the file's largest array.
_ALWAYS_ALLOWED_LENGTH = 2**16

# The length of the Mersenne Twister's state, into which its "pos" points.
_MT19937_LENGTH = 624

# The length of Philox's buffer, into which its "buffer_pos" points.
_PHILOX_BUFFER_LENGTH = 4


class ValueWriter(ABC):
    """Turns values into nodes.

    Attributes
    ----------
    arrays : dict of str to ndarray
        The arrays that the nodes so far refer to, by name.
    """

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._shared_ids: dict[int, str] = {}  # each shared object's "id", by its identity

    def write(self, value: Any, where: str) -> Any:
        """Return the value's node.

        `where` is the value's place in the model, such as "model.steps[0]". It names the value in
        errors, and its array in the file.
        """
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
        if isinstance(value, tuple):
            return {"type": "tuple", "items": self.write(list(value), where)}
        if isinstance(value, set | frozenset):
            items = sorted(value, key=repr)  # so that one model always gives the same bytes
            kind = "set" if isinstance(value, set) else "frozenset"
            return {"type": kind, "items": self.write(items, where)}
        if isinstance(value, Mapping):
            keys = self.write(list(value), f"{where}.keys")
            items = [self.write(item, f"{where}[{key!r}]") for key, item in value.items()]
            return {"type": "dict", "keys": keys, "values": items}
        if isinstance(value, np.ndarray | pd.Index | pd.Series | pd.DataFrame):
            return self._write_array(np.asarray(value), where)
        if isinstance(value, PurePath):
            return {"type": "path", "value": value.as_posix()}
        if isinstance(value, np.dtype) and value.name in DTYPES:
            return {"type": "dtype", "name": value.name}
        for name, dtype_class in _DTYPE_CLASSES.items():
            if value is dtype_class:
                return {"type": "dtype_class", "name": name}
        if type(value) in (WordVectors, np.random.RandomState, np.random.Generator):
            return self._write_shared(value, where)
        return self._write_object(value, where)

    def write_all(self, values: Mapping[str, Any], where: str) -> dict[str, Any]:
        """Return the node of each value, under the same name."""
        return {name: self.write(value, f"{where}.{name}") for name, value in values.items()}

    @abstractmethod
    def _write_object(self, value: Any, where: str) -> Any:
        """Return the node of a value of any other class, or raise a `TypeError`."""

    def _write_array(self, array: np.ndarray, where: str) -> Node:
        """Set an array aside, and return the node that names it. Objects go in the node itself."""
        if array.dtype.kind in "OT":  # Python objects, or NumPy's strings of any length
            items = self.write(array.ravel().tolist(), where)
            return {"type": "object_array", "shape": list(array.shape), "items": items}

        name = where
        if name in self.arrays:
            name = f"{where}#{len(self.arrays)}"
        node: Node = {"type": "array", "name": name}
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if array.dtype.kind in _TEXT_UNITS:
            node["text"] = array.dtype.kind
            # Each string becomes a row of numbers, along a new last axis.
            array = array[..., None].copy().view(_TEXT_UNITS[array.dtype.kind])
        elif array.dtype.name not in DTYPES:
            raise TypeError(f"Cannot save {where}, an array of {array.dtype}. Use numbers or text.")
        elif array.ndim == 2 and array.strides[0] < array.strides[1]:
            # Column order is kept: it decides the order of a product's sums, and so its last bits.
            node["transposed"] = True
            array = array.T
        self.arrays[name] = array
        return node

    def _write_shared(self, value: Any, where: str) -> Node:
        """Write an object that several estimators may share, or point to its earlier node."""
        if id(value) in self._shared_ids:
            return {"type": "same", "id": self._shared_ids[id(value)]}
        shared_id = str(len(self._shared_ids))
        self._shared_ids[id(value)] = shared_id
        if isinstance(value, WordVectors):
            fields = {"words": list(value.words), "vectors": value.vectors}
        else:
            fields = {"state": _generator_state(value, where)}
        return {"type": type(value).__name__, "id": shared_id, **self.write_all(fields, where)}


class ValueReader(ABC):
    """Turns nodes back into values.

    Each of the file's `arrays` is handed out only once, so that a small file cannot unfold into a
    large model.
    """

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays
        largest_size = max((array.size for array in arrays.values()), default=0)
        self._longest_empty_axis = max(largest_size, _ALWAYS_ALLOWED_LENGTH)
        self._shared: dict[str, Any] = {}  # the shared objects so far, by their "id"

    def read(self, node: Any) -> Any:
        """Return the value that the node describes."""
        if isinstance(node, list):
            return [self.read(item) for item in node]
        if not isinstance(node, dict):
            return node
        match node["type"]:
            case "float":
                return float(node["value"])
            case "scalar":
                return _dtype_named(node["dtype"]).type(self.read(node["value"]))
            case "tuple" | "set" | "frozenset":
                return _COLLECTIONS[node["type"]](self.read(node["items"]))
            case "dict":
                return dict(zip(self.read(node["keys"]), self.read(node["values"]), strict=True))
            case "array":
                return self._read_array(node)
            case "object_array":
                array = np.fromiter(self.read(node["items"]), object).reshape(node["shape"])
                self._check_shape(array)
                return array
            case "path":
                return Path(node["value"])
            case "dtype":
                return _dtype_named(node["name"])
            case "dtype_class":
                return _DTYPE_CLASSES[node["name"]]
            case "WordVectors":
                vectors = WordVectors(self.read(node["words"]), self._read_array(node["vectors"]))
                return self._shared.setdefault(node["id"], vectors)
            case "RandomState" | "Generator":
                generator = _restore_generator(node["type"], self.read(node["state"]))
                return self._shared.setdefault(node["id"], generator)
            case "same":
                return self._shared[node["id"]]
        return self._read_object(node)

    def read_all(self, nodes: dict[str, Any]) -> dict[str, Any]:
        """Return the value of each node, under the same name."""
        return {name: self.read(node) for name, node in nodes.items()}

    @abstractmethod
    def _read_object(self, node: Node) -> Any:
        """Return the value of a node of any other type, or raise a `ValueError`."""

    def _read_array(self, node: Node) -> np.ndarray:
        """Take the array that the node names, and return it as it was before it was stored."""
        name = node["name"]
        if name not in self._arrays:
            raise ValueError(f"The array {name!r} is missing, or is used twice.")
        array = self._arrays.pop(name)
        self._check_shape(array)
        if "text" in node:
            kind = node["text"]
            if array.dtype != _TEXT_UNITS[kind] or int(array.max(initial=0)) > sys.maxunicode:
                raise ValueError(f"The array {name!r} does not hold text.")
            string_length = array.shape[-1]
            return array.view(f"{kind}{string_length}")[..., 0]
        return array.T if node.get("transposed") else array

    def _check_shape(self, array: np.ndarray) -> None:
        """Refuse an empty array with a huge axis. It costs the file nothing, but its user much."""
        if array.size == 0 and max(array.shape) > self._longest_empty_axis:
            raise ValueError(f"It is oversized: an empty array claims the shape {array.shape}.")


def _dtype_named(name: str) -> np.dtype:
    if name not in DTYPES:
        raise ValueError(f"{name!r} is not a type of number.")
    return np.dtype(name)


def _generator_state(generator: Any, where: str) -> dict[str, Any]:
    """Return the state of a `RandomState` or a `Generator`, if it can be restored."""
    if isinstance(generator, np.random.RandomState):
        state: Any = generator.get_state(legacy=False)
    else:
        state = generator.bit_generator.state
    if state["bit_generator"] not in _BIT_GENERATORS:
        raise TypeError(
            f"Cannot save {where}, which draws from {state['bit_generator']}. Use an integer seed, "
            "or one of NumPy's own bit generators."
        )
    return state


def _restore_generator(kind: str, state: Any) -> np.random.RandomState | np.random.Generator:
    """Return a "RandomState" or a "Generator" that goes on from this state."""
    # NumPy uses these two as indices without a check.
    position = state["state"].get("pos", 0)
    buffer_position = state.get("buffer_pos", 0)
    if not (0 <= position <= _MT19937_LENGTH and 0 <= buffer_position <= _PHILOX_BUFFER_LENGTH):
        raise ValueError("A random generator's position is out of range.")

    bit_generator = _BIT_GENERATORS[state["bit_generator"]](0)
    if kind == "Generator":
        bit_generator.state = state
        return np.random.Generator(bit_generator)
    random_state = np.random.RandomState(bit_generator)
    random_state.set_state(state)
    return random_state
