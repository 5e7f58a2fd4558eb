import re
import sys
import tracemalloc

import numpy as np
import pytest
from sklearn.decomposition import NMF
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC
from skorch.callbacks import EarlyStopping

import sktopics
from sktopics import NSTMTransformer, TopicClassifier, TopicVectorizer
from sktopics._base.container import read_container, write_container
from sktopics._persistence.patterns import has_bounded_backtracking
from sktopics.text import TextVectorizer

from .helpers import WORDS, make_texts, rewrite

TEXTS, LABELS = make_texts(30, seed=0)
COUNTS = CountVectorizer(vocabulary=WORDS).transform(TEXTS)
pytestmark = pytest.mark.filterwarnings("ignore:Some topics repeat")


def nstm(**parameters):
    return NSTMTransformer(3, max_iter=2, hidden_size=4, device="cpu", random_state=0, **parameters)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.sktopics"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: make_pipeline(CountVectorizer(), NMF()), r"model.steps\[1\]\[1\]: NMF"),
        (lambda: TopicVectorizer(NMF()), "model.model: NMF"),
        (lambda: CountVectorizer(tokenizer=str.split), "tokenizer: str.split is code"),
        (lambda: CountVectorizer(analyzer=lambda text: text), "analyzer: .*<lambda> is code"),
        (lambda: type("LinearSVC", (LinearSVC,), {})(), "LinearSVC .* not their subclasses"),
        (lambda: LinearSVC().fit(COUNTS, LABELS).sparsify(), "coef_.*densify"),
        (
            lambda: GridSearchCV(LinearSVC(), {"C": [1]}, cv=2).fit(COUNTS, LABELS),
            "GridSearchCV.*best_estimator_",
        ),
        (lambda: nstm(callbacks=[("stop", EarlyStopping())]), "EarlyStopping"),
        (lambda: {"model": 1}, "not a dict"),
        (lambda: "model.sktopics", "model comes first"),
    ],
)
def test_anything_else_is_refused_by_name_and_the_old_file_stays(make, message, path):
    path.write_bytes(b"old")
    with pytest.raises(TypeError, match=message):
        sktopics.save(make(), path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_the_advice_on_callbacks_works(path):
    model = nstm(callbacks=[EarlyStopping("train_loss")]).fit(COUNTS)
    with pytest.raises(TypeError, match=r"EarlyStopping.*set_params\(callbacks=None\)"):
        sktopics.save(model, path)
    sktopics.save(model.set_params(callbacks=None), path)
    assert (sktopics.load(path).transform(COUNTS) == model.transform(COUNTS)).all()


def test_the_advice_on_callbacks_works_within_a_topic_vectorizer(path):
    model = TopicVectorizer(nstm(callbacks=[EarlyStopping("train_loss")])).fit(TEXTS)
    with pytest.raises(TypeError) as caught:
        sktopics.save(model, path)
    for part in re.findall(r"model\.(model_?)\.set_params\(callbacks=None\)", str(caught.value)):
        getattr(model, part).set_params(callbacks=None)
    sktopics.save(model, path)
    assert (sktopics.load(path).transform(TEXTS) == model.transform(TEXTS)).all()


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (nstm(), "the model: this NSTMTransformer"),
        (TopicVectorizer(nstm()), "the model: this TopicVectorizer"),
        (FrozenEstimator(TextVectorizer()), "the step 'estimator': this TextVectorizer"),
        (
            make_pipeline("passthrough", Normalizer(), make_pipeline(StandardScaler())),
            "the step 'pipeline__standardscaler': this StandardScaler",
        ),
    ],
)
def test_an_unfitted_model_is_refused(model, named, path):
    with pytest.raises(NotFittedError, match=f"Cannot save {named} is not fitted. Call fit first"):
        sktopics.save(model, path)
    assert not path.exists()


def test_paths_to_write_to_come_back_only_from_a_trusted_file(path, tmp_path):
    places = {"memory": str(tmp_path / "cache"), "nstmtransformer__checkpoint": tmp_path / "run"}
    sktopics.save(make_pipeline(nstm().fit(COUNTS)).set_params(**places), path)
    loaded = sktopics.load(path).fit(COUNTS)
    assert [loaded.get_params()[name] for name in places] == [None, None]
    assert list(tmp_path.iterdir()) == [path]
    assert sktopics.load(path, trusted=True).get_params().items() >= places.items()


