import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopics import metrics
from sktopics.datasets import make_topics
from sktopics.embeddings import WordVectors
from sktopics.evaluation import baselines, evaluate, summarize
from tests.evaluation.helpers import Spy, nmf


def one_row(estimator, corpus, labels=None, **options):
    runs = evaluate(estimator, corpus, labels, seeds=[3], progress=False, **options)
    return runs.iloc[0].drop(["corpus", "protocol", "model", "seed", "fit_seconds"]).to_dict()


@pytest.mark.parametrize("protocol", ["s2wtm", "nstm"])
def test_every_column_against_the_protocol_by_hand(corpus, protocol):
    X, y, tokens, test = corpus.counts, corpus.target, corpus.tokens, slice(80, None)
    train, clustered = (slice(60), slice(None)) if protocol == "s2wtm" else (slice(80), test)
    if protocol == "nstm":
        corpus.split[60:80] = "train"
    vectors = WordVectors(corpus.vocabulary, corpus.components.T)
    on_train = nmf(4, 3).fit(X[train])
    main = nmf(4, 3).fit(X) if protocol == "s2wtm" else on_train

    def top(model, n=10):
        return corpus.vocabulary[np.argsort(-model.components_, kind="stable")[:, :n]]

    def coherence(model, texts, measure="npmi"):
        return metrics.coherence(top(model), texts, measure=measure, counting="gensim").mean()

    svm = make_pipeline(StandardScaler(), LinearSVC(random_state=0))
    predicted = svm.fit(on_train.transform(X[train]), y[train]).predict(on_train.transform(X[test]))
    largest = main.transform(X[clustered]).argmax(axis=1)
    expected = {
        "n_topics": 4,
        "npmi": coherence(main, tokens),
        "npmi_held_out": coherence(on_train, tokens[test]),
        "cv": coherence(main, tokens, "cv"),
        "diversity": len(set(top(main).ravel())) / 40,
        "irbo": metrics.inverted_rbo(top(main)),
        "wi_c": metrics.embedding_inverted_rbo(top(main), vectors),
        "nmi": nmi(y[clustered], largest),
        "purity": metrics.purity(y[clustered], largest),
        "svm_accuracy": np.mean(predicted == y[test]),
        "svm_nmi": nmi(y[test], predicted),
        "svm_purity": metrics.purity(y[test], predicted),
        "heading_accuracy": metrics.heading_accuracy(
            top(on_train), tokens[test], y[test], train_texts=tokens[train], train_labels=y[train]
        ),
    }
    if protocol == "nstm":
        half = metrics.best_half(top(main, 25), tokens, counting="gensim")
        expected |= {"best_half_npmi": half.coherence, "best_half_diversity": half.diversity}
    found = one_row(nmf(), corpus, protocol=protocol, n_topics=4, word_vectors=vectors)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("protocol", ["s2wtm", "nstm"])
def test_the_classifier_rests_on_no_test_document(corpus, fits, protocol):
    texts = [f"{text} only{row}" for row, text in enumerate(corpus.data)]
    given = {"data": texts, "target": corpus.target, "split": ["train"] * 70 + ["test"] * 30}
    pipe = make_pipeline(TfidfTransformer(), Spy())
    one_row(pipe, given, protocol=protocol, n_topics=3, vectorizer=CountVectorizer())
    assert all(fit["y"] is None for fit in fits)
    first, *others = fits
    assert {w for w in first["vocabulary"] if "only" in w} == {f"only{i}" for i in range(70)}
    assert first["X"].shape[0] == 70
    assert first["model"].transformed_[-2:] == [70, 30]
    whole = [(fit["X"].shape[0], fit["model"].transformed_) for fit in others]
    assert whole == ([(100, [100])] if protocol == "s2wtm" else [])


def test_the_baselines_find_planted_topics(capsys):
    runs = evaluate(baselines(), make_topics(100, 45, 3, random_state=0), seeds=2)
    assert list(zip(runs.model, runs.seed, strict=True)) == [
        (name, seed) for name in ("LDA", "NMF", "LSI") for seed in (0, 1)
    ]
    assert (runs.n_topics == 3).all()
    assert (runs.svm_accuracy >= 0.8).all()
    assert (runs.nmi[runs.model == "NMF"] > 0.8).all()
    assert "6/6" in capsys.readouterr().err


