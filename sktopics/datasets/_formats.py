"""Read the two papers' corpus formats."""

import codecs
import re
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils import Bunch

from sktopics.embeddings import WordVectors

_SPLITS = ("train", "val", "test")
_FORM = (
    "A line is a document's tokens, then optionally a tab and its split, and a tab and its label"
)
_HEADERS = {("text", "split"), ("text", "partition"), ("tokens", "split"), ("tokens", "partition")}


def read_octis(file: Path) -> Bunch:
    """Read lines of tokens, a tab, the split, a tab and the label. The last two are optional."""
    rows = _rows(file)
    tokens = [list(map(sys.intern, row[0].split())) for row in rows]
    if not any(tokens):
        raise ValueError(f"{file} holds no words. {_FORM}.")
    vectorizer = CountVectorizer(analyzer=list)
    counts = vectorizer.fit_transform(tokens)
    counts.sort_indices()
    target = names = None
    if len(rows[0]) == 3:
        names = sorted({row[2] for row in rows}, key=_natural_order)
        number = {label: index for index, label in enumerate(names)}
        target = np.array([number[row[2]] for row in rows])
    return Bunch(
        data=[" ".join(document) for document in tokens],
        tokens=tokens,
        counts=counts,
        vocabulary=vectorizer.get_feature_names_out(),
        target=target,
        target_names=names,
        split=np.array([row[1].lower() for row in rows]) if len(rows[0]) > 1 else None,
        embeddings=None,
    )


def _natural_order(label: str) -> tuple[bool, int, str]:
    return not label.isdecimal(), int(label) if label.isdecimal() else 0, label


def _rows(file: Path) -> list[list[str]]:
    """The file's checked rows, all of one width."""
    content = file.read_bytes()
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        at = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{file} is not UTF-8 on line {at}. Save it as UTF-8.") from error
    if "\0" in text:
        raise ValueError(f"{file} is not UTF-8 text. Unpack it, or save it as UTF-8.")
    numbered = {}
    for number, line in enumerate(re.split(r"\r*\n|\r", text.rstrip("\x1a")), 1):
        fields = [_unquote(field.strip()) for field in line.split("\t")]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            numbered[number] = fields
    if numbered and tuple(map(str.lower, numbered[min(numbered)][:2])) in _HEADERS:
        del numbered[min(numbered)]
    width = min(max(map(len, numbered.values()), default=1), 3)
    other_separator = re.compile(r"""[,;|]["' ]*(train|val|test)["' ]*([,;|]|$)""")
    if width == 1 and all(other_separator.search(row[0]) for row in [*numbered.values()][-5:]):
        problem = "does not separate its columns by tabs" if numbered else "is empty"
        raise ValueError(f"{file} {problem}. {_FORM}.")
    for number, fields in numbered.items():
        if len(fields) != width:
            raise ValueError(
                f"{file} has {len(fields)} field(s) on line {number}, where {width} are expected. "
                f"{_FORM}."
            )
        if width > 1 and fields[1].lower() not in _SPLITS:
            raise ValueError(
                f"{file} has the split {fields[1][:40]!r} on line {number}; it must be train, val "
                f"or test. {_FORM}. For other tables, use read_documents."
            )
    rows = list(numbered.values())
    if width == 3 and not any(" " in row[0] for row in rows):
        firsts, lasts = ({row[column] for row in rows} for column in (0, 2))
        if len(lasts) > len(firsts) and any(" " in last for last in lasts):
            raise ValueError(f"{file} seems to have its labels before its texts. {_FORM}.")
    return rows


def _unquote(field: str) -> str:
    if len(field) > 1 and field[0] == field[-1] == '"':
        return field[1:-1].replace('""', '"').strip()
    return field


def read_mat(file: Path) -> Bunch:
    """Read the MATLAB layout of the NSTM paper's corpora."""
    try:
        with file.open("rb") as stream:
            held = io.loadmat(stream)
    except NotImplementedError as error:
        raise ValueError(f"{file} is in MATLAB's newer 7.3 format. Save it with -v7.") from error
    except (
        io.matlab.MatReadError,
        OSError,
        ValueError,
        IndexError,
        TypeError,
        zlib.error,
    ) as error:
        raise ValueError(f"{file} is cut short or is not a MATLAB file: {error}") from error
    needed = ("wordsTrain", "wordsTest", "labelsTrain", "labelsTest", "vocabulary")
    if lacking := [key for key in needed if key not in held]:
        raise ValueError(f"{file} lacks {', '.join(lacking)}; a corpus has {', '.join(needed)}.")
    vocabulary = np.array(_strings(held["vocabulary"]), dtype=object)
    parts = [sparse.csr_matrix(held[f"words{part}"].T) for part in ("Train", "Test")]
    labels = [held[f"labels{part}"].ravel() for part in ("Train", "Test")]
    for part, marks in zip(parts, labels, strict=True):
        if part.shape != (len(marks), len(vocabulary)):
            raise ValueError(
                f"{file} has counts of {part.shape[1]} words in {part.shape[0]} documents, but "
                f"{len(vocabulary)} words and {len(marks)} labels."
            )
    stacked = sparse.vstack(parts, format="csr")
    if not (np.isfinite(stacked.data) & (stacked.data == abs(stacked.data.round()))).all():
        raise ValueError(f"{file} has counts that are not whole numbers from 0 up.")
    counts = stacked.astype(np.int64)
    values, target = np.unique(np.concatenate(labels), return_inverse=True)
    names = _strings(held["labelsToGroup"]) if "labelsToGroup" in held else []
    bags = np.split(counts.indices.repeat(counts.data), np.cumsum(counts.sum(axis=1).A1)[:-1])
    return Bunch(
        data=[" ".join(vocabulary[bag]) for bag in bags],
        tokens=None,
        counts=counts,
        vocabulary=vocabulary,
        target=target,
        target_names=names if len(names) == len(values) else [str(value) for value in values],
        split=np.repeat(["train", "test"], [len(marks) for marks in labels]),
        embeddings=WordVectors(vocabulary, held["embeddings"]) if "embeddings" in held else None,
    )


def _strings(cells: Any) -> list[str]:
    """The strings of a MATLAB cell array or padded character matrix."""
    return ["".join(map(str, np.ravel(cell))).strip() for cell in cells.ravel()]
