"""The local judge, on tiny models that are taught here to repeat a prompt's first word."""

import json
import os
import shutil
import sys

import pytest
import torch

from sktopics.llm import TransformersJudge, name_topics

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

TOKENS = ["<pad>", "</s>", "<unk>", "reply", "cat", "dog", "tax", "law", ","]
TOPICS = [["cat"], ["dog", "tax", "law"], ["tax", "cat"]]


def teach(kind, folder):
    words = tokenizers.models.WordLevel({token: i for i, token in enumerate(TOKENS)}, "<unk>")
    core = tokenizers.Tokenizer(words)
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="</s>")
    shared = {"vocab_size": len(TOKENS), "eos_token_id": 1, "bos_token_id": 1, "pad_token_id": 0}
    if kind == "seq2seq":
        tokenizer.pad_token = "<pad>"
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
        config = transformers.T5Config(decoder_start_token_id=0, **sizes, **shared)
        network = transformers.T5ForConditionalGeneration(config)
    else:
        tokenizer.chat_template = (
            "{{ messages[0].content }}{% if add_generation_prompt %} reply{% endif %}"
        )
        config = transformers.GPT2Config(n_embd=32, n_layer=1, n_head=2, n_positions=32, **shared)
        network = transformers.GPT2LMHeadModel(config)
    optimizer = torch.optim.Adam(network.eval().parameters(), lr=0.01)
    for _ in range(40):
        for topic in TOPICS:
            prompt = [TOKENS.index(token) for token in " , ".join(topic).split()]
            inputs, labels = prompt, [prompt[0], 1]
            if kind == "chat":
                inputs, labels = [*prompt, 3, *labels], [-100] * (len(prompt) + 1) + labels
            network(torch.tensor([inputs]), labels=torch.tensor([labels])).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


@pytest.fixture(scope="module", params=["seq2seq", "chat"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        teach(request.param, folder)
    return folder


def names(judge):
    return name_topics(TOPICS, judge, prompt="{words}", progress=False)


@pytest.mark.parametrize("batch_size", [1, 3])
def test_prompts_of_unequal_length_get_their_own_answers(folder, batch_size):
    state = torch.get_rng_state()
    judge = TransformersJudge(folder, batch_size=batch_size, cache=False)
    assert names(judge)["answer"].tolist() == ["cat", "dog", "tax"]
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("setting", [{"repetition_penalty": 1e6}, {"suppress_tokens": [4, 5, 6]}])
def test_a_models_own_settings_do_not_change_its_answers(folder, setting, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    file = copy / "generation_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | setting))
    assert names(TransformersJudge(copy))["answer"].tolist() == ["cat", "dog", "tax"]


def test_a_reply_that_is_cut_short_is_not_parsed(folder):
    with pytest.warns(UserWarning, match="3 of 3 answers.*cat…"):
        names(TransformersJudge(folder, max_new_tokens=1))


def test_a_rerun_loads_no_model_until_its_files_change(folder, monkeypatch):
    first = names(TransformersJudge(folder))
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert names(TransformersJudge(folder)).equals(first)
    with (folder / "config.json").open("a") as file:
        file.write("\n")
    with pytest.raises(ImportError, match=r"\[transformers\]"):
        names(TransformersJudge(folder))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="not a folder"):
        TransformersJudge(tmp_path / "absent")


def test_a_folder_replaced_with_the_same_sizes_and_times_is_another_model(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    judge = TransformersJudge(copy)
    assert judge("cat") == "cat"
    file = copy / "tokenizer.json"
    before = file.stat()
    file.write_text(file.read_text().replace('"cat"', '"cow"'))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert judge("cow") == "cow"
    assert judge("cat") != "cat"


def test_a_folders_code_is_not_run(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    (copy / "custom_generate").mkdir()
    (copy / "custom_generate" / "generate.py").write_text("raise SystemExit")
    with pytest.raises(ValueError, match="code of its own"):
        TransformersJudge(copy)("cat")
