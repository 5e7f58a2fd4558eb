"""Encode whole texts with an encoder that reads only so many tokens, and may need a prompt.

An encoder silently drops what exceeds its window, `max_seq_length`. So a long text is cut into
pieces that fit, and its vector is the mean of theirs.
"""

import math
import re
from collections.abc import Callable
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from sktopics._base.encoders import check_vectors

# The names under which sentence-transformers models declare their prompt for documents.
_DOCUMENT_PROMPTS = ("document", "passage", "corpus")

# A token, for an encoder that shows no tokenizer: up to four letters, or any other character. This
# errs towards too many tokens, so that the pieces fit.
_ROUGH_TOKEN = re.compile(r"[A-Za-z]{1,4}|\S")


def encode_whole(encoder: Any, texts: list[str], prompt: str | None) -> np.ndarray:
    """Return a float32 row for each text, however long it is.

    If `prompt` is None, the encoder gets the prompt that it declares for documents, if any.
    """
    if prompt is None:
        prompt = _declared_prompt(encoder)
    pieces_by_text = _cut_to_window(encoder, texts, prompt or "")
    all_pieces = [piece for pieces in pieces_by_text for piece in pieces]
    piece_vectors = _encode(encoder, all_pieces, prompt)

    rows = []
    start = 0
    for pieces in pieces_by_text:
        end = start + len(pieces)
        rows.append(_pool(piece_vectors[start:end], pieces))
        start = end
    return np.array(rows, dtype=np.float32)


def _declared_prompt(encoder: Any) -> str | None:
    """Return a sentence-transformers model's prompt for documents, or else its default prompt."""
    prompts = getattr(encoder, "prompts", None)
    if not isinstance(prompts, dict):
        return None
    default_name = getattr(encoder, "default_prompt_name", None)
    for name in (*_DOCUMENT_PROMPTS, default_name):
        if prompts.get(name):
            return prompts[name]
    return None


def _cut_to_window(encoder: Any, texts: list[str], prompt: str) -> list[list[str]]:
    """Return the pieces of each text. Each fits into the encoder's window after the prompt."""
    window = getattr(encoder, "max_seq_length", None)
    if not isinstance(window, Real) or window in (0, math.inf):  # The encoder states no limit.
        return [[text] for text in texts]

    # This includes the tokens that mark the start and the end of any input.
    n_prompt_tokens = _count_tokens(encoder, prompt)
    most_tokens = float(window) - n_prompt_tokens
    if most_tokens < 1:
        raise ValueError(f"The prompt fills the encoder's {window} tokens. Shorten it.")

    def count_own_tokens(text: str) -> int:
        return _count_tokens(encoder, prompt + text) - n_prompt_tokens

    return [_cut(text, count_own_tokens, most_tokens) for text in texts]


def _count_tokens(encoder: Any, text: str) -> int:
    """Count with the encoder's tokenizer if that is one of transformers, and otherwise roughly."""
    tokenizer: Any = getattr(encoder, "tokenizer", None)
    if hasattr(tokenizer, "model_max_length"):
        return len(tokenizer(text, verbose=False)["input_ids"])
    return len(_ROUGH_TOKEN.findall(text))


def _cut(text: str, count_tokens: Callable[[str], int], most_tokens: float) -> list[str]:
    """Cut a text into pieces of about equal length, each of `most_tokens` or fewer.

    The cuts fall between words, or between characters if the text has no spaces. Words differ in
    their numbers of tokens, so a piece may still be too long, and is then cut again.
    """
    n_tokens = count_tokens(text)
    if n_tokens <= most_tokens or len(text) == 1:
        return [text]
    words = re.findall(r"\S+\s*", text)
    units = words if len(words) > 1 else list(text.strip())
    n_parts = min(math.ceil(n_tokens / most_tokens), len(units))
    bounds = np.linspace(0, len(units), n_parts + 1).astype(int)
    pieces = []
    for start, end in pairwise(bounds):
        part = "".join(units[start:end]).strip()
        pieces += _cut(part, count_tokens, most_tokens)
    return pieces or [text]


def _encode(encoder: Any, texts: list[str], prompt: str | None) -> np.ndarray:
    """Call the encoder with the prompt, and return its checked output."""
    if prompt is None:
        output = encoder.encode(texts)
    elif hasattr(encoder, "prompts"):
        # Some sentence-transformers models leave the prompt out of the pooling, if told of it.
        output = encoder.encode(texts, prompt=prompt)
    else:
        output = encoder.encode([prompt + text for text in texts])
    vectors = check_vectors(output, len(texts), "the encoder's output")
    if vectors is None:
        raise ValueError("The encoder gave no numbers. Its encode must return a row a text.")
    return vectors


def _pool(vectors: np.ndarray, pieces: list[str]) -> np.ndarray:
    """Return the mean of the pieces' vectors, weighted by their numbers of characters.

    It is scaled to their mean norm, so that unit vectors give a unit vector.
    """
    if len(pieces) == 1:
        return vectors[0]
    weights = [len(piece) for piece in pieces]
    mean = np.average(vectors, axis=0, weights=weights)
    mean_norm = np.average(np.linalg.norm(vectors, axis=1), weights=weights)
    return mean * mean_norm / (np.linalg.norm(mean) or 1)
