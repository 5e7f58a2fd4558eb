"""What `TextVectorizer` learns from a corpus: phrases, names, forms, and which words count."""

import pickle
import random
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from sktopics.text import TextVectorizer, _learning
from sktopics.text import _vectorizer as vectorizer_module
from sktopics.text._cohesion import measure_cohesion
from sktopics.text._stream import Stream

from .conversations import LABELS, SUBJECTS, WORDS, framed, with_inserts


def terms(texts, *args, **settings):
    return set(TextVectorizer(*args, **settings).fit(texts).vocabulary_)


def test_phrases_are_learned_and_count_beside_their_words():
    texts = with_inserts(["credit card|credit cards", "top up", "bank of america"])
    vectorizer = TextVectorizer().fit(texts)
    assert set(vectorizer.phrases_) == {"credit card", "top up", "bank of america"}
    assert vectorizer.phrases_["credit card"] == ["credit", "card"]
    analyze = vectorizer.build_analyzer()
    assert analyze("Credit cards") == ["credit", "credit card", "card"]
    assert analyze("credit. Card") == analyze("credit 5 card") == ["credit", "card"]
    assert not TextVectorizer(phrases=False).fit(texts).phrases_


def test_a_large_corpus_has_its_phrases_learned_from_a_sample_and_counted_in_all(monkeypatch):
    monkeypatch.setattr(_learning, "_MOST_PHRASE_TOKENS", 500)
    vectorizer = TextVectorizer()
    counts = vectorizer.fit_transform(with_inserts(["credit card", "fee", "tax"]))
    assert counts[:, vectorizer.vocabulary_["credit card"]].sum() == 50


def test_a_phrase_may_always_have_the_same_function_words_around_it():
    assert "social media" in terms(framed("{said} on social media")[::3] + framed("{said}"))
    assert not TextVectorizer().fit(["The cats chase mice", "The ships sail"] * 30).phrases_


def test_phrases_in_other_languages():
    texts = with_inserts(["tarjeta de crédito", "redes sociales", "agua"])
    assert {"tarjeta de crédito", "redes sociales"} <= terms(texts, "es,en")


@pytest.mark.parametrize("n_words", [2, 3, 5, 8])
@pytest.mark.parametrize("seed", range(5))
def test_words_that_only_share_a_subject_are_no_phrase(n_words, seed):
    rng = random.Random(seed)
    texts = [" ".join(rng.sample(SUBJECTS[n], n_words)) for n in LABELS * 2]
    assert terms(texts) == WORDS


def test_copies_and_texts_spelled_out_from_counts_have_no_phrase():
    assert not TextVectorizer().fit(["parcel lost somewhere far"] * 30 + ["soup"] * 30).phrases_
    rng = random.Random(0)
    bags = [" ".join(sorted(rng.choices(SUBJECTS[n], k=12))) for n in LABELS]
    assert terms(bags) == WORDS


def test_a_phrase_is_one_term_however_it_is_joined():
    vectorizer = TextVectorizer().fit(with_inserts(["top up|top up|top-up|topup", "fee", "tax"]))
    counts = vectorizer.transform(["top up", "Top-Up", "topup", "top-ups"]).toarray()
    assert (counts == counts[0]).all() and counts[0, vectorizer.vocabulary_["top up"]] == 1


def test_a_word_that_a_few_write_apart_stays_whole():
    texts = with_inserts(["pass word" + "|password" * 4, "password", "password|fee"])
    vectorizer = TextVectorizer(max_df=1.0).fit(texts)
    assert "pass word" in vectorizer.phrases_
    assert vectorizer.build_analyzer()("password") == ["password"]


def test_a_seed_phrase_is_a_term_although_its_words_are_mostly_apart():
    texts = with_inserts(["white paint for the house"] * 2 + ["White House|veto|senate"])
    assert "white house" not in terms(texts)
    vectorizer = TextVectorizer()
    counts = vectorizer.fit_count(texts, seed_words=["white house"]).counts
    assert vectorizer.vocabulary_forms(["White House"]) == ["white house"]
    rows = counts[:, vectorizer.vocabulary_["white house"]].nonzero()[0]
    assert rows.tolist() == [row for row, text in enumerate(texts) if "White House" in text]


