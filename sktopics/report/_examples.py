"""Choose the documents that the report quotes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sktopics._analysis.corpus import ModelledCorpus
from sktopics.inspection._documents import best_rows, distinct_words
from sktopics.report._excerpts import excerpt, without_signatures
from sktopics.report._masks import Masks
from sktopics.report._words import readable, word_forms

_MARKED_WORDS, _ENOUGH_MARKS = 30, 3
_LEAST_PROPORTION = 0.01
_TRIED = 1_000


def example_documents(
    corpus: ModelledCorpus,
    texts: Sequence[Any] | None,
    ids: Sequence[Any],
    n_documents: int,
    masks: Masks,
) -> list[list[dict[str, Any]]]:
    """Return each topic's best documents. Those that show little of it come last."""
    parts = corpus.parts
    if not n_documents:
        return [[] for _ in range(parts.n_topics)]
    sizes = distinct_words(corpus)
    enough = min(20, np.median(sizes[corpus.has_words]))
    forms = word_forms(parts.vectorizer)
    weights = parts.topic_word()
    examples = []
    for topic in range(parts.n_topics):
        top = np.argsort(-weights[topic], kind="stable")[:_MARKED_WORDS]
        top = top[weights[topic, top] > 0.5 * weights[:, top].mean(axis=0)]  # Not other topics'.
        words = {part for word in parts.words[top] for part in word.lower().split()}
        members = corpus.topics == topic
        if not members.any():  # It may still be a part of many documents.
            members = corpus.has_topic & (corpus.proportions[:, topic] >= _LEAST_PROPORTION)
        pools = map(np.flatnonzero, (members & (sizes >= enough), members & (sizes < enough)))
        candidates: list[tuple[int, int, list[str]]] = []
        for pool in pools:
            rows = best_rows(corpus, topic, pool, 5 * n_documents)
            bodies = [readable(parts.vectorizer, texts[row]) if texts else "" for row in rows]
            bodies = without_signatures(bodies)
            found = [excerpt(body, words, forms, masks) if texts else [] for body in bodies]
            marks = [min(len({*map(str.lower, each[1::2])}), _ENOUGH_MARKS) for each in found]
            candidates += sorted(zip(marks, rows, found, strict=True), key=lambda item: -item[0])
            chosen = _distinct(candidates, n_documents)
            if len(chosen) == n_documents:
                break
        shares = corpus.proportions[:, topic]
        examples.append(
            [
                {"id": ids[row], "proportion": round(float(shares[row]), 3), "pieces": pieces}
                for row, pieces in sorted(chosen, key=lambda item: -shares[item[0]])
            ]
        )
    return examples


def _distinct(candidates: list[tuple[int, int, list[str]]], n: int) -> list[tuple[int, list[str]]]:
    """Return the first that repeat no other. One with no marked word shows only if all are so."""
    least = any(marks for marks, _, _ in candidates)
    chosen: list[tuple[int, list[str]]] = []
    for marks, row, pieces in candidates:
        if len(chosen) < n and marks >= least and not any(_repeats(pieces, p) for _, p in chosen):
            chosen.append((row, pieces))
    return chosen


def unplaced_documents(
    corpus: ModelledCorpus,
    texts: Sequence[Any] | None,
    ids: Sequence[Any],
    n_documents: int,
    masks: Masks,
) -> list[dict[str, Any]]:
    """Return a fair sample of the documents that have no topic, but for blank ones and repeats."""
    chosen: list[dict[str, Any]] = []
    for row in np.random.default_rng(0).permutation(np.flatnonzero(~corpus.has_topic))[:_TRIED]:
        if len(chosen) == n_documents:
            break
        text = "" if texts is None else readable(corpus.parts.vectorizer, texts[row])
        pieces = [] if texts is None else excerpt(text, set(), lambda _: set(), masks)
        is_new = not any(_repeats(pieces, other["pieces"]) for other in chosen)
        if is_new and (texts is None or pieces[0]):
            chosen.append({"id": ids[row], "pieces": pieces})
    return chosen


def _repeats(pieces: list[str], earlier: list[str]) -> bool:
    """Return whether two excerpts are mostly the same, as a reply and the post that it quotes."""
    new, old = (set(pairwise(["", *"".join(each).split()])) for each in (pieces, earlier))
    return len(new & old) > 0.6 * min(len(new), len(old))
