"""The frame of a conversation is left out, and what only looks like one stays."""

import pickle
import random

import pytest

from sktopics.text import TextAnalyzer, TextVectorizer, find_boilerplate

from .conversations import LABELS, WORDS, framed, message

BY_SHAPE = [
    "{day:02}/01/2024, {hour:02}:05 - {who}: {said}",
    "1/{day}/24, {hour}:05\u202f{half} - {who}: {said}\n"
    "1/{day}/24, 9:06 AM - {other}: <Media omitted>",
    "[{day}.01.24, {hour}:05:12] {who}: {said}",
    "[{hour}:05 {half}] {who}: {said}",
    "{said} ({weekday}, {month} {day}, 2024 at {hour}:05 {half} EST)",
    "{said}\n\n-----Original Message-----\nFrom: {who}\nSent: {weekday}, {month} {day}, 2024 "
    "{hour}:05 {half}\nTo: {other}\nSubject: RE: {word}\n\n{more}",
    "{said}\n\n-----Ursprüngliche Nachricht-----\nVon: {who}\nGesendet: Montag, 8. Januar 2024 "
    "09:05\nAn: {other}\nBetreff: AW: {word}\n\n{more}",
    "{said}\n> *From:* {who}\n> *Date:* {month} {day}\n> *Subject:* Fwd: {word}\n> {more}",
    "{said}\n\nOn {weekday}, {month} {day}, 2024 at {hour}:05 {half} "
    "{who} <a@b.org> wrote:\n> {more}",
    "{said}\n\nOn {weekday}, {month} {day}, 2024 at {hour}:05 {half} "
    "{who} <\na@b.org> wrote:\n> {more}",
    "h2. {said} {{noformat}}{word}{{noformat}} {{code:java}}{word}{{code}} [~mquill] !shot.png!",
    "{said} !Screen Shot 3.png|thumbnail!",
    "{{color:red}}{said}{{color}}\n```python\n{word}\n```",
]
BY_RECURRENCE = [
    "{who}: {filler} {said}",
    "{who} (00:{day:02}): {said}",
    "{hour:02}:05:12 {who}: {said}",
    "{who}  {hour}:05 {half}\n{said}",
    "**{who}:** {said}",
    "Agent: {said}\nCustomer: {more}",
    "Speaker {hour}: {said}. Interviewer: {more}",
    "{who}: {said}\n{other}: [image omitted]",
]


@pytest.mark.parametrize("form", BY_SHAPE)
def test_frames_that_their_shape_gives_away(form):
    texts = framed(form)
    assert {term for text in texts for term in TextAnalyzer()(text)} == WORDS
    assert {term for text in texts for term in TextAnalyzer(drop_frames=False)(text)} > WORDS
    assert TextVectorizer().fit(texts).n_framed_documents_ == len(texts)


@pytest.mark.parametrize("form", BY_SHAPE + BY_RECURRENCE)
def test_a_vectorizer_counts_only_the_subjects(form):
    texts = framed(form)
    vectorizer = TextVectorizer().fit(texts)
    assert set(vectorizer.vocabulary_) == WORDS
    assert set(TextVectorizer(drop_boilerplate=False).fit(texts).vocabulary_) > WORDS

    saved = pickle.dumps(vectorizer)
    assert b"quill" not in saved.lower()
    assert (pickle.loads(saved).transform(texts) != vectorizer.transform(texts)).nnz == 0


@pytest.mark.parametrize(
    "text",
    [
        "From: London\nTo: Paris\nDate: Monday",
        "I called on Monday at 9:05 pm",
        "10:30 flight: delayed",
        "2024 was when my bank wrote to me",
        "My bank wrote:",
        "Help!The app crashed see shot.png and refund me!",
        "Help!The app lost my photo.jpg!",
        "The {name} field is empty! See file.png!",
    ],
)
def test_what_only_looks_like_a_frame_stays(text):
    assert TextAnalyzer().clean(text) == text


@pytest.mark.parametrize(
    "labels", [("Food", "Computers", "Parking"), ("Sodexo", "Dell", "Parkwell Group")]
)
def test_a_label_that_names_the_subject_stays(labels):
    rng = random.Random(0)
    assert find_boilerplate([f"{labels[n]}: {message(rng, n)}" for n in LABELS]) == {}


@pytest.mark.parametrize(
    ("language", "aspects", "verdicts"),
    [
        ("en", ["Food", "Wifi", "Staff"], ["it was really good", "far too slow", "not up to much"]),
        ("de", ["Essen", "Zimmer", "Preis"], ["war wirklich gut", "ist viel zu teuer"]),
    ],
)
def test_aspects_stay_although_they_tell_nothing_of_the_verdict(language, aspects, verdicts):
    rng = random.Random(0)
    texts = [f"{rng.choice(aspects)}: {rng.choice(verdicts)}" for _ in LABELS]
    assert TextVectorizer(language).fit(texts).vocabulary_.keys() >= set(map(str.lower, aspects))


def test_people_who_take_turns_go_even_if_each_has_a_subject():
    rng = random.Random(0)
    names = ["Mara Quill", "INES", "Oskar"]
    texts = [f"{names[n]}: {message(rng, n)}\n{names[n]}: {message(rng, n)}" for n in LABELS]
    assert find_boilerplate(texts) == {"Mara Quill:": 50, "INES:": 50, "Oskar:": 50}


def test_a_speaker_among_the_words_to_keep_stays():
    vectorizer = TextVectorizer(keep_words=["Rose"]).fit(framed("{who}: {said}"))
    assert set(vectorizer.vocabulary_) == WORDS | {"rose"}


def test_a_common_line_about_a_word_of_a_stop_list_is_no_boilerplate():
    texts = framed("{said}\nand what about the bill and the interest\n{more}\n{said}\n{more}")
    texts += framed("{said}")
    assert find_boilerplate(texts) == {}
