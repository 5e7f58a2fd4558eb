"""Run a protocol over estimators and seeds, and sum the runs up."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import Pipeline

from sktopics._analysis.refits import configure
from sktopics._base.progress import progress_bar
from sktopics.evaluation._fitting import reads_text
from sktopics.evaluation._protocols import Settings, measure
from sktopics.evaluation._resume import recall_or_run, row_paths
from sktopics.evaluation._split import SplitCorpus, prepare
from sktopics.metrics._coherence import check_options

_KEYS = ["corpus", "protocol", "model", "n_topics"]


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
    """Measure topic models over several seeds, under the protocol of either paper.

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
    vectorizer : CountVectorizer, optional
        For raw texts; a clone is fitted with each model, on the same documents. By default it drops
        English stop words and words of a single document.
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
    if protocol not in ("s2wtm", "nstm"):
        raise ValueError(f"protocol must be 's2wtm' or 'nstm'; got {protocol!r}.")
    if svm_features not in ("transform", "embed"):
        raise ValueError(f"svm_features must be 'transform' or 'embed'; got {svm_features!r}.")
    check_options("npmi", counting)
    named, seed_list = _name(estimators), _check_seeds(seeds)
    corpus_name, data = prepare(corpus, labels, protocol)
    size = _check_n_topics(n_topics, protocol, data)
    if data.counts is not None and vectorizer is not None:
        raise ValueError("This corpus is already counted. Drop vectorizer, or pass raw texts.")
    if data.counts is None and vectorizer is None:
        vectorizer = CountVectorizer(stop_words="english", min_df=2)
    for name, estimator in named.items():
        if data.texts is None and reads_text(estimator):
            raise ValueError(f"{name} reads texts, but the corpus has only counts.")
    tokens = None if reference is None else list(reference)
    if tokens is not None and (not tokens or any(isinstance(text, str) for text in tokens)):
        raise ValueError("reference must hold documents as lists of tokens.")
    settings = Settings(protocol, counting, svm_features, vectorizer, tokens, word_vectors)

    # Seed by seed, so that an interrupted run has something on every model.
    runs = [(n, seed, configure(e, seed, size)) for seed in seed_list for n, e in named.items()]
    paths = row_paths(resume, [vars(data), vars(settings)], [estimator for *_, estimator in runs])
    rows = {}
    with progress_bar(total=len(runs), desc=corpus_name, unit="run", disable=not progress) as bar:
        for (name, seed, estimator), path in zip(runs, paths, strict=True):
            bar.set_postfix_str(f"{name}, seed {seed}")
            try:
                row = recall_or_run(path, measure, estimator, data, settings)
            except Exception as error:
                error.add_note(f"This happened while evaluating {name} with seed {seed}.")
                raise
            keys = {"corpus": corpus_name, "protocol": protocol, "model": name, "seed": seed}
            rows[name, seed] = keys | row
            bar.update()
    return pd.DataFrame([rows[name, seed] for name in named for seed in seed_list])


def summarize(runs: pd.DataFrame, statistic: str | None = None) -> pd.DataFrame:
    """Reduce the rows of `evaluate` to one for each corpus and model.

    Parameters
    ----------
    runs : DataFrame
        From `evaluate`, or several such tables concatenated.
    statistic : {"median", "mean", "std", "min", "max"}, optional
        By default the protocol's: the median for ``"s2wtm"``, and for ``"nstm"`` the mean, with
        the sample standard deviation in columns that end in ``_std``.

    Returns
    -------
    DataFrame
        The columns of `runs`, with the number of ``seeds`` in place of ``seed``.

    Examples
    --------
    >>> from sktopics.datasets import make_topics
    >>> from sktopics.evaluation import baselines, evaluate, summarize
    >>> corpus = make_topics(200, 60, 3, random_state=0)
    >>> runs = evaluate({"NMF": baselines()["NMF"]}, corpus, seeds=2, progress=False)
    >>> summarize(runs)[["model", "seeds", "diversity"]]
      model  seeds  diversity
    0   NMF      2        1.0
    """
    if lacking := [key for key in (*_KEYS, "seed") if key not in runs]:
        raise ValueError(f"The table lacks {', '.join(lacking)}. Pass what evaluate returned.")
    if statistic not in (None, "median", "mean", "std", "min", "max"):
        raise ValueError(f"statistic must be median, mean, std, min or max; got {statistic!r}.")
    protocols = set(runs["protocol"])
    if statistic is None and len(protocols) > 1:
        raise ValueError("The table mixes protocols, which sum up differently. Name a statistic.")
    with_spread = statistic is None and protocols == {"nstm"}
    groups = runs.drop(columns="seed").groupby(_KEYS, sort=False, dropna=False)
    table = groups.agg(statistic or ("mean" if with_spread else "median"))
    if with_spread:
        order = [name for column in table for name in (column, f"{column}_std")]
        table = pd.concat([table, groups.std().add_suffix("_std")], axis=1)[order]
    table.insert(0, "seeds", groups.size())
    return table.reset_index()


def _name(estimators: Any) -> dict[str, Any]:
    if isinstance(estimators, Mapping):
        named = dict(estimators)
    else:
        listed = list(estimators) if isinstance(estimators, list | tuple) else [estimators]
        named = {type(e[-1] if isinstance(e, Pipeline) else e).__name__: e for e in listed}
        if len(named) < len(listed):
            raise ValueError("Two estimators are of one class. Name them: {'a': ..., 'b': ...}.")
    if not named:
        raise ValueError("There are no estimators to evaluate. Try baselines().")
    for estimator in named.values():
        if isinstance(estimator, type) or not all(
            hasattr(estimator, m) for m in ("fit", "get_params")
        ):
            raise TypeError(f"Expected a scikit-learn estimator, such as NMF(); got {estimator!r}.")
    return named


def _check_seeds(seeds: Any) -> list[int]:
    listed = list(seeds) if isinstance(seeds, Iterable) else []
    if isinstance(seeds, Integral):
        listed = list(range(seeds))
    valid = all(isinstance(seed, Integral) and 0 <= int(seed) < 2**32 for seed in listed)
    if not (listed and valid and len(set(listed)) == len(listed)):
        raise ValueError(
            f"seeds must be a positive count or a list of distinct seeds; got {seeds!r}."
        )
    return [int(seed) for seed in listed]


def _check_n_topics(n_topics: Any, protocol: str, corpus: SplitCorpus) -> int | None:
    if n_topics is None:
        return None
    if isinstance(n_topics, Integral) and int(n_topics) > 0:
        return int(n_topics)
    if n_topics != "protocol":
        raise ValueError(f"n_topics must be a positive int, 'protocol' or None; got {n_topics!r}.")
    if protocol == "nstm":
        return 100
    if corpus.labels is None:
        raise ValueError(
            "The S2WTM protocol fits one topic per label, and there are no labels. Give labels, a "
            "number as n_topics, or n_topics=None to keep each estimator's own."
        )
    return int(corpus.labels.max()) + 1
