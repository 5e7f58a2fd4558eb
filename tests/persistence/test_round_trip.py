import copy
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_array_equal
from sklearn import linear_model as linear
from sklearn import preprocessing as scalers
from sklearn.base import clone
from sklearn.feature_extraction import text
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer
from sktopics._base.container import read_container, write_container
from sktopics._persistence.reader import Reader
from sktopics._persistence.writer import Writer
from sktopics.datasets import LemmaAnalyzer
from sktopics.embeddings import WordVectors
from sktopics.text import TextVectorizer
from tests.planted import blocks, nmi

from .helpers import WORDS, make_texts, outputs, rewrite, topic_step
from .make_fixtures import models

TEXTS, LABELS = make_texts(60, seed=0)
NEW, NEW_LABELS = make_texts(12, seed=1)
COUNTS = text.CountVectorizer(vocabulary=WORDS).transform(TEXTS)
SMALL = {"n_components": 3, "max_iter": 3, "device": "cpu", "random_state": 0}
both = pytest.mark.parametrize("kind", [S2WTMTransformer, NSTMTransformer])
# scikit-learn 1.6 passes options that later SciPy deprecates.
pytestmark = pytest.mark.filterwarnings("ignore:Some topics repeat", "ignore:scipy.optimize")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.sktopics"


@pytest.fixture
def reload(path):
    def reload(model, **options):
        sktopics.save(model, path)
        return sktopics.load(path, **options)

    return reload


