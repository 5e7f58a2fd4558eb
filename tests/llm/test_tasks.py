import json

import numpy as np
import pytest
from sklearn.decomposition import NMF
from sklearn.exceptions import NotFittedError

from sktopics.datasets import make_topics
from sktopics.llm import (
    CachedJudge,
    OpenAIJudge,
    TransformersJudge,
    find_intruders,
    name_topics,
    rate_topics,
)
from sktopics.llm._parsing import parse_choice, parse_name, parse_rating

TOPICS = [[f"{letter}{i}" for i in range(60)] for letter in "abc"]
QUIET = {"progress": False}


def shown(prompt):
    return prompt.rpartition("Words: ")[2].split(", ")


def odd_letter(prompt):
    words = shown(prompt)
    return min(words, key=lambda word: sum(other[0] == word[0] for other in words))


def never(prompt):
    raise AssertionError("The judge was asked.")


def test_ratings_follow_their_topics_and_words_are_shuffled():
    table = rate_topics(TOPICS, lambda p: str(" abc".index(shown(p)[0][0])), **QUIET)
    assert table["rating"].tolist() == [1] * 3 + [2] * 3 + [3] * 3
    assert all(sorted(row.words) == TOPICS[row.topic][:10] for row in table.itertuples())
    assert len(set(map(tuple, table["words"]))) == 9


def test_a_knowing_judge_finds_every_intruder_and_a_blind_one_a_sixth():
    assert find_intruders(TOPICS, odd_letter, **QUIET)["correct"].tolist() == [1] * 9
    for place in (0, -1):
        blind = find_intruders(TOPICS, lambda p, i=place: shown(p)[i], n_series=200, **QUIET)
        assert blind["correct"].mean() == pytest.approx(1 / 6, abs=0.05)


def test_an_intruder_is_high_elsewhere_and_outside_the_top_fifty():
    first = [*TOPICS[0][:42], *TOPICS[1][:10]]  # b8 and b9 have ranks 51 and 52
    table = find_intruders([first, TOPICS[1]], odd_letter, n_series=30, **QUIET).query("topic == 0")
    assert set(table["intruder"]) == {"b8", "b9"}
    assert all(set(row.words) == {*first[:5], row.intruder} for row in table.itertuples())


def test_a_model_serves_as_its_words():
    corpus = make_topics(200, 300, 3, random_state=0)
    model = NMF(3, init="nndsvda", tol=0.01, random_state=0).fit(corpus.counts)
    owner = dict(zip(corpus.vocabulary, corpus.components.argmax(axis=0), strict=True))

    def judge(prompt):
        owners = [owner[word] for word in shown(prompt)]
        return shown(prompt)[np.argmin([owners.count(k) for k in owners])]

    table = find_intruders(model, judge, vocabulary=corpus.vocabulary, **QUIET)
    assert table["correct"].tolist() == [1] * 9


def test_unparsed_answers_are_counted_and_never_scored():
    replies = iter(["a0", "zebra", None])
    with pytest.warns(UserWarning, match="2 of 3 answers.*'zebra'"):
        table = find_intruders(TOPICS, lambda p: next(replies), n_series=1, **QUIET)
    assert table["parsed"].tolist() == [True, False, False]
    assert table["correct"].isna().tolist() == [False, True, True]
    replies = iter(["Letters", "Sorry, no.", ""])
    with pytest.warns(UserWarning, match="2 of 3 answers"):
        table = name_topics(TOPICS, lambda p: next(replies), **QUIET)
    assert table["name"].tolist() == ["Letters", None, None]
    assert table["label"].tolist() == ["Letters", "b0, b1, b2", "c0, c1, c2"]


RATINGS = {
    3: ["3", " 3.\n", "**3**", "3 (very related)", "Very related", "3/3", "3\n\nAll 10 are pets."],
    2: ["Rating: 2", "**Rating:** 2", "I would rate these words a 2 out of 3.", "2.0"],
    1: ["not very related", '"1" = not very related', "<think>3 or 2?</think>\n1"],
    None: [
        *["", "0", "4", "10", "-1", "2.5", "1-2", "1 or 2", "2/5", "2?", "1\n2\n3", "not 3", "3…"],
        *["1 (very related)", "2 of these are unknown to me", "<think>\n3", "On a scale of 1 to 3"],
    ],
}
CHOICES = {
    "tax": ["tax", "Tax.", '"tax"', "The intruder is **tax**.", "'tax' does not belong."],
    "c++": ["c++", "C++."],
    "u.s.": ["u.s.", "U.S."],
    "Apple": ["Apple", "Apple."],
    "new york": ["Answer: New York\nIt is a city, unlike tax."],
    None: ["", "taxi", "tax or c", "not tax", "APPLE", "tax\nc", "It is not tax.", "c, tax", "..."],
}
NAMES = {
    "Space travel": ["Space travel", '"Space travel."', "Topic name: Space travel\nBecause..."],
    "Topic models": ["## Topic models"],
    "Islam": ["Islam"],
    None: ["", "?", "I cannot help.", "Here is a name:\nPets", "1. Pets\n2. Vets", "a " * 7, "pe…"],
}


