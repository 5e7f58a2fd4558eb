"""Find the lemma of an English word, and mend those that simplemma's dictionary gets wrong.

The dictionary has old spellings among its headwords, and sends some everyday forms to them:
"playing" to "playe", and "gone" to "gan".
"""

import re

from simplemma.strategies import DictionaryLookupStrategy, RulesStrategy

_DICTIONARY = DictionaryLookupStrategy()
_SUFFIX_RULES = RulesStrategy()

# An ending that English does not give a silent e: "playe", "growe", "fixe", "thinke", "guarde".
_NEEDLESS_E = re.compile(r"(\w+(?:[aeo][wy]|[aeio]x|[ao]ss|[cnr]k|rd|ft|ld|ght|ear|aim|oup))e")

# The other wrong lemmas, each with the right one.
_WRONG_LEMMAS = {
    "asse": "ass",
    "buss": "bus",
    "cancell": "cancel",
    "currie": "curry",
    "deposite": "deposit",
    "determin": "determine",
    "develope": "develop",
    "evene": "even",
    "exemplifie": "exemplify",
    "fantasie": "fantasy",
    "formate": "format",
    "gan": "go",
    "housewive": "housewife",
    "interne": "intern",
    "labell": "label",
    "leftie": "lefty",
    "lense": "lens",
    "loave": "loaf",
    "maladie": "malady",
    "millileter": "milliliter",
    "mimick": "mimic",
    "modell": "model",
    "nannie": "nanny",
    "outputt": "output",
    "panick": "panic",
    "preferr": "prefer",
    "reprogramme": "reprogram",
    "signall": "signal",
    "singe": "sing",
    "smoothe": "smooth",
    "springe": "spring",
    "swinge": "swing",
    "thieve": "thief",
    "tranch": "tranche",
    "travell": "travel",
    "winge": "wing",
    "wive": "wife",
}

# Forms whose lemma is a word, but not theirs.
_WRONG_FORMS = {"singed": "singe", "ups": "up", "worse": "bad"}

# Words that the dictionary takes for forms of others.
_OWN_LEMMAS = (
    "ai appalling bare ca capita cf cola cornea dang data dissatisfied gemini graffiti greed "
    "handmade impending lan measles media memorabilia ment morales na oops opera outdated outlay "
    "overlay pending reed sequester sox span sophisticated trivia underlying understaffed "
    "upbringing wales"
)
_IS_OWN_LEMMA = frozenset(_OWN_LEMMAS.split())

# "Unpaid" and "unwilling" are adjectives, with no verbs "unpay" and "unwill".
_UN_ADJECTIVE = re.compile(r"un(?!der|it|if)\w+(?:ed|ing|aid|old|een|[vk]en)")
_UN_VERBS = (
    "unblock uncover undo unfold unfollow unfreeze uninstall unlink unload unlock unpack unplug "
    "unsubscribe unveil unwind unzip"
)
_IS_UN_VERB = frozenset(_UN_VERBS.split())


def english_lemma(word: str) -> str:
    """Return the lemma, in lower case, of a word of ASCII letters."""
    lower = word.lower()
    lemma = dictionary_lemma(word)
    if lemma == lower or lower in _IS_OWN_LEMMA:
        return lower
    if lower in _WRONG_FORMS:
        return _WRONG_FORMS[lower]
    if needless := _NEEDLESS_E.fullmatch(lemma):
        lemma = needless[1]
    if _UN_ADJECTIVE.fullmatch(lower) and lemma not in _IS_UN_VERB:
        return lower
    return _WRONG_LEMMAS.get(lemma, lemma)


def dictionary_lemma(word: str) -> str:
    """Return what the dictionary or its suffix rules say. simplemma's full search is far slower."""
    lower = word.lower()
    lemma = _DICTIONARY.get_lemma(word, "en") or _SUFFIX_RULES.get_lemma(lower, "en")
    if lemma and lemma.isalpha() and len(lemma) > 1:
        return lemma.lower()
    return lower
