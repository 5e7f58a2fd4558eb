import gzip
import hashlib
import io
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from sktopics.datasets import _registry, fetch_corpus

TSV = "cat dog cat\ttrain\t10\nnull café\tval\t2\n\ttest\t10\n"
BODY = TSV.encode()
SHA256 = "sha256:" + hashlib.sha256(BODY).hexdigest()


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Point every download at a loopback port that is held but not listening."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setattr(_registry, "HOST", f"http://127.0.0.1:{held.getsockname()[1]}/")
        yield


@pytest.fixture
def server(offline, monkeypatch):
    """Serve the corpus "tiny" on loopback."""
    state = SimpleNamespace(body=BODY, length=None, status=200, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            self.send_response(state.status)
            self.send_header("Content-Length", str(state.length or len(state.body)))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *args):
            pass

    source = _registry.CorpusFile("pin/corpus.tsv", SHA256, len(BODY), "Tests", "A. Credit", "free")
    monkeypatch.setitem(_registry.CORPORA, "tiny", source)
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        monkeypatch.setattr(_registry, "HOST", f"http://127.0.0.1:{http.server_port}/")
        thread = threading.Thread(target=http.serve_forever, args=(0.01,))
        thread.start()
        yield state
        http.shutdown()
        thread.join()


def check(corpus):
    assert corpus.data == ["cat dog cat", "null café", ""]
    assert corpus.tokens == [["cat", "dog", "cat"], ["null", "café"], []]
    assert corpus.vocabulary.tolist() == ["café", "cat", "dog", "null"]
    assert corpus.counts.toarray().tolist() == [[0, 2, 1, 0], [1, 0, 0, 1], [0, 0, 0, 0]]
    assert (corpus.target.tolist(), corpus.target_names) == ([1, 0, 1], ["2", "10"])
    assert corpus.split.tolist() == ["train", "val", "test"]


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_downloads_once_with_progress_and_credit(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SKTOPICS_DATA", str(tmp_path))
    corpus = fetch_corpus("tiny")
    check(corpus)
    assert "100%" in capsys.readouterr().err
    assert "Credit: A. Credit.\nTerms: free." in corpus.DESCR
    check(fetch_corpus("tiny"))
    assert server.requests == ["/pin/corpus.tsv"]
    assert files(tmp_path) == [tmp_path / "tiny" / "corpus.tsv"]


def test_a_git_blob_checksum(server, tmp_path, monkeypatch):
    known = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # `echo hello | git hash-object --stdin`
    source = _registry.CORPORA["tiny"]._replace(checksum=known, size=None)
    monkeypatch.setitem(_registry.CORPORA, "tiny", source)
    with pytest.raises(ValueError, match="altered or cut short"):
        fetch_corpus("tiny", data_home=tmp_path, progress=False)
    server.body = b"hello\n"
    assert fetch_corpus("tiny", data_home=tmp_path, progress=False).data == ["hello"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"body": BODY[:-4]}, "cut short"),
        ({"body": BODY[:-4], "length": len(BODY)}, "cut short"),
        ({"body": BODY.replace(b"dog", b"hog")}, "altered"),
        ({"status": 404}, "404"),
    ],
)
def test_a_bad_download_leaves_nothing(server, tmp_path, change, message):
    vars(server).update(change)
    with pytest.raises((OSError, ValueError), match=message):
        fetch_corpus("tiny", data_home=tmp_path, progress=False)
    assert not files(tmp_path)


def test_an_altered_cache_is_reported_and_kept(server, tmp_path):
    file = tmp_path / "tiny" / "corpus.tsv"
    file.parent.mkdir()
    file.write_bytes(BODY + b"mine\ttest\t2\n")
    with pytest.raises(ValueError, match="altered"):
        fetch_corpus("tiny", data_home=tmp_path)
    assert fetch_corpus(file.parent).data[-1] == "mine"
    assert not server.requests


@pytest.mark.parametrize("download", [True, False])
@pytest.mark.parametrize(("name", "file"), [("bbc", "corpus.tsv"), ("tagmynews", "data.mat")])
def test_offline_says_which_file_goes_where(tmp_path, name, file, download):
    with pytest.raises(OSError, match="on any machine") as caught:
        fetch_corpus(name, data_home=tmp_path, download_if_missing=download)
    assert _registry.CORPORA[name].path in str(caught.value)
    assert str(tmp_path / name / file) in str(caught.value)


