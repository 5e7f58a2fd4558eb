"""Convert the text that follows a flag into its value, or tell argparse what was expected."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

# A split makes at least this many pieces, and this many unless it is told otherwise.
_LEAST_PIECES = 2


def whole_number_from(least: int) -> Callable[[str], int]:
    """Return a converter that takes the whole numbers from `least` up."""

    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"expected a whole number from {least} up, got {text!r}")
        return int(text)

    return convert


def parse_topic_count(text: str) -> int | str:
    """Return a number of topics, or "auto"."""
    if text.lower() == "auto":
        return "auto"
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, or auto, got {text!r}")
    return int(text)


def parse_topic_numbers(text: str) -> list[int]:
    """Return the numbers in a list such as "1,4". Spaces, ";" and "+" separate them too."""
    if not re.fullmatch(r"\s*\d+([\s,;+]+\d+)*[\s,;]*", text):
        raise ArgumentTypeError(f"expected topic numbers such as 1,4, got {text!r}")
    return [int(number) for number in re.findall(r"\d+", text)]


def parse_topic_name(text: str) -> tuple[int, str]:
    """Return the topic and its name, from a text such as "3=Billing"."""
    found = re.fullmatch(r"\s*(?P<topic>\d+)\s*=(?P<name>.*)", text, re.DOTALL)
    if not found:
        raise ArgumentTypeError(f'expected the form "3=Billing", got {text!r}')
    return int(found["topic"]), found["name"].strip()


def parse_split(text: str) -> tuple[int, int]:
    """Return the topic and its number of pieces, from a text such as "2" or "2=3"."""
    found = re.fullmatch(r"\s*(?P<topic>\d+)\s*(?:=\s*(?P<pieces>\d+)\s*)?", text)
    if found:
        n_pieces = int(found["pieces"] or _LEAST_PIECES)
        if n_pieces >= _LEAST_PIECES:
            return int(found["topic"]), n_pieces
    raise ArgumentTypeError(f"expected one topic, such as 2, or 2=3 for three pieces, got {text!r}")


def parse_path(text: str) -> Path:
    """Return the path, with any "~" that the shell has left expanded."""
    return Path(text).expanduser()


def parse_output_path(text: str) -> Path | None:
    """Return the path, or None for "-", which stands for standard output."""
    return None if text == "-" else parse_path(text)
