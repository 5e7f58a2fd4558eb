import sys

import numpy as np
import pytest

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
