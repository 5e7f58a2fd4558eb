import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from sktopics._estimators.wrappers import split_model

TEXTS = ["cat cat cat purr purr fur", "ship ship ship sail sail mast"] * 4
LABELS = [0, 1] * 4
TOPICS = [["cat", "purr"], ["ship", "sail"]]


def nmf():
    return NMF(2, init="random", random_state=0, tol=1e-3, max_iter=1000)


def lda():
    return LatentDirichletAllocation(2, random_state=0)


MODELS = {
    "pipeline": lambda: make_pipeline(CountVectorizer(), lda()),
    "classifier": lambda: make_pipeline(CountVectorizer(), nmf(), LinearSVC()),
    "tfidf step": lambda: make_pipeline(CountVectorizer(), TfidfTransformer(), nmf()),
    "tfidf vectorizer": lambda: make_pipeline(TfidfVectorizer(), "passthrough", nmf()),
    "nested": lambda: make_pipeline(make_pipeline(CountVectorizer(), lda()), LinearSVC()),
    "union": lambda: make_pipeline(CountVectorizer(), make_union(TfidfTransformer(), lda())),
    "frozen": lambda: FrozenEstimator(make_pipeline(CountVectorizer(), lda()).fit(TEXTS)),
    "search": lambda: GridSearchCV(
        make_pipeline(CountVectorizer(), lda(), LinearSVC()), {"linearsvc__C": [1]}, cv=2
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_every_wrapper_gives_the_planted_topics_and_raw_counts(name):
    parts = split_model(MODELS[name]().fit(TEXTS, LABELS))
    words = parts.top_words(2)
    assert sorted(words) == TOPICS
    proportions = parts.proportions(TEXTS)
    assert_allclose(proportions.sum(axis=1), 1)
    assert_allclose(parts.topic_word().sum(axis=1), 1)
    assert [words[k] for k in proportions.argmax(axis=1)] == TOPICS * 4
    assert_array_equal(
        parts.counts(TEXTS).toarray(), CountVectorizer().fit_transform(TEXTS).toarray()
    )
    assert_allclose(parts.proportions(parts.vectorizer.transform(TEXTS)), proportions)


@pytest.mark.parametrize("inside", [True, False])
def test_column_transformer(inside):
    frame = pd.DataFrame({"year": range(8), "body": TEXTS})
    if inside:
        model = make_column_transformer((make_pipeline(CountVectorizer(), lda()), "body"))
    else:
        model = make_pipeline(make_column_transformer((CountVectorizer(), "body")), lda())
    parts = split_model(model.fit(frame))
    assert sorted(parts.top_words(2)) == TOPICS
    assert_allclose(parts.proportions(frame), model.transform(frame))


def test_words_follow_feature_selection():
    model = make_pipeline(CountVectorizer(), SelectKBest(chi2, k=4), lda()).fit(TEXTS, LABELS)
    assert split_model(model).words.tolist() == ["cat", "purr", "sail", "ship"]


def test_bare_model_takes_its_words_from_the_caller_or_a_data_frame():
    vectorizer = CountVectorizer()
    X = vectorizer.fit_transform(TEXTS)
    model = nmf().fit(X)
    with pytest.raises(ValueError, match="vocabulary="):
        split_model(model).top_words()
    assert sorted(split_model(model, vectorizer.vocabulary_).top_words(2)) == TOPICS
    frame = pd.DataFrame(X.toarray(), columns=vectorizer.get_feature_names_out())
    assert sorted(split_model(lda().fit(frame)).top_words(2)) == TOPICS
    with pytest.raises(ValueError, match="2 words but the model has 6"):
        split_model(model, ["a", "b"])
    with pytest.raises(ValueError, match="columns 0 to 5"):
        split_model(model, dict.fromkeys("abcdef", 0))


def test_nmf_proportions_are_shares_of_the_words_whatever_the_scale_of_a_topic():
    model = make_pipeline(CountVectorizer(), nmf()).fit(TEXTS)
    model[-1].components_[0] *= 10
    mixed = " ".join([TEXTS[0], *[TEXTS[1]] * 3])
    assert_allclose(sorted(split_model(model).proportions([mixed])[0]), [0.25, 0.75], atol=1e-3)


def test_empty_document_is_uniform():
    parts = split_model(make_pipeline(CountVectorizer(), nmf()).fit(TEXTS))
    assert_allclose(parts.proportions(["", "cat"])[0], [0.5, 0.5])


def test_hashed_columns_have_no_words():
    model = make_pipeline(HashingVectorizer(n_features=8, alternate_sign=False), lda())
    assert split_model(model.fit(TEXTS)).vocabulary is None


def test_errors_name_the_cause():
    with pytest.raises(NotFittedError, match="Call fit"):
        split_model(make_pipeline(CountVectorizer(), nmf()))
    with pytest.raises(TypeError, match="no topic model"):
        split_model(make_pipeline(CountVectorizer(), LinearSVC()).fit(TEXTS, LABELS))
    with pytest.raises(ValueError, match="refit=True"):
        split_model(MODELS["search"]().set_params(refit=False).fit(TEXTS, LABELS))
    X = np.random.default_rng(0).random((6, 5))
    with pytest.raises(ValueError, match="negative"):
        split_model(TruncatedSVD(2).fit(X)).proportions(X)
