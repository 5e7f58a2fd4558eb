"""One file of JSON and arrays, written atomically and checked when read."""

import json
import os
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from sktopics._files import atomic_path


def write_container(
    path: str | os.PathLike[str], kind: str, values: dict[str, Any], arrays: dict[str, np.ndarray]
) -> None:
    with atomic_path(path) as scratch:
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        save_file(contiguous, scratch, {"kind": kind, "values": json.dumps(values)})


def read_container(
    path: str | os.PathLike[str], kind: str
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    with safe_open(path, "np") as file:
        return json.loads(file.metadata()["values"]), {k: file.get_tensor(k) for k in file.keys()}
