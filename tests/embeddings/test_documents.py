import errno
import json
import sys

import numpy as np
import pytest

from sktopics import TopicVectorizer
from sktopics.embeddings import encode_documents
from tests.embeddings.encoders import Letters, install

TEXTS = [f"{'a' * (n % 30)} {'b' * (n // 30)}." for n in range(900)]
EXPECTED = Letters("ab").encode(TEXTS)


def test_each_distinct_text_is_encoded_once():
    vectors = encode_documents(iter([*TEXTS, " ", *TEXTS]), encoder := Letters("ab"))
    np.testing.assert_array_equal(vectors, [*EXPECTED, [np.nan] * 2, *EXPECTED])
    assert sorted(encoder.seen) == sorted(TEXTS) and vectors.dtype == np.float32


def test_the_sample_is_spread_and_the_same_in_any_order():
    vectors = encode_documents(TEXTS, encoder := Letters("ab"), max_documents=300)
    chosen = ~np.isnan(vectors[:, 0])
    assert len(encoder.seen) == chosen.sum() == 300 and 120 < chosen[:450].sum() < 180
    np.testing.assert_array_equal(vectors[chosen], EXPECTED[chosen])
    backwards = encode_documents(TEXTS[::-1], encoder, max_documents=300)
    np.testing.assert_array_equal(backwards[::-1], vectors)


def test_an_interrupted_run_goes_on_from_its_cache(tmp_path):
    cache, first, second = tmp_path / "new" / "kept", Letters("ab", patience=300), Letters("ab")
    with pytest.raises(KeyboardInterrupt):
        encode_documents(TEXTS, first, cache=cache)
    np.testing.assert_array_equal(encode_documents(TEXTS, second, cache=cache), EXPECTED)
    assert first.seen and sorted(first.seen + second.seen) == sorted(TEXTS)
    assert [path.name for path in cache.parent.iterdir()] == ["kept"]


def test_a_full_cache_needs_no_package(tmp_path, monkeypatch):
    install(monkeypatch)
    encode_documents(TEXTS, "ab", cache=tmp_path / "v.npz")
    install(monkeypatch)  # forgets the loaded model
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    again = encode_documents(TEXTS[5:], "ab", cache=tmp_path / "v.npz")
    np.testing.assert_array_equal(again, EXPECTED[5:])
    with pytest.raises(ImportError, match=r"pip install sentence-transformers.*\[encoder\]"):
        encode_documents(["new"], "ab", cache=tmp_path / "v.npz")


@pytest.mark.parametrize("other", [Letters("ba"), Letters("abc"), "et"])
def test_another_encoders_cache_is_refused_and_kept(other, tmp_path, monkeypatch):
    install(monkeypatch)
    encode_documents(TEXTS, "ab", cache=(cache := tmp_path / "v.npz"))
    before = cache.read_bytes()
    with pytest.raises(ValueError, match="another encoder, 'ab'"):
        encode_documents(["new"], other, cache=cache)
    assert cache.read_bytes() == before


@pytest.mark.parametrize("write", [np.save, np.savez, np.savetxt, lambda file, array: None])
def test_another_file_is_never_replaced(write, tmp_path):
    with (cache := tmp_path / "mine").open("wb") as file:
        write(file, EXPECTED)
    before = cache.read_bytes()
    with pytest.raises(ValueError, match="not a file of vectors"):
        encode_documents(TEXTS, Letters(), cache=cache)
    assert cache.read_bytes() == before


def test_bad_arguments_are_named(monkeypatch):
    install(monkeypatch)
    short = type("Short", (), {"encode": lambda self, texts: EXPECTED[:1]})()
    for arguments, options, message in (
        ((TEXTS, EXPECTED), {}, "document_embeddings="),
        ((TEXTS, "no/such"), {}, "Cannot load the encoder 'no/such'"),
        ((TEXTS, short), {}, r"encoder's output has shape \(1, 2\)"),
        ((["a", None], "ab"), {}, "Document 1 is a NoneType"),
        (("a text", "ab"), {}, "one string"),
        ((TEXTS, "ab"), {"max_documents": 0}, "from 1 up"),
    ):
        with pytest.raises((TypeError, ValueError, OSError), match=message):
            encode_documents(*arguments, **options)


class Windowed(Letters):
    """Reads ten tokens, one a character, as a sentence-transformers model reads its window."""

    max_seq_length = 10

    class Tokenizer:
        model_max_length = 10

        def __call__(self, text, verbose):
            return {"input_ids": ["start", *text.replace(" ", ""), "end"]}

    def __init__(self, prompts=None):
        super().__init__("ab")
        self.tokenizer = self.Tokenizer()
        self.prompts = prompts or {}

    def encode(self, texts, prompt=""):
        read = [(prompt + text).replace(" ", "")[:8] for text in texts]
        vectors = super().encode(read)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("space", [" ", ""])
