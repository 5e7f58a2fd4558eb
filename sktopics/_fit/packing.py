"""A fitted state's form in a file."""

from dataclasses import fields, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sktopics._counts.statistics import WordStatistics
from sktopics._fit.devices import memory_of
from sktopics._fit.spec import LOSS, WEIGHTS, Parameter, Spec
from sktopics._fit.targets.teacher import empty_teacher_sums
from sktopics._fit.training.state import get_state, set_state
from sktopics._fit.training.trainer import Trainer
from sktopics._topics.columns import Columns
from sktopics._topics.edits import Edits
from sktopics._topics.profiles import Profiles
from sktopics._topics.readout.documents import TopicSums
from sktopics._topics.readout.headings import Headings
from sktopics._topics.reservoir import Reservoir
from sktopics._topics.state import Arrays, FittedState, Values


def pack(
    state: FittedState, declared: dict[str, Parameter], moments: bool
) -> tuple[Values, Arrays]:
    """The state but for its facts. A file has the tables of words among its parameters."""
    trainer = state.trainer
    training, arrays = get_state(trainer, moments)
    for prefix in ("statistics", "profiles", "sums"):
        part = getattr(state, prefix)
        for item in fields(part) if part is not None else ():
            arrays[f"{prefix}.{item.name}"] = _as_array(getattr(part, item.name))
    arrays["tally"] = state.teacher_sums.numpy()
    if moments and state.reservoir is not None:
        arrays |= state.reservoir.pack()
    if state.columns.used is not None:
        arrays["columns.used"] = state.columns.used
    fixed = {name: v for name, v in state.fixed.items() if not declared[name].lookup}
    values = {"fixed": fixed, "architecture": state.sizes, "training": training}
    if state.edits.is_edited:
        values["edits"], rules = state.edits.pack()
        arrays |= rules
    return {**values, "seed": trainer.seed, "learning_rate": float(trainer.lr)}, arrays


def unpack(spec: Spec, facts: Values, values: Values, arrays: Arrays) -> FittedState:
    sizes, notes = values["architecture"], dict(facts)
    count, words = notes.pop("n_features_in_"), notes.pop("vocabulary_")
    columns = Columns(count, notes.pop("feature_names_in_", None), words, _used(arrays, count))
    classes = notes.pop("label_classes_", None)
    if unknown := sorted(notes.keys() - spec.network.notes):
        raise ValueError(f"{spec.model} has no fitted attribute {unknown[0]!r}.")
    _check_sizes(spec, sizes, columns, 0 if classes is None else len(classes), arrays)
    fixed = {n: values["fixed"].get(n, v) for n, v in spec.shaping(WEIGHTS).items()}
    network = spec.network(sizes, torch.Generator())
    network.settings = SimpleNamespace(**spec.shaping(LOSS))
    rate, seed = float(values["learning_rate"]), int(values["seed"])
    trainer = Trainer.around(network, rate, seed, fixed["lazy_updates"])
    set_state(trainer, values["training"], arrays)
    statistics = _filled("statistics", WordStatistics.empty(network.n_words), arrays)
    edits = Edits.none(network.n_topics)
    if "edits" in values:
        edits = Edits.unpack(values["edits"], arrays, sizes)
    shape = network.n_words, len(edits.owners)
    _check_room(shape[1], count)
    profiles, sums = _filled("profiles", Profiles.empty(*shape), arrays), None
    if fixed["readout"] != "decoder":
        empty = Headings.empty if fixed["readout"] == "headings" else TopicSums.empty
        sums = _filled("sums", empty(*shape), arrays)
    teacher_sums = empty_teacher_sums(sizes)
    if "tally" in arrays:  # a model of format 1 may have nothing to make one from
        if arrays["tally"].shape != teacher_sums.shape or (arrays["tally"] < 0).any():
            raise ValueError("The array 'tally' has a wrong shape or negative entries.")
        teacher_sums.numpy()[...] = arrays["tally"]
    reservoir = Reservoir.unpack(arrays, network.n_words, sizes["n_classes"])
    learned = trainer, statistics, teacher_sums, profiles, edits, sums, reservoir
    state = FittedState(columns, classes, notes, fixed, sizes, *learned)
    if not profiles.centroids.any():  # an earlier format kept none beside a decoder's words
        centroids = state.components().T * np.float32(statistics.weights.sum() / shape[1])
        state = replace(state, profiles=replace(profiles, centroids=torch.tensor(centroids)))
    return state


def _used(arrays: Arrays, count: int) -> np.ndarray | None:
    used = arrays.get("columns.used")
    if used is not None and not (
        used.dtype == np.int64 and used.ndim == 1 and (np.diff([-1, *used, count]) > 0).all()
    ):
        raise ValueError("The array 'columns.used' does not list columns in their order.")
    return used


def _check_room(n_topics: int, n_columns: int) -> None:
    """Topics are computed, not stored, so they can be far larger than the file."""
    if 12 * n_topics * n_columns > memory_of(torch.device("cpu")):
        raise ValueError(f"It is oversized: {n_topics:,} topics do not fit in memory.")


def _check_sizes(
    spec: Spec, sizes: Values, columns: Columns, n_classes: int, arrays: Arrays
) -> None:
    """A file may be a stranger's, so nothing is built until its sizes are known to be sound."""
    for name, value in sizes.items():
        items = value if isinstance(value, list | tuple) else [value]
        least = 0 if name in ("n_seeded", "n_classes") else 1
        is_size = name.startswith("n_") or "size" in name
        if is_size and not all(type(size) is int and size >= least for size in items):
            raise ValueError(f"The network's {name} is {value!r}, which is not a size.")
    if (sizes["n_words"], sizes["n_classes"]) != (columns.n_rows, n_classes):
        raise ValueError("The network lacks one word for each column or one output for each label.")
    _check_room(sizes["n_topics"], columns.count)
    held = sum(a.size for name, a in arrays.items() if name.startswith("network."))
    if not 0 < spec.network.count_weights(sizes) <= held:
        raise ValueError("The network's sizes do not match its arrays.")
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"The array {name!r} holds NaN or infinity.")


def _filled(prefix: str, empty: Any, arrays: Arrays) -> Any:
    parts: Values = {item.name: arrays.get(f"{prefix}.{item.name}") for item in fields(empty)}
    for name, part in parts.items():
        if part is None or part.shape != getattr(empty, name).shape:
            raise ValueError(f"The array '{prefix}.{name}' is missing or has a wrong shape.")
        if (part < 0).any():
            raise ValueError(f"The array '{prefix}.{name}' has negative entries.")
        if isinstance(room := getattr(empty, name), Tensor):
            room.numpy()[...], parts[name] = part, room
    return type(empty)(**parts)


def _as_array(value: np.ndarray | Tensor) -> np.ndarray:
    return value.numpy() if isinstance(value, Tensor) else value
