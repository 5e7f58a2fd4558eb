"""Hide e-mail addresses, telephone numbers and account numbers in text that others will read.

Every pattern runs in linear time: a repeat is bounded, or starts only where its run of characters
does.
"""

import re
from collections.abc import Callable

from sktopics._words.scripts import UNSPACED_CHARACTER

MASKED_ADDRESS = "•••@•••"
MASKED_NUMBER = "••••••"

# A telephone or account number has this many digits, unless it has the local form 555-0199.
_LEAST_DIGITS = 8

# After a label such as "account" or "phone", this many are enough.
_LEAST_LABELLED_DIGITS = 6

# A label is looked for in this many characters before a number.
_LABEL_CHARACTERS = 40

# Around a sign of a detail, so many characters are read, and the rest of the words that they cut.
_MARGIN = _LABEL_CHARACTERS

# What has the shape of an IBAN but fewer digits is some other code.
_LEAST_IBAN_DIGITS = 12

# Years with up to this many other digits are no personal number: "May 15 2024 10 people came".
_MOST_DIGITS_BESIDE_YEARS = 4

# E-mail addresses

# In a script without spaces, the sentence around an address must not pass for a part of it.
_LETTER = rf"[^\W{UNSPACED_CHARACTER[1:-1]}]"
_MAILBOX_CHARACTER = rf"(?:{_LETTER}|[.+'&=-])"
_MAILBOX = rf"(?<!{_MAILBOX_CHARACTER}){_MAILBOX_CHARACTER}+"
_HOST_PART = rf"(?:{_LETTER}|-){{1,63}}"
_HOST_ENDING = rf"(?!\d){_LETTER}{{2,24}}"
_AT_IN_BRACKETS = r" ?[\[(]at[\])] ?"
_DOT_IN_BRACKETS = r" ?[\[(]dot[\])] ?"
_AT_SIGN = rf"(?:[@\uff20] ?|%40|&#64;| @ |{_AT_IN_BRACKETS})"  # also as in a link or in HTML
_SPELLED_AT = rf"(?:\sat\s|{_AT_IN_BRACKETS})"
_SPELLED_DOT = rf"(?:\sdot\s|{_DOT_IN_BRACKETS})"
_ADDRESS = re.compile(
    rf"{_MAILBOX}(?:"
    rf"{_AT_SIGN}(?:{_HOST_PART}\.){{1,8}}{_HOST_ENDING}"  # ann@example.org
    rf"|{_SPELLED_AT}(?:{_HOST_PART}{_SPELLED_DOT}){{1,8}}{_HOST_ENDING}"  # ann at example dot org
    rf"|(?<={_LETTER})@(?=[a-zA-Z]){_HOST_PART}"  # ann@exam: mistyped, or cut short by an export
    r")"
)

# Every address holds one of these signs.
_SIGN_OF_ADDRESS = re.compile(r"@|\uff20|%40|&#64;|at[\])]|dot[\s\])]")

# Numbers that may be personal

# Every such number lies in a stretch with at least so many digits, none far from the next.
_DENSE_DIGITS = re.compile(rf"\d(?:\D{{0,9}}+\d){{{_LEAST_LABELLED_DIGITS - 1},}}")

_IBAN = re.compile(
    r"(?<![A-Z\d])[A-Z]{2}\d\d[\s-]?[A-Z\d]{4}"  # the country, the check digits and the bank
    r"(?:[\s-]?(?=[A-Z]{0,3}\d)[A-Z\d]{4}){1,7}"  # groups of four, each with a digit
    r"(?:[\s-]?(?=[A-Z]{0,2}\d)[A-Z\d]{1,3})?(?![A-Z\d])",  # perhaps a shorter group
    re.IGNORECASE,
)

# Hyphens, dashes, the minus sign, and the Japanese long vowel mark that is typed for a dash.
_DASHES = r"\-\u2010-\u2015\u2212\u30fc\uff0d"

