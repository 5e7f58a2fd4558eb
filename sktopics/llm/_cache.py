"""Put prompts to a judge, and keep its answers on disk."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from sktopics._base.files import writable_folder
from sktopics._base.fingerprint import fingerprint
from sktopics._base.progress import progress_bar
from sktopics._base.records import read_record, write_record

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
        self._has_default_cache = cache is True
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

    def _prepare_cache(self) -> bool:
        """Return whether answers can be kept. Only a folder that the caller chose must work."""
        if self.cache is None:
            return False
        try:
            advice = "Give the judge another folder as cache, or cache=False."
            writable_folder(self.cache, "answers", advice)
        except OSError as error:
            if not self._has_default_cache:
                raise
            warnings.warn(f"{error} This run goes on without a cache.", stacklevel=1)
            return False
        return True

    def _answer(self, prompts: list[str], progress: bool) -> list[str]:
        """One JSON file for each answer, so that runs can share a folder and stop at any point."""
        identity, folder = self._identity(), self.cache
        paths = {p: folder and folder / f"{fingerprint([identity, p])}.json" for p in prompts}
        kept = {p: read_record(path, "its prompt is put again") for p, path in paths.items()}
        answers = {prompt: record.get("answer", "") for prompt, record in kept.items()}

        def fill(ask_batch: AskBatch, batch: list[str]) -> int:
            for prompt, answer in zip(batch, ask_batch(batch), strict=True):
                answers[prompt] = answer
                if can_keep and answer.strip() and (path := paths[prompt]):
                    write_record(path, prompt=prompt, answer=answer)
            return len(batch)

        missing = [prompt for prompt, answer in answers.items() if not answer]
        if missing:
            can_keep = self._prepare_cache()
            size = self.batch_size
            batches = [missing[start : start + size] for start in range(0, len(missing), size)]
            run = Parallel(self.n_jobs, backend="threading", return_as="generator_unordered")
            with (
                self._connect() as ask_batch,
                progress_bar(
                    total=len(missing), desc="Asking", unit="prompt", disable=not progress
                ) as bar,
            ):
                for n_done in run(delayed(fill)(ask_batch, batch) for batch in batches):
                    bar.update(n_done)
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
