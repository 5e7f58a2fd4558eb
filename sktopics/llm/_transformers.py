"""Ask a model of the transformers library, which runs in this process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from sktopics._base.checks import COUNT
from sktopics._base.folders import folder_digest, has_custom_generation
from sktopics._base.optional import require
from sktopics.llm._judge import MODEL_NAME, AskBatch, BaseJudge, Cache

# Of a model's own settings for generation, only these are kept. They mark where a reply begins and
# ends. The others, such as a penalty on repeats, would change the greedy answer.
_KEPT_SETTINGS = ("bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_bos_token_id")


class _LoadedModel(NamedTuple):
    """A model that is ready to generate."""

    tokenizer: Any
    network: Any
    source: list[str | None]
    """What identified the model when it was loaded. If that changes, it is loaded again."""


class TransformersJudge(BaseJudge):
    """Ask an instruction-tuned model of the transformers library, in this process.

    It needs the ``transformers`` extra. Decoding is greedy, whatever the model's own settings say,
    and its chat template is used if it has one. The model is loaded by the first prompt that the
    cache cannot answer.

    Parameters
    ----------
    model : str or path
        A folder, or a name on the Hugging Face Hub, from where it is downloaded once. Both
        encoder-decoder and decoder-only models serve. A model's own code is never run.
    revision : str, optional
        The Hub's commit or tag. Pin it, or a model that changes there keeps its old answers here.
    device : str, default="cpu"
        A torch device, such as ``"cuda"`` or ``"mps"``.
    batch_size : int, default=16
        The prompts that run together.
    max_new_tokens : int, default=16
        The longest reply. One that this cuts short ends in "…" and counts as unparsed, unless its
        first line is whole. A model that reasons first needs hundreds.
    cache : bool, str or path, default=True
        As in `CachedJudge`. Answers are kept by model, revision, `max_new_tokens` and prompt. A
        model in a folder is known by the contents of its files.

    Examples
    --------
    >>> from sktopics.llm import TransformersJudge, name_topics
    >>> judge = TransformersJudge("google/flan-t5-base")
    >>> judge
    TransformersJudge('google/flan-t5-base')
    >>> name_topics([["cat", "dog", "vet"]], judge)  # doctest: +SKIP
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        revision: str | None = None,
        device: str = "cpu",
        batch_size: int = 16,
        max_new_tokens: int = 16,
        cache: Cache = True,
    ) -> None:
        COUNT.check(batch_size, "batch_size")
        COUNT.check(max_new_tokens, "max_new_tokens")
        super().__init__(cache)
        self.model = _check_model(model)
        self.revision = revision
        self.device = device
        self.batch_size = int(batch_size)
        self.max_new_tokens = int(max_new_tokens)
        self._loaded: _LoadedModel | None = None

    def __repr__(self) -> str:
        return f"TransformersJudge({self.model!r})"

    def _identify(self) -> Any:
        return ["transformers, greedy", self._identify_source(), self.max_new_tokens]

    def _identify_source(self) -> list[str | None]:
        """Return the hash of a folder's contents, or else a hub model's name and revision."""
        digest = folder_digest(self.model, ignore=self.cache)
        return [digest] if digest else [self.model, self.revision]

    @contextmanager
    def _connect(self) -> Iterator[AskBatch]:
        source = self._identify_source()
        if self._loaded is None or self._loaded.source != source:
            tokenizer, network = self._load()
            self._loaded = _LoadedModel(tokenizer, network, source)
        yield partial(self._generate, self._loaded.tokenizer, self._loaded.network)

    def _load(self) -> tuple[Any, Any]:
        """Return the tokenizer and the network, set up for greedy decoding in batches."""
        if has_custom_generation(self.model):
            raise ValueError(
                f"{self.model} holds code of its own, which the judge never runs. Move its folder "
                "custom_generate away, or load the model yourself and pass a function as the judge."
            )
        transformers = require("transformers", "transformers", "TransformersJudge")
        options = {"revision": self.revision, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(self.model, **options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.model, **options)
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token
        if config.is_encoder_decoder:
            network_class = transformers.AutoModelForSeq2SeqLM
            tokenizer.padding_side = "right"
        else:
            network_class = transformers.AutoModelForCausalLM
            # A decoder continues from its input's last position, so that must not be padding.
            tokenizer.padding_side = "left"

        network = network_class.from_pretrained(self.model, **options).to(self.device).eval()
        kept = {name: getattr(network.generation_config, name, None) for name in _KEPT_SETTINGS}
        network.generation_config = transformers.GenerationConfig(**kept)
        return tokenizer, network

    def _generate(self, tokenizer: Any, network: Any, prompts: list[str]) -> list[str]:
        """Return the greedy reply to each prompt of a batch."""
        inputs = _tokenize_prompts(tokenizer, prompts)
        output = network.generate(
            input_ids=inputs["input_ids"].to(self.device),
            attention_mask=inputs["attention_mask"].to(self.device),
            max_new_tokens=self.max_new_tokens,
            do_sample=False,
            num_beams=1,
            pad_token_id=tokenizer.pad_token_id,
        )
        # An encoder-decoder's output opens with a start token, and a decoder's with its input.
        reply_start = 1 if network.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        replies = output[:, reply_start:]
        return _decode_replies(tokenizer, replies, network.generation_config.eos_token_id)


def _check_model(model: Any) -> str:
    """Return the hub's name or the folder as a string. What can only be a path must be a folder."""
    is_path_object = isinstance(model, os.PathLike)
    name = os.fspath(model) if is_path_object else model
    MODEL_NAME.check(name, "model")
    expanded = os.path.expanduser(name)
    is_path = is_path_object or os.path.isabs(expanded) or name.startswith(".")
    if is_path and not os.path.isdir(expanded):
        raise FileNotFoundError(
            f"{expanded} is not a folder. Pass the one that save_pretrained wrote."
        )
    return expanded


def _tokenize_prompts(tokenizer: Any, prompts: list[str]) -> Any:
    """Return the prompts as padded tensors, each as a user's turn if there is a chat template."""
    if not tokenizer.chat_template:
        return tokenizer(prompts, padding=True, add_special_tokens=True, return_tensors="pt")
    chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
    texts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    # The template has written the special tokens already.
    return tokenizer(texts, padding=True, add_special_tokens=False, return_tensors="pt")


def _decode_replies(tokenizer: Any, replies: Any, end_token: int | list[int] | None) -> list[str]:
    """Return the replies as texts. One that has no end token was cut short, and ends in "…"."""
    end_tokens = set(end_token) if isinstance(end_token, list) else {end_token}
    texts = tokenizer.batch_decode(replies, skip_special_tokens=True)
    answers = []
    for text, tokens in zip(texts, replies.tolist(), strict=True):
        if end_tokens.intersection(tokens):
            answers.append(text.strip())
        else:
            # A final line break stays, so that a first line that is whole can still be parsed.
            answers.append(f"{text.lstrip()}…")
    return answers
