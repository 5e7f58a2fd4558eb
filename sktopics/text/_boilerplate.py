"""Find the lines that are no part of what a document says.

Lines are compared by their keys, which are their letters in lower case.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Set

from sktopics._base.checks import NONE, whole_number
from sktopics._words.frames import strip_frames
from sktopics._words.languages import language_codes
from sktopics._words.lines import COPYRIGHT, AttachedLine, Boilerplate, closing_sentences, line_keys
from sktopics._words.markup import check_texts, strip_markup
from sktopics._words.messages import subject_words
from sktopics._words.repeats import RepeatedLines
from sktopics.text._speakers import find_speakers

# By default, a line that ends its documents must be attached to this many different messages, and
# to as many as this share of the documents.
_FOOTER_MESSAGES = 5
_FOOTER_SHARE = 0.002

# Any other line is more likely to be what people said, and so must be attached to more.
_OTHER_MESSAGES = 10
_OTHER_SHARE = 0.02

# A corpus with fewer documents than those counts needs only all of them, but no fewer than this.
_LEAST_MESSAGES = 3

# This many lines, such as a name, may follow a footer.
_LINES_AFTER_FOOTER = 2

# A document of up to this many lines may be answers, from several columns that were joined.
_MOST_ANSWER_LINES = 4

_EMPTY_ANSWERS = (
    "n/a, na, nil, no, none, nope, nothing, null, nan, idk, ditto, same as above, see above, "
    "no comment, no comments, no further comment, no further comments, no additional comments, "
    "no answer, no response, no opinion, no idea, not applicable, does not apply, not available, "
    "not sure, don't know, i don't know, nothing else, nothing to add, nothing to say, "
    "prefer not to say, no abstract, no abstract available, abstract not available, "
    "no description, image omitted, video omitted, audio omitted, sticker omitted, gif omitted, "
    "this message was deleted, you deleted this message"
)

# A placeholder is some of these words in brackets, as in "[deleted]" and "<Media omitted>".
_PLACEHOLDER_WORD = (
    "no|not|none|abstract|answer|available|blank|body|by|comments?|content|data|deleted|"
    "description|empty|entered|given|image|left|media|message|missing|moderator|omitted|provided|"
    "redacted|removed|response|review|skipped|subject|summary|text|title|unavailable|user"
)
_PLACEHOLDER = re.compile(rf"[\[(<【](?:(?:{_PLACEHOLDER_WORD})\b[ .]?)+[\])>】]\.?", re.IGNORECASE)

# The first number in a notice of copyright is a year.
_NOTICE_YEAR = re.compile(r"\D*(?:19|20)\d\d")

# The only subject words that such a notice may have.
_NOTICE_WORDS = (
    "access article author authors behalf copyright distributed exclusive licence license licensed "
    "licensee ltd open owners permission permitted published reserved respective rights terms"
)

# After "(a)" or "(b)", a "(c)" numbers an item of the list.
_LIST_ITEM = re.compile(r"\(?\b[abAB]\)")

# A reply's quoted lines are repeated through a thread, but they are its subject.
_QUOTED_LINE = re.compile(r"\n[ \t]*[>|].*")


def find_boilerplate(
    texts: Iterable[str],
    *,
    empty_answers: Iterable[str] = (),
    min_documents: int | None = None,
    language: str | Collection[str] | None = "en",
) -> dict[str, int]:
    """Find signatures, footers, speakers and empty answers, for :class:`TextAnalyzer` to ignore.

    A repeated line counts if it is attached to many *different messages*. Greetings, names and
    sign-offs are no message, so a complaint that many people wrote between them stays. So do
    copies of a document. Lines are compared by their letters alone, without markup.

    A label that opens many lines, such as "Ann Lee:" or "Agent:", counts if it says who speaks and
    not what about. Only the label is then ignored.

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
    language : str, sequence of str or None, default="en"
        The texts' language, whose dictionary tells people's names from other labels.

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
    (whole_number(2) | NONE).check(min_documents, "min_documents")
    listed_answers = [*_EMPTY_ANSWERS.split(", "), *check_texts(empty_answers, "empty_answers")]
    bodies = [_QUOTED_LINE.sub("", strip_frames(strip_markup(text))) for text in check_texts(texts)]
    speakers = find_speakers(bodies, language_codes(language))
    labels = Boilerplate.of(speakers)
    bodies = [labels.split_labels(body)[0] for body in bodies]
    if min_documents is None:
        least_for_footers = _least_messages(_FOOTER_MESSAGES, _FOOTER_SHARE, len(bodies))
        least_for_others = _least_messages(_OTHER_MESSAGES, _OTHER_SHARE, len(bodies))
    else:
        least_for_footers = min_documents
        least_for_others = min_documents

    lines = RepeatedLines(bodies)
    attached = lines.find_footers(least_for_footers, _LINES_AFTER_FOOTER)
    attached |= lines.find_banners(least_for_others)
    attached |= lines.find_bare_formulas(least_for_others)
    empty = _find_empty_answers(lines, listed_answers, attached)

    counts = {
        **speakers,
        **_count_by_line(lines, attached - empty, AttachedLine),
        **_count_by_line(lines, empty, str),
        **_find_closing_sentences(bodies, attached | empty, least_for_others),
    }
    return dict(sorted(counts.items(), key=lambda item: item[1], reverse=True))


