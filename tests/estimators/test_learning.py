"""Training itself, from random weights, where no start can do its work.

Each test fails if the optimiser takes no step, and each test of a term if that term is dropped.
"""

import numpy as np
import ot
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.svm import LinearSVC

from sktopics import NSTMTransformer, S2WTMTransformer
from tests.conftest import only_nstm, only_s2wtm
from tests.planted import blocks, homogeneity, words

pytestmark = pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")
X, y = blocks()
UNSEEN, UNSEEN_LABELS = blocks(seed=1)
RANDOM = {"init": "random", "readout": "decoder", "batch_size": 50, "device": "cpu"}
RANDOM |= {"target_weight": 0}  # or the targets would do the work of the term that is tested
VECTORS = np.repeat(np.eye(4, 6), 25, axis=0) + np.random.default_rng(0).normal(0, 0.1, (100, 6))

# For code that the models share. test_guidance.py trains NSTM on labels.


def steady(make):
    """Even so, and with topics to spare, S2WTM may leave two blocks in one topic: that is 0.75."""
    return {"theta_dropout": 0.5, "link": "softmax"} if "prior" in vars(make()) else {}


@pytest.mark.parametrize("transport", [{}, {"transport_weight": 0}], ids=["whole", "likelihood"])
def test_training_finds_planted_topics(make, transport):
    settings = {**RANDOM, **transport, **steady(make)}
    before, after = (make(8, max_iter=n, **settings).fit(X) for n in (0, 60))
    assert homogeneity(before, UNSEEN, UNSEEN_LABELS) < 0.4 and before.score(UNSEEN) < 0.1
    assert homogeneity(after, UNSEEN, UNSEEN_LABELS) > 0.7 and after.score(UNSEEN) > 0.4


def test_a_stream_learns_from_random_weights(make):
    model = make(8, max_iter=0, **RANDOM, **steady(make)).fit(X)
    assert homogeneity(model, X, y) < 0.4
    for rows in np.array_split(np.arange(200), 2) * 60:
        model.partial_fit(X[rows])
    assert homogeneity(model, UNSEEN, UNSEEN_LABELS) > 0.7


@pytest.mark.parametrize("prior", ["vmf", "uniform", "dirichlet"])
def test_the_sliced_term_draws_points_to_the_prior(prior):
    rng = np.random.default_rng(0)
    sample = {
        "vmf": stats.vonmises_fisher(np.eye(4)[0], 10).rvs(200, random_state=rng),
        "uniform": stats.uniform_direction(4).rvs(200, random_state=rng),
        "dirichlet": rng.dirichlet([0.1] * 4, 200),
    }[prior]

    def distance(**params):
        model = S2WTMTransformer(4, prior=prior, random_state=0, **RANDOM, **params).fit(X)
        points = model.embed(X, normalize=prior != "dirichlet")
        return ot.emd2([], [], cdist(points, sample, "sqeuclidean"))

    without = min(distance(max_iter=0), distance(max_iter=25, transport_weight=0))
    assert distance(max_iter=25, transport_weight=1000) < 0.5 * without


def test_the_sinkhorn_term_carries_topics_to_their_documents_words():
    def fit(**params):
        settings = {**RANDOM, "embeddings": VECTORS, "likelihood_weight": 0, "random_state": 0}
        model = NSTMTransformer(12, **settings, **params).fit(X)
        costs = cdist(model.topic_embeddings_, VECTORS, "cosine")
        pairs = zip(model.transform(X[:40]).astype(float), X[:40].toarray(), strict=True)
        cost = np.mean([ot.emd2(a / a.sum(), b / b.sum(), costs) for a, b in pairs])
        return cost, homogeneity(model, X, y)

    untrained, (cost, quality) = fit(max_iter=0), fit(max_iter=60)
    assert fit(max_iter=60, transport_weight=0) == untrained
    assert cost < 0.4 * untrained[0] and quality > 0.9 > 0.4 > untrained[1]


@pytest.mark.parametrize("order", [(2, 0, 3), (1, 3, 0)])
def test_the_seed_term_gives_each_list_its_topic(make, order):
    # NSTM's start turns its topics toward the seeds, so its own terms would do the work too.
    own = {"likelihood_weight": 1e-6, "transport_weight": 0} if "embeddings" in vars(make()) else {}
    seeds = [[f"b{block}w0", f"b{block}w1"] for block in order]

    def hits(max_iter):
        model = make(seed_words=seeds, max_iter=max_iter, **RANDOM, **own)
        if own:  # vectors that say nothing of the blocks
            model.set_params(embeddings=np.ones((100, 2)))
        topics = model.fit_transform(X, vocabulary=words()).argmax(axis=1)
        return min(np.mean(topics[y == block] == topic) for topic, block in enumerate(order))

    assert hits(0) < 0.5 and hits(40) > 0.9


@only_s2wtm
def test_the_label_term_brings_out_a_faint_subject(make):
    faint, labels = blocks(600, k=3, width=5, length=2, noise=0)
    counts = sparse.hstack([blocks(600, length=30)[0], faint]).tocsr()
    partly = np.where(np.arange(600) < 300, labels, -1)

    def accuracy(**params):
        Z = make(**{**RANDOM, "batch_size": 100}, **params).fit_transform(counts, partly)
        return LinearSVC().fit(Z[:300], labels[:300]).score(Z[300:], labels[300:])

    without = max(accuracy(label_weight=10, max_iter=0), accuracy(max_iter=50))
    assert accuracy(label_weight=10, max_iter=50) > 0.85 > 0.6 > without


@only_nstm
def test_a_stream_remembers_where_its_earlier_documents_went(make):
    def agreement(**params):
        model = make().fit(X)
        wanted = model.transform(X).argmax(axis=1)
        # Each block's words get the next one's weights, so only the tally knows the old numbers.
        for name, table in model.net_.module_.named_parameters():
            if "word_" in name:
                table.data = table.data.roll(25, 0)
        model.set_params(**params)
        for rows in np.array_split(np.arange(200), 10) * 6:
            model.partial_fit(UNSEEN[rows])
        return np.mean(model.transform(X).argmax(axis=1) == wanted)

    assert agreement() > 0.9 and agreement(target_weight=0) < 0.1


def test_training_can_find_every_planted_topic(make):
    model = make(8, max_iter=60, **RANDOM).set_params(target_weight=10).fit(X)
    assert homogeneity(model, X, y) > 0.9 and model.loss_curve_[-1] < model.loss_curve_[0]
    top = np.argsort(-model.components_)[:, :5] // 25
    assert all([block] * 5 in top.tolist() for block in range(4))
