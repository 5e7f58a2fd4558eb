"""The modes that a caller has set for torch change no result, and are left as they were."""

import pickle
from contextlib import contextmanager, nullcontext

import pytest
import torch
from numpy.testing import assert_equal

import sktopics
from sktopics import editing, inspection, transport
from tests.planted import blocks, texts, words

X, y = blocks(120, k=4)


@contextmanager
def double_precision():
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


MODES = {
    "inference": torch.inference_mode,
    "no_grad": torch.no_grad,
    "autocast": lambda: torch.autocast("cpu"),
    "device": lambda: torch.device("meta"),  # like a GPU, it is not the device of the data
    "dtype": double_precision,
}


def current_modes():
    return (
        torch.is_inference_mode_enabled(),
        torch.is_grad_enabled(),
        torch.is_autocast_enabled("cpu"),
        torch.get_default_device(),
        torch.get_default_dtype(),
    )


def assert_same_in_every_mode(compute):
    expected = compute()
    for name, mode in MODES.items():
        with mode():
            before = current_modes()
            assert_equal(compute(), expected, err_msg=name)
            assert current_modes() == before


def test_a_models_whole_life(make, tmp_path):
    def compute():
        model = make(3, max_iter=1).fit(X[y < 3], vocabulary=words(4)).partial_fit(X[y < 3])
        model = editing.add_topics(editing.reduce_topics(model, 2), X)
        model = editing.drop_topics(editing.split_topic(model, 0, X), 1)
        sktopics.save(model, tmp_path / "model")
        model = pickle.loads(pickle.dumps(sktopics.load(tmp_path / "model"))).partial_fit(X)
        results = [model.transform(X), model.predict(X), model.score_samples(X), model.score(X)]
        vectors = model.embed(X) if hasattr(model, "embed") else model.topic_embeddings_
        return [*results, vectors, model.components_, inspection.topic_table(model, X).to_dict()]

    assert_same_in_every_mode(compute)


def test_a_model_made_in_inference_mode_learns_on_outside_it(make):
    results = []
    for mode in (nullcontext, torch.inference_mode):
        with mode():
            model = pickle.loads(pickle.dumps(make(max_iter=1).fit(X)))
        results.append(model.partial_fit(X).transform(X))
    assert_equal(*results)


def test_a_classifier():
    documents = texts(X, words(4))

    def compute():
        model = sktopics.S2WTMTransformer(4, max_iter=1, random_state=0)
        classifier = sktopics.TopicClassifier(model, random_state=0).fit(documents, y)
        return classifier.predict_proba(documents)

    assert_same_in_every_mode(compute)


@pytest.mark.parametrize("name", transport.__all__)
def test_a_transport_function(name):
    generator = torch.Generator().manual_seed(0)
    points = torch.nn.functional.normalize(torch.randn(2, 12, 5, generator=generator), dim=2)
    shares = points.softmax(dim=2)
    planes = transport.random_planes(7, 5, generator=generator)
    cost = torch.rand(5, 5, generator=generator)

    def compute():
        function = getattr(transport, name)
        if name.startswith("sinkhorn"):
            return function(*shares, cost).numpy()
        if name == "random_planes":
            return function(7, 5, generator=generator.manual_seed(1)).numpy()
        given = planes if name.startswith("spherical") else planes[:, :, 0]
        keyword = "planes" if name.startswith("spherical") else "directions"
        drawn = function(*points, generator=generator.manual_seed(1))
        return drawn.numpy(), function(*points, **{keyword: given.numpy()}).numpy()

    assert_same_in_every_mode(compute)
