import pytest

from sktopics._cli import main

RESULTS = [
    "documents.csv",
    "model.sktopics",
    "report.html",
    "results.xlsx",
    "run.json",
    "topics.csv",
]
QUICK = ["--epochs", "2", "--topics", "1"]
# The commands print warnings as lines, which they cannot do if warnings are errors.
shows_warnings = pytest.mark.filterwarnings("default::UserWarning")


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        try:
            assert main([str(argument) for argument in arguments]) == status
        except SystemExit as stop:
            assert stop.code == status
        return capsys.readouterr()

    return run
