"""Encode whole texts with an encoder that reads only so many tokens and may need a prompt."""

import math
import re
from collections.abc import Callable
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from sktopics.embeddings._checks import check_vectors

# The names under which sentence-transformers models declare their prompt for documents.
_DOCUMENT_PROMPTS = ("document", "passage", "corpus")

# Stands in for the tokenizer of an encoder that shows none. It errs towards too many tokens.
_ROUGH_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S")


def encode_whole(encoder: Any, texts: list[str], prompt: str | None) -> np.ndarray:
    """Return a vector for each text. One that exceeds the window gets the mean of its pieces'."""
    if prompt is None:
        prompt = _declared_prompt(encoder)
    count_tokens = _token_counter(encoder)
    window = getattr(encoder, "max_seq_length", None)
    if not isinstance(window, Real) or not window:
        window = math.inf
    overhead = count_tokens(prompt or "")  # with the tokens that mark the start and the end
    room = float(window) - overhead
    if room < 1:
        raise ValueError(f"The prompt fills the encoder's {window} tokens. Shorten it.")

    def size(text: str) -> int:
        return count_tokens((prompt or "") + text) - overhead

    pieces = [_cut(text, size, room) for text in texts]
    vectors = _encode(encoder, [piece for group in pieces for piece in group], prompt)
    ends = np.cumsum([len(group) for group in pieces])
    groups = zip(np.split(vectors, ends[:-1]), pieces, strict=True)
    return np.array([_pool(rows, group) for rows, group in groups], dtype=np.float32)


def _declared_prompt(encoder: Any) -> str | None:
    prompts = getattr(encoder, "prompts", None)
    if not isinstance(prompts, dict):
        return None
    names = [*_DOCUMENT_PROMPTS, getattr(encoder, "default_prompt_name", None)]
    return next((prompts[name] for name in names if prompts.get(name)), None)


def _token_counter(encoder: Any) -> Callable[[str], int]:
    tokenizer = getattr(encoder, "tokenizer", None)
    if tokenizer is not None and hasattr(tokenizer, "model_max_length"):  # one of transformers
        return lambda text: len(tokenizer(text, verbose=False)["input_ids"])
    return lambda text: len(_ROUGH_TOKEN.findall(text))


def _cut(text: str, size: Callable[[str], int], room: float) -> list[str]:
    """Cut into pieces of about equal length that fit, between words where there are several."""
    n_tokens = size(text) if room < math.inf else 0
    if n_tokens <= room or len(text) == 1:
        return [text]
    words = re.findall(r"\S+\s*", text)
    units = words if len(words) > 1 else list(text.strip())
    n_pieces = min(math.ceil(n_tokens / room), len(units))
    bounds = np.linspace(0, len(units), n_pieces + 1).astype(int)
    parts = ["".join(units[start:end]).strip() for start, end in pairwise(bounds)]
    return [piece for part in parts for piece in _cut(part, size, room)] or [text]


def _encode(encoder: Any, texts: list[str], prompt: str | None) -> np.ndarray:
    if prompt is None:
        output = encoder.encode(texts)
    elif hasattr(encoder, "prompts"):  # Some of these models leave the prompt out of the pooling.
        output = encoder.encode(texts, prompt=prompt)
    else:
        output = encoder.encode([prompt + text for text in texts])
    vectors = check_vectors(output, len(texts), "the encoder's output")
    if vectors is None:
        raise ValueError("The encoder gave no numbers. Its encode must return a row a text.")
    return vectors


def _pool(vectors: np.ndarray, pieces: list[str]) -> np.ndarray:
    """Average by the pieces' lengths. Keep their norm, so that unit vectors give a unit vector."""
    if len(pieces) == 1:
        return vectors[0]
    weights = [len(piece) for piece in pieces]
    mean = np.average(vectors, axis=0, weights=weights)
    norm = np.average(np.linalg.norm(vectors, axis=1), weights=weights)
    return mean * norm / (np.linalg.norm(mean) or 1)
