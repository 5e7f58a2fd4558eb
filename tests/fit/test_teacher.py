"""The targets, against the formula on dense arrays, and what training toward them gains."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.preprocessing import normalize

from sktopics import S2WTMTransformer
from sktopics._counts.rows import SparseRows
from sktopics._fit.batch import Batch
from sktopics._fit.networks.guidance import join_pairs
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.targets import leave_out, teacher
from sktopics.datasets import make_topics
from tests.planted import blocks, nmi

X, y = blocks(60, length=8)
TFIDF = sparse.csr_array(normalize(X.astype(np.float32)))


def taught(rows=slice(None), remembered=None, topics=y, tfidf=TFIDF):
    remembered = torch.zeros(101, 4) if remembered is None else remembered
    sample = teacher.TeacherSample(np.arange(60)[rows], tfidf[rows], None, topics[rows])
    return teacher.Teacher(
        sample, 60, remembered, torch.zeros(100, 0), ProcessGroup(torch.device("cpu"), False)
    )


def scores_of(teaching, tfidf=TFIDF):
    return teaching.scores(SparseRows.from_csr(tfidf), torch.arange(60), None).numpy()


@pytest.mark.parametrize("path", [leave_out.compiled_leave_out, leave_out.torch_leave_out])
def test_leaving_a_document_out_equals_deleting_it(path, monkeypatch):
    monkeypatch.setattr(leave_out, "_BLOCK_SIZE", 333)
    rng = np.random.default_rng(0)
    dense, votes, weights = TFIDF.toarray(), rng.dirichlet([1] * 3, 60), rng.random(100)
    others = (np.delete(dense, d, 0).T @ np.delete(votes, d, 0) for d in range(60))
    expected = [row * weights @ np.sqrt(sums) for row, sums in zip(dense, others, strict=True)]
    arrays = (torch.tensor(a, dtype=torch.float32) for a in (votes, dense.T @ votes, weights))
    np.testing.assert_allclose(path(SparseRows.from_csr(TFIDF), *arrays), expected, atol=1e-4)


def test_a_document_cannot_vote_for_itself():
    alone = sparse.csr_array(sparse.eye_array(60, 100, dtype=np.float32) * 0.7)
    assert not scores_of(taught(tfidf=alone), alone).any()


def test_votes_mend_misplaced_documents():
    teaching = taught(topics=np.where(np.arange(60) < 20, (y + 1) % 4, y))
    teaching.vote(5)
    assert np.mean(teaching.votes[:-1].argmax(dim=1).numpy() == y) > 0.95


def test_remembered_sums_stand_for_their_documents():
    earlier = taught(slice(30)).teacher_sums
    later, whole = taught(slice(30, None), earlier), taught()
    np.testing.assert_allclose(later.teacher_sums, whole.teacher_sums, atol=1e-5)
    np.testing.assert_allclose(scores_of(later)[30:], scores_of(whole)[30:], atol=1e-4)


@pytest.mark.parametrize(("share", "n_pairs"), [(0, 0), (0.5, 1), (1, 3)])
def test_joined_documents_are_sums_with_mean_targets(share, n_pairs):
    words, target = SparseRows.from_csr(TFIDF[:7]), torch.eye(7)
    batch, mixed = join_pairs(Batch(words, torch.arange(7), None), target, share)
    assert len(batch) == 7 - n_pairs and (mixed.sum(dim=1) == 1).all()
    expected = mixed.sqrt().numpy() @ TFIDF[:7].toarray()
    np.testing.assert_allclose(batch.words @ torch.eye(100), expected, atol=1e-6)
    np.testing.assert_allclose(batch.words.sum_rows(batch.words.values), expected.sum(1), atol=1e-5)
    assert batch.labels.tolist() == [-1] * n_pairs + list(range(2 * n_pairs, 7))


def styled(n, seed):
    """Short texts on eight subjects, each padded with the words of one of two styles."""
    subjects, labels = blocks(n, k=8, width=150, length=7, noise=0.4, seed=seed)
    styles = blocks(n, k=2, width=5, length=6, noise=0, seed=seed)[0]
    order = np.random.default_rng(seed).permutation(n)
    return sparse.hstack([subjects, styles[order]], format="csr"), labels


def test_training_beats_its_start_and_the_targets_are_why(make, monkeypatch):
    monkeypatch.setattr("sktopics._fit.starting.START_ROWS", 700)  # as in a large corpus
    (counts, _), unseen = styled(3000, 0), styled(2000, 1)

    def quality(**params):
        return nmi(make(8, **{"max_iter": "auto", **params}).fit(counts), *unseen)

    assert quality() > max(quality(max_iter=0), quality(target_weight=0)) + 0.02


@pytest.mark.parametrize("make", ["S2WTMTransformer"], indirect=True)
def test_joined_documents_teach_a_text_on_two_subjects(make):
    counts, labels = blocks(800, k=8)
    both = counts[:-1] + counts[1:]

    def lesser_share(**params):
        theta = make(8, max_iter=20, **params).fit(counts).transform(both)
        return np.sort(theta, axis=1)[:, -2].mean()

    assert (labels[:-1] != labels[1:]).all()
    assert lesser_share() > lesser_share(joined_share=0) + 0.01


def test_a_sample_of_voters_teaches_all_documents(make, monkeypatch):
    monkeypatch.setattr("sktopics._fit.teaching._MAX_ROWS", 500)
    counts, labels = blocks(2000)
    model = make(max_iter=2).fit(counts)
    assert (
        model._state.teacher_sums[-1].sum().item() == pytest.approx(500)
        and nmi(model, counts, labels) > 0.95
    )


def test_a_small_subject_among_few_keeps_its_topic():
    """Its documents are faint, and a fiftieth of the corpus."""
    corpus = make_topics(
        12_000, 300, 3, document_length=10, doc_topic_prior=0.02, noise=0.4, random_state=0
    )
    is_small = corpus.target == 0
    is_kept = ~is_small | (np.cumsum(is_small) <= 150)
    model = S2WTMTransformer(3, random_state=0, device="cpu")
    topics = model.fit_transform(corpus.counts[is_kept]).argmax(axis=1)
    sizes = np.bincount(topics, minlength=3)
    assert np.mean(topics[is_small[is_kept]] == sizes.argmin()) > 0.9


def test_documents_that_all_mix_the_same_subjects_get_distinct_topics(make):
    """So do whole reviews. A few of them also name a brand, which makes small, tight clusters."""
    rng = np.random.default_rng(0)
    mixes = rng.dirichlet(np.ones(6), 800)
    subjects = normalize(rng.lognormal(0, 0.7, (6, 600)) / np.arange(1, 601), "l1")
    brands = np.zeros((800, 12))
    brands[:40] = 3 * np.eye(4).repeat(10, axis=0).repeat(3, axis=1)
    counts = sparse.csr_array(np.hstack([rng.multinomial(60, mixes @ subjects), brands]))
    model = make(12, max_iter="auto").fit(counts)
    top_words = np.argsort(-model.components_)[:, :10]
    assert len(np.unique(top_words)) > 0.75 * top_words.size  # Under half are, with soft votes.
    assert len(np.unique(model.transform(counts).argmax(axis=1))) == 12
