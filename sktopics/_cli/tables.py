"""The tables that the commands write about a user's documents."""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.documents import tabulate_pieces
from sktopics._analysis.names import label_rows
from sktopics._cli.labels import classifier_in, classifier_input
from sktopics._cli.output import EXCERPT_LENGTH
from sktopics._estimators.parts import topic_words
from sktopics.datasets import Documents
from sktopics.inspection import document_table

_WORDS_BESIDE_A_DOCUMENT = 3  # of its topic


def tabulate_rows(
    model: Any, corpus: ModelledCorpus, documents: Documents, labels: np.ndarray | None = None
) -> pd.DataFrame:
    """Return the table of documents.csv, which has a row for each row of the user's file."""
    by_text = corpus.by_text()
    placed = document_table(model, by_text).reset_index(drop=True)
    headings = dict(enumerate(topic_words(corpus.parts, _WORDS_BESIDE_A_DOCUMENT)))

    table = pd.DataFrame({"id": documents.ids})
    if documents.groups is not None:
        table["group"] = documents.groups
    if documents.dates is not None:
        table["date"] = documents.dates
    table = table.join(placed[["topic", "proportion"]])
    table["words"] = placed["topic"].map(headings)
    table["n_words"] = by_text.lengths.astype(int)
    table["excerpt"] = [" ".join(text[:EXCERPT_LENGTH].split()) for text in documents.texts]
    proportions = pd.DataFrame(by_text.proportions).add_prefix("topic_")
    table = table.join([proportions, placed[["name", "fit"]]])
    if labels is not None:
        table = table.assign(label=labels)
    classifier = classifier_in(model)
    if classifier is not None:
        table = table.join(classifier.prediction_table(classifier_input(corpus, documents.texts)))
    names = label_rows(corpus.parts, None, np.arange(corpus.parts.n_topics))
    mentioned = [np.flatnonzero(row) for row in corpus.mentions]
    table["subjects"] = ["; ".join(names[topics]) for topics in mentioned]
    table["subject_numbers"] = ["; ".join(map(str, topics)) for topics in mentioned]
    return table


def tabulate_sentences(corpus: ModelledCorpus, documents: Documents) -> pd.DataFrame:
    """Return the table of sentences.csv, which leaves out the empty piece of an empty text."""
    table = tabulate_pieces(corpus, list(documents.ids), None)
    return table[table["text"] != ""].rename(columns={"document": "id", "text": "sentence"})
