"""Turn the options for words into a vectorizer, and say what it kept and left out."""

import re
from argparse import Namespace
from itertools import islice
from pathlib import Path
from typing import Any

from sktopics._analysis.abbreviations import shorten
from sktopics._analysis.left_out import list_left_out
from sktopics._cli.output import say
from sktopics._words.masking import mask_details
from sktopics.datasets import read_documents
from sktopics.text import TextVectorizer

_SHOWN_LINES = 8
_SHOWN_CHARACTERS = 80  # of each line
_SHOWN_WORDS = 8

_SEPARATOR = re.compile("[,;\t\n\u3001\uff0c]")


def make_vectorizer(options: Namespace) -> TextVectorizer:
    """Return the vectorizer that the options describe."""
    return TextVectorizer(
        None if options.language.lower() == "none" else options.language,
        stop_words=_read_word_list(options.stop_words),
        keep_words=_read_word_list(options.keep_words),
        drop_boilerplate=not options.keep_boilerplate,
        empty_answers=options.empty_answer or None,
        min_df=options.min_df or "auto",
        max_features=options.max_words or "auto",
    )


def _read_word_list(path: Path | None) -> list[str] | None:
    """Return the words and phrases of a file, on lines of their own or between commas."""
    if path is None:
        return None
    lines = read_documents(path, file_format="lines").texts
    return sorted({word for line in lines for word in split_words(line)})


def split_words(text: str) -> list[str]:
    """Split a list that someone typed, with commas, semicolons or tabs. Spaces make a phrase."""
    entries = (" ".join(entry.strip(' "').split()) for entry in _SEPARATOR.split(text))
    return [entry for entry in entries if entry]


def describe_words(options: Namespace, prepared: Any) -> None:
    """Say what `TopicVectorizer.prepare` made of the texts."""
    vectorizer = prepared.vectorizer
    boilerplate = vectorizer.analyzer_.boilerplate
    if boilerplate:
        heading = f"Left out {len(boilerplate):,} repeated line(s), speaker(s) and empty answer(s)"
        say(options, f"{heading}; --keep-boilerplate counts them. Most documents hold:")
        for line, n_documents in islice(boilerplate.items(), _SHOWN_LINES):
            say(options, f"{n_documents:>9,}  {shorten(mask_details(line), _SHOWN_CHARACTERS)!r}")
    if vectorizer.n_framed_documents_:
        frames = "Left out time stamps, mail headers or ticket markup"
        say(options, f"{frames} in {vectorizer.n_framed_documents_:,} document(s).")
    n_rows, n_terms = prepared.counts.shape
    row = "document"
    if prepared.passages is not None and prepared.passages.are_sentences:
        row = "sentence"
        say(options, f"Cut the texts into {n_rows:,} sentences and clauses.")
    elif prepared.passages is not None:
        say(options, f"Cut the texts into {n_rows:,} passages, which count as the documents.")

    left_out = list_left_out(vectorizer, _SHOWN_WORDS)
    if left_out:
        say(options, "Left out these numbers of words; --keep-words counts those that you list:")
    for n_words, why, examples in left_out:
        listing = f": {', '.join(examples)}" if examples else ""
        more = " ..." if 0 < len(examples) < n_words else ""
        say(options, f"{n_words:>9,}  {why}{listing}{more}")
    n_phrases = len(vectorizer.phrases_)
    phrases = f", with {n_phrases:,} phrase(s) among them" if n_phrases else ""
    n_empty = vectorizer.n_empty_documents_
    empty = f"{n_empty:,} {row}(s) have none of them, and get no topic"
    say(
        options,
        f"Kept {n_terms:,} distinct words{phrases}. "
        f"{empty if n_empty else f'Every {row} has some'}.",
    )
