"""Text as it really comes, from a file to the topics."""

import io
import json
import random
import re

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

import sktopics
from tests.cli.conftest import QUICK, shows_warnings
from tests.inspection.planted import SUBJECTS, make_texts
from tests.text.conversations import framed, with_inserts

TEXTS, LABELS = make_texts()
WORDS = {"today", *" ".join(SUBJECTS.values()).split()}
FOOTER = "Posted from <b>my</b> phone with ForumRunner & <script>friends</script>"


@pytest.fixture
def fit(run, tmp_path):
    def fit(texts, *options, **columns):
        pd.DataFrame({"text": texts, **columns}).to_csv(tmp_path / "in.csv", index=False)
        printed = run("fit", tmp_path / "in.csv", "--out", tmp_path, "--overwrite", *options)
        words = set(sktopics.load(tmp_path / "model.sktopics").model_.vocabulary_)
        return printed.err, words, pd.read_csv(tmp_path / "documents.csv")

    return fit


def heading_words(folder):
    return {word for row in pd.read_csv(folder / "topics.csv")["words"] for word in row.split(", ")}


@pytest.mark.parametrize(
    "form",
    [
        '<div class="post"><p>{}&nbsp;<a href="/p" rel="nofollow"></a></p>' + FOOTER + "</div>",
        "RT @news_desk: {} https://t.co/Qx7bLmZr &amp; \u2192",
    ],
)
def test_html_and_tweets_give_the_subjects_and_no_other_word(fit, form):
    _, words, table = fit(list(map(form.format, TEXTS)), "--topics", 3)
    assert len(words) == len(WORDS) and len(words - WORDS) <= 1  # "harbor"
    assert adjusted_rand_score(LABELS, table["topic"]) == 1


def test_chinese(fit, tmp_path):
    subjects = ["球队 比赛 教练 冠军 足球 球员", "银行 利率 股票 市场 投资 经济"]
    rng = random.Random(0)
    texts = ["的".join(rng.choices(s.split(), k=8)) + "。" for s in subjects for _ in range(30)]
    _, words, table = fit(texts, "--language", "zh", "--topics", 2)
    assert words == set(" ".join(subjects).split())
    assert adjusted_rand_score([0] * 30 + [1] * 30, table["topic"]) == 1


def test_boilerplate_is_reported_and_can_be_kept(fit, tmp_path):
    texts = [f"{text}\n{FOOTER}" for text in TEXTS] + ["No comment", "Keine Angabe"] * 5
    said, words, table = fit(texts, "--empty-answer", "keine angabe", "--max-texts", 0, *QUICK)
    assert re.search(r"Left out 3 .*\n +90  'Posted from my phone", said)
    assert table["topic"][90:].isna().all() and not words & {"phone", "comment", "angabe"}
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("ForumRunner &amp;") == page.count("ForumRunner") == 1
    said, words, _ = fit(texts, "--keep-boilerplate", *QUICK)
    assert "repeated line" not in said and words >= {"phone", "no comment", "angabe"}


@shows_warnings
def test_a_second_language(fit, tmp_path):
    texts = TEXTS + ["El barco que sale para los puertos con las velas"] * 22
    said, _, _ = fit(texts, "--topics", 4)
    assert re.search("warning: About 20% .* --language en,es", said)
    assert "que" in heading_words(tmp_path)
    said, _, _ = fit(texts, "--language", "en,es", "--topics", 4)
    assert "warning" not in said and "barco" in heading_words(tmp_path)
    assert not heading_words(tmp_path) & {"que", "los", "para"}


