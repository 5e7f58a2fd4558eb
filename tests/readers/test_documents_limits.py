"""Each file here is misread, or refused for no reason, without one of the readers' thresholds."""

import textwrap

import pytest

from sktopics.datasets import read_documents

LATE = "the parcel came very late"
STORY = "The parcel came late and nobody answered our letters until we wrote to them again."
PARAGRAPH = " ".join([STORY] * 3)


@pytest.fixture
def read(tmp_path):
    def read(lines, name="file.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return [" ".join(text.split()) for text in read_documents(tmp_path / name).texts]

    return read


@pytest.mark.parametrize(
    ("lines", "texts"),
    [
        (
            ["age,n,answer", "unknown,many,Why is it slow?", f"31,4,{LATE}"],
            ["Why is it slow?", LATE],
        ),
        (
            ["site,subject", "the shop by the station,comment", *[f"north,{LATE}"] * 3],
            ["comment", *[LATE] * 3],
        ),
        (["title,story", f"A late parcel,{STORY}"], [STORY]),
    ],
    ids=["too few rows to show a second header", "prose beside a usual name", "a short title"],
)
def test_tables_that_are_clear(read, lines, texts):
    assert read(lines) == texts


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Reply never came after three whole weeks", LATE, LATE], "no header"),
        (
            ["site,subject", "north,late", "south,slow", "east,text", f"west,{LATE}"],
            "or a document",
        ),
        (["answers", "price,delivery", f"nice,{LATE}"], "or a document"),
        (["description,story", f"{LATE},{STORY}"], "'description', 'story'"),
    ],
)
def test_tables_that_could_lose_documents(read, lines, message):
    with pytest.raises(ValueError, match=message):
        read(lines)


def test_a_long_link_does_not_hide_wrapping(read):
    link = "https://example.com/" + "a" * 150
    texts = [f"{STORY} {link} {STORY}", *[PARAGRAPH] * 10]
    wrapped = [textwrap.fill(text, break_long_words=False) + "\n" for text in texts]
    assert read(wrapped, "file.txt") == texts


def test_single_lines_among_short_wrapped_texts_are_documents(read):
    texts = [STORY, "It was late."] * 5
    assert read([textwrap.fill(text) + "\n" for text in texts], "file.txt") == texts


@pytest.mark.parametrize(
    "lines",
    [[f"{LATE} and nobody answered"] * 20 + [f"{LATE}."], [f"re: {PARAGRAPH}"[:199]] * 20],
    ids=["hardly any sentences", "excerpts wider than any page"],
)
def test_documents_of_one_length_are_not_wrapped(read, lines):
    assert read(lines, "file.txt") == [line.strip() for line in lines]
