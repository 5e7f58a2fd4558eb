"""A judge behind an OpenAI-compatible server."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

from sklearn.utils import check_scalar

from sktopics._base.optional import require
from sktopics.llm._cache import AskBatch, BaseJudge, Cache, check_name

_ADVICE = {
    400: "Check options, where a value of None drops one, as in {'temperature': None}.",
    401: "Pass this server's key as api_key.",
    403: "Pass as api_key a key that may use this model.",
    404: "Check the model's name, and base_url, which usually ends in /v1.",
    429: "Lower n_jobs, raise max_retries, or check the account's quota.",
}
_REFUSALS = (400, 403, 422, 451)  # the statuses with which servers turn down one request

# How OpenAI, Azure and other services say that their filter stopped a prompt.
_FILTERED = re.compile(
    r"content[ _-]?(filter|policy|management)|invalid_prompt|flagged|data_inspection_failed"
    r"|content exists risk",
    re.IGNORECASE,
)


class OpenAIJudge(BaseJudge):
    """A judge on any server that offers OpenAI's chat completions, local ones included.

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
        super().__init__(cache)
        if base_url is not None and not str(base_url).startswith(("http://", "https://")):
            raise ValueError(f"base_url must begin with http:// or https://; got {base_url!r}.")
        if taken := sorted({"model", "messages", "stream"} & set(options or ())):
            raise ValueError(f"The judge sets {taken[0]!r} itself. Drop it from options.")
        self.model, self.base_url, self._api_key = check_name(model, "model"), base_url, api_key
        self.timeout = check_scalar(
            timeout, "timeout", Real, min_val=0, include_boundaries="neither"
        )
        self.max_retries = int(check_scalar(max_retries, "max_retries", Integral, min_val=0))
        self.n_jobs = int(check_scalar(n_jobs, "n_jobs", Integral, min_val=1))
        given = {"temperature": 0, **(options or {})}
        self.options = {name: value for name, value in given.items() if value is not None}
        self._refused: set[str] = set()  # the options that the server has turned down

    def __repr__(self) -> str:
        return f"OpenAIJudge({self.model!r})"

    def _identity(self) -> Any:
        server = self.base_url or os.environ.get("OPENAI_BASE_URL", "")
        return ["openai", str(server).rstrip("/"), self.model, self.options]

    @contextmanager
    def _connect(self) -> Iterator[AskBatch]:
        openai = require("openai", "openai", "OpenAIJudge")
        # The client insists on a key, which a local server ignores.
        key = self._api_key or ("none" if self.base_url else os.environ.get("OPENAI_API_KEY"))
        if not key:
            raise ValueError(
                "There is no API key. Set OPENAI_API_KEY or pass api_key; for a local server, "
                "pass its base_url."
            )
        with openai.OpenAI(
            api_key=key, base_url=self.base_url, timeout=self.timeout, max_retries=self.max_retries
        ) as client:
            if self.base_url:  # the client has read these from the environment
                client.organization = client.project = client.admin_api_key = None
                client._custom_headers = {}
            yield lambda prompts: [self._request(openai, client, prompt) for prompt in prompts]

    def _accepted_options(self) -> dict[str, Any]:
        options = dict(self.options)
        if "temperature" in self._refused:
            options.pop("temperature", None)
        if "max_tokens" in self._refused and "max_tokens" in options:
            options.setdefault("max_completion_tokens", options.pop("max_tokens"))
        return options

    def _request(self, openai: Any, client: Any, prompt: str) -> str:
        server = f"The server at {client.base_url.host}"
        kept = " Earlier answers are kept." if self.cache else ""
        options = self._accepted_options()
        try:
            reply = client.chat.completions.with_raw_response.create(
                model=self.model, messages=[{"role": "user", "content": prompt}], **options
            )
        except openai.APITimeoutError as error:
            raise TimeoutError(
                f"{server} gave no answer within {self.timeout} s. Raise timeout.{kept}"
            ) from error
        except openai.APIConnectionError as error:
            raise ConnectionError(
                f"{server} cannot be reached. Check base_url, and that it is running.{kept}"
            ) from error
        except openai.APIStatusError as error:
            if error.status_code in _REFUSALS:
                if _FILTERED.search(error.response.text):
                    return ""
                if refused := _refused_option(options, error.response.text):
                    self._refused.add(refused)
                    return self._request(openai, client, prompt)
            advice = _ADVICE.get(error.status_code, "Try again later.")
            raise OSError(
                f"{server} answered {error.status_code}: {error.response.text[:300]!r}. "
                f"{advice}{kept}"
            ) from error
        try:
            return _content(json.loads(reply.text))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise OSError(
                f"{server} sent no chat completion, but {reply.text[:300]!r}. {_ADVICE[404]}{kept}"
            ) from None


def _refused_option(options: Mapping[str, Any], message: str) -> str | None:
    """Return the option that the server's message objects to, if the judge can do without it."""
    message = message.lower()
    if "temperature" in message and options.get("temperature") == 0:
        return "temperature"
    is_unsupported = "max_completion_tokens" in message or "support" in message
    if "max_tokens" in message and "max_tokens" in options and is_unsupported:
        return "max_tokens"
    return None


def _content(completion: Any) -> str:
    """The reply's text. A refusal, a reply that was cut off, or one with no choices is empty."""
    choices = completion["choices"]
    if choices and choices[0].get("finish_reason") in ("length", "content_filter"):
        return ""
    content = (choices[0].get("message") or {}).get("content") if choices else None
    if isinstance(content, list):  # Some servers send the text in parts.
        return "".join(part["text"] for part in content if part.get("type") == "text")
    if not isinstance(content, str | None):
        raise TypeError
    return content or ""
