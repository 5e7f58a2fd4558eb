"""Fits whose outputs are on record, so that a change of structure can show that it changed nothing.

The cases use today's defaults and public names only. After changing a result on purpose, run

    python -m tests.estimators.recorded [case ...]

It records the named cases again, or all of them if none is named.
"""

import sys
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline, make_pipeline

from sktopics import (
    NSTMTransformer,
    S2WTMTransformer,
    TopicVectorizer,
    editing,
    inspection,
    published_params,
)
from tests.estimators import hard_corpus
from tests.estimators.hard_corpus import N_SUBJECTS, NO_SUBJECT, WORDS, WORDS_PER_SUBJECT

RECORD = Path(__file__).with_suffix(".npz")
DECIMALS = 5  # that the record keeps
CASES = {}


def case(function):
    """Register a function that returns a fitted model and the documents to describe it on."""
    CASES[function.__name__] = function
    return function


@cache
def corpus():
    return hard_corpus.make_corpus(1500, seed=0)


@cache
def short_corpus():
    return hard_corpus.make_corpus(1000, seed=1, typical_length=10)


@cache
def new_documents():
    return hard_corpus.make_fading_documents(600, seed=2)


def s2wtm(**params):
    defaults = {"n_components": N_SUBJECTS, "random_state": 0, "device": "cpu"}
    return S2WTMTransformer(**defaults | params)


def nstm(**params):
    defaults = {"n_components": N_SUBJECTS, "random_state": 0, "device": "cpu"}
    return NSTMTransformer(**defaults | params)


def fitted(model, documents, labels=None, **fit_params):
    model.fit(documents.counts, labels, vocabulary=WORDS, **fit_params)
    return model, documents


def word_vectors():
    """Vectors in which a subject's words lie together. Every seventh word has none."""
    subjects = np.arange(len(WORDS)) // WORDS_PER_SUBJECT
    subjects[subjects >= N_SUBJECTS] = NO_SUBJECT
    vectors = hard_corpus.make_vectors(subjects, noise=1.0, seed=3)
    vectors[::7] = 0
    return vectors


def streamed(model, rows, chunk_ends):
    for chunk in np.split(rows, chunk_ends):
        model.partial_fit(corpus().counts[chunk], vocabulary=WORDS)
    return model, corpus()


@case
def s2wtm_defaults():
    return fitted(s2wtm(), corpus())


@case
def nstm_defaults():
    return fitted(nstm(), corpus())


@case
def s2wtm_untrained():
    """Without training to carry rounding on, small changes of the start and the readout show."""
    return fitted(s2wtm(max_iter=0), corpus())


@case
def nstm_untrained():
    """With so many outliers allowed, the fit that is always enough for a topic sets the cut."""
    return fitted(nstm(max_iter=0, outlier_share=0.3), short_corpus())


@case
def s2wtm_untrained_without_merging():
    return fitted(s2wtm(max_iter=0, clusters_per_topic=1, latent_size=16), short_corpus())


# Some rules of the start decide only on a few corpora. These four seeds give such corpora.
@case
def nstm_untrained_with_leftovers():
    """The first merging gives a topic to documents that have no subject, so it is tried again."""
    documents = hard_corpus.make_corpus(2000, seed=10, typical_length=4)
    return fitted(nstm(n_components=12, max_iter=0), documents)


@case
def nstm_untrained_with_doubtful_leftovers():
    """A small cluster's best words decide whether it counts as a subject."""
    documents = hard_corpus.make_corpus(2000, seed=14, typical_length=4)
    return fitted(nstm(n_components=12, max_iter=0), documents)


@case
def nstm_untrained_with_unsettled_kmeans():
    """k-means reaches its limit of rounds."""
    documents = hard_corpus.make_corpus(1200, seed=14, typical_length=12)
    return fitted(nstm(n_components=12, max_iter=0), documents)


@case
def nstm_untrained_with_unsettled_clusters():
    """The small clusters are still changing when they are merged."""
    documents = hard_corpus.make_corpus(2000, seed=12, typical_length=4)
    return fitted(nstm(n_components=5, max_iter=0), documents)


@case
def s2wtm_short_documents():
    return fitted(s2wtm(max_iter=4), short_corpus())


@case
def nstm_more_topics_than_subjects():
    return fitted(nstm(n_components=14), hard_corpus.make_corpus(500, seed=4))


@case
def s2wtm_published():
    smaller = {"encoder_sizes": (32, 32), "decoder_size": 32, "n_projections": 16}
    shorter = {"n_components": N_SUBJECTS, "max_iter": 3, "batch_size": 200}
    return fitted(s2wtm(**published_params("s2wtm") | smaller | shorter), short_corpus())


@case
def nstm_published():
    shorter = {"n_components": N_SUBJECTS, "max_iter": 2}
    model = nstm(**published_params("nstm") | shorter, embeddings=word_vectors())
    return fitted(model, short_corpus())


@case
def s2wtm_seed_words():
    seed_words = [["w0480", "w0483"], ["w0161"]]
    return fitted(s2wtm(seed_words=seed_words, max_iter=4), short_corpus())


@case
def nstm_labels():
    """The classes cut across the subjects, and some documents have none."""
    labels = (short_corpus().subjects + np.arange(1000) % 2) // 3
    labels[700:] = -1
    return fitted(nstm(label_weight=1.0, max_iter=6), short_corpus(), labels)


