"""JWY Theorem 6, derived from the terms of Theorem 11 (Chapter 12).

Up to constants, every term is a power of n times a power of ln n. Making the powers of n equal is
a linear system, and sympy solves it. No exponent of the theorem is written down here.
"""

import dataclasses
import functools
import numbers
from collections.abc import Iterator
from typing import Any, Literal

import sympy
from sympy import Expr

from mixnets import _checks as checks
from mixnets._results import Result

_n, _ln_n, _gamma, _d, _r = sympy.symbols("n ln_n gamma d r", positive=True)
_alpha = sympy.Symbol("alpha", nonnegative=True)


@dataclasses.dataclass(frozen=True)
class Rate(Result):
    """An upper bound on the excess risk, and the sizes that attain it, up to unspecified constants.

    Every value is an exact sympy expression. Its symbols are named n, gamma, d, r and alpha; alpha
    is declared non-negative and the others positive.

    Attributes
    ----------
    exponent, log_power
        The risk is of order n^−exponent · (ln n)^log_power.
    size_exponent
        W·L grows like this power of n, up to logarithms. It is also the largest allowed alpha.
    spacing_exponent
        l grows like this power of n, up to logarithms.
    width, depth, spacing
        The schedules of W, L and l, as functions of n.
    terms
        Theorem 11's four terms under those schedules, named as in `OracleBound`.
    """

    exponent: Expr
    log_power: Expr
    size_exponent: Expr
    spacing_exponent: Expr
    width: Expr
    depth: Expr
    spacing: Expr
    terms: dict[str, Expr]

    def _rows(self) -> Iterator[tuple[str, Any]]:
        values = dict(super()._rows())
        for name, value in (values | values.pop("terms")).items():
            if name != "terms":
                yield name, str(value).replace("log", "ln")


def convergence_rate(
    mixing: Literal["independent", "exponential", "algebraic"],
    *,
    gamma: float | None = None,
    d: int | None = None,
    r: float | None = None,
    alpha: float | None = None,
    dependence: Literal["printed", "swap"] = "printed",
) -> Rate:
    """The rate of truncated least squares over recurrent networks. Omitted numbers stay symbols.

    Parameters
    ----------
    mixing : β(k) is 0, of order exp(−β₁kʳ), or of order k⁻ʳ.
    gamma : the smoothness of the regression function.
    d : the number of entries of a window, d_x·N.
    r : the exponent in β(k). It has no effect on independent data.
    alpha : the part of `size_exponent` that goes to the width. The rest goes to the depth.
    dependence : "printed" is the paper's term and gives its Theorem 6. "swap" is the swap lemma's
        smaller term, and is the book's own result, not peer reviewed.

    Examples
    --------
    >>> convergence_rate("independent").exponent
    2*gamma/(d + 2*gamma)
    >>> [convergence_rate("algebraic", gamma=1, d=2, r=1, dependence=term).exponent
    ...  for term in ("printed", "swap")]
    [1/5, 1/3]
    """
    checks.choice("mixing", mixing, "independent", "exponential", "algebraic")
    checks.choice("dependence", dependence, "printed", "swap")
    values = {} if d is None else {_d: sympy.Integer(checks.integer("d", d))}
    for symbol, value in ((_gamma, gamma), (_r, r)):
        if value is not None:
            values[symbol] = _exact(value, checks.real(symbol.name, value, above=0))
    general = _derive(mixing, dependence)
    if alpha is not None:
        share = _exact(alpha, checks.real("alpha", alpha, least=0))
        size = general.size_exponent.xreplace(values)
        most = size if size.is_number else sympy.Rational(1, 2)  # its supremum over the symbols
        if share > most * (1 + 1e-12):  # the float nearest to the limit counts as the limit
            raise ValueError(f"alpha must be at most the size exponent, {size}, got {alpha}")
        values[_alpha] = min(share, most)
    fields = {name: value for name, value in vars(general).items() if name != "terms"}
    return Rate(
        **{name: value.xreplace(values) for name, value in fields.items()},
        terms={name: term.xreplace(values) for name, term in general.terms.items()},
    )


@functools.cache
def _derive(mixing: str, dependence: str) -> Rate:
    n, ln_n = _n, _ln_n
    size, growth, l = sympy.symbols("size growth l", positive=True)
    J, I = n**_alpha, n ** (size - _alpha)
    # The logarithm of any size is at most of the order of ln n.
    W, L = J * ln_n, I * ln_n  # Theorem 3's sizes
    error = (J * I) ** (-2 * _gamma / _d)  # Theorem 3's error
    log_covering = W**2 * L**2 * ln_n * ln_n  # Lemma 4 at radius 1/n
    weight = n / l if dependence == "printed" else 1

    # The lag (l − 1)N + 1 lies between l and Nl, so β is taken at l.
    if mixing == "independent":
        beta, spacing = sympy.Integer(0), sympy.Integer(1)
    elif mixing == "exponential":  # a spacing that makes β negligible costs only logarithms
        beta = n**-2
        (spacing,) = sympy.solve(sympy.Eq(-(l**_r), _degree(beta, n) * ln_n), l)
    else:
        beta, spacing = l**-_r, n**growth
    terms = {
        "approximation": error**2,
        "generalization": l * log_covering / n,
        "remainder": sympy.sqrt(ln_n) / n,
        "dependence": weight * beta,
    }
    terms = {name: term.subs(l, spacing) for name, term in terms.items()}

    # A term that contains an unknown falls only by raising another, so at best they are all equal.
    contested = [_degree(term, n) for term in terms.values() if term.has(size, growth)]
    equations = [degree - contested[0] for degree in contested[1:]]
    (solution,) = sympy.solve(equations, [size, growth], dict=True)
    solution = {unknown: sympy.factor(value) for unknown, value in solution.items()}

    def order(term: Expr) -> Expr:
        """The term under the solution, without its constant factor."""
        if term == 0:
            return term
        return n ** power(term) * sympy.log(n) ** _degree(term, ln_n)

    def power(term: Expr) -> Expr:
        degree = _degree(term, n).xreplace(solution)
        return degree if degree.has(_alpha) else sympy.factor(degree)

    slowest = power(terms["approximation"])
    leading = [t for t in terms.values() if t != 0 and sympy.cancel(power(t) - slowest) == 0]
    return Rate(
        exponent=-slowest,
        log_power=sympy.Max(*(_degree(term, ln_n) for term in leading)),
        size_exponent=solution[size],
        spacing_exponent=power(spacing),
        width=order(W),
        depth=order(L),
        spacing=order(spacing),
        terms={name: order(term) for name, term in terms.items()},
    )


def _degree(monomial: Expr, base: Expr) -> Expr:
    """The power of `base` in a product of powers."""
    return sympy.expand(base * sympy.expand_log(sympy.log(monomial), force=True).diff(base))


def _exact(value: Any, number: float) -> Expr:
    """A fraction as it is, and a float as the decimal that was typed."""
    if isinstance(value, numbers.Rational):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    return sympy.Rational(repr(number))
