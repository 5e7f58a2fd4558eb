"""Choose the documents that the report quotes, and mark the topic's words in them."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from sktopics.inspection._arguments import shorten
from sktopics.inspection._documents import best_rows, distinct_words
from sktopics.inspection._modelled import ModelledCorpus

_EXCERPT = 420
_SEARCHED = 6_000
_MARKED_WORDS = 30
_TRIED = 1_000
# The quoting marks of e-mail, and ruled lines.
_CLUTTER = re.compile(r"^(?:[ \t]*[|:]?>)+|([-=_*~#^])\1{3,}", re.MULTILINE)
_TOKEN = re.compile(r"[\w\u0300-\u036f\u0900-\u0963]+")  # \w lacks accents and vowel signs.


def example_documents(
    corpus: ModelledCorpus, texts: Sequence[Any] | None, ids: Sequence[Any], n_documents: int
) -> list[list[dict[str, Any]]]:
    """Return each topic's best documents. Very short ones come last, and repeats are left out."""
    parts = corpus.parts
    if not n_documents:
        return [[] for _ in range(parts.n_topics)]
    sizes = distinct_words(corpus)
    enough = min(20, np.median(sizes[corpus.has_words]))
    largest = corpus.proportions.argmax(axis=1)
    forms = _word_forms(parts.vectorizer)
    weights = parts.topic_word()
    examples = []
    for topic in range(parts.n_topics):
        top = np.argsort(-weights[topic], kind="stable")[:_MARKED_WORDS]
        top = top[weights[topic, top] > 0.5 * weights[:, top].mean(axis=0)]  # Not other topics'.
        words = {part for word in parts.words[top] for part in word.lower().split()}
        typical = corpus.has_topic & (sizes >= enough) & (largest == topic)
        holds_topic = corpus.has_topic & (corpus.proportions[:, topic] >= 0.01)
        chosen: list[dict[str, Any]] = []
        for pool in (typical, holds_topic & ~typical):
            for row in best_rows(corpus, topic, np.flatnonzero(pool), 5 * n_documents):
                if len(chosen) == n_documents:
                    break
                pieces = [] if texts is None else excerpt(str(texts[row]), words, forms)
                if any(_repeats(pieces, other["pieces"]) for other in chosen):
                    continue
                proportion = round(float(corpus.proportions[row, topic]), 3)
                chosen.append({"id": shorten(ids[row]), "proportion": proportion, "pieces": pieces})
        examples.append(sorted(chosen, key=lambda example: -example["proportion"]))
    return examples


def unplaced_documents(
    corpus: ModelledCorpus, texts: Sequence[Any] | None, ids: Sequence[Any], n_documents: int
) -> list[dict[str, Any]]:
    """Return a fair sample of the documents that have no topic, but for blank ones and repeats."""
    chosen: list[dict[str, Any]] = []
    for row in np.random.default_rng(0).permutation(np.flatnonzero(~corpus.has_topic))[:_TRIED]:
        if len(chosen) == n_documents:
            break
        pieces = [] if texts is None else excerpt(str(texts[row]), set(), lambda _: set())
        is_new = not any(_repeats(pieces, other["pieces"]) for other in chosen)
        if is_new and (texts is None or pieces[0]):
            chosen.append({"id": shorten(ids[row]), "pieces": pieces})
    return chosen


def _repeats(pieces: list[str], earlier: list[str]) -> bool:
    """Return whether two excerpts are mostly the same, as a reply and the post that it quotes."""
    new, old = (set(pairwise(["", *"".join(each).split()])) for each in (pieces, earlier))
    return len(new & old) > 0.6 * min(len(new), len(old))


def _word_forms(vectorizer: Any) -> Callable[[str], set[str]]:
    """Return a function from a token to what the model may call it, such as its lemma."""
    reads_text = getattr(vectorizer, "input", None) == "content"
    analyze = vectorizer.build_analyzer() if reads_text else str.split
    return cache(lambda token: {str(form).lower() for form in (token, *analyze(token))})


def excerpt(text: str, words: set[str], forms: Callable[[str], set[str]]) -> list[str]:
    """Return a passage rich in `words`, cut into pieces of which every second one is marked."""
    is_cut, text = len(text) > _SEARCHED, " ".join(_CLUTTER.sub(" ", text[:_SEARCHED]).split())
    hits = [match for match in _TOKEN.finditer(text) if forms(match[0]) & words]

    def richness(start: int) -> float:
        found = {hit[0].lower() for hit in hits if start <= hit.start() < start + _EXCERPT - 20}
        return len(found) * (2 if start == 0 else 1)  # An opening is easier to follow.

    starts = [text.rfind(" ", 0, max(hit.start() - 30, 0)) + 1 for hit in hits[::3]]
    start = max([0, *starts], key=richness) if len(text) > _EXCERPT else 0
    end = start + _EXCERPT
    if end < len(text) and (space := text.rfind(" ", end - 40, end)) > 0:
        end = space
    inside = [hit for hit in hits if start <= hit.start() and hit.end() <= end]
    cuts = [start, *(edge for hit in inside for edge in hit.span()), end]
    pieces = [text[left:right] for left, right in pairwise(cuts)]
    pieces[0] = "… " * (start > 0) + pieces[0]
    pieces[-1] += "\xa0…" * (is_cut or end < len(text))
    return pieces