# What may stand between two groups of a number's digits.
_GAP = (
    rf"(?:\s?[{_DASHES}/]\s?"  # a dash or a slash
    r"|[._\u00b7\u200b\u30fb]"  # a dot, an underscore or a zero-width space
    r"|\s{0,2}\("  # the bracket before an area code
    rf"|\)[{_DASHES}.]?\s{{0,2}}"  # the bracket after it
    r"|\s[\s>|]{0,7})"  # spaces, or a line's end with any quoting marks of e-mail
)
_DIGIT_GROUPS = re.compile(
    r"(?:\(?\+ ?)?"  # the plus before a country's code
    r"(?:\((?=\d{1,5}\)))?"  # the bracket before an area code
    rf"\d+(?:{_GAP}\d+)*"
)
_LOCAL_NUMBER = re.compile(rf"\d{{3}}[{_DASHES}. ]\d{{4}}")

# The words that announce a number, as in "Account no." and "call me on".
_LABEL = re.compile(
    r"\b(?:account|acct|a/c|card|(?:tele|cell)?phone|tel|mobile|fax|call|whatsapp)"
    r"(?:\W{1,3}(?:number|no|nr|is|me|on|at)){0,3}\W{0,3}$",
    re.IGNORECASE,
)

# Ordinary figures, which stay

_YEAR = r"(?:1[5-9]|20)\d\d"
_WHOLE_YEAR = re.compile(rf"\b{_YEAR}\b")
_RANGE_OF_YEARS = re.compile(rf"{_YEAR} ?[{_DASHES}/] ?(?:{_YEAR}|\d\d)")
_DAY_OR_MONTH = r"(?:0?[1-9]|[12]\d|3[01])"
_ROUND_TIME = r"(?:[01]\d|2[0-4])\.?[0-5][059]"  # as in 0830 or 08.30
_CURRENCY = r"(?:[$€£¥₹₩円元]|USD|EUR|GBP|CHF|JPY|INR|dollars|euros|pounds)"
_AMOUNT = (
    rf"(?:\d{{1,3}}(?:[,.\s]\d{{3}}){{1,4}}(?!{_GAP}?\d)"  # in groups of three
    r"|[1-9]\d{0,11})"  # or in one group
)


def _date_pattern(mark: str, closing_year: str) -> str:
    """Return a pattern for a date with `mark` between its three parts, and with no fourth part.

    The year may open the date, or close it in the form `closing_year`.
    """
    day_and_month = f"{_DAY_OR_MONTH}{mark}{_DAY_OR_MONTH}"
    year_last = f"{day_and_month}{mark}{closing_year}"
    year_first = f"{_YEAR}{mark}{day_and_month}"
    return rf"(?<!\d{mark})(?:{year_last}|{year_first})(?!{mark}\d)"


# These are recognised by their own marks, whatever other numbers stand beside them.
_MARKED_FIGURES = (
    _date_pattern("/", closing_year=rf"(?:{_YEAR}|\d\d)"),
    _date_pattern("-", closing_year=_YEAR),  # 60-16-13 may be a bank's code.
    _date_pattern(r"\.", closing_year=_YEAR),
    r"[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?",  # a time
    rf"(?<!\d/)(?:0[1-9]|1[0-2])/{_YEAR}(?![/.]\d| \d{{3}})",  # a month, as in 03/2023
    rf"{_CURRENCY} ?{_AMOUNT}(?![{_DASHES}.]\d{{3}}[{_DASHES}.])",  # $20
    rf"(?<!\d[\s{_DASHES}]){_AMOUNT}(?:[.,]\d\d)? ?{_CURRENCY}(?! ?\d)",  # 20,50 EUR
    r"\d{1,3}(?:,\d{3}){1,5}(?:\.\d{1,9})?",  # thousands, with commas
    r"(?<!\d\.)(?:[1-9]?\d\.\d{1,20}|[1-9]\d{0,11}\.\d\d?)(?!\.\d)",  # a decimal fraction
)
# Few characters can start one, and a look at the first spares trying them all.
_MARKED_FIGURE = re.compile(rf"(?=\d|{_CURRENCY})(?<![\d+])(?:{'|'.join(_MARKED_FIGURES)})(?!\d)")

