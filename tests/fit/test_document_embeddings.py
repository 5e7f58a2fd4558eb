"""Document embeddings as a guide to documents' neighbours."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline

import sktopics
from sktopics import S2WTMTransformer, TopicVectorizer, editing
from sktopics._fit import teaching
from sktopics._fit.neighbours.guide import find_guide
from sktopics.text import TextAnalyzer
from tests.embeddings.encoders import Letters, install
from tests.inspection.planted import make_texts
from tests.planted import blocks, nmi, requests

# Few, noisy words from a large vocabulary: too little to place many of the documents.
HARD = {"width": 250, "length": 4, "noise": 0.45}
(X, y), TEST = blocks(1000, **HARD), blocks(2000, **HARD, seed=1)
NOISE = np.random.default_rng(0).normal(size=(1000, 16))
VECTORS = 3 + np.eye(16)[y] + 0.2 * NOISE
TEXTS = make_texts()[0]


@pytest.fixture
def make():
    """Vectors reach only the start and the teacher, so one model stands for both."""

    def build(n_components=4, **params):
        defaults = {"max_iter": 5, "random_state": 0, "device": "cpu"}
        return S2WTMTransformer(n_components, **{**defaults, **params})

    return build


@pytest.fixture
def samples(monkeypatch):
    """The documents and vectors among which each call's teacher looks for neighbours."""
    seen = []

    def recording(tfidf, discounts, vectors, *others):
        seen.append(SimpleNamespace(tfidf=tfidf, vectors=vectors, n_rows=tfidf.shape[0]))
        return find_guide(tfidf, discounts, vectors, *others)

    monkeypatch.setattr(teaching, "find_guide", recording)
    return seen


def test_good_vectors_help_and_others_do_no_harm(make):
    def taught(vectors):
        return nmi(make(max_iter="auto").fit(X, document_embeddings=vectors), *TEST)

    alone = taught(None)
    assert taught(VECTORS) > alone + 0.02
    # These words are too rare to predict the vectors that are missing.
    assert taught(np.where(np.arange(1000)[:, None] < 500, VECTORS, np.nan)) > alone - 0.01
    for useless in (NOISE, np.ones((1000, 3)), np.zeros((1000, 1))):
        assert taught(useless) == pytest.approx(alone, abs=0.005)


def test_an_encoder_that_misses_the_subjects_does_no_harm(make):
    """It sorts the texts cleanly by their tone, which one of their words shows too."""
    counts, subjects = blocks(900, length=6)
    tone_words, tones = blocks(900, k=5, width=3, length=1, noise=0)
    counts = sparse.hstack([counts, tone_words], format="csr")
    vectors = np.eye(16)[tones] + 0.15 * np.eye(16)[5 + subjects] + 0.1 * NOISE[:900]
    alone = nmi(make().fit(counts), counts, subjects)
    assert nmi(make().fit(counts, document_embeddings=vectors), counts, subjects) > alone - 0.01


def test_a_few_vectors_stand_in_for_the_rest(make):
    counts, subjects = requests()
    vectors = np.where(np.arange(1600)[:, None] < 300, np.eye(16)[subjects], np.nan)
    alone = nmi(make(16).fit(counts), *requests(seed=1))
    assert nmi(make(16).fit(counts, document_embeddings=vectors), *requests(seed=1)) > alone + 0.05


def test_vectors_do_not_starve_a_small_topic(make):
    counts, subjects = blocks(6000, **HARD)
    rows = np.flatnonzero((subjects > 0) | (np.arange(6000) < 1400))  # 350 beside 3 x 1,500
    vectors = np.eye(16)[subjects[rows]] + np.random.default_rng(0).normal(0, 0.4, (len(rows), 16))
    model = make(max_iter="auto").fit(counts[rows], document_embeddings=vectors)
    assert np.bincount(model.transform(counts[rows]).argmax(axis=1), minlength=4).min() > 250


def test_rows_of_nan_alone_change_nothing(make):
    taught = make(max_iter=1).fit(X, document_embeddings=np.nan * VECTORS)
    np.testing.assert_array_equal(taught.transform(X), make(max_iter=1).fit(X).transform(X))


def test_the_model_keeps_no_vector(make):
    plain = make(max_iter=1).fit(X)
    taught = make(max_iter=1).fit(X, document_embeddings=torch.tensor(np.tile(VECTORS, 50)))
    assert len(pickle.dumps(taught)) == pytest.approx(len(pickle.dumps(plain)), rel=0.01)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (VECTORS[1:], r"shape \(999, 16\), but needs a row for each of the 1,000"),
        (VECTORS[:, 0], "needs a row"),
        (np.where(NOISE[7, 2] == NOISE, np.nan, VECTORS), "Row 7 .* whole row NaN"),
        (np.where(NOISE[8, 0] == NOISE, np.inf, VECTORS), "Row 8"),
        (sparse.csr_array(VECTORS), "dense array"),
        ("all-MiniLM-L6-v2", "encode_documents"),
    ],
)
def test_bad_vectors_are_named(vectors, message):
    with pytest.raises(ValueError, match=message):
        S2WTMTransformer().fit(X, document_embeddings=vectors)


def test_vectors_that_would_be_ignored_are_refused():
    with pytest.raises(ValueError, match="target_weight=0"):
        S2WTMTransformer(target_weight=0).fit(X, document_embeddings=VECTORS)
    with pytest.raises(ValueError, match="neighbours=False"):
        S2WTMTransformer(neighbours=False).fit(X, document_embeddings=VECTORS)
    with pytest.raises(TypeError, match="NMF cannot learn from an encoder"):
        TopicVectorizer(NMF(), encoder=Letters()).fit(TEXTS)


