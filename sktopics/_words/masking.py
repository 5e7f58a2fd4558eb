"""Hide e-mail addresses, telephone numbers and account numbers in text that others will read.

Every pattern runs in linear time: a repeat is bounded, or starts only where its run of characters
does.
"""

import re

from sktopics._words.scripts import UNSPACED

MASKED_ADDRESS = "•••@•••"
MASKED_NUMBER = "••••••"

_LEAST_DIGITS = 8  # of a telephone or account number, but for the local form 555-0199
_LEAST_LABELLED_DIGITS = 6  # after a word such as "account"
_LEAST_IBAN_DIGITS = 12
_MOST_DIGITS_BESIDE_YEARS = 4  # as in "May 15 2024 10 people came"

# In a script without spaces, the sentence around an address must not pass for a part of it.
_LETTER = rf"(?:(?!{UNSPACED.pattern.removesuffix('+')})\w)"
_MAILBOX_CHARACTER = rf"(?:{_LETTER}|[.+'&=-])"
_HOST = rf"(?:{_LETTER}|-){{1,63}}"
_ENDING = rf"(?!\d){_LETTER}{{2,24}}"
_ADDRESS = re.compile(
    rf"(?<!{_MAILBOX_CHARACTER}){_MAILBOX_CHARACTER}+(?:"
    rf"(?:[@\uff20] ?|%40|&#64;| @ | ?[\[(]at[\])] ?)(?:{_HOST}\.){{1,8}}{_ENDING}"
    rf"|(?: at | ?[\[(]at[\])] ?)(?:{_HOST}(?: dot | ?[\[(]dot[\])] ?)){{1,8}}{_ENDING}"
    rf"|(?<={_LETTER})@(?=[a-zA-Z]){_HOST}"  # mistyped, or cut short by an export
    r")"
)
_IBAN = re.compile(
    r"(?<![A-Z\d])[A-Z]{2}\d\d[ -]?[A-Z\d]{4}"  # country, check digits and bank
    r"(?:[ -]?(?=[A-Z]{0,3}\d)[A-Z\d]{4}){1,7}"
    r"(?:[ -]?(?=[A-Z]{0,2}\d)[A-Z\d]{1,3})?(?![A-Z\d])",
    re.IGNORECASE,
)

_DASHES = r"\-\u2010-\u2015\u2212\u30fc\uff0d"
_GAP = (
    rf"(?:\s?[{_DASHES}/]\s?|[._\u00b7\u200b\u30fb]|\s{{0,2}}\(|\)[{_DASHES}.]?\s{{0,2}}|\s{{1,2}})"
)
_DIGIT_GROUPS = re.compile(rf"(?:\(?\+ ?)?(?:\((?=\d{{1,5}}\)))?\d+(?:{_GAP}\d+)*")
_LOCAL_NUMBER = re.compile(rf"\d{{3}}[{_DASHES}. ]\d{{4}}")
_LABEL = re.compile(
    r"(?i)\b(?:account|acct|a/c|card|(?:tele|cell)?phone|tel|mobile|fax|call|whatsapp)"
    r"(?:\W{1,3}(?:number|no|nr|is|me|on|at)){0,3}\W{0,3}$"
)
_LABEL_LENGTH = 40  # characters

