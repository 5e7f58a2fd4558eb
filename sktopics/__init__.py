"""Neural topic models that behave like any scikit-learn transformer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sktopics._estimators.nstm import NSTMTransformer
    from sktopics._estimators.published import published_params
    from sktopics._estimators.s2wtm import S2WTMTransformer
    from sktopics._estimators.vectorizer import TopicVectorizer
    from sktopics._persistence import load, save

__version__ = "0.1.0"
__all__ = [
    "NSTMTransformer",
    "S2WTMTransformer",
    "TopicVectorizer",
    "load",
    "published_params",
    "save",
]

# Names load on first use, so that `--help` and `sktopics.metrics` do not wait for torch.
_HOMES = {
    "NSTMTransformer": "_estimators.nstm",
    "S2WTMTransformer": "_estimators.s2wtm",
    "TopicVectorizer": "_estimators.vectorizer",
    "load": "_persistence",
    "published_params": "_estimators.published",
    "save": "_persistence",
}
_SUBMODULES = (
    "datasets",
    "embeddings",
    "evaluation",
    "inspection",
    "llm",
    "metrics",
    "plotting",
    "report",
    "transport",
)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"sktopics.{_HOMES[name]}"), name)
    if name in _SUBMODULES:
        return import_module(f"sktopics.{name}")
    raise AttributeError(f"module 'sktopics' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBMODULES, "__version__"])
