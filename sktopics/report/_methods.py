"""Write the paragraph on the data and the methods that a researcher can paste into a paper."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from numbers import Integral
from typing import Any

import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.drivers import WITHOUT_IT
from sktopics._estimators.counting import analyzer_of
from sktopics._estimators.parts import ModelParts
from sktopics._version import __version__
from sktopics._words.languages import language_codes
from sktopics.report._masks import Masks
from sktopics.report._settings import describe_changed_parameters
from sktopics.text import TextAnalyzer, TextVectorizer

# Each paper as the paragraph cites it, and as the list below it does.
_PAPERS = {
    "Adhya and Sanyal 2025": "Adhya, S. and Sanyal, D. K. (2025). S2WTM: Spherical "
    "sliced-Wasserstein autoencoder for topic modeling. arXiv:2507.12451.",
    "Benjamini and Hochberg 1995": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B, 57(1), 289-300.",
    "Bolck et al. 2004": "Bolck, A., Croon, M. and Hagenaars, J. (2004). Estimating latent "
    "structure models with categorical variables: one-step versus three-step estimators. Political "
    "Analysis, 12(1), 3-27.",
    "Newcombe 1998": "Newcombe, R. G. (1998). Interval estimation for the difference between "
    "independent proportions: comparison of eleven methods. Statistics in Medicine, 17(8), "
    "873-890.",
    "Pedregosa et al. 2011": "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in "
    "Python. Journal of Machine Learning Research, 12, 2825-2830.",
    "Saerens et al. 2002": "Saerens, M., Latinne, P. and Decaestecker, C. (2002). Adjusting the "
    "outputs of a classifier to new a priori probabilities: a simple procedure. Neural "
    "Computation, 14(1), 21-41.",
    "Seabold and Perktold 2010": "Seabold, S. and Perktold, J. (2010). Statsmodels: econometric "
    "and statistical modeling with Python. Proceedings of the 9th Python in Science Conference.",
    "Wilson 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and "
    "statistical inference. Journal of the American Statistical Association, 22(158), 209-212.",
    "Zhao et al. 2021": "Zhao, H., Phung, D., Huynh, V., Le, T. and Buntine, W. (2021). Neural "
    "topic model via optimal transport. ICLR. arXiv:2008.13537.",
}

_MODELS = {
    "S2WTMTransformer": "a spherical sliced-Wasserstein autoencoder (Adhya and Sanyal 2025)",
    "NSTMTransformer": "a neural Sinkhorn topic model (Zhao et al. 2021)",
}

_SHARES = {
    "mentions": "A topic's share is that of all the texts that mention it, so shares need not sum "
    "to 1. Its 95% interval is Wilson's (Wilson 1927).",
    "adjusted": "A topic's share is the estimated share of the {rows} that are mainly about it, "
    "among those that fit a topic, adjusted for the model's uncertainty (Saerens et al. 2002). Its "
    "95% interval is Wilson's (Wilson 1927), widened for that uncertainty.",
    "main": "A topic's share is that of the {rows} whose main topic it is, among those that fit a "
    "topic. Its 95% interval is Wilson's (Wilson 1927).",
    "mean": "A topic's share is its mean proportion in the {rows} that fit a topic. Its 95% "
    "interval is Student's, on the logit scale.",
}

# These are named apart, or change no result.
_UNLISTED_PARAMETERS = {"n_components", "random_state", "verbose", "language"}


def write_methods(
    corpus: ModelledCorpus,
    method: str,
    facts: Mapping[str, str],
    tables: Mapping[str, pd.DataFrame],
    masks: Masks,
) -> tuple[str, list[str]]:
    """Return the paragraph, and the papers that it cites.

    `facts` holds what the corpus cannot tell, as masked text: any `source`, `text column`, `span`,
    `passage words`, `encoder` and `outcome`. `tables` holds any `drivers`, `trends` and
    `changes`.
    """
    has_regressions = "drivers" in tables or "trends" in tables
    sentences = [
        _describe_data(corpus, facts),
        *_describe_words(corpus.parts, masks),
        *_describe_model(corpus.parts, facts, masks),
        *_describe_shares(corpus, method, masks, has_regressions),
        *_describe_regressions(method, facts, tables),
        *_describe_changes(tables),
        _describe_versions(corpus.parts, has_regressions),
    ]
    paragraph = " ".join(sentences)
    return paragraph, [paper for citation, paper in _PAPERS.items() if citation in paragraph]


def _describe_data(corpus: ModelledCorpus, facts: Mapping[str, str]) -> str:
    sentence = f"We analysed {corpus.n_texts:,} texts"
    if "source" in facts:
        sentence += f" from {facts['source']}"
    if "text column" in facts:
        sentence += f" (column {facts['text column']})"
    if "span" in facts:
        sentence += f", dated {facts['span']}"
    n_rows = len(corpus.lengths)
    if corpus.is_by_sentence:
        sentence += f", cut into {n_rows:,} sentences and clauses"
    elif corpus.pieces is not None:
        sentence += f", cut into {n_rows:,} passages"
    if "passage words" in facts:
        sentence += f" of up to {facts['passage words']} words"
    return f"{sentence}, of which {n_rows - corpus.has_topic.sum():,} fit no topic."


def _describe_words(parts: ModelParts, masks: Masks) -> list[str]:
    """Return the sentences on how texts became counts."""
    vectorizer = parts.vectorizer
    analyzer = analyzer_of(vectorizer)
    sentences = []
    if isinstance(analyzer, TextAnalyzer):
        languages = ", ".join(language_codes(analyzer.language))
        rules = "Words were counted in lower case"
        if languages:
            rules += f", as lemmas (language: {languages}), without most function words"
        if languages and not hasattr(analyzer, "spellings_"):  # An earlier release joined none.
            rules += ", and with each negation joined to its word"
        sentences.append(f"{rules}. Markup, links and numbers were left out.")
        if analyzer.boilerplate:
            sentences.append(f"So were {len(analyzer.boilerplate):,} lines of boilerplate.")
    if isinstance(vectorizer, TextVectorizer):
        limits = f"at least {_describe_limit(vectorizer.min_df_)}"
        if vectorizer.max_df_ != 1:
            limits += f" and at most {_describe_limit(vectorizer.max_df_)}"
        phrases = " Frequent phrases counted too." if vectorizer.phrases_ else ""
        sentences.append(f"A word had to be in {limits} of the fitted documents.{phrases}")

    steps = " and ".join(_describe_step(step, masks) for step in parts.steps)
    if steps:
        sentences.append(f"The vocabulary of {len(parts.words):,} terms was made by {steps}.")
    else:
        sentences.append(f"The counts of {len(parts.words):,} terms were prepared beforehand.")
    return sentences


def _describe_limit(limit: float) -> str:
    """Return a limit on documents, which is a number of them or a share."""
    return f"{limit:,}" if isinstance(limit, Integral) else f"{100 * limit:g}%"


def _describe_step(step: Any, masks: Masks) -> str:
    """Return a step's class, with the settings that are not its defaults."""
    changed = describe_changed_parameters(step, masks)
    listed = [f"{name}={changed[name]}" for name in changed if name not in _UNLISTED_PARAMETERS]
    return f"{type(step).__name__} ({', '.join(listed) or 'default settings'})"


