"""Find subjects among the texts that fit no topic.

Those texts are counted afresh, since a new subject has words that the model does not know. A word
is *telling* if the texts that use it lack a topic far more often than other texts do, and if it is
clearly commoner than it was in the fit. A subject starts from the commonest telling word, and takes
in the telling words that often come with it. Strays, which share no such word, make no subject.
"""

import warnings
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse, stats

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.intervals import SIGNIFICANCE
from sktopics._counts.copies import copy_numbers
from sktopics._estimators.counting import analyzer_of
from sktopics.text import TextAnalyzer, TextVectorizer

# A subject has at least so many texts, and so has the word that it starts from.
_MIN_TEXTS = 5
# Of the rows that use a telling word, at least this share lack a topic.
_MIN_CONCENTRATION = 0.25
# Its rise since the fit has a p-value below this. Few words get as far as that test.
_RISE_SIGNIFICANCE = 0.01
# A word joins a subject if at least this share of its rows without a topic are in it already.
_MIN_OVERLAP = 0.3
# Equal rows with this many distinct words are one message that was sent several times.
_MIN_WORDS_OF_A_COPY = 20

_MAX_SUBJECTS = 10
_N_SHOWN_WORDS = 6
# A subject's further words, beside its telling ones, are in at least this share of its rows.
_MIN_SHARE_OF_SHOWN_WORD = 0.15

# The rows with a topic are represented by a random sample of so many.
_MAX_PLACED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class NewSubjects:
    """The subjects, largest first.

    Attributes
    ----------
    of_rows : ndarray
        The subject of each row of the corpus, or -1.
    words : list of list of str
        The words that describe each.
    telling_words : list of str
        The telling words of them all.
    vectorizer : TextVectorizer or None
        What counted those.
    """

    of_rows: np.ndarray
    words: list[list[str]] = field(default_factory=list)
    telling_words: list[str] = field(default_factory=list)
    vectorizer: TextVectorizer | None = None

    def tabulate(self, corpus: ModelledCorpus) -> pd.DataFrame:
        """Return the table of `inspection.new_subjects`."""
        sources = corpus.text_of_rows
        weights = corpus.by_text().weights
        texts = [np.unique(sources[self.of_rows == number]) for number in range(len(self.words))]
        columns = {
            "words": pd.Series([", ".join(words) for words in self.words], dtype=str),
            "texts": np.array([len(each) for each in texts], dtype=int),
            "share": np.array([weights[each].sum() for each in texts]) / weights.sum(),
            "positions": pd.Series([each.tolist() for each in texts], dtype=object),
        }
        return pd.DataFrame(columns)


def find_new_subjects(corpus: ModelledCorpus) -> NewSubjects:
    """Return the subjects among the rows that fit no topic. Without texts there are none."""
    of_rows = np.full(len(corpus.lengths), -1)
    is_read = corpus.says_something
    lacking = np.flatnonzero(is_read & ~corpus.earns_topic)
    if corpus.texts is None or len(lacking) < _MIN_TEXTS:
        return NewSubjects(of_rows)
    counted = _count_afresh(corpus, lacking)
    if counted is None:
        return NewSubjects(of_rows)
    vectorizer, uses = counted
    terms = vectorizer.get_feature_names_out()
    is_hidden = np.isin(terms, list(vectorizer.function_words_))
    placed = np.flatnonzero(is_read & corpus.earns_topic)
    is_telling = _find_telling(corpus, vectorizer, uses, placed) & ~is_hidden

    groups = _group_words(uses, is_telling, corpus.text_of_rows[lacking])
    words = []
    for number, (is_member, columns) in enumerate(groups):
        of_rows[lacking[is_member]] = number
        shares = uses[is_member].mean(axis=0)
        is_own = np.isin(np.arange(len(terms)), columns)
        is_shown = is_own | ((shares >= _MIN_SHARE_OF_SHOWN_WORD) & ~is_hidden)
        order = np.lexsort((-shares, ~is_own))
        words.append(terms[order[is_shown[order]][:_N_SHOWN_WORDS]].tolist())
    telling_words = [terms[column] for _, columns in groups for column in columns]
    return NewSubjects(of_rows, words, telling_words, vectorizer)


