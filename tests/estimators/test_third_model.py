"""A model is its own module and one line of the registry."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import (
    check_no_attributes_set_in_init,
    check_parameters_default_constructible,
)

import sktopics
from sktopics._cli import main
from sktopics._estimators.registry import MODELS
from tests.estimators.third_model import LinearTransformer
from tests.planted import blocks, nmi, texts, words

pytestmark = pytest.mark.filterwarnings("ignore:Some topics repeat")
X, y = blocks()
QUICK = {"max_iter": 5, "random_state": 0, "device": "cpu"}


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setitem(MODELS, "linear", "tests.estimators.third_model:LinearTransformer")


def test_its_constructor_follows_scikit_learns_rules():
    check_parameters_default_constructible("LinearTransformer", LinearTransformer())
    check_no_attributes_set_in_init("LinearTransformer", LinearTransformer())


def test_it_fits_with_guidance():
    model = LinearTransformer(4, seed_words=[["b2w0"]], label_weight=1, **QUICK)
    model.fit(X, y, vocabulary=words())
    assert nmi(model, X, y) > 0.95 and model.score(X) > 0.3
    assert {word[:2] for word in model.top_words(5)[0]} == {"b2"}


def test_its_parameters_are_checked_and_have_their_roles():
    model = LinearTransformer(4, **QUICK).fit(X)
    assert model.learning_rate == 0.02
    with pytest.raises(ValueError, match="'gain' parameter of LinearTransformer"):
        LinearTransformer(gain=0).fit(X)
    with pytest.raises(ValueError, match=r"gain was 3\.0"):
        model.set_params(gain=1).partial_fit(X)
    model.set_params(gain=3.0, shrinkage=10).partial_fit(X)
    assert model.loss_curve_[-1] > 2 * model.loss_curve_[-2]


def test_it_streams_through_a_file(registered, tmp_path):
    unbroken, broken = LinearTransformer(4, **QUICK), sktopics.LinearTransformer(4, **QUICK)
    for rows in np.array_split(np.arange(200), 4):
        unbroken.partial_fit(X[rows])
        sktopics.save(broken.partial_fit(X[rows]), tmp_path / "model")
        broken = sktopics.load(tmp_path / "model")
    assert type(broken) is LinearTransformer and nmi(broken, X, y) > 0.95
    np.testing.assert_array_equal(broken.transform(X), unbroken.transform(X))
    np.testing.assert_array_equal(broken.components_, unbroken.components_)


def test_the_command_line_knows_it(registered, tmp_path, capsys):
    (tmp_path / "texts.txt").write_text("\n".join(texts(X, words())))
    options = ["--model", "linear", "--topics", "4", "--language", "none", "--quiet"]
    assert main(["fit", str(tmp_path / "texts.txt"), "--out", str(tmp_path), *options]) == 0
    assert type(sktopics.load(tmp_path / "model.sktopics").model_) is LinearTransformer
    assert all(f"b{block}w0" in out for out in [capsys.readouterr().out] for block in range(4))


def test_only_registered_classes_are_saved_or_built(registered, tmp_path, monkeypatch):
    model = LinearTransformer(4, **QUICK).fit(X)
    sktopics.save(model, tmp_path / "model")
    monkeypatch.delitem(MODELS, "linear")
    with pytest.raises(ValueError, match="not among the classes"):
        sktopics.load(tmp_path / "model")
    with pytest.raises(TypeError, match="LinearTransformer"):
        sktopics.save(model, tmp_path / "model")
