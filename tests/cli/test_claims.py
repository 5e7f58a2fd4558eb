"""A run harms no earlier result, and no other run."""

import os
import stat
import subprocess
import sys

import pytest

from sktopics.report import TopicReport
from tests.cli.conftest import QUICK, RESULTS


@pytest.fixture
def arguments(tmp_path):
    (tmp_path / "in.txt").write_text("cat dog\nship sail\n")
    return ["fit", tmp_path / "in.txt", "--out", tmp_path / "out", "--overwrite", *QUICK]


def test_a_second_run_into_the_folder_is_refused(run, arguments, tmp_path, monkeypatch):
    write, others = TopicReport.write_html, []

    def write_beside_another(report, path):
        command = [sys.executable, "-m", "sktopics", *arguments]
        others.append(subprocess.run(command, capture_output=True, text=True, check=False))
        write(report, path)

    monkeypatch.setattr(TopicReport, "write_html", write_beside_another)
    run(*arguments)
    assert others[0].returncode == 1 and "Another run is writing" in others[0].stderr
    assert sorted(os.listdir(tmp_path / "out")) == RESULTS


def test_the_next_run_clears_what_a_killed_one_left(run, arguments, tmp_path):
    code = (
        "import os, sys, sktopics._cli as cli, sktopics.report as report;"
        "report.TopicReport.write_html = lambda *_: os._exit(9); cli.main(sys.argv[1:])"
    )
    assert subprocess.run([sys.executable, "-c", code, *arguments], check=False).returncode == 9
    assert sum(name.endswith(".part") for name in os.listdir(tmp_path / "out")) == 4
    (tmp_path / "out" / ".topics.csv.mine.part").touch()
    run(*arguments)
    assert sorted(os.listdir(tmp_path / "out")) == [".topics.csv.mine.part", *RESULTS]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_replaced_files_keep_their_mode(run, arguments, tmp_path):
    run(*arguments)
    modes = dict(zip(RESULTS, (0o600, 0o640, 0o600, 0o664), strict=True))
    for name, mode in modes.items():
        (tmp_path / "out" / name).chmod(mode)
    run(*arguments)
    assert {p.name: stat.S_IMODE(p.stat().st_mode) for p in (tmp_path / "out").iterdir()} == modes
