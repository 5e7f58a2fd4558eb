"""Texts on several subjects at once: fits by sentence, and several labels for a text.

Requests are shuffled and joined in runs of one to four. Each seed joins them anew. Each figure is
the median over the seeds, and rows are printed as they finish.
"""

import re
import time
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import held_file, main, read_lines, show
from held_out import FEEDBACK, OURS, texts
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import sktopics
from sktopics import TopicClassifier, TopicVectorizer
from sktopics.text import split_sentences

N_EXAMPLES = 10

# For each aspect of a lounge, the words that surely name it.
ASPECTS = {
    "wifi": r"wi-?fi|internet|wireless",
    "staff": r"staff|attendant|reception",
    "seats": r"seat|chair|sofa",
    "washrooms": r"shower|toilet|restroom|bathroom|washroom",
    "view": r"\bviews?\b",
    "crowding": r"crowd|busy|packed",
    "alcohol": r"wine|beer|champagne|spirits|liquor|alcohol",
    "papers": r"newspaper|magazine",
}


class Joined(NamedTuple):
    texts: list
    labels: np.ndarray  # texts x labels
    requests: list
    sources: np.ndarray  # each request's text


def as_sentence(request, keep_stops):
    request = request.strip()
    if not keep_stops:
        request = re.sub(r"[.?!]+\s+", " ", request)
    return request[0].upper() + request[1:] + ("" if request[-1] in ".?!" else ".")


def joined(corpus, seed, keep_stops=True, n_labels=None):
    """The training part and the test part, each joined into texts, of all labels or of a few."""
    rng = np.random.default_rng(seed)
    train, test, _ = texts(corpus)
    classes = pd.Index(sorted(set(train["label"])))
    if n_labels is not None:
        classes = classes[rng.permutation(len(classes))[:n_labels]]
    for part in (train, test):
        part = part[part["label"].isin(classes)]
        part = part.iloc[rng.permutation(len(part))]
        sources = np.repeat(np.arange(len(part)), rng.integers(1, 5, len(part)))[: len(part)]
        requests = [as_sentence(request, keep_stops) for request in part["text"]]
        labels = by_text(classes.get_indexer(part["label"]), sources, len(classes))
        whole = pd.Series(requests).groupby(sources).agg(" ".join).tolist()
        yield Joined(whole, labels, requests, sources)


def by_text(numbers, sources, n_columns):
    """Texts x columns, with True at each piece's number, unless that is -1."""
    table = np.zeros((sources[-1] + 1, n_columns), bool)
    table[sources[numbers >= 0], numbers[numbers >= 0]] = True
    return table


def f1_of_topics(find, train, test):
    """Micro F1 on the test part, where a topic stands for the label that it overlaps most."""
    label_of_topic = (find(train).T.astype(int) @ train.labels).argmax(axis=1)
    predicted = find(test) @ np.eye(train.labels.shape[1])[label_of_topic] > 0
    return f1_score(test.labels, predicted, average="micro")


def text_model(name, n_topics, seed, split=None):
    model = getattr(sktopics, f"{name}Transformer")(n_topics, random_state=seed)
    return TopicVectorizer(model, split=split)


def timed_fit(model, documents):
    start = time.perf_counter()
    model.fit(documents)
    return time.perf_counter() - start


def measure_mentions(name, corpus, seed, keep_stops):
    train, test = joined(corpus, seed, keep_stops)
    n_topics = train.labels.shape[1]
    whole = text_model(name, n_topics, seed).fit(train.texts)
    apart = text_model(name, n_topics, seed).fit(train.requests)
    split = text_model(name, n_topics, seed, "sentences").fit(train.texts)
    finders = {
        "one topic": lambda part: np.equal.outer(whole.predict(part.texts), range(n_topics)),
        "mentions, no split": lambda part: whole.mentions(part.texts),
        "by sentence": lambda part: split.mentions(part.texts),
        "apart": lambda part: by_text(apart.predict(part.requests), part.sources, n_topics),
    }
    return {label: f1_of_topics(find, train, test) for label, find in finders.items()}


def mentions(args, keep_stops=True):
    """Micro F1 of the texts' subjects, where a request may have several sentences."""
    for name in (name for name in OURS if args.only in name):
        for corpus in args.corpora or FEEDBACK:
            rows = [measure_mentions(name, corpus, seed, keep_stops) for seed in range(args.seeds)]
            print(name, corpus)
            show(pd.DataFrame(rows).agg(["median", "min", "max"]).reset_index())


def single(args):
    """The same, with each request made a single sentence."""
    mentions(args, keep_stops=False)


def lounge_reviews():
    return pd.read_csv(held_file("feedback/lounges.csv.gz"))["content"]


