import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from statsmodels.formula.api import wls

from sktopics import NSTMTransformer, TopicClassifier, editing
from sktopics.inspection import drivers, effects, prevalence, trends
from tests.inspection.planted import certain_model, draw_topics
from tests.reviews import make_reviews, text_model

CERTAIN = certain_model()


@pytest.fixture(scope="module")
def survey():
    """The treatment moves a fifth of the texts from topic 1 to topic 0, and goes with age."""
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 1500)
    data = pd.DataFrame({"age": age, "treated": 1 * (rng.uniform(20, 80, 1500) < age)})
    data["party"] = rng.choice(["left", "right", "none"], 1500)
    data["weight"] = rng.integers(1, 5, 1500)
    data["writer"] = rng.integers(60, size=1500)
    moves = np.outer(data["treated"], [0.2, -0.2, 0]) + np.outer(age - 50, [0.004, 0, -0.004])
    return draw_topics(np.add([0.2, 0.45, 0.35], moves), rng), data


def term(table, name):
    return table[table["term"] == name].reset_index(drop=True)


def test_a_planted_effect_is_found_beside_what_confounds_it(survey):
    counts, data = survey
    table = effects(CERTAIN, counts, data, "treated + age")
    assert list(table)[:7] == ["topic", "term", "estimate", "low", "high", "p_value", "q_value"]
    found = term(table, "treated")
    assert (found["low"] < [0.2, -0.2, 0]).all() and (found["high"] > [0.2, -0.2, 0]).all()
    assert (found["q_value"] < 0.001).tolist() == [True, True, False]
    assert term(effects(CERTAIN, counts, data, "treated"), "treated")["high"][2] < 0


@pytest.mark.parametrize(
    "formula",
    ["party * treated", "treated + bs(age, df=4)", "C(weight) + np.log(age)", "0 + party"],
)
def test_estimates_are_those_of_statsmodels_own_formulas(survey, formula):
    counts, data = survey
    table = effects(CERTAIN, counts, data, formula, weights="weight", method="mean")
    for topic, rows in table.groupby("topic"):
        other = wls(f"y ~ {formula}", data.assign(y=counts[:, topic]), weights=data["weight"])
        assert_allclose(sorted(rows["estimate"]), sorted(other.fit().params), atol=1e-6)


