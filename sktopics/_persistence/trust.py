"""Keep a model from an untrusted file away from the file system, and from work that never ends."""

from typing import Any

from sktopics._persistence import classes
from sktopics._persistence.patterns import has_bounded_backtracking

# A text gives about as many n-grams of each length as it has words, and their size grows with
# that length. So the memory that they take grows with the square of the longest.
_MAX_NGRAM_LENGTH = 20

# An error quotes this many characters of a pattern.
_QUOTED_CHARACTERS = 100


class NeedsTrust(ValueError):
    """A setting that is sound in one's own model, and a danger in a stranger's."""


def restrict_settings(estimator: Any, name: str) -> None:
    """Clear the estimator's paths, and raise `NeedsTrust` for a risk that cannot be cleared."""
    if classes.is_topic_model(name):
        estimator.checkpoint = None  # A later fit would write there.
    elif name == "Pipeline":
        estimator.memory = None  # A later fit would unpickle what it finds there.
    elif name in classes.VECTORIZERS:
        _refuse_risky_vectorizer(estimator, name)


def _refuse_risky_vectorizer(vectorizer: Any, name: str) -> None:
    """Raise `NeedsTrust` if counting a text could open a file, fill the memory or never end."""
    if getattr(vectorizer, "input", None) == "filename":
        raise NeedsTrust(
            f"Its {name} has input='filename', so it would open any file that a text names."
        )
    if not all(0 <= length <= _MAX_NGRAM_LENGTH for length in vectorizer.ngram_range):
        raise NeedsTrust(
            f"Its {name} has ngram_range={vectorizer.ngram_range}, which could fill the memory."
        )
    pattern = getattr(vectorizer, "token_pattern", None)
    if pattern is None or pattern == classes.defaults_of(name)["token_pattern"]:
        return
    if not has_bounded_backtracking(pattern):
        raise NeedsTrust(
            f"Its {name} has token_pattern={pattern[:_QUOTED_CHARACTERS]!r}, which may backtrack "
            "without end."
        )