def test_names():
    assert "wells fargo" in terms(["Wells Fargo closed my account", "I bank with Wells Fargo"])
    texts = ["Windows crashed", "I use Windows", "a fault in Windows", "clean my window"]
    counts = TextVectorizer().fit(texts).build_analyzer()
    assert [counts(text)[0] for text in ("Windows crashed", "a window")] == ["windows", "window"]
    stray_capitals = ["the fees"] * 9 + ["the FEES", "the fee", "the fee"]
    assert terms(stray_capitals) == {"fee"}


def test_an_acronym_and_the_function_word_that_it_spells_are_two_terms():
    vectorizer = TextVectorizer().fit(with_inserts(["the WHO", "who", "fee"]))
    analyze = vectorizer.build_analyzer()
    assert analyze("the WHO")[-1:] == ["WHO"] and analyze("who") == ["who"]


@pytest.mark.parametrize(
    ("language", "texts", "expected"),
    [
        ("en", ["My Wi-Fi drops", "My wifi drops"], "wifi drops"),
        ("en", ["playing", "played", "playing"], "playing"),
        ("en", ["playing", "play", "playing"], "play"),
        ("en", ["a café", "the cafe", "my café"], "café"),
        ("ko", ["배송이", "배송은", "배송을"], "배송"),
        ("tr", ["ürün çok güzel", "urun cok guzel"], "ürün güzel"),
        ("vi", ["khách_sạn", "khach_san", "khách_sạn"], "khách_sạn"),
        ("es", ["Ibáñez", "Ibanez", "Ibáñez"], "ibáñez"),
    ],
)
def test_one_term_for_one_word_in_a_form_that_people_wrote(language, texts, expected):
    vectorizer = TextVectorizer(language)
    assert (vectorizer.fit_transform(texts).toarray() == 1).all()
    assert set(vectorizer.vocabulary_) == set(expected.split())


def test_a_rare_compound_or_negation_counts_as_its_words():
    texts = with_inserts(["not good|good", "gluten-free", "clean"])
    texts += ["not clean", "soup-salad"]
    analyze = TextVectorizer().fit(texts).build_analyzer()
    assert analyze("isn't good") == analyze("never very good") == ["not good"]
    assert analyze("gluten-free") == ["gluten-free"]
    assert analyze("soup-salad") == ["soup", "salad"]
    assert analyze("not clean")[-1] == "clean"


def test_function_words_count_in_short_texts_if_they_tell_something():
    rng = random.Random(0)
    texts = with_inserts(["why", "where", "whose"])
    texts = [f"{rng.choice(['the', 'this'])} {text}" for text in texts]
    vectorizer = TextVectorizer().fit(texts)
    assert vectorizer.function_words_ == {"where": False, "whose": False, "why": False}
    assert vectorizer.left_out_ == {"the": "function word", "this": "function word"}


def test_in_long_texts_a_function_word_counts_only_as_a_subject():
    rng = random.Random(0)
    nouns = [[f"{a}{b}{c}x" for b in "aeiou" for c in "klmnprst"] for a in "bdf"]
    grammar = ["the", "and", "of", "to", "with", "from", "by", "at"]
    texts = [
        " ".join(rng.sample(nouns[n], 15) + rng.sample(grammar, 3) + ["will"] * (n == 0))
        for n in LABELS
    ]
    assert TextVectorizer().fit(texts).function_words_ == {"will": True}


@pytest.mark.parametrize("language", ["sw", None])
def test_without_a_list_the_corpus_shows_which_words_say_nothing(language):
    rng = random.Random(0)
    grammar = ["kwa", "ya", "katika", "lakini"]
    texts = [" ".join(rng.sample(SUBJECTS[n], 3) + rng.sample(grammar, 2)) for n in LABELS]
    vectorizer = TextVectorizer(language, phrases=False).fit(texts)
    assert set(vectorizer.function_words_) == set(grammar)


def test_stop_words_go_in_all_their_forms_and_kept_words_stay():
    texts = [f"lounge {text}" for text in framed("{said}") * 2] + ["played the oboe", "playing"] * 2
    assert not terms(texts) & {"lounge", "the"}
    assert not terms(texts, stop_words=["playing"]) & {"playing", "played"}
    vectorizer = TextVectorizer(keep_words=["Lounge", "the", "oboe"], min_df=5, max_features=5)
    assert {"lounge", "the", "oboe"} < vectorizer.fit(texts).vocabulary_.keys()
    assert len(vectorizer.vocabulary_) == 5 and not vectorizer.function_words_
    assert "the" in terms(texts, stop_words="english", keep_words=["the"])


