"""The commands' options. This module imports nothing heavy."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from sktopics._estimators.registry import MODELS
from sktopics._version import __version__

_FILE = "CSV, TSV, JSON Lines, Parquet, xlsx, text, a mailbox, subtitles, or a folder of text files"
_DEVICE = "auto, cpu, cuda or cuda:1 (default: auto)"
_TABLE = "a .csv, .tsv, .xlsx, .csv.gz or .tsv.gz file"
_MODEL = "a model.sktopics file, or the folder of a fit"


class _StoreOnce(argparse.Action):
    """Store an option's value. argparse's own action would let a second one replace it unseen."""

    def __call__(
        self, parser: Any, namespace: Any, values: Any, option_string: str | None = None
    ) -> None:
        given = vars(namespace).setdefault("given_values", {})
        if given.setdefault(self.dest, values) != values:
            raise argparse.ArgumentError(
                self, f"given twice, as {given[self.dest]} and {values}. Give it once."
            )
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _StoreOnce)  # for each option that names no other action

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sktopics: error: {message}\nSee '{self.prog} --help'.\n")


def _whole_number(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(
                f"expected a whole number from {least} up, got {text!r}"
            )
        return int(text)

    return convert


def _topic_count(text: str) -> int | str:
    if text.lower() == "auto":
        return "auto"
    try:
        return _whole_number(1)(text)
    except argparse.ArgumentTypeError:
        message = f"expected a whole number from 1 up, or auto, got {text!r}"
        raise argparse.ArgumentTypeError(message) from None


def _numbers(text: str) -> list[int]:
    if not re.fullmatch(r"\s*\d+([\s,;+]+\d+)*[\s,;]*", text):
        raise argparse.ArgumentTypeError(f"expected topic numbers such as 1,4, got {text!r}")
    return [int(number) for number in re.findall(r"\d+", text)]


def _named(text: str) -> tuple[int, str]:
    if not (found := re.fullmatch(r"\s*(\d+)\s*=(.*)", text, re.DOTALL)):
        raise argparse.ArgumentTypeError(f'expected the form "3=Billing", got {text!r}')
    return int(found[1]), found[2].strip()


def _pieces(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d+)\s*(?:=\s*(\d+)\s*)?", text)) or int(found[2] or 2) < 2:
        raise argparse.ArgumentTypeError(
            f"expected one topic, such as 2, or 2=3 for three pieces, got {text!r}"
        )
    return int(found[1]), int(found[2] or 2)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _path_or_standard_output(text: str) -> Path | None:
    return None if text == "-" else _path(text)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of all commands."""
    parser = _Parser(prog="sktopics", description="Find the topics in a collection of documents.")
    parser.add_argument("--version", action="version", version=f"sktopics {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for name, summary, add_options in (
        ("demo", "fit both models on SciPy's docstrings, with no download", _demo),
        ("fit", "find the topics of a file, and write a model, two tables and a report", _fit),
        ("edit", "name, merge, drop, split or add a saved model's topics", _edit),
        ("transform", "label new documents with a saved model", _transform),
        ("evaluate", "compare models on a named corpus or a file", _evaluate),
        ("check", "show this machine's set-up, and check that it computes rightly", _check),
    ):
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(
            name, help=summary, description=description, allow_abbrev=False
        )
        add_options(command.add_argument, command)
        if name != "check":
            command.add_argument("--overwrite", action="store_true", help="replace earlier results")
            command.add_argument("--quiet", action="store_true", help="show no progress")
        command.add_argument("--traceback", action="store_true", help="show an error in full")
    return parser


def _demo(add: Any, command: argparse.ArgumentParser) -> None:
    add("--report", type=_path, metavar="FILE", help="also write an HTML report")
    _add_quoting(add)


