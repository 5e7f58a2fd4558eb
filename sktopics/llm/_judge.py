"""Put prompts to a judge, and keep its answers on disk."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from sktopics._base.checks import Rule
from sktopics._base.files import make_writable_folder
from sktopics._base.fingerprint import fingerprint
from sktopics._base.progress import progress_bar
from sktopics._base.records import read_record, write_record

Judge = Callable[[str], str | None]
Cache = bool | str | os.PathLike[str]
# Takes a batch of prompts, and returns their answers in the same order.
AskBatch = Callable[[list[str]], list[str]]

MODEL_NAME = Rule(
    "a string that names the model", lambda value: isinstance(value, str) and bool(value.strip())
)


def ask(judge: Judge, prompts: list[str], progress: bool) -> list[str]:
    """Return any judge's answer to each prompt. A prompt that repeats is put once."""
    if not isinstance(judge, BaseJudge):
        judge = CachedJudge(judge, "unnamed", cache=False)
    return judge._answer(prompts, progress)


class BaseJudge:
    """Answer prompts from a cache, and ask a model only those that the cache lacks.

    A subclass implements `_identify` and `_connect`. Each answer is a JSON file of its own, so that
    runs can share a folder and stop at any point.
    """

    batch_size = 1
    """The prompts that are asked together."""
    n_jobs = 1
    """The batches that are asked at once, each on a thread."""

    def __init__(self, cache: Cache) -> None:
        self._has_default_cache = cache is True
        if cache is True:
            import pooch  # Only the default folder needs it.

            cache = Path(pooch.os_cache("sktopics"), "answers")
        self.cache = Path(cache).expanduser() if cache else None

    def __call__(self, prompt: str) -> str:
        """Answer one prompt."""
        return self._answer([prompt], progress=False)[0]

    def _identify(self) -> Any:
        """Return all that decides an answer besides the prompt, as JSON values.

        Answers on users' disks are found by its hash, so for the same settings it must not change.
        """
        raise NotImplementedError

    def _connect(self) -> AbstractContextManager[AskBatch]:
        """Return a context that gives the function to ask with. A full cache never calls this."""
        raise NotImplementedError

    def _answer(self, prompts: list[str], progress: bool) -> list[str]:
        """Return an answer to each prompt: the one in the cache, or else a new one."""
        paths = self._locate_answers(prompts)
        answers = dict.fromkeys(prompts, "")
        for prompt, path in paths.items():
            answers[prompt] = read_record(path, "its prompt is put again").get("answer", "")

        unanswered = [prompt for prompt, answer in answers.items() if not answer]
        if unanswered:
            if not self._prepare_cache():
                paths = {}
            answers.update(self._ask_model(unanswered, paths, progress))
        return [answers[prompt] for prompt in prompts]

    def _locate_answers(self, prompts: list[str]) -> dict[str, Path]:
        """Return the file that keeps each prompt's answer. Without a cache there are none."""
        if self.cache is None:
            return {}
        identity = self._identify()
        return {
            prompt: self.cache / f"{fingerprint([identity, prompt])}.json" for prompt in prompts
        }

    def _prepare_cache(self) -> bool:
        """Make the cache's folder, and return whether answers can be kept there.

        A folder that the caller chose must work. If the default one does not, there is a warning.
        """
        if self.cache is None:
            return False
        advice = "Give the judge another folder as cache, or cache=False."
        try:
            make_writable_folder(self.cache, "answers", advice)
        except OSError as error:
            if not self._has_default_cache:
                raise
            warnings.warn(f"{error} This run goes on without a cache.", stacklevel=1)
            return False
        return True

    def _ask_model(
        self, prompts: list[str], paths: dict[str, Path], progress: bool
    ) -> dict[str, str]:
        """Return the model's answer to each prompt, and write each to its file in `paths`."""
        starts = range(0, len(prompts), self.batch_size)
        batches = [prompts[start : start + self.batch_size] for start in starts]
        parallel = Parallel(self.n_jobs, backend="threading", return_as="generator_unordered")
        answers: dict[str, str] = {}
        with (
            self._connect() as ask_batch,
            progress_bar(
                total=len(prompts), desc="Asking", unit="prompt", disable=not progress
            ) as bar,
        ):
            calls = (delayed(_ask_and_keep)(ask_batch, batch, paths) for batch in batches)
            for batch_answers in parallel(calls):
                answers.update(batch_answers)
                bar.update(len(batch_answers))
        return answers


def _ask_and_keep(
    ask_batch: AskBatch, prompts: list[str], paths: dict[str, Path]
) -> dict[str, str]:
    """Return the answers to one batch, after writing those that are not blank to their files.

    The thread that asks also writes, so an answer is kept even if another batch fails meanwhile.
    """
    answers = dict(zip(prompts, ask_batch(prompts), strict=True))
    for prompt, answer in answers.items():
        if prompt in paths and answer.strip():
            write_record(paths[prompt], prompt=prompt, answer=answer)
    return answers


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
        MODEL_NAME.check(name, "name")
        super().__init__(cache)
        self.judge = judge
        self.name = name

    def __repr__(self) -> str:
        return f"CachedJudge({self.judge!r}, {self.name!r})"

    def _identify(self) -> Any:
        return ["callable", self.name]

    @contextmanager
    def _connect(self) -> Iterator[AskBatch]:
        yield self._call_judge

    def _call_judge(self, prompts: list[str]) -> list[str]:
        """Return the callable's answer to each prompt, with "" in place of None."""
        answers = []
        for prompt in prompts:
            answer = self.judge(prompt)
            if not isinstance(answer, str | None):
                raise TypeError(
                    f"The judge returned {type(answer).__name__}, not text. Make it return the "
                    "reply as a string."
                )
            answers.append(answer or "")
        return answers