def test_the_record_of_what_was_left_out():
    texts = [f"Um, lounge {text} Acme" for text in framed("{said}") * 2]
    texts += ["Zebedee", "with the", ""]
    vectorizer = TextVectorizer(stop_words=["acme"], max_features=20, drop_boilerplate=False)
    counts = vectorizer.fit_transform(texts)
    assert vectorizer.left_out_ == {
        **dict.fromkeys(["the", "with", "and"], "function word"),
        "acme": "stop word",
        "lounge": "too common",
        "um": "filler",
    }
    assert vectorizer.n_left_out_ == {
        "stop word": 1,
        "filler": 1,
        "function word": 3,
        "too common": 1,
        "too rare": 1,
        "no room": 4,
    }
    assert vectorizer.n_documents_ == 303
    assert vectorizer.n_empty_documents_ == np.sum(counts.getnnz(axis=1) == 0) >= 3
    assert b"zebedee" not in pickle.dumps(vectorizer).lower()
    assert vectorizer.count(["um, the Acme lounge", "zebra lounge"]).n_unknown.tolist() == [0, 1]


@pytest.mark.parametrize("settings", [{}, {"max_features": 12}, {"ngram_range": (1, 2)}])
@pytest.mark.parametrize("seed", range(4))
def test_every_way_to_count_gives_the_same(settings, seed, monkeypatch):
    monkeypatch.setattr(vectorizer_module, "_BATCH_TEXTS", 50)
    rng = random.Random(seed)
    pieces = (
        "credit card|top up|top-up|not|isn't|the|my|New York|New York Times|Windows|windows|WHO|"
        "who|wi-fi|wifi|good|playing|play|building|build|café|cafe|😡|,|.|5|fee|fees|FEES|soup-salad"
    )
    texts = [" ".join(rng.choices(pieces.split("|"), k=rng.randint(0, 9))) for _ in range(200)]
    vectorizer = TextVectorizer(drop_boilerplate=False, **settings)
    counts = vectorizer.fit_transform(texts)
    assert (counts != pickle.loads(pickle.dumps(vectorizer)).transform(texts)).nnz == 0
    counter = CountVectorizer(
        analyzer=vectorizer.build_analyzer(), vocabulary=vectorizer.vocabulary_
    )
    assert (counts != counter.transform(texts)).nnz == 0
    names = vectorizer.get_feature_names_out().tolist()
    assert vectorizer.vocabulary_forms(names) == names == sorted(names)


def test_a_stream_learns_later_phrases_and_keeps_its_columns():
    vectorizer = TextVectorizer().partial_fit(["my windows", "the windows", "top-up", "top-up"])
    before = vectorizer.transform(["on Windows", "top-up"]).toarray()
    vectorizer.partial_fit(with_inserts(["credit card", "on Windows", "top up"]))
    assert "credit card" in vectorizer.vocabulary_
    after = vectorizer.transform(["Windows", "top-up"]).toarray()
    assert (after[:, : before.shape[1]] == before).all()


def test_cohesion_is_the_mean_product_over_pairs():
    rng = np.random.default_rng(0)
    counts = sparse.csr_array(
        rng.poisson(0.7, (40, 9)) + np.eye(40, 9, dtype=int) + (np.arange(9) == 8)
    )
    found = measure_cohesion(counts, counts[:, [0, 3]], own_columns=np.array([0, 3])).value
    vectors = TfidfTransformer().fit_transform(counts > 0).toarray()
    centred = vectors - vectors.mean(axis=0)
    for value, column in zip(found, [0, 3], strict=True):
        members = np.delete(centred, column, axis=1)[counts.toarray()[:, column] > 0]
        products = [first @ second for first, second in combinations(members, 2)]
        assert_allclose(value, np.mean(products) / np.mean(np.sum(centred**2, axis=1)))


@pytest.mark.parametrize("seed", range(10))
def test_a_stream_of_tokens_is_rewritten_as_lists_would_be(seed):
    rng = random.Random(seed)
    documents = [rng.choices("abcde", k=rng.randint(0, 6)) for _ in range(8)]
    stream = Stream.of(documents)
    table = {item: rng.choices("xyza", k=rng.randint(1, 3)) for item in stream.items[::2]}
    new = stream.rewrite({stream.items.index(item): tokens for item, tokens in table.items()})
    found = [[new.items[n] for n in numbers] for numbers in np.split(new.numbers, new.bounds[1:-1])]
    assert found == [[new for old in each for new in table.get(old, [old])] for each in documents]
