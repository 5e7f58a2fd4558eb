"""An encoder that needs no download, and a stand-in for the package that loads one by name."""

import sys
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from sktopics.embeddings import _documents, _loading


class Letters:
    """Counts letters, notes what it was asked, and is interrupted after `patience` texts."""

    def __init__(self, letters="abcdefghijklmnopqrstuvwxyz", patience=np.inf):
        self.letters, self.patience, self.seen = letters, patience, []

    def encode(self, texts):
        if len(self.seen) >= self.patience:
            raise KeyboardInterrupt
        self.seen += [text for text in texts if text != _documents._PROBE]
        return np.array([[text.count(letter) for letter in self.letters] for text in texts], float)


def install(monkeypatch):
    """Return the encoders that get loaded. A name, or a folder's file, is the letters to count."""
    loaded = []

    def load(name, **options):
        if Path(name).is_dir():
            name = (Path(name) / "letters").read_text()
        if not name.isalpha():
            raise OSError(f"{name} is not a local folder")
        loaded.append(Letters(name))
        loaded[-1].options = options
        return loaded[-1]

    package = SimpleNamespace(SentenceTransformer=load)
    monkeypatch.setitem(sys.modules, "sentence_transformers", package)
    fresh = lru_cache(maxsize=1)(_loading.load_encoder.__wrapped__)
    monkeypatch.setattr(_documents, "load_encoder", fresh)
    return loaded
