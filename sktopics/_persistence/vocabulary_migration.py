"""Let the vocabulary in a file of format 4 or earlier go on with today's word rules.

Such a vocabulary has single words, each as simplemma's dictionary gave it ("playe"), and none of a
general stop list ("bill"). Its columns stay as they are. Its analyzer gets a table of the words
that today's rules would count in another column, or in none.
"""

import re
from collections.abc import Collection
from typing import Any

from simplemma.strategies import DefaultDictionaryFactory

from sktopics._words.function_words import FILLERS
from sktopics._words.languages import language_codes, stop_list
from sktopics._words.reader import WordReader
from sktopics.text import TextAnalyzer

_JOINER = re.compile(r"[\s_-]+")


def adapt_to_word_rules(vectorizer: Any, name: str) -> None:
    """Change a loaded vectorizer of the class `name`, in place, if it has a `TextAnalyzer`."""
    if name == "TextVectorizer":
        if hasattr(vectorizer, "vocabulary_"):
            _adapt_text_vectorizer(vectorizer)
        return
    words = getattr(vectorizer, "vocabulary_", None) or getattr(vectorizer, "vocabulary", None)
    has_columns = words is not None or name == "HashingVectorizer"
    if isinstance(vectorizer.analyzer, TextAnalyzer) and has_columns:
        _adapt_parameters(vectorizer.analyzer)
        vectorizer.analyzer.spellings_ = _find_spellings(vectorizer.analyzer.language, words)


def _adapt_parameters(analyzer: TextAnalyzer) -> None:
    """Keep the frames, whose words have columns, and take stop words apart, as the fit did."""
    analyzer.drop_frames = False
    entries = analyzer.stop_words
    if entries is not None and any(map(_JOINER.search, entries)):
        analyzer.stop_words = sorted({word for entry in entries for word in _JOINER.split(entry)})


def _adapt_text_vectorizer(vectorizer: Any) -> None:
    """Give it what a fit now learns: each word is its own key, and nothing is on record."""
    words = vectorizer.get_feature_names_out().tolist()
    _adapt_parameters(vectorizer.analyzer_)
    vectorizer.keys_ = words
    vectorizer.spellings_ = {word.capitalize(): word for word in words}
    for written, term in _find_spellings(vectorizer.language, words).items():
        if term:
            vectorizer.spellings_[written] = term
    vectorizer.function_words_ = {}
    vectorizer.left_out_ = {}
    vectorizer.n_left_out_ = {}
    vectorizer.n_documents_ = 0
    vectorizer.n_empty_documents_ = 0
    vectorizer.n_framed_documents_ = 0


def _find_spellings(language: Any, vocabulary: Collection[str] | None) -> dict[str, str]:
    """Return, for each word that today's rules treat otherwise, its old term, or "" for none.

    `vocabulary` is None for a vectorizer that hashes its words.
    """
    codes = language_codes(language)
    reader = WordReader(codes)
    spelling = reader.spelling
    stop_words = {spelling.lower(word) for code in codes for word in stop_list(code)}
    known = None if vocabulary is None else set(vocabulary)

    written = {*stop_words, *reader.function_words, *reader.negation.negators, *FILLERS.split()}
    written |= known or set()
    if "en" in codes:  # Among these are the forms whose lemmas are now mended.
        lemmas = None if known is None else known | stop_words
        entries = DefaultDictionaryFactory().get_dictionary("en").items()
        written |= {form.lower() for form, lemma in entries if lemmas is None or lemma in lemmas}

    spellings = {}
    for form in sorted(word for word in written if isinstance(word, str) and word.isalpha()):
        term = spelling.dictionary_lemma(form)
        if form in stop_words or term in stop_words:
            term = ""
        today = [term for word in reader.read(form.encode()) for term in word.terms]
        if today != term.split() and (known is None or {term, *today} & (known | {""})):
            spellings[form] = term
    return spellings
