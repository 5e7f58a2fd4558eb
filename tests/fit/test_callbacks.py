"""skorch's own callbacks, as its users write them."""

import pickle

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from skorch import callbacks as cb

import sktopics
from sktopics import NSTMTransformer, TopicVectorizer
from tests.conftest import only_nstm
from tests.persistence.helpers import rewrite
from tests.planted import blocks, nmi, texts, words

X, y = blocks()
SCHEDULES = {
    "OneCycleLR": {"max_lr": 0.01, "total_steps": 20},
    "CyclicLR": {"base_lr": 0.001, "max_lr": 0.01, "step_size_up": 3},
    "CosineAnnealingLR": {"T_max": 20},
}


class Steps(cb.Callback):
    """Notes the rate and the momentum of each step, and stops the fit at step `last`."""

    def __init__(self, seen, last=None):
        self.seen, self.last = seen, last

    def on_batch_begin(self, net, **kwargs):
        if net.n_steps == self.last:
            raise KeyboardInterrupt
        self.seen += [(group["lr"], group["betas"][0]) for group in net.optimizer_.param_groups[:1]]


class Epochs(cb.Callback):
    n = 0

    def on_epoch_end(self, net, **kwargs):
        self.n += 1


class Writer:
    def __init__(self):
        self.losses = []

    def add_scalar(self, tag, scalar_value, global_step):
        if tag == "Loss/train_loss":
            self.losses.append(scalar_value)

    def close(self):
        pass


def schedule(policy):
    return cb.LRScheduler(
        getattr(torch.optim.lr_scheduler, policy), step_every="batch", **SCHEDULES[policy]
    )


def torchs_own(policy, rate):
    adam, seen = torch.optim.Adam([torch.ones(1, requires_grad=True)], rate), []
    scheduler = getattr(torch.optim.lr_scheduler, policy)(adam, **SCHEDULES[policy])
    for _ in range(20):
        seen.append((adam.param_groups[0]["lr"], adam.param_groups[0]["betas"][0]))
        adam.step(), scheduler.step()
    return seen


def weights(model, name):
    return model.net_.module_.get_parameter(name).detach().numpy().copy()


def reloaded(model, path):
    sktopics.save(model.set_params(callbacks=None), path)
    return sktopics.load(path)


@pytest.mark.parametrize("policy", SCHEDULES)
@pytest.mark.parametrize("way", ["fit", "stream", "later"])
@only_nstm
def test_a_schedule_runs_as_it_does_on_torchs_adam(make, policy, way):
    seen, model = [], make(batch_size=50)
    if way == "later":
        model.fit(X).set_params(warm_start=True)
    model.set_params(callbacks=[schedule(policy), Steps(seen)])
    for _ in range(5 if way == "stream" else 1):
        model.partial_fit(X) if way == "stream" else model.fit(X)
    np.testing.assert_allclose(seen, torchs_own(policy, model.learning_rate), rtol=1e-6)
    assert nmi(model, X, y) > 0.95


@pytest.mark.parametrize("policy", SCHEDULES)
@only_nstm
def test_a_schedule_ends_with_its_callback(make, policy, tmp_path):
    model = make(batch_size=50, callbacks=[schedule(policy)]).fit(X)
    before, loaded, seen = model.transform(X), reloaded(model, tmp_path / "model"), []
    assert np.abs(model.partial_fit(X).transform(X) - before).max() > 1e-3
    assert {group["lr"] for group in model.net_.optimizer_.param_groups} == {model.learning_rate}
    np.testing.assert_array_equal(loaded.partial_fit(X).transform(X), model.transform(X))
    model = make(batch_size=50, callbacks=[schedule(policy)]).fit(X)
    model.set_params(callbacks=[Steps(seen)]).partial_fit(X)
    assert seen == [(model.learning_rate, 0.9)] * 4


@pytest.mark.parametrize("pattern", ["input.*", "*"])
def test_a_fit_with_frozen_weights_saves_and_goes_on(make, pattern, tmp_path):
    start = make(callbacks=[cb.Freezer("*")], max_iter=1).fit(X)
    model = make(callbacks=[cb.Freezer(pattern)]).fit(X)
    first = weights(start, "input.word_weight")
    np.testing.assert_array_equal(weights(model.partial_fit(X), "input.word_weight"), first)
    loaded = reloaded(model, tmp_path / "model")
    np.testing.assert_array_equal(loaded.transform(X), model.transform(X))
    np.testing.assert_array_equal(*(m.partial_fit(X).transform(X) for m in (loaded, model)))
    assert not np.array_equal(weights(loaded, "input.word_weight"), first)