def test_books_get_the_mix_of_their_passages(fit, run, tmp_path):
    books = ["\n\n".join(part) for part in (TEXTS[:30], TEXTS[30:75], TEXTS[75:], [])]
    said, _, table = fit(books, "--passage-words", 15, "--topics", 3)
    assert "91 passages" in said and table["topic"].isna().tolist() == [False] * 3 + [True]
    assert table["n_words"].tolist() == [450, 675, 225, 0]
    shares = table.filter(like="topic_").to_numpy()[:3, table["topic"][:3].astype(int)]
    assert_allclose(shares, [[1, 0, 0], [0, 2 / 3, 1 / 3], [0, 0, 1]], atol=0.15)
    assert "is a passage of one of 4" in (tmp_path / "report.html").read_text("utf-8")
    labelled = run("transform", tmp_path, tmp_path / "in.csv", "--chunk-size", 3).out
    run("edit", tmp_path, tmp_path / "in.csv", "--out", tmp_path / "edited")
    for again in (io.StringIO(labelled), tmp_path / "edited" / "documents.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(again), table, atol=1e-5)


def test_the_passages_of_one_text_count_once_in_an_interval(fit, tmp_path):
    books = ["\n\n".join(TEXTS[start : start + 15]) for start in range(0, 90, 15)]
    fit(
        books, "--passage-words", 15, "--topics", 3, "--group-column", "shelf", shelf=list("aaaaab")
    )
    page = (tmp_path / "report.html").read_text("utf-8")
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    # Each topic has two books of six. As 30 independent passages of 90, it would be 24% to 44%.
    for topic in data["topics"]:
        low, high = topic["interval"]
        assert low < 0.12 and high > 0.65
    assert [lows[1] for lows in data["groups"]["low"]] == [None] * 3


def test_skipped_rows_are_counted(run, tmp_path):
    (tmp_path / "in.csv").write_text("Survey\nid,text\n1,cat dog\n\nid,text\n# note\n2,ship\n")
    said = run("fit", tmp_path / "in.csv", "--out", tmp_path, *QUICK).err
    assert "Read 2 documents" in said and "Skipped 4 row(s)" in said


@shows_warnings
@pytest.mark.parametrize("odd", ["0001-01-01", "9999-12-31", "1066-10-14", "2500-01-01"])
def test_a_date_far_from_the_others(fit, odd):
    days = [odd, *pd.date_range("2024-01-01", periods=89).strftime("%Y-%m-%d")]
    said, _, table = fit(TEXTS, "--date-column", "day", *QUICK, day=days)
    is_missing = odd[:4] in ("0001", "9999")
    assert ("counts as missing" in said) == is_missing
    assert table["date"].fillna("").tolist() == [odd * (not is_missing), *days[1:]]


def test_the_commonest_complaint_gets_a_topic_and_is_quoted(fit, tmp_path):
    rng = random.Random(0)
    complaints = [
        f"{rng.choice(['Hi', 'Hello', 'Dear'])} {name},\nThe parcel never arrived\nThanks"
        for name in ["Ann", "Bob", "Chen", "Dara", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jo"] * 3
    ]
    _, words, table = fit(TEXTS + complaints, "--topics", 4)
    assert words >= {"parcel", "never arrived"}
    assert adjusted_rand_score([*LABELS, *[9] * 30], table["topic"]) == 1
    assert '"parcel"," ","never arrived"' in (tmp_path / "report.html").read_text("utf-8")


def test_lists_of_words_and_phrases_and_what_was_left_out(fit, tmp_path):
    (tmp_path / "stop.txt").write_text("customer service\nVan; car\n")
    (tmp_path / "keep.txt").write_text("\ufeffThe\r\n\r\nwith\r\n", "utf-8")
    texts = framed("[9:05] {who}: Um, {said} customer service") + ["customer", "service"] * 2
    lists = ["--stop-words", tmp_path / "stop.txt", "--keep-words", tmp_path / "keep.txt"]
    said, words, _ = fit([*texts, "Um, and", "Zebedee"], *lists, "--topics", 3)
    assert {"the", "with", "customer", "service"} <= words and not words & {"van", "car", "and"}
    assert "ticket markup in 150 document(s)" in said and "2 document(s) have none" in said
    page = (tmp_path / "report.html").read_text("utf-8")
    for text in (said, re.sub("<.*?>", "", page)):
        assert re.search(r"3 .*your own stop words: customer service, (van, car|car, van)", text)
        assert "fillers of speech: um" in text and re.search("1 .*in too few documents\n", text)
    assert "2 of the 156 documents have no word that counts" in page


def test_a_seed_may_be_a_phrase(fit, tmp_path):
    texts = with_inserts(["white paint for the house", "fee", "White House|White House|veto"])
    fit(texts, "--seed-words", "white  house, veto", "--topics", 3)
    assert "white house" in pd.read_csv(tmp_path / "topics.csv")["words"][0].split(", ")
