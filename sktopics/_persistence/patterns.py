r"""Tell whether a regular expression is sure not to backtrack without end.

`re` has no time limit, and `(\w+)+!` needs hours for one long word. Matching only multiplies its
work where the next character leaves a choice open, so this counts such choices. It errs on the
side of refusing.
"""

import math
import re
import sys
from re import _compiler, _parser  # type: ignore[attr-defined]  # `re` has no public parser
from typing import Any

import numpy as np

_MAX_LENGTH, _MAX_DEPTH, _MAX_WAYS = 500, 6, 1000
_LONG_WORD = 30
# A set of characters is an integer with one bit each. One more bit stands for the match's end.
_END, _SPACE = 1 << (sys.maxunicode + 1), 1 << ord(" ")


class _Unsure(Exception):
    pass


def is_tame(pattern: str) -> bool:
    """Whether there are at most a thousand ways to try the pattern on ordinary words."""
    if len(pattern) > _MAX_LENGTH:
        return False
    try:
        parsed = _parser.parse(pattern)
        return _Analysis(parsed.state).walk(parsed, _END, 0)[1] <= _MAX_WAYS
    except (_Unsure, RecursionError):
        return False
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}.") from error


class _Analysis:
    def __init__(self, state: Any) -> None:
        self.state = state
        codes = np.arange(sys.maxunicode + 1, dtype="<u4")
        self.alphabet = codes.tobytes().decode("utf-32-le", "surrogatepass")
        self.known: dict[str, int] = {}

    def walk(self, nodes: Any, after: int, depth: int) -> tuple[int, float]:
        """Given the characters that can follow `nodes`, give those they start with, and ways."""
        if depth > _MAX_DEPTH:
            raise _Unsure
        total = 1.0
        for operation, argument in reversed(list(nodes)):
            ways = 1.0
            match str(operation):
                case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                    after = self.characters((operation, argument))
                case "AT":
                    pass
                case "SUBPATTERN" if not (argument[1] or argument[2]):  # no flags of its own
                    after, ways = self.walk(argument[3], after, depth)
                case "ATOMIC_GROUP":
                    after, ways = self.walk(argument, after, depth)
                case "ASSERT" | "ASSERT_NOT":
                    ways = self.walk(argument[1], _END, depth + 1)[1]
                    if argument[1].getwidth()[1] > _LONG_WORD:
                        ways *= self.longest_run(argument[1])
                case "BRANCH":
                    after, ways = self.branch(argument[1], after, depth)
                case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                    low, high, body = argument
                    after, ways = self.repeat(low, high, body, after, depth)
                case _:
                    raise _Unsure
            total *= ways
        return after, total

    def branch(self, options: list[Any], after: int, depth: int) -> tuple[int, float]:
        first, ways = 0, 1.0
        for option in options:
            own, own_ways = self.walk(option, after, depth + 1)
            ways = ways + own_ways if own & first else max(ways, own_ways)
            first |= own
        return first, ways

    def repeat(self, low: int, high: int, body: Any, after: int, depth: int) -> tuple[int, float]:
        first = self.walk(body, _END, depth + 1)[0]
        ways = self.walk(body, after | first if high > 1 else after, depth + 1)[1]
        if first & _END or (high > 1 and ways > 1):
            raise _Unsure
        if low < high and first & after:
            ways *= high - low + 1 if high <= _LONG_WORD else self.longest_run(body)
        return first if low else first | after, ways

    def longest_run(self, nodes: Any) -> float:
        """How far `nodes` can reach: to the end of a word, unless they may match a space."""
        for operation, argument in nodes:
            name = str(operation)
            if name.endswith("_REPEAT"):
                stops = self.longest_run(argument[2]) == _LONG_WORD
            elif name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
                stops = not self.characters((operation, argument)) & _SPACE
            else:
                stops = name == "AT"
            if not stops:
                return math.inf
        return _LONG_WORD

    def characters(self, node: tuple[Any, Any]) -> int:
        if repr(node) not in self.known:
            one = _parser.SubPattern(self.state, [node])
            runs = _parser.SubPattern(
                self.state, [(_parser.MAX_REPEAT, (1, _parser.MAXREPEAT, one))]
            )
            matched = np.zeros(len(self.alphabet), bool)
            for run in _compiler.compile(runs).finditer(self.alphabet):
                matched[run.start() : run.end()] = True
            bits = np.packbits(matched, bitorder="little").tobytes()
            self.known[repr(node)] = int.from_bytes(bits, "little")
        return self.known[repr(node)]
