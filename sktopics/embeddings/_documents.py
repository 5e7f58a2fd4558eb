"""Get dense vectors of documents from a sentence encoder, and reuse those that it gave before."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from sktopics._base.checks import COUNT, NONE, Rule
from sktopics._base.encoders import check_encoder, is_name
from sktopics._base.files import make_writable_folder
from sktopics._base.folders import folder_digest
from sktopics._base.progress import progress_bar
from sktopics._base.texts import refuse_one_string
from sktopics.embeddings._cache import VectorCache, read_cache, write_cache
from sktopics.embeddings._loading import load_encoder
from sktopics.embeddings._pieces import encode_whole

# The bar moves after this many texts, and an interruption loses no more than these.
_TEXTS_PER_CALL = 256

# The hexadecimal digits of a text's SHA-256 that are its key. Users' caches hold such keys.
_KEY_LENGTH = 32

# A cache holds this sentence's vector, by which it recognises its encoder.
_PROBE = "Two encoders that agree on this sentence are taken to be the same."

# By how much two vectors of the probe may differ, as a share of the largest element. It allows for
# another device or precision.
_PROBE_TOLERANCE = 0.05

_STRING = Rule("a string", lambda value: isinstance(value, str))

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
    (COUNT | NONE).check(max_documents, "max_documents")
    (_STRING | NONE).check(prompt, "prompt")
    refuse_one_string(texts)
    texts = list(texts)
    keys = [_hash_text(text, position) for position, text in enumerate(texts)]
    sample = _sample_texts(keys, texts, max_documents)

    path = None if cache is None else Path(cache).expanduser()
    name = os.path.expanduser(encoder) if is_name(encoder) else ""
    digest = folder_digest(name, ignore=path)

    def encode(chunk: list[str]) -> np.ndarray:
        # A model is loaded only here, so that a run which finds all in its cache needs none.
        if is_name(encoder):
            loaded = load_encoder(name, digest, str(device), trust_remote_code)
            return encode_whole(loaded, chunk, prompt)
        return encode_whole(encoder, chunk, prompt)

    known = VectorCache(name, digest, prompt)
    if path is not None:
        _reuse_file(path, known, sample, encode)
    _encode_missing(known, sample, encode, path, progress)
    return _stack_rows(keys, known.vectors)


def _hash_text(text: Any, position: int) -> str:
    """Return the key of a text. `position` names the document in the error if it is no string."""
    if not isinstance(text, str):
        raise ValueError(
            f"Document {position} is a {type(text).__name__}, and an encoder needs text. Replace "
            "missing texts with ''."
        )
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:_KEY_LENGTH]


def _sample_texts(keys: list[str], texts: list[str], max_documents: int | None) -> dict[str, str]:
    """Return the distinct texts to encode, by their keys. Blank ones are left out.

    The keys are hashes, so the smallest of them are a random sample that no order or seed affects.
    """
    distinct = {key: text for key, text in zip(keys, texts, strict=True) if text.strip()}
    sampled_keys = sorted(distinct)[:max_documents]
    return {key: distinct[key] for key in sampled_keys}


def _reuse_file(path: Path, known: VectorCache, sample: dict[str, str], encode: _Encode) -> None:
    """Put the vectors of the file at `path` into `known`, if its encoder would give the same ones.

    A file that was written under the same name is trusted while the model's folder and the prompt
    are unchanged, and is otherwise to be overwritten. Any other file must agree on the probe's
    vector, or it is refused. `known.probe` is set whenever the file may need writing.
    """
    if not path.exists():
        make_writable_folder(path.parent, "the vectors", "Name another file.")
        known.probe = encode([_PROBE])[0]
        return

    stored = read_cache(path)
    has_same_name = bool(known.name) and stored.name == known.name
    has_same_settings = stored.digest == known.digest and stored.prompt == known.prompt
    if has_same_name and has_same_settings and sample.keys() <= stored.vectors.keys():
        known.vectors = stored.vectors  # The model need not even be loaded.
        return

    known.probe = encode([_PROBE])[0]
    has_same_probe = _are_close(known.probe, stored.probe)
    if has_same_name:
        is_reusable = has_same_probe and has_same_settings
    elif has_same_probe:
        # A file without a digest may hold vectors of only the beginnings of long texts.
        is_reusable = stored.digest is not None
    else:
        which = f", {stored.name!r}" if stored.name else ""
        raise ValueError(
            f"{path} holds the vectors of another encoder{which}, or of another prompt. Name "
            "another file, or delete that one."
        )
    if is_reusable:
        known.vectors = stored.vectors


def _are_close(probe: np.ndarray, stored_probe: np.ndarray) -> bool:
    """Return whether two vectors of the probe sentence may come from the same encoder."""
    if probe.shape != stored_probe.shape:
        return False
    largest_difference = abs(probe - stored_probe).max()
    return bool(largest_difference <= _PROBE_TOLERANCE * abs(stored_probe).max())


def _encode_missing(
    known: VectorCache, sample: dict[str, str], encode: _Encode, path: Path | None, progress: bool
) -> None:
    """Add to `known` the vectors that it lacks, and write it to `path` even if interrupted."""
    missing = [key for key in sample if key not in known.vectors]
    n_known_before = len(known.vectors)
    try:
        with progress_bar(
            total=len(missing), desc="Encoding", unit=" documents", delay=1, disable=not progress
        ) as bar:
            for start in range(0, len(missing), _TEXTS_PER_CALL):
                keys = missing[start : start + _TEXTS_PER_CALL]
                vectors = encode([sample[key] for key in keys])
                known.vectors.update(zip(keys, vectors, strict=True))
                bar.update(len(keys))
    finally:
        if path is not None and len(known.vectors) > n_known_before:
            write_cache(known, path)


def _stack_rows(keys: list[str], vectors: dict[str, np.ndarray]) -> np.ndarray:
    """Return an array with the vector of each key, and a row of NaN for a key that has none."""
    n_dimensions = len(next(iter(vectors.values()))) if vectors else 1
    rows = np.full((len(keys), n_dimensions), np.nan, dtype=np.float32)
    for row, key in enumerate(keys):
        if key in vectors:
            rows[row] = vectors[key]
    return rows