def test_a_new_process_with_no_gpu_and_no_pickle_gives_the_same_bits(tmp_path):
    expected = {}
    for name, pipeline in models().items():
        sktopics.save(pipeline.fit(TEXTS, LABELS), tmp_path / f"{name}.sktopics")
        before = outputs(pipeline, NEW)
        model, vectorizer = topic_step(pipeline)
        model.partial_fit(vectorizer.transform(NEW), NEW_LABELS)
        expected[name] = [
            {k: v.tolist() for k, v in o.items()} for o in (before, outputs(pipeline, NEW))
        ]
    script = """
import json, pathlib, sys, torch, sktopics
from tests.persistence.helpers import make_texts, outputs, topic_step
torch.set_num_threads(int(sys.argv[2]))
texts, labels = make_texts(12, seed=1)
unpickled, found = [], {}
sys.addaudithook(lambda event, args: event == "pickle.find_class" and unpickled.append(args))
loaded = {p.stem: sktopics.load(p) for p in pathlib.Path(sys.argv[1]).glob("*.sktopics")}
assert not unpickled, unpickled
for name, pipeline in loaded.items():
    before = outputs(pipeline, texts)
    model, vectorizer = topic_step(pipeline)
    model.partial_fit(vectorizer.transform(texts), labels)
    after = outputs(pipeline, texts)
    found[name] = [{k: v.tolist() for k, v in o.items()} for o in (before, after)]
print(json.dumps(found))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, str(tmp_path), str(torch.get_num_threads())],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == expected


@both
@pytest.mark.parametrize("lazy_updates", [True, False])
def test_a_stream_that_is_saved_after_each_chunk_ends_as_an_unbroken_one(
    kind, lazy_updates, reload
):
    unbroken = kind(**SMALL, lazy_updates=lazy_updates, batch_size=8)
    broken = clone(unbroken)
    order = np.argsort(LABELS, kind="stable")  # later chunks bring new words
    for rows in np.array_split(order, 6):
        unbroken.partial_fit(COUNTS[rows])
        broken = reload(broken.partial_fit(COUNTS[rows]))
    assert_array_equal(broken.components_, unbroken.components_, strict=True)
    assert_array_equal(broken.transform(COUNTS), unbroken.transform(COUNTS), strict=True)
    assert broken.loss_curve_ == unbroken.loss_curve_


@both
def test_without_its_training_state_a_model_is_small_the_same_and_trains_on(kind, path):
    counts, labels = blocks(400, width=400, length=60)
    model = kind(4, max_iter=2, random_state=0).fit(counts)
    sktopics.save(model, path)
    whole = path.stat().st_size
    sktopics.save(make_pipeline(model), path, training_state=False)
    assert path.stat().st_size < 0.4 * whole
    loaded = sktopics.load(path)[0]
    for method in ("transform", "predict", "score_samples", "score"):
        assert_array_equal(getattr(loaded, method)(counts), getattr(model, method)(counts))
    assert_array_equal(loaded.components_, model.components_)
    assert sktopics.editing.split_topic(loaded, 0, counts).transform(counts).shape == (400, 5)
    loaded.partial_fit(counts)
    assert {state["step"] for state in loaded.net_.optimizer_.state.values()} == {4}
    assert loaded.score(counts) != model.score(counts)
    assert loaded.score(counts) > 0.99 * model.score(counts) and nmi(loaded, counts, labels) > 0.95


@both
def test_no_attribute_is_lost(kind, reload):
    frame = pd.DataFrame(COUNTS.toarray(), columns=WORDS)
    model = kind(**SMALL, label_weight=1.0).set_output(transform="pandas").fit(frame, LABELS)
    loaded = reload(model)
    assert vars(loaded).keys() == vars(model).keys()
    for name in {*vars(model), *model._cache.names()} - {"net_", "_cache"}:
        assert_array_equal(getattr(loaded, name), getattr(model, name), name, strict=True)
    pd.testing.assert_frame_equal(loaded.transform(frame), model.transform(frame))
    with pytest.raises(ValueError, match="feature names"):
        loaded.transform(frame[WORDS[::-1]])


@both
def test_saving_changes_nothing_and_gives_the_same_bytes_again(kind, reload, path):
    model = kind(**SMALL).fit(COUNTS)
    state = torch.get_rng_state()
    loaded, first = reload(model), path.read_bytes()
    for again in (loaded, model):
        sktopics.save(again, path)
        assert path.read_bytes() == first
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("device", ["cuda:63", torch.device("cuda:63")])
def test_a_model_from_a_missing_gpu_goes_on_learning(device, reload):
    model = NSTMTransformer(**SMALL).fit(COUNTS)
    assert reload(model).device == "cpu"
    loaded = reload(model.set_params(device=device))
    assert loaded.device == "auto"
    assert loaded.partial_fit(COUNTS).n_iter_ == 4


@pytest.mark.parametrize(
    "generator",
    [
        np.random.RandomState(1),
        np.random.RandomState(np.random.PCG64(1)),
        *(
            np.random.Generator(getattr(np.random, name)(1))
            for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
        ),
    ],
)
def test_a_generator_goes_on_where_it_was(generator, reload):
    generator = copy.deepcopy(generator)
    generator.normal()
    loaded = reload(S2WTMTransformer(**{**SMALL, "random_state": generator}).fit(COUNTS))
    assert type(loaded.random_state) is type(generator)
    assert_array_equal(loaded.random_state.normal(size=700), generator.normal(size=700))


def test_word_vectors_are_stored_once_and_serve_a_new_fit(reload, path):
    words = [*WORDS, *(f"other{i}" for i in range(1000))]
    vectors = WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 200)))
    model = TopicVectorizer(NSTMTransformer(**SMALL, embeddings=vectors)).fit(TEXTS)
    loaded = reload(model)
    assert loaded.model.embeddings is loaded.model_.embeddings
    assert loaded.model.embeddings == vectors
    assert path.stat().st_size < 1.5 * vectors.vectors.nbytes
    assert_array_equal(loaded.fit(NEW).components_, model.fit(NEW).components_)


def test_parameters_keep_their_types(reload, tmp_path):
    given = {
        "n_components": np.int64(3),
        "learning_rate": np.float32(0.01),
        "seed_words": (["ship"], ("café",)),
        "checkpoint": tmp_path / "checkpoint",
        "background": np.True_,
        "callbacks": [],
    }
    embeddings = np.random.default_rng(0).normal(size=(len(WORDS), 4))
    model = NSTMTransformer(**{**SMALL, **given}, embeddings=embeddings)
    loaded = reload(model.fit(COUNTS, vocabulary=WORDS), trusted=True)
    assert_array_equal(loaded.embeddings, embeddings, strict=True)
    for name, value in given.items():
        assert (getattr(loaded, name), type(getattr(loaded, name))) == (value, type(value))


def test_a_parameter_that_a_file_lacks_takes_its_default(path):
    sktopics.save(S2WTMTransformer(**SMALL, checkpoint_every=12345).fit(COUNTS), path)
    rewrite(path, lambda model, arrays: model["parameters"].pop("checkpoint_every"))
    assert sktopics.load(path).checkpoint_every == S2WTMTransformer().checkpoint_every


@pytest.mark.parametrize(
    "vectorizer",
    [
        text.CountVectorizer(ngram_range=(1, 2), min_df=2, max_features=30, dtype=np.float32),
        text.CountVectorizer(stop_words=["ship"], strip_accents="unicode"),
        text.CountVectorizer(vocabulary={"tide": 1, "ship": 0}, binary=True, dtype=int),
        text.CountVectorizer(vocabulary=np.array(WORDS), token_pattern=r"\b[a-z]{3,}\b"),
        text.CountVectorizer(vocabulary=set(WORDS), max_df=1),
        text.CountVectorizer(vocabulary=pd.Index(WORDS)),
        text.CountVectorizer(analyzer=LemmaAnalyzer(min_length=5, stop_words={"piano"})),
        text.TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), norm="l1"),
        text.TfidfVectorizer(use_idf=False, token_pattern=r"\w+(?:['-]\w+)*"),
        text.HashingVectorizer(n_features=64),
        TextVectorizer(stop_words="english", min_df=0.1, max_features=None, ngram_range=(1, 2)),
        TextVectorizer(None, stop_words=np.array(["ship"]), empty_answers={"nope"}, min_df=0),
        Pipeline(
            [
                ("inner", make_pipeline(text.CountVectorizer(), text.TfidfTransformer())),
                ("nothing", "passthrough"),
                ("scale", scalers.MaxAbsScaler()),
            ]
        ),
    ],
)
def test_vectorizers(vectorizer, reload):
    vectorizer = clone(vectorizer).fit(TEXTS)
    loaded = reload(vectorizer)
    expected = vectorizer.transform(NEW).toarray()
    assert_array_equal(loaded.transform(NEW).toarray(), expected, strict=True)
    assert_array_equal(loaded.fit(TEXTS).transform(NEW).toarray(), expected, strict=True)


@pytest.mark.filterwarnings("ignore::FutureWarning")  # defaults that scikit-learn will change
@pytest.mark.parametrize(
    "labels", [LABELS, np.array(LABELS, object), np.arange(60) % 3, np.arange(60) % 3 == 0]
)
@pytest.mark.parametrize(
    ("scaler", "classifier"),
    [
        (scalers.StandardScaler(), linear.LogisticRegression(C=0.5)),
        (scalers.MinMaxScaler((0, 2)), linear.LogisticRegressionCV(Cs=2, cv=StratifiedKFold(2))),
        (scalers.RobustScaler(), LinearSVC(class_weight="balanced", random_state=0)),
        (scalers.Normalizer(), linear.RidgeClassifier()),
        (scalers.MaxAbsScaler(), linear.RidgeClassifierCV()),
        (scalers.StandardScaler(with_mean=False), linear.Perceptron()),
        (scalers.StandardScaler(), linear.SGDClassifier("log_loss", random_state=0)),
        (scalers.StandardScaler(), linear.SGDClassifier(average=True, random_state=0)),
    ],
)
def test_scalers_and_classifiers(scaler, classifier, labels, reload):
    X = COUNTS.toarray().astype(np.float32)
    pipeline = clone(make_pipeline(scaler, classifier)).fit(X, labels)
    loaded = reload(pipeline)
    assert repr(loaded) == repr(pipeline)
    assert_array_equal(loaded.classes_, pipeline.classes_, strict=True)
    for _ in range(2):
        for method in ("predict", "decision_function", "predict_proba"):
            if hasattr(pipeline, method):
                expected = getattr(pipeline, method)(X)
                assert_array_equal(getattr(loaded, method)(X), expected, strict=True)
        for step in (*pipeline, *loaded):
            if hasattr(step, "partial_fit"):
                step.partial_fit(X[:20], labels[:20])


def test_markers_of_one_scikit_learn_version_stay_out_of_the_file(path):
    sktopics.save(linear.LogisticRegression(C=2.0).fit(COUNTS, LABELS), path)
    assert read_container(path, "model")[0]["model"]["parameters"] == {"C": 2.0}


def test_a_parameter_of_another_scikit_learn_version_is_dropped_with_a_warning(path):
    model = LinearSVC().fit(COUNTS, LABELS)
    sktopics.save(model, path)
    rewrite(path, lambda model, arrays: model["parameters"].update(novelty=3))
    with pytest.warns(UserWarning, match=r"written with scikit-learn 1\..*novelty=3 is dropped"):
        loaded = sktopics.load(path)
    assert_array_equal(loaded.coef_, model.coef_)


def through_a_file(value, path):
    writer = Writer(training_state=True)
    node = writer.write(value, "value")
    json.dumps(node, allow_nan=False)
    write_container(path, "model", {"value": node}, writer.arrays)
    values, arrays, version = read_container(path, "model")
    return Reader(arrays, trusted=False, version=version).read(values["value"])


_PLAIN = st.none() | st.booleans() | st.integers() | st.floats()
_KEYS = st.text(st.characters(), max_size=5) | st.sampled_from(["type", "\ud800"]) | st.integers()
_VALUES = st.recursive(
    _PLAIN | _KEYS,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(_KEYS, inner),
    max_leaves=10,
)
_DTYPES = st.sampled_from(["?", "i1", "u8", "f2", "f4", "f8", "U3", "S2"])
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@quick
@given(_VALUES)
def test_any_nesting_of_plain_values_survives(tmp_path_factory, value):
    assert repr(through_a_file(value, tmp_path_factory.getbasetemp() / "value")) == repr(value)


@quick
@given(hnp.arrays(_DTYPES, hnp.array_shapes(min_dims=0, max_dims=3, min_side=0)), st.booleans())
def test_any_array_survives(tmp_path_factory, array, transposed):
    array = array.T if transposed else array
    found = through_a_file(array, tmp_path_factory.getbasetemp() / "array")
    assert_array_equal(found, array, strict=True)
    assert found.flags.writeable
    if array.ndim == 2 and array.dtype.kind == "f":
        assert found.flags.f_contiguous == array.flags.f_contiguous
