import random

import pytest

from sktopics.text import split_passages


@pytest.mark.parametrize("seed", range(5))
def test_nothing_is_lost_and_no_passage_is_long(seed):
    rng = random.Random(seed)
    pieces = ["ship ", "Cat ", "🙂 ", "é\ud800 ", ". ", "? ", "\n", "\n\n", "\r\n"]
    texts = ["".join(rng.choices(pieces, k=rng.choice([0, 3, 80, 900]))) for _ in range(20)]
    n_words = rng.choice([1, 7, 50])
    passages, sources = split_passages(texts, n_words)
    assert sources.tolist() == sorted(sources) and set(sources) == set(range(20))
    for n, text in enumerate(texts):
        own = [passage for passage, source in zip(passages, sources, strict=True) if source == n]
        assert " ".join(own).split() == text.split()
    assert max(len(passage.split()) for passage in passages) <= 2 * n_words


def test_paragraphs_come_before_sentences():
    paragraphs = ["One two. Three four.", "Five six. Seven eight."]
    assert split_passages(["\n\n".join(paragraphs)], 6).texts == paragraphs


def test_a_wrapped_line_or_a_title_ends_no_sentence():
    sentences = ["We met Mr. Lee on\nthe old quay.", "He had come by\nship that same day."]
    assert split_passages([" ".join(sentences)], 9).texts == sentences


def test_text_without_spaces():
    sentence = "球队昨晚赢得比赛。"
    assert split_passages([sentence * 6], 8).texts == [sentence * 2] * 3
    assert split_passages([sentence[:-1] * 6], 4).texts == [sentence[:-1]] * 6


def test_the_last_passage_is_no_scrap():
    passages = split_passages(["The ship sank. " * 34], 100).texts
    assert [len(passage.split()) for passage in passages] == [51, 51]


def test_no_texts_and_bad_input():
    assert split_passages([]).sources.shape == (0,)
    with pytest.raises(TypeError, match="list of strings"):
        split_passages("one text")
    with pytest.raises(ValueError, match="n_words"):
        split_passages(["text"], 0)
