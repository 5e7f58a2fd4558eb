import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import dendrogram
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics.editing import merge_topics, rename_topics
from sktopics.inspection import prevalence, relevant_words
from sktopics.plotting import (
    DocumentMapDisplay,
    ModelComparisonDisplay,
    PrevalenceDisplay,
    TopicHierarchyDisplay,
    TopicMapDisplay,
    TopWordsDisplay,
    TrainingCurveDisplay,
)
from tests.inspection.planted import Given, exact_model, make_texts, planted_model, random_model

plt = pytest.importorskip("matplotlib.pyplot")
plt.switch_backend("agg")
TEXTS, SUBJECTS = make_texts(40)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def assert_legible(figure, texts):
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert min(text.get_fontsize() for text in texts) >= 8


def test_top_words():
    names = {1: "b"}
    display = TopWordsDisplay.from_estimator(exact_model(), n_words=3, topics=[1], names=names)
    (panel,) = display.axes_
    assert panel.get_title(loc="left") == "1: b"
    assert [text.get_text() for text in panel.texts[::2]] == ["the", "ship", "sail"]
    assert_allclose([bar.get_width() for bar in panel.patches], [0.5, 0.4, 0.1])
    table = relevant_words(exact_model(), ["cat ship"], weight=0)
    _, axes = plt.subplots(1, 2)
    assert TopWordsDisplay(table).plot(axes).axes_[1] is axes[1]
    assert axes[1].texts[0].get_text() == "ship"
    with pytest.raises(ValueError, match="2 panels"):
        TopWordsDisplay(table).plot(axes[0])


@pytest.mark.parametrize("n_topics", [1, 5, 100])
def test_labels_never_overlap(n_topics):
    model, X, words = random_model(n_topics, 100)
    for display in (TopicMapDisplay, DocumentMapDisplay):
        drawn = display.from_estimator(model, X, vocabulary=words)
        assert len(drawn.ax_.texts) >= n_topics
        assert_legible(drawn.figure_, drawn.ax_.texts)
    drawn = PrevalenceDisplay.from_estimator(model, X, np.arange(100) % 3, vocabulary=words)
    assert len(drawn.axes_) == (1 if n_topics > 20 else n_topics)
    assert_legible(drawn.figure_, drawn.axes_[0].get_yticklabels())
    some = range(min(n_topics, 12))  # three rows of panels
    drawn = TopWordsDisplay.from_estimator(model, n_words=2, topics=some, vocabulary=words)
    assert_legible(drawn.figure_, [text for panel in drawn.axes_ for text in panel.texts])


@pytest.mark.parametrize("use_embeddings", [False, True])
def test_topic_map_keeps_families_together(use_embeddings):
    rng, family = np.random.default_rng(0), np.arange(12) % 3
    alike, noise = np.eye(3)[family].repeat(10, axis=1), rng.random((12, 30))
    model = Given(noise if use_embeddings else alike + 0.1 * noise).fit()
    if use_embeddings:
        model.topic_embeddings_ = alike + 0.1 * noise
    points = TopicMapDisplay.from_estimator(model, vocabulary=range(30)).embedding
    assert (family[np.argsort(cdist(points, points))[:, :4]] == family[:, None]).all()


def test_document_map_samples_and_separates_the_subjects():
    display = DocumentMapDisplay.from_estimator(planted_model(), [*TEXTS, ""], max_documents=110)
    points, topics = display.embedding, display.topics
    assert len(points) == 110
    assert (topics[np.argsort(cdist(points, points))[:, :10]] == topics[:, None]).all()
    assert len(np.unique(display.ax_.collections[0].get_facecolors(), axis=0)) == 3


def test_prevalence_draws_the_table():
    model, groups = planted_model(), np.arange(120) // 50
    table = prevalence(model, TEXTS, groups).query("topic == 1")
    display = PrevalenceDisplay.from_estimator(model, TEXTS, groups, topics=[1, 0])
    assert_allclose([bar.get_width() for bar in display.axes_[0].patches], table["share"])
    ends = np.array(display.axes_[0].collections[0].get_segments())[:, :, 0]
    assert_allclose(ends, table[["low", "high"]])
    assert_allclose(display.plot(kind="heatmap").axes_[0].images[0].get_array()[0], table["share"])
    dates = pd.to_datetime([f"{2020 + group}-06-01" for group in groups])
    display = PrevalenceDisplay.from_estimator(model, TEXTS, dates, freq="Y")
    display.figure_.draw_without_rendering()
    assert_allclose(display.axes_[1].lines[0].get_ydata(), table["share"])