@pytest.mark.parametrize(
    ("vectorizer", "setting"),
    [
        (CountVectorizer(), {"input": "filename"}),
        (CountVectorizer(), {"ngram_range": (1, 10**6)}),
        (CountVectorizer(), {"token_pattern": r"(\w+)+!"}),
        (TextVectorizer(), {"ngram_range": (1, 10**6)}),
    ],
)
def test_a_risky_vectorizer_needs_trust(vectorizer, setting, path):
    model = TopicVectorizer(nstm(), vectorizer).fit(TEXTS)
    model.vectorizer_.set_params(**setting)
    sktopics.save(model, path)
    with pytest.raises(ValueError, match=f"{next(iter(setting))}=.*trusted=True"):
        sktopics.load(path)
    assert sktopics.load(path, trusted=True).vectorizer_.get_params().items() >= setting.items()


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?u)\b\w\w+\b",
        r"\S+",
        r"[^,]+",
        r"(?u)\b[^\d\W]{3,}\b",
        r"\w+(?:['-]\w+)*",
        r"\b\w*[a-zA-Z]\w*\b",
        r"\b(?!\d+\b)\w[\w-]*\w\b",
        r"(?i)[#@]?\w+|https?://\S+|\d+(?:\.\d+)?|[^\w\s]",
        r"(?<!\w)([a-z]+)(?:'s)?",
    ],
)
def test_usual_token_patterns_pass(pattern):
    assert has_bounded_backtracking(pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        r"(\w+)+!",
        r"(?:\w+\s?)+$",
        r"(?:a|aa)+!",
        r"(?:a|\w)*?(?:\w\w|\w)*!",
        r"(?i)(?:ab|AB)+!",
        r"(?:(?i:a)b|Ab)+!",
        r"(?:[\u0600-\u06ff]x|\dx)+!",
        r"(?:a*)*!",
        r"(?:\w{1,9}){1,9}!",
        r".*.*!",
        r"\w*\w*\w*\w*\w*!",
        r"(?=(\w+)+!)",
        r"(?:){1000000000}",
        r"(\w+)\1",
        "a?" * 30 + "a" * 30,
        "(?:|)" * 40 + "!",
        "(?:" * 30 + "a" + ")+" * 30,
    ],
)
def test_patterns_that_can_run_away_do_not(pattern):
    assert not has_bounded_backtracking(pattern)


def step(model, number):
    return model["parameters"]["steps"][number]["items"][1]


def put(node, key, value):
    """Set an item of an encoded dict."""
    node["values"][node["keys"].index(key)] = value


def resize(model, **sizes):
    for name, size in sizes.items():
        put(step(model, 1)["state"]["architecture"], name, size)


def array_named(arrays, ending):
    return next(name for name in arrays if name.endswith(ending))


def shorten(arrays, ending):
    name = array_named(arrays, ending)
    arrays[name] = arrays[name][:-1]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    classifier = SGDClassifier(average=True, random_state=np.random.RandomState(0))
    pipeline = make_pipeline(CountVectorizer(), nstm(), StandardScaler(), classifier)
    path = tmp_path_factory.mktemp("sound") / "model.sktopics"
    sktopics.save(pipeline.fit(TEXTS, LABELS), path)
    sktopics.load(path)
    return path.read_bytes()


def generator_state(model):
    state = step(model, 3)["parameters"]["random_state"]["state"]
    return state["values"][state["keys"].index("state")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, a: m.update({"class": "this.Anything"}), "not among the classes"),
        (lambda m, a: m.update(type="pickle"), "unknown type"),
        (lambda m, a: m.update(type="tuple", items=[]), "no estimator"),
        (lambda m, a: m["attributes"].update(predict=1), "no fitted attribute 'predict'"),
        (lambda m, a: m["attributes"].update(__class__=1), "no fitted attribute"),
        (lambda m, a: step(m, 1)["parameters"].update(novelty=1), "'novelty'.*upgrade sktopics"),
        (lambda m, a: step(m, 1)["attributes"].update(model_=1), "no fitted attribute 'model_'"),
        (lambda m, a: step(m, 1).pop("state"), "no network"),
        (lambda m, a: step(m, 0)["parameters"].update(token_pattern="("), "regular expression"),
        (lambda m, a: put(step(m, 0)["attributes"]["vocabulary_"], "ship", 10**6), "columns"),
        (lambda m, a: resize(m, hidden_size=10**9), "sizes do not match"),
        (lambda m, a: resize(m, hidden_size=10**9, embedding_size=1 - 10**9), "not a size"),
        (lambda m, a: resize(m, n_topics=10**14), "oversized"),
        (lambda m, a: resize(m, n_words=10**9), "one word for each column"),
        (lambda m, a: a.pop(array_named(a, "statistics.counts")), "missing"),
        (lambda m, a: shorten(a, "statistics.counts"), "shape"),
        (lambda m, a: a.update({array_named(a, "var_"): np.empty((10**12, 0))}), "oversized"),
        (lambda m, a: shorten(a, "scale_"), "each column"),
        (lambda m, a: shorten(a, "intercept_"), "match its classes"),
        (lambda m, a: a[array_named(a, "network.background")].fill(np.nan), "NaN"),
        (lambda m, a: a[array_named(a, "classes_")].fill(2**31), "does not hold text"),
        (lambda m, a: m["parameters"]["steps"].append(m["parameters"]["steps"][1]), "used twice"),
        (lambda m, a: put(generator_state(m), "pos", -(10**6)), "out of range"),
    ],
)
def test_a_file_with_a_good_checksum_and_bad_contents(change, message, sound, path):
    path.write_bytes(sound)
    rewrite(path, change)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"Cannot load .*model.sktopics.*{message}"):
            sktopics.load(path)
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()
    assert "this" not in sys.modules