# These are ordinary figures only if they are a whole run of digit groups.
_PLAIN_FIGURES = (
    r"[1-9]\d?(?:[.\s]\d{3}){2}",  # millions, but not nine digits, which may be a telephone's
    r"[1-9]\d{0,2}(?:[.\s]\d{3}){1,3}[.\s]000",  # a round number in groups
    r"[1-9]\d{4,5}000(?:000){0,2}",  # a round number
    rf"[1-9]\d{{1,5}}0 ?[{_DASHES}] ?[1-9]\d{{1,4}}00",  # a range of round numbers
    rf"{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",  # a date without marks
    rf"{_ROUND_TIME} ?[{_DASHES}] ?{_ROUND_TIME}",  # opening hours
    rf"(?:\d[\s{_DASHES}]){{1,10}}\d\d?",  # a scale or a score
)
_PLAIN_FIGURE = re.compile("|".join(_PLAIN_FIGURES))


def mask_details(text: str) -> str:
    """Return `text` with dots for its e-mail addresses, telephone numbers and account numbers.

    Dates, times, years, prices and other ordinary figures stay. Mask a text before cutting it,
    since a part of a number is not recognised.
    """
    text = _mask_near(text, _SIGN_OF_ADDRESS, _mask_addresses)
    return _mask_near(text, _DENSE_DIGITS, _mask_figures)


def _mask_near(text: str, sign: re.Pattern[str], mask: Callable[[str], str]) -> str:
    """Apply `mask` to the surroundings of each match of `sign`, and to nothing else.

    The patterns are slow, and most of a text is far from anything that they could find.
    """
    stretches: list[list[int]] = []
    for match in sign.finditer(text):
        end = stretches[-1][1] if stretches else 0
        start = max(match.start() - _MARGIN, 0)
        # A stretch is not cut inside a word, which may be a long address.
        start = max(text.rfind(" ", end, start), 0)
        if not stretches or start > end:
            stretches.append([start, end])
        if match.end() + _MARGIN > end:
            space = text.find(" ", match.end() + _MARGIN)
            stretches[-1][1] = space if space >= 0 else len(text)
    pieces = []
    position = 0
    for start, end in stretches:
        pieces += [text[position:start], mask(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _mask_addresses(text: str) -> str:
    return _ADDRESS.sub(MASKED_ADDRESS, text)


def _mask_figures(text: str) -> str:
    text = _IBAN.sub(_mask_iban, text)

    # Numbers are sought only between the marked figures, so that none takes in a date beside it.
    pieces = []
    end = 0
    for figure in _MARKED_FIGURE.finditer(text):
        pieces.append(_mask_numbers(text[end : figure.start()]))
        pieces.append(figure[0])
        end = figure.end()
    pieces.append(_mask_numbers(text[end:]))
    return "".join(pieces)


def _mask_iban(match: re.Match[str]) -> str:
    return MASKED_NUMBER if _count_digits(match[0]) >= _LEAST_IBAN_DIGITS else match[0]


def _mask_numbers(text: str) -> str:
    """Mask each run of digit groups that looks personal, or that has a label."""
    return _DIGIT_GROUPS.sub(_mask_number, text)


def _mask_number(match: re.Match[str]) -> str:
    return MASKED_NUMBER if _looks_personal(match[0]) or _has_label(match) else match[0]


def _looks_personal(number: str) -> bool:
    """Return whether a run of digit groups may be a telephone number or an account's."""
    if _PLAIN_FIGURE.fullmatch(number):
        return False
    if _LOCAL_NUMBER.fullmatch(number):
        return True
    if _count_digits(number) < _LEAST_DIGITS:
        return False
    if number.startswith(("+", "(", "0")):  # as only a telephone number does
        return True
    return _count_digits(_WHOLE_YEAR.sub("", number)) > _MOST_DIGITS_BESIDE_YEARS


def _has_label(number: re.Match[str]) -> bool:
    """Return whether a word such as "account" or "phone" announces the number.

    It is then personal even if it is short or looks like an amount, but not if it is two years.
    """
    if _count_digits(number[0]) < _LEAST_LABELLED_DIGITS or _RANGE_OF_YEARS.fullmatch(number[0]):
        return False
    earliest = max(number.start() - _LABEL_CHARACTERS, 0)
    return bool(_LABEL.search(number.string, earliest, number.start()))


def _count_digits(text: str) -> int:
    return sum(map(str.isdecimal, text))
