"""Compare the names of columns and sheets, know the usual ones, and list them in messages."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

# The characters by which a name is compared. A cell that is tried as a name may hold a whole book.
NAME_SAMPLE = 1000

# A name that a survey tool or a statistics program made up, such as "Q12_3" or "V4".
SURVEY_CODE = re.compile(r"(?i)(q|qid|v|x|var|col|column|field|item|question)[ _]?\d+([._]\w+)*")

# The usual names of a column of documents.
_TEXT_NAMES = re.compile(
    r"(full |raw )?(text|body|content|document|abstract|review|comment|message|tweet|description"
    r"|article|sentence|response|feedback|texte|texto)s?"
)
# Further words in the names of columns that may hold the documents.
_TEXT_WORDS = re.compile(
    r"(answer|reply|question|opinion|remark|note|verbatim|complaint|suggestion|reason|narrative"
    r"|transcript|detail|information|avis|commentaire|comentario|réponse|respuesta|resposta)s?"
    r"|kommentare?|antwort(en)?|comment[oi]"
)
# The usual names of the columns beside the documents.
_METADATA_NAMES = re.compile(
    r"(id|key|number|index|date|time|timestamp|created|year|month|name|user|author|customer"
    r"|respondent|label|class|category|group|type|kind|tag|topic|sentiment|rating|score|star"
    r"|title|subject|summary|status|priority|source|channel|site|location|region|country|city"
    r"|department|team|store|shop|branch|product|language|gender|age)s?"
)

# A message lists this many names, so that a wide table does not fill the screen.
_MAX_LISTED_NAMES = 12
# A message shows this many characters of a name, which may be a whole question.
_MAX_LISTED_LENGTH = 40


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return a name without the differences of letter case and spacing that people make.

    Examples
    --------
    >>> name_key(" Review_Text")
    'review text'
    """
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.findall(r"[^\s_\-\u200b]+", folded))


def name_words(name: str) -> list[str]:
    """Return the lower-case words of a name such as "reviewText", "review.text" or "Review:"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:NAME_SAMPLE])
    return re.findall(r"\w+", name_key(spaced))


def find_name(names: Sequence[str], name: str) -> list[int]:
    """Return the positions of exactly that name, or else of those with its `name_key`."""
    alike = [place for place, other in enumerate(names) if name_key(other) == name_key(name)]
    exact = [place for place in alike if names[place] == name]
    return exact or alike


def is_text_name(cell: Any, text_columns: Sequence[str] = ()) -> bool:
    """Return whether the cell is one of `text_columns` or, without any, a usual name for text."""
    key = name_key(str(cell)[:NAME_SAMPLE])
    if text_columns:
        return any(key == name_key(name) for name in text_columns)
    return bool(_TEXT_NAMES.fullmatch(key))


def has_text_name(cells: Sequence[Any], text_columns: Sequence[str] = ()) -> bool:
    """Return whether any of the cells names the column of documents, by `is_text_name`."""
    return any(is_text_name(cell, text_columns) for cell in cells)


def mentions_text(name: str) -> bool:
    """Return whether a word of the name suggests documents, as in "Open answer"."""
    return any(is_text_name(word) or _TEXT_WORDS.fullmatch(word) for word in name_words(name))


def is_metadata_name(name: str) -> bool:
    """Return whether this is a usual name for a column beside the documents, such as "Date"."""
    return bool(_METADATA_NAMES.fullmatch(" ".join(name_words(name))))


def ends_in_metadata_name(name: str) -> bool:
    """Return whether the name's last word is a usual name, as in "Respondent number"."""
    words = name_words(name)
    return bool(words and _METADATA_NAMES.fullmatch(words[-1]))


def quote_name(name: str) -> str:
    """Return the name in quotes for a message. A long one is cut short with "..."."""
    if len(name) > _MAX_LISTED_LENGTH:
        name = name[: _MAX_LISTED_LENGTH - len("...")] + "..."
    return repr(name)


def list_names(names: Sequence[str]) -> str:
    """Return the first names in quotes, and the number of the rest, for a message."""
    return list_items([quote_name(name) for name in names])


def list_items(items: Sequence[str]) -> str:
    """Return the first items with commas between them, and the number of the rest."""
    listed = ", ".join(items[:_MAX_LISTED_NAMES])
    n_more = len(items) - _MAX_LISTED_NAMES
    return f"{listed} and {n_more} more" if n_more > 0 else listed
