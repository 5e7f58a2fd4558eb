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

from sktopics._cli.messages import describe_error, with_flags
from sktopics._cli.parser import build_parser

# The garbage collector runs this seldom. Each run among torch's objects takes a long time.
_OBJECTS_PER_COLLECTION = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status."""
    if argv is None:  # The process is the command's own, so its settings may change.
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
        print(f"sktopics: error: {describe_error(error)}", file=sys.stderr)
        return 1
    return 0


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"sktopics: warning: {with_flags(str(message))}", file=sys.stderr)
