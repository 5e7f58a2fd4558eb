"""Show how each topic is worded in each group or period."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._analysis.arguments import choose_topics
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.groups import read_groups
from sktopics._analysis.names import add_name_column
from sktopics._base.checks import COUNT, SHARE
from sktopics._counts.matrix import membership_matrix
from sktopics._counts.redundancy import discounts_in_group
from sktopics._estimators.parts import ModelParts

# Taken from the number of a group's documents that use a word, so that a word of a single
# document comes last.
_SINGLE_USE_DISCOUNT = 0.9
# The power, at `contrast=1`, of the ratio between a word's use in the group and elsewhere.
_MAX_LIFT_POWER = 3
# So many average documents of the topic are added to the other groups', which may be few or none.
_PRIOR_DOCUMENTS = 10
# Added to the shares in a ratio. Otherwise a word that is absent elsewhere, such as one writer's
# name, would set a group apart best, however rare it is.
_SHARE_SMOOTHING = 0.06
# So many of a group's best words are searched for those of a signature.
_N_SIGNATURE_CANDIDATES = 100
# A signature is found by its words' correlations, which mean little in fewer documents.
_MIN_DOCUMENTS_FOR_SIGNATURES = 10


def words_by_group(
    model: Any,
    X: Any,
    by: Any,
    *,
    freq: str = "auto",
    n_words: int = 10,
    contrast: float = 0.5,
    topics: Any = None,
    vocabulary: Any = None,
) -> pd.DataFrame:
    """List each topic's words in each group or period, with how their use differs elsewhere.

    A word ranks high if many of the topic's documents in the group use it, if other topics'
    documents seldom do, and if the topic's documents in the other groups use it less. For a model
    of passages, each of those is a document. For one of sentences, a topic's documents are the
    texts that mention it, each with only the sentences that do.

    Parameters
    ----------
    model, X, vocabulary
        As in :func:`topic_table`.
    by, freq
        As in :func:`prevalence`.
    n_words : int, default=10
        The most words for each topic and group.
    contrast : float, default=0.5
        At 0 each group gets the topic's main words there, which may be the same everywhere. At 1
        the words that set the group apart come first.
    topics : int or sequence of int, default=None
        The topics to list. By default all.

    Returns
    -------
    DataFrame
        One row for each topic, group and word, best first: `topic`, `group`, `word`, the `share`
        of the topic's documents in the group that use the word, that share `elsewhere`, and the
        number of `documents` that the topic leads in the group. Where it leads none, there are
        no rows. Words from a handful of documents mean little.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat purrs", "ship ship sails", "cat cat naps", "ship ship steams"] * 10
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> words_by_group(model, texts, [1800, 1800, 1900, 1900] * 10, n_words=1, topics=1)
       topic  group    word  share  elsewhere  documents
    0      1   1800   sails    1.0        0.0         10
    1      1   1900  steams    1.0        0.0         10
    """
    COUNT.check(n_words, "n_words")
    SHARE.check(contrast, "contrast")
    corpus = read_corpus(model, X, vocabulary)
    words = corpus.parts.words
    groups = corpus.for_each_row(read_groups(by, corpus.n_texts, freq))
    is_used = corpus.illustrating & groups.notna().to_numpy()
    if not is_used.any():
        raise ValueError("`by` is missing for every document that has a topic.")
    codes, labels = pd.factorize(groups[is_used], sort=True)
    counts = corpus.tidy_counts[is_used]
    main_topics = corpus.nearest_topics[is_used]
    if corpus.is_by_sentence:
        assert corpus.sources is not None
        keys = corpus.sources[is_used] * corpus.parts.n_topics + main_topics
        _, first_rows, mentions = np.unique(keys, return_index=True, return_inverse=True)
        counts = membership_matrix(mentions) @ counts
        main_topics = main_topics[first_rows]
        codes = codes[first_rows]

    is_present = (counts > 0).astype(float)
    idf = np.log((len(codes) + 1) / np.maximum(is_present.sum(axis=0), 1))
    # For each word, the share of a topic's documents that use it, summed over the topics.
    summed_shares = (1 / np.bincount(main_topics)[main_topics]) @ is_present

    hidden = corpus.parts.heading_rules.find_hidden(corpus.parts.topic_word())

    tables = []
    for topic in choose_topics(topics, corpus.parts.n_topics):
        rows = np.flatnonzero(main_topics == topic)
        uses = _count_uses(is_present, rows, codes, len(labels))
        scores = _score_uses(uses, idf, summed_shares, contrast)
        scores = _discount_signatures(scores, uses, counts[rows], codes[rows])
        chosen = _choose_uses(uses, scores, corpus.parts, hidden[topic], n_words)
        tables.append(_tabulate_uses(uses, topic, words).iloc[chosen])
    result = pd.concat(tables, ignore_index=True)
    result["group"] = labels[result["group"].to_numpy()]
    return add_name_column(result, corpus.parts)


@dataclass(frozen=True, eq=False)
class _Uses:
    """How many of one topic's documents use each word in each group.

    Every array has one entry for each pair of a group and a word that occurs in it.
    """

    group: np.ndarray  # the group's number
    column: np.ndarray  # the word's column
    in_group: np.ndarray  # the topic's documents in the group that use the word
    in_topic: np.ndarray  # the topic's documents in any group that use the word
    group_size: np.ndarray  # the topic's documents in the group
    topic_size: int  # the topic's documents in any group

    @property
    def in_other_groups(self) -> np.ndarray:
        """The topic's documents in the other groups that use the word."""
        return self.in_topic - self.in_group

    @property
    def other_groups_size(self) -> np.ndarray:
        """The topic's documents in the other groups."""
        return self.topic_size - self.group_size


