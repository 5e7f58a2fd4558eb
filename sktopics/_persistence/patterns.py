r"""Tell whether a regular expression is sure not to backtrack without end.

`re` has no time limit, and `(\w+)+!` needs hours for one long word. Matching only multiplies its
work where the next character leaves a choice open, so this counts the *ways* to make such choices.
It errs on the side of refusing.

A set of characters is an integer, with one bit for each code point.
"""

import math
import re
import sys
from re import _compiler, _parser  # type: ignore[attr-defined]  # `re` has no public parser
from typing import Any, NamedTuple

import numpy as np

# The most ways in which a pattern may be tried at one place in a text.
_MAX_WAYS = 1000

# A longer pattern is refused unread, since each set of characters takes a pass over Unicode.
_MAX_PATTERN_LENGTH = 500

# The most repeats, alternatives and lookarounds inside each other. The body of a repeat is
# analysed twice, so the work can double with each level.
_MAX_DEPTH = 6

# The length of a long word. A repeat that cannot match a space is taken to stop after so many.
_LONG_WORD = 30

# The set that holds only the end of the match, as one more bit beyond the last code point.
_END = 1 << (sys.maxunicode + 1)

# The set that holds only the space.
_SPACE = 1 << ord(" ")

# The parser's operations that match exactly one character.
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")

# Its operations for `*`, `+`, `?` and `{m,n}`: greedy, lazy and possessive.
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")


class _NoBound(Exception):
    """The pattern may backtrack without end, or uses something that is not analysed."""


class _Summary(NamedTuple):
    """What is known of a piece of a pattern, given the characters that can follow it."""

    first: int
    """The characters that it can start with. If it can be empty, those that follow count too."""
    ways: float
    """In how many ways it can be tried, at most."""


def has_bounded_backtracking(pattern: str) -> bool:
    """Return whether there are at most a thousand ways to try the pattern on ordinary words."""
    if len(pattern) > _MAX_PATTERN_LENGTH:
        return False
    try:
        parsed = _parser.parse(pattern)
        summary = _Analysis(parsed.state).summarize(parsed, following=_END, depth=0)
    except (_NoBound, RecursionError):
        return False
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}.") from error
    return summary.ways <= _MAX_WAYS


class _Analysis:
    """Counts the ways to try one parsed pattern. Each node of it is (operation, argument)."""

    def __init__(self, parser_state: Any) -> None:
        self._parser_state = parser_state  # It holds the pattern's flags.
        code_points = np.arange(sys.maxunicode + 1, dtype="<u4")
        self._all_characters = code_points.tobytes().decode("utf-32-le", "surrogatepass")
        self._sets_by_node: dict[str, int] = {}

    def summarize(self, nodes: Any, following: int, depth: int) -> _Summary:
        """Summarise a sequence of nodes, from its end backwards. Their ways multiply."""
        if depth > _MAX_DEPTH:
            raise _NoBound
        ways = 1.0
        for node in reversed(list(nodes)):
            summary = self._summarize_node(node, following, depth)
            following = summary.first
            ways *= summary.ways
        return _Summary(following, ways)

    def _summarize_node(self, node: tuple[Any, Any], following: int, depth: int) -> _Summary:
        operation, argument = node
        name = str(operation)
        if name in _ONE_CHARACTER:
            return _Summary(self._characters_of(node), 1.0)
        if name == "AT":  # an anchor, such as \b
            return _Summary(following, 1.0)
        if name == "SUBPATTERN":
            _, added_flags, removed_flags, body = argument
            if added_flags or removed_flags:  # They would change the sets of characters.
                raise _NoBound
            return self.summarize(body, following, depth)
        if name == "ATOMIC_GROUP":
            return self.summarize(argument, following, depth)
        if name in ("ASSERT", "ASSERT_NOT"):
            _, body = argument
            return _Summary(following, self._ways_of_lookaround(body, depth))
        if name == "BRANCH":
            _, alternatives = argument
            return self._summarize_alternatives(alternatives, following, depth)
        if name in _REPEATS:
            least, most, body = argument
            return self._summarize_repeat(least, most, body, following, depth)
        raise _NoBound  # such as a reference to an earlier group

    def _ways_of_lookaround(self, body: Any, depth: int) -> float:
        """Return the ways of a lookaround. One of no short length also costs its reach."""
        ways = self.summarize(body, _END, depth + 1).ways
        _, longest_match = body.getwidth()
        if longest_match > _LONG_WORD:
            ways *= self._reach(body)
        return ways

    def _summarize_alternatives(self, alternatives: Any, following: int, depth: int) -> _Summary:
        """Summarise `a|b`. The ways add up only where two can start with the same character."""
        first = 0
        ways = 1.0
        for alternative in alternatives:
            summary = self.summarize(alternative, following, depth + 1)
            if summary.first & first:
                ways += summary.ways
            else:
                ways = max(ways, summary.ways)
            first |= summary.first
        return _Summary(first, ways)

    def _summarize_repeat(
        self, least: int, most: int, body: Any, following: int, depth: int
    ) -> _Summary:
        """Summarise a body that is matched from `least` to `most` times."""
        first = self.summarize(body, _END, depth + 1).first
        can_recur = most > 1
        after_body = following | first if can_recur else following
        ways = self.summarize(body, after_body, depth + 1).ways

        # An empty body can be repeated for ever, and choices in a body multiply with each round.
        can_be_empty = first & _END
        if can_be_empty or (can_recur and ways > 1):
            raise _NoBound

        # If a character could go on with the repeat or end it, each number of rounds is tried.
        if least < most and first & following:
            if most <= _LONG_WORD:
                ways *= most - least + 1
            else:
                ways *= self._reach(body)
        if least == 0:
            first |= following
        return _Summary(first, ways)

    def _reach(self, nodes: Any) -> float:
        """Return over how many characters the nodes can run: a word's, or any number."""
        return _LONG_WORD if self._stops_at_space(nodes) else math.inf

    def _stops_at_space(self, nodes: Any) -> bool:
        """Return whether it is sure that none of the nodes can match a space."""
        for operation, argument in nodes:
            name = str(operation)
            if name in _REPEATS:
                _, _, body = argument
                stops = self._stops_at_space(body)
            elif name in _ONE_CHARACTER:
                stops = not self._characters_of((operation, argument)) & _SPACE
            else:
                stops = name == "AT"
            if not stops:
                return False
        return True

    def _characters_of(self, node: tuple[Any, Any]) -> int:
        """Return the set of characters that a node of one character matches."""
        key = repr(node)
        if key not in self._sets_by_node:
            self._sets_by_node[key] = self._match_all_characters(node)
        return self._sets_by_node[key]

    def _match_all_characters(self, node: tuple[Any, Any]) -> int:
        """Find a node's set by running `node+` over all of Unicode, with the pattern's flags."""
        once = _parser.SubPattern(self._parser_state, [node])
        repeat = (_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, once))
        compiled = _compiler.compile(_parser.SubPattern(self._parser_state, [repeat]))
        is_matched = np.zeros(len(self._all_characters), bool)
        for run in compiled.finditer(self._all_characters):
            is_matched[run.start() : run.end()] = True
        bits = np.packbits(is_matched, bitorder="little")
        return int.from_bytes(bits.tobytes(), "little")
