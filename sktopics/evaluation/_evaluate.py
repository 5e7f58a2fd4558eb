"""Run a paper's protocol over estimators and seeds."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from sklearn.pipeline import Pipeline

from sktopics._analysis.refits import configure
from sktopics._base.checks import COUNT, NONE, WHOLE, Rule, one_of
from sktopics._base.progress import progress_bar
from sktopics._counts.coherence import COUNTING
from sktopics.evaluation._corpus import SplitCorpus, prepare_corpus
from sktopics.evaluation._fitting import check_estimator, reads_text
from sktopics.evaluation._protocols import Settings, measure_estimator
from sktopics.evaluation._resume import locate_rows, recall_or_run
from sktopics.text import TextVectorizer

# The number of topics that the NSTM paper's protocol fits.
_NSTM_TOPICS = 100
# NumPy's RandomState takes the seeds below this.
_SEED_LIMIT = 2**32


class _Run(NamedTuple):
    """One row of the results: an estimator with one seed."""

    name: str
    seed: int
    estimator: Any
    """An unfitted clone, with the seed and the number of topics set."""


def evaluate(
    estimators: Any,
    corpus: Any,
    labels: Any = None,
    *,
    protocol: str = "s2wtm",
    seeds: int | Iterable[int] = 5,
    n_topics: int | str | None = "protocol",
    vectorizer: Any = None,
    counting: str = "gensim",
    reference: Iterable[list[str]] | None = None,
    word_vectors: Any = None,
    svm_features: str = "transform",
    resume: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Measure topic models over several seeds, under the S2WTM or the NSTM paper's protocol.

    Under both protocols a clone is fitted on the training documents alone, and gives the
    classifier's features and the held-out NPMI. No estimator is shown a label.

    Parameters
    ----------
    estimators : dict of str to estimator, list of estimators, or estimator
        Anything with ``components_`` and ``transform`` once fitted, or a pipeline that ends in one.
        Each takes counts, unless it has its own vectorizer. ``fit`` is given ``vocabulary`` if it
        accepts it. The objects are cloned and stay as they were.
    corpus : str, path, mapping or list of str
        What `sktopics.datasets.fetch_corpus` takes; what it, ``load_scipy_docs`` or ``make_topics``
        returns; ``{"counts": X, "vocabulary": words}``; or raw texts.
    labels : array-like of shape (n_documents,), optional
        By default the corpus's ``target``. With none, the columns that need labels are left out.
    protocol : {"s2wtm", "nstm"}, default="s2wtm"
        ``"s2wtm"`` takes coherence, diversity and clustering from a second clone, fitted on all
        documents. ``"nstm"`` fits only the first, and clusters the test documents.
    seeds : int or list of int, default=5
        The values of ``random_state``; 5 means 0 to 4.
    n_topics : int, "protocol" or None, default="protocol"
        Replaces each estimator's ``n_components``. ``"protocol"`` is the number of labels for
        ``"s2wtm"`` and 100 for ``"nstm"``. None keeps each estimator's own.
    vectorizer : estimator, optional
        For raw texts; a clone is fitted with each model, on the same documents. By default it is a
        :class:`~sktopics.text.TextVectorizer`.
    counting : {"gensim", "exact"}, default="gensim"
        See `sktopics.metrics.coherence`. The default is comparable with published figures.
    reference : iterable of list of str, optional
        Token lists to count coherence on, in place of the corpus.
    word_vectors : WordVectors, optional
        Adds the column ``wi_c``.
    svm_features : {"transform", "embed"}, default="transform"
        ``"embed"`` classifies ``embed(X, normalize=False)``, as the S2WTM paper did, for
        estimators that have it.
    resume : str or path, optional
        A folder that keeps each row as it is finished. A later call reuses a row only if the data,
        the estimator's settings, the seed, these options and the libraries are the same.
    progress : bool, default=True
        Show a progress bar.

    Returns
    -------
    DataFrame
        One row per estimator and seed, named by ``corpus``, ``protocol``, ``model``, ``seed`` and
        ``n_topics``, with these figures. Those on words use each topic's top ten.

        - ``npmi``, ``cv``: mean coherence.
        - ``npmi_held_out``: NPMI of the training fit's topics, counted on the test documents.
        - ``diversity``: the share of distinct words. ``irbo``, ``wi_c``: rank-weighted diversity.
        - ``best_half_npmi``, ``best_half_diversity``: under ``"nstm"``, that paper's two figures.
        - ``nmi``, ``purity``: each document's largest topic against its label.
        - ``svm_accuracy``, ``svm_nmi``, ``svm_purity``: a linear SVM's test predictions.
        - ``fit_seconds``: the time of the fit that gave the topics.
        - ``heading_accuracy``: how well the training fit's words sort the test documents.

    Examples
    --------
    >>> from sktopics.datasets import make_topics
    >>> from sktopics.evaluation import baselines, evaluate
    >>> corpus = make_topics(200, 60, 3, random_state=0)
    >>> runs = evaluate({"NMF": baselines()["NMF"]}, corpus, seeds=2, progress=False)
    >>> runs[["model", "seed", "n_topics", "diversity"]]
      model  seed  n_topics  diversity
    0   NMF     0         3        1.0
    1   NMF     1         3        1.0
    """
    one_of("s2wtm", "nstm").check(protocol, "protocol")
    one_of("transform", "embed").check(svm_features, "svm_features")
    COUNTING.check(counting, "counting")
    (COUNT | one_of("protocol") | NONE).check(n_topics, "n_topics")
    named_estimators = _name_estimators(estimators)
    seed_list = _list_seeds(seeds)

    corpus_name, split_corpus = prepare_corpus(corpus, labels, protocol)
    n_components = _resolve_n_topics(n_topics, protocol, split_corpus)
    for name, estimator in named_estimators.items():
        if split_corpus.texts is None and reads_text(estimator):
            raise ValueError(f"{name} reads texts, but the corpus has only counts.")
    settings = Settings(
        protocol=protocol,
        counting=counting,
        svm_features=svm_features,
        vectorizer=_resolve_vectorizer(vectorizer, split_corpus),
        reference=_list_reference(reference),
        word_vectors=word_vectors,
    )

    # The runs go seed by seed, so that an interrupted call has something on every model.
    runs = []
    for seed in seed_list:
        for name, estimator in named_estimators.items():
            runs.append(_Run(name, seed, configure(estimator, seed, n_components)))
    figures = _measure_runs(runs, split_corpus, settings, resume, corpus_name, progress)

    rows = []
    for name in named_estimators:
        for seed in seed_list:
            keys = {"corpus": corpus_name, "protocol": protocol, "model": name, "seed": seed}
            rows.append(keys | figures[name, seed])
    return pd.DataFrame(rows)


