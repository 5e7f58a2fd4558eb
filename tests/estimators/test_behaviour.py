import pickle
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import skorch
import torch
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from skorch.callbacks import Callback, EarlyStopping, GradientNormClipping, LRScheduler

import sktopics
from sktopics import S2WTMTransformer
from tests.conftest import only_nstm
from tests.planted import assert_proportions, blocks, nmi, words

X, y = blocks()


class PressCtrlC(Callback):
    def on_batch_end(self, net, **kwargs):
        # A shell's background job starts with the signal ignored.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.signal(signal.SIGINT, earlier)


def global_state():
    numbers = np.random.get_state()
    return random.getstate(), numbers[1].tolist(), numbers[2], torch.get_rng_state().tolist()


def test_seeded_fits_are_identical_and_leave_global_generators_alone(make):
    before = global_state()
    first = make().fit(X)
    make(random_state=None).fit(X)
    assert global_state() == before
    torch.rand(3), np.random.rand(3)
    with ThreadPoolExecutor(2) as pool:
        others = list(pool.map(lambda labels: make().fit(X, labels), [None, y]))
    for other in others:
        np.testing.assert_array_equal(other.components_, first.components_)
        np.testing.assert_array_equal(other.transform(X), first.transform(X))
    assert not np.array_equal(make(random_state=1).fit_transform(X), first.transform(X))


def test_rows_are_transformed_on_their_own(make):
    model = make().fit(X)
    Z = model.transform(X)
    np.testing.assert_array_equal(model.transform(X), Z)
    np.testing.assert_allclose(model.transform(X[::-1])[::-1], Z, atol=1e-5)
    np.testing.assert_allclose([model.transform(X[[i]])[0] for i in range(9)], Z[:9], atol=1e-5)


@pytest.mark.filterwarnings("ignore:Some topics repeat")
@pytest.mark.parametrize("rate", [1e3, 1e6, 1e12])
def test_a_wild_learning_rate_never_gives_a_nan_model(make, rate):
    try:
        model = make(learning_rate=rate).fit(X)
    except FloatingPointError as error:
        assert "learning_rate" in str(error)
    else:
        assert_proportions(model.transform(X), (200, 4))
        assert_proportions(model.components_, (4, 100))


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_failed_call_loses_nothing(make, method):
    model, twin = make().fit(X), make().fit(X)
    with pytest.raises(FloatingPointError, match="learning_rate"):
        getattr(model.set_params(learning_rate=1e38, batch_size=20), method)(X[:100])
    model.set_params(**twin.get_params())
    np.testing.assert_array_equal(model.partial_fit(X).components_, twin.partial_fit(X).components_)


@only_nstm
def test_ctrl_c_reaches_the_caller(make):
    model = make(callbacks=[EarlyStopping("train_loss"), PressCtrlC()])
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    with pytest.raises(KeyboardInterrupt):
        GridSearchCV(model, {"n_components": [2]}, cv=2).fit(X)
    for unfitted in (model, make(), clone(make().fit(X))):
        for method in ("transform", "score", "inverse_transform"):
            with pytest.raises(NotFittedError):
                getattr(unfitted, method)(X)
        with pytest.raises(NotFittedError):
            unfitted.top_words()


@only_nstm
def test_skorch_callbacks(make):
    stopper = EarlyStopping("train_loss", patience=2, threshold=0.9, load_best=True)
    schedule = LRScheduler("ExponentialLR", gamma=0.5)
    callbacks = [stopper, ("clip", GradientNormClipping(1.0)), schedule]
    model = make(max_iter=50, learning_rate=0.008, callbacks=callbacks).fit(X)
    assert isinstance(model.net_, skorch.NeuralNet)
    assert model.n_iter_ == len(model.loss_curve_) == 3
    assert model.net_.optimizer_.param_groups[0]["lr"] <= 0.002
    assert stopper.misses_ == 0  # the copy counted two
    with pytest.raises(ValueError, match="monitor='train_loss'"):
        make(callbacks=[EarlyStopping()]).fit(X)


@only_nstm
def test_progress_bar_only_when_verbose(make, capsys):
    make().fit(X)
    assert capsys.readouterr() == ("", "")
    make(verbose=1).fit(X)
    assert "10/10" in capsys.readouterr().err


def test_warm_start_continues(make):
    steady = {"rate_schedule": "constant"}  # a tapered rate falls to zero in each call
    model = make(warm_start=True, **steady).fit(X).fit(X)
    assert model.n_iter_ == 10
    once = make(max_iter=10, **steady).fit_transform(X)
    np.testing.assert_allclose(model.transform(X), once, atol=0.02)
    with pytest.raises(ValueError, match="n_components was 4"):
        model.set_params(n_components=5).fit(X)


