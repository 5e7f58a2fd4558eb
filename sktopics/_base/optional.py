"""Import the packages that belong to an extra."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or say which install command provides it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0].replace("_", "-")
        raise ImportError(
            f"{purpose} needs {package}. Run `pip install {package}`, or "
            f'`pip install ".[{extra}]"` in a clone of sktopics.'
        ) from error
