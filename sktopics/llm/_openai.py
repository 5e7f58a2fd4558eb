"""Ask a model behind an OpenAI-compatible server."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from sktopics._base.checks import COUNT, NONE, POSITIVE, WHOLE, Rule
from sktopics._base.optional import require
from sktopics.llm._judge import MODEL_NAME, AskBatch, BaseJudge, Cache

_URL = Rule(
    "an address that begins with http:// or https://",
    lambda value: str(value).startswith(("http://", "https://")),
)
# The arguments of a request that the judge decides itself.
_RESERVED_OPTIONS = ("messages", "model", "stream")
# An error shows this many characters of the server's reply, which may be a whole web page.
_QUOTED_CHARACTERS = 300

_ADVICE_BY_STATUS = {
    400: "Check options, where a value of None drops one, as in {'temperature': None}.",
    401: "Pass this server's key as api_key.",
    403: "Pass as api_key a key that may use this model.",
    404: "Check the model's name, and base_url, which usually ends in /v1.",
    429: "Lower n_jobs, raise max_retries, or check the account's quota.",
}
# The statuses with which servers turn down one request for what it holds.
_REFUSAL_STATUSES = (400, 403, 422, 451)
# How OpenAI, Azure and other services say that their filter stopped a prompt.
_FILTER_MESSAGE = re.compile(
    r"content[ _-]?(filter|policy|management)|invalid_prompt|flagged|data_inspection_failed"
    r"|content exists risk",
    re.IGNORECASE,
)


class OpenAIJudge(BaseJudge):
    """Ask a model on any server that offers OpenAI's chat completions, local ones included.

    It needs the ``openai`` extra, whose client retries after rate limits, server errors and
    time-outs. A failure that outlasts the retries raises `OSError`. The answers that came before
    it stay in the cache, so the same call goes on from there. A prompt that a content filter stops
    gets an empty answer, and the others are still asked.

    Parameters
    ----------
    model : str
        The server's name for the model.
    base_url : str, optional
        Such as ``"http://localhost:11434/v1"``. By default the environment variable
        ``OPENAI_BASE_URL``, or else OpenAI's own service.
    api_key : str, optional
        Without `base_url`, the default is ``OPENAI_API_KEY``. With it, neither that variable nor
        OpenAI's organisation, project or custom headers are taken from the environment, so one
        service's credentials never go to another.
    timeout : float, default=60
        Seconds to wait for each try.
    max_retries : int, default=5
        Further tries for each prompt.
    n_jobs : int, default=1
        The requests in flight at once.
    options : mapping, optional
        Further arguments of ``chat.completions.create``. They join ``temperature=0``, and a value
        of None leaves an argument out. A model that refuses ``temperature=0`` is asked without
        it, and one that refuses ``max_tokens`` gets the limit as ``max_completion_tokens``.
    cache : bool, str or path, default=True
        As in `CachedJudge`. Answers are kept by server, model, options and prompt.

    Examples
    --------
    >>> from sktopics.llm import OpenAIJudge, rate_topics
    >>> judge = OpenAIJudge("llama3.2", base_url="http://localhost:11434/v1")
    >>> judge
    OpenAIJudge('llama3.2')
    >>> rate_topics([["cat", "dog", "vet"]], judge)  # doctest: +SKIP
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = 60,
        max_retries: int = 5,
        n_jobs: int = 1,
        options: Mapping[str, Any] | None = None,
        cache: Cache = True,
    ) -> None:
        MODEL_NAME.check(model, "model")
        (_URL | NONE).check(base_url, "base_url")
        POSITIVE.check(timeout, "timeout")
        WHOLE.check(max_retries, "max_retries")
        COUNT.check(n_jobs, "n_jobs")
        super().__init__(cache)
        self.model = model
        self.base_url = base_url
        self.timeout = timeout
        self.max_retries = int(max_retries)
        self.n_jobs = int(n_jobs)
        self.options = _complete_options(options or {})
        self._api_key = api_key
        self._refused_options: set[str] = set()  # Those that the server has turned down.

    def __repr__(self) -> str:
        return f"OpenAIJudge({self.model!r})"

    def _identify(self) -> Any:
        server = self.base_url or os.environ.get("OPENAI_BASE_URL", "")
        return ["openai", str(server).rstrip("/"), self.model, self.options]

    @contextmanager
    def _connect(self) -> Iterator[AskBatch]:
        openai = require("openai", "openai", "OpenAIJudge")
        with openai.OpenAI(
            api_key=self._choose_key(),
            base_url=self.base_url,
            timeout=self.timeout,
            max_retries=self.max_retries,
        ) as client:
            if self.base_url:
                # The client has read these from the environment, where they are for another server.
                client.organization = None
                client.project = None
                client.admin_api_key = None
                client._custom_headers = {}
            yield lambda prompts: [self._request(openai, client, prompt) for prompt in prompts]

    def _choose_key(self) -> str:
        """Return the API key. The environment's key goes only to the environment's server."""
        if self._api_key:
            return self._api_key
        if self.base_url:
            return "none"  # The client insists on a key, which a local server ignores.
        key = os.environ.get("OPENAI_API_KEY")
        if not key:
            raise ValueError(
                "There is no API key. Set OPENAI_API_KEY or pass api_key; for a local server, "
                "pass its base_url."
            )
        return key

    def _adapt_options(self) -> dict[str, Any]:
        """Return the options to send, with those that the server has refused dropped or renamed."""
        options = dict(self.options)
        if "temperature" in self._refused_options:
            options.pop("temperature", None)
        if "max_tokens" in self._refused_options and "max_tokens" in options:
            limit = options.pop("max_tokens")
            options.setdefault("max_completion_tokens", limit)
        return options

    def _request(self, openai: ModuleType, client: Any, prompt: str) -> str:
        """Return the server's answer to one prompt, or "" if its content filter stops the prompt.

        If the server refuses an option that the judge can do without, the prompt is sent again. Any
        other failure raises an `OSError` that says what to do.
        """
        server = f"The server at {client.base_url.host}"
        cache_note = " Earlier answers are kept." if self.cache else ""
        options = self._adapt_options()
        messages = [{"role": "user", "content": prompt}]
        try:
            reply = client.chat.completions.with_raw_response.create(
                model=self.model, messages=messages, **options
            )
        except openai.APITimeoutError as error:
            raise TimeoutError(
                f"{server} gave no answer within {self.timeout} s. Raise timeout.{cache_note}"
            ) from error
        except openai.APIConnectionError as error:
            raise ConnectionError(
                f"{server} cannot be reached. Check base_url, and that it is running.{cache_note}"
            ) from error
        except openai.APIStatusError as error:
            status = error.status_code
            message = error.response.text
            if status in _REFUSAL_STATUSES:
                if _FILTER_MESSAGE.search(message):
                    return ""
                refused_option = _find_refused_option(options, message)
                if refused_option is not None:
                    self._refused_options.add(refused_option)
                    return self._request(openai, client, prompt)
            advice = _ADVICE_BY_STATUS.get(status, "Try again later.")
            quoted = message[:_QUOTED_CHARACTERS]
            raise OSError(
                f"{server} answered {status}: {quoted!r}. {advice}{cache_note}"
            ) from error

        try:
            return _read_answer(json.loads(reply.text))
        except (ValueError, KeyError, TypeError, AttributeError):
            advice = _ADVICE_BY_STATUS[404]  # Most likely the address leads to something else.
            quoted = reply.text[:_QUOTED_CHARACTERS]
            raise OSError(
                f"{server} sent no chat completion, but {quoted!r}. {advice}{cache_note}"
            ) from None


