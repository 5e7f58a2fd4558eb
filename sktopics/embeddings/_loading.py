"""Load a sentence-transformers model by its name or folder."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from sktopics._base.folders import has_custom_generation
from sktopics._base.optional import require

# A model's folder may name classes of these packages without being trusted to run code.
_TRUSTED_PREFIXES = ("sentence_transformers.", "torch.nn.")


@lru_cache(maxsize=1)
def load_encoder(name: str, digest: str, device: str, trust_remote_code: bool) -> Any:
    """Return the sentence-transformers model, which is kept for a next call with these arguments.

    `digest` is the hash of the model's folder, or "" if `name` is none. As a part of the cache's
    key, it makes a folder whose files were replaced load anew.
    """
    if digest and not trust_remote_code:
        _refuse_code(Path(name))
    package = require("sentence_transformers", "encoder", "An encoder that is given by name")
    try:
        return package.SentenceTransformer(
            name,
            device=None if device == "auto" else device,
            trust_remote_code=trust_remote_code,
        )
    except (OSError, ValueError) as error:
        raise OSError(
            f"Cannot load the encoder {name!r}. Check its name, such as all-MiniLM-L6-v2, and the "
            f"network, or name a folder that holds it. ({_first_line(error)})"
        ) from error
    except (RuntimeError, AssertionError) as error:  # torch raises both for a missing device
        raise ValueError(
            f"Cannot load the encoder {name!r} on the device {device!r}. Check the device, or "
            f"choose 'cpu'. ({_first_line(error)})"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def _refuse_code(folder: Path) -> None:
    """Raise a `ValueError` if loading the model in `folder` would run code that it brings.

    Before version 6, sentence-transformers imports any class that a local folder names.
    """
    for name in _named_classes(folder):
        if not str(name).startswith(_TRUSTED_PREFIXES):
            raise ValueError(
                f"The encoder in {folder} would run code of its own, {name!r}. If you trust it, "
                "call encode_documents with trust_remote_code=True. Or choose another encoder."
            )


def _named_classes(folder: Path) -> list[str]:
    """Return the dotted names of all that would be imported to load the model in `folder`."""
    classes = []
    if has_custom_generation(str(folder)):
        classes.append("custom_generate.generate")
    for path in [*folder.glob("modules.json"), *folder.rglob("*config.json")]:
        classes += _classes_in_file(path)
    return [name for name in classes if name]


def _classes_in_file(path: Path) -> list[str]:
    """Return the classes that one of a model's JSON files names."""
    try:
        settings = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is damaged. Copy the encoder again. ({error})") from error
    if path.name == "modules.json":
        return [module["type"] for module in settings]
    if "structure" in settings:  # a router, which has modules of its own
        return list(settings.get("types", {}).values())
    if "in_features" in settings and "activation_function" in settings:  # a dense layer
        return [settings["activation_function"]]
    if path.name == "wordembedding_config.json":
        return [settings["tokenizer_class"]]
    return []
