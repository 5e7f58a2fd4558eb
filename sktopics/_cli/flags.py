"""The groups of options that commands take. Each function adds one group, in the order of --help.

Like `parser`, this module imports nothing heavy.
"""

from argparse import ArgumentParser, _ActionsContainer, _ArgumentGroup

from sktopics._cli.flag_values import (
    parse_path,
    parse_split,
    parse_topic_count,
    parse_topic_name,
    parse_topic_numbers,
    whole_number_from,
)
from sktopics._estimators.registry import MODELS


def add_topics_and_refits(command: ArgumentParser) -> None:
    """Add the number of topics, and the options that make `fit` fit several times."""
    command.add_argument(
        "--topics",
        type=parse_topic_count,
        metavar="N",
        help="the number of topics, or auto to let the fit choose (default: auto, or with "
        "--label-column a number that suits the classes)",
    )
    command.add_argument(
        "--stability", action="store_true", help="score how well each topic comes back in 5 refits"
    )
    command.add_argument(
        "--with-refits",
        dest="refit_intervals",
        action="store_true",
        help="make the report's intervals also cover the variation between 10 refits",
    )
    command.add_argument(
        "--jobs",
        type=whole_number_from(1),
        metavar="N",
        help="the fits that run at once, for refits (default: 1)",
    )


def add_report(command: ArgumentParser) -> None:
    """Add the report's heading, and how it quotes documents."""
    command.add_argument("--title", metavar="TEXT", help="the report's heading")
    command.add_argument(
        "--max-texts",
        type=whole_number_from(0),
        metavar="N",
        help="the most texts that the report holds whole, as a random sample (default: 25000)",
    )
    add_quoting(command)


def add_quoting(command: ArgumentParser) -> None:
    """Add whether the report quotes documents, and masks personal details in them."""
    _add_switch(command, "quotes", on="quote documents", off="quote no document in the report")
    command.add_argument(
        "--no-mask",
        action="store_true",
        help="show e-mail addresses, telephone numbers and account numbers in the report",
    )


def add_splitting(command: ArgumentParser) -> None:
    """Add the cutting of texts into sentences or passages."""
    command.add_argument(
        "--sentences",
        action="store_true",
        help="fit on sentences, for reviews and other texts that are about several things",
    )
    command.add_argument(
        "--split", action="store_true", help="fit on passages of long texts, such as books"
    )
    command.add_argument(
        "--passage-words",
        type=whole_number_from(1),
        metavar="N",
        help="the most words in a passage; it implies --split (default: 200)",
    )


def add_model(command: ArgumentParser) -> None:
    """Add the choice of a topic model, and its settings."""
    group = command.add_argument_group("model")
    group.add_argument("--model", choices=MODELS, default="s2wtm", help="(default: s2wtm)")
    group.add_argument(
        "--seed-words",
        action="append",
        metavar="WORD,WORD",
        help="grow a topic around these words or phrases; repeat it for topics 0, 1 and so on",
    )
    group.add_argument(
        "--embeddings", type=parse_path, metavar="FILE", help="GloVe or word2vec vectors, for nstm"
    )
    group.add_argument(
        "--random-state", type=whole_number_from(0), default=0, metavar="N", help="(default: 0)"
    )
    add_training(group)


def add_training(group: _ArgumentGroup) -> None:
    """Add how long a neural model trains, and where."""
    group.add_argument(
        "--epochs", type=whole_number_from(0), metavar="N", help="(default: from the corpus's size)"
    )
    add_device(group)


def add_device(group: _ActionsContainer) -> None:
    """Add the device to compute on, to a command or to one of its groups."""
    group.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:1 (default: auto)")


def add_encoder(command: ArgumentParser) -> None:
    """Add the sentence encoder whose vectors guide a fit."""
    group = command.add_argument_group("a sentence encoder as the teacher")
    group.add_argument(
        "--encoder", metavar="NAME", help="a sentence-transformers model, such as all-MiniLM-L6-v2"
    )
    group.add_argument(
        "--encoder-cache",
        type=parse_path,
        metavar="FILE",
        help="keep its vectors here, and reuse them (default: DIR/vectors.npz)",
    )
    group.add_argument(
        "--max-encoded",
        type=whole_number_from(1),
        metavar="N",
        help="encode a sample of this many documents (default: 20000)",
    )
    group.add_argument(
        "--encoder-prompt",
        metavar="TEXT",
        help='put before each text, such as "passage: " (default: any that the model declares)',
    )
    group.add_argument(
        "--trust-remote-code", action="store_true", help="run Python code that comes with it"
    )


def add_words(command: ArgumentParser) -> None:
    """Add the options that decide which words are counted."""
    group = command.add_argument_group("words")
    group.add_argument(
        "--language",
        default="en",
        metavar="CODE",
        help="en, de, zh and so on, or several as in en,es, for lemmas, function words and "
        "negation; none keeps words as written (default: en)",
    )
    group.add_argument(
        "--keep-boilerplate",
        action="store_true",
        help="also count the words of repeated lines such as footers, and of speakers, time "
        "stamps, mail headers and empty answers",
    )
    group.add_argument(
        "--empty-answer",
        action="append",
        default=[],
        metavar="TEXT",
        help='another whole answer that says nothing, like "No comment"; it can be repeated',
    )
    group.add_argument(
        "--stop-words",
        type=parse_path,
        metavar="FILE",
        help="words and phrases to ignore, one a line",
    )
    group.add_argument(
        "--keep-words",
        type=parse_path,
        metavar="FILE",
        help="words and phrases that always count, one a line",
    )
    group.add_argument(
        "--min-df",
        type=whole_number_from(1),
        metavar="N",
        help="ignore words in fewer documents (default: 5, and less for a small file)",
    )
    group.add_argument(
        "--max-words",
        type=whole_number_from(2),
        metavar="N",
        help="keep only the commonest words (default: 20000)",
    )


