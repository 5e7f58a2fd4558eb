"""Turn a fitted state into the values and arrays of a model file, and back.

A file may be a stranger's, so its sizes are checked before anything is built from them.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from sktopics._base.checks import COUNT, WHOLE
from sktopics._counts.rows import CPU
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.devices import memory_of
from sktopics._fit.networks.network import TopicNetwork
from sktopics._fit.spec import LOSS, WEIGHTS, Parameter, Spec
from sktopics._fit.targets.teacher import empty_teacher_sums
from sktopics._fit.training.packing import pack_training, unpack_training
from sktopics._topics.columns import Columns
from sktopics._topics.components import topic_components
from sktopics._topics.edits import Edits
from sktopics._topics.profiles import Profiles
from sktopics._topics.progress import TrainingProgress
from sktopics._topics.readout.documents import TopicSums
from sktopics._topics.readout.headings import Headings
from sktopics._topics.reservoir import Reservoir
from sktopics._topics.state import Arrays, FittedState, Values

_TEACHER_SUMS = "tally"  # their name in a file
_BYTES_A_COMPONENT = 12  # three float32 tables of topics x columns, while `components_` is made
_SIZES_THAT_MAY_BE_ZERO = ("n_seeded", "n_classes")


def pack(
    state: FittedState, declared: Mapping[str, Parameter], training_state: bool
) -> tuple[Values, Arrays]:
    """Return the JSON values and the arrays that a file holds of the state.

    The file holds `state.facts()`, and tables of word vectors, among the estimator's attributes
    and parameters. Without `training_state`, Adam's moments and a stream's sample are left out.
    """
    network = cast(TopicNetwork, state.network)
    training, arrays = pack_training(network, state.progress, with_moments=training_state)
    arrays |= _pack_sums("statistics", state.statistics)
    arrays |= _pack_sums("profiles", state.profiles)
    if state.sums is not None:
        arrays |= _pack_sums("sums", state.sums)
    arrays[_TEACHER_SUMS] = state.teacher_sums.numpy()
    if training_state and state.reservoir is not None:
        arrays |= state.reservoir.pack()
    if state.columns.used is not None:
        arrays["columns.used"] = state.columns.used

    fixed = {name: value for name, value in state.fixed.items() if not declared[name].lookup}
    values: Values = {"fixed": fixed, "architecture": state.sizes, "training": training}
    if state.edits.is_edited:
        values["edits"], rule_arrays = state.edits.pack()
        arrays |= rule_arrays
    values["seed"] = state.seed
    values["learning_rate"] = float(state.progress.learning_rate)
    return values, arrays


def unpack(spec: Spec, facts: Values, values: Values, arrays: Arrays) -> FittedState:
    """Return the state that a file holds, or raise a `ValueError` if it is not sound."""
    columns, classes, notes = _unpack_facts(spec, facts, arrays)
    sizes = values["architecture"]
    _check_sizes(sizes, columns, n_classes=0 if classes is None else len(classes))
    _check_arrays(spec, sizes, arrays)
    parameters = spec.shaping(WEIGHTS)
    fixed = {name: values["fixed"].get(name, value) for name, value in parameters.items()}

    network = spec.network(sizes, torch.Generator())
    network.settings = SimpleNamespace(**spec.shaping(LOSS))
    progress = TrainingProgress.untrained(
        network, int(values["seed"]), float(values["learning_rate"]), fixed["lazy_updates"]
    )
    progress = unpack_training(network, progress, values["training"], arrays)

    n_words = network.n_words
    edits = Edits.none(network.n_topics)
    if "edits" in values:
        edits = Edits.unpack(values["edits"], arrays, sizes)
    n_parts = len(edits.owners)
    _check_room(n_parts, columns.count)
    sums = None
    if fixed["readout"] == "headings":
        sums = _unpack_sums("sums", Headings.empty(n_words, n_parts), arrays)
    elif fixed["readout"] != "decoder":
        sums = _unpack_sums("sums", TopicSums.empty(n_words, n_parts), arrays)
    state = FittedState(
        columns=columns,
        classes=classes,
        notes=notes,
        fixed=fixed,
        sizes=sizes,
        network=network,
        progress=progress,
        statistics=_unpack_sums("statistics", WordStatistics.empty(n_words), arrays),
        teacher_sums=_unpack_teacher_sums(sizes, arrays),
        profiles=_unpack_sums("profiles", Profiles.empty(n_words, n_parts), arrays),
        edits=edits,
        sums=sums,
        reservoir=Reservoir.unpack(arrays, n_words, sizes["n_classes"]),
    )
    if not state.profiles.centroids.any():  # an earlier format kept none beside a decoder's words
        return _estimate_centroids(state)
    return state


def _pack_sums(prefix: str, sums: Any) -> Arrays:
    """Return an array named "prefix.field" for each field of this dataclass."""
    arrays = {}
    for field in fields(sums):
        table = getattr(sums, field.name)
        arrays[f"{prefix}.{field.name}"] = table.numpy() if isinstance(table, Tensor) else table
    return arrays


def _unpack_sums(prefix: str, empty: Any, arrays: Arrays) -> Any:
    """Return a dataclass like `empty`, whose fields are the checked arrays named "prefix.field"."""
    tables: Values = {}
    for field in fields(empty):
        name = f"{prefix}.{field.name}"
        blank = getattr(empty, field.name)
        if name not in arrays or arrays[name].shape != blank.shape:
            raise ValueError(f"The array {name!r} is missing or has a wrong shape.")
        if (arrays[name] < 0).any():
            raise ValueError(f"The array {name!r} has negative entries.")
        if isinstance(blank, Tensor):
            blank.numpy()[...] = arrays[name]
            tables[field.name] = blank
        else:
            tables[field.name] = arrays[name]
    return type(empty)(**tables)


def _unpack_teacher_sums(sizes: Values, arrays: Arrays) -> Tensor:
    """Return the teacher's sums, or zeros for a file of format 1 that had nothing to make them."""
    sums = empty_teacher_sums(sizes)
    if _TEACHER_SUMS in arrays:
        saved = arrays[_TEACHER_SUMS]
        if saved.shape != sums.shape or (saved < 0).any():
            raise ValueError(f"The array {_TEACHER_SUMS!r} has a wrong shape or negative entries.")
        sums.numpy()[...] = saved
    return sums