def _fit(add: Any, command: argparse.ArgumentParser) -> None:
    add("file", type=_path, metavar="FILE", help=_FILE)
    add("--out", type=_path, required=True, metavar="DIR", help="the folder for the results")
    add(
        "--topics",
        type=_topic_count,
        metavar="N",
        help="the number of topics, or auto to try 2 to 32 (default: 20, fewer for a small file)",
    )
    add("--stability", action="store_true", help="score how well each topic comes back in 5 refits")
    add(
        "--with-refits",
        dest="refit_intervals",
        action="store_true",
        help="make the report's intervals also cover the variation between 10 refits",
    )
    add(
        "--jobs",
        type=_whole_number(1),
        metavar="N",
        help="the fits that run at once, for --topics auto and for refits (default: 1)",
    )
    add("--title", metavar="TEXT", help="the report's heading")
    _add_quoting(add)
    add("--split", action="store_true", help="fit on passages of long texts, such as books")
    add(
        "--passage-words",
        type=_whole_number(1),
        metavar="N",
        help="the most words in a passage; it implies --split (default: 200)",
    )

    add = command.add_argument_group("model").add_argument
    add("--model", choices=MODELS, default="s2wtm", help="(default: s2wtm)")
    add(
        "--seed-words",
        action="append",
        metavar="WORD,WORD",
        help="grow a topic around these words; repeat it for topics 0, 1 and so on",
    )
    add("--embeddings", type=_path, metavar="FILE", help="GloVe or word2vec vectors, for nstm")
    add("--random-state", type=_whole_number(0), default=0, metavar="N", help="(default: 0)")
    _add_training(add)

    add = command.add_argument_group("a sentence encoder as the teacher").add_argument
    add("--encoder", metavar="NAME", help="a sentence-transformers model, such as all-MiniLM-L6-v2")
    add(
        "--encoder-cache",
        type=_path,
        metavar="FILE",
        help="keep its vectors here, and reuse them (default: DIR/vectors.npz)",
    )
    add(
        "--max-encoded",
        type=_whole_number(1),
        metavar="N",
        help="encode a sample of this many documents (default: 20000)",
    )
    add(
        "--encoder-prompt",
        metavar="TEXT",
        help='put before each text, such as "passage: " (default: any that the model declares)',
    )
    add("--trust-remote-code", action="store_true", help="run Python code that comes with it")
    _add_words(command)
    _add_columns(command)


def _edit(add: Any, command: argparse.ArgumentParser) -> None:
    add("model", type=_path, metavar="MODEL", help=_MODEL)
    add("file", type=_path, metavar="FILE", help=f"the documents: {_FILE}")
    add("--out", type=_path, required=True, metavar="DIR", help="a new folder for the results")
    add("--title", metavar="TEXT", help="the report's heading")
    _add_quoting(add)
    add = command.add_argument_group(
        "edits", "Every number means the topic as it was before this command."
    ).add_argument
    for flag, kind, example, meaning in (
        ("--name", _named, "3=Billing", "name a topic"),
        ("--merge", _numbers, "1,4", "make one topic of these"),
        ("--drop", _numbers, "7", "remove a topic, or several"),
        ("--split", _pieces, "2=3", "cut topic 2 in three, or without =3 in two"),
    ):
        repeated = {"action": "append", "default": [], "help": f"{meaning}; it can be repeated"}
        add(flag, type=kind, metavar=example, **repeated)
    add("--reduce", type=_whole_number(1), metavar="N", help="merge alike topics until N are left")
    add("--add", type=_whole_number(1), metavar="N", help="add N topics for new subjects in FILE")
    _add_names(add)
    _add_columns(command)


def _add_names(add: Any) -> None:
    add(
        "--names",
        type=_path,
        metavar="TABLE",
        help="take names from its columns topic and name (default: the topics.csv beside MODEL, "
        "if it has a name column)",
    )


def _add_quoting(add: Any) -> None:
    add("--no-quotes", action="store_true", help="quote no document in the report")
    add(
        "--no-mask",
        action="store_true",
        help="show e-mail addresses, telephone numbers and account numbers in the report",
    )


def _add_unlabelled(add: Any) -> None:
    add(
        "--unlabelled",
        action="append",
        metavar="TEXT",
        help='a cell, such as NA, that means no label; it can be repeated. With "", NA, -1 '
        "and the like are classes",
    )


def _add_columns(command: argparse.ArgumentParser) -> None:
    add = _add_reading(command)
    add("--id-column", metavar="NAME", help="(default: a column called id, or the row number)")
    add("--group-column", metavar="NAME", help="compare the topics across this column's values")
    add("--label-column", metavar="NAME", help="learn its classes, and predict its empty cells")
    _add_unlabelled(add)
    add("--date-column", metavar="NAME", help="follow the topics over time")
    add("--date-format", metavar="CODES", help="for ambiguous dates, such as %%d/%%m/%%Y")


