"""Run the rating and intruder tests of Stammbach et al. (2023), and ask for topics' names."""

import json
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sktopics._base.checks import COUNT, WHOLE, Rule, whole_number
from sktopics._counts.word_lists import check_topics
from sktopics._estimators.wrappers import split_model
from sktopics.llm._judge import Judge, ask
from sktopics.llm._parsing import parse_choice, parse_name, parse_rating

# Kept answers are found by their prompts, so a change to one of these has everything asked again.
_RATING_PROMPT = (
    "How related are these words to each other? Answer with one number: 1 (not very related), "
    "2 (moderately related) or 3 (very related).\n\nWords: {words}"
)
_INTRUDER_PROMPT = (
    "Which of these words is the least related to the others? Answer with that word only."
    "\n\nWords: {words}"
)
_NAME_PROMPT = (
    "What subject do these words share? Answer with a name of one to three words only."
    "\n\nWords: {words}"
)
_PROMPT = Rule(
    "a text that holds {words}, where the words go",
    lambda value: isinstance(value, str) and "{words}" in value,
)

# The intruder test shows this many top words of a topic, with one intruder.
_N_SHOWN_WORDS = 5
# An intruder is among this many top words of another topic, so that it is not merely a rare word.
_N_INTRUDER_SOURCE_WORDS = 10
# A topic that gets no name is labelled with this many top words.
_N_LABEL_WORDS = 3
# A warning shows this many characters of an answer that could not be parsed.
_QUOTED_CHARACTERS = 80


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
    whole_number(2).check(n_words, "n_words")
    word_lists = _list_top_words(topics, vocabulary, min_words=2, max_words=n_words)
    questions = []
    for topic, series, rng in _seed_questions(len(word_lists), n_series, random_state):
        words = rng.permutation(word_lists[topic]).tolist()
        questions.append({"topic": topic, "series": series, "words": words})

    table = _ask_questions(questions, judge, _RATING_PROMPT if prompt is None else prompt, progress)
    ratings = [parse_rating(answer) for answer in table["answer"]]
    _add_parsed_column(table, "rating", pd.Series(ratings, dtype=float))
    return table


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
    whole_number(_N_SHOWN_WORDS).check(n_excluded, "n_excluded")
    max_words = max(n_excluded, _N_INTRUDER_SOURCE_WORDS)
    word_lists = _list_top_words(topics, vocabulary, min_words=_N_SHOWN_WORDS, max_words=max_words)
    questions = []
    for topic, series, rng in _seed_questions(len(word_lists), n_series, random_state):
        candidates = _list_possible_intruders(word_lists, topic, n_excluded)
        intruder = candidates[rng.integers(len(candidates))]
        words = rng.permutation([*word_lists[topic][:_N_SHOWN_WORDS], intruder]).tolist()
        questions.append({"topic": topic, "series": series, "words": words, "intruder": intruder})

    template = _INTRUDER_PROMPT if prompt is None else prompt
    table = _ask_questions(questions, judge, template, progress)
    choices = list(map(parse_choice, table["answer"], table["words"]))
    _add_parsed_column(table, "choice", pd.Series(choices, dtype=object))
    is_correct = table["choice"] == table["intruder"]
    table["correct"] = is_correct.astype(float).where(table["parsed"])
    return table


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
    COUNT.check(n_words, "n_words")
    word_lists = _list_top_words(topics, vocabulary, min_words=1, max_words=n_words)
    questions = [{"topic": topic, "words": words} for topic, words in enumerate(word_lists)]

    table = _ask_questions(questions, judge, _NAME_PROMPT if prompt is None else prompt, progress)
    names = [parse_name(answer) for answer in table["answer"]]
    _add_parsed_column(table, "name", pd.Series(names, dtype=object))
    labels = []
    for name, words in zip(names, word_lists, strict=True):
        labels.append(name or ", ".join(words[:_N_LABEL_WORDS]))
    table["label"] = labels
    return table


def _list_top_words(
    topics: Any, vocabulary: Any, *, min_words: int, max_words: int
) -> list[list[str]]:
    """Return up to `max_words` top words of each topic, from a fitted model or lists of words."""
    if hasattr(topics, "fit") or hasattr(topics, "components_"):
        topics = split_model(topics, vocabulary).top_words(max_words)
    elif vocabulary is not None:
        raise ValueError("vocabulary names a model's columns. Drop it, since topics holds words.")
    word_lists = []
    for words in check_topics(topics, min_words=min_words):
        top_words = words[:max_words]
        if not all(isinstance(word, str) for word in top_words):
            raise TypeError("A judge reads words, not column numbers. Pass model.top_words().")
        word_lists.append([str(word) for word in top_words])  # Plain strings, not NumPy's.
    return word_lists


def _list_possible_intruders(word_lists: list[list[str]], topic: int, n_excluded: int) -> list[str]:
    """Return, sorted, the other topics' top words that are not among this one's first words."""
    candidates: set[str] = set()
    for other, words in enumerate(word_lists):
        if other != topic:
            candidates.update(words[:_N_INTRUDER_SOURCE_WORDS])
    candidates.difference_update(word_lists[topic][:n_excluded])
    if not candidates:
        raise ValueError(
            f"Topic {topic} can have no intruder: no other topic has a top word outside its "
            f"first {n_excluded}. Pass two or more topics that differ, or lower n_excluded."
        )
    return sorted(candidates)


def _seed_questions(
    n_topics: int, n_series: int, random_state: int
) -> Iterator[tuple[int, int, np.random.Generator]]:
    """Yield the topic, the series and a random generator for each question.

    Each question has a generator of its own. So adding series leaves the earlier questions as they
    were, and a cache still answers them.
    """
    COUNT.check(n_series, "n_series")
    WHOLE.check(random_state, "random_state")
    for topic in range(n_topics):
        for series in range(n_series):
            yield topic, series, np.random.default_rng([random_state, topic, series])


def _ask_questions(
    questions: list[dict[str, Any]], judge: Judge, template: str, progress: bool
) -> pd.DataFrame:
    """Put each question's `words` into the template, and return a table with the `answer`s."""
    _PROMPT.check(template, "prompt")
    prompts = []
    for question in questions:
        listed_words = ", ".join(_quote_if_ambiguous(word) for word in question["words"])
        # str.format would trip over any other braces in the caller's prompt.
        prompts.append(template.replace("{words}", listed_words))
    table = pd.DataFrame(questions)
    table["answer"] = pd.Series(ask(judge, prompts, progress), dtype=object)
    return table


def _quote_if_ambiguous(word: str) -> str:
    """Return the word, as a JSON string if it could pass for two words or start a new line."""
    if not word.isprintable():
        return json.dumps(word)
    if "," in word or '"' in word:
        return json.dumps(word, ensure_ascii=False)
    return word


def _add_parsed_column(table: pd.DataFrame, column: str, values: pd.Series) -> None:
    """Add the columns `parsed` and `column`, and warn of the answers that gave no value."""
    table["parsed"] = values.notna()
    table[column] = values
    unparsed = table["answer"][values.isna()]
    if len(unparsed):
        example = unparsed.iloc[0][:_QUOTED_CHARACTERS]
        warnings.warn(
            f"{len(unparsed)} of {len(table)} answers could not be parsed and have no {column}, "
            f"such as {example!r}. See the 'answer' column, and try another prompt or judge if "
            "there are many.",
            stacklevel=3,
        )
