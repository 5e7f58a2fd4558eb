"""`sktopics demo`: both models in a scikit-learn pipeline, on text that is already installed."""

from argparse import Namespace
from time import perf_counter

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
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


def run(options: Namespace) -> None:
    """Run the command."""
    if options.report:
        check_file_name(options.report, [".html", ".htm"])
        claim_outputs([options.report], options)
    docs = load_scipy_docs()
    train, test, train_labels, test_labels = train_test_split(
        docs.data, docs.target, test_size=0.25, stratify=docs.target, random_state=0
    )
    guessing = np.mean(test_labels == np.bincount(train_labels).argmax())
    print(f"{len(docs.data):,} docstrings of SciPy, from {len(docs.target_names)} subpackages.")
    print(f"Each model finds {_N_TOPICS} topics in {len(train):,} of them, without their labels.")
    print(f"A linear SVM on those topics then names the subpackage of the other {len(test):,}.")
    pipelines = []
    for estimator in (sktopics.S2WTMTransformer, sktopics.NSTMTransformer):
        print(f"\nTextVectorizer -> {estimator.__name__} -> LinearSVC", flush=True)
        pipeline = make_pipeline(
            TextVectorizer(),
            estimator(_N_TOPICS, random_state=0, verbose=int(not options.quiet)),
            LinearSVC(random_state=0),
        )
        start = perf_counter()
        pipelines.append(pipeline.fit(train, train_labels))
        seconds = perf_counter() - start
        print_topics(topic_table(pipeline, train, n_words=8))
        print(
            f"Held-out accuracy: {pipeline.score(test, test_labels):.2f} "
            f"(always the commonest label: {guessing:.2f}). Fitted in {seconds:.1f} s."
        )
    if options.report:
        TopicReport(
            pipelines[0],
            docs.data,
            title="Topics in SciPy's docstrings",
            ids=docs.ids,
            groups=np.array(docs.target_names)[docs.target],
            settings={"source": "SciPy's docstrings, by the SciPy developers (BSD 3-clause)"},
            **report_options(options),
        ).write_html(options.report)
        say(options, f"\nOpen {options.report} in a browser.")
    else:
        say(options, "\nFor a report, add --report demo.html. For your own texts: sktopics fit -h")
