"""Read a folder of text files, with a document for each."""

import warnings
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from sktopics._readers.source import Row, Source, suffix_of

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst", "")
_SUFFIXES_IN_WORDS = ".txt, .md or .rst"
# macOS adds the second folder to its zip archives.
_HIDDEN_PREFIXES = (".", "__MACOSX")


def list_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the text files in and below a folder, and the other files, all relative to it.

    Hidden files are in neither list.
    """
    texts = []
    others = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if not path.is_file() or any(part.startswith(_HIDDEN_PREFIXES) for part in name.parts):
            continue
        if suffix_of(name) in _TEXT_SUFFIXES:
            texts.append(name)
        else:
            others.append(name)
    return texts, others


def read_folder(source: Source) -> Generator[Row]:
    """Yield the columns' names, and then each text file's path, subfolder and text."""
    texts, others = list_files(source.path)
    if not texts:
        problem = f"holds no {_SUFFIXES_IN_WORDS} files"
        raise source.error(f"{problem}. For a table, give the file's own path")
    if others:
        warnings.warn(
            f"Left out {len(others)} file(s) of {source.path} that are not {_SUFFIXES_IN_WORDS}, "
            f"such as {others[0].name}.",
            stacklevel=2,
        )
    yield Row(0, ["id", "folder", "text"])
    for path in texts:
        name = path.as_posix()
        subfolder = name.rpartition("/")[0]
        text = _read_text(replace(source, path=source.path / path))
        yield Row(0, (name.removesuffix(".gz"), subfolder, text))


def _read_text(file: Source) -> str:
    """Return a file's whole text, and stop reading as soon as it is too large."""
    lines = []
    n_characters = 0
    for line in file.lines():
        lines.append(line)
        n_characters += len(line)
        file.check_size(n_characters)
    return "".join(lines)