@pytest.mark.parametrize("prompt", [None, "xyz"])
def test_a_long_text_is_encoded_to_its_end(space, prompt):
    encoder = Windowed()
    text = space.join("a" * 40 + "b" * 40)
    vectors = encode_documents([text, "a a"], encoder, prompt=prompt)
    np.testing.assert_allclose(vectors, [[0.5**0.5, 0.5**0.5], [1, 0]], atol=1e-6)
    assert "".join(encoder.seen).count("b") == 40
    assert all(piece.startswith(prompt or "") for piece in encoder.seen)


def test_an_encoder_without_a_tokenizer_gets_pieces_that_fit_its_window():
    encoder = Letters("ab")
    encoder.max_seq_length = 8
    encode_documents(["a " * 50 + "b"], encoder)
    assert max(len(piece.split()) for piece in encoder.seen) <= 8
    assert " ".join(encoder.seen) == "a " * 50 + "b"


@pytest.mark.parametrize(
    ("declared", "given", "read"),
    [
        ({"query": "q", "document": "", "passage": "p"}, None, "pab"),
        ({"query": "q"}, None, "ab"),
        ({"document": "d"}, "x", "xab"),
        ({"document": "d"}, "", "ab"),
    ],
)
def test_the_prompt_is_passed_on(declared, given, read):
    encoder = Windowed(declared)
    encode_documents(["ab"], encoder, prompt=given)
    assert encoder.seen == [read]


def test_a_plain_encoder_gets_the_prompt_before_its_text():
    assert encode_documents(["a"], Letters("ab"), prompt="b: ").tolist() == [[1, 1]]


@pytest.mark.parametrize(("device", "passed"), [("auto", None), ("cuda:1", "cuda:1")])
def test_the_device_is_passed_on(device, passed, monkeypatch):
    loaded = install(monkeypatch)
    encode_documents(["a"], "ab", device=device)
    assert loaded[0].options == {"device": passed, "trust_remote_code": False}


def test_a_vectorizers_encoder_runs_on_its_models_device(make, monkeypatch):
    loaded = install(monkeypatch)
    TopicVectorizer(make(2, device="cpu"), encoder="acdo").fit(["cat purrs", "dog barks"] * 10)
    assert loaded[0].options["device"] == "cpu"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "encoder").mkdir()
    (tmp_path / "encoder" / "letters").write_text("xz")
    return tmp_path / "encoder"


@pytest.mark.parametrize("cache", [None, "v.npz", "encoder/v.npz"])
def test_a_replaced_folder_gives_new_vectors(cache, folder, monkeypatch):
    loaded = install(monkeypatch)
    cache = cache and folder.parent / cache
    for _ in range(2):
        assert encode_documents(["xxz"], folder, cache=cache).tolist() == [[2, 1]]
    assert len(loaded) == 1
    (folder / "letters").write_text("zx")  # The fixed sentence has neither letter.
    assert encode_documents(["xxz"], folder, cache=cache).tolist() == [[1, 2]]


def test_another_prompt_gives_new_vectors(tmp_path, monkeypatch):
    install(monkeypatch)
    encode_documents(["a"], "ab", cache=tmp_path / "v.npz")
    assert encode_documents(["a"], "ab", cache=tmp_path / "v.npz", prompt="b").tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("modules.json", [{"type": "own.Module"}]),
        ("1_Router/router_config.json", {"structure": {}, "types": {"query_0": "own.Module"}}),
        ("2_Dense/config.json", {"in_features": 2, "activation_function": "own.Module"}),
    ],
)
def test_a_folders_code_runs_only_when_asked(file, settings, folder, monkeypatch):
    loaded = install(monkeypatch)
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(json.dumps(settings))
    with pytest.raises(ValueError, match=r"code of its own, 'own.Module'.*trust_remote_code"):
        encode_documents(["x"], folder)
    assert not loaded
    assert encode_documents(["x"], folder, trust_remote_code=True).tolist() == [[1, 0]]
    assert loaded[0].options["trust_remote_code"]


def test_a_full_disk_does_not_lose_the_vectors(tmp_path, monkeypatch):
    def fail(*arguments, **arrays):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fail)
    with pytest.warns(UserWarning, match="No space left"):
        vectors = encode_documents(TEXTS, Letters("ab"), cache=tmp_path / "v.npz")
    np.testing.assert_array_equal(vectors, EXPECTED)