def test_an_unknown_name_lists_the_known(tmp_path):
    with pytest.raises(ValueError, match="20ng, bbc, m10"):
        fetch_corpus("bcc", data_home=tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        TSV.replace("\n", "\r\n").encode("utf-8-sig"),
        TSV.encode("utf-16"),
        gzip.compress(BODY, mtime=0),
        BODY + b"\x1a",
        TSV.replace("\n", "\t\n\n").encode(),
        TSV.replace("cat dog cat\ttrain", '"cat  dog cat"\t Train ').encode(),
        f"Text\tSplit\tLabel\n{TSV}".encode(),
    ],
)
def test_any_octis_folder_by_name_or_path(tmp_path, content):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "corpus.tsv").write_bytes(content)
    check(fetch_corpus("mine", data_home=tmp_path))
    assert fetch_corpus(tmp_path / "mine").name == "mine"


def test_an_octis_file_that_windows_saved(tmp_path):
    (tmp_path / "corpus.tsv").write_bytes(TSV.encode("cp1252"))
    with pytest.warns(UserWarning, match="read as cp1252.*Save it as UTF-8"):
        check(fetch_corpus(tmp_path))


@pytest.mark.parametrize(("text", "split"), [("a b\nc\n", None), ("a b\ttest\nc\ttest\n", 2)])
def test_splits_and_labels_are_optional(tmp_path, text, split):
    (tmp_path / "corpus.tsv").write_text(text)
    corpus = fetch_corpus(tmp_path)
    assert (corpus.data, corpus.target) == (["a b", "c"], None)
    assert corpus.split is None if split is None else corpus.split.tolist() == ["test"] * split


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BODY + b"cut\ttrain", "2 field.* on line 4"),
        (BODY + b"a\ttrain\t1\t2", "4 field.* on line 4"),
        (b"cat\tpets\n", "'pets' on line 1"),
        (TSV.replace("\t", ";").encode(), "tabs"),
        (bytes(range(256)), "not a text file.*Save it as UTF-8"),
        (b"pets\ttrain\tcat dog\npets\ttest\tvet\n", "labels before its texts"),
        (b"\n", "empty"),
        (b"\ttrain\n", "no words"),
    ],
)
def test_bad_octis_files(tmp_path, content, message):
    (tmp_path / "corpus.tsv").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        fetch_corpus(tmp_path)


def mat(**changes):
    held = {
        "wordsTrain": sparse.csc_matrix([[2.0, 0], [1, 0], [0, 0]]),
        "wordsTest": np.array([[0.0], [0], [3]]),
        "labelsTrain": [[2], [1]],
        "labelsTest": [[2]],
        "labelsToGroup": np.array([["money"], ["pets"]], dtype=object),
        "vocabulary": np.array([["dog"], ["cat"], ["tax"]], dtype=object),
        "embeddings": np.eye(3),
    }
    stream = io.BytesIO()
    savemat(stream, {key: value for key, value in (held | changes).items() if value is not None})
    return stream.getvalue()


def test_a_matlab_corpus(tmp_path):
    (tmp_path / "data.mat").write_bytes(mat())
    corpus = fetch_corpus(tmp_path)
    assert (corpus.data, corpus.tokens) == (["dog dog cat", "", "tax tax tax"], None)
    assert corpus.counts.toarray().tolist() == [[2, 1, 0], [0, 0, 0], [0, 0, 3]]
    assert [corpus.target_names[label] for label in corpus.target] == ["pets", "money", "pets"]
    assert corpus.split.tolist() == ["train", "train", "test"]
    assert corpus.embeddings.lookup(["cat"])[0].tolist() == [[0, 1, 0]]


def test_bad_matlab_files(tmp_path):
    whole = mat()
    cases = [
        (mat(vocabulary=None), "lacks vocabulary"),
        (mat(labelsTest=[[1], [2]]), "1 documents, but 3 words and 2 labels"),
        (mat(wordsTest=-np.ones((3, 1))), "whole numbers"),
        (whole[:124] + b"\x00\x02IM" + whole[128:], "newer"),
        *((whole[:size], "cut short") for size in (0, 50, 150, len(whole) - 9)),
    ]
    for content, message in cases:
        (tmp_path / "data.mat").write_bytes(content)
        with pytest.raises(ValueError, match=message):
            fetch_corpus(tmp_path)


@pytest.mark.skipif(not os.environ.get("SKTOPICS_DATA"), reason="SKTOPICS_DATA is not set")
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("bbc", (2225, 2949, 5)),
        ("m10", (8355, 1696, 10)),
        ("dblp", (54595, 1513, 4)),
        ("search_snippets", (12270, 2000, 8)),
        ("pascal", (4834, 2630, 20)),
        ("biomedical", (18686, 2000, 20)),
        ("web_snippets", (12337, 10052, 8)),
    ],
)
def test_the_papers_files(name, size):
    try:
        corpus = fetch_corpus(name, download_if_missing=False)
    except FileNotFoundError:
        pytest.skip(f"{name} is not in SKTOPICS_DATA")
    assert (*corpus.counts.shape, len(corpus.target_names)) == size
