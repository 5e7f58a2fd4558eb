import copy
import gzip
import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone

from sktopics.embeddings import WordVectors

TEXT = "cat 1 0.5 -2\n2004 0 1e-1 3\ncafé 4 5 6.25\n"
EXPECTED = WordVectors(["cat", "2004", "café"], [[1, 0.5, -2], [0, 0.1, 3], [4, 5, 6.25]])


def binary(vectors, end=b"\n"):
    rows = zip(vectors.words, vectors.vectors.astype("<f4"), strict=True)
    body = b"".join(word.encode() + b" " + row.tobytes() + end for word, row in rows)
    return b"%d %d\n" % vectors.vectors.shape + body


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "vectors"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return WordVectors.from_file(path, **options)

    return read


FORMS = {
    "glove": TEXT.encode(),
    "word2vec": f"3 3\n{TEXT}".encode(),
    "fasttext": f"3 3\n{TEXT}".replace("\n", " \n").encode(),
    "binary": binary(EXPECTED),
    "binary without line ends": binary(EXPECTED, b""),
    "windows": f"3 3\n{TEXT}".replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": TEXT.replace("\n", "\r").encode(),
    "utf-16": f"3 3\n{TEXT}".encode("utf-16"),
    "tabs": TEXT.replace(" ", "\t").encode(),
    "padded": TEXT.replace(" ", "  ").replace("\n", "\n\n ").encode(),
    "no last line end": TEXT.strip().encode(),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(read, form, pack):
    content = pack(FORMS[form])
    assert read(content) == EXPECTED
    assert read(content, limit=2).words == ("cat", "2004")
    assert read(content, words=["café", "yak"]) == WordVectors(["café"], [[4, 5, 6.25]])


@pytest.mark.parametrize("header", ["", "4 3\n"])
@pytest.mark.parametrize(
    "token", [". . .", "new york", "route 66", "a\xa0b", "\x85", "nan", "\x01"]
)
def test_odd_tokens_even_on_the_first_line(read, token, header):
    vectors = read(f"{header}{token} 7 8 9\n{TEXT}")
    assert vectors.words == (token, *EXPECTED.words)
    assert vectors.vectors[0].tolist() == [7, 8, 9]


@pytest.mark.parametrize("as_binary", [False, True])
@pytest.mark.parametrize(("n_words", "n_dimensions"), [(1, 4), (7, 1), (40, 2), (900, 300)])
def test_files_written_by_gensim(tmp_path, as_binary, n_words, n_dimensions):
    models = pytest.importorskip("gensim.models")
    keyed = models.KeyedVectors(n_dimensions)
    rows = np.random.default_rng(0).normal(size=(n_words, n_dimensions)).astype(np.float32)
    keyed.add_vectors([f"wörd{i}" for i in range(n_words)], rows)
    keyed.save_word2vec_format(str(tmp_path / "v"), binary=as_binary)
    vectors = WordVectors.from_file(tmp_path / "v")
    np.testing.assert_array_equal(vectors.vectors, rows)
    assert vectors == WordVectors.from_gensim(keyed)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{TEXT}dog 1 2\n", "2 numbers after the word on line 4, where 3"),
        (f"dog 1 2\n{TEXT}", "on line 1,"),
        (f"4 3\ndog 1 2\n{TEXT}", "on line 2,"),
        (f"{TEXT}\nnew york 1 2\n", "on line 5"),
        (f"{TEXT}dog 0.1 0.2 0.3 0.4\n", "4 numbers after the word on line 4"),
        (f"{TEXT}dog 1 nan 2\n", "finite numbers after the word on line 4"),
        (f"{TEXT}dog 1 1e99 2\n", "finite numbers after the word on line 4"),
        (f"5 3\n{TEXT}", "cut short: it announces 5 words and holds 3"),
        (f"2 3\n{TEXT}", "wrong header"),
        (binary(EXPECTED)[:-5], "cut short: it ends in entry 3 of 3"),
        (b"2" + binary(EXPECTED)[1:], "goes on after"),
        (gzip.compress(TEXT.encode())[:-9], "cut short"),
        (gzip.compress(TEXT.encode())[:-8] + bytes(8), "damaged"),
        (TEXT.encode("cp1252"), "not utf-8 at line 3"),
        ("cat,1,2\ndog,3,4\n", "not a vector file"),
        ("", "no vectors"),
        (b"PK\x03\x04", "zip archive"),
        (b"\xba\x16\x4f\x2f", r"\.vec file"),
        (pickle.dumps({}), "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "file",
)
def test_bad_files(read, content, message):
    with pytest.raises(ValueError, match=f"vectors .*{message}"):
        read(content)


def test_a_word_cut_inside_a_character_is_skipped(read):
    with pytest.warns(UserWarning, match="Skipped 1 word.* line 3"):
        vectors = read("3 2\ncat 1 2\n球队".encode()[:-1] + b" 3 4\ndog 5 6\n")
    assert (list(vectors.words), vectors.vectors.tolist()) == (["cat", "dog"], [[1, 2], [5, 6]])


def test_another_encoding(read):
    assert read(TEXT.encode("cp1252"), encoding="cp1252") == EXPECTED


def test_lookup_and_repeated_words():
    vectors = WordVectors(np.array(["a", "b", "a", "c"]), [[1], [2], [3], [4]])
    rows, found = vectors.lookup(np.array(["c", "A", "a"]))
    assert (rows.tolist(), found.tolist()) == ([[4], [0], [1]], [True, False, True])
    assert rows.dtype == np.float32
    assert vectors.lookup([])[0].shape == (0, 1)
    assert (len(vectors), "b" in vectors, "z" in vectors) == (3, True, False)


def test_it_cannot_be_changed():
    source = np.ones((1, 2), dtype=np.float32)
    original = WordVectors(["a"], source)
    source[:] = 5
    for vectors in (original, pickle.loads(pickle.dumps(original))):
        vectors.lookup(["a"])[0][:] = 7
        with pytest.raises(ValueError, match="read-only"):
            vectors.vectors[0, 0] = 9
        with pytest.raises(ValueError, match="WRITEABLE"):
            vectors.vectors.flags.writeable = True
        with pytest.raises(AttributeError):
            vectors.words = ("b",)
        assert vectors == WordVectors(["a"], [[1, 1]]) != WordVectors(["a"], [[1, 2]])


def test_it_clones_to_itself():
    class Model(BaseEstimator):
        def __init__(self, embeddings=None):
            self.embeddings = embeddings

    assert clone(Model(EXPECTED)).embeddings is EXPECTED
    assert copy.deepcopy([EXPECTED])[0] is copy.copy(EXPECTED) is EXPECTED
    assert repr(Model(EXPECTED)) == "Model(embeddings=WordVectors(3 words, 3 dimensions))"


def test_from_an_encoder():
    class Encoder:
        def encode(self, sentences, batch_size=32):
            return np.array([[len(sentence), batch_size] for sentence in sentences])

    vectors = WordVectors.from_sentence_transformer(Encoder(), ["a", "bb", "a"], batch_size=4)
    assert vectors == WordVectors.from_mapping({"a": [1, 4], "bb": [2, 4]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WordVectors(list("abcde"), np.ones((4, 2))), "4 vectors for 5 words"),
        (lambda: WordVectors(["a", "b"], [[1], [np.nan]]), "'b' holds NaN"),
        (lambda: WordVectors(["a", "b"], [1, 2]), "shape"),
        (lambda: WordVectors([1], [[1]]), "strings"),
        (lambda: WordVectors.from_mapping({"a": [1], "b": [1, 2]}), "equally many"),
        (lambda: WordVectors.from_mapping("glove.txt"), "from_file"),
        (lambda: WordVectors.from_gensim({}), "KeyedVectors"),
        (lambda: WordVectors.from_sentence_transformer("name", ["a"]), "loaded model"),
        (lambda: EXPECTED.lookup("cat"), r"\['cat'\]"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
