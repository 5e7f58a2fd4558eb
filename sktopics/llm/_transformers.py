"""A judge that runs in this process, on a transformers model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from sklearn.utils import check_scalar

from sktopics._base.folders import folder_digest, has_custom_generation
from sktopics._base.optional import require
from sktopics.llm._cache import AskBatch, BaseJudge, Cache, check_name

_SPECIAL_TOKENS = ("bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_bos_token_id")


class TransformersJudge(BaseJudge):
    """A judge on this machine: an instruction-tuned model of the transformers library.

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
        super().__init__(cache)
        name = check_name(os.fspath(model) if isinstance(model, os.PathLike) else model, "model")
        self.model, self.revision, self.device = os.path.expanduser(name), revision, device
        is_path = isinstance(model, os.PathLike) or os.path.isabs(self.model) or name[0] == "."
        if is_path and not os.path.isdir(self.model):
            raise FileNotFoundError(
                f"{self.model} is not a folder. Pass the one that save_pretrained wrote."
            )
        self.batch_size = int(check_scalar(batch_size, "batch_size", Integral, min_val=1))
        check_scalar(max_new_tokens, "max_new_tokens", Integral, min_val=1)
        self.max_new_tokens = int(max_new_tokens)
        self._loaded: tuple[Any, Any] | None = None  # the tokenizer and the network
        self._loaded_source: list[str | None] = []

    def __repr__(self) -> str:
        return f"TransformersJudge({self.model!r})"

    def _identity(self) -> Any:
        return ["transformers, greedy", self._source(), self.max_new_tokens]

    def _source(self) -> list[str | None]:
        """Identify a folder's model by its contents, and a hub's by its name and revision."""
        digest = folder_digest(self.model, ignore=self.cache)
        return [digest] if digest else [self.model, self.revision]

    def _load(self) -> tuple[Any, Any]:
        if has_custom_generation(self.model):
            raise ValueError(
                f"{self.model} holds code of its own, which the judge never runs. Move its folder "
                "custom_generate away, or load the model yourself and pass a function as the judge."
            )
        library = require("transformers", "transformers", "TransformersJudge")
        options = {"revision": self.revision, "trust_remote_code": False}
        seq2seq = library.AutoConfig.from_pretrained(self.model, **options).is_encoder_decoder
        kind = library.AutoModelForSeq2SeqLM if seq2seq else library.AutoModelForCausalLM
        tokenizer = library.AutoTokenizer.from_pretrained(self.model, **options)
        # A decoder continues from its input's last position, so that must be no padding.
        tokenizer.padding_side = "right" if seq2seq else "left"
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token
        network = kind.from_pretrained(self.model, **options).to(self.device).eval()
        # A model's own settings, such as a penalty on repeats, would change the greedy answer.
        tokens = {name: getattr(network.generation_config, name, None) for name in _SPECIAL_TOKENS}
        network.generation_config = library.GenerationConfig(**tokens)
        return tokenizer, network

    @contextmanager
    def _connect(self) -> Iterator[AskBatch]:
        source = self._source()
        if self._loaded is None or source != self._loaded_source:
            self._loaded = self._load()
            self._loaded_source = source
        tokenizer, network = self._loaded
        yield lambda prompts: self._generate(tokenizer, network, prompts)

    def _generate(self, tokenizer: Any, network: Any, prompts: list[str]) -> list[str]:
        if chat := bool(tokenizer.chat_template):
            turns = [[{"role": "user", "content": prompt}] for prompt in prompts]
            prompts = tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True
            )
        inputs = tokenizer(prompts, padding=True, add_special_tokens=not chat, return_tensors="pt")
        output = network.generate(
            input_ids=inputs["input_ids"].to(self.device),
            attention_mask=inputs["attention_mask"].to(self.device),
            max_new_tokens=self.max_new_tokens,
            do_sample=False,
            num_beams=1,
            pad_token_id=tokenizer.pad_token_id,
        )
        replies = output[
            :, 1 if network.config.is_encoder_decoder else len(inputs["input_ids"][0]) :
        ]
        stop = network.generation_config.eos_token_id
        stops = set(stop if isinstance(stop, list) else [stop])
        texts = tokenizer.batch_decode(replies, skip_special_tokens=True)
        return [
            text.strip() if stops.intersection(tokens) else f"{text.lstrip()}…"
            for text, tokens in zip(texts, replies.tolist(), strict=True)
        ]