@only_nstm
def test_a_checkpoint_resumed_without_its_schedule_takes_the_plain_rate(make, tmp_path):
    saving = {"checkpoint": tmp_path / "fit", "checkpoint_every": 5, "batch_size": 50}
    with pytest.raises(KeyboardInterrupt):
        make(callbacks=[schedule("CosineAnnealingLR"), Steps([], 13)], **saving).fit(X)
    model = make(**saving).fit(X)
    assert {group["lr"] for group in model.net_.optimizer_.param_groups} == {model.learning_rate}


def test_a_freezer_acts_on_a_model_that_has_already_trained(make):
    model = make().fit(X)
    before, topics = weights(model, "input.word_weight"), model.transform(X)
    model.set_params(callbacks=[cb.Freezer("input.*")]).partial_fit(X)
    np.testing.assert_array_equal(weights(model, "input.word_weight"), before)
    assert not np.array_equal(model.transform(X), topics)


@only_nstm
def test_a_file_that_lacks_a_frozen_weights_moments_loads(make, tmp_path):
    def as_first_released(node, arrays):
        node["arrays"] = {
            k: v
            for k, v in node["arrays"].items()
            if not k.endswith(".input.bias") or k.startswith("network")
        }

    model, path = make().fit(X), tmp_path / "model"
    sktopics.save(model, path)
    rewrite(path, as_first_released)
    loaded = sktopics.load(path)
    np.testing.assert_array_equal(loaded.transform(X), model.transform(X))
    assert nmi(loaded.partial_fit(X), X, y) > 0.95


def test_given_vectors_can_be_unfrozen(tmp_path):
    given = np.random.default_rng(0).normal(size=(100, 6)).astype(np.float32)
    thaw = [cb.Unfreezer("word_vectors", at=3)]
    model = NSTMTransformer(4, embeddings=given, max_iter=2, random_state=0, callbacks=thaw)
    np.testing.assert_array_equal(model.fit(X).word_embeddings_, given)
    assert np.abs(model.partial_fit(X).word_embeddings_ - given).max() > 1e-3
    for each in (loaded := reloaded(model, tmp_path / "model"), model):
        np.testing.assert_array_equal(each.word_embeddings_, each.partial_fit(X).word_embeddings_)
        each.set_params(callbacks=thaw).partial_fit(X)
    np.testing.assert_array_equal(loaded.word_embeddings_, model.word_embeddings_)


def test_a_model_with_an_unfrozen_weight_opens_without_its_training_state(tmp_path):
    given = np.random.default_rng(0).normal(size=(100, 6)).astype(np.float32)
    thaw = [cb.Unfreezer("word_vectors")]
    model = NSTMTransformer(4, embeddings=given, max_iter=1, random_state=0, callbacks=thaw).fit(X)
    sktopics.save(model.set_params(callbacks=None), tmp_path / "model", training_state=False)
    np.testing.assert_array_equal(
        sktopics.load(tmp_path / "model").transform(X), model.transform(X)
    )


@only_nstm
def test_the_state_holds_no_trainer_but_history_and_callbacks_go_on(make, tmp_path):
    model = make(max_iter=2, callbacks=[("count", Epochs())])
    first = model.fit(X).net_
    assert b"skorch" not in pickle.dumps(model._state) and b"Adam" not in pickle.dumps(model._state)
    model = sktopics.editing.merge_topics(model, [[0, 1]]).partial_fit(X)
    assert model.net_.history[:, "train_loss"] == model.loss_curve_ and len(first.history) == 2
    assert [dict(net.callbacks_)["count"].n for net in (first, model.net_)] == [2, 3]
    loaded = reloaded(model, tmp_path / "model")
    assert loaded.net_ is loaded.net_ and loaded.net_.module_ is loaded._state.network
    assert loaded.net_.history[:, "train_loss"] == model.loss_curve_


@only_nstm
def test_callbacks_go_on_when_a_stream_gains_words(make):
    seen = []
    model = make(batch_size=50, callbacks=[schedule("CosineAnnealingLR"), Steps(seen)])
    wider = model.partial_fit(X, vocabulary=words())._with_words(["new"])
    assert len(wider.net_.module_.background) == 101 and len(model.net_.module_.background) == 100
    wider.partial_fit(np.pad(X.toarray(), [(0, 0), (0, 1)]))
    expected = torchs_own("CosineAnnealingLR", model.learning_rate)[:8]
    np.testing.assert_allclose(seen, expected, rtol=1e-6)


