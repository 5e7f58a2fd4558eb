"""Find a corpus on disk, or download it."""

import hashlib
import os
from pathlib import Path

from sklearn.utils import Bunch

from sktopics._base.files import atomic_path
from sktopics.datasets import _registry
from sktopics.datasets._matlab import read_mat
from sktopics.datasets._octis import read_octis
from sktopics.datasets._registry import CorpusFile

# The seconds for which a server may stay silent before a download is given up.
_TIMEOUT_SECONDS = 30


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
    home = _find_data_home(data_home)
    if isinstance(name, str) and name in _registry.CORPORA:
        known = _registry.CORPORA[name]
        file = _ensure_cached(name, home, download_if_missing, progress)
        about = (
            f"{known.about}.\nCredit: {known.credit}.\nTerms: {known.terms}.\nSource: {_url(known)}"
        )
    else:
        file = _find_own_file(Path(name).expanduser(), home)
        name = file.resolve().parent.name if file.stem in ("corpus", "data") else file.stem
        about = f"Read from {file}. Credit and terms are those of its source."

    corpus = read_mat(file) if file.suffix.lower() == ".mat" else read_octis(file)
    n_documents, n_words = corpus.counts.shape
    n_labels = len(corpus.target_names or ())
    size = f"{n_documents:,} documents, {n_words:,} words, {n_labels} labels"
    corpus.update(name=name, DESCR=f"{name}: {size}.\n{about}")
    return corpus


def _find_data_home(data_home: str | os.PathLike[str] | None) -> Path:
    """Return the given folder, or else that in SKTOPICS_DATA, or else one in the user's cache."""
    folder = data_home or os.environ.get("SKTOPICS_DATA")
    if folder:
        return Path(folder).expanduser()
    import pooch

    return pooch.os_cache("sktopics")


def _find_own_file(path: Path, home: Path) -> Path:
    """Return the corpus file that is `path` or is in it, looking here first and then in `home`."""
    for place in (path, home / path):
        for file in (place, place / "corpus.tsv", place / "data.mat"):
            if file.is_file():
                return file
    raise ValueError(
        f"{str(path)!r} is neither a known corpus nor a folder with a corpus.tsv or data.mat, here "
        f"or in {home}. The known corpora are {', '.join(_registry.CORPORA)}."
    )


def _ensure_cached(name: str, home: Path, download_if_missing: bool, progress: bool) -> Path:
    """Return the verified file of a known corpus in the cache, after any download.

    `pooch.retrieve` is not used, since it would overwrite a file that the user has changed, and
    does not know Git's checksums.
    """
    known = _registry.CORPORA[name]
    file = home / name / Path(known.path).name
    if file.exists():
        damage = _describe_damage(file, known)
        if damage:
            raise ValueError(
                f"{file} {damage}. Delete it to download it again, or pass its path in place "
                f"of {name!r} to load it as it is."
            )
    elif download_if_missing:
        _download(known, file, progress)
    else:
        raise FileNotFoundError(f"{name!r} is not in the cache. {_manual_steps(known, file)}")
    return file


def _download(known: CorpusFile, file: Path, progress: bool) -> None:
    """Download a corpus to `file`, which appears only if it is whole and its checksum is right."""
    import pooch
    from requests.exceptions import ChunkedEncodingError

    download = pooch.HTTPDownloader(progressbar=progress, timeout=_TIMEOUT_SECONDS)
    manual_steps = _manual_steps(known, file)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(file) as scratch:
            download(_url(known), str(scratch), None)
            damage = _describe_damage(scratch, known)
            if damage:
                raise ValueError(f"The download {damage}. Try again. Or: {manual_steps}")
    except OSError as error:
        fault = "was cut short" if isinstance(error, ChunkedEncodingError) else "failed"
        raise OSError(
            f"The download {fault} ({error}).\n{manual_steps}\n"
            "To keep corpora in another folder, set SKTOPICS_DATA."
        ) from error


def _describe_damage(file: Path, known: CorpusFile) -> str | None:
    """Return a phrase that says how `file` differs from the known one, or None if it does not."""
    content = file.read_bytes()
    if known.size is not None and len(content) < known.size:
        return f"is cut short: it has {len(content):,} of {known.size:,} bytes"
    algorithm, expected = known.checksum.split(":")
    if algorithm == "git":
        blob = b"blob %d\0" % len(content) + content
        checksum = hashlib.sha1(blob, usedforsecurity=False).hexdigest()
    else:
        checksum = hashlib.sha256(content).hexdigest()
    if checksum == expected:
        return None
    fault = "altered" if known.size else "altered or cut short"
    return f"is {fault}: its checksum is {checksum}, not {expected}"


def _url(known: CorpusFile) -> str:
    return _registry.HOST + known.path


def _manual_steps(known: CorpusFile, file: Path) -> str:
    """Return the sentence that tells how to put a corpus into the cache without this function."""
    return f"Get {_url(known)} on any machine, and save it as {file}"
