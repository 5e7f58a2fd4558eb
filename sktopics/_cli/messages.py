"""Put the library's errors and warnings on one line, with flags in place of Python's names."""

import re
from collections.abc import Callable, Iterable

# The kinds of error that the library raises on purpose, with a message for the user.
_EXPECTED = (ValueError, TypeError, OSError, ImportError, FloatingPointError, MemoryError)


def unlabelled_flags(markers: Iterable[str]) -> str:
    """Return the flags that make these cells mean no label."""
    return " ".join(f'--unlabelled="{marker}"' for marker in markers)


# Each pattern is a piece of the library's advice, and not a bare name, which a user's own words in
# a message could hold too.
_ADVICE_AS_FLAGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"([Ll]ower|[Rr]aise) n_components": r"\1 --topics",
    r"([Rr]aise) max_iter": r"\1 --epochs",
    r"into passages of a few hundred words": "into passages with --split",
    r"call encode_documents with trust_remote_code=True": "add --trust-remote-code",
    r'use TextVectorizer\("([\w,]+)"\)': r"use --language \1",
    r"the texts and their language, lower min_df, or set drop_boilerplate=False": (
        "--text-column and --language, lower --min-df, or add --keep-boilerplate"
    ),
    r"pass unlabelled=\[\]": 'add --unlabelled ""',
    r"pass unlabelled=\[(.+?)\]": lambda found: (
        "add " + unlabelled_flags(re.findall("'(.*?)'", found[1]))
    ),
}


def describe_error(error: Exception) -> str:
    """Return the line that tells a user of this error."""
    text = " ".join([str(error) or type(error).__name__, *getattr(error, "__notes__", ())])
    if isinstance(error, OSError) and error.filename and error.strerror:
        text = f"{error.strerror}: {error.filename}"
    elif not isinstance(error, _EXPECTED):
        text = f"{type(error).__name__}: {text} (add --traceback for details)"
    return with_flags(text)


def with_flags(message: str) -> str:
    """Return the message on one line, with its advice as flags."""
    text = " ".join(message.split())
    for pattern, replacement in _ADVICE_AS_FLAGS.items():
        text = re.sub(pattern, replacement, text)
    return text