def _complete_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the caller's options with ``temperature=0`` as a default, and without any None."""
    for name in _RESERVED_OPTIONS:
        if name in options:
            raise ValueError(f"The judge sets {name!r} itself. Drop it from options.")
    with_defaults = {"temperature": 0, **options}
    return {name: value for name, value in with_defaults.items() if value is not None}


def _find_refused_option(options: Mapping[str, Any], message: str) -> str | None:
    """Return the option that the server's message objects to, if the judge can do without it."""
    message = message.lower()
    if "temperature" in message and options.get("temperature") == 0:
        return "temperature"
    # A message about max_tokens may also say that the limit is too high, which no renaming mends.
    is_unsupported = "max_completion_tokens" in message or "support" in message
    if "max_tokens" in message and "max_tokens" in options and is_unsupported:
        return "max_tokens"
    return None


def _read_answer(completion: Any) -> str:
    """Return the text of a chat completion. It is "" for a refusal, a cut reply or no choices."""
    choices = completion["choices"]
    if not choices:
        return ""
    choice = choices[0]
    if choice.get("finish_reason") in ("length", "content_filter"):
        return ""
    message = choice.get("message") or {}
    content = message.get("content")
    if content is None:
        return ""
    if isinstance(content, str):
        return content
    if isinstance(content, list):  # Some servers send the text in parts.
        return "".join(part["text"] for part in content if part.get("type") == "text")
    raise TypeError(f"The content is a {type(content).__name__}, not text.")
