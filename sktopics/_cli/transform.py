"""`sktopics transform`: label new documents with a saved model, a chunk at a time."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from sktopics._analysis.corpus import run_model
from sktopics._base.files import atomic_paths
from sktopics._base.progress import is_terminal, progress_bar
from sktopics._base.spool import Spool
from sktopics._cli.claims import claim_outputs
from sktopics._cli.formats import (
    TABLE_ENDINGS,
    TableWriter,
    check_file_name,
    is_workbook,
    table_writer,
)
from sktopics._cli.input_rows import InputRows, Layout, check_width, our_columns
from sktopics._cli.inputs import (
    describe_skipped,
    describe_source,
    load_text_model,
    model_path,
    reading_options,
    refuse_own_results,
)
from sktopics._cli.names import name_tables, with_typed_names
from sktopics._cli.output import say
from sktopics._cli.tables import tabulate_rows
from sktopics._cli.workbook import open_workbook
from sktopics._estimators.wrappers import split_model
from sktopics.datasets import Documents, iter_documents


def run(options: Namespace) -> None:
    """Run the command."""
    path = model_path(options)
    typed_names = name_tables(options, path)
    if options.out:
        check_file_name(options.out, TABLE_ENDINGS)
        claim_outputs([options.out], options, [options.file, path, *typed_names])
    model = with_typed_names(load_text_model(path), typed_names, options)
    rows = None
    if options.out and is_workbook(options.out):
        rows = InputRows(options.out, options.cleanup)
    on_row = None if rows is None else rows.add
    chunks = iter_documents(
        options.file, options.chunk_size, on_row=on_row, **reading_options(options)
    )
    with closing(chunks):
        first = next(chunks)
        refuse_own_results(options.file, first, options)
        say(options, f"Labelling {options.file} ({describe_source(first)}).")
        if rows is None:
            writer = table_writer(options.out, "documents")
        else:
            check_width(first.columns)
            writer = _workbook_writer(options.out, rows, first)
        with writer as write:
            n_rows, n_without_topic = _label(model, chain([first], chunks), write, options)

    if n_without_topic > n_rows / 2:
        warnings.warn(
            f"{n_without_topic:,} of {n_rows:,} documents fit no topic, or hold no word that the "
            "model knows. Check --text-column and the documents' language.",
            stacklevel=1,
        )
    without = f" {n_without_topic:,} have no topic." if n_without_topic else ""
    target = options.out or "standard output"
    say(options, f"Wrote {n_rows:,} rows to {target}.{without}{describe_skipped(first)}")


@contextmanager
def _workbook_writer(path: Path, rows: InputRows, first: Documents) -> Iterator[TableWriter]:
    """Yield a function that takes our rows. They are written beside the user's at the end.

    Only then is it known which of the user's columns hold numbers.
    """
    with ExitStack() as cleanup:
        tables = Spool(path, cleanup)
        yield lambda table: tables.append(our_columns(table))
        with atomic_paths([path]) as (scratch,), open_workbook(scratch) as workbook:
            rows.write_with(tables, Layout.of(first), workbook)


def _label(
    model: Any, chunks: Iterable[Documents], write: TableWriter, options: Namespace
) -> tuple[int, int]:
    """Write a row for each document. Return their number, and how many have no topic."""
    parts = split_model(model)
    n_rows = 0
    n_without_topic = 0
    rows_are_on_screen = not options.out and is_terminal(sys.stdout)
    with progress_bar(unit=" documents", disable=options.quiet or rows_are_on_screen) as progress:
        for chunk in chunks:
            table = tabulate_rows(model, run_model(parts, chunk.texts), chunk)
            write(table)
            n_rows += len(table)
            n_without_topic += int(table["topic"].isna().sum())
            progress.update(len(table))
    return n_rows, n_without_topic
