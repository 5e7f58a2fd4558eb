import hashlib
import json
import os
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.svm import LinearSVC

from sktopics._base.fingerprint import fingerprint

SOURCE = """
STOP = {"a", "an", "the", "of"}
def split(text, least=2):
    return [word for word in text.split() if len(word) >= least and word not in {"x", "y"} | STOP]
"""


def defined(source, file="cell"):
    names = {}
    exec(compile(source, file, "exec"), names)
    return CountVectorizer(tokenizer=names["split"])


def test_arrays_and_json_keep_the_hashes_that_are_on_users_disks():
    array, value = np.arange(6, dtype="<i8"), [{"b": 1, "a": None}, "é"]
    expected = hashlib.sha256(array.tobytes() + json.dumps(value, sort_keys=True).encode())
    assert fingerprint(array, value) == expected.hexdigest()


def test_values_that_differ_are_told_apart():
    def values():
        grid = np.arange(6)
        settings = [1, 1.0, True, "1", None, [1], (1,), {1}, {1: 2}, {"1": 2}, {np.int64(1): 3}]
        settings += [grid, grid.reshape(2, 3), grid.view(float), sparse.eye(2), sparse.eye(3)]
        settings += [partial(round, ndigits=n) for n in (1, 2)] + [str.split, str.lower]
        settings += [partial(lambda x, n: x + n, n=n) for n in (1, 2)]
        settings += [FrozenEstimator(CountVectorizer().fit([text])) for text in ("aa", "bb")]
        return [fingerprint(LinearSVC(class_weight=setting)) for setting in settings]

    assert len(set(values())) == len(values()) and values() == values()


@pytest.mark.parametrize("edit", [(">=", ">"), ("=2", "=3"), ('"x"', '"z"'), ('"of"', '"on"')])
def test_a_function_is_its_code_and_its_data(edit):
    assert fingerprint(defined(SOURCE.replace(*edit))) != fingerprint(defined(SOURCE))


def test_a_function_is_the_same_in_another_process_and_file():
    code = "from tests.base.test_fingerprint import *; print(fingerprint(defined(SOURCE, 'new')))"
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    found = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert found.strip() == fingerprint(defined(SOURCE))


def test_an_estimator_is_its_methods_too():
    def estimator(body):
        names = {"LinearSVC": LinearSVC, "__name__": "mine"}
        exec(f"class Mine(LinearSVC):\n    def transform(self, X): return {body}", names)
        return fingerprint(names["Mine"]())

    assert estimator("X") == estimator("X") != estimator("-X")


def test_what_cannot_be_described_is_refused():
    with pytest.raises(TypeError, match="Make it picklable"):
        fingerprint(threading.Lock())