def _count_uses(
    is_present: sparse.csr_array, rows: np.ndarray, codes: np.ndarray, n_groups: int
) -> _Uses:
    """Count the words' uses in one topic's `rows`. `codes` gives every document's group."""
    entries = (np.ones(len(rows)), (codes[rows], rows))
    members = sparse.csr_array(entries, shape=(n_groups, len(codes)))
    by_group = (members @ is_present).tocoo()
    return _Uses(
        group=by_group.row,
        column=by_group.col,
        in_group=by_group.data,
        in_topic=by_group.sum(axis=0)[by_group.col],
        group_size=np.bincount(codes[rows], minlength=n_groups)[by_group.row],
        topic_size=len(rows),
    )


def _score_uses(
    uses: _Uses, idf: np.ndarray, summed_shares: np.ndarray, contrast: float
) -> np.ndarray:
    """Return how well each word describes the topic in each group.

    The score is the product of the word's share of the group's documents, its exclusivity to the
    topic, its inverse document frequency, and a power of its lift over the other groups.
    """
    share_in_topic = uses.in_topic / max(uses.topic_size, 1)
    share_in_group = (uses.in_group - _SINGLE_USE_DISCOUNT) / uses.group_size
    uses_elsewhere = uses.in_other_groups + _PRIOR_DOCUMENTS * share_in_topic
    share_elsewhere = uses_elsewhere / (uses.other_groups_size + _PRIOR_DOCUMENTS)
    lift = (share_in_group + _SHARE_SMOOTHING) / (share_elsewhere + _SHARE_SMOOTHING)
    exclusivity = share_in_topic / (summed_shares[uses.column] + _SHARE_SMOOTHING)
    return share_in_group * exclusivity * idf[uses.column] * lift ** (_MAX_LIFT_POWER * contrast)


def _discount_signatures(
    scores: np.ndarray, uses: _Uses, counts: sparse.csr_array, codes: np.ndarray
) -> np.ndarray:
    """Return the scores, lowered for words that always come together, as a signature's do.

    `counts` and `codes` hold the topic's documents and their groups. Only each group's best words
    are examined. Their discounts are divided by the median one, so that they stay comparable with
    the group's other words.
    """
    discounted = scores.copy()
    order = np.lexsort((-scores, uses.group))
    for group in np.flatnonzero(np.bincount(codes) >= _MIN_DOCUMENTS_FOR_SIGNATURES):
        best = order[uses.group[order] == group][:_N_SIGNATURE_CANDIDATES]
        discounts = discounts_in_group(counts[codes == group][:, uses.column[best]])
        discounted[best] *= discounts / np.median(discounts)
    return discounted


def _choose_uses(
    uses: _Uses, scores: np.ndarray, parts: ModelParts, hidden: set[int], n_words: int
) -> list[int]:
    """Return the places in `uses` of the words that head each group, group by group."""
    order = np.lexsort((uses.column, -scores, uses.group))
    chosen = []
    for places in np.split(order, np.flatnonzero(np.diff(uses.group[order])) + 1):
        place_of = dict(zip(uses.column[places].tolist(), places.tolist(), strict=True))
        weights = np.zeros(len(parts.words))
        weights[uses.column[places]] = scores[places]
        columns = parts.heading_rules.choose(place_of, weights, hidden, n_words)
        chosen += [place_of[column] for column in columns]
    return chosen


def _tabulate_uses(uses: _Uses, topic: int, words: np.ndarray) -> pd.DataFrame:
    """Return the columns of `words_by_group` for all of one topic's words, with groups' numbers."""
    n_elsewhere = np.where(uses.other_groups_size > 0, uses.other_groups_size, np.nan)
    return pd.DataFrame(
        {
            "topic": topic,
            "group": uses.group,
            "word": words[uses.column],
            "share": uses.in_group / uses.group_size,
            "elsewhere": uses.in_other_groups / n_elsewhere,
            "documents": uses.group_size,
        }
    )