def speed(args):
    """A fit by sentence against one on the same sentences given apart, and huge single texts."""
    corpora = {corpus: next(joined(corpus, 0)).texts for corpus in FEEDBACK}
    corpora["lounges"] = lounge_reviews().tolist()
    for (corpus, documents), n_topics in zip(corpora.items(), (77, 150, 25), strict=True):
        sentences = split_sentences(documents).texts
        model = text_model("S2WTM", n_topics, 0, "sentences").fit(documents)  # also a warm-up
        ratios = []
        for seed in range(args.seeds):
            apart = timed_fit(text_model("S2WTM", n_topics, seed), sentences)
            split = timed_fit(text_model("S2WTM", n_topics, seed, "sentences"), documents)
            ratios.append(split / apart)
        print(f"{corpus}: {split:.1f} s, {np.median(ratios):.2f} times", flush=True)
    words = re.sub(r"[^\w\s]", "", " ".join(corpora["lounges"]))
    for size in (250_000, 1_000_000):
        start = time.perf_counter()
        model.mentions([words[:size]])
        print(f"{size:,} characters with no punctuation: {time.perf_counter() - start:.2f} s")


def lounges(args):
    """How well the best topic's mentions match the reviews that have an aspect's words."""
    reviews = lounge_reviews()
    named = {aspect: reviews.str.contains(words, case=False) for aspect, words in ASPECTS.items()}
    for split in (None, "sentences"):
        rows = []
        for seed in range(args.seeds):
            found = text_model("S2WTM", "auto", seed, split).fit(reviews).mentions(reviews)
            for aspect, has_words in named.items():
                scores = [f1_score(has_words, column) for column in found.T]
                share = found[:, np.argmax(scores)].mean()
                rows.append((aspect, found.shape[1], has_words.mean(), share, max(scores)))
        table = pd.DataFrame(rows, columns=["aspect", "topics", "has words", "share", "f1"])
        table = table.groupby("aspect").median()
        print(f"split={split}: mean F1 {table['f1'].mean():.3f}")
        show(table.reset_index())


def labelled_parts(corpus, seed):
    """Training texts and labels, and test ones. Reuters keeps its labels with enough examples."""
    if corpus != "reuters":
        train, test = joined(corpus, seed)
        return train.texts, train.labels, test.texts, test.labels
    table = read_lines("raw/reuters")
    Y = MultiLabelBinarizer().fit_transform(table["labels"]).astype(bool)
    is_train = (table["split"] == "train").to_numpy()
    Y = Y[:, Y[is_train].sum(axis=0) >= N_EXAMPLES]
    return table["text"][is_train], Y[is_train], table["text"][~is_train], Y[~is_train]


def choose_examples(Y, seed):
    """Which texts to label, taken in random order as long as one of their labels lacks examples."""
    is_chosen = np.zeros(len(Y), bool)
    n_examples = np.zeros(Y.shape[1])
    for row in np.random.default_rng(seed).permutation(len(Y)):
        if (n_examples[Y[row]] < N_EXAMPLES).any():
            is_chosen[row] = True
            n_examples += Y[row]
    return is_chosen


def measure_labels(corpus, seed, has_all_labels):
    train, Y, test, Y_test = labelled_parts(corpus, seed)
    is_chosen = np.ones(len(Y), bool) if has_all_labels else choose_examples(Y, seed)
    tfidf = TfidfVectorizer(sublinear_tf=True)
    X = tfidf.fit_transform(train)[is_chosen]
    predictions = {}
    for label, weights in (("LinearSVC", None), ("balanced", "balanced")):
        with warnings.catch_warnings(action="ignore"):
            peer = OneVsRestClassifier(LinearSVC(class_weight=weights)).fit(X, Y[is_chosen])
        predictions[label] = peer.predict(tfidf.transform(test))
    for label, split in (("ours", None), ("by sentence", "sentences")):
        ours = TopicClassifier(random_state=seed, split=split)
        predictions[label] = ours.fit(train, np.where(is_chosen[:, None], Y, -1)).predict(test)
    row = {name: f1_score(Y_test, found, average="micro") for name, found in predictions.items()}
    return row | {"labelled": is_chosen.sum()}


def labels(args, has_all_labels=False):
    """Micro F1 of TopicClassifier and of LinearSVC, with ten examples of each label."""
    for corpus in args.corpora or [*FEEDBACK, "reuters"]:
        rows = [measure_labels(corpus, seed, has_all_labels) for seed in range(args.seeds)]
        print(corpus)
        show(pd.DataFrame(rows).agg(["median"]))


def all_labels(args):
    """The same with every training text labelled."""
    labels(args, has_all_labels=True)


if __name__ == "__main__":
    main(__doc__, mentions, single, speed, lounges, labels, all_labels, seeds=3)
