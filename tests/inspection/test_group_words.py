import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopics import S2WTMTransformer
from sktopics.inspection import document_table, words_by_group
from tests.inspection.planted import exact_model, make_texts

TEXTS, SUBJECTS = make_texts(120)
YEARS = [1800, 1900] * 180
# Ships steam only in 1900, when every subject also mentions the telephone. One writer signs.
SIGNATURE = ["nemo", "nautilus", "mobilis", "mobili", "dakkar"]
for row, (subject, year) in enumerate(zip(SUBJECTS, YEARS, strict=True)):
    TEXTS[row] += " telephone" * (year == 1900 and row % 7 < 3)
    if subject == "ships" and year == 1900:
        TEXTS[row] += " steam" * (row % 3 == 0) + f" {' '.join(SIGNATURE)}" * (row % 10 < 4)


@pytest.fixture(scope="module")
def fitted():
    step = S2WTMTransformer(3, max_iter=5, random_state=0, device="cpu")
    model = make_pipeline(CountVectorizer(), step).fit(TEXTS)
    return model, document_table(model, ["ship sail mast"])["topic"][0]


def test_a_periods_own_word_comes_first_and_a_signature_does_not(fitted):
    model, ships = fitted

    def best(contrast):
        table = words_by_group(model, TEXTS, YEARS, topics=ships, n_words=3, contrast=contrast)
        return table.groupby("group")["word"].agg(list)

    assert best(0.5)[1900][0] == best(1)[1900][0] == "steam"
    assert not {"steam", *SIGNATURE} & {*best(0.5)[1800], *best(0)[1900]}
    assert not {*SIGNATURE} & {*best(0.5)[1900]}


def test_the_figures_are_counts_of_documents(fitted):
    model, ships = fitted
    dates = [f"{year}-06-01" for year in YEARS]
    table = words_by_group(model, TEXTS, dates, freq="Y", topics=[ships])
    assert len(table) == 20
    is_led = (document_table(model, TEXTS)["topic"] == ships).fillna(False).to_numpy(bool)
    for row in table.itertuples():
        uses = np.array([row.word in text.split() for text in TEXTS])
        is_here = np.equal(YEARS, row.group.year)
        assert row.documents == (is_led & is_here).sum()
        assert row.share == pytest.approx(uses[is_led & is_here].mean())
        assert row.elsewhere == pytest.approx(uses[is_led & ~is_here].mean())


def test_a_topic_has_no_rows_where_it_leads_no_document():
    table = words_by_group(exact_model(), ["cat", "purr", "", "ship"], ["a", "b", "c", None])
    assert table[["topic", "group", "word"]].to_numpy().tolist() == [
        [0, "a", "cat"],
        [0, "b", "purr"],
    ]
    assert pd.isna(words_by_group(exact_model(), ["cat"], ["a"])["elsewhere"]).all()
