"""Build the parser of all commands. This module imports nothing heavy, so that --help is quick."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from typing import Any, NoReturn

from sktopics._cli import flags
from sktopics._cli.flag_values import parse_output_path, parse_path, whole_number_from
from sktopics._estimators.registry import MODELS
from sktopics._version import __version__

# Pieces of help that several commands share.
_FILE = "CSV, TSV, JSON Lines, Parquet, xlsx, text, a mailbox, subtitles, or a folder of text files"
_TABLE = "a .csv, .tsv, .xlsx, .csv.gz or .tsv.gz file"
_MODEL = "a model.sktopics file, or the folder of a fit"
_REMEMBERED = (
    "The columns and the options for reading are those that the earlier results were made with, "
    'unless you give them again. To go without a column, give "" as its name.'
)


class _StoreOnce(Action):
    """Store an option's value. argparse's own action would let a second one replace it unseen."""

    def __call__(
        self, parser: Any, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        given = vars(namespace).setdefault("given_values", {})
        first = given.setdefault(self.dest, values)
        if first != values:
            raise ArgumentError(self, f"given twice, as {first} and {values}. Give it once.")
        setattr(namespace, self.dest, values)


class _Parser(ArgumentParser):
    """A parser that refuses two values for one option, and whose errors take two lines."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _StoreOnce)  # for each option that names no other action

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sktopics: error: {message}\nSee '{self.prog} --help'.\n")


def build_parser() -> ArgumentParser:
    """Return the parser of all commands."""
    parser = _Parser(prog="sktopics", description="Find the topics in a collection of documents.")
    parser.add_argument("--version", action="version", version=f"sktopics {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for name, summary, define in (
        ("demo", "fit both models on SciPy's docstrings, with no download", _define_demo),
        (
            "fit",
            "find the topics of a file, and write a model, tables and a report",
            _define_fit,
        ),
        ("edit", "name, merge, drop, split or add a saved model's topics", _define_edit),
        (
            "report",
            "report on new documents with a saved model, and on what changed",
            _define_report,
        ),
        ("transform", "label new documents with a saved model", _define_transform),
        ("evaluate", "compare models on a named corpus or a file", _define_evaluate),
        ("check", "show this machine's set-up, and check that it computes rightly", _define_check),
    ):
        sentence = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=sentence, allow_abbrev=False)
        define(command)
        command.add_argument("--traceback", action="store_true", help="show an error in full")
    return parser


def _define_demo(command: ArgumentParser) -> None:
    command.add_argument(
        "--report", type=parse_path, metavar="FILE", help="also write an HTML report"
    )
    flags.add_quoting(command)
    flags.add_overwrite_and_quiet(command)


def _define_fit(command: ArgumentParser) -> None:
    command.add_argument("file", type=parse_path, metavar="FILE", help=_FILE)
    command.add_argument(
        "--out", type=parse_path, required=True, metavar="DIR", help="the folder for the results"
    )
    flags.add_topics_and_refits(command)
    flags.add_report(command)
    flags.add_splitting(command)
    flags.add_model(command)
    flags.add_encoder(command)
    flags.add_words(command)
    reading = flags.add_reading(command)
    flags.add_id_column(reading)
    flags.add_other_columns(reading)
    flags.add_label_column(reading)
    flags.add_overwrite_and_quiet(command)


def _define_edit(command: ArgumentParser) -> None:
    command.epilog = _REMEMBERED
    command.add_argument("model", type=parse_path, metavar="MODEL", help=_MODEL)
    command.add_argument("file", type=parse_path, metavar="FILE", help=f"the documents: {_FILE}")
    command.add_argument(
        "--out", type=parse_path, required=True, metavar="DIR", help="a new folder for the results"
    )
    flags.add_report(command)
    flags.add_edits(command)
    reading = flags.add_reading(command)
    flags.add_id_column(reading)
    flags.add_other_columns(reading)
    flags.add_label_column(reading)
    flags.add_overwrite_and_quiet(command)


def _define_report(command: ArgumentParser) -> None:
    command.epilog = _REMEMBERED
    command.add_argument(
        "model", type=parse_path, metavar="RESULTS", help="the folder of a fit, an edit or a report"
    )
    command.add_argument(
        "file", type=parse_path, metavar="NEW_FILE", help=f"the new documents: {_FILE}"
    )
    command.add_argument(
        "--out", type=parse_path, required=True, metavar="DIR", help="a new folder for the results"
    )
    flags.add_report(command)
    flags.add_names(command)
    reading = flags.add_reading(command)
    flags.add_id_column(reading)
    flags.add_other_columns(reading)
    flags.add_overwrite_and_quiet(command)
    command.set_defaults(label_column=None, unlabelled=None)  # It learns nothing.


def _define_transform(command: ArgumentParser) -> None:
    command.add_argument("model", type=parse_path, metavar="MODEL", help=_MODEL)
    command.add_argument("file", type=parse_path, metavar="FILE", help=_FILE)
    command.add_argument(
        "--out",
        type=parse_output_path,
        metavar="TABLE",
        help=f"{_TABLE} to write (default: CSV on standard output)",
    )
    flags.add_names(command)
    command.add_argument(
        "--chunk-size",
        type=whole_number_from(1),
        default=10_000,
        metavar="N",
        help="the documents held in memory at once (default: 10000)",
    )
    reading = flags.add_reading(command)
    flags.add_id_column(reading)
    flags.add_overwrite_and_quiet(command)


def _define_evaluate(command: ArgumentParser) -> None:
    command.add_argument(
        "corpus", metavar="CORPUS", help="scipy_docs, a name such as bbc, an OCTIS folder or a file"
    )
    command.add_argument(
        "--models",
        nargs="+",
        choices=(*MODELS, "lda", "nmf", "lsi"),
        default=["s2wtm", "nstm", "lda", "nmf"],
        metavar="MODEL",
        help=f"from {', '.join(MODELS)}, lda, nmf and lsi (default: s2wtm nstm lda nmf)",
    )
    command.add_argument(
        "--topics",
        type=whole_number_from(1),
        metavar="N",
        help="(default: one for each label, or 100 under the nstm protocol)",
    )
    command.add_argument(
        "--protocol", choices=("s2wtm", "nstm"), default="s2wtm", help="(default: s2wtm)"
    )
    command.add_argument(
        "--seeds",
        type=whole_number_from(1),
        default=3,
        metavar="N",
        help="runs a model (default: 3)",
    )
    command.add_argument(
        "--out", type=parse_path, metavar="TABLE", help=f"{_TABLE} for every figure of every run"
    )
    command.add_argument(
        "--resume", type=parse_path, metavar="DIR", help="keep finished runs here, and reuse them"
    )
    flags.add_training(command.add_argument_group("neural models"))
    flags.add_words(command)
    reading = flags.add_reading(command)
    reading.add_argument(
        "--label-column", "--group-column", metavar="NAME", help="the documents' true classes"
    )
    flags.add_unlabelled(reading)
    flags.add_overwrite_and_quiet(command)


def _define_check(command: ArgumentParser) -> None:
    flags.add_device(command)
