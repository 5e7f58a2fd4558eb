"""The command line. Each command is the `run` function of the module that has its name."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from sktopics._cli.parser import build_parser

_EXPECTED = (ValueError, TypeError, OSError, ImportError, FloatingPointError, MemoryError)
_OBJECTS_PER_COLLECTION = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status."""
    if argv is None:  # The process is ours. Collecting among torch's objects would take seconds.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a topic's letters.
    parser = build_parser()
    options, unknown = parser.parse_known_args(argv)
    if unknown:  # argparse would point to the program's help, which lists no command's options.
        parser.prog = f"sktopics {options.command or ''}".strip()
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    if options.command is None:
        parser.print_help()
        return 0
    try:
        with warnings.catch_warnings(), ExitStack() as options.cleanup:
            warnings.showwarning = _show_warning
            # Imported only now, so that --help does not wait for torch.
            import_module(f"sktopics._cli.{options.command}").run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\nsktopics: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        if options.traceback:
            raise
        print(f"sktopics: error: {_describe(error)}", file=sys.stderr)
        return 1
    return 0


def _describe(error: Exception) -> str:
    text = " ".join([str(error) or type(error).__name__, *getattr(error, "__notes__", ())])
    if isinstance(error, OSError) and error.filename and error.strerror:
        text = f"{error.strerror}: {error.filename}"
    elif not isinstance(error, _EXPECTED):
        text = f"{type(error).__name__}: {text} (add --traceback for details)"
    text = text.replace(
        "call encode_documents with trust_remote_code=True", "add --trust-remote-code"
    )
    return " ".join(text.split())


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    text = " ".join(str(message).split())
    text = text.replace("n_components", "--topics").replace("max_iter", "--epochs")
    text = text.replace("into passages of a few hundred words", "into passages with --split")
    print(f"sktopics: warning: {text}", file=sys.stderr)
