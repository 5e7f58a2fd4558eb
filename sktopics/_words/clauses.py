"""Cut a sentence into clauses, wherever each side has a subject of its own.

"The food was great, but the wifi never worked" is about two things. "The room was small but clean"
and "I paid twice, but it still failed" are each about one.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import ceil

from sktopics._words.messages import is_first_person
from sktopics._words.segments import count_words, word_pieces
from sktopics._words.small_talk import content_words, list_words, says_nothing

# Each side of a cut has at least this many words that are no function words.
_LEAST_CONTENT_WORDS = 2

# A clause of more words than this lacks its punctuation, as a transcript may.
_LONGEST_CLAUSE = 60
# It is cut into even parts of about this many.
_WORDS_IN_A_PART = 20

# "But" and its like. None of these is a common word of another language.
_CONTRAST_WORDS = frozenset(
    "but however whereas although aber jedoch pero maar però porém ancak fakat tetapi namun nhưng "
    "mutta lecz но однако але αλλά لكن ولكن אבל लेकिन 하지만 그러나 "
    "但是 但 不过 可是 しかし แต่".split()
)
# These are, so each counts only in its own language.
_CONTRASTS_BY_LANGUAGE = {
    "cs": "ale",
    "da": "men",
    "fr": "mais",
    "it": "ma",
    "nb": "men",
    "pl": "ale",
    "pt": "mas",
    "ro": "dar",
    "sk": "ale",
    "sv": "men",
    "tr": "ama",
}

# Each of these patterns matches nothing, at the place where a clause may begin.
_OTHER_JOINTS = (
    r"(?<=[,\u060c]\s)",
    "(?<=\uff0c)",  # the Chinese comma
    r"(?<= [-\u2013\u2014/|] )",
    "(?<!不)(?=但|不过|不過|可是|しかし|แต่)",
    "(?<=けど、)|(?<=[すたい]が、)|(?<=지만 )",
    "(?<=[\u0e00-\u0e7f] )(?=[\u0e00-\u0e7f])",  # Thai has a space in place of a comma or a stop.
    # "and" before a subject and its verb: "and the staff were rude"
    r"\b(?=and (?:(?:the|my|our|your) )?(?:[\w-]{1,30} ){1,2}"
    r"(?:was|were|is|are|has|had|did|does|never)(?:n['\u2019]?t)?\b)",
)

# A clause goes on about the one before it if it opens with one of these. "e" opens "e.g."
_PRONOUNS = frozenset("it they them which whom whose es".split())
_CONTINUING = _PRONOUNS.union(
    "this that who where he she so because including especially such "
    "e eg ie dass weil qui que che".split()
)
_N_OPENING_WORDS = 2

# A clause that opens with one of these only leads up to the clause after it.
_LEADING_UP = frozenset(
    "after as at before because during for from if in on once since to upon when whenever with "
    "wenn als quand lorsque si cuando quando se".split()
)


def find_clauses(sentence: str, codes: tuple[str, ...]) -> Iterator[str]:
    """Yield the clauses of a sentence in the languages `codes`. Only spaces are lost."""
    places = _find_joints(sentence, codes)
    start = 0
    for end in _choose_cuts(sentence, places, codes):
        yield from _in_parts(sentence[start:end])
        start = end
    yield from _in_parts(sentence[start:])


@cache
def _contrast_words(codes: tuple[str, ...]) -> frozenset[str]:
    own = {_CONTRASTS_BY_LANGUAGE[code] for code in codes if code in _CONTRASTS_BY_LANGUAGE}
    return _CONTRAST_WORDS | own


@cache
def _joint_pattern(codes: tuple[str, ...]) -> re.Pattern[str]:
    words = "|".join(sorted(_contrast_words(codes)))
    contrast = rf"(?<=[\s,])(?=(?:{words})[\s,])"
    return re.compile("|".join([contrast, *_OTHER_JOINTS]), re.IGNORECASE)


def _find_joints(sentence: str, codes: tuple[str, ...]) -> list[int]:
    """Return the places at which a clause may begin."""
    places = []
    previous = 0
    for joint in _joint_pattern(codes).finditer(sentence):
        place = joint.start()
        # In "but the wifi and the showers were bad", "and" joins two subjects of one verb.
        n_words = len(content_words(list_words(sentence[previous:place]), codes))
        if n_words >= _LEAST_CONTENT_WORDS or not sentence.startswith("and ", place):
            places.append(place)
        previous = place
    return places


def _choose_cuts(sentence: str, places: list[int], codes: tuple[str, ...]) -> Iterator[int]:
    """Yield those of the `places` at which a clause with a subject of its own begins."""
    if not places:
        return
    # The steps of a story or of a question are about one matter, unless they are set in contrast.
    is_one_matter = is_first_person(sentence) or sentence.endswith("?")
    n_before = 0  # the content words since the last cut
    leads_up = False
    for start, end in pairwise([0, *places, len(sentence)]):
        part = sentence[start:end]
        words = list_words(part.lower())
        n_own = 0 if says_nothing(part, codes) else len(content_words(words, codes))
        has_subjects = min(n_before, n_own) >= _LEAST_CONTENT_WORDS
        is_contrast = not _contrast_words(codes).isdisjoint(words[:1])
        may_cut = is_contrast or not (is_one_matter or leads_up)
        goes_on = not _CONTINUING.isdisjoint(words[:_N_OPENING_WORDS])
        # In a story, a later pronoun points back too: "I sent money, but my friend never got it".
        points_back = is_one_matter and not _PRONOUNS.isdisjoint(words)
        if has_subjects and may_cut and not (goes_on or points_back):
            yield start
            n_before = 0
        n_before += n_own
        leads_up = part.rstrip().endswith(",") and not _LEADING_UP.isdisjoint(words[:1])


def _in_parts(clause: str) -> Iterator[str]:
    """Yield the clause, or even parts of it if it is too long to be one."""
    n_words = count_words(clause)
    if n_words <= _LONGEST_CLAUSE:
        yield clause.strip()
        return
    pieces = word_pieces(clause)
    size = ceil(len(pieces) / ceil(n_words / _WORDS_IN_A_PART))
    for start in range(0, len(pieces), size):
        if part := "".join(pieces[start : start + size]).strip():
            yield part
