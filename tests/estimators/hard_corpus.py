"""Generated documents with the troubles of real ones, so that every step of a fit matters.

The subjects are uneven in size, and neighbours share words. Documents are uneven in length, and
many mix two subjects. There are also threads, signatures, copies and documents about nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

SUBJECT_SHARES = np.array([0.30, 0.22, 0.16, 0.12, 0.09, 0.06, 0.03, 0.02])
N_SUBJECTS = len(SUBJECT_SHARES)
NO_SUBJECT = -1

# The columns hold these four kinds of words, in this order.
WORDS_PER_SUBJECT = 80
N_COMMON_WORDS = 500
N_BLOCKS = 16  # groups of words that come together: signatures and the quotations of threads
WORDS_PER_BLOCK = 10
N_RARE_WORDS = 400

FIRST_COMMON_WORD = N_SUBJECTS * WORDS_PER_SUBJECT
FIRST_BLOCK_WORD = FIRST_COMMON_WORD + N_COMMON_WORDS
FIRST_RARE_WORD = FIRST_BLOCK_WORD + N_BLOCKS * WORDS_PER_BLOCK
N_WORDS = FIRST_RARE_WORD + N_RARE_WORDS
WORDS = np.array([f"w{column:04}" for column in range(N_WORDS)])


@dataclass(frozen=True)
class Corpus:
    counts: csr_array
    subjects: np.ndarray  # each document's main subject, or NO_SUBJECT

    def texts(self):
        return [" ".join(WORDS.repeat(row.astype(int))) for row in self.counts.toarray()]


def zipf(first_column, n_words, power=1.0):
    """A distribution over all words, in which these consecutive ones follow Zipf's law."""
    weights = np.zeros(N_WORDS)
    weights[first_column : first_column + n_words] = np.arange(2, n_words + 2) ** -power
    return weights / weights.sum()


def subject_words(subject, facet):
    """The distribution of words in one facet of a subject. Each facet favours other words."""
    own = zipf(subject * WORDS_PER_SUBJECT, WORDS_PER_SUBJECT)
    own[facet::3] *= 4
    neighbour = (subject + 1) % N_SUBJECTS
    borrowed = zipf(neighbour * WORDS_PER_SUBJECT, WORDS_PER_SUBJECT)
    return 0.85 * own / own.sum() + 0.15 * borrowed


FILLER = 0.9 * zipf(FIRST_COMMON_WORD, N_COMMON_WORDS) + 0.1 * zipf(FIRST_RARE_WORD, N_RARE_WORDS)


def draw_words(rng, distribution, length):
    return np.bincount(rng.choice(N_WORDS, length, p=distribution), minlength=N_WORDS)


def draw_document(rng, subject, typical_length):
    length = 3 + int(typical_length * rng.lognormal(sigma=0.9))
    if subject == NO_SUBJECT:
        return draw_words(rng, FILLER, length)
    content = subject_words(subject, facet=rng.randint(3))
    if rng.rand() < 0.3:
        second = subject_words(rng.randint(N_SUBJECTS), facet=rng.randint(3))
        content = 0.6 * content + 0.4 * second
    content_share = rng.uniform(0.25, 0.7)
    return draw_words(rng, content_share * content + (1 - content_share) * FILLER, length)


def add_blocks(rng, counts, subjects):
    """Give some documents of each subject a signature, and some others a thread's quotation."""
    for block in range(N_BLOCKS):
        is_signature = block < N_SUBJECTS
        candidates = np.flatnonzero(subjects == block % N_SUBJECTS)
        n_documents = min(len(candidates) // 2, rng.randint(len(counts) // 100, len(counts) // 16))
        first_column = FIRST_BLOCK_WORD + block * WORDS_PER_BLOCK
        for row in rng.permutation(candidates)[:n_documents]:
            is_used = rng.rand(WORDS_PER_BLOCK) < (0.97 if is_signature else 0.75)
            repeats = 1 if is_signature else rng.randint(1, 4)
            counts[row, first_column : first_column + WORDS_PER_BLOCK] += repeats * is_used


def add_copies(rng, counts, subjects):
    """Overwrite some documents with near copies of long ones, and exact copies of short ones."""
    lengths = np.count_nonzero(counts, axis=1)
    floods = [(200, 0.01, 2), (40, 0.02, 2), (22, 0.03, 0), (10, 0.03, 0)]
    for n_distinct_words, share, n_changes in floods:
        original = np.abs(lengths - n_distinct_words).argmin()
        words = counts[original].copy()
        for row in rng.permutation(len(counts))[: int(share * len(counts))]:
            counts[row] = words + draw_words(rng, FILLER, n_changes)
            subjects[row] = subjects[original]


def make_corpus(n_documents, seed, typical_length=30):
    rng = np.random.RandomState(seed)  # NumPy promises that its draws never change
    subjects = rng.choice(N_SUBJECTS, n_documents, p=SUBJECT_SHARES)
    subjects[rng.rand(n_documents) < 0.04] = NO_SUBJECT
    counts = np.array([draw_document(rng, subject, typical_length) for subject in subjects])
    add_blocks(rng, counts, subjects)
    add_copies(rng, counts, subjects)
    counts[:, FIRST_COMMON_WORD] += 1  # a word that every document uses
    return Corpus(csr_array(counts.astype(np.float32)), subjects)


def make_fading_documents(n_documents, seed):
    """Documents of 8 to 1,000 words, from ones about nothing to ones wholly about a subject."""
    rng = np.random.RandomState(seed)
    rows = []
    for content_share in np.linspace(0, 1, n_documents) ** 2:
        content = subject_words(rng.randint(N_SUBJECTS), facet=rng.randint(3))
        length = rng.choice([8, 20, 50, 150, 1000])
        rows.append(draw_words(rng, content_share * content + (1 - content_share) * FILLER, length))
    return Corpus(csr_array(np.array(rows, np.float32)), np.full(n_documents, NO_SUBJECT))


def make_vectors(subjects, noise, seed):
    """A vector for each of these words' or documents' subjects, near others of the same one."""
    rng = np.random.RandomState(seed)
    centres = rng.normal(size=(N_SUBJECTS + 1, 24))
    vectors = centres[subjects] + rng.normal(scale=noise, size=(len(subjects), 24))
    return vectors.astype(np.float32)