@pytest.mark.filterwarnings("ignore:Resuming from a checkpoint")
@pytest.mark.parametrize(
    ("make", "policy", "last"),  # at 10 the checkpoint is at an epoch's end, and at 13 within one
    [
        ("S2WTMTransformer", "OneCycleLR", 13),
        ("NSTMTransformer", "OneCycleLR", 10),
        ("NSTMTransformer", "CyclicLR", 13),
        ("S2WTMTransformer", "CosineAnnealingLR", 10),
        ("NSTMTransformer", "CosineAnnealingLR", 13),
    ],
    indirect=["make"],
)
def test_a_steered_fit_resumes_as_an_unbroken_one(make, policy, last, tmp_path):
    def fit(*more, **params):
        steering = [cb.Freezer("input.*"), cb.Unfreezer("word_*", at=2), schedule(policy), *more]
        own = {"train_embeddings": False} if isinstance(make(), NSTMTransformer) else {}
        return make(batch_size=50, callbacks=steering, **own, **params).fit(X)

    saving = {"checkpoint": tmp_path / "fit", "checkpoint_every": 4 if last == 10 else 5}
    with pytest.raises(KeyboardInterrupt):
        fit(Steps([], last), **saving)
    np.testing.assert_allclose(fit(**saving).transform(X), fit().transform(X), atol=1e-5)


@only_nstm
def test_the_users_own_logger_gets_the_records(make):
    writer = Writer()
    model = make(callbacks=[cb.TensorBoard(writer)])
    assert writer.losses == model.fit(X).partial_fit(X).loss_curve_ and len(writer.losses) == 6
    TopicVectorizer(model).fit(texts(X, words()))
    GridSearchCV(model, {"max_iter": [1]}, cv=2).fit(X)
    assert len(writer.losses) == 6 + 5 + 3


@only_nstm
def test_a_fit_leaves_the_users_callbacks_as_they_were(make):
    given = [cb.Freezer("input.*"), ("rate", schedule("CyclicLR")), cb.EarlyStopping("train_loss")]
    before = [dict(vars(item[1] if isinstance(item, tuple) else item)) for item in given]
    first, second = (clone(make(callbacks=given)).fit_transform(X) for _ in range(2))
    assert before == [vars(item[1] if isinstance(item, tuple) else item) for item in given]
    np.testing.assert_array_equal(first, second)


@only_nstm
def test_epoch_scoring_sees_the_model_as_it_trains(make):
    unseen = blocks(seed=1)[0]
    scorers = [
        cb.EpochScoring("normalized_mutual_info_score", on_train=True, name="nmi"),
        cb.EpochScoring(
            lambda net, X, y: net.predict_proba(unseen).max(), on_train=True, name="top"
        ),
    ]
    settings = {"init": "random", "max_iter": 20, "batch_size": 50, "target_weight": 0}
    model = make(callbacks=scorers, **settings).fit(X, list(y))
    history = model.net_.history
    assert history[0, "nmi"] < history[-1, "nmi"] == pytest.approx(nmi(model, X, y))
    assert history[-1, "top"] == pytest.approx(model.transform(unseen).max())
    np.testing.assert_array_equal(model.transform(X), make(**settings).fit_transform(X))


@pytest.mark.parametrize("kind", [cb.EpochScoring, cb.BatchScoring])
@only_nstm
def test_scoring_on_documents_that_are_not_there_is_refused(make, kind):
    with pytest.raises(ValueError, match=f"{kind.__name__}.*on_train=True"):
        make(callbacks=[kind("accuracy")]).fit(X, y)


@pytest.mark.parametrize(("size", "total"), [("auto", 2), (30, 7), (99, 3)])
@only_nstm
def test_the_progress_bar_counts_the_batches(make, size, total):
    model = make(max_iter=1, batch_size=size, callbacks=[("bar", cb.ProgressBar())]).fit(X)
    bar = dict(model.net_.callbacks_)["bar"].pbar_
    assert bar.n == bar.total == total


@only_nstm
def test_a_tapered_rate_falls_only_in_a_fit_that_no_callback_schedules(make):
    def scales(call, *others, **params):
        seen = []

        class Watch(cb.Callback):
            def on_batch_end(self, net, **kwargs):
                seen.append(net.optimizer_.scale)

        getattr(make(max_iter=1, batch_size=10, callbacks=[Watch(), *others], **params), call)(X)
        return seen

    warming = np.minimum(np.arange(1, 21) / 10, 1)
    np.testing.assert_allclose(scales("fit"), warming * np.arange(20, 0, -1) / 20)
    np.testing.assert_allclose(scales("partial_fit"), warming)
    np.testing.assert_allclose(scales("fit", cb.LRScheduler("StepLR", step_size=1)), warming)
    assert scales("fit", rate_schedule="constant") == [1] * 20
