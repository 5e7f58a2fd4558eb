"""Turn a formula and a table into a design, with formulaic.

formulaic runs a formula's function calls as Python. A program may well build its formula from the
names in a file, so a formula may hold nothing but columns, arithmetic and the functions below.
"""

import ast
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.groups import as_timestamps, is_dates
from sktopics._analysis.variables import TooLittleDataError, read_numbers
from sktopics._readers.names import list_names

_CATEGORY_FUNCTIONS = {"C", "Treatment", "Sum", "contr.treatment", "contr.sum"}
_FUNCTIONS = _CATEGORY_FUNCTIONS | set(
    "I bs cr cs cc poly center scale log log2 log10 exp np.log np.log1p np.sqrt np.exp".split()
)
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.List, ast.Tuple, ast.Constant, ast.keyword)
_OPERATORS = (ast.operator, ast.unaryop, ast.cmpop, ast.expr_context)

# Limits on a design's size. A column of ids would otherwise fill the memory with its categories.
_MAX_CATEGORIES = 200
_MAX_TERMS = 500

_NUMERIC_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_EPOCH = pd.Timestamp("1970-01-01")
_YEAR = pd.Timedelta(days=365.2425)


class Covariates:
    """A formula's right-hand side, and the columns of a table that it uses."""

    def __init__(self, formula: str, data: pd.DataFrame) -> None:
        data = data.rename(columns=str).reset_index(drop=True)
        self._text = formula
        self._formula = _parse(formula, data)
        factors = [factor for term in self._formula for factor in term.factors]
        names = [name for factor in factors for name in _find_columns(factor, data)]
        #: Each column that is used, with NaN for what is missing.
        self.columns = {name: _read_column(data, name) for name in dict.fromkeys(names)}

    def design(self, rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Return rows x terms for these rows, none of which lacks a value, and the terms' names."""
        table = pd.DataFrame(self.columns, index=rows).reset_index(drop=True)
        for name, column in table.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                table[name] = column.cat.remove_unused_categories()
                _check_categories(table[name])
            if column.nunique() == 1:
                raise ValueError(
                    f"The column {name!r} is constant in the rows that count, so its effect cannot "
                    "be told. Take it out of the formula."
                )
        try:
            with np.errstate(all="ignore"):  # What is not finite is named below.
                matrix = self._formula.get_model_matrix(
                    table, context={"C": _as_category}, output="sparse", na_action="ignore"
                )
        except Exception as error:
            raise ValueError(
                f"The formula {self._text!r} does not suit the data: {error}"
            ) from error

        terms = list(matrix.model_spec.column_names)
        size = f"The formula {self._text!r} has {len(terms):,} terms"
        if not 0 < len(terms) <= _MAX_TERMS:
            raise ValueError(f"{size}. Give one that has from 1 to {_MAX_TERMS}.")
        if len(terms) >= len(rows):
            raise TooLittleDataError(f"{size}, for {len(rows):,} texts. It needs more texts.")
        design = matrix.toarray().astype(float, copy=False)
        is_finite = np.isfinite(design).all(axis=0)
        if not is_finite.all():
            raise ValueError(
                f"The term {terms[is_finite.argmin()]!r} is infinite or undefined for some texts, "
                "as the logarithm of 0 is. Correct those values, or change the formula."
            )
        return design, terms


def _parse(formula: str, data: pd.DataFrame) -> Any:
    """Return formulaic's terms. Parsing runs nothing."""
    from formulaic import Formula, SimpleFormula  # It is slow to import.
    from formulaic.errors import FormulaicError
    from formulaic.parser.types import Factor, Term

    if not isinstance(formula, str):
        raise ValueError(f"formula must be a text such as 'party + age', not {formula!r}.")
    if formula in data:
        intercept = Term([Factor("1", eval_method="literal")])
        return SimpleFormula([intercept, Term([Factor(formula, eval_method="lookup")])])
    try:
        parsed = Formula(formula)
    except (FormulaicError, SyntaxError) as error:
        raise ValueError(
            f"The formula {formula!r} cannot be read: {str(error).splitlines()[0]} Put backticks "
            "around a column's name that holds spaces or signs, as in `age group`."
        ) from None
    if not isinstance(parsed, SimpleFormula):
        raise ValueError(
            f"The formula {formula!r} has several parts. Give only its right-hand side, such as "
            "'party + age'. The topics' shares are the left-hand side."
        )
    return parsed


def _find_columns(factor: Any, data: pd.DataFrame) -> list[str]:
    """Return the columns that one factor of a term uses, or refuse it if it is other code."""
    from formulaic.utils.code import sanitize_variable_names

    if factor.eval_method.value == "literal":
        return []
    if factor.eval_method.value == "lookup" or factor.expr in data:
        factor.eval_method = "lookup"  # A column's name stays a name, whatever it looks like.
        return [factor.expr]

    aliases: dict[str, str] = {}  # for the names that stand in backticks
    code = sanitize_variable_names(factor.expr, {}, aliases)
    names = []
    pending: list[ast.AST] = [ast.parse(code, mode="eval").body]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            names.append(aliases.get(node.id, node.id))
        elif isinstance(node, ast.Call) and _is_allowed_call(node):
            pending += [*node.args, *node.keywords]
        elif isinstance(node, _ARITHMETIC + _OPERATORS):
            pending += ast.iter_child_nodes(node)
        else:
            raise ValueError(
                f"The formula's {factor.expr!r} is not a column of data, and is not run as code. A "
                f"formula may use arithmetic and the functions {', '.join(sorted(_FUNCTIONS))}. "
                "Compute anything else in a column of its own."
            )
    return names


def _is_allowed_call(call: ast.Call) -> bool:
    function = ast.unparse(call.func)
    # formulaic pastes the text of a call such as `bs(...)` between double quotes, in new code.
    is_safe_to_paste = function in _CATEGORY_FUNCTIONS or '"' not in ast.unparse(call)
    return function in _FUNCTIONS and is_safe_to_paste


def _read_column(data: pd.DataFrame, name: str) -> pd.Series:
    """Return a column as numbers or categories.

    Dates become years, text such as "4/5" or "N/A" a number, and blank text is missing.
    """
    n_found = list(data.columns).count(name)
    if n_found != 1:
        raise ValueError(
            f"The formula uses {name!r}, but data has {n_found or 'no'} columns of that name. "
            f"Choose from {list_names(list(data.columns))}."
        )
    column = data[name].infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if is_dates(column):
        return _EPOCH.year + (as_timestamps(column) - _EPOCH.as_unit("s")) / _YEAR
    if pd.api.types.infer_dtype(column) in _NUMERIC_KINDS:
        return _as_numbers(column)
    texts = column.astype("string").str.strip().replace("", None)
    # Digits alone are categories, since that is why people make text of years or postcodes.
    if texts.str.contains(r"\d").any() and not texts.str.isdecimal().all():
        with suppress(ValueError):
            return read_numbers(texts, len(texts), name)
    return texts.astype(object).astype("category")


def _as_numbers(column: pd.Series) -> pd.Series:
    """Return numbers as floats, but whole ones as integers, so that `C` names them without ".0"."""
    numbers = column.astype("Float64").astype(float)
    return numbers if numbers.isna().any() or column.dtype.kind != "i" else column.astype(np.int64)


def _as_category(column: Any, *arguments: Any, **keywords: Any) -> Any:
    """Stand in for formulaic's `C`, with a limit on the number of categories."""
    from formulaic.transforms import C

    _check_categories(pd.Series(column))
    return C(column, *arguments, **keywords)


def _check_categories(column: pd.Series) -> None:
    if column.nunique() > _MAX_CATEGORIES:
        raise ValueError(
            f"The column {column.name!r} has {column.nunique():,} categories, and the limit is "
            f"{_MAX_CATEGORIES}. If it holds numbers or dates, convert it. If it names writers or "
            "the like, pass it as cluster."
        )
