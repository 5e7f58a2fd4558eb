"""Neural topic models that behave like any scikit-learn transformer."""

from importlib import import_module
from pkgutil import iter_modules, resolve_name
from typing import TYPE_CHECKING, Any

from sktopics._estimators.registry import model_homes, published_params
from sktopics._version import __version__ as __version__

if TYPE_CHECKING:
    from sktopics._estimators.classifier.estimator import TopicClassifier
    from sktopics._estimators.nstm import NSTMTransformer
    from sktopics._estimators.s2wtm import S2WTMTransformer
    from sktopics._estimators.vectorizer import TopicVectorizer
    from sktopics._persistence import load, save

__all__ = [
    "NSTMTransformer",
    "S2WTMTransformer",
    "TopicClassifier",
    "TopicVectorizer",
    "load",
    "published_params",
    "save",
]
# Type checkers read only the list above. Any other registered model is public too.
__all__ += [name for name in model_homes() if name not in __all__]

# Where each name is defined, apart from the models. Names load on first use, so that `--help` and
# `sktopics.metrics` do not wait for torch.
_HOMES = {
    "TopicClassifier": "sktopics._estimators.classifier.estimator:TopicClassifier",
    "TopicVectorizer": "sktopics._estimators.vectorizer:TopicVectorizer",
    "load": "sktopics._persistence:load",
    "save": "sktopics._persistence:save",
}

# The public subpackages and modules, which also load on first use.
_SUBMODULES = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]


def __getattr__(name: str) -> Any:
    """Import a public name or subpackage, and return it."""
    homes = _HOMES | model_homes()
    if name in homes:
        return resolve_name(homes[name])
    if name in _SUBMODULES:
        return import_module(f"sktopics.{name}")
    raise AttributeError(f"module 'sktopics' has no attribute {name!r}")


def __dir__() -> list[str]:
    """List the public names, including those that have not been imported yet."""
    return sorted([*__all__, *_SUBMODULES, "__version__"])
