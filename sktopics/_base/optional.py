"""Import the packages that belong to an extra."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import and return `module`, or raise an `ImportError` that says how to install it.

    `extra` is the extra of sktopics that provides it. `purpose`, what it is needed for, opens the
    message.
    """
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0].replace("_", "-")
        raise ImportError(
            f"{purpose} needs {package}. Run `pip install {package}`, or "
            f'`pip install ".[{extra}]"` in a clone of sktopics.'
        ) from error
