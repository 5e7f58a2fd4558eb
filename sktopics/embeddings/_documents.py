"""Get dense vectors of documents from a sentence encoder, and reuse those that it gave before."""

import hashlib
import os
from collections.abc import Callable, Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from sktopics._base.files import writable_folder
from sktopics._base.folders import folder_digest
from sktopics._base.progress import progress_bar
from sktopics._base.texts import refuse_one_string
from sktopics.embeddings._checks import check_encoder, check_vectors, is_name
from sktopics.embeddings._loading import load_encoder
from sktopics.embeddings._pieces import encode_whole
from sktopics.embeddings._store import Store, read_store, write_store

__all__ = ["check_encoder", "check_vectors", "encode_documents", "is_name"]

_CHUNK = 256
_PROBE = "Two encoders that agree on this sentence are taken to be the same."
_PROBE_TOLERANCE = 0.05  # of the largest element; allows for another device or precision

_Encode = Callable[[list[str]], np.ndarray]


def encode_documents(
    texts: Iterable[str],
    encoder: Any,
    *,
    max_documents: int | None = 20_000,
    cache: str | os.PathLike[str] | None = None,
    progress: bool = True,
    device: str = "auto",
    prompt: str | None = None,
    trust_remote_code: bool = False,
) -> np.ndarray:
    """Encode texts, or a sample of many, for ``fit(..., document_embeddings=)``.

    Parameters
    ----------
    texts : iterable of str
        The documents. One that repeats is encoded once. One that is longer than the encoder's
        ``max_seq_length`` is encoded in pieces, whose vectors are averaged.
    encoder : str, path-like or object
        The name or folder of a sentence-transformers model, which is downloaded if need be. Or
        anything whose ``encode(texts)`` gives a row of numbers for each text of a list.
    max_documents : int or None, default=20000
        The most distinct texts to encode. The sample follows from the texts themselves, so it is
        the same in every run and in any order. None encodes all.
    cache : str or path-like, default=None
        A file that keeps the vectors, also those of a run that is interrupted. Texts that it
        holds are not encoded again. Give each encoder its own, and each process. If the model
        behind a name or folder has changed, or the prompt, the texts are encoded afresh.
    progress : bool, default=True
        Whether to show a progress bar when encoding takes more than a moment.
    device : str, default="auto"
        Where an encoder that is given by name runs, such as "cpu" or "cuda:1". "auto" takes a GPU
        if there is one. An object stays where it is.
    prompt : str, default=None
        Put before each text, such as "passage: " for the E5 models. By default, the prompt that
        a sentence-transformers model declares for documents, if any.
    trust_remote_code : bool, default=False
        Whether to run Python code that comes with the model, from the hub or from a folder.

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
    if not isinstance(prompt, str | None):
        raise TypeError(f"prompt must be a string or None, got {prompt!r}.")
    refuse_one_string(texts)
    texts = list(texts)
    keys = [_key(text, position) for position, text in enumerate(texts)]
    distinct = {key: text for key, text in zip(keys, texts, strict=True) if text.strip()}
    sample = {key: distinct[key] for key in sorted(distinct)[:max_documents]}

    path = None if cache is None else Path(cache).expanduser()
    name = os.path.expanduser(encoder) if is_name(encoder) else ""
    digest = folder_digest(name, ignore=path)

    def encode(chunk: list[str]) -> np.ndarray:
        if is_name(encoder):
            loaded = load_encoder(name, digest, str(device), trust_remote_code)
            return encode_whole(loaded, chunk, prompt)
        return encode_whole(encoder, chunk, prompt)

    store = Store(name, digest, prompt)
    if path is not None:
        _reuse(path, store, sample, encode)
    _add(store, sample, encode, path, progress)

    width = len(next(iter(store.vectors.values()), [np.nan]))
    vectors = np.full((len(keys), width), np.nan, np.float32)
    for row, key in enumerate(keys):
        if key in store.vectors:
            vectors[row] = store.vectors[key]
    return vectors


def _key(text: Any, position: int) -> str:
    if not isinstance(text, str):
        raise ValueError(
            f"Document {position} is a {type(text).__name__}, and an encoder needs text. Replace "
            "missing texts with ''."
        )
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _reuse(path: Path, store: Store, sample: dict[str, str], encode: _Encode) -> None:
    """Put the file's vectors into `store`, if this encoder would give the same ones."""
    kept = read_store(path) if path.exists() else None
    if kept is None:
        writable_folder(path.parent, "the vectors", "Name another file.")
        store.probe = encode([_PROBE])[0]
        return
    has_same_name = bool(store.name) and kept.name == store.name
    is_unchanged = has_same_name and (kept.digest, kept.prompt) == (store.digest, store.prompt)
    if is_unchanged and sample.keys() <= kept.vectors.keys():
        store.vectors = kept.vectors  # The model need not even be loaded.
        return
    store.probe = encode([_PROBE])[0]
    agrees = _are_close(store.probe, kept.probe)
    if not (agrees or has_same_name):
        raise ValueError(
            f"{path} holds the vectors of another encoder{kept.name and f', {kept.name!r}'}, or "
            "of another prompt. Name another file, or delete that one."
        )
    # A file without a digest may hold vectors of only the beginnings of long texts.
    if agrees and kept.digest is not None and (is_unchanged or not has_same_name):
        store.vectors = kept.vectors


def _are_close(own: np.ndarray, other: np.ndarray) -> bool:
    if own.shape != other.shape:
        return False
    return bool(abs(own - other).max() <= _PROBE_TOLERANCE * abs(other).max())


def _add(
    store: Store, sample: dict[str, str], encode: _Encode, path: Path | None, progress: bool
) -> None:
    """Encode the texts that `store` lacks, and keep what is done even after an interruption."""
    keys = [key for key in sample if key not in store.vectors]
    n_before = len(store.vectors)
    try:
        with progress_bar(
            total=len(keys), desc="Encoding", unit=" documents", delay=1, disable=not progress
        ) as bar:
            for start in range(0, len(keys), _CHUNK):
                chunk = keys[start : start + _CHUNK]
                vectors = encode([sample[key] for key in chunk])
                store.vectors.update(zip(chunk, vectors, strict=True))
                bar.update(len(chunk))
    finally:
        if path is not None and len(store.vectors) > n_before:
            write_store(store, path)
