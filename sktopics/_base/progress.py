"""Show progress: as a bar on a screen, and as a few plain lines in a log."""

import sys
import time
from collections.abc import Iterable
from typing import Any, TextIO

from tqdm import auto, tqdm

# The wait doubles after each line, so that a run of a whole day leaves about a dozen lines.
_SECONDS_BEFORE_FIRST_LINE = 30.0

# tqdm's usual format without the drawn bar.
_LINE_WITH_TOTAL = "{l_bar} {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_fmt}{postfix}]"


def progress_bar(iterable: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """Return a tqdm bar on standard error. It takes tqdm's own keyword arguments.

    Where standard error is neither a terminal nor a notebook, the bar is not redrawn. Its state is
    written as a line of its own when it closes, and now and then during a long run.
    """
    stream = sys.stderr
    if stream is None:  # A program started without a console.
        return tqdm(iterable, disable=True)
    is_notebook = type(stream).__module__.startswith("ipykernel")
    if is_terminal(stream) or is_notebook:
        return auto.tqdm(iterable, **options)
    has_total = options.get("total") or hasattr(iterable, "__len__")
    bar_format = _LINE_WITH_TOTAL if has_total else None
    # At position 0, a bar inside another writes no codes that move the cursor.
    return tqdm(iterable, file=_LogWriter(stream), bar_format=bar_format, position=0, **options)


def is_terminal(stream: TextIO) -> bool:
    """Return whether the stream is a terminal. One that leads to a logger may lack `isatty`."""
    return hasattr(stream, "isatty") and stream.isatty()


class _LogWriter:
    """A file for tqdm that passes on only a few of the bar's states, each as a whole line."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.unwritten_state = ""
        self.wait = _SECONDS_BEFORE_FIRST_LINE
        self.last_write = time.monotonic()

    def write(self, text: str) -> None:
        """Note the bar's latest state, and print it if the bar closes or the wait is over."""
        self.unwritten_state = text.strip() or self.unwritten_state
        is_closing = text == "\n"  # tqdm ends the line only when the bar closes.
        is_due = time.monotonic() - self.last_write >= self.wait
        if self.unwritten_state and (is_closing or is_due):
            print(self.unwritten_state, file=self.stream, flush=True)
            self.unwritten_state = ""
            self.wait *= 2
            self.last_write = time.monotonic()

    def flush(self) -> None:
        """Do nothing, since `write` flushes each line."""
