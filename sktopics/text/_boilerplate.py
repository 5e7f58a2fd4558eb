"""Find the lines that are no part of what a document says."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from numbers import Integral

from sklearn.utils import check_scalar

from sktopics._words.lines import COPYRIGHT, AttachedLine, closing_sentences, line_keys
from sktopics._words.markup import check_texts, strip_markup
from sktopics._words.messages import subject_words
from sktopics._words.repeats import RepeatedLines

_EMPTY_ANSWERS = (
    "n/a, na, nil, no, none, nope, nothing, null, nan, idk, ditto, same as above, see above, "
    "no comment, no comments, no further comment, no further comments, no additional comments, "
    "no answer, no response, no opinion, no idea, not applicable, does not apply, not available, "
    "not sure, don't know, i don't know, nothing else, nothing to add, nothing to say, "
    "prefer not to say, no abstract, no abstract available, abstract not available, no description"
)
_PLACEHOLDER_WORD = (
    "no|not|none|abstract|answer|available|blank|body|by|comments?|content|data|deleted|"
    "description|empty|entered|given|image|left|media|message|missing|moderator|omitted|provided|"
    "redacted|removed|response|review|skipped|subject|summary|text|title|unavailable|user"
)
_PLACEHOLDER = re.compile(rf"(?i)[\[(<【](?:(?:{_PLACEHOLDER_WORD})\b[ .]?)+[\])>】]\.?")
_ANSWER_LINES = 4  # Several columns' answers may be joined, with a line for each.

_NOTICE_YEAR = re.compile(r"\D*(?:19|20)\d\d")
_NOTICE_WORDS = (
    "access article author authors behalf copyright distributed exclusive licence license licensed "
    "licensee ltd open owners permission permitted published reserved respective rights terms"
)
_LIST_ITEM = re.compile(r"\(?\b[abAB]\)")

_QUOTED = re.compile(r"\n[ \t]*[>|].*")  # A thread repeats these, and they are its subject.
_LEAST_MESSAGES = 3  # in the smallest corpus
_FOOTER_MESSAGES = 5
_FOOTER_SHARE = 0.002  # of the documents
_OTHER_MESSAGES = 10
_OTHER_SHARE = 0.02
_LINES_AFTER_FOOTER = 2  # such as a name


def find_boilerplate(
    texts: Iterable[str], *, empty_answers: Iterable[str] = (), min_documents: int | None = None
) -> dict[str, int]:
    """Find signatures, footers and answers that say nothing, for :class:`TextAnalyzer` to ignore.

    A repeated line counts if it is attached to many *different messages*. Greetings, names and
    sign-offs are no message, so a complaint that many people wrote between them stays. So do
    copies of a document. Lines are compared by their letters alone, without markup.

    Parameters
    ----------
    texts : iterable of str
        The documents.
    empty_answers : iterable of str, default=()
        More whole answers that say nothing, beside "No comment", "N/A" and the like, and
        placeholders such as "[No abstract available]".
    min_documents : int, default=None
        To how many different messages a line must be attached. By default 5, or 0.2% of the
        documents, for the lines that end a document, and 10, or 2%, for others.

    Returns
    -------
    dict of str to int
        Each line, and the number of documents that hold it, commonest first. The analyzer keeps
        one where it is all that a document says, unless it is an empty answer.

    Examples
    --------
    >>> meals = ["soup", "rice", "fish", "tea", "pie"]
    >>> texts = [f"The {meal} was cold\\nSent from my phone" for meal in meals]
    >>> find_boilerplate(texts + ["Too expensive"] * 9 + ["No comment", "no comment."])
    {'Sent from my phone': 5, 'No comment': 2}
    """
    if min_documents is not None:
        check_scalar(min_documents, "min_documents", Integral, min_val=2)
    listed = [*_EMPTY_ANSWERS.split(", "), *check_texts(empty_answers, "empty_answers")]
    bodies = [_QUOTED.sub("", strip_markup(text)) for text in check_texts(texts)]
    for_footers = min_documents or _least_messages(_FOOTER_MESSAGES, _FOOTER_SHARE, len(bodies))
    for_others = min_documents or _least_messages(_OTHER_MESSAGES, _OTHER_SHARE, len(bodies))

    lines = RepeatedLines(bodies)
    attached = lines.footers(for_footers, _LINES_AFTER_FOOTER) | lines.banners(for_others)
    attached |= lines.courtesies(for_others)
    empty = _empty_answers(lines, listed, attached)

    # Exports often run a footer, or a publisher's notice, into the text's last line.
    found = attached | empty
    bodies = [_without(body, found) for body in bodies]
    sentences = RepeatedLines(map(_with_sentences_as_lines, bodies))
    closing = sentences.footers(for_others, lines_after=0)
    closing.update(line_keys(notice)[0] for notice in map(_copyright_notice, bodies) if notice)

    counts = {
        **_counts(lines, attached - empty, AttachedLine),
        **_counts(lines, empty, str),
        **_counts(sentences, closing - found - {b""}, AttachedLine),
    }
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def _least_messages(number: int, share: float, n_documents: int) -> int:
    return max(min(number, n_documents), _LEAST_MESSAGES, round(share * n_documents))


def _empty_answers(lines: RepeatedLines, listed: list[str], attached: Set[bytes]) -> set[bytes]:
    """Return the listed answers and the placeholders that are mostly a whole answer."""
    answers = Counter[bytes]()
    for document, n_copies in lines.copies.items():
        if len(body := set(document) - attached) <= _ANSWER_LINES:
            answers.update(dict.fromkeys(body, n_copies))
    usual = {key for key, n in answers.items() if 2 * n > lines.holders[key]}
    keys = set(line_keys(strip_markup("\n".join(listed))))
    placeholders = {key for key in usual if _PLACEHOLDER.fullmatch(lines.written[key].strip())}
    return placeholders | {key for key in keys if key in usual or (key,) in lines.copies}


def _copyright_notice(text: str) -> str | None:
    """Return the notice that ends `text`: a mark and a year, then only names and legal words."""
    last = (closing_sentences(text) or [""])[-1]
    if not (COPYRIGHT.match(last) and _NOTICE_YEAR.match(last)):
        return None
    if not subject_words(last).issubset(_NOTICE_WORDS.split()):
        return None
    if last.startswith("(") and "reserved" not in last.lower():  # "(c)" may number an item.
        start = text[: text.rindex(last)].rstrip(" ")
        if _LIST_ITEM.search(start) or not start.endswith((".", "!", "?", "\n")):
            return None
    return last


def _without(text: str, keys: Set[bytes]) -> str:
    pairs = zip(text.split("\n"), line_keys(text), strict=True)
    return "\n".join(line for line, key in pairs if key not in keys)


def _with_sentences_as_lines(text: str) -> str:
    """The last line's closing sentences become lines, below the lines before it."""
    earlier = text.rstrip().rpartition("\n")[0]
    return "\n".join([earlier, *closing_sentences(text)])


def _counts(lines: RepeatedLines, keys: Set[bytes], kind: type[str]) -> dict[str, int]:
    return {kind(" ".join(lines.written[key].split())): lines.holders[key] for key in sorted(keys)}
