"""What a command has found, from which all its files are written."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.changes import Comparison
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._cli.inputs import Inputs
from sktopics._cli.record import Record


@dataclass(frozen=True, eq=False)
class Findings:
    """A model, the user's file, and what the one makes of the other."""

    model: Any
    corpus: ModelledCorpus
    inputs: Inputs
    labels: np.ndarray | None
    outcome: pd.Series | None
    settings: dict[str, str]  # facts about the fit, for the report
    stability: Any = None
    has_new_classes: bool = False  # whether the model has just learned the labels
    note: str | None = None  # what every reader should know
    method: str = "auto"  # the kind of share
    earlier: Record = field(default_factory=Record)  # of the results that the model came from
    comparison: Comparison | None = None  # with the documents of those results