def test_choices_are_listed(make, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match="'auto', 'cpu'"):
        make(device="cuda").fit(X)
    with pytest.raises(ValueError, match=r"'vmf'.*'dirichlet'"):
        S2WTMTransformer(prior="vfm").fit(X)


def test_every_parameter_rejects_nonsense(make):
    for name in make().get_params():
        with pytest.raises(ValueError, match=name):
            make().set_params(**{name: -1.5}).fit(X)


@pytest.mark.parametrize("name", ["max_iter", "n_components"])
@pytest.mark.parametrize("flag", [True, False])
@only_nstm
def test_a_flag_is_no_number(make, name, flag):
    with pytest.raises(ValueError, match=name):
        make().set_params(**{name: flag}).fit(X)


def test_repeated_topics_are_reported(make):
    with pytest.warns(ConvergenceWarning, match="same top words"):
        make(6, max_copies=None).fit(np.tile(np.arange(30), (20, 1)))


def test_no_epochs_give_the_start_as_an_ordinary_model(make, tmp_path):
    model = make(max_iter=0, checkpoint=tmp_path / "fit").fit(X)
    assert model.n_iter_ == 0 and model.loss_curve_ == []
    assert nmi(model, X, y) > 0.95 and model.score(X) > 0.3
    barely = make(max_iter=1, learning_rate=1e-12, target_weight=0).fit(X)
    np.testing.assert_allclose(model.transform(X), barely.transform(X), atol=1e-6)
    np.testing.assert_allclose(model.components_, barely.components_, atol=1e-6)
    sktopics.save(model, tmp_path / "model")
    resumed = sktopics.load(tmp_path / "model").set_params(warm_start=True, max_iter=5).fit(X)
    assert np.mean(resumed.predict(X) == make().fit_predict(X)) > 0.98
    assert resumed.n_iter_ == 5 and not np.allclose(resumed.transform(X), model.transform(X))
    assert model.partial_fit(X).n_iter_ == 1


@pytest.mark.parametrize(
    ("method", "step"),
    [
        *product(
            ["fit", "partial_fit"],
            [f"_fit.fit.{step}" for step in ("_train", "_read_out", "_note_fits")],
        ),
        ("fit", "_estimators.cache.topic_components"),
    ],
)
@only_nstm
def test_an_interrupt_at_any_step_leaves_the_very_same_model(make, method, step, monkeypatch):
    model = make(label_weight=1).fit(X, y)
    before, kept = dict(vars(model)), pickle.dumps(model._pack())
    monkeypatch.setattr(f"sktopics.{step}", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        getattr(model, method)(X[:90] if method == "partial_fit" else X[:90, :50], y[:90])
    assert vars(model).keys() == before.keys()
    assert all(vars(model)[name] is value for name, value in before.items())
    assert pickle.dumps(model._pack()) == kept


@only_nstm
def test_a_new_fit_drops_the_attributes_that_no_longer_hold(make):
    model = make(label_weight=1).fit(pd.DataFrame(X.toarray(), columns=words()), y)
    model.set_params(label_weight=0).fit(X)
    assert not {"label_classes_", "feature_names_in_"} & vars(model).keys()
    assert model.vocabulary_ is None


def test_score_follows_its_definition(make):
    model = make(weighting="counts").fit(X)
    unigram = X.sum(axis=0) / X.sum()
    gain = tokens = 0
    held_out = blocks(20, seed=2)[0].toarray() * 0.7
    for row in held_out:
        second = np.flatnonzero(row)[1::2]
        first = row.copy()
        first[second] = 0
        logits = model.net_.module_.word_logits(torch.from_numpy(model.transform([first])))
        predicted = logits.softmax(1).detach().numpy()[0]
        gain += row[second] @ np.log(predicted[second] / unigram[second])
        tokens += row[second].sum()
    assert model.score(held_out) == pytest.approx(gain / tokens, abs=1e-5)


def test_score_gains_nothing_without_topics(make):
    noise = np.random.default_rng(0).poisson(3 / np.arange(1, 101), (600, 100))
    assert -0.3 < make(max_iter=30).fit(noise[:400]).score(noise[400:]) < 0.02


@only_nstm
def test_inverse_transform(make):
    model = make().fit(X)
    Z = model.transform(X)
    np.testing.assert_array_equal(model.inverse_transform(Z), Z @ model.components_)
    with pytest.raises(ValueError, match=r"3 columns.*4 topics"):
        model.inverse_transform(Z[:, :3])
