"""List the settings of the report and of the model, as short texts with no personal details."""

import inspect
from collections.abc import Mapping
from numbers import Number
from typing import Any

from sklearn.base import BaseEstimator

from sktopics._analysis.abbreviations import shorten
from sktopics._estimators.counting import analyzer_of
from sktopics._estimators.parts import ModelParts
from sktopics._version import __version__
from sktopics.report._masks import Masks
from sktopics.text import TextAnalyzer

# The characters that are shown of a fact about the report, and of a model's parameter.
_FACT_LENGTH = 500
_PARAMETER_LENGTH = 200
# A larger collection shows only its size.
_MAX_ITEMS = 20


def describe_settings(
    parts: ModelParts, extra_facts: Mapping[str, Any] | None, masks: Masks
) -> list[tuple[str, dict[str, str]]]:
    """Return a heading and its settings for the report itself, and for each step of the model."""
    sections = [("This report", _describe_facts(parts, extra_facts or {}, masks))]
    for step in (*parts.steps, analyzer_of(parts.vectorizer), parts.topic_step):
        if hasattr(step, "get_params"):
            parameters = step.get_params(deep=False)
            parameters.pop("boilerplate", None)  # It quotes documents, and has its own section.
            shown = {name: _describe_parameter(value, masks) for name, value in parameters.items()}
            sections.append((type(step).__name__, shown))
    return sections


def describe_changed_parameters(step: Any, masks: Masks) -> dict[str, str]:
    """Return, as short texts, a step's parameters that are not at their defaults."""
    if not hasattr(step, "get_params"):
        return {}
    declared = inspect.signature(type(step)).parameters
    changed = {}
    for name, value in step.get_params(deep=False).items():
        shown = _describe_parameter(value, masks)
        if name not in declared or shown != _describe_parameter(declared[name].default, masks):
            changed[name] = shown
    return changed


def _describe_facts(
    parts: ModelParts, extra_facts: Mapping[str, Any], masks: Masks
) -> dict[str, str]:
    """Return the caller's facts, the library's version and the kinds of any edits to the model."""
    facts = {}
    for name, value in {**extra_facts, "sktopics version": __version__}.items():
        facts[shorten(name)] = shorten(_as_masked_text(value, masks), _FACT_LENGTH)
    edits = getattr(parts.topic_step, "edits_", None)
    if edits:
        kinds = ", ".join(edit["edit"] for edit in edits)
        facts["edits since the fit"] = shorten(kinds, _FACT_LENGTH)
    return facts


def _describe_parameter(value: Any, masks: Masks) -> str:
    """Return a parameter's value as a short text, or what kind of value it is."""
    if isinstance(getattr(value, "shape", None), tuple) and value.shape:
        return f"array of shape {value.shape}"
    if isinstance(value, list | tuple | set | frozenset | dict) and len(value) > _MAX_ITEMS:
        return f"{len(value):,} items"
    if isinstance(value, str | Number):
        return shorten(_as_masked_text(value, masks), _PARAMETER_LENGTH)
    if _holds_analyzer(value):  # Its `repr` would quote the boilerplate.
        return type(value).__name__
    text = getattr(value, "__name__", None) or repr(value)
    if " at 0x" in text:  # Python's default `repr`, with an address in memory.
        return type(value).__name__
    return shorten(masks.mask_text(text), _PARAMETER_LENGTH)


def _as_masked_text(value: Any, masks: Masks) -> str:
    """Return `value` as masked text. A setting that is a number, such as a seed, stays whole."""
    if isinstance(value, Number):
        return str(value)
    return masks.mask_text(str(value))


def _holds_analyzer(value: Any) -> bool:
    """Return whether a parameter's value is a `TextAnalyzer`, or has one among its parameters."""
    if isinstance(value, TextAnalyzer):
        return True
    if isinstance(value, BaseEstimator):
        return any(map(_holds_analyzer, value.get_params(deep=False).values()))
    if isinstance(value, list | tuple):
        return any(map(_holds_analyzer, value))
    return False