def _count_afresh(
    corpus: ModelledCorpus, rows: np.ndarray
) -> tuple[TextVectorizer, sparse.csr_array] | None:
    """Return a vectorizer of these rows' words, and which each uses. None means no shared word."""
    assert corpus.texts is not None
    analyzer = analyzer_of(corpus.parts.vectorizer)
    if not isinstance(analyzer, TextAnalyzer):
        analyzer = TextAnalyzer()
    vectorizer = TextVectorizer(analyzer.language, min_df=2, max_df=1.0, phrases=False)
    try:
        with warnings.catch_warnings(action="ignore"):  # Strays may well be in other languages.
            counted = vectorizer.fit_count([corpus.texts[row] for row in rows], analyzer=analyzer)
    except ValueError:
        return None
    return vectorizer, sparse.csr_array(counted.counts > 0, dtype=np.float32)


def _find_telling(
    corpus: ModelledCorpus, vectorizer: TextVectorizer, uses: sparse.csr_array, placed: np.ndarray
) -> np.ndarray:
    """Return which words are telling. `uses` has the rows with no topic. `placed` are the rest."""
    assert corpus.texts is not None
    sample = np.random.default_rng(0).permutation(placed)[:_MAX_PLACED_ROWS]
    n_placed = np.zeros(uses.shape[1])
    if len(sample):
        counts = vectorizer.transform([corpus.texts[row] for row in sample])
        n_placed = np.ravel((counts > 0).sum(axis=0)) * len(placed) / len(sample)
    _, first_copies = np.unique(copy_numbers(uses, _MIN_WORDS_OF_A_COPY), return_index=True)
    n_lacking = uses[first_copies].sum(axis=0)
    n_users = np.ceil(n_lacking + n_placed)

    # Where most rows lack a topic, it is the few with one that stand out. Any word may then tell.
    usual_share = min(len(first_copies) / (len(first_copies) + len(placed)), _MIN_CONCENTRATION)
    p_values = stats.binom.sf(n_lacking - 1, n_users, usual_share)
    is_clear = stats.false_discovery_control(p_values) < SIGNIFICANCE
    is_telling = is_clear & (n_lacking >= _MIN_CONCENTRATION * n_users)

    fitted = corpus.parts.count_fitted_documents(vectorizer.get_feature_names_out())
    if fitted is not None:
        n_fitted_users, n_fitted = fitted
        n_rows = len(first_copies) + len(placed)
        n_both = np.round(n_users + n_fitted_users)
        p_values = stats.binom.sf(n_users - 1, n_both, n_rows / (n_rows + n_fitted))
        is_telling &= p_values < _RISE_SIGNIFICANCE
    return is_telling


def _group_words(
    uses: sparse.csr_array, is_telling: np.ndarray, sources: np.ndarray
) -> list[tuple[np.ndarray, list[int]]]:
    """Return each subject's mask of rows, and its words' columns. `sources` has each row's text."""
    is_free_row = np.ones(uses.shape[0], dtype=bool)
    is_free_word = is_telling.copy()
    groups: list[tuple[np.ndarray, list[int]]] = []
    while len(groups) < _MAX_SUBJECTS:
        n_rows = (is_free_row @ uses) * is_free_word
        if n_rows.max() < _MIN_TEXTS:
            break
        is_joining = np.arange(len(n_rows)) == n_rows.argmax()
        is_member = np.zeros_like(is_free_row)
        columns = []
        while is_joining.any():
            columns += np.flatnonzero(is_joining).tolist()
            is_free_word &= ~is_joining
            is_member |= is_free_row & (uses @ is_joining > 0)
            n_inside = is_member @ uses
            is_joining = is_free_word & (n_inside > 1) & (n_inside >= _MIN_OVERLAP * n_rows)
        if len(np.unique(sources[is_member])) >= _MIN_TEXTS:
            groups.append((is_member, columns))
            is_free_row &= ~is_member
    return sorted(groups, key=lambda group: -group[0].sum())
