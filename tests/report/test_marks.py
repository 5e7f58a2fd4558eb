"""A topic's terms are marked in an excerpt, in any of their forms."""

import pytest

from sktopics.report._marks import Marker
from sktopics.text import TextAnalyzer


@pytest.mark.parametrize(
    ("terms", "text", "marked"),
    [
        (["top up"], "I topped up, a Top-Up. The top. Up there", ["topped up", "Top-Up"]),
        (["credit card", "fee"], "Credit cards: fees on a card", ["Credit cards", "fees"]),
        (["not working"], "It doesn\u2019t really work. It works", ["doesn\u2019t really work"]),
        (["not very good"], "Not good, never very good", ["Not good", "never very good"]),
        (["playing"], "He played, and she plays", ["played", "plays"]),
        (["wifi", "check-in"], "Wi-Fi at check-in and check-out", ["Wi-Fi", "check-in"]),
        (["soup"], "cold soup-rude staff", ["soup-rude"]),
        (["👎", "❤"], "late👎🏽 ❤\ufe0f", ["👎🏽", "❤\ufe0f"]),
        ([], "soup", []),
    ],
)
def test_marks(terms, text, marked):
    marks = Marker(terms, TextAnalyzer().forms_of)(text)
    assert [mark.text for mark in marks] == marked
    assert [text[mark.start : mark.end] for mark in marks] == marked
