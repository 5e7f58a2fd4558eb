"""Check `effects`, `drivers`, `trends` and checked rows where the right answer is known.

Rates are means over the seeds, and rows are printed as they finish.
"""

import time
import tracemalloc
import warnings

import numpy as np
import pandas as pd
from common import held_file, main, read_lines, show
from held_out import FEEDBACK, OURS, texts
from scipy.optimize import linear_sum_assignment
from several_subjects import ASPECTS, joined, text_model
from share_intervals import N_TOPICS, runs
from statsmodels.api import OLS, add_constant

from sktopics import S2WTMTransformer
from sktopics._analysis.corpus import read_corpus
from sktopics.datasets import make_topics
from sktopics.inspection import drivers, effects, prevalence, trends

N_DRAWS = 50

# The column in which a lounge's reviewer rates each aspect, and the words that name the aspect.
RATED_ASPECTS = {
    "comfort_rating": ASPECTS["seats"] + "|" + ASPECTS["crowding"],
    "catering_rating": r"food|buffet|snack|sandwich|soup",
    "bar_beverages_rating": ASPECTS["alcohol"],
    "washrooms_rating": ASPECTS["washrooms"],
    "wifi_connectivity_rating": ASPECTS["wifi"],
    "staff_service_rating": ASPECTS["staff"] + "|service",
}


def each_model(args):
    return [(name, seed) for name in OURS if args.only in name for seed in range(args.seeds)]


def fitted(name, n_topics, seed, documents, split=None):
    """What a new model makes of its documents. The tables take that in place of texts."""
    return read_corpus(text_model(name, n_topics, seed, split).fit(documents), documents)


def show_means(rows, *keys):
    show(pd.DataFrame(rows).groupby(list(keys), sort=False).mean().reset_index())


def gadarian(args):
    """The largest effect of a survey experiment's treatment, with three topics."""
    data = pd.read_csv(held_file("politics/gadarian.csv"))
    rows = []
    for name, seed in each_model(args):
        table = effects(None, fitted(name, 3, seed, data["text"]), data, "treatment + pid_rep")
        largest = table.query("term == 'treatment'").nlargest(1, "estimate")
        rows.append(
            largest.assign(model=name, seed=seed, p=largest["p_value"].map("{:.0e}".format))
        )
    show(pd.concat(rows), ["model", "seed", "name", "estimate", "low", "high", "p"])


def rejected(corpus, data, formula, **options):
    """The share of the tests of `group` that reject at 5%, and whether any does when corrected."""
    table = effects(None, corpus, data, formula, **options).query("term == 'group'")
    return {"tests": (table["p_value"] < 0.05).mean(), "any": (table["q_value"] < 0.05).any()}


def rejected_by_statsmodels(corpus, groups, clusters):
    """The same for a regression of each topic's proportion, with statsmodels' own errors."""
    options = {} if clusters is None else {"cov_type": "cluster", "cov_kwds": {"groups": clusters}}
    design = add_constant(groups.astype(float))
    p_values = [OLS(column, design).fit(**options).pvalues[1] for column in corpus.proportions.T]
    return {"tests": np.mean(np.array(p_values) < 0.05)}


