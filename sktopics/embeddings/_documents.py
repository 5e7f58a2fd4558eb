"""Dense vectors of documents: check them, or get them from a sentence encoder and keep them."""

import hashlib
import os
import zipfile
from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array
from tqdm.auto import tqdm

from sktopics._utils.files import atomic_path, writable_folder
from sktopics._utils.optional import require
from sktopics._utils.texts import refuse_one_string

_CHUNK = 256
_PROBE = "Two encoders that agree on this sentence are taken to be the same."


def encode_documents(
    texts: Iterable[str],
    encoder: Any,
    *,
    max_documents: int | None = 20_000,
    cache: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> np.ndarray:
    """Encode texts, or a sample of many, for ``fit(..., document_embeddings=)``.

    Parameters
    ----------
    texts : iterable of str
        The documents. One that repeats is encoded once.
    encoder : str, path-like or object
        The name or folder of a sentence-transformers model, which is downloaded if need be. Or
        anything whose ``encode(texts)`` gives a row of numbers for each text of a list.
    max_documents : int or None, default=20000
        The most distinct texts to encode. The sample follows from the texts themselves, so it is
        the same in every run and in any order. None encodes all.
    cache : str or path-like, default=None
        A file that keeps the vectors, also those of a run that is interrupted. Texts that it
        holds are not encoded again. Give each encoder its own, and each process.
    progress : bool, default=True
        Whether to show a progress bar when encoding takes more than a moment.

    Returns
    -------
    ndarray of shape (n_documents, n_dimensions)
        float32. A text that is empty, or outside the sample, has a row of NaN.

    Examples
    --------
    >>> class Letters:
    ...     def encode(self, texts):
    ...         return [[text.count("a"), text.count("b")] for text in texts]
    >>> encode_documents(["banana", "", "abba"], Letters()).tolist()
    [[3.0, 1.0], [nan, nan], [2.0, 2.0]]
    """
    check_encoder(encoder)
    if not (max_documents is None or (isinstance(max_documents, Integral) and max_documents > 0)):
        raise ValueError(f"max_documents must be None or from 1 up, got {max_documents!r}.")
    refuse_one_string(texts)
    texts = list(texts)
    keys = [_key(text, position) for position, text in enumerate(texts)]
    distinct = {key: text for key, text in zip(keys, texts, strict=True) if text.strip()}
    store = _Store(encoder, None if cache is None else Path(cache).expanduser())
    wanted = [key for key in sorted(distinct)[:max_documents] if key not in store.vectors]
    if wanted:
        store.add({key: distinct[key] for key in wanted}, progress)
    width = len(next(iter(store.vectors.values()), [np.nan]))
    vectors = np.full((len(keys), width), np.nan, np.float32)
    for row, key in enumerate(keys):
        if key in store.vectors:
            vectors[row] = store.vectors[key]
    return vectors


def is_name(encoder: Any) -> bool:
    return isinstance(encoder, str | os.PathLike)  # a string has an `encode` of its own


def check_encoder(encoder: Any) -> None:
    if not (is_name(encoder) or hasattr(encoder, "encode")) or isinstance(encoder, type):
        raise TypeError(
            "encoder must be the name of a sentence-transformers model, or an object with an "
            f"encode method, but is a {type(encoder).__name__}. Pass vectors that you already "
            "have as fit(..., document_embeddings=)."
        )


def check_vectors(
    vectors: Any, n_documents: int, what: str = "document_embeddings"
) -> np.ndarray | None:
    """Return float32 rows, each of which is finite or all NaN. None if all are NaN."""
    if vectors is None:
        return None
    if hasattr(vectors, "detach"):  # a tensor, perhaps on a GPU
        vectors = vectors.detach().float().cpu()
    options = {"ensure_all_finite": False, "ensure_2d": False, "ensure_min_samples": 0}
    try:
        with np.errstate(over="ignore"):
            vectors = check_array(vectors, dtype=np.float32, allow_nd=True, **options)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{what} must be a dense array of numbers, with a row for each document, such as "
            "sktopics.embeddings.encode_documents gives."
        ) from error
    if vectors.ndim != 2 or len(vectors) != n_documents:
        raise ValueError(
            f"{what} has shape {vectors.shape}, but needs a row for each of the {n_documents:,} "
            "documents. Give a row of NaN for one that is not encoded."
        )
    missing = np.isnan(np.fmax.reduce(vectors, axis=1))
    finite = np.isfinite(vectors.min(axis=1)) & np.isfinite(vectors.max(axis=1))
    if len(broken := np.flatnonzero(~(missing | finite))):
        raise ValueError(
            f"Row {broken[0]} of {what} holds NaN or infinity. Encode that document again, or "
            "make its whole row NaN, which means that it is not encoded."
        )
    return None if missing.all() else vectors