@case
def nstm_word_vectors():
    return fitted(nstm(embeddings=word_vectors(), max_iter=4), short_corpus())


@case
def s2wtm_document_embeddings():
    vectors = hard_corpus.make_vectors(corpus().subjects, noise=2.0, seed=5)
    vectors[::9] = np.nan
    return fitted(s2wtm(max_iter=4), corpus(), document_embeddings=vectors)


@case
def s2wtm_stream_with_drift():
    """The fourth subject begins only near the end. One chunk holds a single document."""
    is_late = (corpus().subjects == 3) | (np.arange(1500) >= 1300)
    rows = np.argsort(is_late, kind="stable")
    return streamed(s2wtm(), rows, [500, 800, 1100, 1101, 1200, 1300, 1400])


@case
def nstm_stream_after_fit():
    """One large chunk, and then many small ones."""
    model = nstm(max_iter=3).fit(corpus().counts[:600], vocabulary=WORDS)
    return streamed(model, np.arange(600, 1200), np.arange(300, 600, 20))


@case
def nstm_warm_start():
    model = nstm(warm_start=True, max_iter=3).fit(short_corpus().counts, vocabulary=WORDS)
    return fitted(model, corpus())


@case
def s2wtm_sampled_words():
    return fitted(s2wtm(n_sampled_words=64, max_iter=3), corpus())


@case
def nstm_sampled_words():
    return fitted(nstm(n_sampled_words=256, max_iter=3), corpus())


@case
def nstm_wide_layer():
    """A layer with many inputs learns at a lower rate."""
    return fitted(nstm(hidden_size=256, max_iter=2), short_corpus())


@case
def nstm_random_start():
    return fitted(nstm(init="random", max_iter=5), short_corpus())


@case
def s2wtm_documents_readout():
    return fitted(s2wtm(readout="documents", latent_size=16, max_iter=3), corpus())


@case
def s2wtm_untrained_with_added_topics():
    old = corpus().counts[corpus().subjects != 4]
    model = s2wtm(n_components=7, max_iter=0).fit(old, vocabulary=WORDS)
    return editing.add_topics(model, corpus().counts, n_topics=2), corpus()


@case
def nstm_untrained_split_and_merged():
    model, documents = fitted(nstm(n_components=5, max_iter=0), corpus())
    model = editing.split_topic(model, 0, documents.counts, n_topics=3)
    return editing.merge_topics(model, [1, 2]), documents


@case
def s2wtm_texts():
    """A text's unknown words count against its fit."""
    model = TopicVectorizer(s2wtm(max_iter=3), CountVectorizer(min_df=5))
    return model.fit(short_corpus().texts()), short_corpus()


@case
def nstm_untrained_in_a_pipeline():
    """The model sees only counts, and so must estimate how many unknown words are usual."""
    model = make_pipeline(CountVectorizer(min_df=15), nstm(max_iter=0))
    return model.fit(corpus().texts()), corpus()


def describe(model, documents):
    """What a user sees of a model, as arrays whose values are of the order of 1 or less."""
    takes_texts = isinstance(model, Pipeline | TopicVectorizer)
    known = documents.texts() if takes_texts else documents.counts
    new = new_documents().texts() if takes_texts else new_documents().counts
    components = model[-1].components_ if isinstance(model, Pipeline) else model.components_

    relative_weights = components / components.max(axis=1, keepdims=True)
    document_table = inspection.document_table(model, new)
    group_table = inspection.prevalence(model, known, documents.subjects % 3)
    arrays = {
        "proportions": np.vstack([model.transform(known[:60]), model.transform(new[::15])]),
        "word_weights": relative_weights[:, ::3],
        "fits": document_table["fit"].to_numpy()[::4],
        "share_without_topic": np.array([document_table["topic"].isna().mean()]),
        "topic_shares": inspection.topic_table(model, known)["share"].to_numpy(),
        "new_shares": inspection.prevalence(model, new)["share"].to_numpy(),
        "group_shares": group_table[["share", "low", "high"]].to_numpy(),
    }
    if not takes_texts:
        arrays["score"] = np.array([model.score(known[:200])])
        if model.loss_curve_:
            arrays["log_losses"] = np.log(model.loss_curve_)
    if isinstance(model, NSTMTransformer):
        arrays["word_vectors"] = model.word_embeddings_[::100]
    return arrays


def signed_eigh(matrix, eigh=torch.linalg.eigh):
    """An eigenvector's sign depends on the processor, and would act like another seed."""
    values, vectors = eigh(matrix)
    largest_entries = vectors.gather(0, vectors.abs().argmax(dim=0, keepdim=True))
    return values, vectors * largest_entries.sign()


def run(name):
    with mock.patch("torch.linalg.eigh", signed_eigh):
        return CASES[name]()


def outputs(name):
    return describe(*run(name))


def on_record(name):
    prefix = f"{name}."
    with np.load(RECORD) as record:
        return {key.removeprefix(prefix): record[key] for key in record if key.startswith(prefix)}


def record_again(names):
    if unknown := set(names) - set(CASES):
        raise SystemExit(f"No such case: {', '.join(sorted(unknown))}")
    arrays = {}
    for name in CASES:
        values = outputs(name) if name in names else on_record(name)
        for output, array in values.items():
            arrays[f"{name}.{output}"] = array.round(DECIMALS).astype(np.float32)
    np.savez_compressed(RECORD, **arrays)


if __name__ == "__main__":
    record_again(sys.argv[1:] or CASES)
