import json
import pickle

import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

from sktopics.datasets import LemmaAnalyzer


@pytest.mark.parametrize(
    ("options", "text", "lemmas"),
    [
        ({}, "The MICE ran--to Paris!", "the mouse run paris"),
        ({}, "women\u2019s 'studies' don't", "woman study"),
        ({}, "in 1999, 3.5% of covid19 snake_cases", "covid19 snake case"),
        ({}, "\ufb01les com\xadputers cafe\u0301", "file computer café"),
        ({}, " ' \n", ""),
        ({"min_length": 2}, "an ox is", "ox be"),
        ({"stop_words": "english"}, "the cats became others", "cat"),
        ({"stop_words": ["Cat", "dogs"]}, "cats dogs dog", "dog"),
        ({"language": "hi"}, "किताबें।", "किताब"),
    ],
)
def test_lemmas(options, text, lemmas):
    assert LemmaAnalyzer(**options)(text) == lemmas.split()


def test_inside_a_vectorizer():
    vectorizer = CountVectorizer(analyzer=LemmaAnalyzer(stop_words=["the"]))
    texts = ["The cats", b"a cat and horses"]
    restored = pickle.loads(pickle.dumps(clone(vectorizer).fit(texts)))
    assert restored.get_feature_names_out().tolist() == ["and", "cat", "horse"]
    assert restored.transform(["Horses!"]).toarray().tolist() == [[0, 0, 1]]
    vectorizer.set_params(analyzer__min_length=4)
    assert vectorizer.fit(texts).vocabulary_ == {"horse": 0}
    settings = json.loads(json.dumps(vectorizer.analyzer.get_params()))
    assert LemmaAnalyzer(**settings)("the old horses") == ["horse"]


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ({"language": "english"}, "cats", "one of .* en, "),
        ({"stop_words": "german"}, "cats", "list of words"),
        ({"min_length": 0}, "cats", "min_length"),
        ({}, None, "must be a string"),
    ],
)
def test_bad_input(options, text, message):
    with pytest.raises((TypeError, ValueError), match=message):
        LemmaAnalyzer(**options)(text)
