"""`sktopics demo`: both models in a scikit-learn pipeline, on text that is already installed."""

from argparse import Namespace
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics._cli.claims import claim_outputs
from sktopics._cli.formats import check_file_name
from sktopics._cli.output import print_topics, report_options, say
from sktopics.datasets import load_scipy_docs
from sktopics.inspection import topic_table
from sktopics.report import TopicReport
from sktopics.text import TextVectorizer

_N_TOPICS = 16

# The words that are printed for each topic.
_SHOWN_WORDS = 8

# The share of the docstrings that is held out, to measure the accuracy on.
_TEST_SHARE = 0.25


def run(options: Namespace) -> None:
    """Fit both models, print their topics and accuracy, and write any report of the first."""
    if options.report:
        check_file_name(options.report, [".html", ".htm"])
        claim_outputs([options.report], options)
    docs = load_scipy_docs()
    train, test, train_labels, test_labels = train_test_split(
        docs.data, docs.target, test_size=_TEST_SHARE, stratify=docs.target, random_state=0
    )
    commonest_label = np.bincount(train_labels).argmax()
    baseline_accuracy = np.mean(test_labels == commonest_label)
    print(f"{len(docs.data):,} docstrings of SciPy, from {len(docs.target_names)} subpackages.")
    print(f"Each model finds {_N_TOPICS} topics in {len(train):,} of them, without their labels.")
    print(f"A linear SVM on those topics then names the subpackage of the other {len(test):,}.")

    pipelines = []
    for model_class in (sktopics.S2WTMTransformer, sktopics.NSTMTransformer):
        print(f"\nTextVectorizer -> {model_class.__name__} -> LinearSVC", flush=True)
        model = model_class(_N_TOPICS, random_state=0, verbose=0 if options.quiet else 1)
        pipeline = make_pipeline(TextVectorizer(), model, LinearSVC(random_state=0))
        start = perf_counter()
        pipeline.fit(train, train_labels)
        seconds = perf_counter() - start
        print_topics(topic_table(pipeline, train, n_words=_SHOWN_WORDS))
        print(
            f"Held-out accuracy: {pipeline.score(test, test_labels):.2f} "
            f"(always the commonest label: {baseline_accuracy:.2f}). Fitted in {seconds:.1f} s."
        )
        pipelines.append(pipeline)

    if options.report:
        _write_report(pipelines[0], docs, options)
        say(options, f"\nOpen {options.report} in a browser.")
    else:
        say(options, "\nFor a report, add --report demo.html. For your own texts: sktopics fit -h")


def _write_report(pipeline: Pipeline, docs: Any, options: Namespace) -> None:
    """Write the report on all the docstrings, with their subpackages as the groups."""
    report = TopicReport(
        pipeline,
        docs.data,
        title="Topics in SciPy's docstrings",
        ids=docs.ids,
        groups=np.array(docs.target_names)[docs.target],
        settings={"source": "SciPy's docstrings, by the SciPy developers (BSD 3-clause)"},
        **report_options(options),
    )
    report.write_html(options.report)
