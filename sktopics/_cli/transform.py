"""`sktopics transform`: label new documents with a saved model, a chunk at a time."""

import sys
import warnings
from argparse import Namespace
from contextlib import ExitStack, closing
from itertools import chain

from sktopics._analysis.corpus import run_model
from sktopics._base.progress import is_terminal, progress_bar
from sktopics._cli.claims import claim_outputs
from sktopics._cli.formats import TABLE_ENDINGS, check_file_name, table_writer
from sktopics._cli.inputs import (
    describe_skipped,
    describe_source,
    load_text_model,
    model_path,
    reading_options,
    refuse_own_results,
)
from sktopics._cli.labels import with_predictions
from sktopics._cli.names import names_table, with_typed_names
from sktopics._cli.output import document_table, say
from sktopics._cli.passages import Rows
from sktopics._estimators.wrappers import split_model
from sktopics.datasets import iter_documents


def run(options: Namespace) -> None:
    """Run the command."""
    path = model_path(options)
    typed_names = names_table(options, path)
    if options.out:
        check_file_name(options.out, TABLE_ENDINGS)
        claim_outputs([options.out], options, [options.file, path, typed_names])
    model = with_typed_names(load_text_model(path), typed_names, options)
    parts = split_model(model)
    chunks = iter_documents(options.file, options.chunk_size, **reading_options(options))
    n_done = n_unplaced = 0
    with ExitStack() as stack:
        first = next(stack.enter_context(closing(chunks)))
        refuse_own_results(options.file, first, options)
        say(options, f"Labelling {options.file} ({describe_source(first)}).")
        write = stack.enter_context(table_writer(options.out, "documents"))
        is_hidden = options.quiet or (not options.out and is_terminal(sys.stdout))
        progress = stack.enter_context(progress_bar(unit=" documents", disable=is_hidden))
        for chunk in chain([first], chunks):
            rows = Rows.as_fitted(chunk, parts.vectorizer)
            corpus = rows.by_document(run_model(parts, rows.units.texts))
            table = with_predictions(document_table(corpus, chunk), model, corpus)
            write(table)
            n_done, n_unplaced = n_done + len(chunk), n_unplaced + int(table["topic"].isna().sum())
            progress.update(len(chunk))
    if n_unplaced > n_done / 2:
        warnings.warn(
            f"{n_unplaced:,} of {n_done:,} documents fit no topic, or hold no word that the model "
            "knows. Check --text-column and the documents' language.",
            stacklevel=1,
        )
    without = f" {n_unplaced:,} have no topic." if n_unplaced else ""
    target = options.out or "standard output"
    say(options, f"Wrote {n_done:,} rows to {target}.{without}{describe_skipped(first)}")
