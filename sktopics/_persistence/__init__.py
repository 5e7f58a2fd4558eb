"""Keep a fitted model in one file that holds no code. doc/saving.md describes the format.

`files` has `save` and `load`. `writer` and `reader` turn the estimators that `classes` lists into
JSON and back, and `values` does so for everything inside them. Each loaded estimator passes
`checks` and `trust`, and the migrations bring one from an earlier format up to date.
"""

from sktopics._persistence.files import load, save

__all__ = ["load", "save"]
