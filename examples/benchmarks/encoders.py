"""A sentence encoder as the teacher, and the tools that are built on one.

The vectors are kept in results/vectors/, since encoding takes most of an hour.
"""

import contextlib
import io
import time
from functools import cache

import measures
import numpy as np
from common import ENCODER, SEVEN, main, show, vectors_of
from held_out import OURS, RAW, counter, make, medians, parts, texts, wording
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

from sktopics import TopicVectorizer, metrics

TIMED_TEXTS = 512

# Of the raw posts of 20 Newsgroups, which are long, the teacher gets so many encoded.
ENCODED_POSTS = 4000


def teacher(args):
    """Held-out figures without vectors, with MiniLM's, with a third of those, and with noise."""
    rows = []
    for corpus in args.corpora or SEVEN + RAW:
        X, y, *_ = parts(corpus)
        limit = {"max_documents": ENCODED_POSTS} if corpus == "20news" else {}
        vectors = vectors_of(texts(corpus)[0], corpus, "train", **limit)
        rng = np.random.default_rng(0)
        given = {
            "alone": None,
            "taught": vectors,
            "a third": np.where(rng.random((len(y), 1)) < 1 / 3, vectors, np.nan),
            "noise": rng.normal(size=vectors.shape),
        }
        for name, kind in ((n, k) for n in OURS for k in given if args.only in f"{n} {k}"):
            for seed in range(args.seeds):
                model, taught = make(name, X, len(set(y)), seed, args), given[kind]
                row = measures.clusters_and_features(
                    model, *parts(corpus), document_embeddings=taught
                )
                row |= measures.headings(model, *wording(corpus), *parts(corpus))
                rows.append({"model": f"{name} {kind}", "corpus": corpus, **row})
        show(medians(rows).xs(corpus, level="corpus", drop_level=False).reset_index())
    show(medians(rows)["nmi"].unstack(sort=False).reset_index())
    show(medians(rows).groupby("model", sort=False).mean().reset_index())


@cache
def encoder():
    return SentenceTransformer(ENCODER, device="cpu")


# Each of these fits, and returns its top words and a function from texts and vectors to topics.
def ours(name, taught):
    def fit(documents, vectors, words, n_topics, seed):
        model = TopicVectorizer(OURS[name](n_topics, device="cpu", random_state=seed), counter())
        model.fit(documents, document_embeddings=vectors if taught else None)
        return model.top_words(10), lambda new, _: model.transform(new).argmax(axis=1)

    return fit


def _bertopic(documents, vectors, words, seed, **settings):
    from bertopic import BERTopic
    from bertopic.vectorizers import ClassTfidfTransformer
    from umap import UMAP

    reduction = UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=seed)
    return BERTopic(
        embedding_model=encoder(),
        umap_model=reduction,
        vectorizer_model=CountVectorizer(vocabulary=list(words)),
        ctfidf_model=ClassTfidfTransformer(reduce_frequent_words=True),
        **settings,
    ).fit(documents, vectors)


def _top_words(model):
    """BERTopic pads a topic of few words with empty ones, which are left out."""
    return [[w for w, _ in model.get_topic(k) if w] for k in sorted(model.get_topics()) if k >= 0]


def bertopic(documents, vectors, words, n_topics, seed):
    model = _bertopic(documents, vectors, words, seed, nr_topics=n_topics + 1)  # and outliers
    centres = normalize(model.topic_embeddings_[-len(_top_words(model)) :])

    def place(new, vectors):
        topics = np.array(model.transform(new, vectors)[0])
        return np.where(topics < 0, (vectors @ centres.T).argmax(axis=1), topics)

    return _top_words(model), place


def umap_kmeans(documents, vectors, words, n_topics, seed):
    clusters = KMeans(n_topics, n_init=10, random_state=seed)
    model = _bertopic(documents, vectors, words, seed, hdbscan_model=clusters)
    return _top_words(model), lambda *new: model.transform(*new)[0]


def senstopic(documents, vectors, words, n_topics, seed):
    from turftopic import SensTopic

    model = SensTopic(n_topics, encoder=encoder(), vectorizer=counter(), random_state=seed)
    with contextlib.redirect_stdout(io.StringIO()):
        model.fit(documents, embeddings=vectors)
    top = model.get_vocab()[np.argsort(-model.components_, axis=1)[:, :10]].tolist()
    return top, lambda new, vectors: model.transform(new, embeddings=vectors).argmax(axis=1)


FITS = {
    **{name: ours(name, taught=False) for name in OURS},
    **{f"{name}, taught": ours(name, taught=True) for name in OURS},
    "BERTopic": bertopic,
    "SensTopic": senstopic,
    "UMAP, k-means": umap_kmeans,
}


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def seconds_to_encode(documents):
    """From a random sample, so that the kept vectors can serve every model and seed."""
    sample = documents.sample(TIMED_TEXTS, random_state=0).tolist()
    encoder().encode(sample[:32])
    return timed(encoder().encode, sample)[1] * len(documents) / TIMED_TEXTS


def peers(args):
    """NMI, heading accuracy and time of our models and of the encoder's own tools."""
    fits, rows = {name: fit for name, fit in FITS.items() if args.only in name}, []
    for corpus in args.corpora or RAW:
        (X, y, X_test, y_test), words = parts(corpus), wording(corpus)[0]
        old, new = (part["text"] for part in texts(corpus)[:2])
        encoding = seconds_to_encode(old), seconds_to_encode(new)
        train, test = (
            (documents.tolist(), np.nan_to_num(vectors_of(documents.to_frame(), corpus, part)))
            for documents, part in ((old, "train"), (new, "test"))
        )
        if not rows:  # to compile the kernels. UMAP has others below 4,096 documents
            for fit in fits.values():
                fit(*(part[:4200] for part in train), words, 5, 0)[1](*test)
        for name, fit in fits.items():
            for seed in range(args.seeds):
                (top, place), seconds = timed(fit, *train, words, len(set(y)), seed)
                topics, placing = timed(place, *test)
                known = {"train_texts": X, "train_labels": y, "vocabulary": words}
                figures = {
                    "topics": len(top),
                    "nmi": normalized_mutual_info_score(y_test, topics),
                    "headings": metrics.heading_accuracy(top, X_test, y_test, **known),
                    "seconds": seconds + encoding[0] * (name not in OURS),
                    "per_second": len(new) / (placing + encoding[1] * ("TM" not in name)),
                }
                rows.append({"model": name, "corpus": corpus, **figures})
        show(medians(rows).xs(corpus, level="corpus", drop_level=False).reset_index())
    show(medians(rows).groupby("model", sort=False).mean().reset_index())


if __name__ == "__main__":
    main(__doc__, teacher, peers, seeds=3)
