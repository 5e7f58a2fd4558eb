"""Neural topic models that behave like any scikit-learn transformer."""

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

__all__ = ["NSTMTransformer", "S2WTMTransformer"]  # for type checkers
__all__ += ["TopicClassifier", "TopicVectorizer", "load", "published_params", "save"]
__all__ += [name for name in model_homes() if name not in __all__]

# Names load on first use, so that `--help` and `sktopics.metrics` do not wait for torch.
_HOMES = {
    "TopicClassifier": "sktopics._estimators.classifier.estimator:TopicClassifier",
    "TopicVectorizer": "sktopics._estimators.vectorizer:TopicVectorizer",
    "load": "sktopics._persistence:load",
    "save": "sktopics._persistence:save",
}
_SUBMODULES = [module.name for module in iter_modules(__path__) if module.name[0] != "_"]


def __getattr__(name: str) -> Any:
    homes = _HOMES | model_homes() | {module: f"sktopics.{module}:" for module in _SUBMODULES}
    if name in homes:
        return resolve_name(homes[name])
    raise AttributeError(f"module 'sktopics' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBMODULES, "__version__"])
