"""The command line. Each command is the `run` function of the module that has its name."""

import atexit
import gc
import io
import os
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from sktopics._cli.messages import describe_error, with_flags
from sktopics._cli.parser import build_parser

# The garbage collector runs this seldom. Each run among torch's objects takes a long time.
_OBJECTS_PER_COLLECTION = 200_000

# The exit status that a shell gives a program which Ctrl-C has ended: 128 plus SIGINT.
_INTERRUPTED = 130

# The exit status that a shell gives a program whose output has no reader: 128 plus SIGPIPE.
_BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status. `argv` defaults to the process's arguments."""
    if argv is None:  # The process is the command's own, so its settings may change.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        atexit.register(gc.freeze)  # This spares the last collection, at exit.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a topic's letters.

    parser = build_parser()
    options = _parse_arguments(parser, argv)
    if options.command is None:
        parser.print_help()
        return 0

    try:
        _run_command(options)
    except KeyboardInterrupt:
        print("\nsktopics: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        # Python flushes standard output at exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except Exception as error:
        if options.traceback:
            raise
        print(f"sktopics: error: {describe_error(error)}", file=sys.stderr)
        return 1
    return 0


def _parse_arguments(parser: ArgumentParser, argv: Sequence[str] | None) -> Namespace:
    """Return the options. For an unknown one, exit and point to the help of its command.

    argparse would point to the program's help, which lists no command's options.
    """
    options, unknown = parser.parse_known_args(argv)
    if unknown:
        if options.command is not None:
            parser.prog = f"sktopics {options.command}"
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return options


def _run_command(options: Namespace) -> None:
    """Run the command, with each warning on one line.

    The command finds an `ExitStack` in `options.cleanup`, for what it must release at its end.
    """
    with warnings.catch_warnings(), ExitStack() as cleanup:
        warnings.showwarning = _show_warning
        options.cleanup = cleanup
        # It is imported only now, so that --help does not wait for torch.
        command = import_module(f"sktopics._cli.{options.command}")
        command.run(options)
    sys.stdout.flush()


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"sktopics: warning: {with_flags(str(message))}", file=sys.stderr)
