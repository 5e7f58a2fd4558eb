"""Save a fitted model to one file, and load it again."""

import os
import warnings
from typing import Any

import sklearn
from sklearn.exceptions import NotFittedError

from sktopics._base.container import read_container, write_container
from sktopics._estimators.wrappers import walk
from sktopics._persistence import classes
from sktopics._persistence.passage_migration import with_split_parameter
from sktopics._persistence.reader import Reader
from sktopics._persistence.trust import NeedsTrust
from sktopics._persistence.word_migration import without_long_numbers
from sktopics._persistence.writer import Writer
from sktopics._version import __version__

# What the container says that it holds. A checkpoint is another kind.
_KIND = "model"

# What reading may raise when a file has a sound checksum and wrong contents.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError)

# These classes learn nothing themselves, so they are ready without fitted attributes.
_STATELESS = ("Pipeline", "FrozenEstimator", "HashingVectorizer", "Normalizer")


def save(model: Any, path: str | os.PathLike[str], *, training_state: bool = True) -> None:
    """Write a fitted model to one file of JSON and safetensors, with no pickle.

    The file is replaced whole or not at all. It holds the vocabulary, and no line of any document.

    Parameters
    ----------
    model : estimator
        A topic model, a `TopicVectorizer`, a `TopicClassifier`, a `TextVectorizer`, or a pipeline
        of these with scikit-learn's text vectorizers, scalers and linear classifiers. A
        vectorizer's `analyzer` may be a `TextAnalyzer` or a `LemmaAnalyzer`.
    path : str or path
        The file's name, used as it is. The usual ending is ``.sktopics``.
    training_state : bool, default=True
        False leaves out the optimiser's memory, which is over half of the file, and a stream's
        sample of word counts. The model gives the same output, and can still be edited. If it
        trains on, its optimiser starts afresh, and its topics stay in their places.

    Raises
    ------
    TypeError
        If the model holds anything else, such as a function or a callback. The message names it.
    sklearn.exceptions.NotFittedError
        If the model, or one of its steps, is not fitted.
    ValueError
        If `split`, or a parameter of a `TextVectorizer` or `TextAnalyzer`, is invalid.
    OSError
        If the file cannot be written.

    See Also
    --------
    load : Read the file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import sktopics
    >>> texts = ["cats chase mice", "mice fear cats", "ships sail seas", "seas sink ships"]
    >>> model = sktopics.TopicVectorizer(sktopics.NSTMTransformer(2, random_state=0)).fit(texts)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sktopics.save(model, pathlib.Path(folder, "model.sktopics"))
    ...     loaded = sktopics.load(pathlib.Path(folder, "model.sktopics"))
    >>> loaded.top_words(2) == model.top_words(2)
    True
    """
    if isinstance(model, str | os.PathLike):
        raise TypeError("The model comes first: sktopics.save(model, path).")
    writer = Writer(training_state)
    node = writer.write(model, "model")  # This comes first, since its errors say the most.
    if not _is_model(model):
        raise TypeError(f"save takes a fitted estimator or pipeline, not a {type(model).__name__}.")
    _check_fitted(model)
    versions = {"sktopics": __version__, "scikit-learn": sklearn.__version__}
    write_container(path, _KIND, {"versions": versions, "model": node}, writer.arrays)


def load(path: str | os.PathLike[str], *, trusted: bool = False) -> Any:
    """Read a model that :func:`save` wrote. No code from the file is run.

    The model gives the same output as the original, and `partial_fit` goes on where that
    stopped. If its `device` is not on this machine, it becomes "auto".

    Parameters
    ----------
    path : str or path
    trusted : bool, default=False
        Whether to accept settings that a stranger could misuse. If False, the paths in
        `checkpoint` and a pipeline's `memory` come back as None, and a vectorizer is refused if
        it has ``input="filename"``, n-grams longer than 20, or a `token_pattern` that may
        backtrack without end.

    Returns
    -------
    estimator

    Raises
    ------
    ValueError
        If the file is cut short, altered, oversized, from a newer release, or not a model.
    OSError
        If the file cannot be read.

    See Also
    --------
    save : Write the file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import sktopics
    >>> counts = [[3, 2, 0, 0], [2, 4, 0, 0], [0, 0, 1, 3], [0, 0, 2, 2]]
    >>> model = sktopics.S2WTMTransformer(2, max_iter=5, random_state=0).fit(counts)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sktopics.save(model, pathlib.Path(folder, "model.sktopics"))
    ...     loaded = sktopics.load(pathlib.Path(folder, "model.sktopics"))
    >>> loaded.partial_fit(counts).n_iter_
    6
    """
    values, arrays, version = read_container(path, _KIND)
    reader = Reader(arrays, trusted, version)
    file_name = os.fspath(path)
    try:
        model = _read_model(values["model"], reader)
    except NeedsTrust as error:
        raise ValueError(
            f"Refused to load {file_name}. {error} If you trust the file, pass trusted=True to "
            "sktopics.load."
        ) from None
    except _MALFORMED as error:
        cause = error if isinstance(error, ValueError) else f"It is malformed: {error!r}."
        raise ValueError(
            f"Cannot load {file_name}. {cause} It was written by "
            f"{_saved_release(values, 'sktopics')}, and this is {__version__}. If that is newer, "
            "upgrade sktopics. If not, the file may have been altered: save the model again."
        ) from error
    for sentence in reader.dropped_parameters:
        warnings.warn(
            f"{file_name} was written with {_saved_release(values, 'scikit-learn')}, and this is "
            f"{sklearn.__version__}. {sentence} Install that version, or fit the model again.",
            stacklevel=2,
        )
    return model


def _read_model(node: Any, reader: Reader) -> Any:
    """Return the model that a file's JSON describes, brought up to date."""
    if reader.version < 4:
        node = without_long_numbers(node)
    model = with_split_parameter(reader.read(node))
    if not _is_model(model):
        raise ValueError("It holds no estimator.")
    return model


def _is_model(value: Any) -> bool:
    """Return whether the value is an estimator that a file may hold on its own."""
    name = classes.name_of(value)
    return name is not None and name not in classes.PARTS


def _saved_release(values: dict[str, Any], package: str) -> str:
    """Return the package's name with the version that wrote the file, which may be malformed."""
    versions = values.get("versions")
    version = versions.get(package) if isinstance(versions, dict) else "?"
    return f"{package} {version}"


def _check_fitted(model: Any) -> None:
    """Raise a `NotFittedError` that names the first step that still needs a fit, if any does."""
    for step in walk(model):
        if _needs_fit(step):
            keys = [key for key, value in model.get_params().items() if value is step]
            where = f"the step {keys[0]!r}" if keys else "the model"
            raise NotFittedError(
                f"Cannot save {where}: this {type(step).__name__} is not fitted. Call fit first."
            )


def _needs_fit(step: Any) -> bool:
    """Return whether the step is an estimator that cannot work until it is fitted."""
    name = classes.name_of(step)
    if name is None or name in _STATELESS:  # None is for a step such as "passthrough".
        return False
    has_given_vocabulary = getattr(step, "vocabulary", None) is not None
    return not (has_given_vocabulary or classes.has_fitted_attributes(step))
