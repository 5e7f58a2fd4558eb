"""Turn the options for words into a vectorizer, and say what it kept and left out."""

import re
from argparse import Namespace
from itertools import islice
from typing import Any

from sktopics._analysis.abbreviations import shorten
from sktopics._cli.output import say
from sktopics._words.masking import mask_details
from sktopics.datasets import read_documents
from sktopics.text import TextVectorizer

_SHOWN_LINES = 8
_SHOWN_CHARACTERS = 80  # of each line


def make_vectorizer(options: Namespace) -> TextVectorizer:
    """Return the vectorizer that the options describe."""
    stop_words = None
    if options.stop_words:
        lines = read_documents(options.stop_words, file_format="lines").texts
        stop_words = sorted({word for line in lines for word in split_words(line)})
    return TextVectorizer(
        None if options.language.lower() == "none" else options.language,
        stop_words=stop_words,
        drop_boilerplate=not options.keep_boilerplate,
        empty_answers=options.empty_answer or None,
        min_df=options.min_df or "auto",
        max_features=options.max_words or "auto",
    )


def split_words(text: str) -> list[str]:
    """Split a list that someone typed, with commas, semicolons or spaces."""
    return re.findall(r"[^\s,;\u3001\uff0c]+", text)


def describe_words(options: Namespace, prepared: Any) -> None:
    """Say what `TopicVectorizer.prepare` made of the texts."""
    boilerplate = prepared.vectorizer.analyzer_.boilerplate
    if boilerplate:
        heading = f"Left out {len(boilerplate):,} repeated line(s) and empty answer(s)"
        say(options, f"{heading}; --keep-boilerplate counts them. Most documents hold:")
        for line, n_documents in islice(boilerplate.items(), _SHOWN_LINES):
            say(options, f"{n_documents:>9,}  {shorten(mask_details(line), _SHOWN_CHARACTERS)!r}")
    n_rows, n_words = prepared.counts.shape
    if prepared.passages is not None:
        say(options, f"Cut the texts into {n_rows:,} passages, which count as the documents.")
    n_empty = int((prepared.counts.getnnz(axis=1) == 0).sum())
    empty = f" {n_empty:,} document(s) have none of them, and get no topic." if n_empty else ""
    say(options, f"Kept {n_words:,} distinct words.{empty}")
