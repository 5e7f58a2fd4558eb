"""Text files in which a line is not a document: wrapped text, mailboxes and subtitles."""

import gzip
import mailbox
import random
import textwrap
from email.message import EmailMessage

import pandas as pd
import pytest

from sktopics.datasets import read_documents

WORDS = ["the", "parcel", "came", "late", "and", "nobody", "answered", "our", "letters", "today"]


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_documents(tmp_path / name, **options)

    return read


def prose(rng, has_sentences=True):
    sentences = [" ".join(rng.choices(WORDS, k=rng.randint(8, 14))) for _ in range(4)]
    return " ".join(f"{text.capitalize()}." if has_sentences else text for text in sentences)


def unwrapped(documents):
    return [" ".join(text.split()) for text in documents.texts]


@pytest.mark.parametrize("gap", ["\n\n", "\n\n\n", "\n-----\n", "\r\n \r\n"])
@pytest.mark.parametrize("has_sentences", [True, False])
@pytest.mark.parametrize("width", [40, 72, 100])
def test_wrapped_records_are_read_whole(read, width, has_sentences, gap):
    rng = random.Random(width)
    texts = [prose(rng, has_sentences) for _ in range(12)]
    assert unwrapped(read(gap.join(textwrap.fill(text, width) for text in texts))) == texts


def test_where_wrapped_documents_end_is_asked_if_it_is_unclear(read):
    rng = random.Random(0)
    paragraphs = [textwrap.fill(prose(rng)) for _ in range(6)]
    content = "\n\n\n".join("\n\n".join(paragraphs[n : n + 2]) for n in (0, 2, 4))
    for unclear in (content, "\n".join(paragraphs)):
        with pytest.raises(ValueError, match=r"wrapped text.*paragraphs.*sections"):
            read(unclear)
    assert read(content, file_format="paragraphs").texts == paragraphs
    assert read(content, file_format="sections").texts == content.split("\n\n\n")


def test_pubmeds_abstracts_are_one_document_each(read):
    records = [f"{n}. J Stud. 2021;3:11.\n\nA title.\n\nA finding.\n\nPMID: 9{n}" for n in (1, 2)]
    assert read("\n\n\n".join(records) + "\n").texts == records


def test_random_files_of_one_document_a_line_stay_so(read):
    for seed in range(100):
        rng = random.Random(seed)
        least = rng.randint(3, 15)
        most = least + rng.choice([0, 2, 10])
        lines = [" ".join(rng.choices(WORDS, k=rng.randint(least, most))) for _ in range(40)]
        style = rng.choice([str, str.capitalize, "{}.".format, lambda line: line[:60].strip()])
        lines = [style(line) for line in lines]
        ends = rng.choice([["\n"], ["\n\n"], ["\n"] * 9 + ["\n\n"]])
        assert read("".join(line + rng.choice(ends) for line in lines)).texts == lines, seed


@pytest.mark.parametrize("name", ["mail.mbox", "Inbox", "mail.txt", "mail.mbox.gz"])
def test_a_mailbox_gives_each_messages_body(read, tmp_path, name):
    bodies = ["The café was shut.\n\nFrom now on I stay home.", "Größe stimmt nicht", "Late"]
    box = mailbox.mbox(tmp_path / "written")
    for body, charset, transfer in zip(
        bodies, ["utf-8", "latin-1", "utf-8"], ["quoted-printable", "8bit", "base64"], strict=True
    ):
        message = EmailMessage()
        message["From"] = "Ann <ann@example.com>"
        message["Subject"] = "Café"
        message["Date"] = "Mon, 15 Jan 2024 09:05:00 -0500"
        message.set_content(body, charset=charset, cte=transfer)
        message.add_alternative("<p>the same</p>", subtype="html")
        message.add_attachment("not the text", filename="log.txt")
        box.add(message)
    box.close()
    content = (tmp_path / "written").read_bytes()
    content = gzip.compress(content) if name.endswith(".gz") else content
    documents = read(content, name, group_column="subject", date_column="date")
    assert (documents.texts, documents.groups) == (bodies, ["Café"] * 3)
    assert (documents.dates == pd.Timestamp("2024-01-15 14:05")).all()


def test_mail_in_another_form_is_named(read):
    with pytest.raises(ValueError, match=r"holds e-mail.*as mbox or as a table"):
        read("From:\tAnn\nSent:\tMonday\nSubject:\tLate\n\nIt came late.\n")
    with pytest.raises(ValueError, match="not a mailbox"):
        read("It came late.\n", "file.mbox")
    assert len(read("From the start it was late\nNote: it broke\n")) == 2


WEBVTT = """WEBVTT - a call
Kind: captions

NOTE not spoken

intro
00:01.000 --> 00:04.000 align:start
<v Ann Lee>It came <i>late</i>
&amp; broken</v>

00:00:04.000 --> 00:00:06.000
Sorry
"""
SUBRIP = """1
00:00:01,000 --> 00:00:04,000
It came <i>late</i>
& broken
2
00:00:04,000 --> 00:00:06,000
{\\an8}Sorry
"""


@pytest.mark.parametrize(
    ("content", "name"), [(WEBVTT, "a.vtt"), (WEBVTT, "a.txt"), (SUBRIP, "a.srt"), (SUBRIP, "a")]
)
def test_subtitles_give_each_cues_words(read, content, name):
    documents = read(content, name, group_column="speaker")
    assert documents.texts == ["It came late\n& broken", "Sorry"]
    assert documents.groups == ["Ann Lee" if content is WEBVTT else None, None]


def test_json_lines_in_a_text_file(read):
    assert read('{"text": "late"}\n{"text": "broken"}\n').texts == ["late", "broken"]