def test_training_curve():
    model = exact_model()
    with pytest.raises(ValueError, match="keeps no loss_curve_"):
        TrainingCurveDisplay.from_estimator(model)
    model[-1].loss_curve_ = [3.0, 1.0]
    assert TrainingCurveDisplay.from_estimator(model).line_.get_xydata().tolist() == [
        [1, 3],
        [2, 1],
    ]


def test_comparison_never_pools_corpora():
    runs = pd.DataFrame({"model": "A", "corpus": list("xxxy"), "nmi": [0.1, 0.2, 0.9, 0.7]})
    (panel,) = ModelComparisonDisplay.from_results(runs).axes_
    assert [label.get_text() for label in panel.get_yticklabels()] == ["A, x", "A, y"]
    assert_allclose([bar.get_width() for bar in panel.patches], [0.2, 0.7])
    with pytest.raises(ValueError, match="'cv'"):
        ModelComparisonDisplay.from_results(runs, metrics=["cv"])


def test_dollar_signs_are_not_mathematics():
    words = [r"$\oops$", "$5_$"]
    display = TopWordsDisplay.from_estimator(
        Given([[2, 1]]).fit(), vocabulary=words, names=words[:1]
    )
    assert_legible(display.figure_, display.axes_[0].texts)


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        TopWordsDisplay.from_estimator(exact_model())


def test_shares_of_the_whole_corpus_say_what_they_are():
    model, texts = planted_model(), TEXTS[:90]
    (panel,) = PrevalenceDisplay.from_estimator(model, texts).axes_
    expected = prevalence(model, texts)["share"].sort_values()
    assert_allclose([bar.get_width() for bar in panel.patches], expected)
    assert "mainly about" in panel.get_xlabel() and "not refits" in panel.get_xlabel()
    other = PrevalenceDisplay.from_estimator(model, TEXTS, SUBJECTS, method="mean", n_refits=2)
    assert other.figure_.get_supxlabel().startswith("Mean proportion")
    assert other.figure_.get_supxlabel().endswith("and refits")


def test_a_line_breaks_where_periods_are_missing_and_long_groups_differ():
    dates = pd.to_datetime(["2024-01-05", "2024-02-05", "2024-06-05"] * 40)
    display = PrevalenceDisplay.from_estimator(planted_model(), TEXTS, dates, freq="M")
    assert np.isnan(display.axes_[0].lines[0].get_ydata()).tolist() == [False, False, True, False]
    groups = [f"{'office ' * 9}{n % 3}" for n in range(120)]
    panel = PrevalenceDisplay.from_estimator(planted_model(), TEXTS, groups).axes_[0]
    assert [label.get_text()[-1] for label in panel.get_yticklabels()] == ["0", "1", "2"]


@pytest.mark.parametrize("n_topics", [1, 2, 100])
def test_the_dendrogram_is_scipys(n_topics):
    model, _, words = random_model(n_topics, 100)
    display = TopicHierarchyDisplay.from_estimator(model, vocabulary=words)
    labels = display.ax_.get_yticklabels()
    assert_legible(display.figure_, labels)
    assert len(display.ax_.lines) == len(labels) - 1 == n_topics - 1
    if n_topics > 1:
        expected = dendrogram(display.linkage, no_plot=True)
        assert [int(label.get_text().split(":")[0]) for label in labels] == expected["leaves"]
        drawn = sorted(
            np.r_[line.get_xdata(), line.get_ydata()].tolist() for line in display.ax_.lines
        )
        assert_allclose(
            drawn,
            sorted(np.c_[expected["dcoord"], np.divide(expected["icoord"], 10) - 0.5].tolist()),
        )


def test_an_edited_models_names_reach_every_figure():
    step = S2WTMTransformer(3, max_iter=0, random_state=0, device="cpu")
    model = merge_topics(TopicVectorizer(step, CountVectorizer()).fit(TEXTS), [[0, 2]])
    model = rename_topics(model, {1: "Billing"})
    displays = [kind.from_estimator(model) for kind in (TopWordsDisplay, TopicHierarchyDisplay)]
    kinds = TopicMapDisplay, DocumentMapDisplay, PrevalenceDisplay
    for display in displays + [kind.from_estimator(model, TEXTS[::4]) for kind in kinds]:
        assert any("Billing" in text.get_text() for text in display.figure_.findobj(plt.Text))
