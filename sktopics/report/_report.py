"""The report object, which gathers the page's data and renders it with `templates/report.html`."""

import html
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from sktopics._analysis.abbreviations import abbreviate, shorten
from sktopics._analysis.arguments import as_list
from sktopics._analysis.changes import Comparison
from sktopics._analysis.corpus import ModelledCorpus, read_corpus
from sktopics._analysis.documents import text_ids
from sktopics._analysis.drivers import tabulate_drivers
from sktopics._analysis.intervals import SHOWN_CONFIDENCE
from sktopics._analysis.new_subjects import find_new_subjects
from sktopics._analysis.refitted import with_refits
from sktopics._analysis.shares import METHOD
from sktopics._analysis.snapshots import take_snapshot
from sktopics._analysis.trends import tabulate_trends
from sktopics._analysis.variables import TooLittleDataError, check_same_index, read_outcome
from sktopics._base.checks import WHOLE
from sktopics._base.files import atomic_path
from sktopics._estimators.wrappers import split_model
from sktopics.report._answers import describe_drivers, describe_trends
from sktopics.report._changes import describe_changes, describe_news
from sktopics.report._edits import describe_edits
from sktopics.report._examples import ExampleChooser
from sktopics.report._left_out import describe_boilerplate, describe_left_out_words
from sktopics.report._library import ID_LENGTH, MAX_TEXTS, Facts, describe_library
from sktopics.report._masks import Masks
from sktopics.report._methods import write_methods
from sktopics.report._sentences import describe_pairs
from sktopics.report._settings import describe_settings
from sktopics.report._shares import describe_groups, describe_periods, read_page_dates
from sktopics.report._summary import write_summary
from sktopics.report._themes import describe_themes
from sktopics.report._topics import describe_quality, describe_topics
from sktopics.report._words import find_other_spellings

# The characters of the name of an encoder, or of the outcome, which may be a survey's question.
_NAME_LENGTH = 120