@pytest.fixture(scope="module")
def splitting():
    return TopicVectorizer(nstm(), split="passages", passage_words=4).fit(TEXTS)


def part(model, *attributes):
    for attribute in attributes:
        model = model["attributes"][attribute]
    return model


@pytest.mark.parametrize(
    ("place", "name", "value", "message"),
    [
        ((), "split", "chapters", "'split' parameter of TopicVectorizer"),
        ((), "split", True, "'split' parameter"),
        ((), "passage_words", 0, "'passage_words' parameter"),
        ((), "passage_words", None, "'passage_words' parameter"),
        (("vectorizer_",), "ngram_range", [2, 1], "'ngram_range' parameter of TextVectorizer"),
        (("vectorizer_",), "ngram_range", None, "'ngram_range' parameter"),
        (("vectorizer_",), "min_df", -1, "'min_df' parameter"),
        (("vectorizer_",), "language", "klingon", "language must be"),
        (("vectorizer_",), "stop_words", "ship", "'stop_words' parameter"),
        (("vectorizer_",), "empty_answers", [1], "'empty_answers' parameter"),
        (("vectorizer_",), "analyzer_", "word", "analyzer_ is not a TextAnalyzer"),
        (("vectorizer_",), "analyzer_", ..., "has no analyzer_"),
        (("vectorizer_",), "vocabulary_", ..., "has no vocabulary_"),
        (("vectorizer_",), "vocabulary_", ["ship"], "vocabulary_ is not a dict of words"),
        (
            ("vectorizer_",),
            "vocabulary_",
            {"type": "dict", "keys": ["ship"], "values": [10**6]},
            "number its columns",
        ),
        (("vectorizer_",), "max_df_", "auto", "max_df_ is not a whole number"),
        (("vectorizer_", "analyzer_"), "language", 1, "language must be"),
        (("vectorizer_", "analyzer_"), "stop_words", 1, "'stop_words' parameter of TextAnalyzer"),
        (("vectorizer_", "analyzer_"), "boilerplate", "a line", "'boilerplate' parameter"),
    ],
)
def test_a_malformed_text_vectorizer_or_split(splitting, path, place, name, value, message):
    def change(model, arrays):
        fields = part(model, *place)["attributes" if name.endswith("_") else "parameters"]
        del fields[name]
        if value is not ...:
            fields[name] = value

    sktopics.save(splitting, path)
    rewrite(path, change)
    for trusted in (False, True):
        with pytest.raises(ValueError, match=f"Cannot load .*model.sktopics.*{message}"):
            sktopics.load(path, trusted=trusted)


def test_the_passage_length_of_an_earlier_release_is_checked_too(splitting, path):
    def mark(length):
        sktopics.save(splitting, path)
        rewrite(path, lambda m, a: m["parameters"].update(split=None))
        rewrite(
            path, lambda m, a: part(m, "vectorizer_")["attributes"].update(passage_words_=length)
        )

    mark(7)
    loaded = sktopics.load(path)
    assert (loaded.split, loaded.passage_words) == ("passages", 7)
    mark("many")
    with pytest.raises(ValueError, match=r"Cannot load .*'passage_words' parameter"):
        sktopics.load(path)


def test_a_split_that_would_not_load_is_not_saved(path):
    model = TopicClassifier(nstm()).fit(TEXTS, LABELS).set_params(split="chapters")
    with pytest.raises(ValueError, match=r"Cannot save model\. The 'split' parameter"):
        sktopics.save(model, path)
    assert not path.exists()


def test_any_wrong_value_gives_a_model_or_a_value_error(sound, path):
    def places(node):
        keys = node if isinstance(node, dict) else range(len(node))
        for key in keys:
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    path.write_bytes(sound)
    values, arrays, _ = read_container(path, "model")
    rng, everywhere, refused = np.random.default_rng(0), list(places(values)), 0
    for i in rng.choice(len(everywhere), 150, replace=False):
        node, key = everywhere[i]
        old, node[key] = node[key], [None, -1, 10**30, "x", [], {}, 0.5][rng.integers(7)]
        write_container(path, "model", values, arrays)
        node[key] = old
        try:
            sktopics.load(path)
        except ValueError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 75


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("tally", lambda a: a[1:]),
        ("tally", lambda a: -a),
        ("reservoir.indices", lambda a: a + 1000),
        ("reservoir.labels", lambda a: a + 5),
    ],
)
def test_a_streams_spoilt_arrays_are_refused(make, tmp_path, name, spoil):
    path = tmp_path / "model"
    sktopics.save(make(2).partial_fit(np.eye(6) + 1), path)
    values, arrays, _ = read_container(path, "model")
    arrays[f"model.{name}"] = spoil(arrays[f"model.{name}"])
    write_container(path, "model", values, arrays)
    with pytest.raises(ValueError, match="Cannot load"):
        sktopics.load(path)
