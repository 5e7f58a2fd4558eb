"""A run harms no earlier result, and no other run."""

import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sktopics
from sktopics.report import TopicReport
from tests.cli.conftest import QUICK, RESULTS


@pytest.fixture
def arguments(tmp_path):
    (tmp_path / "in.txt").write_text("cat dog\nship sail\n")
    return ["fit", tmp_path / "in.txt", "--out", tmp_path / "out", "--overwrite", *QUICK]


def test_a_second_run_into_the_folder_is_refused(run, arguments, tmp_path, monkeypatch):
    write, refusals = TopicReport.write_html, []

    def write_beside_another(report, path):
        monkeypatch.undo()
        with ThreadPoolExecutor() as other:
            refusals.append(other.submit(run, *arguments, status=1).result().err)
        write(report, path)

    monkeypatch.setattr(TopicReport, "write_html", write_beside_another)
    run(*arguments)
    assert "Another run is writing" in refusals[0]
    assert sorted(os.listdir(tmp_path / "out")) == RESULTS


KILLED_WHILE_WRITING = """
import argparse, contextlib, os, pathlib, sys
from sktopics._base.files import atomic_paths
from sktopics._cli.claims import claim_outputs

paths = [pathlib.Path(name) for name in sys.argv[1:]]
options = argparse.Namespace(cleanup=contextlib.ExitStack(), overwrite=False)
claim_outputs(paths, options)
with atomic_paths(paths):
    os._exit(9)
"""


def test_the_next_run_clears_what_a_killed_one_left(run, arguments, tmp_path):
    names = sorted(RESULTS, key=lambda name: name != "model.sktopics")  # The first takes the lock.
    paths = [tmp_path / "out" / name for name in names]
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, *paths]).returncode == 9
    assert sum(name.endswith(".part") for name in os.listdir(tmp_path / "out")) == len(RESULTS)
    (tmp_path / "out" / ".topics.csv.mine.part").touch()
    run(*arguments)
    assert sorted(os.listdir(tmp_path / "out")) == [".topics.csv.mine.part", *RESULTS]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_replaced_files_keep_their_mode(run, arguments, tmp_path):
    run(*arguments)
    modes = dict(zip(RESULTS, (0o600, 0o640, 0o600, 0o600, 0o660, 0o664), strict=True))
    for name, mode in modes.items():
        (tmp_path / "out" / name).chmod(mode)
    run(*arguments)
    assert {p.name: stat.S_IMODE(p.stat().st_mode) for p in (tmp_path / "out").iterdir()} == modes


@pytest.mark.parametrize("held", RESULTS)
def test_a_result_that_cannot_be_replaced_loses_neither_fit(
    run, arguments, tmp_path, monkeypatch, held
):
    out = tmp_path / "out"
    out.mkdir()
    earlier = {name: f"earlier {name}" for name in RESULTS if name in (held, "topics.csv")}
    for name, text in earlier.items():
        (out / name).write_text(text)
    replace = os.replace

    def replace_unless_held(source, target):
        if out / held in (Path(source), Path(target)):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_held)
    told = run(*arguments, status=1).err
    kept = out / "new-results-1"
    assert f"Cannot replace {out / held}" in told and str(kept) in told
    assert {path.name: path.read_text() for path in out.iterdir() if path != kept} == earlier
    assert sorted(os.listdir(kept)) == RESULTS
    assert sktopics.load(kept / "model.sktopics").transform(["cat"]).shape == (1, 1)


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOSYS])
@pytest.mark.filterwarnings("default::UserWarning")
def test_a_folder_that_refuses_locks_takes_results(run, arguments, tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    run(*arguments)
    assert sorted(os.listdir(tmp_path / "out")) == RESULTS


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced(run, arguments, tmp_path):
    (tmp_path / "out").mkdir()
    os.mkfifo(tmp_path / "out" / "documents.csv")
    assert "not an ordinary file" in run(*arguments, status=1).err
