"""Tables of what changed from one set of texts to another, and of what is new in them."""

from typing import Any

import pandas as pd

from sktopics._analysis.changes import Comparison
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.intervals import CONFIDENCE
from sktopics._analysis.new_subjects import find_new_subjects
from sktopics._analysis.shares import METHOD
from sktopics._analysis.snapshots import take_snapshot
from sktopics._analysis.variables import check_same_index


def changes(
    model: Any,
    before: Any,
    after: Any,
    *,
    cluster: Any = None,
    weights: Any = None,
    before_cluster: Any = None,
    before_weights: Any = None,
    confidence: float = 0.95,
    method: str = "auto",
) -> pd.DataFrame:
    """Compare each topic's share of some new texts with its share of earlier ones.

    The earlier texts may be those that the model was fitted on. For what fits no topic, see
    :func:`new_subjects`, and `before` in :class:`~sktopics.report.TopicReport`.

    Parameters
    ----------
    model : fitted estimator
        As in :func:`topic_table`.
    before, after : sequence of str, or matrix of shape (n_documents, n_words)
        The earlier and the new documents, as `model` takes them.
    cluster, weights : sequence, default=None
        A value for each new document, as in :func:`prevalence`.
    before_cluster, before_weights : sequence, default=None
        The same for the earlier ones. The two sets count as independent of each other.
    confidence : float, default=0.95
        The chance that all the topics' intervals hold at once. So if nothing has changed, only one
        comparison in twenty shows any topic as "up" or "down".
    method : {"auto", "main", "mentions"}, default="auto"
        What a share counts, as in :func:`prevalence`. "auto" is "mentions" for a model of
        sentences, and otherwise "main".

    Returns
    -------
    DataFrame
        A row for each `topic`: its share `before` and `after`, and the interval from `low` to
        `high` for their difference, `change`. `direction` is "up" or "down" if the interval leaves
        out 0, and otherwise "unclear". Then come the topic's `name`, the numbers `texts_before` and
        `texts_after`, and `share_of`, as in :func:`prevalence`.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> january = ["cat purrs"] * 60 + ["ship sails"] * 40
    >>> february = ["cat purrs"] * 30 + ["ship sails"] * 70
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(january)
    >>> changes(model, january, february).iloc[:, :7].round(2)
       topic  before  after   low  high  change direction
    0      0     0.6    0.3 -0.44 -0.14    -0.3      down
    1      1     0.4    0.7  0.14  0.44     0.3        up
    """
    CONFIDENCE.check(confidence, "confidence")
    METHOD.check(method, "method")
    check_same_index(before=before, before_cluster=before_cluster, before_weights=before_weights)
    check_same_index(after=after, cluster=cluster, weights=weights)
    earlier = read_corpus(model, before).sampled_with(before_cluster, before_weights)
    later = read_corpus(model, after).sampled_with(cluster, weights)
    earlier.report_missing({})
    later.report_missing({})
    snapshot = take_snapshot(earlier, earlier.choose_count(method), confidence)
    return Comparison.of(snapshot, later, confidence).tabulate_topics()


def new_subjects(model: Any, X: Any) -> pd.DataFrame:
    """List the subjects among the texts that fit no topic.

    A subject is five texts or more that share words which texts with a topic seldom use, and which
    were rarer in the fit. The model need not know those words. A new subject that is close to a
    topic mostly counts for that topic, and is not found here.
    :func:`sktopics.editing.add_topics` gives subjects topics of their own.

    Parameters
    ----------
    model : fitted estimator
        As in :func:`topic_table`, with its vectorizer.
    X : sequence of str
        The texts. For a model of sentences or passages, those are searched.

    Returns
    -------
    DataFrame
        Up to ten rows, the largest first: a subject's `words`, its number of `texts`, their `share`
        of all, and their `positions` in `X`.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer, TopicVectorizer
    >>> old = ["cat purrs", "cat naps", "ship sails", "ship sinks"] * 10
    >>> model = TopicVectorizer(S2WTMTransformer(2, random_state=0)).fit(old)
    >>> new_subjects(model, old + ["soup is cold", "salty soup"] * 5).iloc[:, :3]
                   words  texts  share
    0  soup, cold, salty     10    0.2
    """
    corpus = read_corpus(model, X)
    if corpus.texts is None:
        raise ValueError(
            "New subjects are found by words that the model may lack, so they need the texts "
            "themselves. Pass those, with a model that reads texts."
        )
    return find_new_subjects(corpus).tabulate(corpus)
