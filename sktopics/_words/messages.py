"""Tell a line that says something, a *message*, from greetings, names, addresses and sign-offs.

A *formula* is a greeting or a sign-off. A line's *subject words* are those that are left without
its formulas, names, addresses, courtesies and function words.
"""

import re

from sktopics._words.function_words import LIGHT_WORDS
from sktopics._words.languages import function_words
from sktopics._words.segments import count_words, word_pieces

# Only this many characters of a line are read. A longer line has shown what it is by then.
_READ_CHARACTERS = 1000

# A message has at least this many words. Two may be a name in lower case.
_LEAST_MESSAGE_WORDS = 3

# A line of up to this many words is no message if it has a formula, or ends in a comma.
_MOST_FORMULA_WORDS = 6

# A line of up to this many words is no message if the writer gives their name in it.
_MOST_INTRODUCTION_WORDS = 12

# In both patterns, Chinese and Japanese come last, since they have no word boundaries.
GREETING = (
    r"\b(?:hi|hiya|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day)|to whom it may"
    r"|hallo|guten|liebe[rs]?|geehrte[rs]?|bonjour|bonsoir|salut|ch[eè]re?s?|hola|buen[ao]s"
    r"|estimad[ao]s?|ciao|buongiorno|buonasera|gentile|olá|bom dia|boa tarde|prezad[ao]s?|geachte"
    r"|hej|witam|dzień dobry|merhaba|здравствуйте|добрый|привет|مرحبا|안녕하세요)\b"
    r"|[你您]好|尊敬的|こんにちは|お世話にな"
)
_SIGN_OFF = (
    r"\b(?:thanks|thank you|thx|regards|cheers|sincerely|yours|wishes|danke?|gr[uü](?:ß|ss)e?n?"
    r"|merci|cordialement|gracias|saludos?|atentamente|grazie|saluti|obrigad[ao]|groet(?:en)?"
    r"|спасибо|شكرا|감사합니다)\b|谢谢|ありがとう|よろしく"
)
_CLOSING_COMMA = r",\s*$"  # as in "Ann,"

_HAS_GREETING = re.compile(rf"{GREETING}|\bhop(?:e|ing)\b|{_CLOSING_COMMA}", re.IGNORECASE)
_HAS_SIGN_OFF = re.compile(_SIGN_OFF, re.IGNORECASE)
FORMULA = re.compile(f"{GREETING}|{_SIGN_OFF}", re.IGNORECASE)
_FORMULA_OR_CLOSING_COMMA = re.compile(f"{GREETING}|{_SIGN_OFF}|{_CLOSING_COMMA}", re.IGNORECASE)

# A formula with the few words that belong to it, as in "hi ann," and "thanks a lot".
_FORMULA_WITH_ITS_WORDS = re.compile(
    rf"(?:{GREETING}|{_SIGN_OFF})(?: \w+){{0,3}} ?(?:[,.!:]|$)", re.IGNORECASE
)

# A name of one or two words that ends a line, as in "opened by ann lee" and "From: ann".
_BYLINE = re.compile(
    r"\b(?:by|(?:from|to|name|user|customer):)(?: [\w.-]+){1,2}\W{0,3}$", re.IGNORECASE
)

# The words before a writer's own name, as in "Hi there, this is Ann".
_INTRODUCTION = re.compile(
    rf"(?:(?:{GREETING})[^.]{{0,20}}(?:this is|it is|it's)|my name is)\b", re.IGNORECASE
)

# The words of a letter's polite phrases, such as "I look forward to hearing from you soon".
COURTESIES = (
    "advance afternoon appreciate appreciated asap assistance attention best bother care cheers "
    "concern contact contacting customer day dear doing email evening faithfully fax finds folks "
    "forward good great greetings guys having hear hearing hello help hey hope hoping kind kindly "
    "look looking lovely madam message mobile morning nice phone possible question quick reaching "
    "regards reply response sincerely sir soon sorry support team tel thank thanks time today "
    "trouble trust urgent warm week weekend wishes writing"
)

# What answers or negates, with the part of each contraction before its apostrophe.
REPLIES = (
    "ah aren cannot cant couldn didn didnt doesn doesnt don dont hadn hasn haven isn neither never "
    "no nobody none nor not nothing oh ok shouldn wasn weren without wouldn"
)
_NO_SUBJECT_WORDS = function_words("en").union(f"{LIGHT_WORDS} {COURTESIES} {REPLIES}".split())

