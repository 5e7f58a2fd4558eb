"""Read a text as the model's vectorizer does, whichever kind of vectorizer that is."""

from collections.abc import Callable
from functools import cache
from typing import Any

from sktopics._estimators.counting import analyzer_of
from sktopics.text import TextAnalyzer

# Only so many characters of a text are cleaned, which bounds the time for a very long one.
_CLEANED_LENGTH = 300_000


def clean_text(vectorizer: Any, text: Any) -> str:
    """Return a text without the markup and boilerplate that the model ignores.

    If nothing else is in it, the text is returned as it is.
    """
    text = str(text)[:_CLEANED_LENGTH]
    analyzer = analyzer_of(vectorizer)
    if not isinstance(analyzer, TextAnalyzer):
        return text
    return analyzer.clean(text).strip() or text


def make_form_finder(vectorizer: Any) -> Callable[[str], set[str]]:
    """Return a function from a token to its forms: itself and its lemmas, all in lower case."""
    analyzer = analyzer_of(vectorizer)
    if isinstance(analyzer, TextAnalyzer):
        return cache(analyzer.forms_of)

    # One of scikit-learn's may take the names of files, and would try to open a token.
    reads_text = vectorizer is not None and getattr(vectorizer, "input", "content") == "content"
    analyze = vectorizer.build_analyzer() if reads_text else str.split

    @cache
    def find_forms(token: str) -> set[str]:
        return {str(form).lower() for form in (token, *analyze(token))}

    return find_forms