def test_blurred_proportions_do_not_shrink_an_effect():
    """One word a text names its topic, and is wrong three times in ten."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"dose": rng.random(40_000)})
    is_first = rng.random(40_000) < 0.3 + 0.4 * data["dose"]
    says_first = is_first ^ (rng.random(40_000) < 0.3)
    # With two distinct words the power is 1.7, so these proportions give chances of 0.7 and 0.3.
    counts = np.where(says_first.to_numpy()[:, None], [0.7, 0.3], [0.3, 0.7]) ** (1 / 1.7)
    found = term(effects(certain_model(2), counts, data, "dose"), "dose")
    assert found["low"][0] < 0.4 < found["high"][0] < found["low"][0] + 0.1
    blurred = effects(certain_model(2), counts, data, "dose", method="mean")
    assert term(blurred, "dose")["high"][0] < 0.1


def test_groups_drawn_by_writer_differ_at_the_stated_rate_only_with_cluster():
    rng = np.random.default_rng(0)
    writers = rng.integers(30, size=900)
    counts = draw_topics(rng.dirichlet(np.full(10, 0.5), 30)[writers], rng)

    def rate(**options):
        p_values = []
        for seed in range(40):
            groups = {"group": np.random.default_rng(seed).permutation(30)[writers] % 2}
            table = effects(certain_model(10), counts, groups, "group", **options)
            p_values += term(table, "group")["p_value"].tolist()
        return np.mean(np.array(p_values) < 0.05)

    assert rate() > 0.3 and 0.02 < rate(cluster=writers) < 0.07


def test_a_topic_with_next_to_no_documents_raises_no_false_alarms():
    rng = np.random.default_rng(0)
    counts = rng.dirichlet([2, 2, 2], 600) * [1, 1, 0.15]
    draws = [{"group": rng.integers(2, size=600)} for _ in range(60)]
    tables = [term(effects(CERTAIN, counts, data, "group"), "group") for data in draws]
    assert (pd.concat(tables)["p_value"] < 0.05).mean() < 0.09


@pytest.fixture(scope="module")
def reviews():
    texts, has_subject = make_reviews(160)
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"group": 1 * (rng.random(160) < 0.2 + 0.6 * has_subject[:, 0])})
    data["weight"] = rng.integers(1, 4, 160)
    data["rating"] = 4 - 2 * has_subject[:, 1] + rng.normal(0, 0.3, 160)
    data["date"] = pd.date_range("2024-01-01", periods=160)
    return texts, data


def edited(texts):
    model = editing.split_topic(text_model(split=None).fit(texts), 0, texts, 2)
    return editing.drop_topics(editing.merge_topics(model, [[1, 2]]), [2])


MODELS = {
    "whole": lambda texts: text_model(split=None).fit(texts),
    "sentences": lambda texts: text_model(NSTMTransformer).fit(texts),
    "passages": lambda texts: text_model(split="passages", passage_words=6).fit(texts),
    "edited": edited,
    "classifier": lambda texts: TopicClassifier.from_topics(
        text_model(split=None).fit(texts), texts, np.arange(160) % 2
    ),
    "nmf": lambda texts: make_pipeline(CountVectorizer(), NMF(4, random_state=0)).fit(texts),
    "search": lambda texts: GridSearchCV(
        make_pipeline(CountVectorizer(), LatentDirichletAllocation(4, random_state=0)), {}, cv=2
    ).fit(texts),
}


@pytest.fixture(scope="module", params=MODELS)
def model(request, reviews):
    return MODELS[request.param](reviews[0])


@pytest.mark.parametrize("method", ["auto", "mean", "mentions"])
def test_two_groups_differ_as_in_prevalence(model, reviews, method):
    texts, data = reviews
    options = {"method": method, "weights": data["weight"]}
    shares = prevalence(model, texts, data["group"], **options)
    first, second = shares["share"].to_numpy().reshape(2, -1)
    table = effects(model, texts, data, "group", **options)
    assert_allclose(term(table, "group")["estimate"], second - first, atol=1e-6)
    assert_allclose(term(table, "Intercept")["estimate"], first, atol=1e-6)
    assert set(table["share_of"]) == set(shares["share_of"])


def test_whole_weights_give_the_estimates_of_repeated_rows_at_any_scale(model, reviews):
    texts, data = reviews
    rows = np.arange(160).repeat(data["weight"])
    tables = {
        "share": lambda X, d, **options: prevalence(model, X, d["group"], **options),
        "estimate": lambda X, d, **options: effects(model, X, d, "group + rating", **options),
        "effect": lambda X, d, **options: drivers(model, X, d["rating"], **options),
        "change": lambda X, d, **options: trends(model, X, d["date"], **options),
    }
    for column, tabulate in tables.items():
        weighted = tabulate(texts, data, weights=data["weight"])
        repeated = tabulate([texts[row] for row in rows], data.iloc[rows])
        assert_allclose(weighted[column], repeated[column], atol=1e-5)
        scaled = tabulate(texts, data, weights=data["weight"] / 777)
        assert_allclose(scaled[[column, "low"]], weighted[[column, "low"]], atol=1e-5)


def test_weights_do_not_narrow_intervals(survey):
    counts, data = survey
    rows = np.arange(1500).repeat(data["weight"])
    for tabulate in (
        lambda X, d, **options: prevalence(CERTAIN, X, d["treated"], **options),
        lambda X, d, **options: effects(CERTAIN, X, d, "treated", **options),
    ):
        weighted, plain, repeated = (
            (table["high"] - table["low"]).mean()
            for table in (
                tabulate(counts, data, weights=data["weight"]),
                tabulate(counts, data),
                tabulate(counts[rows], data.iloc[rows]),
            )
        )
        assert 1.25 * plain > weighted > plain > 1.4 * repeated


def test_refits_widen_the_intervals_and_leave_the_estimates(reviews):
    texts, data = reviews
    model = MODELS["whole"](texts)
    for formula in ("group", "group + rating"):
        plain = effects(model, texts, data, formula)
        refitted = effects(model, texts, data, formula, n_refits=2)
        assert_allclose(refitted["estimate"], plain["estimate"])
        assert (refitted["low"] < plain["low"]).all() and (refitted["high"] > plain["high"]).all()
        assert set(refitted["interval"]) == {"sampling and refits"}


def test_rows_with_missing_values_are_counted_and_reported(survey):
    counts, data = survey
    gappy = data.astype({"weight": float})
    gappy.loc[:9, "age"] = np.nan
    gappy.loc[5:14, "party"] = " "
    gappy.loc[15, "weight"] = np.nan
    gappy.loc[16, "weight"] = 0
    gappy.loc[0, "party"] = "only here"
    with pytest.warns(match="16 of 1,500 .* 10 in 'age', 10 in 'party', 1 in weights 'weight'"):
        table = effects(CERTAIN, counts, gappy, "age + party", weights="weight")
    assert (table["missing"][0], table["texts"][0]) == (16, 1483)
    rest = effects(CERTAIN, counts[17:], data[17:], "age + party", weights="weight")
    assert_allclose(table[["estimate", "low"]], rest[["estimate", "low"]], atol=1e-6)


def test_columns_of_any_type_and_name(survey):
    counts, data = survey
    expected = term(effects(CERTAIN, counts, data, "treated"), "treated")["estimate"]
    is_treated = data["treated"] == 1
    for column in (
        is_treated,
        is_treated.astype("boolean"),
        data["treated"].astype("Int64"),
        data["treated"].astype(object),
        is_treated.map({False: "no", True: "yes"}),
        is_treated.map({False: "10", True: "20"}),
        is_treated.map({False: "3/5", True: "4/5"}).mask(is_treated & (data["age"] > 50), "4.0"),
        pd.Categorical(is_treated.map({False: "z", True: "a"}), categories=["unused", "z", "a"]),
        pd.Timestamp("2020-01-01") + data["treated"] * pd.Timedelta(days=365.2425),
    ):
        for formula in ("got it?", "`got it?`", "~ 1 + `got it?`"):
            table = effects(CERTAIN, counts, {"got it?": column}, formula)
            assert_allclose(table["estimate"][1::2], expected, atol=1e-6)
    whole = effects(CERTAIN, counts, data, "1")["estimate"]
    assert_allclose(whole, prevalence(CERTAIN, counts)["share"])
    table = effects(CERTAIN, counts, data, "C(party, Treatment('right')) + C(treated)")
    assert table["term"][1].endswith("[T.left]") and table["term"][3] == "C(treated)[T.1]"


def test_names_and_cells_are_never_run(survey, tmp_path):
    counts, data = survey
    trace = tmp_path / "ran"
    code = f"open('{trace}', 'w')"
    table = effects(CERTAIN, counts, {code: data["party"].replace("left", code)}, code)
    assert len(table) == 9
    for formula in (f"age + {code}", f"age + `{code}`", f"bs(`{code}`, df=3)"):
        assert len(effects(CERTAIN, counts, data.assign(**{code: data["weight"]}), formula))
    for formula in (
        code,
        f"age + I({code})",
        f"{{{code}}}",
        f"age.to_csv('{trace}')",
        f"np.save('{trace}', age)",
        f"""bs(age, df="+{code}")""",
        "I([x for x in age])",
    ):
        with pytest.raises(ValueError, match="is not run as code"):
            effects(CERTAIN, counts, data, formula)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "changes, formula, options, message",
    [
        ({}, "agee", {}, "uses 'agee', but data has no columns of that name. Choose from 'age'"),
        ({}, "log(agee)", {}, "uses 'agee'"),
        ({}, "age +", {}, "cannot be read"),
        ({}, "age group", {}, "backticks"),
        ({}, "party ~ age", {}, "only its right-hand side"),
        ({}, "0", {}, "0 terms"),
        ({}, None, {}, "formula must be a text"),
        ({}, "bs(party, df=4)", {}, "does not suit the data"),
        ({}, "log(treated)", {}, r"'log\(treated\)' is infinite"),
        ({"x": 1}, "age + x", {}, "'x' is constant"),
        ({"x": np.nan}, "age + x", {}, "Every text has a missing value: 1,500 in 'x'"),
        ({"x": lambda d: 12 * d["age"]}, "age + treated + x", {}, "terms 'age', 'x' are collinear"),
        ({"x": lambda d: d.index.astype(str)}, "x", {}, "'x' has 1,500 categories"),
        ({}, "C(age)", {}, "'age' has 1,500 categories"),
        ({}, "C(writer) * C(weight) * party", {}, "720 terms"),
        ({"x": lambda d: d["weight"] - 2}, "age", {"weights": "x"}, "weights 'x' are negative"),
        ({"x": 0}, "age", {"weights": "x"}, "weights 'x' are all 0"),
        ({"x": np.inf}, "age", {"weights": "x"}, "'inf' in weights 'x', at position 0"),
        ({}, "age", {"weights": "party"}, "in weights 'party', at position .* not a number"),
        ({}, "age", {"weights": "w"}, "weights is 'w', but data has only"),
        ({}, "age", {"weights": [1, 2]}, "weights has 2 values but there are 1500"),
        ({}, "age", {"cluster": "party"}, "cluster 'party' gives too few clusters: 3"),
        ({"x": lambda d: d["writer"] == 0}, "x", {"cluster": "writer"}, "too few clusters for 'x'"),
        ({}, "age", {"confidence": 95}, "confidence must be"),
    ],
)
def test_bad_input_is_named(survey, changes, formula, options, message):
    counts, data = survey
    with pytest.raises(ValueError, match=message):
        effects(CERTAIN, counts, data.assign(**changes), formula, **options)


def test_rows_must_be_the_texts(reviews):
    texts, data = reviews
    model = MODELS["nmf"](texts)
    with pytest.raises(ValueError, match="data has 159 values but there are 160"):
        effects(model, texts, data[1:], "group")
    with pytest.raises(ValueError, match="columns of data differ in length"):
        effects(model, texts, {"a": [1], "b": [1, 2]}, "a")

    texts = pd.Series(texts)
    shuffled = data.sample(frac=1, random_state=0)
    for call, name in (
        (lambda: effects(model, texts, shuffled, "group"), "data"),
        (lambda: drivers(model, texts, shuffled["rating"]), "outcome 'rating'"),
        (lambda: trends(model, texts, shuffled["date"]), "dates 'date'"),
        (lambda: prevalence(model, texts, weights=shuffled["weight"]), "weights 'weight'"),
    ):
        with pytest.raises(ValueError, match=f"The index of {name} is not that of X"):
            call()
    aligned = effects(model, texts[shuffled.index], shuffled, "group")
    assert_allclose(
        aligned["estimate"], effects(model, texts, data, "group")["estimate"], atol=1e-4
    )
