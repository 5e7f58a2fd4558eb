"""Write a large workbook in a second process, while this one writes the other results.

The workbook is described by *steps*: functions that each add some sheets to it. They are pickled to
the other process's standard input, and its warnings and any error come back on its standard output.
"""

import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import xlsxwriter.workbook

from sktopics._cli.workbook import Workbook, open_workbook

Step = Callable[[Workbook], None]

# For fewer bytes of rows, starting a process takes longer than it saves.
_LEAST_BYTES = 4_000_000


@contextmanager
def workbook_steps(path: Path, n_bytes: int) -> Iterator[Callable[[Step | None], None]]:
    """Yield a function that takes each step, and then None. The file is whole when the block ends.

    `n_bytes` is about the size of all the rows.
    """
    if n_bytes < _LEAST_BYTES:
        steps: list[Step | None] = []
        yield steps.append
        _write(path, filter(None, steps))
        return

    # It must find the modules that this process has, and none that lie in the working folder.
    command = [sys.executable, "-P", "-m", __name__, str(path)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
    )
    with process, ThreadPoolExecutor(1) as sender:
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            yield partial(_send, sender, process.stdin)
            reply = process.stdout.read()
        finally:
            process.kill()
    if not reply:
        raise OSError(f"The process that writes {path.name} was stopped. Memory may have run out.")
    messages, error = pickle.loads(reply)
    for message in messages:
        warnings.warn(message, stacklevel=1)
    if error is not None:
        raise error


def _send(sender: ThreadPoolExecutor, pipe: IO[bytes], step: Step | None) -> None:
    """Send a step without waiting for the other process to read it."""

    def write_all(data: memoryview) -> None:
        with suppress(OSError):  # The process has ended, and its reply says why.
            while data:
                data = data[pipe.write(data) :]

    sender.submit(write_all, memoryview(pickle.dumps(step)))


def _write(path: Path, steps: Iterable[Step]) -> None:
    with open_workbook(path) as workbook:
        for step in steps:
            step(workbook)


def _serve(path: Path) -> None:
    """Write the workbook from the steps on standard input, and reply."""
    # xlsxwriter has no option for this. The quickest level takes a third of the time, and makes the
    # file a quarter larger. Nothing else runs in this process.
    xlsxwriter.workbook.ZipFile = partial(ZipFile, compresslevel=1)
    error = None
    with warnings.catch_warnings(record=True) as caught:
        try:
            _write(path, iter(partial(pickle.load, sys.stdin.buffer), None))
        except Exception as raised:
            error = raised
    pickle.dump(([warning.message for warning in caught], error), sys.stdout.buffer)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
