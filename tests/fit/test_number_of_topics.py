"""n_components="auto"."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics import TopicClassifier, TopicVectorizer, editing, evaluation, inspection
from sktopics._counts.rows import SparseRows
from sktopics._fit import automatic
from sktopics._fit.information import measure_information
from sktopics._fit.start.number import _choose_by_merit
from tests.conftest import only_nstm, only_s2wtm
from tests.planted import blocks, nmi, spread_out, texts, words

X, y = blocks()


@only_s2wtm
@pytest.mark.parametrize("length", [8, 60])
@pytest.mark.parametrize("k", [2, 5, 12, 22])
def test_it_finds_the_planted_number(make, k, length):
    counts, labels = blocks(900, k=k, length=length)
    model = make("auto", max_iter=0).fit(counts)
    assert model.n_components_ == k
    assert model.n_components == "auto"
    assert nmi(model, counts, labels) > 0.9


def test_the_fit_is_the_one_with_that_number(make):
    chosen = make("auto").fit(X)
    given = make(4).fit(X)
    assert chosen.n_components_ == given.n_components_ == 4
    np.testing.assert_array_equal(chosen.transform(X), given.transform(X))


@only_nstm
def test_empty_rows_and_unused_columns_change_nothing(make):
    padded = sparse.vstack([X, sparse.csr_array((500, 100), dtype=int)], format="csr")
    assert make("auto", max_iter=0).fit(spread_out(padded)[0]).n_components_ == 4


@only_nstm
@pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")
@pytest.mark.parametrize(
    "counts",
    [X[:1], X[:2], X[:9], np.eye(30), np.ones((40, 1)), np.ones((40, 6))],
    ids=["one", "two", "nine", "no shared word", "one word", "all alike"],
)
def test_a_corpus_that_shows_little_gets_few(make, counts):
    assert 1 <= make("auto").fit(counts).n_components_ <= min(counts.shape[0], 3)


@only_nstm
def test_seed_words_and_classes_have_room(make):
    seeds = [[word] for word in words()[::17]]
    assert make("auto", seed_words=seeds).fit(X, vocabulary=words()).n_components_ == 7
    assert make("auto", label_weight=1).fit(X, np.arange(200) % 8).n_components_ == 8


@only_nstm
def test_it_works_in_searches_and_wrappers(make):
    pipeline = make_pipeline(make(), LinearSVC())
    search = GridSearchCV(pipeline, {"nstmtransformer__n_components": [2, "auto"]}, cv=2).fit(X, y)
    assert search.best_estimator_[0].n_components_ == 4
    assert TopicVectorizer(make("auto")).fit(texts(X, words())).n_components_ == 4
    assert TopicClassifier(make("auto")).fit(X, y).score(X, y) > 0.95


@only_nstm
def test_a_stream_cannot_begin_with_it_but_goes_on_from_a_fit(make):
    model = make("auto")
    with pytest.raises(ValueError, match=r"first chunk may lack.*fit on a sample"):
        model.partial_fit(X)
    assert not hasattr(model, "n_components_")
    model.fit(X).partial_fit(X[y < 2])
    assert model.set_params(warm_start=True).fit(X[y < 2]).n_components_ == 4
    assert clone(model).fit(X[y < 2]).n_components_ == 2


@only_nstm
def test_it_is_saved_and_follows_edits(make, tmp_path):
    sktopics.save(make("auto").fit(X), tmp_path / "model")
    model = sktopics.load(tmp_path / "model")
    assert (model.n_components, model.n_components_) == ("auto", 4)
    assert model.partial_fit(X).n_components_ == 4
    assert editing.merge_topics(model, [[0, 1]]).partial_fit(X).n_components_ == 3
    assert editing.split_topic(model, 0, X).n_components_ == 5


@only_nstm
def test_a_checkpoint_resumes_without_a_seed(make, tmp_path):
    model = make("auto", checkpoint=tmp_path / "kept", random_state=None)
    np.testing.assert_array_equal(model.fit_transform(X), model.fit_transform(X))


@only_nstm
def test_refits_keep_the_number(make, monkeypatch):
    model = make("auto").fit(X, vocabulary=words())
    monkeypatch.setattr(automatic, "choose_number", lambda *arguments: pytest.fail("chose again"))
    assert len(evaluation.topic_stability(model, X, n_refits=2)) == 4
    assert inspection.prevalence(model, X, y, n_refits=2)["topic"].nunique() == 4


@pytest.mark.parametrize("seed", range(3))
def test_information_equals_predicting_each_document_from_the_others(seed):
    counts, labels = blocks(30, k=3, width=8, length=5, seed=seed)
    present = (counts.toarray() > 0).astype(float)

    def gain(document, weight):
        others = np.delete(present, document, axis=0)
        own = others[np.delete(labels, document) == labels[document]]
        corpus_shares = (others.sum(axis=0) + 0.5) / others.sum()
        mixed = weight * own.sum(axis=0) / own.sum() + (1 - weight) * corpus_shares
        return np.log(mixed / corpus_shares)[present[document] > 0].mean()

    expected = max(np.mean([gain(d, w) for d in range(30)]) for w in (0.3, 0.5, 0.7, 0.85, 0.95))
    rows = SparseRows.from_csr(sparse.csr_array(present))
    assert measure_information(rows, torch.tensor(labels), 24, 3) == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("merits", "expected"),
    [
        ({10: 0.99, 20: 0.96, 30: 0.98, 50: 1, 70: 0.97}, 20),
        ({10: 0.99, 20: 0.96, 30: 0.98, 50: 1, 70: 0.9}, 50),
        ({5: 0.99, 10: 1, 20: 0.99, 30: 0.99}, 10),
    ],
)
def test_a_level_merit_gives_a_readable_number_and_a_peak_its_own(merits, expected):
    assert _choose_by_merit(merits, tolerance=0.05) == expected