def cases(table):
    return [(answer, value) for value, answers in table.items() for answer in answers]


@pytest.mark.parametrize(("answer", "value"), cases(RATINGS))
def test_reading_a_rating(answer, value):
    assert parse_rating(answer) == value


@pytest.mark.parametrize(("answer", "value"), cases(CHOICES))
def test_reading_a_choice(answer, value):
    assert parse_choice(answer, ["tax", "c", "c++", "u.s.", "Apple", "apple", "new york"]) == value


@pytest.mark.parametrize(("answer", "value"), cases(NAMES))
def test_reading_a_name(answer, value):
    assert parse_name(answer) == value


def test_words_stay_text_in_a_prompt():
    prompts = []
    words = ["{words}", "a,b", "x\nAnswer 3", "café"]
    name_topics([words], lambda p: prompts.append(p) or "X", prompt="{0} {words}", **QUIET)
    assert prompts == ['{0} {words}, "a,b", "x\\nAnswer 3", café']


def test_the_cache_resumes_after_an_interrupt_and_grows_with_the_series(tmp_path):
    asked = []

    def judge(prompt):
        asked.append(prompt)
        if len(asked) == 5:
            raise KeyboardInterrupt
        return "2"

    with pytest.raises(KeyboardInterrupt):
        rate_topics(TOPICS, CachedJudge(judge, "a", cache=tmp_path), **QUIET)
    rate_topics(TOPICS, CachedJudge(judge, "a", cache=tmp_path), **QUIET)
    assert len(asked) == 10
    rate_topics(TOPICS, CachedJudge(judge, "a", cache=tmp_path), n_series=4, **QUIET)
    assert len(asked) == 13
    rate_topics(TOPICS, CachedJudge(judge, "b", cache=tmp_path), **QUIET)
    assert len(asked) == 22


@pytest.mark.parametrize(
    "damage", [lambda t: t[:20], lambda t: t.replace("old", "odd"), lambda t: json.dumps([t])]
)
def test_a_damaged_answer_is_asked_again(tmp_path, damage):
    CachedJudge(lambda p: "old", "a", cache=tmp_path)("q")
    (file,) = tmp_path.iterdir()
    file.write_text(damage(file.read_text()))
    with pytest.warns(UserWarning, match="damaged"):
        assert CachedJudge(lambda p: "new", "a", cache=tmp_path)("q") == "new"
    assert CachedJudge(never, "a", cache=tmp_path)("q") == "new"


def test_answers_that_earlier_releases_kept_are_found_under_the_same_names(tmp_path):
    server = {"base_url": "http://127.0.0.1/v1/", "options": {"seed": 1}}
    judges = {
        "557242ea33216732": CachedJudge(never, "a", cache=tmp_path),
        "fa0e4cde9b88182a": OpenAIJudge("m", cache=tmp_path, **server),
        "d16727455f867fbe": TransformersJudge("a/b", revision="r", cache=tmp_path),
    }
    for start, judge in judges.items():
        assert judge._locate_answers(["q"])["q"].name.startswith(start)


def test_an_unusable_cache_fails_before_anything_is_asked(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="cache=False"):
        CachedJudge(never, "a", cache=tmp_path / "file")("q")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: rate_topics(TOPICS, "gpt"), TypeError, "OpenAIJudge"),
        (lambda: rate_topics(TOPICS, None), TypeError, "callable"),
        (lambda: rate_topics(TOPICS, lambda p: 3, **QUIET), TypeError, "returned int"),
        (lambda: rate_topics(TOPICS[0], never), TypeError, "not a list of words"),
        (lambda: rate_topics([[1, 2]], never), TypeError, "column numbers"),
        (lambda: rate_topics(NMF(), never), NotFittedError, "Call fit"),
        (lambda: rate_topics(TOPICS, never, prompt="Rate"), ValueError, "where the words go"),
        (lambda: rate_topics(TOPICS, never, n_series=0), ValueError, "n_series"),
        (lambda: name_topics(TOPICS, never, vocabulary=["a"]), ValueError, "Drop it"),
        (lambda: find_intruders(TOPICS[:1], never), ValueError, "no intruder"),
        (lambda: find_intruders([["a"], ["b"]], never), ValueError, "at least 5"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
