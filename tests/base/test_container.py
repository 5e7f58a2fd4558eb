import errno
import gzip
import hashlib
import json
import os
import pickle
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal

from sktopics._base import container
from sktopics._base.container import read_container, write_container

VALUES = {"name": "café \ud800", "rate": 0.1, "seed": 2**70, "nested": [None, {"a": True}]}
ARRAYS = {
    "columns": np.asfortranarray(np.arange(6, dtype=np.float32).reshape(2, 3)),
    "strided": np.arange(10)[::-3],
    "scalar": np.array(2.5),
    "empty": np.empty((4, 0), np.float32),
    "flags": np.array([True, False]),
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "kept"
    write_container(path, "model", VALUES, ARRAYS)
    return path


def test_round_trip(path):
    values, arrays, _ = read_container(path, "model")
    path.write_bytes(b"")  # the arrays must not be views of the file
    assert values == VALUES
    assert arrays.keys() == ARRAYS.keys()
    for name, array in arrays.items():
        assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.writeable


def test_the_file_is_as_the_manual_describes(path):
    with safetensors.safe_open(path, "np") as file:
        label = json.loads(file.metadata()["sktopics"])
        assert json.loads(file.get_tensor("__values__").tobytes()) == VALUES
    blanked = path.read_bytes().replace(label["sha256"].encode(), b"0" * 64, 1)
    checksum = hashlib.sha256(blanked).hexdigest()
    assert label == {"format_version": 5, "kind": "model", "sha256": checksum}


def test_a_cut_at_any_byte_is_named(path):
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="cut short"):
            read_container(path, "model")


@pytest.mark.parametrize("bit", [1, 2, 128])
def test_a_change_to_any_byte_is_refused(path, bit):
    whole = path.read_bytes()
    for i in range(len(whole)):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ bit]) + whole[i + 1 :])
        with pytest.raises(ValueError, match=r"altered|damaged|newer"):
            read_container(path, "model")


def with_header(whole, change):
    length = int.from_bytes(whole[:8], "little")
    header = json.loads(whole[8 : 8 + length])
    change(header)
    text = json.dumps(header, separators=(",", ":")).encode()
    return len(text).to_bytes(8, "little") + text + whole[8 + length :]


def resealed(whole):
    old = whole.split(b'sha256\\": \\"')[1][:64]
    blanked = whole.replace(old, b"0" * 64, 1)
    return whole.replace(old, hashlib.sha256(blanked).hexdigest().encode(), 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda b: b[:-1], "cut short"),
        (lambda b: b + b"\n", "oversized"),
        (lambda b: b[:-9] + b"!" + b[-8:], "checksum"),
        (lambda b: (2**60).to_bytes(8, "little") + b[8:], "oversized"),
        (lambda b: with_header(b, lambda h: h["big"].update(data_offsets=[0, 2**50])), "cut short"),
        (lambda b: resealed(with_header(b, lambda h: h["big"].update(shape=[2**40]))), "altered"),
        (lambda b: resealed(with_header(b, lambda h: h["big"].update(dtype="X"))), "altered"),
        (
            lambda b: with_header(
                b, lambda h: h["__metadata__"].update(sktopics='{"format_version": 99}')
            ),
            "version 99.*newer.*Upgrade",
        ),
    ],
)
def test_a_bad_file_is_refused_before_its_arrays_are_read(path, change, message):
    write_container(path, "model", {}, {"big": np.zeros(2**20)})
    path.write_bytes(change(path.read_bytes()))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            read_container(path, "model")
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


def test_a_file_too_large_for_the_machine(path, monkeypatch):
    monkeypatch.setattr(container.psutil, "virtual_memory", lambda: SimpleNamespace(total=1000))
    with pytest.raises(ValueError, match=r"oversized.*this machine"):
        read_container(path, "model")


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        (pickle.dumps({"model": [1, 2, 3]}), "pickle"),
        (gzip.compress(b"anything", mtime=0), "unpack"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"id,text\n", "Check the path"),
        (safetensors.numpy.save({"weight": np.ones(3)}, {"format": "pt"}), "Check the path"),
    ],
)
def test_a_foreign_file(path, content, hint):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=f"not a sktopics file.*{hint}"):
        read_container(path, "model")


def test_another_kind(path):
    with pytest.raises(ValueError, match="holds a sktopics model, not a checkpoint"):
        read_container(path, "checkpoint")


def test_a_file_replaced_after_its_check_is_not_trusted(path, monkeypatch):
    def replace_then_open(*args):
        write_container(path, "checkpoint", {}, {})
        return safetensors.safe_open(*args)

    monkeypatch.setattr(container, "safe_open", replace_then_open)
    with pytest.raises(OSError, match="replaced"):
        read_container(path, "model")


def test_wrong_paths(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read_container(tmp_path / "absent", "model")
    with pytest.raises(FileNotFoundError, match="create the folder"):
        write_container(tmp_path / "absent" / "file", "model", {}, {})
    with pytest.raises(IsADirectoryError, match="folder"):
        read_container(tmp_path, "model")
    with pytest.raises(IsADirectoryError, match="folder"):
        write_container(tmp_path, "model", {}, {})


@posix
def test_a_pipe_is_neither_read_nor_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="pipe"):
        read_container(tmp_path / "pipe", "model")
    with pytest.raises(OSError, match="pipe"):
        write_container(tmp_path / "pipe", "model", {}, {})


def test_an_array_of_objects_is_refused(path):
    with pytest.raises(TypeError, match="'words' of type object"):
        write_container(path, "model", {}, {"words": np.array(["a"], object)})


@posix
def test_a_new_file_has_normal_permissions_and_an_old_one_keeps_its_own(path):
    ordinary = path.with_name("ordinary")
    ordinary.touch()
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o640)
    write_container(path, "model", {}, {})
    assert path.stat().st_mode & 0o777 == 0o640


@posix
def test_a_write_that_fails_midway_leaves_the_old_file_and_needs_no_torch(path):
    script = """
import resource, sys, numpy
from sktopics._base.container import write_container
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
try:
    write_container(sys.argv[1], "model", {}, {"big": numpy.zeros(10**5)})
except OSError as error:
    print(error.errno, sys.argv[1] in str(error), "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert done.stdout.split() == [str(errno.EFBIG), "True", "False"], done.stderr
    assert list(path.parent.iterdir()) == [path]
    assert read_container(path, "model")[0] == VALUES
