import copy
import pickle
import random

import pandas as pd
import pytest
from sklearn.base import clone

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
        "{text}. (C) 2{n:03} Harbour B.V. on behalf of the authors.",
        "{text}\n\nSent from my iPhone",
        "{text}. Sent from my iPhone",
        "Dear team,\n{text}\nKind regards,\nAnn",
        "{text}\n-- \nI work for Harbour Press but write alone",
        "{text}\nWrite to ann@example.org, my account is 31926819",
        "{text}\nThe views above are my own",
        "Please describe your problem in detail:\n{text}",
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
        ["(too expensive)", "[not working]"] * 9,
        [f"The app crashes when it starts up\n{text}" for text in TEXTS[:90]],
        [f"Cannot Log In To The Account\n{text}" for text in TEXTS[:90]],
        [f"{text}\nSubject: the app crashes at once" for text in TEXTS[:90]],
        [f"{text}\nI cannot log in to my account" for text in TEXTS[:90]],
        [f"{text}. My card was declined again." for text in TEXTS[:90]],
        [
            *(f"{text}\nThe app crashes at once" for text in TEXTS[:60]),
            *["Hello Sam,\nThe app crashes at once"] * 30,
        ],
    ],
    ids=lambda others: others[0][-30:],
)
def test_what_people_said_is_no_boilerplate(others):
    assert find_boilerplate(TEXTS + others) == {}


FIRST_NAMES = ["Ann", "Bob", "Chen", "Dara", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jo", "Kemal"]
LAST_NAMES = ["Lee", "Stone", "Novak", "Diaz", "Okafor", "Weiss", "Rossi", "Berg", "Kaya"]
GREETINGS = [
    "Hi,",
    "Hello {name}",
    "Dear {name},",
    "Good morning support team,",
    "Hi there, this is {name}.",
    "Dear Sir or Madam,\n\nI hope this email finds you well.",
    "Hello, my name is {name} and I am a customer of yours.",
    "Sehr geehrte Damen und Herren,",
    "Hello, this is {name} writing about order {n}",
    "Ticket {n} opened by {name}",
]
SIGN_OFFS = [
    "",
    "Thanks",
    "Thanks in advance, {name}",
    "Kind regards,\n{name}",
    "Please help as soon as possible.\n{name}",
    "{name}\nSenior Buyer, {name} Ltd\nTel. +44 20 7946 0{n}\nuser{n}@example.org",
    "Cheers\n{name}\n\nSent from my iPhone",
    "Best wishes\n{name}\n" + FOOTER,
]
COMPLAINTS = [
    "I cannot log in to my account",
    "Too expensive",
    "The parcel never arrived",
    "The app crashes every time that the camera is opened after the update",
    "Das Passwort wird nicht angenommen",
    "快递一直没有送到家里",
]


def letter(rng, message, greetings, sign_offs, gap):
    name = f"{rng.choice(FIRST_NAMES)} {rng.choice(LAST_NAMES)}"
    form = gap.join([rng.choice(greetings), message, rng.choice(sign_offs)])
    return form.format(name=rng.choice([name, name.lower()]), n=rng.randrange(100, 999))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("complaint", COMPLAINTS)
def test_the_commonest_complaint_stays_whatever_surrounds_it(complaint, seed):
    rng = random.Random(seed)
    greetings = rng.sample(GREETINGS, rng.choice([1, 3, len(GREETINGS)]))
    sign_offs = rng.sample(SIGN_OFFS, rng.choice([1, 3, len(SIGN_OFFS)]))
    gap = rng.choice(["\n", "\r\n\r\n", "<br>", ". "])
    texts = [letter(rng, complaint, greetings, sign_offs, gap) for _ in range(60)]
    others = [letter(rng, text, greetings, sign_offs, gap) for text in TEXTS]
    found = find_boilerplate(texts + rng.choice([TEXTS, others]))
    assert not any(complaint in line for line in found)
    clean = TextAnalyzer(boilerplate=found).clean
    assert all(complaint in clean(text) for text in texts)


def test_a_bare_greeting_goes_even_from_above_a_single_complaint():
    texts = [*TEXTS, *["Hi team,\nToo expensive\nThanks"] * 20, *["Hello, not good\nat all"] * 20]
    found = find_boilerplate(texts)
    assert found == {"Hi team,": 20, "Thanks": 20}
    assert TextAnalyzer(boilerplate=found)(texts[len(TEXTS)]) == ["expensive"]
    assert find_boilerplate([*TEXTS, *["Thank you"] * 20]) == {}


def test_stock_phrases_are_not_many_different_messages():
    kinds = ["problem", "complaint", "request", "query", "worry", "fault", "remark", "concern"]
    texts = [f"Here is a small {kind}\nThe app crashes at once" for kind in kinds] * 10
    assert find_boilerplate(TEXTS + texts) == {}


@pytest.mark.parametrize("complaint", COMPLAINTS)
def test_a_footer_goes_from_below_a_common_complaint(complaint):
    texts = [
        f"Hello,\n{text}\nSent from my iPhone\n{FOOTER}" for text in [*TEXTS, *[complaint] * 99]
    ]
    found = find_boilerplate(texts)
    assert found == dict.fromkeys(["Hello,", "Sent from my iPhone", FOOTER], len(texts))
    clean = TextAnalyzer(boilerplate=found).clean
    assert clean(texts[-1]) == complaint
    assert clean(f"Hello,\nExpensive\n{FOOTER}") == "Expensive"
    assert clean("Hello,") == "Hello,"


@pytest.mark.parametrize(
    "through",
    [lambda analyzer: analyzer, clone, copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))],
    ids=["as made", "clone", "deepcopy", "pickle"],
)
def test_a_found_line_stays_where_it_is_all_that_a_text_says(through):
    line = "The app crashes at once"
    found = find_boilerplate([f"{text}\n{line}" for text in TEXTS] + ["No comment"])
    clean = through(TextAnalyzer(boilerplate=list(found))).clean
    for form in ("{}", "Hi Ann,\n{}\nThanks,\nBob Stone", "Hello. {}.", "{}\n{}"):
        assert clean(form.replace("{}", line)) == form.replace("{}", line)
    for own in ("Too expensive", "Expensive", "It is not ok", "Thanks!"):
        assert clean(f"{own}\n{line}") == own
    assert clean(f"{line}\nThe soup was cold") == "The soup was cold"
    assert clean(f"No comment\n{line}") == ""