def _measure_runs(
    runs: list[_Run],
    corpus: SplitCorpus,
    settings: Settings,
    resume: str | os.PathLike[str] | None,
    corpus_name: str,
    progress: bool,
) -> dict[tuple[str, int], dict[str, float]]:
    """Return each run's figures under its name and seed. Those kept in `resume` are only read."""
    context = [vars(corpus), vars(settings)]
    paths = locate_rows(resume, context, [run.estimator for run in runs])
    figures = {}
    with progress_bar(total=len(runs), desc=corpus_name, unit="run", disable=not progress) as bar:
        for run, path in zip(runs, paths, strict=True):
            bar.set_postfix_str(f"{run.name}, seed {run.seed}")
            measure = partial(measure_estimator, run.estimator, corpus, settings)
            try:
                figures[run.name, run.seed] = recall_or_run(path, measure)
            except Exception as error:
                error.add_note(f"This happened while evaluating {run.name} with seed {run.seed}.")
                raise
            bar.update()
    return figures


def _name_estimators(estimators: Any) -> dict[str, Any]:
    """Return the estimators by name. Those that come without one take their class's."""
    if isinstance(estimators, Mapping):
        named = dict(estimators)
    else:
        listed = estimators if isinstance(estimators, list | tuple) else [estimators]
        named = {}
        for estimator in listed:
            last_step = estimator[-1] if isinstance(estimator, Pipeline) else estimator
            named[type(last_step).__name__] = estimator
        if len(named) < len(listed):
            raise ValueError("Two estimators are of one class. Name them: {'a': ..., 'b': ...}.")
    if not named:
        raise ValueError("There are no estimators to evaluate. Try baselines().")
    for estimator in named.values():
        check_estimator(estimator)
    return named


def _list_seeds(seeds: Any) -> list[int]:
    """Return the seeds as a list. A count n stands for 0 to n - 1."""
    if isinstance(seeds, Iterable):
        seeds = list(seeds)
    (COUNT | Rule("a list of distinct seeds", _are_distinct_seeds)).check(seeds, "seeds")
    if isinstance(seeds, list):
        return [int(seed) for seed in seeds]
    return list(range(seeds))


def _are_distinct_seeds(seeds: Any) -> bool:
    if not isinstance(seeds, list) or not seeds:
        return False
    are_seeds = all(WHOLE.accepts(seed) and int(seed) < _SEED_LIMIT for seed in seeds)
    return are_seeds and len(set(seeds)) == len(seeds)


def _resolve_n_topics(n_topics: int | str | None, protocol: str, corpus: SplitCorpus) -> int | None:
    """Return the number of topics to fit, or None to keep each estimator's own."""
    if n_topics is None:
        return None
    if n_topics != "protocol":
        return int(n_topics)
    if protocol == "nstm":
        return _NSTM_TOPICS
    if corpus.labels is None:
        raise ValueError(
            "The S2WTM protocol fits one topic per label, and there are no labels. Give labels, a "
            "number as n_topics, or n_topics=None to keep each estimator's own."
        )
    return int(corpus.labels.max()) + 1


def _resolve_vectorizer(vectorizer: Any, corpus: SplitCorpus) -> Any:
    """Return what counts the words of raw texts, or None for a corpus that is already counted."""
    if corpus.counts is not None:
        if vectorizer is not None:
            raise ValueError("This corpus is already counted. Drop vectorizer, or pass raw texts.")
        return None
    return TextVectorizer() if vectorizer is None else vectorizer


def _list_reference(reference: Iterable[list[str]] | None) -> list[list[str]] | None:
    """Return the reference documents as a list, since every run reads them again."""
    if reference is None:
        return None
    documents = list(reference)
    if not documents or any(isinstance(document, str) for document in documents):
        raise ValueError("reference must hold documents as lists of tokens.")
    return documents