def _transform(add: Any, command: argparse.ArgumentParser) -> None:
    add("model", type=_path, metavar="MODEL", help=_MODEL)
    add("file", type=_path, metavar="FILE", help=_FILE)
    add(
        "--out",
        type=_path_or_standard_output,
        metavar="TABLE",
        help=f"{_TABLE} to write (default: CSV on standard output)",
    )
    _add_names(add)
    add(
        "--chunk-size",
        type=_whole_number(1),
        default=10_000,
        metavar="N",
        help="the documents held in memory at once (default: 10000)",
    )
    add = _add_reading(command)
    add("--id-column", metavar="NAME", help="(default: a column called id, or the row number)")


def _evaluate(add: Any, command: argparse.ArgumentParser) -> None:
    add(
        "corpus", metavar="CORPUS", help="scipy_docs, a name such as bbc, an OCTIS folder or a file"
    )
    add(
        "--models",
        nargs="+",
        choices=(*MODELS, "lda", "nmf", "lsi"),
        default=["s2wtm", "nstm", "lda", "nmf"],
        metavar="MODEL",
        help=f"from {', '.join(MODELS)}, lda, nmf and lsi (default: s2wtm nstm lda nmf)",
    )
    add(
        "--topics",
        type=_whole_number(1),
        metavar="N",
        help="(default: one for each label, or 100 under the nstm protocol)",
    )
    add("--protocol", choices=("s2wtm", "nstm"), default="s2wtm", help="(default: s2wtm)")
    add("--seeds", type=_whole_number(1), default=3, metavar="N", help="runs a model (default: 3)")
    add("--out", type=_path, metavar="TABLE", help=f"{_TABLE} for every figure of every run")
    add("--resume", type=_path, metavar="DIR", help="keep finished runs here, and reuse them")
    _add_training(command.add_argument_group("neural models").add_argument)
    _add_words(command)
    add = _add_reading(command)
    add("--label-column", "--group-column", metavar="NAME", help="the documents' true classes")
    _add_unlabelled(add)


def _check(add: Any, command: argparse.ArgumentParser) -> None:
    add("--device", default="auto", help=_DEVICE)


def _add_training(add: Any) -> None:
    add("--epochs", type=_whole_number(0), metavar="N", help="(default: from the corpus's size)")
    add("--device", default="auto", help=_DEVICE)


def _add_words(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("words").add_argument
    add(
        "--language",
        default="en",
        metavar="CODE",
        help="en, de, zh and so on, or several as in en,es, for lemmas and stop words; none keeps "
        "words as written (default: en)",
    )
    add(
        "--keep-boilerplate",
        action="store_true",
        help="also count the words of repeated lines, such as footers, and of empty answers",
    )
    add(
        "--empty-answer",
        action="append",
        default=[],
        metavar="TEXT",
        help='another whole answer that says nothing, like "No comment"; it can be repeated',
    )
    add("--stop-words", type=_path, metavar="FILE", help="further words to ignore, one a line")
    add(
        "--min-df",
        type=_whole_number(1),
        metavar="N",
        help="ignore words in fewer documents (default: 5, and less for a small file)",
    )
    add(
        "--max-words",
        type=_whole_number(2),
        metavar="N",
        help="keep only the commonest words (default: 20000)",
    )


def _add_reading(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("reading the file")
    add = group.add_argument
    add(
        "--text-column",
        action="append",
        metavar="NAME",
        help="repeat it to join columns (default: the obvious one)",
    )
    add(
        "--format",
        help="csv, tsv, jsonl, parquet, xlsx, lines, paragraphs, sections, mbox or subtitles "
        "(default: from the file's name and content)",
    )
    add("--encoding", help="such as cp1252 (default: UTF-8, what the file marks, or a guess)")
    add("--no-header", action="store_true", help="the first row is data; columns are 1, 2, ...")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the list in a JSON object")
    either = group.add_mutually_exclusive_group().add_argument
    either(
        "--quoted",
        action="store_true",
        default=None,
        help="quotes enclose fields (default: told from a TSV file)",
    )
    either(
        "--no-quoted",
        dest="quoted",
        action="store_false",
        default=None,
        help="quotes are just text",
    )
    return add
