import pytest

from sktopics._cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        try:
            assert main([str(argument) for argument in arguments]) == status
        except SystemExit as stop:
            assert stop.code == status
        return capsys.readouterr()

    return run
