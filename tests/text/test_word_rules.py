"""The rules that need no corpus: lemmas, names, compounds, negation, emoji and the user's lists."""

import random
import string

import pytest

from sktopics._words.english import english_lemma
from sktopics._words.finder import WordFinder
from sktopics.text import TextAnalyzer
from sktopics.text._tokens import read_tokens


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        # What general stop lists hold
        ("en", "My bill, the interest and the fire system", "bill, interest, fire, system"),
        ("en", "top up my card", "top, up, card"),
        ("en", "cans and wills", "cans, wills"),
        ("es", "El trabajo y el empleo", "trabajo, empleo"),
        ("it", "il lavoro", "lavorare"),
        ("fr", "L'état", "état"),
        ("el", "Η τιμή και η παράδοση από το κατάστημα", "τιμή, παράδοση, κατάστημα"),
        ("tr", "şu ürün nasıl", "ürün"),
        # Lemmas
        ("en", "The children were playing and singing", "child, play, sing"),
        ("en", "I keep thinking that the money is gone", "keep, think, money, go"),
        ("en", "developed fixes, growing, travelling", "develop, fix, grow, travel"),
        ("en", "cancelled, deposited, hoping, dyed", "cancel, deposit, hope, dye"),
        ("en", "unpaid, unauthorized, unlocked", "unpaid, unauthorized, unlock"),
        ("en", "social media data", "social, media, data"),
        ("en,es", "playing", "play"),
        # Names
        ("en", "Wells Fargo closed it", "wells, fargo, close"),
        ("en", "I use Windows, with the windows open", "use, windows, window, open"),
        ("en", "American Airlines flies", "american, airline, fly"),
        ("en", "Call IT about it", "call, it"),
        # Compounds, and words that a line's end broke
        ("en", "Wi-Fi, wifi, WiFi, e-mails, email", "wifi, wifi, wifi, email, email"),
        ("en", "check-in, check\u2011out, top-ups", "check-in, check-out, top-up"),
        ("en", "cold food-rude staff", "cold, food, rude, staff"),
        ("en", "The govern-\nment's envi-\r\nronmental law", "government, environmental, law"),
        ("en", "the govern- ment, pre- and post-war", "government, pre, postwar"),
        ("en", "a first-\nclass seat", "first-class, seat"),
        ("de", "die Liefe-\nrung", "lieferung"),
        ("vi", "sinh_viên học đại_học", "sinh_viên, học, đại_học"),
        ("en", "credit_card _fee_", "credit_card, fee"),
        ("en", "order-12345678 covid-19", "order, covid"),
        # Particles and accents
        ("ko", "배송이 배송은 배송을 배송에서 배송", "배송, 배송, 배송, 배송, 배송"),
        ("ko", "가격이 서비스가 고양이 고양이가 휴가", "가격, 서비스, 고양이, 고양이, 휴가"),
        ("tr", "ürün çok güzel", "ürün, güzel"),
        ("tr", "urun cok guzel", "ürün, güzel"),
        ("es", "el numero de telefono", "número, teléfono"),
        ("es", "el año y el ano", "año, ano"),
        ("fr", "une ecole", "école"),
        ("pl", "ksiazka", "książka"),
        # Other codes of languages
        ("no", "hundene", "hund"),
        ("hr", "hoteli", "hotel"),
        ("sr", "hoteli", "hotel"),
        ("bs", "hoteli", "hotel"),
        # Emoji and fillers
        ("en", "😡😡 👎", "😡, 😡, 👎"),
        (None, "late👎🏽 ❤\ufe0f 🇩🇪 → ©", "late, 👎, ❤, 🇩🇪"),
        ("en", "Um, yeah, uh-huh, okay, the soup", "soup"),
    ],
)
def test_terms(language, text, terms):
    assert TextAnalyzer(language)(text) == terms.split(", ")


