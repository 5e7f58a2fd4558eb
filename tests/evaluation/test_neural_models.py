import pandas as pd
import pytest

from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer
from sktopics.embeddings import WordVectors
from sktopics.evaluation import evaluate
from sktopics.metrics import make_topic_scorer

# A few steps are enough to test the wiring, and may leave topics alike.
pytestmark = pytest.mark.filterwarnings("ignore:.*same top words")


def test_both_models_are_evaluated_and_resumed(corpus, tmp_path):
    vectors = WordVectors(corpus.vocabulary[::-1], corpus.components.T[::-1])
    nstm = NSTMTransformer(embeddings=vectors, max_iter=3, device="cpu")
    models = {
        "S2WTM": S2WTMTransformer(max_iter=3, device="cpu"),
        "counts": nstm,
        "texts": TopicVectorizer(nstm),
    }
    options = {"seeds": 1, "svm_features": "embed", "resume": tmp_path, "progress": False}
    runs = evaluate(models, corpus, **options)
    assert runs.notna().all(axis=None)
    assert (runs.n_topics == 3).all()
    figures = runs.set_index("model").loc[:, "npmi":"svm_purity"]
    assert figures.loc["texts"].to_dict() == pytest.approx(figures.loc["counts"].to_dict())
    pd.testing.assert_frame_equal(evaluate(models, corpus, **options), runs)  # fit_seconds too


def test_the_scorer_looks_inside_a_topic_vectorizer(corpus):
    model = TopicVectorizer(S2WTMTransformer(3, max_iter=3, random_state=0)).fit(corpus.data)
    short = [" ".join(tokens[:10]) for tokens in corpus.tokens]  # one window each
    scorer = make_topic_scorer()
    counts = model.vectorizer_.transform(short)
    assert scorer(model, short) == pytest.approx(scorer(model.model_, counts))