def _unpack_facts(
    spec: Spec, facts: Values, arrays: Arrays
) -> tuple[Columns, np.ndarray | None, Values]:
    """Return the columns, the classes and the network's notes, from the saved fitted attributes."""
    notes = dict(facts)
    count = notes.pop("n_features_in_")
    words = notes.pop("vocabulary_")
    names = notes.pop("feature_names_in_", None)
    classes = notes.pop("label_classes_", None)
    used = arrays.get("columns.used")
    if used is not None and not _lists_columns(used, count):
        raise ValueError("The array 'columns.used' does not list columns in their order.")
    unknown = sorted(notes.keys() - spec.network.notes)
    if unknown:
        raise ValueError(f"{spec.model} has no fitted attribute {unknown[0]!r}.")
    return Columns(count, names, words, used), classes, notes


def _lists_columns(used: np.ndarray, n_columns: int) -> bool:
    """Return whether the array holds column numbers in rising order, each once."""
    if used.dtype != np.int64 or used.ndim != 1:
        return False
    return bool((np.diff([-1, *used, n_columns]) > 0).all())


def _check_sizes(sizes: Values, columns: Columns, n_classes: int) -> None:
    """Refuse sizes that are not whole numbers, or do not suit the columns, labels or memory."""
    for name, value in sizes.items():
        if not (name.startswith("n_") or "size" in name):
            continue
        rule = WHOLE if name in _SIZES_THAT_MAY_BE_ZERO else COUNT
        items = value if isinstance(value, list | tuple) else [value]
        if not all(rule.accepts(item) for item in items):
            raise ValueError(f"The network's {name} is {value!r}, which is not a size.")
    if sizes["n_words"] != columns.n_rows or sizes["n_classes"] != n_classes:
        raise ValueError("The network lacks one word for each column or one output for each label.")
    _check_room(sizes["n_topics"], columns.count)


def _check_room(n_topics: int, n_columns: int) -> None:
    """Refuse topics beyond the memory. They are computed, and can be far larger than the file."""
    if _BYTES_A_COMPONENT * n_topics * n_columns > memory_of(CPU):
        raise ValueError(f"It is oversized: {n_topics:,} topics do not fit in memory.")


def _check_arrays(spec: Spec, sizes: Values, arrays: Arrays) -> None:
    """Refuse a network that would be larger than its arrays, and numbers that are not finite."""
    n_saved = sum(array.size for name, array in arrays.items() if name.startswith("network."))
    if not 0 < spec.network.count_weights(sizes) <= n_saved:
        raise ValueError("The network's sizes do not match its arrays.")
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"The array {name!r} holds NaN or infinity.")


def _estimate_centroids(state: FittedState) -> FittedState:
    """Return the state with its topics' words as centroids, each with an equal total weight."""
    weight_a_part = np.float32(state.statistics.weights.sum() / len(state.edits.owners))
    centroids = torch.tensor(topic_components(state).T * weight_a_part)
    return replace(state, profiles=replace(state.profiles, centroids=centroids))