def false_alarms(args):
    """How often topics seem to differ between groups, or dates, that were drawn at random."""
    speeches = pd.read_csv(held_file("politics/state_of_the_union.csv.gz"))
    writers = pd.factorize(speeches["president"])[0]
    reviews = pd.read_csv(held_file("feedback/lounges.csv.gz"))
    airlines = pd.factorize(reviews["airline_name"])[0]
    requests = read_lines("feedback/banking77")["text"].sample(3000, random_state=0)
    rows = []
    for name, seed in each_model(args):
        rng = np.random.default_rng(seed)
        passages = fitted(name, 20, seed, speeches["text"], "passages")
        sentences = fitted(name, 20, seed, reviews["content"], "sentences")
        whole = fitted(name, 20, seed, reviews["content"])
        short = fitted(name, 77, seed, requests)
        sources = passages.sources
        for _ in range(N_DRAWS):
            by_speech = speeches.assign(group=rng.permutation(len(speeches)) % 2)
            by_writer = speeches.assign(group=rng.permutation(writers.max() + 1)[writers] % 2)
            by_review = reviews.assign(group=rng.integers(2, size=len(reviews)))
            by_airline = reviews.assign(group=rng.integers(2, size=len(reviews))[airlines])
            few = {"group": rng.permutation(len(requests)) < 50}
            halves = {"group": rng.integers(2, size=len(requests))}
            weights = rng.lognormal(size=len(reviews))
            rates = {
                "speeches": rejected(passages, by_speech, "group"),
                "speeches, given year": rejected(passages, by_speech, "group + bs(year, df=4)"),
                "13 writers": rejected(passages, by_writer, "group", cluster="president"),
                "reviews, whole": rejected(whole, by_review, "group"),
                "reviews, by sentence": rejected(sentences, by_review, "group"),
                "reviews, weighted": rejected(sentences, by_review, "group", weights=weights),
                "airlines": rejected(sentences, by_airline, "group", cluster="airline_name"),
                "requests, halves": rejected(short, halves, "group"),
                "requests, 50 of 3,000": rejected(short, few, "group"),
                "statsmodels, passages as rows": rejected_by_statsmodels(
                    passages, by_speech["group"].to_numpy()[sources], None
                ),
                "statsmodels, 13 writers": rejected_by_statsmodels(
                    passages, by_writer["group"].to_numpy()[sources], writers[sources]
                ),
            }
            shuffled = reviews.sample(frac=1, random_state=rng).reset_index(drop=True)
            over_time = trends(None, sentences, shuffled["date"])
            for label, table in (
                ("drivers", drivers(None, sentences, shuffled["overall_rating"].fillna(3))),
                ("trends", over_time),
            ):
                is_clear = table["q_value"] < 0.05
                rates[label] = {"tests": (table["p_value"] < 0.05).mean(), "any": is_clear.any()}
            rates["jumps"] = {"tests": (over_time["jump_low"] > 0).mean()}
            rates["jumps"]["any"] = over_time["jumped"].any()
            for label, rate in rates.items():
                rows.append({"case": label, "model": name} | {k: float(v) for k, v in rate.items()})
    show_means(rows, "case", "model")


def coverage(args):
    """How often the interval of a planted effect holds it, beside a covariate that confounds it."""
    rows = []
    for row, model, corpus, rng in runs(args):
        if row["model"] == "NMF":
            continue
        model.fit(corpus.counts[:4000])
        X, labels = corpus.counts[4000:], corpus.target[4000:]
        _, order = linear_sum_assignment(model.transform(X).T @ np.eye(N_TOPICS)[labels], True)
        members = [np.flatnonzero(labels == label) for label in order]
        for size in (200, 2000):
            for _ in range(N_DRAWS):
                # Each term moves shares from some topics to others, by up to 6 points.
                moves = np.linspace(-0.06, 0.06, N_TOPICS)
                true = np.array([rng.permutation(moves), rng.permutation(moves)])
                age = rng.random(size)
                data = pd.DataFrame({"group": 1 * (rng.random(size) < age), "age": age})
                topics = rng.multinomial(1, 1 / N_TOPICS + data.to_numpy() @ true).argmax(axis=1)
                chosen = [rng.choice(members[topic]) for topic in topics]
                table = effects(model, X[chosen], data, "group + age").query("term == 'group'")
                holds = (table["low"] <= true[0]) & (true[0] <= table["high"])
                slope = np.polyfit(true[0], table["estimate"], 1)[0]
                rows.append(row | {f"holds {size}": holds.mean(), f"slope {size}": slope})
    show_means(rows, "corpus", "model")


def rating(args):
    """The drivers of a rating that is 2 lower where a text has one label, for each in turn."""
    rows = []
    for corpus in args.corpora or [*FEEDBACK, "banking77:10", "clinc150:10", "tagmynews_part"]:
        source, _, n_kept = corpus.partition(":")  # After a colon: keep only so many labels.
        for name, seed in each_model(args):
            part, _ = joined(source, seed, n_labels=int(n_kept) if n_kept else None)
            rng = np.random.default_rng(seed)
            n_labels = part.labels.shape[1]
            for split in ("sentences", None):
                modelled = fitted(name, n_labels, seed, part.texts, split)
                overlaps = modelled.mentions.T.astype(int) @ part.labels
                sizes = modelled.mentions.sum(axis=0)[:, None] + part.labels.sum(axis=0)
                f1 = 2 * overlaps / sizes
                for label in range(n_labels):
                    outcome = 4 - 2 * part.labels[:, label] + rng.normal(0, 0.5, len(part.texts))
                    found = drivers(None, modelled, outcome)["effect"]
                    topic = f1[:, label].argmax()
                    row = {
                        "corpus": corpus,
                        "split": str(split),
                        "model": name,
                        "effect": found[topic],
                        "under -1.2": found[topic] < -1.2,
                        "others within 0.5": (found.drop(topic).dropna().abs() < 0.5).mean(),
                        "both": found[topic] < -1.2 and found.drop(topic).abs().max() < 0.5,
                    }
                    if f1[topic, label] >= 0.8:
                        row["effect, if F1 is 0.8"] = row["effect"]
                        row["both, if F1 is 0.8"] = float(row["both"])
                    rows.append(row)
        show_means([row for row in rows if row["corpus"] == corpus], "corpus", "split", "model")


