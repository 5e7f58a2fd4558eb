"""The rating and intruder tests of Stammbach et al. (2023), and names for topics."""

import json
import re
import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from sktopics._estimators.wrappers import split_model
from sktopics.llm._cache import Judge, ask
from sktopics.llm._parsing import parse_choice, parse_name, parse_rating
from sktopics.metrics._topics import check_topics

_RATING = (
    "How related are these words to each other? Answer with one number: 1 (not very related), "
    "2 (moderately related) or 3 (very related).\n\nWords: {words}"
)
_INTRUDER = (
    "Which of these words is the least related to the others? Answer with that word only."
    "\n\nWords: {words}"
)
_NAME = (
    "What subject do these words share? Answer with a name of one to three words only."
    "\n\nWords: {words}"
)
_SHOWN, _HIGH = 5, 10  # A topic shows five words, and an intruder is in another's first ten.


def rate_topics(
    topics: Any,
    judge: Judge,
    *,
    n_words: int = 10,
    n_series: int = 3,
    prompt: str | None = None,
    vocabulary: Any = None,
    random_state: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """Have a language model rate each topic's words, from 1 (not very related) to 3 (very related).

    Parameters
    ----------
    topics : fitted estimator, or list of list of str
        A topic model, bare or in a pipeline, or each topic's words, best first.
    judge : callable
        From a prompt to text, such as `OpenAIJudge` or `TransformersJudge`. It is shown topics'
        words and nothing else.
    n_words : int, default=10
        The top words to show.
    n_series : int, default=3
        The questions for each topic. Each shuffles the words anew.
    prompt : str, optional
        Your own question, with ``{words}`` where the words go.
    vocabulary : sequence of str or mapping of str to int, optional
        The words of the columns, for a model that does not know them.
    random_state : int, default=0
        Seeds the questions. The same seed gives the same ones, which a cache can answer.
    progress : bool, default=True
        Show a progress bar.

    Returns
    -------
    DataFrame
        One row for each `topic` and `series`: the `words` as shown, the judge's `answer`, whether
        it was `parsed`, and the `rating`, which is NaN if it was not.

    Warns
    -----
    UserWarning
        With the number of answers that could not be parsed.

    Examples
    --------
    >>> from sktopics.llm import rate_topics
    >>> topics = [["cat", "dog", "vet"], ["tax", "blue", "oar"]]
    >>> ratings = rate_topics(topics, lambda p: "3" if "cat" in p else "1", progress=False)
    >>> ratings.groupby("topic")["rating"].mean().tolist()
    [3.0, 1.0]
    """
    check_scalar(n_words, "n_words", Integral, min_val=2)
    lists = _word_lists(topics, vocabulary, n_words, 2)
    rows = [
        {"topic": topic, "series": series, "words": rng.permutation(lists[topic]).tolist()}
        for topic, series, rng in _questions(len(lists), n_series, random_state)
    ]
    table = _put(rows, judge, _RATING if prompt is None else prompt, progress)
    return _with_results(table, "rating", list(map(parse_rating, table["answer"])), float)


def find_intruders(
    topics: Any,
    judge: Judge,
    *,
    n_excluded: int = 50,
    n_series: int = 3,
    prompt: str | None = None,
    vocabulary: Any = None,
    random_state: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """Have a language model pick the intruder from among each topic's top five words.

    The intruder is drawn from the other topics' top ten words. Chance is one in six.

    Parameters
    ----------
    topics : fitted estimator, or list of list of str
        As in `rate_topics`. Give lists `n_excluded` words each: only those given can be excluded.
    judge, prompt, vocabulary, random_state, progress
        As in `rate_topics`.
    n_excluded : int, default=50
        None of this many top words of a topic can be its intruder.
    n_series : int, default=3
        The questions for each topic. Each draws an intruder and an order anew.

    Returns
    -------
    DataFrame
        One row for each `topic` and `series`: the `words` as shown, the `intruder`, the judge's
        `answer`, whether it was `parsed` as one of those words, that `choice`, and `correct`,
        which is 1, 0, or NaN for an answer that was not parsed.

    Warns
    -----
    UserWarning
        With the number of answers that could not be parsed.

    Examples
    --------
    >>> from sktopics.llm import find_intruders
    >>> topics = [["cat", "dog", "vet", "paw", "fur"], ["tax", "law", "act", "fee", "due"]]
    >>> def first_word(prompt):
    ...     return prompt.split(", ")[0]
    >>> found = find_intruders(topics, first_word, prompt="{words}", progress=False)
    >>> len(found), bool(found["parsed"].all())
    (6, True)
    """
    check_scalar(n_excluded, "n_excluded", Integral, min_val=_SHOWN)
    lists = _word_lists(topics, vocabulary, max(n_excluded, _HIGH), _SHOWN)
    rows = []
    for topic, series, rng in _questions(len(lists), n_series, random_state):
        high = {word for k, words in enumerate(lists) if k != topic for word in words[:_HIGH]}
        candidates = sorted(high.difference(lists[topic][:n_excluded]))
        if not candidates:
            raise ValueError(
                f"Topic {topic} can have no intruder: no other topic has a top word outside its "
                f"first {n_excluded}. Pass two or more topics that differ, or lower n_excluded."
            )
        intruder = candidates[rng.integers(len(candidates))]
        words = rng.permutation([*lists[topic][:_SHOWN], intruder]).tolist()
        rows.append({"topic": topic, "series": series, "words": words, "intruder": intruder})
    table = _put(rows, judge, _INTRUDER if prompt is None else prompt, progress)
    choices = list(map(parse_choice, table["answer"], table["words"]))
    table = _with_results(table, "choice", choices, object)
    correct = (table["choice"] == table["intruder"]).astype(float)
    return table.assign(correct=correct.where(table["parsed"]))


def name_topics(
    topics: Any,
    judge: Judge,
    *,
    n_words: int = 10,
    prompt: str | None = None,
    vocabulary: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Have a language model give each topic a short name.

    Parameters
    ----------
    topics, judge, n_words, prompt, vocabulary, progress
        As in `rate_topics`. The words are shown best first.

    Returns
    -------
    DataFrame
        One row for each `topic`: its `words`, the judge's `answer`, whether it was `parsed` as a
        name of at most six words, that `name` or None, and a `label` for ``names=`` in tables and
        reports, which is the name or else the top three words.

    Warns
    -----
    UserWarning
        With the number of answers that could not be parsed.

    Examples
    --------
    >>> from sktopics.llm import name_topics
    >>> names = name_topics([["cat", "dog", "vet"]], lambda p: 'Name: "Pets"', progress=False)
    >>> names["name"].tolist()
    ['Pets']
    """
    check_scalar(n_words, "n_words", Integral, min_val=1)
    lists = _word_lists(topics, vocabulary, n_words, 1)
    rows = [{"topic": topic, "words": words} for topic, words in enumerate(lists)]
    table = _put(rows, judge, _NAME if prompt is None else prompt, progress)
    names = list(map(parse_name, table["answer"]))
    labels = [name or ", ".join(words[:3]) for name, words in zip(names, lists, strict=True)]
    return _with_results(table, "name", names, object).assign(label=labels)


def _word_lists(topics: Any, vocabulary: Any, most: int, least: int) -> list[list[str]]:
    if hasattr(topics, "fit") or hasattr(topics, "components_"):
        topics = split_model(topics, vocabulary).top_words(most)
    elif vocabulary is not None:
        raise ValueError("vocabulary names a model's columns. Drop it, since topics holds words.")
    lists = [words[:most] for words in check_topics(topics, min_words=least)]
    if not all(isinstance(word, str) for words in lists for word in words):
        raise TypeError("A judge reads words, not column numbers. Pass model.top_words().")
    return [list(map(str, words)) for words in lists]


def _questions(
    n_topics: int, n_series: int, seed: int
) -> Iterator[tuple[int, int, np.random.Generator]]:
    """Give each question a generator of its own, so that more series keep the cached ones."""
    check_scalar(n_series, "n_series", Integral, min_val=1)
    check_scalar(seed, "random_state", Integral, min_val=0)
    for topic, series in np.ndindex(n_topics, n_series):
        yield topic, series, np.random.default_rng([seed, topic, series])


def _put(rows: list[dict[str, Any]], judge: Judge, prompt: str, progress: bool) -> pd.DataFrame:
    if not isinstance(prompt, str) or "{words}" not in prompt:
        raise ValueError(f"prompt must hold {{words}}, where the words go; got {prompt!r}.")
    prompts = [prompt.replace("{words}", ", ".join(map(_quoted, row["words"]))) for row in rows]
    return pd.DataFrame(rows).assign(answer=pd.Series(ask(judge, prompts, progress), dtype=object))


def _quoted(word: str) -> str:
    """Keep a word that holds a comma or a line break from passing for two, or for a new line."""
    if not word.isprintable():
        return json.dumps(word)
    return json.dumps(word, ensure_ascii=False) if re.search(r'[,"]', word) else word


def _with_results(table: pd.DataFrame, column: str, values: list[Any], dtype: type) -> pd.DataFrame:
    results = pd.Series(values, dtype=dtype)
    if len(unparsed := table["answer"][results.isna()]):
        warnings.warn(
            f"{len(unparsed)} of {len(table)} answers could not be parsed and have no {column}, "
            f"such as {unparsed.iloc[0][:80]!r}. See the 'answer' column, and try another prompt "
            "or judge if there are many.",
            stacklevel=3,
        )
    return table.assign(**{"parsed": results.notna(), column: results})
