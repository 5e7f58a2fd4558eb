"""The words that the page lists, ranks and searches for each topic."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from sktopics._analysis.arguments import shorten
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._counts.matrix import MEMBER_POWER, sharpened
from sktopics._words.scripts import UNSPACED, word_pattern
from sktopics._words.segments import word_pieces
from sktopics.report._masks import Masks
from sktopics.text import TextAnalyzer

_WHOLE = re.compile(".+")
_DIGIT = re.compile(r"\d")
_SHOWN, _SEARCHED = 15, 100
_SLIDER_STEPS = np.linspace(0, 1, 11)
_PRIOR_SHARE = 0.1  # of the topic's documents, added to a word's, or the rarest would lead
_SAMPLED_TEXTS, _SAMPLED_LENGTH = 3000, 2000
_CLEANED_LENGTH = 300_000


def describe_words(corpus: ModelledCorpus, masks: Masks) -> list[dict[str, Any]]:
    """Return each topic's words, the model's best first, and their order at every slider step.

    The slider follows the documents, since `components_` is already tilted toward distinctive
    words. Its choice is among the model's best and the commonest, which keeps out signatures.
    """
    present = corpus.tidy_counts[corpus.illustrating] > 0
    members = sharpened(corpus.proportions[corpus.illustrating], MEMBER_POWER)
    sizes = np.maximum(members.sum(axis=0), 1e-30)
    inside = (present.T @ members / sizes).T
    documents, topics = present.sum(axis=0), []
    for weights, used, size in zip(corpus.parts.topic_word(), inside, sizes, strict=True):
        best = np.argsort(-weights, kind="stable")[:_SEARCHED]
        best = best[weights[best] > 1e-4 * weights.max()]
        common = np.argsort(-used, kind="stable")[:_SHOWN]
        columns = np.array(list(dict.fromkeys([*best, *common[used[common] * size > 0.5]])))
        own = np.maximum(used[columns].astype(float), 1e-30)
        lifts = own / (documents[columns] + _PRIOR_SHARE * size + 1)
        scores = np.outer(_SLIDER_STEPS, np.log(own)) + np.outer(1 - _SLIDER_STEPS, np.log(lifts))
        topics.append(
            {
                "words": [shorten(masks.word(word), 40) for word in corpus.parts.words[columns]],
                "own": [float(f"{value:.3g}") for value in own.round(6)],
                "overall": [float(f"{n / len(members):.3g}") for n in documents[columns]],
                "rankings": np.argsort(-scores, axis=1, kind="stable")[:, :_SHOWN].tolist(),
            }
        )
    return topics


def find_tokens(text: str) -> Iterator[re.Match[str]]:
    """Yield the words as they are written, also in scripts without spaces."""
    for run in re.finditer(word_pattern(1), text):
        if not UNSPACED.search(run[0]):
            yield run
            continue
        for span in pairwise(accumulate(map(len, word_pieces(run[0])), initial=run.start())):
            yield from _WHOLE.finditer(text, *span)


def readable(vectorizer: Any, text: Any) -> str:
    """Return the text as the model read it, without any markup and boilerplate."""
    analyzer, text = getattr(vectorizer, "analyzer", None), str(text)[:_CLEANED_LENGTH]
    return (analyzer.clean(text).strip() if isinstance(analyzer, TextAnalyzer) else "") or text


def word_forms(vectorizer: Any) -> Callable[[str], set[str]]:
    """Return a function from a token to what the model may call it, such as its lemma."""
    reads_text = getattr(vectorizer, "input", None) == "content"
    analyze = vectorizer.build_analyzer() if reads_text else str.split
    return cache(lambda token: {str(form).lower() for form in (token, *analyze(token))})


def other_spellings(
    vectorizer: Any, texts: Sequence[Any], topics: list[dict[str, Any]]
) -> list[list[str]]:
    """Return pairs of a token of the texts and the searched word that it is a form of."""
    searched = {word.lower() for topic in topics for word in topic["words"]}
    some = (str(text)[:_SAMPLED_LENGTH] for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1])
    tokens, forms = set(re.findall(word_pattern(1), " ".join(some).lower())), word_forms(vectorizer)
    tokens = {token for token in tokens if not UNSPACED.search(token)}  # found as they stand
    tokens = {token for token in tokens if not _DIGIT.search(token)}  # such as "tel_555_0199"
    pairs = ([token, word] for token in tokens for word in forms(token) & searched)
    return sorted(pair for pair in pairs if pair[1] not in (pair[0], pair[0].removesuffix("s")))
