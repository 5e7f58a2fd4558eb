"""Put prompts to a judge, and keep its answers on disk."""

import hashlib
import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from sktopics._utils.files import atomic_path

Judge = Callable[[str], str | None]
Cache = bool | str | os.PathLike[str]
AskBatch = Callable[[list[str]], list[str]]


def ask(judge: Judge, prompts: list[str], progress: bool) -> list[str]:
    """Return an answer for each prompt. A prompt that repeats is put once."""
    if not isinstance(judge, BaseJudge):
        judge = CachedJudge(judge, "unnamed", cache=False)
    return judge._answer(prompts, progress)


class BaseJudge:
    """A judge that asks only what its cache lacks. A subclass says who it is and how to ask."""

    batch_size = 1
    n_jobs = 1

    def __init__(self, cache: Cache) -> None:
        if cache is True:
            import pooch

            cache = Path(pooch.os_cache("sktopics"), "answers")
        self.cache = Path(cache).expanduser() if cache else None

    def __call__(self, prompt: str) -> str:
        """Answer one prompt."""
        return self._answer([prompt], progress=False)[0]

    def _identity(self) -> Any:
        """All that decides an answer besides the prompt, as JSON values."""
        raise NotImplementedError

    def _connect(self) -> AbstractContextManager[AskBatch]:
        """Get ready to ask. A run that the cache answers in full never comes here."""
        raise NotImplementedError

    def _answer(self, prompts: list[str], progress: bool) -> list[str]:
        store = _Store(self.cache, self._identity())
        answers = {prompt: store.read(prompt) for prompt in dict.fromkeys(prompts)}
        missing = [prompt for prompt, answer in answers.items() if not answer]
        if missing:
            store.check_writable()
            size = self.batch_size
            batches = [missing[start : start + size] for start in range(0, len(missing), size)]
            run = Parallel(self.n_jobs, backend="threading", return_as="generator_unordered")
            with (
                self._connect() as ask_batch,
                tqdm(total=len(missing), desc="Asking", unit="prompt", disable=not progress) as bar,
            ):
                for new in run(delayed(store.fill)(ask_batch, batch) for batch in batches):
                    answers.update(new)
                    bar.update(len(new))
        return [answers[prompt] for prompt in prompts]


class CachedJudge(BaseJudge):
    """Keep the answers of your own judge on disk, so that a rerun costs nothing.

    Parameters
    ----------
    judge : callable
        From a prompt to text.
    name : str
        Tells this judge's answers from another's. Change it whenever you change the model or its
        settings, or the old answers come back.
    cache : bool, str or path, default=True
        The folder for the answers. True is ``sktopics/answers`` in the user's cache folder, and
        False keeps nothing. An empty reply is not kept, so a rerun asks again.

    Examples
    --------
    >>> import tempfile
    >>> from sktopics.llm import CachedJudge
    >>> replies = iter(["first", "second"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     judge = CachedJudge(lambda prompt: next(replies), "my model", cache=folder)
    ...     judge("a"), judge("a"), judge("b")
    ('first', 'first', 'second')
    """

    def __init__(self, judge: Judge, name: str, *, cache: Cache = True) -> None:
        if isinstance(judge, type) or not callable(judge):
            raise TypeError(
                f"judge must be a callable from a prompt to text; got {judge!r}. For a model's "
                "name, pass OpenAIJudge(name) or TransformersJudge(name)."
            )
        super().__init__(cache)
        self.judge, self.name = judge, check_name(name, "name")

    def __repr__(self) -> str:
        return f"CachedJudge({self.judge!r}, {self.name!r})"

    def _identity(self) -> Any:
        return ["callable", self.name]

    @contextmanager
    def _connect(self) -> Iterator[AskBatch]:
        yield lambda prompts: [_as_text(self.judge(prompt)) for prompt in prompts]


def check_name(name: Any, what: str) -> str:
    """Return `name` if it is a string with something in it."""
    if not (isinstance(name, str) and name.strip()):
        raise ValueError(f"{what} must be a string that names the model; got {name!r}.")
    return name


def _as_text(answer: Any) -> str:
    if not isinstance(answer, str | None):
        raise TypeError(
            f"The judge returned {type(answer).__name__}, not text. Make it return the reply as "
            "a string."
        )
    return answer or ""


class _Store:
    """One JSON file for each answer, so that runs can share a folder and stop at any point."""

    def __init__(self, folder: Path | None, identity: Any) -> None:
        self._folder, self._identity = folder, identity

    def check_writable(self) -> None:
        """Fail before an answer is paid for that could not be kept."""
        if self._folder is None:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise OSError(
                f"Cannot keep answers in {self._folder} ({error.strerror}). Give the judge "
                "another folder as cache, or cache=False."
            ) from error

    def read(self, prompt: str) -> str:
        """The kept answer, or an empty string."""
        path = self._path(prompt)
        if path is None or not path.is_file():
            return ""
        try:
            kept = json.loads(path.read_bytes())
            if kept["checksum"] == _digest([prompt, kept["answer"]]):
                return kept["answer"]
        except (ValueError, KeyError, TypeError):
            pass
        warnings.warn(f"{path} is damaged, so its prompt is put again.", stacklevel=2)
        return ""

    def fill(self, ask_batch: AskBatch, prompts: list[str]) -> dict[str, str]:
        """Ask, and keep the answers at once."""
        answers = dict(zip(prompts, ask_batch(prompts), strict=True))
        for prompt, answer in answers.items():
            if answer.strip() and (path := self._path(prompt)):
                kept = {"prompt": prompt, "answer": answer, "checksum": _digest([prompt, answer])}
                with atomic_path(path) as scratch:
                    scratch.write_text(json.dumps(kept, indent=1), encoding="ascii")
        return answers

    def _path(self, prompt: str) -> Path | None:
        if self._folder is None:
            return None
        return self._folder / f"{_digest([self._identity, prompt])}.json"


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=repr).encode()).hexdigest()
