import base64
import binascii
import pickle
import random
import re
import string

import numpy as np
import pytest
from icu4py.breakers import WordBreaker
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics._words.scripts import word_pattern
from sktopics.text import TextAnalyzer
from tests.inspection.planted import make_texts


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        (None, "ฟุตบอล นักกีฬา", "ฟุตบอล นักกีฬา"),
        (None, "क्रिकेट मैच", "क्रिकेट मैच"),
        (None, "The Cats", "the cats"),
        ("zh", "球队昨晚赢得比赛", "球队 昨晚 赢得 比赛"),
        ("zh", "我的猫，5G手机", "猫 5g 手机"),  # noqa: RUF001
        ("ja", "東京で野球の試合がある", "東京 野球 試合"),
        ("tr", "ev ve su", "ev su"),
        ("tr", "İSTANBUL'da İstanbul", "istanbul istanbul"),
        ("ar", "الاقتصاد إلى الإقتصاد الى", "اقتصاد اقتصاد"),
        (None, 'צה"ל', "צה\u05f4ל"),
        ("fr", "L'école d\u2019été", "école"),
        ("en,es", "The cats y los perros que", "cat perro"),
        (["es-MX"], "los gatos", "gato"),
        (
            "en",
            "The Fed met the UK and EC about AI, AIDS, 5G and CO2",
            "fed meet uk ec ai aids 5g co2",
        ),
        ("en", "The UN and the WHO asked who", "un who ask"),
        ("en", "WHO STOLE THE CATS FROM US", "steal cat"),
        ("en", "ACME CORP <ACM> SETS PAYOUT\nIt sank", "acme corp set payout sink"),
        ("en", "It is ALL a U.S. problem", "us problem"),
        ("en", "R&D in C++ and GPUs", "r&d c++ gpu"),
        ("en", "In 2004, 3.5% of the 21st", ""),
        ("en", "caf\u00e9 cafe\u0301 \uff43\uff41\uff54 soft\u00adware", "café café cat software"),
        ("en", "", ""),
        ("en", "cat\ud800 dog\0ship", "cat dog ship"),
    ],
)
def test_words(language, text, words):
    assert TextAnalyzer(language)(text) == words.split()


BYTES = random.Random(0).randbytes(450)


@pytest.mark.parametrize(
    "clutter",
    [
        '<a href="/p" rel="nofollow">',
        "<a href=/p?page=two target=_blank>",
        "<td nowrap width=50><font face=Arial, Helvetica size=2>",
        '<video controls data-own src="film.mp4" />',
        '<div style="font-family: "Times New Roman", serif; color: red">',
        '<a href=\\"/page\\"><p class=3D"MsoNormal"><o:p>',
        '<!DOCTYPE html><?xml version="1.0"?><![if gte mso]>',
        '[quote author=someone date=12][size=large][color="red"]',
        "&nbsp;",
        "&amp;nbsp;",
        "&lt;div class=&quot;post&quot;&gt;",
        "<style>p { color: red }</style><script>var x = 1</script><!-- hidden note -->",
        "[url=https://example.org/page][/url]",
        "https://t.co/Qx7bLmZr",
        "(www.example.org/news?page=two)",
        "t.co/Qx7bLmZr",
        "@handle",
        "u/someone",
        "ann.lee@example.org",
        "10.1000/journal.pone.12",
        "\n" + base64.encodebytes(BYTES).decode(),
        "\nbegin 644 photo.gif\n"
        + "".join(binascii.b2a_uu(BYTES[n : n + 45]).decode() for n in range(0, 450, 45)),
        f'<img src="data:image/png;base64,{base64.b64encode(BYTES).decode()}">',
    ],
    ids=lambda clutter: clutter[:20],
)
def test_clutter_is_no_word(clutter):
    assert TextAnalyzer()(f"cats {clutter} ships") == ["cat", "ship"]


def test_what_only_looks_like_markup_stays():
    analyze = TextAnalyzer()
    assert analyze("if price<limit and cost>budget") == ["price", "limit", "cost", "budget"]
    assert analyze("<b>S</b>hip<br>cat</p><p>dog #football") == ["ship", "cat", "dog", "football"]
    assert analyze("It sank.Crew survived") == ["sink", "crew", "survive"]


@pytest.mark.parametrize(
    "text",
    [
        "BMI<normal was common, p=0.03, in those aged>65",
        "BMI<normal was common p=0.03 in those aged>65",
        "BMI<normal p=0.03, n=40, aged>65",
        'BMI<normal was rated="high" in those aged>65',
        "if a<b and count=3 then total>9",
        "it fails when x<i but size = 3 or y>2",
        "why<?is the parcel late>again",
        "[size was too small] and [i want a refund] [code 500 on login]",
    ],
)
def test_words_between_comparisons_or_brackets_stay(text):
    assert TextAnalyzer().clean(text) == text
    escaped = text.replace("<", "&lt;").replace(">", "&gt;")
    assert TextAnalyzer().clean(f"<b>{escaped}</b>") == text


