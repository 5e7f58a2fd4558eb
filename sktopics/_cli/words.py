"""Turn the options for words into a vectorizer, and say what it will leave out."""

import random
import re
import warnings
from argparse import Namespace
from collections.abc import Sequence
from itertools import islice

from sklearn.feature_extraction.text import CountVectorizer

from sktopics._analysis.arguments import shorten
from sktopics._cli.output import say
from sktopics._words.languages import language_codes, other_languages, stop_list
from sktopics._words.masking import mask_details
from sktopics.datasets import read_documents
from sktopics.text import TextAnalyzer, find_boilerplate

_SHOWN_LINES = 8
_SAMPLED_TEXTS, _SAMPLED_LENGTH = 500, 1000
_FOREIGN_SHARE = 0.04  # of the documents; about what a topic of its own takes


def make_analyzer(options: Namespace, texts: Sequence[str]) -> TextAnalyzer:
    """Return an analyzer for the languages, which ignores the boilerplate of these texts."""
    codes = language_codes(None if options.language.lower() == "none" else options.language)
    words = None
    if options.stop_words:
        lines = read_documents(options.stop_words, file_format="lines").texts
        words = sorted({word for line in lines for word in split_words(line)})
    for code in (code for code in codes if not (stop_list(code) or words)):
        warnings.warn(
            f"There is no list of stop words for {code!r}. Give one with --stop-words.",
            stacklevel=1,
        )
    if codes:
        _warn_of_other_languages(texts, codes)
    boilerplate = None
    if not options.keep_boilerplate:
        boilerplate = find_boilerplate(texts, empty_answers=options.empty_answer) or None
    if boilerplate:
        heading = f"Left out {len(boilerplate):,} repeated line(s) and empty answer(s)"
        say(options, f"{heading}; --keep-boilerplate counts them. Most documents hold:")
        for line, n_documents in islice(boilerplate.items(), _SHOWN_LINES):
            say(options, f"{n_documents:>9,}  {shorten(mask_details(line), 80)!r}")
    language = codes[0] if len(codes) == 1 else list(codes) or None
    return TextAnalyzer(language, stop_words=words, boilerplate=boilerplate)


def make_vectorizer(options: Namespace, analyzer: TextAnalyzer, size: int) -> CountVectorizer:
    """Return a vectorizer with limits that suit a corpus of `size` documents."""
    return CountVectorizer(
        analyzer=analyzer,
        min_df=options.min_df or (5 if size >= 1000 else 2 if size >= 50 else 1),
        max_df=0.5 if size >= 200 else 1.0,
        max_features=options.max_words,
    )


def split_words(text: str) -> list[str]:
    """Split a list that someone typed, with commas, semicolons or spaces."""
    return re.findall(r"[^\s,;\u3001\uff0c]+", text)


def _warn_of_other_languages(texts: Sequence[str], codes: tuple[str, ...]) -> None:
    # Not every n-th text, which could miss a language that comes at a regular step.
    some = random.Random(0).sample(range(len(texts)), min(len(texts), _SAMPLED_TEXTS))
    as_written = TextAnalyzer(None)
    votes = other_languages([as_written(texts[n][:_SAMPLED_LENGTH]) for n in some], codes)
    if others := [c for c, n in votes.most_common(3) if n >= max(_FOREIGN_SHARE * len(some), 3)]:
        share = sum(votes[code] for code in others) / len(some)
        warnings.warn(
            f"About {share:.0%} of the documents seem to be in {' or '.join(map(repr, others))}, "
            "whose stop words may form a topic. If so, use --language "
            f"{','.join([*(codes if share < 0.8 else ()), *others])}.",
            stacklevel=1,
        )
