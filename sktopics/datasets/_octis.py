"""Read a corpus in the format of OCTIS, as the S2WTM paper's corpora are."""

import re
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils import Bunch

from sktopics._readers.source import Row, Source

# The positions of a line's fields. The last two are optional.
_TOKENS = 0
_SPLIT = 1
_LABEL = 2
_MAX_FIELDS = 3

_SPLITS = ("train", "val", "test")
_HEADERS = {("text", "split"), ("text", "partition"), ("tokens", "split"), ("tokens", "partition")}
# A split between separators other than tabs, as a spreadsheet may save the file.
_SPLIT_WITHOUT_TABS = re.compile(r"""[,;|]["' ]*(train|val|test)["' ]*([,;|]|$)""")
# That is looked for in this many lines at the end, since the first may be titles.
_N_CHECKED_LINES = 5
# Old Windows programs end a file with this character.
_END_OF_FILE = "\x1a"

# The characters of a field that a message shows.
_MAX_SHOWN_LENGTH = 40
_FORMAT_IN_WORDS = (
    "A line is a document's tokens, then optionally a tab and its split, and a tab and its label"
)


def read_octis(file: Path) -> Bunch:
    """Return the corpus in a file whose lines hold tokens, a tab, the split, a tab and the label.

    The split and the label are optional. `fetch_corpus` describes the result's items.
    """
    rows = _read_rows(file)
    _check_fields(rows, file)
    _check_texts_come_first(rows, file)
    n_fields = len(rows[0].cells)

    # Interning keeps one string for each word, and not one for each token.
    tokens = [list(map(sys.intern, row.cells[_TOKENS].split())) for row in rows]
    if not any(tokens):
        raise ValueError(f"{file} holds no words. {_FORMAT_IN_WORDS}.")
    vectorizer = CountVectorizer(analyzer=list)
    counts = vectorizer.fit_transform(tokens)
    counts.sort_indices()

    split = None
    if n_fields > _SPLIT:
        split = np.array([row.cells[_SPLIT].lower() for row in rows])
    target = None
    target_names = None
    if n_fields > _LABEL:
        labels = [row.cells[_LABEL] for row in rows]
        target_names = sorted(set(labels), key=_numbers_first)
        codes = {label: code for code, label in enumerate(target_names)}
        target = np.array([codes[label] for label in labels])

    return Bunch(
        data=[" ".join(document) for document in tokens],
        tokens=tokens,
        counts=counts,
        vocabulary=vectorizer.get_feature_names_out(),
        target=target,
        target_names=target_names,
        split=split,
        embeddings=None,
    )


def _numbers_first(label: str) -> tuple[int, int, str]:
    """Return a key that sorts whole numbers by their value, and then other labels as text."""
    if label.isdecimal():
        return 0, int(label), label
    return 1, 0, label


def _read_rows(file: Path) -> list[Row]:
    """Return the fields of each filled line but a header, without empty fields at the end."""
    source = Source(file, encoding_advice="Save it as UTF-8")
    rows = []
    for number, line in enumerate(source.lines(), 1):
        if "\0" in line:
            raise ValueError(f"{file} is not UTF-8 text. Unpack it, or save it as UTF-8.")
        fields = [field.strip() for field in line.rstrip(_END_OF_FILE).split("\t")]
        if '"' in line:
            fields = [_unquote(field) for field in fields]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            rows.append(Row(number, fields))
    if rows and tuple(field.lower() for field in rows[0].cells[:_LABEL]) in _HEADERS:
        del rows[0]
    return rows


def _unquote(field: str) -> str:
    """Return a field without the quotes that a spreadsheet put around it. A lone quote stays."""
    if len(field) > 1 and field.startswith('"') and field.endswith('"'):
        return field[1:-1].replace('""', '"').strip()
    return field


def _check_fields(rows: list[Row], file: Path) -> None:
    """Refuse rows that are not all of one width, or whose second field is not a split."""
    if not rows:
        raise ValueError(f"{file} is empty. {_FORMAT_IN_WORDS}.")
    width = min(max(len(row.cells) for row in rows), _MAX_FIELDS)
    last_texts = [row.cells[_TOKENS] for row in rows[-_N_CHECKED_LINES:]]
    if width == 1 and all(_SPLIT_WITHOUT_TABS.search(text) for text in last_texts):
        raise ValueError(f"{file} does not separate its columns by tabs. {_FORMAT_IN_WORDS}.")
    for number, fields in rows:
        if len(fields) != width:
            raise ValueError(
                f"{file} has {len(fields)} field(s) on line {number}, where {width} are expected. "
                f"{_FORMAT_IN_WORDS}."
            )
        if width > _SPLIT and fields[_SPLIT].lower() not in _SPLITS:
            raise ValueError(
                f"{file} has the split {fields[_SPLIT][:_MAX_SHOWN_LENGTH]!r} on line {number}; it "
                f"must be train, val or test. {_FORMAT_IN_WORDS}. For other tables, use "
                "read_documents."
            )


def _check_texts_come_first(rows: list[Row], file: Path) -> None:
    """Refuse a file whose texts are single words, and whose labels are longer and more varied."""
    if len(rows[0].cells) <= _LABEL or any(" " in row.cells[_TOKENS] for row in rows):
        return
    texts = {row.cells[_TOKENS] for row in rows}
    labels = {row.cells[_LABEL] for row in rows}
    if len(labels) > len(texts) and any(" " in label for label in labels):
        raise ValueError(f"{file} seems to have its labels before its texts. {_FORMAT_IN_WORDS}.")