def are_its_own(sample):
    """With the counts as vectors, each must have the words of the document that it stands by."""
    known = ~np.isnan(sample.vectors[:, 0])
    return known.any() and ((sample.vectors > 0) == (sample.tfidf.toarray() > 0))[known].all()


@pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")
def test_vectors_stay_with_their_documents(make, samples):
    flooded = sparse.vstack([X[[0] * 100], sparse.csr_array((3, 1000)), X[:200]], format="csr")
    make(max_iter=1).fit(flooded, document_embeddings=flooded.toarray())
    stream = make()
    for start in range(0, 60, 10):  # a young stream starts afresh, with its earlier documents
        stream.partial_fit(chunk := X[start : start + 10], document_embeddings=chunk.toarray())
    plain, subjects = blocks()
    grown = editing.add_topics(make(3).fit(plain[subjects < 3]), plain)
    grown.partial_fit(plain, document_embeddings=plain.toarray())
    taught = [sample for sample in samples if sample.vectors is not None]
    assert len(taught) == 8 and all(map(are_its_own, taught))
    assert taught[0].n_rows < 260  # of 300: about an average topic's worth of the copies stay
    assert taught[2].n_rows == 20
    assert taught[-1].n_rows < 170


def test_a_sample_of_a_large_corpus_holds_the_encoded_documents(make, samples, monkeypatch):
    monkeypatch.setattr(teaching, "_MAX_ROWS", 100)
    vectors = np.where(np.arange(1000)[:, None] % 10, np.nan, X.toarray())
    make(max_iter=1).fit(X, document_embeddings=vectors)
    assert are_its_own(samples[0])
    assert np.isfinite(samples[0].vectors[:, 0]).sum() == 100 < samples[0].n_rows <= 200


@pytest.mark.parametrize("routed", [False, True])
def test_a_search_slices_them_with_its_folds(make, samples, routed):
    with config_context(enable_metadata_routing=routed):
        model = make(max_iter=1)
        model = model.set_fit_request(document_embeddings=True) if routed else model
        folds = KFold(2, shuffle=True, random_state=0)
        pipeline = Pipeline([("topics", model)])
        search = GridSearchCV(pipeline, {}, cv=folds, scoring=lambda model, X: model[0].score(X))
        search.fit(X, **{"topics__" * (not routed) + "document_embeddings": X.toarray()})
    assert [sample.n_rows for sample in samples] == [500, 500, 1000]
    assert all(map(are_its_own, samples))


def test_a_classifier_hands_them_to_its_topics(make, samples):
    sktopics.TopicClassifier(make(max_iter=1)).fit(X, y, document_embeddings=X.toarray())
    assert are_its_own(samples[0])


def test_a_checkpoint_is_only_for_the_same_vectors(make, tmp_path):
    model = make(max_iter=2, checkpoint=tmp_path / "kept")
    first = model.fit(X, document_embeddings=VECTORS).transform(X)
    np.testing.assert_array_equal(model.fit(X, document_embeddings=VECTORS).transform(X), first)
    with pytest.raises(ValueError, match="data"):
        model.fit(X, document_embeddings=NOISE)


def test_an_encoder_is_used_for_the_fit_alone_and_never_copied_or_saved(make, tmp_path):
    model = TopicVectorizer(make(3), encoder=(encoder := Letters())).fit(iter(TEXTS))
    given = TopicVectorizer(make(3)).fit(TEXTS, document_embeddings=model.document_embeddings_)
    np.testing.assert_array_equal(model.transform(TEXTS), given.transform(TEXTS))
    assert not np.array_equal(model.transform(TEXTS), TopicVectorizer(make(3)).fit_transform(TEXTS))
    assert sorted(encoder.seen) == sorted(TEXTS)
    assert clone(model).encoder is editing.merge_topics(model, [[0, 1]]).encoder is encoder
    sktopics.save(model, tmp_path / "model")
    loaded = sktopics.load(tmp_path / "model")
    assert loaded.encoder is None and not hasattr(loaded, "document_embeddings_")
    np.testing.assert_array_equal(loaded.predict(TEXTS), model.predict(TEXTS))
    assert model.encoder is encoder and loaded.partial_fit(TEXTS).model_.n_iter_ == 6


def test_a_name_is_saved_and_loaded_only_to_train(make, tmp_path, monkeypatch):
    encoders = install(monkeypatch)
    sktopics.save(TopicVectorizer(make(3), encoder="aeiou").fit(TEXTS), tmp_path / "model")
    encoders.clear()
    loaded = sktopics.load(tmp_path / "model")
    assert loaded.encoder == "aeiou" and len(set(loaded.predict(TEXTS)) - {-1}) == 3
    assert not encoders and loaded.partial_fit(TEXTS).document_embeddings_.shape == (90, 5)
    assert not hasattr(loaded.set_params(encoder=None).partial_fit(TEXTS), "document_embeddings_")


def test_the_encoder_reads_what_the_vectorizer_does(make, tmp_path):
    paths = [tmp_path / f"{n}.html" for n in range(90)]
    for path, text in zip(paths, TEXTS, strict=True):
        path.write_text(f"<p>{text}</p>")
    vectorizer = CountVectorizer(input="filename", analyzer=TextAnalyzer())
    TopicVectorizer(make(3), vectorizer, encoder := Letters()).fit(paths)
    assert sorted(map(str.strip, encoder.seen)) == sorted(TEXTS)
