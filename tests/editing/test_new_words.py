"""An added topic brings the words of its subject with it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktopics
from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer
from sktopics.editing import add_topics, split_topic
from tests.inspection.planted import make_texts

TEXTS, _ = make_texts()


def write(words, seed):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(words.split(), 5)) for _ in range(30)]


@pytest.mark.parametrize("kind", [S2WTMTransformer, NSTMTransformer])
def test_subjects_of_unknown_words_get_topics_one_after_another(kind, tmp_path):
    fitted = TopicVectorizer(kind(3, max_iter=5, random_state=0)).fit(TEXTS)
    model = split_topic(fitted, 0, TEXTS)
    before = model.predict(TEXTS)
    for topic, words in [
        (4, "guitar drum violin flute piano"),
        (5, "hammer nail drill wrench saw"),
    ]:
        model = add_topics(model, iter(TEXTS + write(words, 0)))
        assert set(model.predict(write(words, 1))) == {topic}
        assert set(model.top_words(3)[topic]) <= set(words.split())
    assert_array_equal(model.predict(TEXTS), before)
    assert "guitar" not in fitted.vocabulary_

    sktopics.save(model, tmp_path / "model.sktopics")
    loaded = sktopics.load(tmp_path / "model.sktopics")
    assert_allclose(loaded.transform(["guitars", "cat"]), model.transform(["guitar", "cat"]))
    assert loaded.partial_fit(TEXTS).predict(["hammer nail"]) == [5]
