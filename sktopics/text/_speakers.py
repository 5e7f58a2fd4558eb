"""Find the labels that say who speaks, and not what about.

"Ann Lee: my parcel is late" and "Delivery: my parcel is late" have the same shape. A label that
recurs is a speaker's if it takes turns within documents, or is a role such as "Agent", or stands
where people's names do and tells nothing about the words after it.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from sktopics._words.line_labels import Label, find_labels
from sktopics._words.lines import LineLabel, line_keys
from sktopics._words.segments import count_words, word_pieces
from sktopics._words.spelling import Spelling
from sktopics.text._cohesion import measure_cohesion
from sktopics.text._stream import Stream

# A label must open this many lines, and as many as this share of the documents.
_LEAST_USES = 3
_LEAST_USE_SHARE = 0.002

# A speaker takes turns if it opens this many lines in each of its documents, on average.
_LEAST_TURNS = 2

# There are speakers only if this share of the documents have one.
_LEAST_SPOKEN_SHARE = 0.05
_MOST_PROBED_TEXTS = 2000

# Names that take no turns are speakers only if this share of the documents have one.
_LEAST_NAMED_SHARE = 0.2

# A speaker's label is followed by this many words, in this share of its uses. "Wifi: bad" needs
# its label.
_LEAST_MESSAGE_WORDS = 3
_LEAST_MESSAGE_SHARE = 0.25

# A label tells about its messages if their cohesion is this high, and this many standard errors.
_LEAST_COHESION = 0.02
_LEAST_ERRORS = 4

# Cohesion is measured on at most about so many messages, and on so many characters of each.
_MOST_MESSAGES = 20_000
_MESSAGE_CHARACTERS = 500

# The parts that people play in a conversation, and the fields of a form that hold any message.
_ROLE = re.compile(
    r"advisor|agent|agente|answer|assistant|body|bot|caller|client|cliente|comments?|customer|"
    r"description|facilitator|guest|host|interviewee|interviewer|kunde|me|message|moderator|"
    r"operator|participant|question|rep|respondent|speaker(?: \w)?|summary|title|"
    r"user|visitor|you",
    re.IGNORECASE,
)

# These open the subject line of a reply. They are so common that they would outvote the names.
_REPLY_PREFIX = re.compile("re|fwd?", re.IGNORECASE)

_WORD = re.compile(r"\w+")


@dataclass
class _Uses:
    """The places where one label stands."""

    written: str
    documents: set[int] = field(default_factory=set)
    messages: list[str] = field(default_factory=list)


def find_speakers(texts: Sequence[str], codes: tuple[str, ...]) -> dict[str, int]:
    """Return each speaker's label, and the number of documents that hold it."""
    spelling = Spelling(codes)
    if len(texts) > _MOST_PROBED_TEXTS:  # Most corpora have none, which a sample shows quickly.
        sample = random.Random(0).sample(texts, _MOST_PROBED_TEXTS)
        if not _find_speakers(sample, spelling):
            return {}
    return _find_speakers(texts, spelling)


def _find_speakers(texts: Sequence[str], spelling: Spelling) -> dict[str, int]:
    least = max(_LEAST_USES, _LEAST_USE_SHARE * len(texts))
    labels = [uses for uses in _gather_labels(texts) if len(uses.messages) >= least]
    labels = [uses for uses in labels if _may_be_speaker(uses.written)]
    speakers = [uses for uses in labels if _ROLE.fullmatch(uses.written)]
    speakers += [uses for uses in labels if _takes_turns(uses, spelling)]
    speakers += _find_people(labels, spelling, _LEAST_NAMED_SHARE * len(texts))
    if _count_documents(speakers) < _LEAST_SPOKEN_SHARE * len(texts):
        return {}
    return {LineLabel(f"{uses.written}:"): len(uses.documents) for uses in speakers}


def _may_be_speaker(label: str) -> bool:
    """Return whether a label has the shape of a name or a role, and not that of a clause."""
    first, *others = label.split()
    is_clause = len(others) > 1 and (first.islower() or others[-1].islower())
    return not (is_clause or _REPLY_PREFIX.fullmatch(label))


def _count_documents(labels: list[_Uses]) -> int:
    return len(set().union(*(uses.documents for uses in labels)))


def _gather_labels(texts: Sequence[str]) -> list[_Uses]:
    by_key: dict[bytes, _Uses] = {}
    for row, text in enumerate(texts):
        end_of_text = Label("", len(text), len(text))
        for label, following in pairwise([*find_labels(text), end_of_text]):
            if key := line_keys(label.text)[0]:
                uses = by_key.setdefault(key, _Uses(label.text))
                uses.documents.add(row)
                end = min(following.start, label.end + _MESSAGE_CHARACTERS)
                uses.messages.append(text[label.end : end])
    return list(by_key.values())


def _takes_turns(uses: _Uses, spelling: Spelling) -> bool:
    """Return whether a name comes again and again in its documents. "Price:" in a list is none."""
    label = uses.written
    may_be_name = label.istitle() and (" " in label or spelling.has_name(label))
    has_turns = len(uses.messages) >= _LEAST_TURNS * len(uses.documents)
    return has_turns and (may_be_name or label.isupper()) and _has_messages(uses)


def _has_messages(uses: _Uses) -> bool:
    n_long = sum(count_words(message) >= _LEAST_MESSAGE_WORDS for message in uses.messages)
    return n_long >= _LEAST_MESSAGE_SHARE * len(uses.messages)


def _find_people(labels: list[_Uses], spelling: Spelling, least_documents: float) -> list[_Uses]:
    """Return the labels that are people's names, if at least so many documents have one.

    A name such as "Rose" may also be a word. So where most labels are surely names, all may be.
    """
    if not labels or _count_documents(labels) < least_documents:
        return []
    said = {word for uses in labels for text in uses.messages for word in _WORD.findall(text)}
    names = [uses for uses in labels if _is_name(uses.written, spelling, said)]
    n_named = sum(len(uses.messages) for uses in names)
    are_all_names = n_named > sum(len(uses.messages) for uses in labels) / 2
    candidates = labels if are_all_names else names
    if _count_documents(candidates) < least_documents:
        return []
    tells = _tell_about_messages(labels)
    return [uses for uses in candidates if uses.written not in tells and _has_messages(uses)]


def _is_name(label: str, spelling: Spelling, said: set[str]) -> bool:
    """Return whether a label is surely a name. `said` has the words of the messages.

    "Mara Quill" is two words of the dictionary. But unlike "Food Quality", nobody says them.
    """
    words = label.lower().split()
    is_full_name = len(words) > 1 and label.istitle() and said.isdisjoint(words)
    return is_full_name or spelling.has_name(label)


def _tell_about_messages(labels: list[_Uses]) -> set[str]:
    """Return those of the labels whose messages are more alike than those of all the labels."""
    step = sum(len(uses.messages) for uses in labels) // _MOST_MESSAGES + 1
    # Copies count once. Whoever sends the most pictures has many lines "<Media omitted>".
    sample = sorted({(uses.written, text) for uses in labels for text in uses.messages[::step]})
    owners = Stream.of([written] for written, _ in sample)
    words = Stream.of(map(str.strip, word_pieces(message.lower())) for _, message in sample)
    cohesion = measure_cohesion(words.counts(), owners.counts())
    tells = (cohesion.value > _LEAST_COHESION) & (cohesion.value > _LEAST_ERRORS * cohesion.error)
    return {written for written, does in zip(owners.items, tells, strict=True) if does}
