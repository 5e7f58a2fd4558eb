"""What must hold after each step of any chain of edits, on noisy documents of mixed subjects."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import sktopics
from sktopics import TopicVectorizer
from sktopics._analysis.corpus import read_corpus
from sktopics._estimators.wrappers import split_model
from sktopics.editing import (
    add_topics,
    drop_topics,
    merge_topics,
    reduce_topics,
    rename_topics,
    split_topic,
)
from sktopics.inspection import document_table, prevalence, topic_table, words_by_group
from tests.editing.models import nstm, s2wtm
from tests.planted import blocks, texts, words

pytestmark = pytest.mark.filterwarnings("ignore:These documents seem to hold no new subject")

X, y = blocks(640, k=8, length=8, noise=0.4)
OTHERS = blocks(300, k=8, length=8, noise=0.6, seed=1)[0]
NEW = OTHERS + OTHERS[np.random.default_rng(0).permutation(300)]  # two subjects in each
GROUPS = np.arange(300) % 3


@pytest.fixture(scope="module")
def model():
    """No test may change it."""
    return s2wtm(6, outlier_share=0.1).fit(X[y < 6], vocabulary=words(8))


@dataclass
class Seen:
    """What a model says of some documents."""

    topics: np.ndarray
    fits: np.ndarray
    amounts: list[np.ndarray]  # proportions and shares, with a column for each topic

    @classmethod
    def by(cls, model, documents=NEW):
        step = split_model(model).topic_step
        topics = model.predict(documents)
        table = topic_table(model, documents)
        listed = document_table(model, documents)["topic"]
        assert_array_equal(listed.fillna(-1), topics)
        assert_array_equal(table["documents"], [np.sum(topics == k) for k in table.index])
        shares = prevalence(model, documents, GROUPS)["share"].to_numpy().reshape(3, -1)
        assert_allclose(shares.sum(axis=1), 1, atol=1e-6)
        amounts = [model.transform(documents), table["share"].to_numpy(), shares, step.topic_prior_]
        return cls(topics, model.score_samples(documents), amounts)


def assert_regrouped(fine, coarse, targets):
    """`coarse` is `fine`, with each topic renumbered by `targets`."""
    assert_array_equal(coarse.topics, np.append(targets, -1)[fine.topics])
    assert_array_equal(coarse.fits, fine.fits)
    members = np.eye(max(targets) + 1)[targets]
    for parts, sums in zip(fine.amounts, coarse.amounts, strict=True):
        assert_allclose(sums, parts @ members, atol=1e-6)


def random_edit(model, rng, documents=X):
    n_topics = split_model(model).n_topics
    pair = rng.choice(n_topics, 2, replace=False)
    kinds = ["merge", "merge", "reduce", "drop"] * (n_topics > 3) + ["split", "split", "add"]
    match rng.choice(kinds):
        case "merge":
            return merge_topics(rename_topics(model, {int(pair[0]): "Named"}), pair)
        case "reduce":
            return reduce_topics(model, n_topics - 1)
        case "drop":
            return drop_topics(model, pair[0])
        case "add":
            return add_topics(model, documents)
    sizes = np.bincount(model.predict(documents) + 1)[1:]
    return split_topic(model, rng.choice(np.flatnonzero(sizes > 20)), documents, rng.integers(2, 4))


def assert_step_holds(before, after, edit):
    targets = [successors[0] if successors else -1 for successors in edit["became"]]
    if edit["edit"] == "merge":
        assert_regrouped(before, after, targets)
    elif edit["edit"] == "split":
        topic, pieces = max(enumerate(edit["became"]), key=lambda item: len(item[1]))
        assert_regrouped(after, before, targets + [topic] * (len(pieces) - 1))
    elif edit["edit"] == "drop":
        is_other = before.topics != targets.index(-1)
        assert_array_equal(after.topics[is_other], np.append(targets, -1)[before.topics[is_other]])
    else:
        is_old = after.topics < len(targets)
        assert_array_equal(after.topics[is_old], before.topics[is_old])


@pytest.mark.parametrize("seed", range(4))
def test_each_step_of_a_chain_moves_only_what_it_names(model, seed, tmp_path):
    rng = np.random.default_rng(seed)
    before = Seen.by(model)
    assert 0.02 < np.mean(before.topics < 0) < 0.6
    for _ in range(10):
        model = random_edit(model, rng)
        after = Seen.by(model)
        assert_step_holds(before, after, model.edits_[-1])
        before = after
    sktopics.save(model, tmp_path / "model")
    loaded = sktopics.load(tmp_path / "model")
    assert_regrouped(before, Seen.by(loaded), list(range(len(model.topic_names_))))
    assert_array_equal(loaded.components_, model.components_)


def test_the_same_holds_for_texts_with_unknown_words():
    rng = np.random.default_rng(5)
    old = texts(X, words(8))
    new = [text + " unheard of" * (row % 2) for row, text in enumerate(texts(NEW, words(8)))]
    model = TopicVectorizer(s2wtm(6), CountVectorizer()).fit(old)
    before = Seen.by(model, new)
    for _ in range(5):
        model = random_edit(model, rng, old)
        after = Seen.by(model, new)
        assert_step_holds(before, after, model.edits_[-1])
        before = after


def test_the_same_holds_for_a_pipeline_and_its_training_texts():
    rng = np.random.default_rng(6)
    documents = texts(X[:300], words(8))
    model = make_pipeline(CountVectorizer(), nstm(6)).fit(documents)
    before = Seen.by(model, documents)
    assert_regrouped(before, Seen.by(rename_topics(model, list("abcdef")), documents), range(6))
    for _ in range(5):
        model = random_edit(model, rng, documents)
        after = Seen.by(model, documents)
        assert_step_holds(before, after, model[-1].edits_[-1])
        before = after


@pytest.mark.parametrize(
    ("make", "readout"), [(s2wtm, "headings"), (s2wtm, "documents"), (nstm, "decoder")]
)
def test_merging_the_pieces_undoes_a_split(make, readout):
    model = make(6, readout=readout).fit(X, vocabulary=words(8))
    model = rename_topics(merge_topics(model, [1, 4]), {1: "Broad"})
    split = split_topic(split_topic(model, 1, X), 5, X, 3)
    undone = merge_topics(merge_topics(split, [1, 6]), [1, 5, 6])
    assert_regrouped(Seen.by(model), Seen.by(undone), list(range(5)))
    assert_array_equal(undone.components_, model.components_)
    assert (undone.score(NEW), undone.topic_names_) == (model.score(NEW), model.topic_names_)


def test_a_stream_learns_the_same_whether_or_not_a_topic_is_split(model):
    model = deepcopy(model)
    split = split_topic(model, 2, X).partial_fit(X)
    assert_regrouped(Seen.by(split), Seen.by(model.partial_fit(X)), [0, 1, 2, 3, 4, 5, 2])
    assert_array_equal(merge_topics(split, [2, 6]).components_, model.components_)


def test_a_dropped_topics_document_goes_to_a_close_second(model):
    topics, Z = model.predict(NEW), model.transform(NEW)
    is_close = Z[:, 5] <= 1.5 * Z[:, :5].max(axis=1)
    assert 0 < is_close[topics == 5].mean() < 1
    expected = np.where(is_close & (topics >= 0), Z[:, :5].argmax(axis=1), -1)
    assert_array_equal(drop_topics(model, 5).predict(NEW), expected)


def test_pooled_passages_keep_their_topics(model):
    """As for the texts of `fit --split`."""
    means = sparse.csr_array(np.kron(np.eye(100), np.full(3, 1 / 3)))

    def pool(model):
        placement = read_corpus(model, NEW).placement.pool(means)
        assert_allclose(placement.proportions(), means @ model.transform(NEW), atol=1e-6)
        return placement.topics()

    merged = merge_topics(model, [0, 5])
    assert_array_equal(pool(merged), pool(model) % 5)
    assert_array_equal(pool(split_topic(merged, 0, X)) % 5, pool(merged))


def test_words_by_group_counts_the_same_documents(model):
    merged = merge_topics(model, [0, 1, 2])
    sizes = words_by_group(merged, NEW, np.zeros(300), n_words=1)["documents"]
    assert_array_equal(sizes, np.bincount(merged.predict(NEW) + 1)[1:])


def file_size(model, folder):
    sktopics.save(model, folder / "model")
    return (folder / "model").stat().st_size


@pytest.mark.parametrize("grow", [add_topics, lambda model, X: split_topic(model, 0, X)])
def test_a_files_size_follows_the_topics_and_not_the_edits(grow, tmp_path):
    model = sktopics.S2WTMTransformer(6, max_iter=5, random_state=0).fit(X[y < 6])
    size = file_size(model, tmp_path)
    model = merge_topics(add_topics(model, X[y < 7]), [0, 6])
    for _ in range(50):
        model = merge_topics(grow(model, X[:160]), [0, 6])
    assert file_size(model, tmp_path) < 1.2 * size
    assert np.mean(model.predict(X[y == 6]) == 0) > 0.7  # the first addition still holds
