"""Arithmetic on named arrays, written as text. It is parsed and then walked here, so none of it runs as Python."""

import ast
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from ..clinical.values import Array
from ..errors import InputError
from ..stats.logistic import expit

Formula = Callable[[Mapping[str, Array]], Any]

_OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power},
    **{ast.USub: np.negative, ast.UAdd: np.positive},
    **{ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal},
    **{ast.Eq: np.equal, ast.NotEq: np.not_equal},
}
# By name and number of arguments.
_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    **{("ln", 1): np.log, ("log10", 1): np.log10, ("exp", 1): np.exp, ("sqrt", 1): np.sqrt, ("abs", 1): np.abs},
    **{("expit", 1): expit, ("min", 2): np.minimum, ("max", 2): np.maximum, ("where", 3): np.where},
}


def _applied(operation: Callable[..., Any], *parts: Formula) -> Formula:
    # A comparison is worth 1 or 0.
    return lambda named: np.asarray(operation(*(part(named) for part in parts)), dtype=float)


def _formula(node: ast.expr, names: Collection[str]) -> Formula:
    match node:
        case ast.Constant(int() | float() as number):
            return lambda named: float(number)
        case ast.Name(name) if name in names:
            return lambda named: named[name]
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return _applied(_OPERATORS[type(operator)], _formula(operand, names))
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]) if type(operator) in _OPERATORS:
            return _applied(_OPERATORS[type(operator)], _formula(left, names), _formula(right, names))
        case ast.Call(ast.Name(name), arguments, []) if (name, len(arguments)) in _FUNCTIONS:
            return _applied(_FUNCTIONS[name, len(arguments)], *(_formula(part, names) for part in arguments))
    raise InputError(f'"{ast.unparse(node)}" is not a number, an input, an earlier step or a known operation.')


def parse(text: str, names: Collection[str]) -> Formula:
    """`^` raises to a power, and binds more tightly than a minus sign."""
    try:
        tree = ast.parse(" ".join(text.replace("^", "**").split()), mode="eval")
    except SyntaxError as error:
        raise InputError(f'"{text}" is not an expression: {error.msg}.') from None
    return _formula(tree.body, names)
