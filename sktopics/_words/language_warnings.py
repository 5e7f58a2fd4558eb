"""Warn where the stop words of a corpus's language would stay, and form a topic of their own."""

import random
import warnings
from collections.abc import Callable, Sequence

from sktopics._words.languages import other_languages

_SAMPLED_TEXTS = 500
_SAMPLED_CHARACTERS = 1000  # from the start of each

# A language is named once it has about as many documents as a topic of its own would take.
_LEAST_SHARE = 0.04
_LEAST_DOCUMENTS = 3
_MOST_NAMED = 3

# Where other languages have this share of the documents, they are advised in place of the given.
_REPLACING_SHARE = 0.8


def warn_of_other_languages(
    texts: Sequence[str], codes: Sequence[str], words_as_written: Callable[[str], list[str]]
) -> None:
    """Warn if many of the texts are in none of these languages."""
    # Taking every n-th text could miss a language that comes at a regular step.
    rows = random.Random(0).sample(range(len(texts)), min(len(texts), _SAMPLED_TEXTS))
    documents = [words_as_written(texts[row][:_SAMPLED_CHARACTERS]) for row in rows]
    n_documents = other_languages(documents, codes)
    least = max(_LEAST_SHARE * len(rows), _LEAST_DOCUMENTS)
    others = [code for code, count in n_documents.most_common(_MOST_NAMED) if count >= least]
    if not others:
        return
    share = sum(n_documents[code] for code in others) / len(rows)
    advised = others if share >= _REPLACING_SHARE else [*codes, *others]
    warnings.warn(
        f"About {share:.0%} of the documents seem to be in {' or '.join(map(repr, others))}, "
        f'whose stop words may form a topic. If so, use TextVectorizer("{",".join(advised)}").',
        stacklevel=2,
    )
