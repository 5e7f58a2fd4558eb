"""The file in which `encode_documents` keeps vectors."""

import warnings
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sktopics._base.files import atomic_path


@dataclass
class Store:
    """One encoder's vectors, and what is needed to tell that encoder from another."""

    name: str  # "" for an encoder that was given as an object
    digest: str | None  # of the encoder's folder; None if the file does not say
    prompt: str | None
    probe: np.ndarray = field(default_factory=lambda: np.empty(0))  # a fixed sentence's vector
    vectors: dict[str, np.ndarray] = field(default_factory=dict)  # by the hash of each text


def read_store(path: Path) -> Store:
    try:
        with path.open("rb") as file:
            kept = np.lib.npyio.NpzFile(file)
            return Store(
                name=str(kept["name"]),
                digest=str(kept["digest"]) if "digest" in kept else None,
                prompt=str(kept["prompt"]) if "prompt" in kept else None,
                probe=kept["probe"],
                vectors=dict(zip(kept["keys"].astype(str), kept["vectors"], strict=True)),
            )
    except (KeyError, ValueError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path} is not a file of vectors that encode_documents wrote, or is damaged. "
            "Name another file."
        ) from error


def write_store(store: Store, path: Path) -> None:
    """Write the file. If that fails, as on a full disk, the vectors still serve this run."""
    arrays = {
        "keys": np.array(list(store.vectors), "S"),
        "vectors": np.array(list(store.vectors.values())),
        "name": np.array(store.name),
        "digest": np.array(store.digest),
        "probe": store.probe,
    }
    if store.prompt is not None:
        arrays["prompt"] = np.array(store.prompt)
    try:
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]
    except OSError as error:
        warnings.warn(
            f"Cannot keep the vectors in {path} ({error.strerror}), so the next run will encode "
            "the texts again.",
            stacklevel=2,
        )
