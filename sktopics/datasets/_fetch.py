"""Find a corpus on disk, or download it."""

import hashlib
import os
from pathlib import Path

from sklearn.utils import Bunch

from sktopics._base.files import atomic_path
from sktopics.datasets import _registry
from sktopics.datasets._formats import read_mat, read_octis
from sktopics.datasets._registry import Source


def list_corpora() -> list[str]:
    """Return the names of the corpora that :func:`fetch_corpus` can download, sorted.

    Examples
    --------
    >>> from sktopics.datasets import list_corpora
    >>> list_corpora()[:3]
    ['20ng', '20ng_full', 'bbc']
    """
    return sorted(_registry.CORPORA)


def fetch_corpus(
    name: str | os.PathLike[str],
    *,
    data_home: str | os.PathLike[str] | None = None,
    download_if_missing: bool = True,
    progress: bool = True,
) -> Bunch:
    """Load a corpus of the S2WTM or NSTM paper, or any folder in OCTIS's format.

    A named corpus is downloaded once, from an address pinned to a commit, and its checksum is
    verified at every load. Nothing is written if the file is already there.

    Parameters
    ----------
    name : str or path
        ``"20ng"``, ``"bbc"``, ``"m10"``, ``"dblp"``, ``"search_snippets"``, ``"pascal"`` or
        ``"biomedical"`` (S2WTM); ``"web_snippets"``, ``"20ng_full"`` or ``"tagmynews"`` (NSTM). Or
        a folder that holds a ``corpus.tsv`` or ``data.mat``, by its path or by its name in
        `data_home`. Or such a file itself.
    data_home : str or path, optional
        The cache, with one folder per corpus. By default the environment variable
        ``SKTOPICS_DATA``, or else ``sktopics`` in the user's cache folder.
    download_if_missing : bool, default=True
        If false, a missing file raises an error that says where to put it.
    progress : bool, default=True
        Show a progress bar while downloading.

    Returns
    -------
    Bunch
        - ``data``: list of str. Each document's tokens, joined by spaces.
        - ``tokens``: list of list of str, or None. None for the NSTM corpora, which have no word
          order: their `data` lists words by column.
        - ``counts``: csr_matrix of shape (n_documents, n_words).
        - ``vocabulary``: ndarray of str of shape (n_words,).
        - ``target``: ndarray of int of shape (n_documents,), or None.
        - ``target_names``: list of str, or None.
        - ``split``: ndarray of shape (n_documents,), or None. ``"train"``, ``"val"`` or ``"test"``.
        - ``embeddings``: WordVectors or None. The GloVe vectors that come with an NSTM corpus.
        - ``name``, ``DESCR``: str. `DESCR` gives the credit and the terms of use.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sktopics.datasets import fetch_corpus
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     lines = "cat dog cat\\ttrain\\tpets\\ntax law\\ttest\\tmoney\\n"
    ...     _ = pathlib.Path(folder, "corpus.tsv").write_text(lines)
    ...     corpus = fetch_corpus(folder)
    >>> corpus.vocabulary.tolist(), corpus.counts.toarray().tolist()
    (['cat', 'dog', 'law', 'tax'], [[2, 1, 0, 0], [0, 0, 1, 1]])
    """
    home = _data_home(data_home)
    if isinstance(name, str) and name in _registry.CORPORA:
        source = _registry.CORPORA[name]
        file, url = home / name / Path(source.path).name, _registry.HOST + source.path
        if file.exists():
            if problem := _problem(file, source):
                raise ValueError(
                    f"{file} {problem}. Delete it to download it again, or pass its path in place "
                    f"of {name!r} to load it as it is."
                )
        elif download_if_missing:
            _download(url, file, source, progress)
        else:
            raise FileNotFoundError(f"{name!r} is not in the cache. {_by_hand(url, file)}")
        about = f"{source.about}.\nCredit: {source.credit}.\nTerms: {source.terms}.\nSource: {url}"
    else:
        file = _find(Path(name).expanduser(), home)
        name = file.resolve().parent.name if file.stem in ("corpus", "data") else file.stem
        about = f"Read from {file}. Credit and terms are those of its source."
    corpus = read_mat(file) if file.suffix.lower() == ".mat" else read_octis(file)
    n_documents, n_words = corpus.counts.shape
    size = f"{n_documents:,} documents, {n_words:,} words, {len(corpus.target_names or ())} labels"
    corpus.update(name=name, DESCR=f"{name}: {size}.\n{about}")
    return corpus


def _data_home(given: str | os.PathLike[str] | None) -> Path:
    if chosen := given or os.environ.get("SKTOPICS_DATA"):
        return Path(chosen).expanduser()
    import pooch

    return pooch.os_cache("sktopics")


def _find(path: Path, home: Path) -> Path:
    for place in (path, home / path):
        for file in (place, place / "corpus.tsv", place / "data.mat"):
            if file.is_file():
                return file
    raise ValueError(
        f"{str(path)!r} is neither a known corpus nor a folder with a corpus.tsv or data.mat, here "
        f"or in {home}. The known corpora are {', '.join(_registry.CORPORA)}."
    )


def _problem(file: Path, source: Source) -> str | None:
    """How `file` differs from the pinned one, if it does."""
    content = file.read_bytes()
    if source.size is not None and len(content) < source.size:
        return f"is cut short: it has {len(content):,} of {source.size:,} bytes"
    kind, _, expected = source.checksum.partition(":")
    if kind == "git":
        digest = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False)
    else:
        digest = hashlib.sha256(content)
    if digest.hexdigest() == expected:
        return None
    fault = "altered" if source.size else "altered or cut short"
    return f"is {fault}: its checksum is {digest.hexdigest()}, not {expected}"


def _by_hand(url: str, file: Path) -> str:
    return f"Get {url} on any machine, and save it as {file}"


def _download(url: str, file: Path, source: Source, progress: bool) -> None:
    import pooch
    from requests.exceptions import ChunkedEncodingError

    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(file) as scratch:
            pooch.HTTPDownloader(progressbar=progress, timeout=30)(url, str(scratch), None)
            if problem := _problem(scratch, source):
                raise ValueError(f"The download {problem}. Try again. Or: {_by_hand(url, file)}")
    except OSError as error:
        fault = "was cut short" if isinstance(error, ChunkedEncodingError) else "failed"
        raise OSError(
            f"The download {fault} ({error}).\n{_by_hand(url, file)}\n"
            "To keep corpora in another folder, set SKTOPICS_DATA."
        ) from error
