import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks as checks

from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer
from tests.conftest import only_nstm
from tests.planted import blocks, texts, words

pytestmark = pytest.mark.filterwarnings("ignore:Some topics repeat")
X, y = blocks()
TEXTS = texts(X, words())


@checks.parametrize_with_checks([S2WTMTransformer(3, max_iter=1), NSTMTransformer(3, max_iter=1)])
def test_standard_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        checks.check_set_output_transform,
        checks.check_set_output_transform_pandas,
        checks.check_global_output_transform_pandas,
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_get_feature_names_out_error,
        checks.check_dataframe_column_names_consistency,
    ],
)
@only_nstm
def test_output_and_name_checks(make, check):
    check(type(make()).__name__, make(max_iter=1))


def test_names_out(make):
    model = make(2).fit(X)
    prefix = type(model).__name__.lower()
    assert model.get_feature_names_out().tolist() == [f"{prefix}0", f"{prefix}1"]


@only_nstm
def test_parallel_search_leaves_the_thread_count(make):
    threads = torch.get_num_threads()
    pipe = make_pipeline(CountVectorizer(), make(), LinearSVC())
    name = f"{pipe.steps[1][0]}__n_components"
    search = GridSearchCV(pipe, {name: [1, 4]}, cv=2, n_jobs=2).fit(TEXTS, y)
    assert search.best_params_ == {name: 4} and search.best_score_ > 0.95
    assert torch.get_num_threads() == threads


@only_nstm
def test_column_transformer(make):
    frame = pd.DataFrame({"a": TEXTS, "b": TEXTS, "size": 1.0})
    columns = make_column_transformer(
        (make_pipeline(CountVectorizer(), make()), "a"),
        (TopicVectorizer(make()), "b"),
        remainder="passthrough",
    )
    Z = columns.fit_transform(frame)
    assert Z.shape == (200, 9) and len(columns.get_feature_names_out()) == 9
    np.testing.assert_array_equal(Z[:, :4], Z[:, 4:8])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_learns_as_the_original_would_and_leaves_it_alone(make, duplicate):
    model = make().fit(X)
    before = model.transform(X)
    other = duplicate(model).partial_fit(X)
    assert not np.allclose(other.transform(X), before)
    np.testing.assert_array_equal(model.transform(X), before)
    np.testing.assert_array_equal(model.partial_fit(X).transform(X), other.transform(X))


def test_every_parameter_is_documented_with_its_default(make):
    model = type(make())()
    lines = {line.partition(" : ")[0]: line for line in reversed(model.__doc__.splitlines())}
    for name, value in clone(model).get_params().items():
        assert lines[name].endswith(f"default={value!r}".replace("'", '"')), name