_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY_OR_MONTH = r"(?:0?[1-9]|[12]\d|3[01])"
_DATES = [
    rf"(?<!\d{mark})(?:{_DAY_OR_MONTH}{mark}{_DAY_OR_MONTH}{mark}{year}"
    rf"|{_YEAR}{mark}{_DAY_OR_MONTH}{mark}{_DAY_OR_MONTH})(?!{mark}\d)"
    for mark, year in (("/", rf"(?:{_YEAR}|\d\d)"), ("-", _YEAR), (r"\.", _YEAR))
]
_CLOCK = r"(?:[01]\d|2[0-4])\.?[0-5][059]"  # a round time of day, as in 0830 or 08.30
_AMOUNT = rf"(?:\d{{1,3}}(?:[,.\s]\d{{3}}){{1,4}}(?!{_GAP}?\d)|[1-9]\d{{0,11}})"
_CURRENCY = r"(?:[$€£¥₹₩円元]|USD|EUR|GBP|CHF|JPY|INR|dollars|euros|pounds)"
# These are recognised by their own marks, whatever other numbers stand beside them.
_MARKED_FIGURE = re.compile(
    r"(?<![\d+])(?:"
    + "|".join(
        [
            *_DATES,
            r"[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?",  # a time
            rf"(?<!\d/)(?:0[1-9]|1[0-2])/{_YEAR}(?![/.]\d| \d{{3}})",  # a month
            rf"{_CURRENCY} ?{_AMOUNT}(?![{_DASHES}.]\d{{3}}[{_DASHES}.])",
            rf"(?<!\d[\s{_DASHES}]){_AMOUNT}(?:[.,]\d\d)? ?{_CURRENCY}(?! ?\d)",
            r"\d{1,3}(?:,\d{3}){1,5}(?:\.\d{1,9})?",  # thousands
            r"(?<!\d\.)(?:[1-9]?\d\.\d{1,20}|[1-9]\d{0,11}\.\d\d?)(?!\.\d)",  # a decimal fraction
        ]
    )
    + r")(?!\d)"
)
# These are ordinary figures only if they are a whole run of digit groups.
_PLAIN_FIGURE = re.compile(
    "|".join(
        [
            r"[1-9]\d?(?:[.\s]\d{3}){2}",  # millions. Nine digits in threes may be a telephone's
            r"[1-9]\d{0,2}(?:[.\s]\d{3}){1,3}[.\s]000",
            r"[1-9]\d{4,5}000(?:000){0,2}",  # a round number
            rf"[1-9]\d{{1,5}}0 ?[{_DASHES}] ?[1-9]\d{{1,4}}00",  # a range of round numbers
            rf"{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",  # a date without marks
            rf"{_CLOCK} ?[{_DASHES}] ?{_CLOCK}",  # opening hours
            rf"(?:\d[\s{_DASHES}]){{1,10}}\d\d?",  # a scale or a score
        ]
    )
)


def mask_details(text: str) -> str:
    """Return `text` with dots for its e-mail addresses, telephone numbers and account numbers.

    Dates, times, years, prices and other ordinary figures stay. Mask a text before cutting it,
    since a part of a number is not recognised.
    """
    text = _ADDRESS.sub(MASKED_ADDRESS, text)
    text = _IBAN.sub(_mask_iban, text)
    pieces = []
    end = 0
    for figure in _MARKED_FIGURE.finditer(text):
        pieces.append(_DIGIT_GROUPS.sub(_mask_digit_groups, text[end : figure.start()]))
        pieces.append(figure[0])
        end = figure.end()
    pieces.append(_DIGIT_GROUPS.sub(_mask_digit_groups, text[end:]))
    return "".join(pieces)


def _mask_iban(match: re.Match[str]) -> str:
    return MASKED_NUMBER if _count_digits(match[0]) >= _LEAST_IBAN_DIGITS else match[0]


def _mask_digit_groups(match: re.Match[str]) -> str:
    return MASKED_NUMBER if _is_personal(match[0]) or _is_labelled(match) else match[0]


def _is_labelled(match: re.Match[str]) -> bool:
    """After "account" or "phone", a number counts even if it is short, or looks like a sum."""
    if _count_digits(match[0]) < _LEAST_LABELLED_DIGITS:
        return False
    if re.fullmatch(rf"{_YEAR} ?[{_DASHES}/] ?(?:{_YEAR}|\d\d)", match[0]):
        return False
    return bool(_LABEL.search(match.string, max(match.start() - _LABEL_LENGTH, 0), match.start()))


def _is_personal(number: str) -> bool:
    """Return whether a run of digit groups may be a telephone number or an account's."""
    if _PLAIN_FIGURE.fullmatch(number):
        return False
    if _LOCAL_NUMBER.fullmatch(number):
        return True
    if _count_digits(number) < _LEAST_DIGITS:
        return False
    beside_years = re.sub(rf"\b{_YEAR}\b", "", number)
    return number[0] in "+(0" or _count_digits(beside_years) > _MOST_DIGITS_BESIDE_YEARS


def _count_digits(text: str) -> int:
    return sum(map(str.isdecimal, text))
