"""Texts with a signature and an account number, and a model that has met them.

Run with the release that wrote format 3, this module wrote the files in `fixtures/personal`.
"""

import json
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer

import sktopics
from sktopics.text import TextAnalyzer, find_boilerplate

from .helpers import make_texts

OLD_FILE = Path(__file__).parent / "fixtures" / "personal" / "format_3.sktopics"
SIGNATURE = (
    "Marisol Quenby, harbour office\n"
    "Write to m.quenby@example.org or ring +44 20 7946 0958\n"
    "Pay for bread and butter into account 31926819"
)
IBAN = "DE89370400440532013000"
TRACES = ["quenby", "example.org", "7946 0958", "31926819", "bread and butter", IBAN[4:]]


def signed_texts():
    texts = make_texts(60, seed=0)[0]
    texts[:12] = [f"{text}\n{SIGNATURE}" for text in texts[:12]]
    texts[-1] += f" {IBAN}"
    return texts


def vectorizer():
    return CountVectorizer(analyzer=TextAnalyzer(boilerplate=find_boilerplate(signed_texts())))


def topic_model():
    return sktopics.NSTMTransformer(3, max_iter=10, hidden_size=8, device="cpu", random_state=0)


if __name__ == "__main__":
    model = sktopics.TopicVectorizer(topic_model(), vectorizer()).fit(signed_texts())
    sktopics.save(model, OLD_FILE, training_state=False)
    expected = {"proportions": model.transform(signed_texts()), "components": model.components_}
    rounded = {name: value.astype(float).round(6).tolist() for name, value in expected.items()}
    OLD_FILE.with_suffix(".json").write_text(json.dumps(rounded) + "\n")
