"""The Python blocks of the README and the introductory pages run as printed."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = ["quick_start", "editing", "preparing_text", "few_labels"]


@pytest.mark.parametrize("page", ["README.md", *(f"doc/{name}.md" for name in PAGES)])
def test_the_code_runs(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    assert re.search("fft|spline", capsys.readouterr().out)  # of SciPy's clearest topics