def test_a_line_that_the_user_lists_always_goes():
    assert TextAnalyzer(boilerplate=[FOOTER])(FOOTER) == []


@pytest.mark.parametrize(
    "text",
    [
        "We could (a) wait or (c) 5000 units go to the depot next week",
        "We could (a) wait or (c) 2000 units go to the depot next week",
        "Choose (a) 2017 Ford Focus. (b) 2018 Kia Rio. (c) 2019 Honda Civic",
        "The chapel dates from (c) 1950",
        "See section 4 (c) 2019 Finance Act",
        "Your page still says © 2019 and the checkout is broken",
        "It says Copyright (c) 2019 Harbour Press. Nothing else loads.",
    ],
)
def test_what_only_looks_like_a_notice_of_copyright_stays(text):
    assert find_boilerplate([*TEXTS, text]) == {}


def test_empty_answers_count_only_when_whole():
    answers = ["No comment", "NO COMMENT.", "Not applicable", *["[No abstract available]"] * 3]
    texts = [*TEXTS, *answers, "Keine Angabe", "No comment on the ships"]
    found = find_boilerplate(pd.Series(texts))
    assert found == {"[No abstract available]": 3, "No comment": 2, "Not applicable": 1}
    assert list(found.values()) == [3, 2, 1]
    analyze = TextAnalyzer(boilerplate=find_boilerplate(texts, empty_answers=["keine angabe"]))
    assert list(map(analyze, texts[-8:])) == [[]] * 7 + [["no comment", "ship"]]


def test_an_empty_answer_among_joined_columns():
    assert find_boilerplate([f"{text}\nN/A" for text in TEXTS[:3]] + TEXTS[3:]) == {"N/A": 3}


def test_a_question_that_every_document_holds_is_a_forms():
    question = "What went wrong with the order?"
    assert find_boilerplate([f"{question}\n{text}" for text in TEXTS]) == {question: len(TEXTS)}


def test_a_name_may_follow_a_footer():
    names = [f"{first} {last}" for first in FIRST_NAMES for last in LAST_NAMES]
    texts = [f"{text}\n{FOOTER}\n{name}" for text, name in zip(TEXTS[:6], names, strict=False)]
    assert find_boilerplate(texts + TEXTS[6:]) == {FOOTER: 6}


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