def _describe_model(parts: ModelParts, facts: Mapping[str, str], masks: Masks) -> list[str]:
    step = parts.topic_step
    name = type(step).__name__
    kind = (
        f", {_MODELS[name]} with the training and read-out of sktopics" if name in _MODELS else ""
    )
    seed = getattr(step, "random_state", None)
    seeded = f"with the seed {seed}" if isinstance(seed, Integral) else "with no fixed seed"
    sentences = [f"Topics were fitted {seeded} by {_describe_step(step, masks)}{kind}."]
    if "encoder" in facts:
        sentences.append(f"The sentence encoder {facts['encoder']} guided the fit.")

    n_topics = f"There are {parts.n_topics} topics"
    edits = [edit["edit"] for edit in getattr(step, "edits_", ()) if edit["edit"] != "rename"]
    if edits:
        sentences.append(f"{n_topics}, after these edits: {', '.join(edits)}.")
    elif getattr(step, "n_components", None) == "auto":
        sentences.append(f"{n_topics}, a number that the fit chose.")
    else:
        sentences.append(f"{n_topics}.")
    return sentences


def _describe_shares(
    corpus: ModelledCorpus, method: str, masks: Masks, has_regressions: bool
) -> list[str]:
    """Return the sentences on what a share is, and on what intervals cover."""
    rows = "texts" if corpus.units(method).pieces is None else "passages"
    sentences = [_SHARES[method].format(rows=rows)]
    if corpus.text_weights is not None:
        sentence = (
            f"All shares and effects use the {masks.mask_text(str(corpus.text_weights.name))}"
        )
        n_left_out = (corpus.by_text().weights == 0).sum()
        if n_left_out:
            sentence += f", which leaves out {n_left_out:,} texts whose weight is missing or 0"
        sentences.append(f"{sentence}.")

    clusters = "A text and its copies counted as one cluster."
    if has_regressions:
        clusters += " In regressions, copies with another date or outcome counted apart."
    if corpus.cluster_name is not None:
        n_clusters = len(set(corpus.clusters))
        name = masks.mask_text(corpus.cluster_name)
        clusters = f"The {name} put the texts into {n_clusters:,} independent clusters."
    if corpus.refits:
        covered = (
            f"Intervals of shares cover the sampling of texts and the variation between "
            f"{len(corpus.refits)} refits on resamples, but not"
        )
    else:
        covered = "Intervals cover the sampling of texts, but not the variation between fits or"
    return [*sentences, clusters, f"{covered} the model's misreading of texts."]


