import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from sktopics.datasets import LemmaAnalyzer
from sktopics.embeddings import WordVectors
from sktopics.evaluation import _resume, evaluate
from tests.evaluation.helpers import Spy


@pytest.fixture
def run(corpus, tmp_path):
    def run(estimators=None, corpus=corpus, **options):
        options = {"seeds": 1, "resume": tmp_path / "runs", "progress": False} | options
        return evaluate(Spy() if estimators is None else estimators, corpus, **options)

    return run


def test_an_interrupted_run_resumes(run, fits, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(Spy, "budget", 3)  # two fits a seed: stop inside the second seed
        with pytest.raises(KeyboardInterrupt):
            run(seeds=3)
    assert len(list((tmp_path / "runs").iterdir())) == 1
    fits.clear()
    resumed = run(seeds=3)
    assert [fit["model"].random_state for fit in fits] == [1, 1, 2, 2]
    pd.testing.assert_frame_equal(run({"renamed": Spy()}, seeds=3), resumed.assign(model="renamed"))
    assert len(fits) == 4
    fresh = run(seeds=3, resume=None)
    pd.testing.assert_frame_equal(*(t.drop(columns="fit_seconds") for t in (resumed, fresh)))


def test_stale_rows_are_never_reused(run, corpus, fits, tmp_path, monkeypatch):
    monkeypatch.setattr(_resume, "_PACKAGE", tmp_path / "no source to read")

    def times(factor):
        return lambda x: x * factor

    counts = corpus.counts.copy()
    counts.data[500] += 1
    vectors = corpus.components.T
    settings = [1, 1.5, "1", [1], {1}, lambda x: x + 1, lambda x: x + 2, times(2), times(3)]
    settings += [WordVectors(corpus.vocabulary, rows) for rows in (vectors, vectors[::-1])]
    changes = [
        {},
        *({"estimators": Spy(setting=setting)} for setting in settings),
        {"estimators": type("Spy", (Spy,), {})()},
        {"seeds": [1]},
        {"n_topics": 4},
        {"protocol": "nstm", "n_topics": 3},
        {"counting": "exact"},
        {"svm_features": "embed"},
        {"reference": corpus.tokens[:60]},
        {"word_vectors": settings[-1]},
        {"labels": corpus.target[::-1]},
        {"corpus": corpus | {"counts": counts}},
        {"corpus": corpus | {"split": corpus.split[::-1]}},
        {"corpus": corpus | {"vocabulary": corpus.vocabulary[::-1]}},
        {"corpus": corpus | {"tokens": [sorted(tokens) for tokens in corpus.tokens]}},
    ]
    for change in changes:
        fits.clear()
        run(**change)
        assert fits, change
    fits.clear()
    for change in changes:
        run(**change)
    assert not fits


def test_another_process_finds_the_rows_and_loads_no_heavy_library(run, fits, tmp_path):
    code = (
        "import sys; from tests.evaluation.helpers import *; from sktopics.evaluation import *;"
        "Spy.fits = []; model = Spy(setting=frozenset('abcdefgh'));"
        "evaluate(model, labelled_corpus(), seeds=1, resume=sys.argv[1], progress=False);"
        "import sktopics.llm;"
        "assert not {'torch', 'gensim', 'openai', 'transformers'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", code, tmp_path / "runs"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        check=True,
    )
    assert len(run(Spy(setting=frozenset("abcdefgh")))) == 1
    assert not fits


@pytest.mark.parametrize("damage", [lambda t: t[:40], lambda t: t.replace('cs": 3', 'cs": 9')])
def test_a_damaged_row_is_measured_again(run, tmp_path, damage):
    run()
    (file,) = (tmp_path / "runs").iterdir()
    file.write_text(damage(file.read_text()))
    with pytest.warns(UserWarning, match="damaged"):
        assert run().n_topics[0] == 3


def test_resume_must_be_a_folder(run, tmp_path):
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(NotADirectoryError, match="folder"):
        run(resume=tmp_path / "table.csv")


def test_a_change_to_the_librarys_code_makes_rows_stale(run, fits, tmp_path, monkeypatch):
    monkeypatch.setattr(_resume, "_PACKAGE", tmp_path / "package")
    for part in ("evaluation", "a_new_part"):
        (tmp_path / "package" / part).mkdir(parents=True)
        for source, n_fits in [("a = 1", 4), ("a = 1", 0), ("a = 2", 4)]:
            (tmp_path / "package" / part / "code.py").write_text(source)
            fits.clear()
            run({"theirs": Spy(), "ours": Spy(setting=LemmaAnalyzer())})
            assert len(fits) == n_fits, part
