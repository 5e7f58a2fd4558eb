"""`predict`, `score_samples` and `outlier_share`, from counts and from texts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

import sktopics
from sktopics import TopicVectorizer
from sktopics._estimators.unknown_words import fit_and_count_words
from sktopics.inspection import document_table, prevalence, top_documents, topic_table
from sktopics.report import TopicReport
from tests.editing.models import nstm, s2wtm
from tests.inspection.planted import make_texts
from tests.planted import assert_proportions, blocks

ALL, LABELS = blocks(1000, k=5, width=60, length=25, noise=0.2)
X, UNRELATED = ALL[LABELS < 4], ALL[LABELS == 4]
MUDDLED = blocks(100, k=5, width=60, length=25, noise=1, seed=1)[0]
TEXTS = make_texts(40)[0]
PROBES = ["ship sail mast deck zzkq", "", "lorem ipsum", "asdkj qwpoe ship zzkq"]


@pytest.fixture(scope="module")
def model():
    """No test may change it."""
    return s2wtm().fit(X)


def test_a_subject_that_training_lacked_gets_no_topic(make):
    model = make().fit(X[:400])
    new = sparse.vstack([X[400:], UNRELATED], format="csr")
    is_known, labels = np.arange(600) < 400, model.predict(new)
    assert roc_auc_score(is_known, model.score_samples(new)) > 0.99
    assert (labels[~is_known] == -1).mean() > 0.95 and (labels[is_known] == -1).mean() < 0.01
    assert_array_equal(labels[labels >= 0], model.transform(new).argmax(axis=1)[labels >= 0])
    assert_proportions(model.transform(new), (600, 4))
    assert np.median(model.score_samples(X[:400])) == pytest.approx(1, abs=0.25)


def test_a_long_document_keeps_its_topic(model):
    books = blocks(4, k=5, width=60, length=50_000, noise=0.2)[0]
    assert model.predict(books).min() == 0


def test_a_document_on_two_subjects_keeps_a_topic(model):
    assert (model.predict(X[:-1] + X[1:]) >= 0).mean() > 0.95


def test_a_clean_corpus_loses_no_label_however_many_it_may():
    assert s2wtm(outlier_share=0.3).fit_predict(blocks()[0]).min() == 0


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_outlier_share_is_the_most_that_training_loses(method):
    mixed = sparse.vstack([X, MUDDLED], format="csr")
    model, lost = getattr(nstm(), method)(mixed), []
    for share in (0, 0.02, 0.05, 0.3):
        is_lost = model.set_params(outlier_share=share).predict(mixed) == -1
        assert is_lost.mean() <= share and is_lost[:800].sum() <= 2
        lost.append(is_lost.sum())
    assert 0 == lost[0] < lost[1] < lost[2] < lost[3]
    with pytest.raises(ValueError, match="outlier_share"):
        model.set_params(outlier_share=2).predict(mixed)


def test_empty_documents_and_unseen_words_never_get_a_topic():
    model = s2wtm(outlier_share=0).fit(sparse.hstack([X, np.zeros((800, 1))]))
    rows = np.zeros((3, 301))
    rows[1:, 300], rows[2, 0] = 5, 1
    assert (model.predict(rows) == -1).tolist() == [True, True, False]
    assert (model.score_samples(rows) == 0).tolist() == [True, True, False]


def test_documents_are_judged_on_their_own_and_after_saving(model, tmp_path):
    fits, labels = model.score_samples(ALL), model.predict(ALL)
    assert_allclose([model.score_samples(ALL[[i]])[0] for i in range(10)], fits[:10], rtol=1e-5)
    assert_array_equal(s2wtm().fit_predict(X), labels[LABELS < 4])
    sktopics.save(model, tmp_path / "model")
    assert_array_equal(sktopics.load(tmp_path / "model").predict(ALL), labels)


@pytest.mark.parametrize(
    "vectorizer",
    [
        CountVectorizer(),
        CountVectorizer(ngram_range=(1, 2), min_df=3),
        TfidfVectorizer(),
        FrozenEstimator(CountVectorizer().fit(TEXTS)),
        HashingVectorizer(n_features=2**12, alternate_sign=False, norm=None),
    ],
    ids=["counts", "pairs", "tfidf", "frozen", "hashed"],
)
def test_unknown_words_count_against_a_text(vectorizer):
    model = TopicVectorizer(s2wtm(3), vectorizer)
    assert model.fit_predict(TEXTS).min() == 0
    expected = [model.transform(PROBES)[0].argmax(), -1, -1, -1]
    assert model.predict(iter(PROBES)).tolist() == expected
    fits = model.score_samples(["ship sail", "ship sail zzkq", "ship sail zzkq qwpoe"])
    assert fits[0] > fits[1] > fits[2] > 0
    for form in (model, make_pipeline(vectorizer, s2wtm(3)).fit(TEXTS)):
        table = document_table(form, PROBES)
        assert table["topic"].fillna(-1).tolist() == expected
        assert_allclose(table["fit"], model.score_samples(PROBES), rtol=1e-5)


def test_rare_words_are_allowed_for_where_every_text_has_them():
    rng = np.random.default_rng(0)
    tail = 1 / np.arange(20, 20_020)

    def wordy(texts):
        extra = rng.choice(20_000, (len(texts), 8), p=tail / tail.sum())
        return [
            f"{text} w{' w'.join(map(str, row))}" for text, row in zip(texts, extra, strict=True)
        ]

    train, new = wordy(make_texts(300)[0]), wordy(make_texts(100, seed=1)[0])
    for build in (TopicVectorizer, lambda model, words: make_pipeline(words, model)):
        model = build(nstm(3), CountVectorizer(min_df=5)).fit(train)
        assert document_table(model, new)["topic"].isna().mean() < 0.05
        assert document_table(model, wordy(["ship"] * 50))["topic"].isna().mean() > 0.8


def test_tables_leave_out_the_documents_with_no_topic():
    model = TopicVectorizer(s2wtm(3)).fit(TEXTS)
    noisy = TEXTS + PROBES[1:] * 30
    pd.testing.assert_frame_equal(
        prevalence(model, noisy), prevalence(model, TEXTS).assign(no_topic=90)
    )
    assert top_documents(model, noisy, n_documents=999)["id"].max() == 119
    table = topic_table(model, noisy)
    assert table["documents"].sum() == 120 and table["share"].sum() == pytest.approx(1)
    with pytest.warns(UserWarning, match="No document fits any topic"):
        table = prevalence(model, PROBES[1:])
    assert table["share"].isna().all() and set(table["no_topic"]) == {3}
    with pytest.warns(UserWarning, match="No document fits any topic|absent from"):
        page = TopicReport(model, PROBES[1:], groups=list("aab")).html()
    assert page.count('<span class="share">0.0%') == 3


def test_unknown_words_are_counted_once_and_leave_the_vectorizer_as_it_was():
    vectorizer = CountVectorizer(stop_words=["the"], ngram_range=(1, 2), min_df=2)
    texts = ["the cat naps", "cat naps, ox ox yak", ""]
    vectorizer, (counts, n_unknown) = fit_and_count_words(vectorizer, iter(texts))
    assert n_unknown.tolist() == [0, 2, 0] and "build_analyzer" not in vars(vectorizer)
    assert_array_equal(counts.toarray(), vectorizer.transform(texts).toarray())


@pytest.mark.parametrize("n_unknown", [[1], [-1] * 800, [np.nan] * 800])
def test_wrong_numbers_of_unknown_words_are_refused(n_unknown):
    with pytest.raises(ValueError, match="for each of the 800 documents"):
        s2wtm().fit(X, n_unknown=n_unknown)


def test_a_model_with_no_measure_of_fit_offers_none():
    assert not hasattr(TopicVectorizer(NMF()), "predict")
