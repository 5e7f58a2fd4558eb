"""Tell a line that says something from greetings, names, addresses and sign-offs."""

import re

from sktopics._words.languages import stop_list
from sktopics._words.segments import count_words, word_pieces

_GREETING = (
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
_HAS_GREETING = re.compile(rf"{_GREETING}|\bhop(?:e|ing)\b|,\s*$", re.IGNORECASE)
_HAS_SIGN_OFF = re.compile(_SIGN_OFF, re.IGNORECASE)
_GREETING_OR_SIGN_OFF = re.compile(rf"{_GREETING}|{_SIGN_OFF}", re.IGNORECASE)
_HAS_FORMULA = re.compile(rf"{_GREETING}|{_SIGN_OFF}|,\s*$", re.IGNORECASE)
# A formula with the few words that belong to it, as in "hi ann," and "thanks a lot".
_FORMULA = re.compile(rf"(?:{_GREETING}|{_SIGN_OFF})(?: \w+){{0,3}} ?(?:[,.!:]|$)", re.IGNORECASE)
_BYLINE = re.compile(r"(?i)\b(?:by|(?:from|to|name|user|customer):)(?: [\w.-]+){1,2}\W{0,3}$")
_INTRODUCTION = re.compile(
    rf"(?:(?:{_GREETING})[^.]{{0,20}}(?:this is|it is|it's)|my name is)\b", re.IGNORECASE
)
_COURTESIES = (
    "advance afternoon appreciate appreciated asap assistance attention best bother care cheers "
    "concern contact contacting customer day dear doing email evening faithfully fax finds folks "
    "forward good great greetings guys having hear hearing hello help hey hope hoping kind kindly "
    "look looking lovely madam message mobile morning nice phone possible question quick reaching "
    "regards reply response sincerely sir soon sorry support team tel thank thanks time today "
    "trouble trust urgent warm week weekend wishes writing"
)
_EMPTY_WORDS = stop_list("en") | frozenset(_COURTESIES.split())
_COURTEOUS_WORDS = frozenset(f"{_COURTESIES} all everyone in many or there".split())
_NOT_A_WORD = re.compile(r"[\d@]|\w[./]\w")
_LETTERS = re.compile(r"[^\W\d_]+")
_FIRST_PERSON = re.compile(r"(?i)\b(?:i(?![./])|my|ich|je|j(?=['\u2019]))\b|我(?!们)")
_SIGNATURE = re.compile(
    r"(?i)^\W*(?:sent|posted)\b|\b(?:opinions|views|speak for)\b|\w@\w|[发来]自"
)
_READ_LENGTH = 1000  # characters of a line; a longer one shows what it is by then
_LEAST_MESSAGE_WORDS = 3  # Two may be a name in lower case.
_MOST_FORMULA_WORDS = 6
_MOST_INTRODUCTION_WORDS = 12


def subject_words(line: str) -> frozenset[str]:
    """Return the words of a line, but for names, addresses, courtesies and stop words."""
    line = line[:_READ_LENGTH]
    has_names = not line.isupper()
    line = _BYLINE.sub("", _FORMULA.sub(" ", line))
    words = set()
    for piece in word_pieces(line):
        if _NOT_A_WORD.search(piece) or not (word := _LETTERS.search(piece)):
            continue
        if not (has_names and word[0][0].isupper()):
            words.add(word[0].lower())
    return frozenset(word for word in words - _EMPTY_WORDS if len(word) > 1 or not word.isascii())


def is_greeting(line: str) -> bool:
    """Return whether a line only opens a letter, as "Dear Ann," and "I hope you are well" do."""
    return bool(_HAS_GREETING.search(line[:_READ_LENGTH])) and not subject_words(line)


def is_sign_off(line: str) -> bool:
    """Return whether a line only closes a letter, as "Kind regards" does."""
    return bool(_HAS_SIGN_OFF.search(line[:_READ_LENGTH])) and not subject_words(line)


def is_bare_courtesy(line: str) -> bool:
    """Return whether a line is a greeting or a sign-off and no more, not even a name."""
    rest, n_formulas = _GREETING_OR_SIGN_OFF.subn(" ", line[:_READ_LENGTH])
    return n_formulas > 0 and _COURTEOUS_WORDS.issuperset(_LETTERS.findall(rest.lower()))


def is_surely_a_message(line: str) -> bool:
    """Return whether a line says too much to be a greeting, a name or a sign-off."""
    n_words = count_words(line[:_READ_LENGTH])
    if n_words < _LEAST_MESSAGE_WORDS:
        return False
    if n_words <= _MOST_FORMULA_WORDS and _HAS_FORMULA.search(line):
        return False
    if n_words <= _MOST_INTRODUCTION_WORDS and _INTRODUCTION.search(line):
        return False
    return bool(subject_words(line))


def is_first_person(line: str) -> bool:
    """Return whether the writer speaks of themselves.

    "Sent from my phone" and the like do not count.
    """
    return bool(_FIRST_PERSON.search(line)) and not _SIGNATURE.search(line)
