"""Cutting texts into sentences, telling which say nothing, and finding them in the original."""

import numpy as np
import pytest

from sktopics._words.offsets import locate_pieces
from sktopics._words.small_talk import says_nothing
from sktopics.text import TextAnalyzer, split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "The food was great,| but the wifi never worked| and the staff were rude",
        "I loved the food| but I hated the wifi",
        "Great food| but the staff were rude when we asked them",
        "Great food| but the wifi and the showers were bad",
        "I sent money but my friend never got it",
        "Great food,| slow wifi,| rude staff",
        "wifi;| food;| staff",
        "The room was small but clean",
        "We had tea, coffee and cake.",
        "I paid twice, but it still failed",
        "When we reached the lounge, the desk was empty",
        "I sent money to Spain, my friend got nothing",
        "the food was good.| the wifi was slow...| really",
        "We left.|Then came rain!| 😀 Why?",
        "It is OK.| Go.| Gate 5.| 10 people waited.",
        "Dr. Lee and Mrs. Fox ate fruit, e.g. Gala apples.| We left at 5 p.m. on foot.",
        "J. K. Rowling uses U.S. Bank.| I flew to the U.S.| The seats were hard.",
        "We were in Terminal B.| Food was good.",
        "Order no. 5 cost 3.50 approx. 2 days ago.| I said no.| They left.",
        "Write to ann.Lee@example.org or see example.com today",
        "We used Terminal 1.| Then Terminal 2.| Fine",
        '"Never again."| Staff shrugged.',
        "fast wifi|\ngood food|\r\nclean showers",
        "The lounge was really very nice and the\nshowers were always kept so very\nclean.",
        "Best regards,\nAnn Lee",
        "食物很好，|但是无线网络很慢。|员工很粗鲁！",
        "料理はおいしかった。|スタッフは親切でした。",
        "खाना अच्छा था।| वाईफाई खराब था।",
        "كان الطعام جيدا؟| الخدمة بطيئة.",
        "Еда была вкусной,| но интернет не работал.| всё.",
        "อาหารอร่อยมาก| แต่ไวไฟช้ามาก",
        "Broken \ud800 text.| More 😀😀.| End.",
    ],
)
def test_cuts_fall_where_a_reader_would_put_them(marked):
    pieces = split_sentences([marked.replace("|", "")]).texts
    assert pieces == [piece.strip() for piece in marked.split("|")]


def test_a_language_brings_its_own_rules():
    text = "Am 3. Mai war das Essen gut, aber das WLAN ging z.B. nicht."
    assert split_sentences([text], "de").texts == [text[:28], text[29:]]
    assert len(split_sentences(["Cibo molto buono ma personale scortese"], "it").texts) == 2
    assert len(split_sentences(["Grown men drink warm beer"]).texts) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Cons:\n- slow wifi\n* cold food\n• rude staff",
        "Cons:\n1. slow wifi\n2) cold food\n(c) rude staff",
        "Cons: 1) slow wifi 2) cold food 3) rude staff",
        "Cons: • slow wifi • cold food • rude staff",
    ],
)
def test_each_item_of_a_list_is_a_piece_without_its_marker(text):
    assert split_sentences([text]).texts == ["Cons:", "slow wifi", "cold food", "rude staff"]


def test_every_text_has_a_piece_and_no_word_is_lost():
    rng = np.random.default_rng(0)
    parts = ["cat", "Ship", " ", " ", ". ", "!", ", ", " but ", "\n", "Dr.", "…", "好", "😀", "; "]
    texts = ["".join(rng.choice(parts, rng.integers(30))) for _ in range(300)]
    pieces, sources = split_sentences(texts)
    for number, text in enumerate(texts):
        own = [piece for piece, source in zip(pieces, sources, strict=True) if source == number]
        assert "".join("".join(own).split()) == "".join(text.split())
        assert all(own) or own == [""]


def test_text_without_punctuation_is_cut_into_short_parts():
    pieces = split_sentences(["word " * 10_000]).texts
    assert {len(piece.split()) for piece in pieces} == {20}


@pytest.mark.parametrize(
    ("text", "is_silent"),
    [
        *((text, True) for text in ["Thanks.", "Hi Ann,", "Kind regards, Ann Lee", "OK", "", "5"]),
        *((text, True) for text in ["Can you help?", "Dear support team,", "谢谢", "Why is that?"]),
        *((text, False) for text in ["Wifi.", "Great support, thanks!", "Thanks for the refund"]),
        *((text, False) for text in ["Ask IT.", "Hi, wifi is down.", "😡", "I can't get in"]),
    ],
)
def test_small_talk(text, is_silent):
    assert says_nothing(text, ["en"]) == is_silent


def test_a_word_that_the_user_keeps_is_no_small_talk():
    assert says_nothing("Help", ["en"])
    assert not says_nothing("Help", ["en"], kept={"help"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😀 Good food.\r\n\r\nSlow wifi", ["😀 Good food.", "Slow wifi"]),
        ('<p class="p">p</p><p>Slow <b>wi</b>fi.</p>', ["p", "Slow <b>wi</b>fi."]),
        ("Nice caf&eacute;<br>&quot;Fish &amp; chips&quot;", None),
        ("<style>Cold tea.</style>Cold tea. Cold tea.", ["Cold tea.", "Cold tea."]),
        ("See https://a.b/now now. Bye", ["See https://a.b/now now.", "Bye"]),
        ("[9:05 AM] Ann: A slow desk\n[9:06 AM] Bo: Agreed", ["A slow desk", "Agreed"]),
        ("Sent from my phone\n- Seats\n- Soup", ["Seats", "Soup"]),
        ("Seen 03/01/2024 09:05 again. Fine", ["Seen 03/01/2024 09:05 again.", "Fine"]),
        ("Sent from my phone", [""]),
    ],
)
def test_pieces_are_found_in_the_text_as_it_was_written(text, expected):
    clean = TextAnalyzer(boilerplate=["Sent from my phone"]).clean(text)
    spans = list(locate_pieces(text, clean, split_sentences([clean]).texts))
    assert [text[start:end] for start, end in spans] == (expected or text.split("<br>"))
    assert spans == sorted(spans) and len(set(spans)) == len(spans)
    assert spans[0][0] >= text.find("</style>")