def test_character_data_is_text():
    assert TextAnalyzer()("<body><![CDATA[The ship sank]]></body>") == ["ship", "sink"]


def test_plain_words_are_those_of_icu():
    """The analyzer does not call ICU for simple ASCII."""
    rng, analyze = random.Random(0), TextAnalyzer(None)
    for _ in range(2000):
        words = ["".join(rng.choices("bcdfg", k=rng.randint(1, 5))) for _ in range(4)]
        text = "".join(word + rng.choice(' ,;!()[]"*-/=~$%') for word in words)
        assert analyze(text) == [w for w in WordBreaker(text, "en") if len(w) > 1], text


@pytest.mark.parametrize("language", ["en", None, "tr", "ar,fr,zh"])
def test_any_text_gives_words_that_do_not_depend_on_earlier_texts(language):
    rng = random.Random(1)
    pieces = [*string.printable, *"球队ฟุตक्रि’İıأ\u200d\ufeff🙂", " WHO ", " Fed ", "://", "<p>"]  # noqa: RUF001
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 60))) for _ in range(400)]
    forward, backward = TextAnalyzer(language), TextAnalyzer(language)
    words = list(map(forward, texts))
    assert words == list(map(backward, texts[::-1]))[::-1]
    terms = {term for each in words for term in each}
    assert all(any(map(str.isalpha, term)) or term.startswith("🙂") for term in terms)
    assert all(term == term.lower() for term in terms)


@pytest.mark.parametrize(
    "unit", ["<a ", "<a b=c ", "<!--", "<script>", "a.", "@", "&a", "[url=", "A ", "猫"]
)
def test_long_runs_do_not_hang(unit):
    assert TextAnalyzer(boilerplate=["Sent from my phone"])(f"ship {unit * 50_000}")[0] == "ship"


def test_stop_words_match_in_any_case_or_form_and_outrank_acronyms():
    analyze = TextAnalyzer(stop_words=["Cat", "ships", "WHO"])
    assert analyze("Cats and ships met the WHO and a ship") == ["meet", "ship"]
    assert analyze.set_params(stop_words=None)("Cats") == ["cat"]


@pytest.mark.parametrize(
    ("analyzer", "text", "message"),
    [
        (TextAnalyzer("english"), "cat", "one of .* en, "),
        (TextAnalyzer([]), "cat", "one of"),
        (TextAnalyzer(stop_words="english"), "cat", "stop_words must be a list"),
        (TextAnalyzer(boilerplate="a line"), "cat", "boilerplate must be a list"),
        (TextAnalyzer(), None, "must be a string"),
    ],
)
def test_bad_input(analyzer, text, message):
    with pytest.raises((ValueError, TypeError), match=message):
        analyzer(text)


def test_it_is_cloned_pickled_and_searched():
    analyzer = TextAnalyzer(["en", "es"], stop_words={"cat"}, boilerplate={"Good bye now": 3})
    text = "cats perros ships\nGood bye now"
    size, words = len(pickle.dumps(analyzer)), analyzer(text)
    assert words == ["perro", "ship"] and len(pickle.dumps(analyzer)) == size
    assert clone(analyzer)(text) == pickle.loads(pickle.dumps(analyzer))(text) == words
    pipeline = make_pipeline(CountVectorizer(analyzer=TextAnalyzer()), LinearSVC())
    grid = {"countvectorizer__analyzer__language": ["en", None]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(["who cat", "what cat"] * 4, [0, 1] * 4)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]


def test_a_saved_model_keeps_its_analyzer(tmp_path):
    analyzer = TextAnalyzer(["en", "zh"], stop_words=["today"], boilerplate={"Bread soup salt": 9})
    model = TopicVectorizer(S2WTMTransformer(3, max_iter=1), CountVectorizer(analyzer=analyzer))
    sktopics.save(model.fit(make_texts()[0]), tmp_path / "model.sktopics")
    loaded = sktopics.load(tmp_path / "model.sktopics")
    found = loaded.transform(["<b>Ships</b> and sails\nBread, soup, salt", "kittens"])
    np.testing.assert_array_equal(found, model.transform(["ship sail", "kitten"]))


def test_the_word_pattern_keeps_marks_and_is_otherwise_that_of_scikit_learn():
    english = "Don't e-mail x_1 at 350, 555-0199 or 1234567, a café's №5 ❤\ufe0f naïve ships"
    assert re.findall(word_pattern(2), english) == CountVectorizer().build_tokenizer()(english)
    marked = "क्रिकेट मैच நல்ல விளையாட்டு"
    assert re.findall(word_pattern(2), marked) == marked.split()
