"""Read and write the file in which `encode_documents` keeps vectors, a NumPy ``.npz`` archive."""

import warnings
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sktopics._base.files import atomic_path


@dataclass
class VectorCache:
    """One encoder's vectors of texts, and what is needed to tell that encoder from another.

    Attributes
    ----------
    name : str
        The encoder's name or folder, or "" for one that was given as an object.
    digest : str or None
        The hash of the encoder's folder, or "" if it has none. None if an older file does not say.
    prompt : str or None
        The prompt that the caller gave.
    probe : ndarray
        The encoder's vector of a fixed sentence.
    vectors : dict of str to ndarray
        The vector of each text, by the text's hash.
    """

    name: str
    digest: str | None
    prompt: str | None
    probe: np.ndarray = field(default_factory=lambda: np.empty(0))
    vectors: dict[str, np.ndarray] = field(default_factory=dict)


def read_cache(path: Path) -> VectorCache:
    """Return what `write_cache` wrote, or raise a `ValueError` for any other file."""
    try:
        with path.open("rb") as file:
            arrays = np.lib.npyio.NpzFile(file)  # `np.load` would take other formats too.
            keys = arrays["keys"].astype(str)
            return VectorCache(
                name=str(arrays["name"]),
                digest=str(arrays["digest"]) if "digest" in arrays else None,
                prompt=str(arrays["prompt"]) if "prompt" in arrays else None,
                probe=arrays["probe"],
                vectors=dict(zip(keys, arrays["vectors"], strict=True)),
            )
    except (KeyError, ValueError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{path} is not a file of vectors that encode_documents wrote, or is damaged. "
            "Name another file."
        ) from error


def write_cache(cache: VectorCache, path: Path) -> None:
    """Write the cache to `path`, whole or not at all.

    A failure, as on a full disk, is only a warning, since the vectors still serve this run.
    """
    arrays = {
        "keys": np.array(list(cache.vectors), dtype="S"),
        "vectors": np.array(list(cache.vectors.values())),
        "name": np.array(cache.name),
        "digest": np.array(cache.digest),
        "probe": cache.probe,
    }
    if cache.prompt is not None:
        arrays["prompt"] = np.array(cache.prompt)
    try:
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]
    except OSError as error:
        warnings.warn(
            f"Cannot keep the vectors in {path} ({error.strerror}), so the next run will encode "
            "the texts again.",
            stacklevel=2,
        )
