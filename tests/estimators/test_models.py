"""What is particular to each model."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer, published_params
from sktopics.embeddings import WordVectors
from tests.planted import blocks, nmi, texts, words

X, y = blocks()
QUICK = {"max_iter": 5, "random_state": 0, "device": "cpu"}
VECTORS = np.repeat(np.eye(4, 6), 25, axis=0) + np.random.default_rng(0).normal(0, 0.1, (100, 6))

SHARED = {
    "max_iter": 1,
    "batch_size": 64,
    "learning_rate": 0.02,
    "dropout": 0.0,
    "word_dropout": 0.0,
    "transport_weight": 0.0,
    "weighting": "counts",
    "init": "random",
    "background": False,
    "readout": "decoder",
    "link": "softmax",
    "rate_schedule": "constant",
    "target_weight": 0.0,
    "joined_share": 0.0,
    "clusters_per_topic": 1,
}
OWN = {
    S2WTMTransformer: {
        "prior": "vmf",
        "concentration": 100,
        "latent_size": 9,
        "n_projections": 3,
        "encoder_sizes": (9, 7),
        "decoder_size": 3,
        "theta_dropout": 0.3,
    },
    NSTMTransformer: {
        "embeddings": VECTORS,
        "train_embeddings": False,
        "hidden_size": 9,
        "batch_norm": True,
        "cosine_scale": 1,
        "likelihood_weight": 0.01,
        "sinkhorn_alpha": 200,
        "sinkhorn_max_iter": 1,
        "sinkhorn_tol": 0.5,
        "sinkhorn_target": "softmax",
    },
}


@pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")
def test_each_parameter_has_an_effect(make):
    def outputs(**params):
        model = make(**{"max_iter": 2, **params}).fit(X)
        parts = model.transform(X), model.components_, [model.score(X)]
        return np.concatenate([np.ravel(part) for part in parts])

    plain = outputs()
    for name, value in {**SHARED, **OWN[type(make())]}.items():
        assert np.abs(outputs(**{name: value}) - plain).max() > 1e-4, name
    small = outputs(batch_size=8)  # these two act only on words that a batch lacks
    for change in ({"lazy_updates": False}, {"n_sampled_words": 10}):
        assert np.abs(outputs(batch_size=8, **change) - small).max() > 1e-4, change


@pytest.mark.parametrize("prior", ["vmf", "mixture", "uniform", "dirichlet"])
def test_every_prior_finds_the_topics(prior):
    assert nmi(S2WTMTransformer(4, prior=prior, **QUICK).fit(X), X, y) > 0.95


@pytest.mark.parametrize("prior", ["mixture", "uniform", "dirichlet"])
@pytest.mark.parametrize(("n_topics", "size"), [(8, 5), (8, 64), (8, 200), (2, 16)])
def test_any_latent_size_finds_the_topics(prior, n_topics, size):
    counts, labels = blocks(400, k=n_topics)
    model = S2WTMTransformer(n_topics, latent_size=size, prior=prior, **QUICK).fit(counts)
    assert model.embed(counts).shape == (400, size) and nmi(model, counts, labels) > 0.9


def test_a_larger_sphere_tells_apart_documents_of_one_topic():
    fine, labels = blocks(600, k=12, width=10, length=6)
    counts = sparse.hstack([blocks(600, k=3)[0], fine], format="csr")

    def same_label(**params):
        points = S2WTMTransformer(3, **QUICK, **params).fit(counts).embed(counts)
        nearest = np.argsort(-points @ points.T)[:, 1:11]
        return np.mean(labels[nearest] == labels[:, None])

    assert same_label(latent_size=32) > 0.85 > 0.6 > same_label()


def test_embed():
    model = S2WTMTransformer(4, **QUICK).fit(X)
    raw = model.embed(X, normalize=False)
    lengths = np.linalg.norm(raw, axis=1, keepdims=True)
    assert raw.shape == (200, 4) and lengths.std() > 0.01
    np.testing.assert_allclose(model.embed(X), raw / lengths, atol=1e-6)


def test_derived_vectors_group_the_words_of_a_topic():
    model = NSTMTransformer(4, **QUICK).fit(X)
    vectors = model.word_embeddings_ / np.linalg.norm(model.word_embeddings_, axis=1)[:, None]
    topic_of_word = (vectors @ model.topic_embeddings_.T).argmax(axis=1)
    topic_of_block = model.transform(X[:4]).argmax(axis=1)
    assert np.mean(topic_of_word == np.repeat(topic_of_block, 25)) > 0.95


def test_given_vectors_stay_unless_trained():
    given = VECTORS.astype(np.float32)
    model = NSTMTransformer(4, embeddings=given, **QUICK).fit(X)
    np.testing.assert_array_equal(model.word_embeddings_, given)
    model.set_params(train_embeddings=True).fit(X)
    assert not np.allclose(model.word_embeddings_, given)
    np.testing.assert_array_equal(given, VECTORS.astype(np.float32))
    with pytest.raises(ValueError, match=r"4 rows.*100 columns"):
        NSTMTransformer(embeddings=given[:4]).fit(X)


def test_missing_vectors():
    def fit(known):
        table = WordVectors([*np.array(words())[known], "other"], [*VECTORS[known], VECTORS[0]])
        return NSTMTransformer(4, embeddings=table, **QUICK).fit(X, vocabulary=words())

    model = fit(np.arange(100) % 5 > 0)
    assert model.missing_embeddings_share_ == pytest.approx(0.2)
    assert np.mean(model.word_embeddings_[::5].argmax(axis=1) == np.arange(20) // 5) > 0.9
    with pytest.warns(UserWarning, match="missing 96%"):
        fit(np.arange(100) % 25 == 0)
    with pytest.raises(ValueError, match="none of the 100 words"):
        fit(np.zeros(100, bool))
    with pytest.raises(ValueError, match="TopicVectorizer"):
        NSTMTransformer(embeddings=WordVectors(words(), VECTORS)).fit(X)


def test_vectors_stay_aligned_in_a_search_over_min_df():
    table = WordVectors(words()[::-1], VECTORS[::-1])
    pipe = make_pipeline(
        TopicVectorizer(NSTMTransformer(4, embeddings=table, **QUICK)), LinearSVC()
    )
    grid = {"topicvectorizer__vectorizer__min_df": [25, 0.15]}
    search = GridSearchCV(pipe, grid, cv=2, error_score="raise").fit(texts(X, words()), y)
    step = search.best_estimator_[0]
    assert len(step.vocabulary_) < 100 and step.model_.embeddings is table
    rows = [words().index(word) for word in step.vocabulary_]
    np.testing.assert_allclose(step.model_.word_embeddings_, VECTORS[rows], rtol=1e-6)


def test_topic_vectorizer_input(make):
    documents = texts(X, words())
    model = TopicVectorizer(make())
    Z = model.fit_transform(iter(documents))
    np.testing.assert_array_equal(model.transform(np.array(documents)[:, None]), Z)
    assert model.score(documents) > 0 and model.partial_fit(documents).model_.n_iter_ == 6
    assert not hasattr(model.model, "components_")
    with pytest.raises(ValueError, match="Document 1 is None"):
        model.fit(["text", None])
    with pytest.raises(ValueError, match="one column of texts"):
        model.transform(X)


def test_published_params():
    bbc = S2WTMTransformer(**published_params("s2wtm", "bbc"))
    assert (bbc.n_components, bbc.prior, bbc.transport_weight) == (5, "vmf", 5.567)
    nstm = NSTMTransformer(**{**published_params("nstm"), **QUICK, "n_components": 4})
    nstm.set_params(embeddings=VECTORS).fit(X)
    unit = [v / np.linalg.norm(v, axis=1)[:, None] for v in (nstm.topic_embeddings_, VECTORS)]
    expected = torch.from_numpy(unit[0] @ unit[1].T).softmax(dim=1)
    np.testing.assert_allclose(nstm.components_, expected, rtol=1e-4)
    with pytest.raises(ValueError, match="search_snippets"):
        published_params("s2wtm", "snippets")
    with pytest.raises(ValueError, match="'s2wtm' or 'nstm'"):
        published_params("lda")