def add_edits(command: ArgumentParser) -> None:
    """Add the changes that `edit` can make to a model's topics."""
    group = command.add_argument_group(
        "edits", "Every number means the topic as it was before this command."
    )
    repeatable_edits = (
        ("--name", parse_topic_name, "3=Billing", "name a topic"),
        ("--merge", parse_topic_numbers, "1,4", "make one topic of these"),
        ("--drop", parse_topic_numbers, "7", "remove a topic, or several"),
        ("--split", parse_split, "2=3", "cut topic 2 in three, or without =3 in two"),
    )
    for flag, parse, example, meaning in repeatable_edits:
        group.add_argument(
            flag,
            type=parse,
            action="append",
            default=[],
            metavar=example,
            help=f"{meaning}; it can be repeated",
        )
    group.add_argument(
        "--reduce",
        type=whole_number_from(1),
        metavar="N",
        help="merge alike topics until N are left",
    )
    group.add_argument(
        "--add",
        type=whole_number_from(1),
        metavar="N",
        help="add N topics for new subjects in FILE",
    )
    add_names(group)


def add_names(group: _ActionsContainer) -> None:
    """Add the table of topics' names, to a command or to one of its groups."""
    group.add_argument(
        "--names",
        type=parse_path,
        metavar="TABLE",
        help="take names from its columns topic and name (default: those typed into the "
        "results.xlsx or the topics.csv beside the model)",
    )


def add_reading(command: ArgumentParser) -> _ArgumentGroup:
    """Add how to read the file of documents, and return the group, for options on other columns."""
    group = command.add_argument_group("reading the file")
    group.add_argument(
        "--text-column",
        action="append",
        metavar="NAME",
        help="repeat it to join columns (default: the obvious one)",
    )
    group.add_argument(
        "--format",
        help="csv, tsv, jsonl, parquet, xlsx, lines, paragraphs, sections, mbox or subtitles "
        "(default: from the file's name and content)",
    )
    group.add_argument(
        "--encoding", help="such as cp1252 (default: UTF-8, what the file marks, or a guess)"
    )
    _add_switch(
        group, "header", on="the columns have names", off="the first row is data: columns 1, 2, ..."
    )
    group.add_argument(
        "--sheet", metavar="NAME", help="the sheet of a workbook, or the list in a JSON object"
    )
    _add_switch(
        group,
        "quoted",
        on="quotes enclose fields (default: told from a TSV file)",
        off="quotes are just text",
    )
    return group


def _add_switch(group: _ActionsContainer, name: str, on: str, off: str) -> None:
    """Add `--name` and `--no-name`, with their help. If neither is given, the value is None."""
    pair = group.add_mutually_exclusive_group()
    pair.add_argument(f"--{name}", action="store_true", default=None, help=on)
    pair.add_argument(f"--no-{name}", dest=name, action="store_false", default=None, help=off)


def add_id_column(reading: _ArgumentGroup) -> None:
    """Add the column that identifies each document."""
    reading.add_argument(
        "--id-column", metavar="NAME", help="(default: a column called id, or the row number)"
    )


def add_other_columns(reading: _ArgumentGroup) -> None:
    """Add the columns that the results set beside the topics, such as groups and dates."""
    reading.add_argument(
        "--group-column", metavar="NAME", help="compare the topics across this column's values"
    )
    reading.add_argument("--date-column", metavar="NAME", help="follow the topics over time")
    reading.add_argument(
        "--date-format", metavar="CODES", help="for ambiguous dates, such as %%d/%%m/%%Y"
    )
    reading.add_argument(
        "--outcome-column",
        metavar="NAME",
        help="find the topics that go with this rating, cost, or yes or no",
    )
    reading.add_argument("--weight-column", metavar="NAME", help="survey weights, for all shares")
    reading.add_argument(
        "--cluster-column",
        metavar="NAME",
        help="the writer or the like, whose texts intervals should not take as independent",
    )
    reading.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="for ambiguous numbers, . or ,"
    )


def add_label_column(reading: _ArgumentGroup) -> None:
    """Add the column of labels to learn."""
    reading.add_argument(
        "--label-column", metavar="NAME", help="learn its classes, and predict its empty cells"
    )
    add_unlabelled(reading)


def add_unlabelled(reading: _ArgumentGroup) -> None:
    """Add which cells of the column of labels mean no label."""
    reading.add_argument(
        "--unlabelled",
        action="append",
        metavar="TEXT",
        help='a cell, such as NA, that means no label; it can be repeated. With "", NA, -1 '
        "and the like are classes",
    )


def add_overwrite_and_quiet(command: ArgumentParser) -> None:
    """Add the options of every command that can write results."""
    command.add_argument("--overwrite", action="store_true", help="replace earlier results")
    command.add_argument("--quiet", action="store_true", help="show no progress")