def _least_messages(count: int, share: float, n_documents: int) -> int:
    """Return to how many different messages a line must be attached, in a corpus of this size."""
    return max(min(count, n_documents), _LEAST_MESSAGES, round(share * n_documents))


def _count_by_line(lines: RepeatedLines, keys: Set[bytes], kind: type[str]) -> dict[str, int]:
    """Return each key's line, as a `kind` with single spaces, and how many documents hold it."""
    counts = {}
    for key in sorted(keys):
        line = " ".join(lines.written[key].split())
        counts[kind(line)] = lines.n_holding[key]
    return counts


def _find_empty_answers(
    lines: RepeatedLines, listed_answers: list[str], attached: Set[bytes]
) -> set[bytes]:
    """Return the keys of the listed answers and the placeholders that stand as answers.

    A line stands as an answer if most of its documents are short, not counting their `attached`
    lines. For a listed answer it is also enough to be one document's only line.
    """
    n_in_short_documents = Counter[bytes]()
    for document, n_copies in lines.copies.items():
        own_lines = set(document) - attached
        if len(own_lines) <= _MOST_ANSWER_LINES:
            for key in own_lines:
                n_in_short_documents[key] += n_copies
    answers = {key for key, n in n_in_short_documents.items() if n > lines.n_holding[key] / 2}

    empty = {key for key in answers if _PLACEHOLDER.fullmatch(lines.written[key].strip())}
    for key in line_keys(strip_markup("\n".join(listed_answers))):
        if key in answers or (key,) in lines.copies:
            empty.add(key)
    return empty


def _find_closing_sentences(texts: list[str], found: Set[bytes], least: int) -> dict[str, int]:
    """Return the boilerplate that ends texts once their lines `found` are gone, with its counts.

    Exports often run a footer, or a publisher's notice, into the text's last line. A footer must
    follow `least` different messages, but a notice of copyright counts even once.
    """
    keys = set()
    with_sentences_as_lines = []
    for text in texts:
        text = _drop_lines(text, found)
        closing = closing_sentences(text)
        if closing and _is_copyright_notice(closing[-1], text):
            keys.add(line_keys(closing[-1])[0])
        earlier_lines = text.rstrip().rpartition("\n")[0]
        with_sentences_as_lines.append("\n".join([earlier_lines, *closing]))

    sentences = RepeatedLines(with_sentences_as_lines)
    keys |= sentences.find_footers(least, lines_after=0)
    return _count_by_line(sentences, keys - found, AttachedLine)


def _drop_lines(text: str, keys: Set[bytes]) -> str:
    """Return `text` without the lines that have these keys."""
    own_keys = line_keys(text)
    if keys.isdisjoint(own_keys):
        return text
    lines_and_keys = zip(text.split("\n"), own_keys, strict=True)
    return "\n".join(line for line, key in lines_and_keys if key not in keys)


def _is_copyright_notice(sentence: str, text: str) -> bool:
    """Return whether a text's last sentence is a sign and a year, then names and legal words."""
    if not (COPYRIGHT.match(sentence) and _NOTICE_YEAR.match(sentence)):
        return False
    if not subject_words(sentence).issubset(_NOTICE_WORDS.split()):
        return False
    if not sentence.startswith("(") or "reserved" in sentence.lower():
        return True
    # A bare "(c)" may also number an item, or mean "circa". A notice opens a sentence.
    before = text[: text.rindex(sentence)].rstrip(" ")
    return before.endswith((".", "!", "?", "\n")) and not _LIST_ITEM.search(before)
