import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sktopics.datasets import make_topics
from sktopics.metrics import coherence, make_topic_scorer, topic_diversity

CORPUS = make_topics(300, 60, 4, document_length=25, random_state=0)
RNG = np.random.default_rng(0)
TEXTS = [" ".join(RNG.permutation(CORPUS.vocabulary.repeat(r))) for r in CORPUS.counts.toarray()]


class Planted(TransformerMixin, BaseEstimator):
    """A model whose topics are the chosen planted ones."""

    def __init__(self, first=0, stride=1):
        self.first = first
        self.stride = stride

    def fit(self, X, y=None):
        self.components_ = CORPUS.components[(self.first + self.stride * np.arange(4)) % 4]
        return self

    def transform(self, X):
        return X @ self.components_.T


def nmf():
    return NMF(4, init="nndsvda", tol=0.01, random_state=0)


def expected(vectorizer, model, texts, **options):
    words = vectorizer.get_feature_names_out()
    topics = [words[np.argsort(-row, kind="stable")[:10]] for row in model.components_]
    return (1 + coherence(topics, texts, **options).mean()) / 2 * topic_diversity(topics)


@pytest.mark.parametrize("options", [{}, {"measure": "cv"}, {"counting": "gensim"}])
def test_scores_the_topic_step_on_the_documents_given(options):
    pipe = make_pipeline(TfidfVectorizer(), nmf(), LinearSVC())
    pipe.fit(TEXTS[:200], CORPUS.target[:200])
    scorer = pickle.loads(pickle.dumps(make_topic_scorer(**options)))
    tokens = [text.split() for text in TEXTS[200:]]
    assert scorer(pipe, TEXTS[200:]) == pytest.approx(expected(*pipe[:2], tokens, **options))
    assert scorer(pipe, TEXTS[:200]) != scorer(pipe, TEXTS[200:])


def test_ngrams_are_counted_by_document():
    pipe = make_pipeline(CountVectorizer(ngram_range=(1, 2)), nmf()).fit(TEXTS)
    counts, words = pipe[0].transform(TEXTS), pipe[0].vocabulary_
    assert make_topic_scorer()(pipe, TEXTS) == expected(*pipe, counts, vocabulary=words)


class OwnVectorizer(TransformerMixin, BaseEstimator):
    """Counts words without being a CountVectorizer, so it has no `analyzer` or `ngram_range`."""

    def fit(self, X, y=None):
        self.counter_ = CountVectorizer().fit(X)
        self.vocabulary_ = self.counter_.vocabulary_
        return self

    def transform(self, X):
        return self.counter_.transform(X)

    def get_feature_names_out(self, input_features=None):
        return self.counter_.get_feature_names_out()

    def build_analyzer(self):
        return str.split


def test_any_vectorizer_with_an_analyzer_is_counted_in_windows():
    pipe = make_pipeline(OwnVectorizer(), nmf()).fit(TEXTS)
    assert make_topic_scorer()(pipe, TEXTS) == expected(*pipe, map(str.split, TEXTS))


def test_text_column_of_a_frame():
    frame = pd.DataFrame({"body": TEXTS, "year": 2000})
    branch = make_pipeline(CountVectorizer(), nmf())
    table = make_column_transformer((branch, "body"), remainder="passthrough").fit(frame)
    assert make_topic_scorer()(table, frame) == make_topic_scorer()(branch.fit(TEXTS), TEXTS)


@pytest.mark.parametrize("n_documents", [300, 4])  # with 4, coherence is negative
def test_repeating_the_best_topic_loses(n_documents):
    X = CORPUS.counts[:n_documents]

    def scores(scorer):
        repeats = [scorer(Planted(first, stride=0).fit(X), X) for first in range(4)]
        return scorer(Planted().fit(X), X), max(repeats)

    sound, repeated = scores(make_topic_scorer())
    assert sound > repeated
    sound, repeated = scores(make_topic_scorer(diversity_weight=0))
    assert sound < repeated


@pytest.mark.parametrize("search", [GridSearchCV, RandomizedSearchCV])
def test_searches_without_labels(search):
    pipe = make_pipeline(CountVectorizer(), Planted())
    extra = {"n_iter": 3} if search is RandomizedSearchCV else {}
    grid = {"planted__stride": [0, 1, 2]}
    found = search(pipe, grid, scoring=make_topic_scorer(), cv=2, **extra).fit(TEXTS)
    assert found.best_params_ == {"planted__stride": 1}


@pytest.mark.filterwarnings("ignore:.*OptunaSearchCV is experimental")
@pytest.mark.filterwarnings("ignore:`optuna.terminator` module has been deprecated")
@pytest.mark.filterwarnings("ignore:The OptunaSearchCV or classes from which it inherits")
def test_optuna_search():
    optuna = pytest.importorskip("optuna")
    integration = pytest.importorskip("optuna_integration")
    sampler = optuna.samplers.GridSampler({"stride": [0, 1, 2]}, seed=0)
    search = integration.OptunaSearchCV(
        Planted(),
        {"stride": optuna.distributions.IntDistribution(0, 2)},
        scoring=make_topic_scorer(),
        study=optuna.create_study(direction="maximize", sampler=sampler),
        n_trials=3,
        cv=2,
    )
    assert search.fit(CORPUS.counts).best_params_ == {"stride": 1}


@pytest.mark.parametrize("options", [{"measure": "x"}, {"top_n": 1}, {"diversity_weight": -1}])
def test_bad_options_fail_before_any_search(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        make_topic_scorer(**options)