class TopicReport:
    """An HTML page that explains a fitted topic model to someone who has never seen it.

    The page holds its own styles, scripts and data, and makes no request. In a notebook it shows
    as the cell's output. It opens with a few plain sentences, and each figure leads to the
    documents behind it.

    For a model of sentences, the page gives the share of the texts that mention each topic, quotes
    sentences within their texts, and lists the topics that come up together. For a model of
    passages, it counts and quotes those. `ids`, `groups`, `dates`, `y`, `cluster`, `weights` and
    `outcome` always take one value for each text.

    Parameters
    ----------
    model, X, names, stability, method, vocabulary
        As in :func:`sktopics.inspection.topic_table`.
    title : str, default="Topic report"
        The page's heading.
    texts : sequence of str, default=None
        The texts to quote, if `X` is a matrix.
    ids : sequence, default=None
        The documents' ids. By default the index of a pandas `X`, or else the row numbers.
    groups : sequence, default=None
        Each document's group. The 30 largest groups are compared.
    dates : sequence of datetime, date, datetime64 or ISO 8601 text, default=None
        Each document's date, for shares over time and :func:`~sktopics.inspection.trends`.
    n_documents : int, default=6
        The number of typical documents quoted for each topic, and of those that fit none. With 0
        the page holds no document at all.
    max_texts : int, default=25_000
        The page holds up to so many documents whole, for its reader and its search, and up to ten
        million characters, or 400 for each of a larger number. Beyond that it holds a random
        sample, and says so. With 0 it holds only the typical ones.
    n_refits, y, cluster, weights
        For intervals that cover refits or clusters, and for weighted shares, as in
        :func:`sktopics.inspection.prevalence`.
    outcome : sequence, default=None
        Each text's rating or other number, for :func:`~sktopics.inspection.drivers`. The page calls
        it by its name, if it is a Series.
    before : sequence of str, or matrix, default=None
        Earlier documents, like `X`. The page then opens with their
        :func:`~sktopics.inspection.changes` and any :func:`~sktopics.inspection.new_subjects`, and
        `method` is as for the former.
    before_cluster, before_weights : sequence, default=None
        The same as `cluster` and `weights`, for those.
    how_to_add : callable, default=None
        Given the number of new subjects, it returns the code or the command that the page shows for
        adding them. By default that is a call of :func:`~sktopics.editing.add_topics`.
    settings : mapping, default=None
        Further facts to list beside the model's parameters, such as the data's source.
    note : str, default=None
        Something that every reader should know, shown below the heading.
    mask : bool, default=True
        Whether to show dots for e-mail addresses, telephone numbers and long account numbers in
        quoted text, ids, groups, topics' words and settings. `title`, `note` and `names` stay as
        you wrote them. People's names and postal addresses are not recognised.

    Attributes
    ----------
    summary : list of str
        The sentences with which the page opens.
    methods : str
        The paragraph on the data and the methods with which the page ends, and its references.
    tables : dict of str to DataFrame
        The tables of any "drivers", "trends", "changes" and "new subjects" that the page shows, and
        "no topic", a row like those of the changes for what fits none. There are no trends if the
        dates are all the same, or the texts too few.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat purrs"] * 3 + ["ship ship sails"]
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> report = TopicReport(model, texts, title="Cats and ships")
    >>> "<h1>Cats and ships</h1>" in report.html()
    True
    """

    def __init__(
        self,
        model: Any,
        X: Any,
        *,
        title: str = "Topic report",
        texts: Any = None,
        ids: Any = None,
        groups: Any = None,
        dates: Any = None,
        names: Any = None,
        stability: Any = None,
        method: str = "auto",
        n_documents: int = 6,
        n_refits: int = 0,
        y: Any = None,
        settings: Mapping[str, Any] | None = None,
        vocabulary: Any = None,
        note: str | None = None,
        mask: bool = True,
        cluster: Any = None,
        weights: Any = None,
        outcome: Any = None,
        max_texts: int = MAX_TEXTS,
        before: Any = None,
        before_cluster: Any = None,
        before_weights: Any = None,
        how_to_add: Callable[[int], str] | None = None,
    ) -> None:
        WHOLE.check(n_documents, "n_documents")
        WHOLE.check(max_texts, "max_texts")
        METHOD.check(method, "method")
        check_same_index(X=X, cluster=cluster, weights=weights, outcome=outcome)
        corpus = read_corpus(model, X, vocabulary)
        whole_texts = (
            corpus.given_texts if texts is None else as_list(texts, corpus.n_texts, "texts")
        )
        texts = whole_texts if corpus.pieces is None else corpus.texts
        method = corpus.choose_method(method) if before is None else corpus.choose_count(method)
        ids = text_ids(X, ids, corpus.n_texts)
        dates = read_page_dates(dates, corpus.n_texts)
        outcome_name = getattr(outcome, "name", None) or "the outcome"
        outcome = None if outcome is None else read_outcome(outcome, corpus.n_texts)
        corpus = with_refits(corpus.sampled_with(cluster, weights), n_refits, y)
        parts = corpus.parts
        masks = Masks(corpus, texts, is_on=mask)

        topics = describe_topics(corpus, names, stability, method, masks)
        chooser = ExampleChooser(corpus, texts, corpus.row_ids(ids), n_documents, masks)
        for topic, examples in zip(topics, chooser.choose_typical(), strict=True):
            topic["examples"] = examples
        unplaced = chooser.choose_unplaced()
        typical = [example for topic in topics for example in topic["examples"]]
        _mask_and_shorten_ids(typical + unplaced, masks)
        by_group = None if groups is None else describe_groups(corpus, groups, method, masks)
        by_period = None if dates is None else describe_periods(corpus, dates, method)

        self._context: dict[str, Any] = {
            "title": title,
            "notes": _gather_notes(corpus, note, method),
            "mask": mask,
            "left_out": describe_left_out_words(corpus, masks),
            "boilerplate": describe_boilerplate(parts, texts, masks, may_quote=n_documents > 0),
            "topics": topics,
            "themes": describe_themes(corpus, method, topics),
            "edits": describe_edits(parts, masks),
            "spellings": find_other_spellings(parts.vectorizer, texts or [], topics),
            "method": method,
            "n_refits": len(corpus.refits),
            "unplaced": unplaced,
            "quality": describe_quality(corpus, topics, method),
            "row": "sentence" if corpus.is_by_sentence else "document",
            "unit": "text" if method == "mentions" or corpus.is_by_sentence else "document",
            "pairs": describe_pairs(corpus) if method == "mentions" else None,
            "groups": by_group and by_group.shares,
            "periods": by_period and by_period.shares,
            "settings": describe_settings(parts, settings, masks),
            **dict.fromkeys(["drivers", "trends", "changes", "news", "library"]),
        }
        self.tables: dict[str, pd.DataFrame] = {}
        _, given_facts = self._context["settings"][0]
        facts = _facts_of_model(model, masks) | given_facts
        if outcome is not None:
            facts["outcome"] = shorten(masks.mask_text(str(outcome_name)), _NAME_LENGTH)
            self._add_drivers(corpus, outcome, facts["outcome"])
        if dates is not None:
            facts["span"] = self._context["periods"]["span"]
            self._add_trends(corpus, dates, method)
        new_subjects = None
        if before is not None:
            comparison = before  # The command line has made it, from the figures that it kept.
            if not isinstance(before, Comparison):
                earlier = read_corpus(model, before, vocabulary)
                earlier = earlier.sampled_with(before_cluster, before_weights)
                snapshot = take_snapshot(earlier, method, SHOWN_CONFIDENCE)
                comparison = Comparison.of(snapshot, corpus, SHOWN_CONFIDENCE)
            new_subjects = self._add_changes(comparison, how_to_add or _add_in_python, masks)
        if whole_texts is not None and n_documents and max_texts:
            known = Facts(by_group, by_period, dates, outcome, new_subjects)
            library = describe_library(corpus, method, whole_texts, ids, known, masks, max_texts)
            self._context["library"] = library

        paragraph, papers = write_methods(corpus, method, facts, self.tables, masks)
        self._context.update(methods=paragraph, papers=papers, summary=write_summary(self._context))
        self.summary = [point.as_text() for point in self._context["summary"]]
        self.methods = "\n\n".join([paragraph, *papers])

    def _add_drivers(self, corpus: ModelledCorpus, outcome: pd.Series, name: str) -> None:
        self.tables["drivers"] = tabulate_drivers(corpus, outcome, SHOWN_CONFIDENCE)
        self._context["drivers"] = describe_drivers(self.tables["drivers"], outcome, name)

    def _add_trends(self, corpus: ModelledCorpus, dates: pd.Series, method: str) -> None:
        with suppress(TooLittleDataError):  # The shares by period are still worth showing.
            self.tables["trends"] = tabulate_trends(corpus, dates, "auto", SHOWN_CONFIDENCE, method)
            self._context["trends"] = describe_trends(self.tables["trends"])

    def _add_changes(
        self, comparison: Comparison, how_to_add: Callable[[int], str], masks: Masks
    ) -> np.ndarray:
        """Add what changed and what is new, and return each row's new subject."""
        found = find_new_subjects(comparison.corpus)
        changes = comparison.tabulate_topics()
        no_topic = comparison.tabulate_no_topic()
        subjects = found.tabulate(comparison.corpus)
        self.tables |= {"changes": changes, "no topic": no_topic, "new subjects": subjects}
        self._context["changes"] = describe_changes(comparison, changes, masks)
        self._context["news"] = describe_news(comparison, no_topic, subjects, how_to_add, masks)
        return found.of_rows

    def html(self) -> str:
        """Return the whole page."""
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("sktopics.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.policies["json.dumps_kwargs"] = {
            "separators": (",", ":"),
            "allow_nan": False,
            "ensure_ascii": False,
        }
        page = environment.get_template("report.html").render(self._context)
        return page.encode("utf-8", "replace").decode("utf-8")  # Lone surrogates cannot be saved.

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Write the page to `path`, whole or not at all."""
        with atomic_path(path) as scratch:
            scratch.write_text(self.html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        """Return the page for a notebook, in a frame that keeps its styles and scripts apart."""
        return (
            '<iframe title="Topic report" sandbox="allow-scripts" '
            f'style="width:100%;height:820px;border:0" srcdoc="{html.escape(self.html())}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        return f"<TopicReport of {len(self._context['topics'])} topics: call write_html(path)>"


def _facts_of_model(model: Any, masks: Masks) -> dict[str, str]:
    """Return what only a model of texts knows of its fit: its passages' length and its encoder."""
    facts = {}
    splitter = split_model(model).splitter
    if splitter is not None and splitter.split == "passages":
        facts["passage words"] = str(splitter.passage_words)
    encoder = getattr(model, "encoder", None)
    if encoder is not None:
        name = encoder if isinstance(encoder, str) else type(encoder).__name__
        facts["encoder"] = shorten(masks.mask_text(name), _NAME_LENGTH)
    return facts


def _add_in_python(n_subjects: int) -> str:
    return f"sktopics.editing.add_topics(model, texts, {n_subjects})"


def _mask_and_shorten_ids(examples: list[dict[str, Any]], masks: Masks) -> None:
    """Replace each example's id by the text to show. Different ids stay different."""
    masked = masks.mask_labels(example["id"] for example in examples)
    for example, shown in zip(examples, abbreviate(masked, ID_LENGTH), strict=True):
        example["id"] = shown


def _gather_notes(corpus: ModelledCorpus, note: str | None, method: str) -> list[str]:
    """Return the paragraphs below the heading: the caller's note, and any on what counts."""
    notes = [note] if note else []
    if corpus.units(method).pieces is not None:
        notes.append(
            f'Each "document" here is a passage of one of {corpus.n_texts:,} text(s), so a '
            "long text weighs more than a short one. The intervals allow for the likeness of one "
            "text's passages, and a group or period with only one text has none."
        )
    if corpus.text_weights is not None:
        n_left_out = (corpus.by_text().weights == 0).sum()
        left_out = f" Texts with no weight are left out: {n_left_out:,}." if n_left_out else ""
        notes.append(f"Percentages are weighted, and numbers of texts are not.{left_out}")
    return notes