def _describe_regressions(
    method: str, facts: Mapping[str, str], tables: Mapping[str, pd.DataFrame]
) -> list[str]:
    sentences = []
    if "drivers" in tables:
        first = tables["drivers"].iloc[0]
        sentence = (
            f"We regressed {facts['outcome']} linearly on all the topics that a text mentions, for "
            f"{first['texts']:,} texts ({first['missing']:,} lacked a value)"
        )
        if first["compared_with"] != WITHOUT_IT:
            sentence += ", and set each topic against the average of the others"
        sentences.append(f"{sentence}. The results are associations only.")
    if "trends" in tables:
        first = tables["trends"].iloc[0]
        sentence = "Trends are linear regressions of each topic's share on the date"
        if method == "adjusted":
            sentence += ", corrected for the confusion of topics (Bolck et al. 2004)"
        sentence += f", for {first['texts']:,} texts ({first['missing']:,} lacked a value)."
        sentences += [sentence, "The last period was also compared with up to three before it."]
    if sentences:
        sentences.append(
            "Standard errors are the larger of the cluster jackknife's and those under equal "
            "variances, and tests are corrected over the topics at a false discovery rate of 5% "
            "(Benjamini and Hochberg 1995)."
        )
    return sentences


def _describe_changes(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    if "changes" not in tables:
        return []
    first = tables["changes"].iloc[0]
    return [
        f"The shares of {first['share_of']} were compared with those among "
        f"{first['texts_before']:,} earlier texts, under the same topics.",
        "A difference's interval combines the two shares' Jeffreys intervals (Newcombe 1998), at "
        "the level at which those of all the topics hold together with 95% confidence.",
        "It also covers the shift that follows where the model is surer of one set, as it is of "
        "the texts of its fit.",
    ]


def _describe_versions(parts: ModelParts, has_regressions: bool) -> str:
    programs = [f"sktopics {__version__}"]
    programs.append(f"scikit-learn {version('scikit-learn')} (Pedregosa et al. 2011)")
    if type(parts.topic_step).__name__ in _MODELS:
        programs.append(f"PyTorch {version('torch')}")
    if isinstance(analyzer_of(parts.vectorizer), TextAnalyzer):
        programs.append(f"simplemma {version('simplemma')}")
    if has_regressions:
        programs.append(f"statsmodels {version('statsmodels')} (Seabold and Perktold 2010)")
    return f"The analysis ran on {', '.join(programs)} and Python {platform.python_version()}."
