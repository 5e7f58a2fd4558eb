import io
import sys
from types import SimpleNamespace

from sktopics._base import progress
from sktopics._base.progress import progress_bar


def test_a_log_gets_one_plain_line_for_each_short_bar(capsys):
    with progress_bar(total=3, desc="Outer", mininterval=0) as outer:
        for _ in range(3):
            outer.set_postfix_str("working")
            outer.update()
        assert list(progress_bar(iter("ab"), desc="Inner", mininterval=0)) == ["a", "b"]
    log = capsys.readouterr().err
    inner, outer = log.split("\n")[:-1]
    assert inner.startswith("Inner: 2it") and outer.startswith("Outer: 100%| 3/3")
    assert "\r" not in log and "\x1b" not in log


def test_a_log_gets_about_a_dozen_lines_in_a_day(capsys, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    for minute in progress_bar(range(24 * 60), mininterval=0, miniters=1):
        clock.monotonic = lambda minute=minute: 60 * minute
    assert 8 <= len(capsys.readouterr().err.splitlines()) <= 14


def test_a_terminal_gets_a_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    list(progress_bar(range(5), mininterval=0))
    assert sys.stderr.getvalue().count("\r") > 5


def test_a_disabled_bar_writes_nothing(capsys):
    assert list(progress_bar(range(2), disable=True)) == [0, 1]
    assert capsys.readouterr().err == ""


def test_a_stream_that_leads_to_a_logger_gets_a_line(monkeypatch):
    written = []
    monkeypatch.setattr(sys, "stderr", SimpleNamespace(write=written.append, flush=lambda: None))
    list(progress_bar(range(5), desc="Counting"))
    assert "".join(written).startswith("Counting: 100%| 5/5")
