import random
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skorch
import torch
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from skorch.callbacks import Callback, EarlyStopping, GradientNormClipping, LRScheduler

from sktopics import S2WTMTransformer
from tests.planted import assert_proportions, blocks, homogeneity, nmi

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


def test_torchs_global_modes_do_not_matter(make):
    expected = make().fit_transform(X)
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            np.testing.assert_array_equal(make().fit_transform(X), expected)
    finally:
        torch.set_default_dtype(torch.float32)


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


def test_progress_bar_only_when_verbose(make, capsys):
    make().fit(X)
    assert capsys.readouterr() == ("", "")
    make(verbose=1).fit(X)
    assert "5/5" in capsys.readouterr().err


def test_warm_start_continues(make):
    model = make(warm_start=True).fit(X).fit(X)
    assert model.n_iter_ == 10
    np.testing.assert_allclose(model.transform(X), make(max_iter=10).fit_transform(X), atol=0.02)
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


def test_repeated_topics_are_reported(make):
    with pytest.warns(ConvergenceWarning, match="same top words"):
        make(6).fit(np.tile(np.arange(30), (20, 1)))


def test_training_alone_finds_planted_topics(make):
    # From random weights two blocks often share a topic, so there are topics to spare.
    settings = {"n_components": 8, "init": "random", "readout": "decoder", "batch_size": 50}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        untrained = make(max_iter=1, learning_rate=1e-9, **settings).fit(X)
        model = make(max_iter=60, **settings).fit(X)
    unseen = blocks(seed=1)[0]
    assert nmi(untrained, X, y) < 0.4 and untrained.score(unseen) < 0.1
    assert homogeneity(model, X, y) > 0.9 and model.score(unseen) > 0.4
    assert model.loss_curve_[-1] < model.loss_curve_[0]
    top = np.argsort(-model.components_)[:, :5] // 25
    assert all([block] * 5 in top.tolist() for block in range(4))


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


def test_inverse_transform(make):
    model = make().fit(X)
    Z = model.transform(X)
    np.testing.assert_array_equal(model.inverse_transform(Z), Z @ model.components_)
    with pytest.raises(ValueError, match=r"3 columns.*4 topics"):
        model.inverse_transform(Z[:, :3])
