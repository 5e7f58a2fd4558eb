"""Make the analyzer that a `TextVectorizer` uses on a corpus."""

from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sktopics._words.finder import WordFinder
from sktopics._words.language_warnings import warn_of_other_languages
from sktopics._words.languages import language_codes
from sktopics._words.markup import check_texts
from sktopics._words.word import Kind
from sktopics.text._analyzer import TextAnalyzer
from sktopics.text._boilerplate import find_boilerplate


def analyzer_for(vectorizer: Any, texts: list[str]) -> TextAnalyzer:
    """Return an analyzer with the vectorizer's word lists, and with the texts' boilerplate."""
    codes = language_codes(vectorizer.language)
    kept = _sorted_or_none(vectorizer.keep_words, "keep_words")
    analyzer = TextAnalyzer(
        vectorizer.language,
        stop_words=_list_stop_words(vectorizer.stop_words, kept or [], codes),
        keep_words=kept,
        drop_frames=vectorizer.drop_boilerplate,
    )
    find_words = analyzer._finder()  # This checks the lists.
    if not find_words.reader.lacks_a_list:  # Otherwise any text would look foreign.
        warn_of_other_languages(texts, codes, TextAnalyzer(None, drop_frames=False))
    if vectorizer.drop_boilerplate:
        empty_answers = () if vectorizer.empty_answers is None else vectorizer.empty_answers
        lines = find_boilerplate(texts, empty_answers=empty_answers, language=vectorizer.language)
        analyzer.boilerplate = {
            line: n_documents
            for line, n_documents in lines.items()
            if not (kept and any(word.is_kept for word in find_words(line)))
        } or None
    return analyzer


def _sorted_or_none(words: Any, name: str) -> list[str] | None:
    return None if words is None else sorted(check_texts(words, name))


def _list_stop_words(stop_words: Any, kept: list[str], codes: tuple[str, ...]) -> list[str] | None:
    """Return the stop words, with the lemma of each.

    A heading may show "playing" for all forms of "play". Whoever lists it means them all.
    """
    if isinstance(stop_words, str) and stop_words == "english":
        return sorted(ENGLISH_STOP_WORDS - {word.lower() for word in kept})
    listed = _sorted_or_none(stop_words, "stop_words")
    if listed is None:
        return None
    find_words = WordFinder(codes)
    lemmas = set()
    for entry in listed:
        words = [word for word in find_words(entry) if word.written]
        if all(word.kind == Kind.CONTENT and not word.is_name for word in words):
            lemmas.add(" ".join(word.lemma for word in words))
    return sorted({*listed, *(lemmas - {"", *map(str.lower, kept)})})
