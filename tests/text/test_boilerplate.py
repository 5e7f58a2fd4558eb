import pandas as pd
import pytest

from sktopics.text import TextAnalyzer, find_boilerplate
from tests.inspection.planted import make_texts

TEXTS = make_texts(100)[0]
FOOTER = "This message is confidential and meant for its addressee alone"


@pytest.mark.parametrize(
    "form",
    [
        "{text}\n\n{footer}",
        "{text}\r\n{footer}\r\n",
        "{footer}\n{text}",
        "<p>{text}</p><div class='sig'><i>{footer}</i></div>",
        "{text}. {footer}.",
        "{text}\n{footer}, {n} May 2024",
        "{text}\n--\nAnn Lee\nHarbour Office\nNorth Quay",
        "{text}. © 2{n:03} Harbour Press Ltd. All rights reserved.",
    ],
)
def test_a_footer_is_found_and_leaves_the_documents_own_words(form):
    texts = [form.format(text=t, footer=FOOTER, n=n) for n, t in enumerate(TEXTS[:60])] + TEXTS[60:]
    found = find_boilerplate(texts)
    assert set(found.values()) == {60}
    assert list(map(TextAnalyzer(boilerplate=found), texts)) == list(map(TextAnalyzer(), TEXTS))


def test_a_footer_without_spaces():
    footer = "本文版权归作者所有，未经许可不得转载"  # noqa: RUF001
    texts = [f"{text}\n{footer}" for text in TEXTS[:20]]
    assert find_boilerplate(texts + TEXTS[20:]) == {footer: 20}


@pytest.mark.parametrize(
    "others",
    [
        ["too expensive"] * 90,
        [f"{text}\nToo expensive" for text in TEXTS[:90]],
        [f"{FOOTER}\n{TEXTS[0]}"] * 90,
        [f"{text}\n> {FOOTER}" for text in TEXTS[:90]],
        [f"{text}\nSales rose to {n} mln from {n - 1} mln" for n, text in enumerate(TEXTS)],
        ["[A translated title about ships]"],
    ],
    ids=["short answer", "joined answer", "copies", "quoted", "figures", "one bracket"],
)
def test_what_people_said_is_no_boilerplate(others):
    assert find_boilerplate(TEXTS + others) == {}


def test_empty_answers_count_only_when_whole():
    answers = ["No comment", "NO COMMENT.", "Not applicable", *["[No abstract available]"] * 3]
    texts = [*TEXTS, *answers, "Keine Angabe", "No comment on the ships"]
    found = find_boilerplate(pd.Series(texts))
    assert found == {"[No abstract available]": 3, "No comment": 2, "Not applicable": 1}
    assert list(found.values()) == [3, 2, 1]
    analyze = TextAnalyzer(boilerplate=find_boilerplate(texts, empty_answers=["keine angabe"]))
    assert list(map(analyze, texts[-8:])) == [[]] * 7 + [["comment", "ship"]]


def test_min_documents():
    texts = [f"{text}\n{FOOTER}" for text in TEXTS[:3]] + TEXTS[3:]
    assert find_boilerplate(texts) == find_boilerplate([]) == {}
    assert find_boilerplate(texts, min_documents=3) == {FOOTER: 3}


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, "list of strings"),
        (pd.DataFrame({"text": TEXTS}), {}, "one column"),
        (["cat", None], {}, "Item 1 of texts"),
        (TEXTS, {"min_documents": 1}, "min_documents"),
        (TEXTS, {"empty_answers": "none"}, "empty_answers"),
    ],
)
def test_bad_input(texts, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        find_boilerplate(texts, **options)