def lounges(args):
    """Whether an aspect's effect has the sign of how its mentioners rate it, against the others."""
    reviews = pd.read_csv(held_file("feedback/lounges.csv.gz"))
    rows = []
    for name, seed in each_model(args):
        corpus = fitted(name, "auto", seed, reviews["content"], "sentences")
        with warnings.catch_warnings(action="ignore"):  # Five reviews have no overall rating.
            table = drivers(None, corpus, reviews["overall_rating"])
        for column, words in RATED_ASPECTS.items():
            for topic in table[table["name"].str.contains(words)].itertuples():
                is_mentioned = corpus.mentions[:, topic.topic]
                gap = reviews[column][is_mentioned].mean() - reviews[column][~is_mentioned].mean()
                row = {"model": name, "seed": seed, "aspect": column, "topic": topic.name}
                row |= {"effect": topic.effect, "clear": topic.q_value < 0.05, "own rating": gap}
                rows.append(row | {"agrees": gap * topic.effect > 0})
    table = pd.DataFrame(rows)
    show(table[table["seed"] == 0])
    show(table.groupby(["model", "clear"])["agrees"].agg(["sum", "size"]).reset_index())


def checked(args):
    """How often intervals hold the labels' share of 1,000 test texts, of which 150 are checked."""
    rows = []
    for corpus in args.corpora or [*FEEDBACK, "tagmynews_part", "20news"]:
        train, test, _ = texts(corpus)
        n_labels = train["label"].nunique()
        for name, seed in each_model(args):
            rng = np.random.default_rng(seed)
            model = text_model(name, n_labels, seed).fit(train["text"])
            overlaps = pd.crosstab(train["label"], model.transform(train["text"]).argmax(axis=1))
            overlaps = overlaps.reindex(columns=range(n_labels), fill_value=0)
            topic_of_label = dict(
                zip(overlaps.index, linear_sum_assignment(overlaps, True)[1], strict=True)
            )
            for _ in range(N_DRAWS // 5):
                batch = test.sample(1000, random_state=rng)
                modelled = read_corpus(model, batch["text"].tolist())
                truth = batch["label"].map(topic_of_label).to_numpy()
                cases = {
                    "none checked": (truth, 0),
                    "checked": (truth, 150),
                    "checked, topics shuffled": (rng.permutation(n_labels)[truth], 150),
                }
                for case, (answers, n_checked) in cases.items():
                    read = {row: answers[row] for row in rng.permutation(1000)[:n_checked]}
                    table = prevalence(None, modelled, checked=read or None)
                    true = np.bincount(answers, minlength=n_labels) / 1000
                    holds = (table["low"] <= true) & (true <= table["high"])
                    width = (table["high"] - table["low"]).mean()
                    row = {"corpus": corpus, "case": case, "model": name}
                    rows.append(row | {"holds": holds.mean(), "width": width})
    show_means(rows, "corpus", "case", "model")


def scale(args):
    """Time and further memory for a million documents that a model of 100 topics has read."""
    size = 1_000_000
    planted = make_topics(size, 5000, 100, document_length=20, random_state=0)
    model = S2WTMTransformer(100, random_state=0).fit(planted.counts[:50_000])
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "party": rng.choice(["a", "b"], size),
            "year": rng.uniform(2000, 2020, size),
            "writer": rng.integers(size // 10, size=size),
            "rating": rng.integers(1, 6, size),
            "date": pd.Timestamp("2024") + pd.to_timedelta(rng.integers(730, size=size), "D"),
        }
    )
    corpus = read_corpus(model, planted.counts)
    print(f"The proportions take {corpus.proportions.nbytes / 2**20:.0f} MiB.")
    calls = {
        "effects, two groups": lambda: effects(None, corpus, data, "party"),
        "effects, a spline and clusters": lambda: effects(
            None, corpus, data, "party + bs(year, df=4)", cluster="writer"
        ),
        "drivers": lambda: drivers(None, corpus, data["rating"]),
        "trends": lambda: trends(None, corpus, data["date"]),
    }
    for label, call in calls.items():
        start = time.perf_counter()
        call()
        seconds = time.perf_counter() - start
        tracemalloc.start()
        call()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print(f"{label}: {seconds:.1f} s, {peak / 2**20:.0f} MiB", flush=True)


if __name__ == "__main__":
    main(__doc__, gadarian, false_alarms, coverage, rating, lounges, checked, scale, seeds=3)
