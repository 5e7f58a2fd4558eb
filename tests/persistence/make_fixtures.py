"""Write the saved models that every later release must still open, with their outputs.

    python -m tests.persistence.make_fixtures

It adds what the folder of the current format version lacks. A file that a release has written must
never be written again: a failing test then means that users' files break too.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler
from sklearn.svm import LinearSVC

import sktopics
from sktopics import NSTMTransformer, S2WTMTransformer, TopicClassifier, TopicVectorizer, editing
from sktopics._base.container import FORMAT_VERSION
from sktopics.datasets import LemmaAnalyzer
from sktopics.embeddings import WordVectors
from sktopics.text import TextAnalyzer

from .helpers import WORDS, make_texts, outputs

FOLDER = Path(__file__).parent / "fixtures"
FOOTER = "Sent from the harbour office"


def models():
    small = {"n_components": 3, "max_iter": 10, "device": "cpu", "random_state": 0}
    s2wtm = {**small, "encoder_sizes": (8, 8), "decoder_size": 8}
    nstm = {**small, "hidden_size": 8}
    guided = {"seed_words": [["oven"], ["drum", "song"]], "label_weight": 2.0}
    vectors = WordVectors(WORDS[1:], np.random.default_rng(0).normal(size=(len(WORDS) - 1, 4)))
    return {
        "s2wtm_lemmas": make_pipeline(
            CountVectorizer(analyzer=LemmaAnalyzer(stop_words=["the"])), S2WTMTransformer(**s2wtm)
        ),
        "nstm_analyzer": make_pipeline(
            CountVectorizer(analyzer=TextAnalyzer(["en", "es"], boilerplate={"unheard ship": 5})),
            NSTMTransformer(**nstm),
        ),
        "s2wtm_guided": make_pipeline(
            TopicVectorizer(S2WTMTransformer(**s2wtm, seed_words=[["ship"]], label_weight=1.0)),
            StandardScaler(),
            LogisticRegression(),
        ),
        "s2wtm_euclidean": make_pipeline(
            HashingVectorizer(n_features=32, alternate_sign=False, norm=None),
            S2WTMTransformer(**s2wtm, prior="dirichlet", readout="decoder", weighting="tfidf"),
            SGDClassifier(average=True, random_state=0),
        ),
        "nstm_narrow": make_pipeline(
            HashingVectorizer(n_features=2**15, alternate_sign=False, norm=None),
            NSTMTransformer(**nstm),
        ),
        "nstm_vectors": make_pipeline(
            TopicVectorizer(NSTMTransformer(**nstm, embeddings=vectors)), RidgeClassifier()
        ),
        "nstm_tfidf": make_pipeline(
            TfidfVectorizer(sublinear_tf=True),
            NSTMTransformer(**nstm, batch_norm=True, readout="decoder", weighting="counts"),
            MaxAbsScaler(),
            LinearSVC(random_state=0),
        ),
        "s2wtm_stream": make_pipeline(TopicVectorizer(S2WTMTransformer(**s2wtm, **guided))),
        "s2wtm_young": make_pipeline(TopicVectorizer(S2WTMTransformer(**s2wtm, latent_size=6))),
        "nstm_stream": make_pipeline(TopicVectorizer(NSTMTransformer(**nstm))),
        "nstm_guided": make_pipeline(TopicVectorizer(NSTMTransformer(**nstm, **guided))),
        "s2wtm_classifier": make_pipeline(TopicClassifier(S2WTMTransformer(**s2wtm), None, 0)),
        "s2wtm_edited": make_pipeline(CountVectorizer(), S2WTMTransformer(**s2wtm)),
        "nstm_edited": make_pipeline(TopicVectorizer(NSTMTransformer(**nstm))),
        "nstm_sentences": make_pipeline(
            TopicVectorizer(NSTMTransformer(**nstm), split="sentences")
        ),
        "s2wtm_multilabel": make_pipeline(
            TopicClassifier(S2WTMTransformer(**s2wtm), None, 0, split="sentences")
        ),
        "s2wtm_passages": make_pipeline(
            TopicVectorizer(S2WTMTransformer(**s2wtm), split="passages", passage_words=4)
        ),
    }


def edited(model, texts, labels):
    model.fit([text for text, label in zip(texts, labels, strict=True) if label != "music"])
    model = editing.add_topics(editing.merge_topics(model, [[0, 1, 2]]), texts)
    model = editing.split_topic(model, 0, texts, 3)
    return editing.rename_topics(editing.drop_topics(model, [3]), {1: "Music"})


def main(folder=FOLDER / f"v{FORMAT_VERSION}"):
    folder.mkdir(parents=True, exist_ok=True)
    texts, labels = make_texts(60, seed=0)
    for name, model in models().items():
        if (folder / f"{name}.sktopics").exists():
            continue
        new = [*make_texts(3, seed=1)[0], "", "unheard ship"]
        if name.endswith(("_stream", "_young")):  # a young one still holds its documents
            size = 30 if name.endswith("_stream") else 20
            for start in range(0, 60, size):
                model[0].partial_fit(texts[start : start + size], labels[start : start + size])
        elif name.endswith("_edited"):
            model = edited(model, texts, labels)
        elif name.endswith("_passages"):  # with boilerplate, and a text on two subjects
            model.fit([f"{text}\n{FOOTER}" for text in texts])
            new.insert(0, f"{new[1]}\n\n{new[2]}\n{FOOTER}")
        elif name.endswith(("_sentences", "_multilabel")):  # with texts on two subjects
            order = np.random.default_rng(0).permutation(len(texts)).reshape(-1, 2)
            cells = [f"{labels[a]}; {labels[b]}" for a, b in order]
            model.fit([f"{texts[a]}. {texts[b]}" for a, b in order], cells)
            new.insert(0, f"{new[1]}, but {new[2]}. Thanks.")
        else:
            model.fit(texts, labels)
        sktopics.save(model, folder / f"{name}.sktopics")
        expected = {key: value.tolist() for key, value in outputs(model, new).items()}
        (folder / f"{name}.json").write_text(json.dumps({"texts": new, **expected}) + "\n")


if __name__ == "__main__":
    main()
