"""What changed between two sets of texts, against planted shares and statsmodels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats.proportion import proportion_confint

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics._analysis.changes import Comparison
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.snapshots import Snapshot, take_snapshot
from sktopics.datasets import load_scipy_docs
from sktopics.inspection import changes, new_subjects, prevalence
from tests.inspection.planted import certain_model, make_texts, planted_model
from tests.reviews import make_reviews, text_model, write_reviews


def with_counts(*counts):
    return np.repeat(np.eye(len(counts)), counts, axis=0)


def test_the_interval_combines_two_jeffreys_intervals_at_the_joint_level():
    before, after = np.array([50, 30, 120]), np.array([10, 45, 45])
    table = changes(certain_model(), with_counts(*before), with_counts(*after))
    alpha = 1 - 0.95 ** (1 / 3)
    low_0, high_0 = proportion_confint(before, 200, alpha, "jeffreys")
    low_1, high_1 = proportion_confint(after, 100, alpha, "jeffreys")
    p_0, p_1 = before / 200, after / 100
    assert table.columns[:5].tolist() == ["topic", "before", "after", "low", "high"]
    assert_allclose(table[["before", "after"]].T, [p_0, p_1])
    assert_allclose(table["low"], p_1 - p_0 - np.hypot(p_1 - low_1, high_0 - p_0), atol=1e-6)
    assert_allclose(table["high"], p_1 - p_0 + np.hypot(high_1 - p_1, p_0 - low_0), atol=1e-6)
    assert table["direction"].tolist() == ["down", "up", "down"]


@pytest.mark.parametrize(("n_before", "n_after"), [(3000, 60), (400, 400)])
def test_all_the_intervals_hold_at_once_even_for_rare_topics(n_before, n_after):
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(1, 41) ** 1.3
    shares /= shares.sum()
    model = certain_model(40)
    n_alarms = 0
    for _ in range(150):
        before, after = (with_counts(*rng.multinomial(n, shares)) for n in (n_before, n_after))
        n_alarms += (changes(model, before, after)["direction"] != "unclear").any()
    assert n_alarms <= 13  # of which 7.5 are expected


def test_weights_count_and_clusters_widen():
    before, after = with_counts(100, 100, 100), with_counts(150, 100, 50)
    plain = changes(certain_model(), before, after)
    weighted = changes(
        certain_model(), before, after, before_weights=before @ [3, 2, 1], weights=[1] * 300
    )
    assert_allclose(weighted["change"], 0, atol=1e-9)
    clustered = changes(certain_model(), before, after, cluster=np.arange(300) // 25)
    assert (clustered["high"] - clustered["low"] > 2 * (plain["high"] - plain["low"])).all()
    with pytest.warns(UserWarning, match="Only the new texts are weighted"):
        changes(certain_model(), before, after, weights=[1] * 300)


def test_a_model_of_sentences_compares_mentions():
    old, old_truth = make_reviews()
    new, new_truth = write_reviews([[0, 1]] * 80 + [[0, 2]] * 20, seed=1)
    table = changes(text_model().fit(old), old, new)
    assert_allclose(table[["before", "after"]].T, [old_truth.mean(0), new_truth.mean(0)])
    assert table["direction"].tolist() == ["up", "up", "down", "down"]


def test_main_topics_are_counted_and_other_shares_are_refused():
    texts, _ = make_texts()
    table = prevalence(planted_model(), texts[:70], ["all"] * 70, method="main")
    assert_allclose(table["share"], [3 / 7, 3 / 7, 1 / 7])
    with pytest.raises(ValueError, match='method="main"'):
        changes(planted_model(), texts, texts, method="adjusted")


def test_an_export_that_repeats_the_earlier_texts_gets_a_warning():
    old, new = make_texts()[0], make_texts(seed=1)[0]
    with pytest.warns(UserWarning, match="100% of the earlier texts are also among the new"):
        changes(planted_model(), old, old + new)


def test_a_side_with_no_topic_has_no_figures():
    table = changes(certain_model(), with_counts(1, 0, 0), with_counts(5, 5, 5))
    assert table["low"].isna().all() and set(table["direction"]) == {"unclear"}
    snapshot = take_snapshot(read_corpus(certain_model(), with_counts(1, 0, 0)), "main", 0.95)
    assert Snapshot.unpack(snapshot.pack()).pack() == snapshot.pack()


def test_fitted_texts_are_not_taken_for_a_better_month():
    texts = np.random.default_rng(0).permutation([t[:400] for t in load_scipy_docs().data]).tolist()
    old, new = texts[:300], texts[300:]
    model = TopicVectorizer(S2WTMTransformer(8, max_iter=5, random_state=0)).fit(old)
    snapshot = take_snapshot(read_corpus(model, old), "main", 0.95)
    row = Comparison.of(snapshot, read_corpus(model, new), 0.95).tabulate_no_topic().iloc[0]
    assert row["after"] > row["before"] + 0.03 and row["direction"] == "unclear"
    assert row["before_if_new"] == pytest.approx(row["after"], abs=0.05)
    later = take_snapshot(read_corpus(model, new[:300]), "main", 0.95)
    assert later.no_topic_if_new == pytest.approx(later.no_topic.share[0])


PARKING = ["The parking garage was expensive.", "No parking near the garage.", "Parking was full."]


def test_new_subjects_are_found_by_words_that_the_model_lacks():
    old, _ = make_reviews()
    model = text_model().fit(old)
    usual, _ = make_reviews(100, seed=1)
    strays = [f"{word} happened." for word in "Thunder Nothing Magic Jazz Chess Tennis".split()]
    assert new_subjects(model, usual + [word.split()[0] for word in strays]).empty
    new = [f"{text} {PARKING[n % 3]}" for n, text in enumerate(usual[:18])] + usual[18:]
    table = new_subjects(model, [*new, *["Fire alarm rang.", "A loud alarm."] * 4])
    assert "parking" in table["words"][0] and table["words"][1].startswith("alarm")
    assert table["positions"].tolist() == [list(range(18)), list(range(100, 108))]
    assert_allclose(table["share"], [18 / 108, 8 / 108])


def test_new_subjects_need_texts():
    with pytest.raises(ValueError, match="need the texts"):
        new_subjects(certain_model(), with_counts(2, 2, 2))