def test_every_form_of_one_corpus_gives_one_result(corpus, tmp_path):
    lines = zip(corpus.data, corpus.split, corpus.target, strict=True)
    (tmp_path / "corpus.tsv").write_text("".join(f"{t}\t{s}\t{y}\n" for t, s, y in lines))
    raw = {key: corpus[key] for key in ("data", "split", "target")}
    expected = pytest.approx(one_row(nmf(), corpus))
    assert one_row(nmf(), tmp_path) == expected
    assert one_row(nmf(), raw, vectorizer=CountVectorizer()) == expected
    assert one_row(make_pipeline(CountVectorizer(), nmf()), corpus) == expected
    series = [pd.Series(corpus[key], index=np.arange(100)[::-1]) for key in ("data", "target")]
    assert one_row(nmf(), *series) == one_row(nmf(), corpus.data, [f"c{y}" for y in corpus.target])


def test_words_follow_a_step_that_drops_columns(corpus):
    selector = VarianceThreshold(0.3)
    kept = selector.fit(corpus.counts).get_support()
    assert 10 < kept.sum() < 45
    fewer = corpus | {"counts": corpus.counts[:, kept], "vocabulary": corpus.vocabulary[kept]}
    assert one_row(make_pipeline(selector, nmf()), corpus)["npmi"] == one_row(nmf(), fewer)["npmi"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_protocols_sizes(corpus, fits):
    estimator = Spy(7)
    assert one_row(estimator, corpus)["n_topics"] == 3
    assert one_row(estimator, corpus, n_topics=None)["n_topics"] == 7
    assert np.isnan(one_row(estimator, corpus, n_topics=1)["irbo"])
    assert one_row(estimator, corpus, protocol="nstm")["n_topics"] == 100
    assert fits[-1]["X"].shape[0] == 80
    assert vars(estimator) == vars(Spy(7))


def test_options_change_their_own_columns(corpus):
    plain = one_row(Spy(), corpus)

    def changed(**options):
        return {
            key for key, value in one_row(Spy(), corpus, **options).items() if value != plain[key]
        }

    assert changed(counting="exact") == {"npmi", "npmi_held_out"}
    assert changed(reference=iter(corpus.tokens[:50])) == {"npmi", "cv"}
    assert changed(svm_features="embed") == {"svm_accuracy", "svm_nmi", "svm_purity"}


def test_without_labels_or_with_a_rare_one(corpus):
    columns = ["n_topics", "npmi", "npmi_held_out", "cv", "diversity", "irbo"]
    assert list(one_row(nmf(), corpus.data, n_topics=3)) == columns
    assert one_row(nmf(), corpus.data, [9, *corpus.target[1:]])["n_topics"] == 4


def test_each_protocol_has_its_summary():
    keys = {"corpus": "c", "protocol": "s2wtm", "n_topics": 3}
    runs = pd.DataFrame(keys | {"model": list("zzza"), "seed": [0, 1, 2, 0], "npmi": [0, 1, 5, 7]})
    table = summarize(runs)
    assert table[["model", "seeds", "npmi"]].to_numpy().tolist() == [["z", 3, 1], ["a", 1, 7]]
    table = summarize(runs.assign(protocol="nstm"))
    assert (table.npmi[0], table.npmi_std[0]) == pytest.approx((2, 7**0.5))
    assert summarize(runs, "max").npmi[0] == 5
    with pytest.raises(ValueError, match="mixes protocols"):
        summarize(pd.concat([runs, runs.assign(protocol="nstm")]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"protocol": "lda"}, "'s2wtm' or 'nstm'"),
        ({"counting": "x"}, "'exact' or 'gensim'"),
        ({"svm_features": "x"}, "'transform' or 'embed'"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": [1, 1]}, "distinct"),
        ({"n_topics": 0}, "n_topics"),
        ({"estimators": [Spy(), Spy(3)]}, "Name them"),
        ({"estimators": Spy}, "estimator"),
        ({"estimators": {}}, "no estimators"),
        ({"labels": [0, 1]}, "100 documents, but labels has 2"),
        ({"labels": [0] * 100}, "one label"),
        ({"labels": [0, 1, None, ""] * 25}, "50 document.* index 2"),
        ({"labels": [["a"], ["a", "b"]] * 50}, "exactly one label"),
        ({"vectorizer": CountVectorizer()}, "already counted"),
        ({"reference": ["cat dog"]}, "lists of tokens"),
        ({"corpus": ["cat dog"] * 9}, "no labels"),
        ({"corpus": ["cat dog"] * 3}, "at least 5"),
        ({"corpus": ["cat", None]}, "Document 1"),
        ({"corpus": np.eye(9)}, "'vocabulary'"),
    ],
)
def test_bad_input_fails_before_any_fit(corpus, fits, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        evaluate(**{"estimators": Spy(), "corpus": corpus} | change)
    assert not fits