def _key(text: Any, position: int) -> str:
    if not isinstance(text, str):
        raise ValueError(
            f"Document {position} is a {type(text).__name__}, and an encoder needs text. Replace "
            "missing texts with ''."
        )
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


@lru_cache(maxsize=1)
def _named(name: str) -> Any:
    package = require("sentence_transformers", "encoder", "An encoder that is given by name")
    try:
        return package.SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Cannot load the encoder {name!r}. Check its name, such as all-MiniLM-L6-v2, and the "
            f"network, or name a folder that holds it. ({str(error).partition(chr(10))[0]})"
        ) from error


class _Store:
    """One encoder's vectors, by the hash of each text, and the file that keeps them."""

    def __init__(self, encoder: Any, path: Path | None) -> None:
        self.encoder, self.path = encoder, path
        self.name = os.fspath(encoder) if is_name(encoder) else ""
        self.vectors: dict[str, np.ndarray] = {}
        if path and path.exists():
            self._read(path)

    def add(self, texts: dict[str, str], progress: bool) -> None:
        keys, n_before = list(texts), len(self.vectors)
        if self.path:
            writable_folder(self.path.parent, "the vectors", "Name another file.")
            probe = self._encode([_PROBE])[0]
        bar = {"desc": "Encoding", "unit": " documents", "delay": 1, "disable": not progress}
        try:
            with tqdm(total=len(keys), **bar) as shown:
                for start in range(0, len(keys), _CHUNK):
                    chunk = keys[start : start + _CHUNK]
                    vectors = self._encode([texts[key] for key in chunk])
                    self.vectors.update(zip(chunk, vectors, strict=True))
                    shown.update(len(chunk))
        finally:
            if self.path and len(self.vectors) > n_before:
                rows = np.array(list(self.vectors), "S"), np.array(list(self.vectors.values()))
                with atomic_path(self.path) as scratch, scratch.open("wb") as file:
                    np.savez(file, keys=rows[0], vectors=rows[1], name=self.name, probe=probe)

    def _encode(self, texts: list[str]) -> np.ndarray:
        encoder = _named(self.name) if is_name(self.encoder) else self.encoder
        vectors = check_vectors(encoder.encode(texts), len(texts), "the encoder's output")
        if vectors is None:
            raise ValueError("The encoder gave no numbers. Its encode must return a row a text.")
        return vectors

    def _read(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                kept = np.lib.npyio.NpzFile(file)
                name, probe = str(kept["name"]), kept["probe"]
                self.vectors = dict(zip(kept["keys"].astype(str), kept["vectors"], strict=True))
        except (KeyError, ValueError, zipfile.BadZipFile) as error:
            raise ValueError(
                f"{path} is not a file of vectors that encode_documents wrote, or is damaged. "
                "Name another file."
            ) from error
        if not (name and name == self.name):
            own = self._encode([_PROBE])[0]
            if own.shape != probe.shape or abs(own - probe).max() > 0.05 * abs(probe).max():
                raise ValueError(
                    f"{path} holds the vectors of another encoder{name and f', {name!r}'}. Name "
                    "another file, or delete that one."
                )