def test_the_forms_of_regular_verbs_share_a_lemma_that_is_the_verb():
    verbs = "annex craft cross develop fix grow guard mix play proclaim sing smooth unfold"
    for verb in verbs.split():
        forms = [verb, f"{verb}ing", f"{verb}es" if verb[-1] in "sx" else f"{verb}s"]
        assert set(map(english_lemma, forms)) - {"crossing", "singing"} == {verb}


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("en", "The room was not good", "room, not good"),
        ("en", "The room wasn\u2019t very good", "room, not good"),
        ("en", "it doesnt work and I CANNOT pay", "not work, not pay"),
        ("en", "It was not\nat all clean", "not clean"),
        ("en", "no wifi, never arrived", "no wifi, never arrive"),
        ("en", "No. Good food", "no, good, food"),
        ("en", "It is not, but good", "not, good"),
        ("en", "not only clean", "not, clean"),
        ("en", "Why isn't my card working", "not, card, work"),
        ("en", "Why can't I pay", "not pay"),
        ("es", "La cama no estaba limpia", "cama, no limpio"),
        ("es", "sin agua", "sin agua"),
        ("fr", "Ce n'est pas bon", "pas bon"),
        ("fr", "Je n'aime pas le café", "pas aimer, café"),
        ("fr", "Il ne fonctionne plus", "plus fonctionner"),
        ("fr", "chambre pas propre, plus cher", "chambre, pas propre, cher"),
        ("de", "Das Zimmer war nicht sauber", "zimmer, nicht sauber"),
        ("de", "Die App funktioniert nicht.", "app, nicht funktionieren"),
        ("pt", "Não estava limpo no hotel", "não limpo, hotel"),
        ("pt,en", "no hotel", "hotel"),
        ("it", "La camera non era pulita", "camera, non pulito"),
        ("nl", "De kamer was niet schoon", "kamer, niet schoon"),
        ("nl", "Het werkt niet", "niet werken"),
        (None, "not good", "not, good"),
    ],
)
def test_negation(language, text, terms):
    assert TextAnalyzer(language)(text) == terms.split(", ")


def test_a_stop_phrase_takes_only_the_phrase():
    analyze = TextAnalyzer(stop_words=["Customer service", "bank of america", "wi-fi"])
    assert analyze("Customer Services never rang this customer") == ["never ring", "customer"]
    assert analyze("customer-service, customer. Service") == ["customer", "service"]
    assert analyze("Bank of America is a bank") == ["bank"]
    assert analyze("wifi, Wi-Fi, wi fi, hi-fi") == ["hi-fi"]


def test_a_listed_negation_matches_however_it_is_worded():
    assert TextAnalyzer(stop_words=["not good"])("It isn't so good, but good") == ["good"]


def test_a_stop_word_is_removed_from_compounds_and_negations_too():
    analyze = TextAnalyzer(stop_words=["acme", "the"])
    assert analyze("acme_portal, not Acme, not the best") == ["portal", "not", "not good"]
    assert TextAnalyzer(stop_words=["fee"])("the FEES, Fees and fees") == []
    assert TextAnalyzer(stop_words=["not"])("not good") == ["good"]


def test_words_to_keep_outrank_every_rule():
    kept = ["it", "C", "401k", "Windows 10", "um", "no show", "The Who"]
    analyze = TextAnalyzer(keep_words=kept)
    assert analyze("Um, it is a no-show in c") == ["um", "it", "no show", "c"]
    assert analyze("windows 10 windows 11, the who") == ["windows 10", "window", "the who"]
    with pytest.raises(ValueError, match="'fee' is among both"):
        TextAnalyzer(stop_words=["fee"], keep_words=["Fee"])("fee")


@pytest.mark.parametrize("codes", [("en",), ("fr", "de"), ("es",), ()])
def test_many_texts_at_once_give_the_tokens_of_each(codes):
    rng = random.Random(0)
    words = "not n't ne pas nicht Windows WHO and/or top up wi-fi the good numero é 😡 my"
    pieces = [*words.split() * 2, *string.punctuation, "\n", "-\n"]
    texts = [" ".join(rng.choices(pieces, k=rng.randint(0, 25))) for _ in range(500)]
    finder = WordFinder(codes, ignored=["the good"], kept=["top up"])
    tokens = read_tokens(finder, texts, has_ngrams=False)
    for row, text in enumerate(texts):
        numbers = tokens.numbers[tokens.bounds[row] : tokens.bounds[row + 1] - 1]
        found = [tokens.items[number] for number in numbers]
        assert [(w.kind, w.key, w.terms) for w in found] == [
            (w.kind, w.key, w.terms) for w in finder(text)
        ]


@pytest.mark.parametrize(
    "unit",
    [
        "not ",
        "a-",
        "a-\n",
        "a/b ",
        "Ann: ",
        "9:05 ",
        "{code}",
        "!a",
        "From: a\n",
        "WHO ",
        "é-",
        "a_",
    ],
)
def test_long_runs_do_not_hang(unit):
    assert TextAnalyzer()(f"ship\n{unit * 50_000}")[0] == "ship"
