from collections import Counter

import numpy as np
import pytest

from sktopics.metrics import heading_accuracy


def by_definition(topics, texts, labels, train_texts, train_labels):
    def places(text):
        held = [len(set(topic) & set(text)) for topic in topics]
        best = [k for k, n in enumerate(held) if n and n == max(held)]
        return [(k, 1 / len(best)) for k in best]

    votes = [Counter() for _ in topics]
    for text, label in zip(train_texts, train_labels, strict=True):
        for k, part in places(text):
            votes[k][label] += part
    names = [min(v, key=lambda name: (-round(v[name], 9), name), default=None) for v in votes]
    pairs = zip(texts, labels, strict=True)
    return np.mean([sum(p for k, p in places(text) if names[k] == label) for text, label in pairs])


@pytest.mark.parametrize("seed", range(8))
def test_tokens_and_counts_follow_the_definition(seed):
    rng, words = np.random.default_rng(seed), np.array([f"w{i}" for i in range(30)])
    topics = [rng.choice([*words, "absent"], 4, replace=False).tolist() for _ in range(6)]
    counts, labels = rng.poisson(0.1, (60, 30)), rng.choice(list("abcd"), 60)
    texts, n = [words.repeat(row).tolist() for row in counts], 3 + 5 * seed
    expected = pytest.approx(by_definition(topics, texts[n:], labels[n:], texts[:n], labels[:n]))
    for given, options in ((texts, {}), (counts, {"vocabulary": words})):
        options |= {"train_texts": given[:n], "train_labels": labels[:n]}
        assert heading_accuracy(topics, given[n:], labels[n:], **options) == expected
    expected = by_definition(topics, texts, labels, texts, labels)
    assert heading_accuracy(topics, iter(texts), labels) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["a"], {}, "2 documents and 1 labels"),
        (["a", None], {}, "Leave out documents"),
        (["a", "b"], {"train_labels": ["a"]}, "both train_texts and train_labels"),
    ],
)
def test_errors_name_the_cause(labels, options, message):
    with pytest.raises(ValueError, match=message):
        heading_accuracy([["cat", "dog"]], [["cat"], ["dog"]], labels, **options)


def test_rounding_errors_do_not_break_a_tie_between_classes():
    topics = [["x", f"w{k}"] for k in range(10)]
    train = {"train_texts": [["x"]] * 10 + [["w0"]], "train_labels": ["a"] * 10 + ["b"]}
    assert heading_accuracy(topics, [["w0"]], ["a"], **train) == 1  # Ten tenths against one whole.
