"""The report object, and its rendering."""

import html
import os
from collections.abc import Mapping
from typing import Any

import jinja2

from sktopics._analysis.arguments import one_each, told_apart
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.refitted import with_refits
from sktopics._analysis.shares import check_method
from sktopics._base.checks import WHOLE
from sktopics._base.files import atomic_path
from sktopics.inspection._documents import document_ids
from sktopics.report._examples import example_documents, unplaced_documents
from sktopics.report._left_out import describe_boilerplate
from sktopics.report._masks import Masks
from sktopics.report._summary import (
    describe_groups,
    describe_periods,
    describe_quality,
    describe_settings,
    describe_topics,
)
from sktopics.report._themes import describe_themes
from sktopics.report._words import other_spellings


class TopicReport:
    """An HTML page that explains a fitted topic model to someone who has never seen it.

    The page holds its own styles, scripts and data, and makes no request. In a notebook it shows
    as the cell's output. Its size follows the number of topics, not the number of documents.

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
        Each document's date, for shares over time.
    n_documents : int, default=6
        The number of documents quoted for each topic, and of those that fit none. With 0 the page
        quotes no document.
    n_refits, y, cluster
        For intervals that cover refits, or count a text's passages once, as in
        :func:`sktopics.inspection.prevalence`.
    settings : mapping, default=None
        Further facts to list beside the model's parameters, such as the data's source.
    note : str, default=None
        Something that every reader should know, shown below the heading.
    mask : bool, default=True
        Whether to show dots for e-mail addresses, telephone numbers and long account numbers in
        quoted text, ids, groups, topics' words and settings. `title`, `note` and `names` stay as
        you wrote them. People's names and postal addresses are not recognised.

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
        method: str = "adjusted",
        n_documents: int = 6,
        n_refits: int = 0,
        y: Any = None,
        settings: Mapping[str, Any] | None = None,
        vocabulary: Any = None,
        note: str | None = None,
        mask: bool = True,
        cluster: Any = None,
    ) -> None:
        WHOLE.check(n_documents, "n_documents")
        check_method(method)
        corpus = read_corpus(model, X, vocabulary)
        size = len(corpus.lengths)
        texts = corpus.texts if texts is None else one_each(texts, size, "texts", "documents")
        ids = document_ids(X, ids, size)
        corpus = with_refits(corpus.clustered_by(cluster), n_refits, y)
        masks = Masks(corpus, texts, mask)
        topics = describe_topics(corpus, names, stability, method, masks)
        examples = example_documents(corpus, texts, ids, n_documents, masks)
        for topic, documents in zip(topics, examples, strict=True):
            topic["examples"] = documents
        unplaced = unplaced_documents(corpus, texts, ids, n_documents, masks)
        quoted = [example for documents in (*examples, unplaced) for example in documents]
        shown_ids = told_apart(masks.labels(example["id"] for example in quoted), 80)
        for example, short in zip(quoted, shown_ids, strict=True):
            example["id"] = short
        self._context: dict[str, Any] = {
            "title": title,
            "note": note,
            "mask": mask,
            "boilerplate": describe_boilerplate(corpus.parts, texts, n_documents > 0, masks),
            "topics": topics,
            "themes": describe_themes(corpus.parts, corpus.shares(method), masks),
            "spellings": other_spellings(corpus.parts.vectorizer, texts or [], topics),
            "method": method,
            "n_refits": len(corpus.refits),
            "unplaced": unplaced,
            "quality": describe_quality(corpus, topics),
            "groups": None if groups is None else describe_groups(corpus, groups, method, masks),
            "periods": None if dates is None else describe_periods(corpus, dates, method),
            "settings": describe_settings(corpus.parts, settings, masks),
        }

    def html(self) -> str:
        """Return the whole page."""
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("sktopics.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
        page = environment.get_template("report.html").render(self._context)
        return page.encode("utf-8", "replace").decode("utf-8")  # Lone surrogates cannot be saved.

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """Write the page to `path`, whole or not at all."""
        with atomic_path(path) as scratch:
            scratch.write_text(self.html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Topic report" sandbox="allow-scripts" '
            f'style="width:100%;height:820px;border:0" srcdoc="{html.escape(self.html())}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        return f"<TopicReport of {len(self._context['topics'])} topics: call write_html(path)>"