# The words that a bare formula may have with it, as in "Hi all" and "Dear Sir or Madam".
_BARE_FORMULA_WORDS = frozenset(f"{COURTESIES} all everyone in many or there".split())

_NUMBER_OR_ADDRESS = re.compile(r"[\d@]|\w[./]\w")
_LETTERS = re.compile(r"[^\W\d_]+")

# "I" in English, German, French and Chinese, but not in "i.e.", "I/O" or the Chinese for "we".
_FIRST_PERSON = re.compile(r"\b(?:i(?![./])|my|ich|je|j(?=['\u2019]))\b|我(?!们)", re.IGNORECASE)

# Lines of a signature that may be in the first person.
_SIGNATURE = re.compile(
    r"^\W*(?:sent|posted)\b"  # "Sent from my phone"
    r"|\b(?:opinions|views|speak for)\b"  # "The views above are my own"
    r"|\w@\w"  # an e-mail address
    r"|[发来]自",  # "sent from", in Chinese
    re.IGNORECASE,
)

# A remark has at most this many words, and none of those with which a footer describes its message.
_MOST_REMARK_WORDS = 10
_ABOUT_THE_MESSAGE = re.compile(
    r"\b(?:e-?mail|message|confidential|posted|sent|unsubscribe|reserved)|[@\u00a9]|\d{4}",
    re.IGNORECASE,
)


def subject_words(line: str) -> frozenset[str]:
    """Return a line's words in lower case, but no formula, name, address, courtesy or grammar.

    Any word that starts with a capital is taken for a name, unless the line is all in capitals.
    """
    line = line[:_READ_CHARACTERS]
    capitals_mark_names = not line.isupper()
    line = _FORMULA_WITH_ITS_WORDS.sub(" ", line)
    line = _BYLINE.sub("", line)

    words = set()
    for piece in word_pieces(line):
        letters = _LETTERS.search(piece)
        if not letters or _NUMBER_OR_ADDRESS.search(piece):
            continue
        if capitals_mark_names and letters[0][0].isupper():
            continue
        word = letters[0].lower()
        is_single_letter = len(word) == 1 and word.isascii()
        if not is_single_letter and word not in _NO_SUBJECT_WORDS:
            words.add(word)
    return frozenset(words)


def message_words(line: str) -> frozenset[str]:
    """Return a line's subject words if it is surely a message, and otherwise none.

    It is one if it says too much to be a greeting, a name or a sign-off.
    """
    n_words = count_words(line[:_READ_CHARACTERS])
    if n_words < _LEAST_MESSAGE_WORDS:
        return frozenset()
    if n_words <= _MOST_FORMULA_WORDS and _FORMULA_OR_CLOSING_COMMA.search(line):
        return frozenset()
    if n_words <= _MOST_INTRODUCTION_WORDS and _INTRODUCTION.search(line):
        return frozenset()
    return subject_words(line)


def is_greeting(line: str) -> bool:
    """Return whether a line only opens a letter, as "Dear Ann," and "I hope you are well" do."""
    return bool(_HAS_GREETING.search(line[:_READ_CHARACTERS])) and not subject_words(line)


def is_sign_off(line: str) -> bool:
    """Return whether a line only closes a letter, as "Kind regards" does."""
    return bool(_HAS_SIGN_OFF.search(line[:_READ_CHARACTERS])) and not subject_words(line)


def is_bare_formula(line: str) -> bool:
    """Return whether a line is a greeting or a sign-off and no more, not even a name."""
    rest, n_formulas = FORMULA.subn(" ", line[:_READ_CHARACTERS])
    return n_formulas > 0 and _BARE_FORMULA_WORDS.issuperset(_LETTERS.findall(rest.lower()))


def is_first_person(line: str) -> bool:
    """Return whether the writer speaks of themselves, other than as in "Sent from my phone"."""
    return bool(_FIRST_PERSON.search(line)) and not _SIGNATURE.search(line)


def may_be_remark(line: str) -> bool:
    """Return whether a line is short and has a subject, as "The wifi never worked" has."""
    if _ABOUT_THE_MESSAGE.search(line) or line.rstrip().endswith((":", "?")):
        return False
    return count_words(line) <= _MOST_REMARK_WORDS and bool(subject_words(line))
