"""A function in a Hölder ball (Definition 1 of Jiao, Wang and Yan)."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets.approximation.holder import Evidence, examine

MOST_DERIVATIVES = 1000  # that from_sympy will work out and sample


@dataclass(frozen=True)
class Target:
    """A function on the unit cube, with its smoothness and a bound on its Hölder norm.

    Parameters
    ----------
    f : callable
        Maps points `(batch, dim)` to `(batch,)` or `(batch, d_y)`. At time step t a point is the
        tokens x[1], ..., x[t] laid end to end, so that `dim` is d_x t.
    gamma : float
        The smoothness, r + omega with r a whole number and 0 < omega <= 1.
    K : float
        At least the sum of the suprema of all derivatives up to order r and of the Euclidean
        omega-Hölder constants of those of order r, for each output. This is your claim:
        `approximate` refuses it if `sampled_norm` contradicts it, but samples cannot prove it.
    derivative : callable, needed when gamma > 1
        `derivative(alpha, x)` is the partial derivative for a tuple of orders, shaped as f(x).

    Examples
    --------
    >>> mean = Target(lambda x: x.mean(axis=1), dim=2, gamma=1, K=2)
    >>> mean([[0.25, 0.75]])
    array([[0.5]])
    """

    f: Callable[[Array], ArrayLike]
    dim: int
    gamma: float
    K: float
    derivative: Callable[[tuple[int, ...], Array], ArrayLike] | None = None
    _proved = False  # true of the ready-made targets, whose K is no mere claim

    def __post_init__(self) -> None:
        object.__setattr__(self, "dim", checks.integer("dim", self.dim))
        object.__setattr__(self, "gamma", checks.real("gamma", self.gamma, above=0))
        object.__setattr__(self, "K", checks.real("K", self.K, above=0))
        checks.function("f", self.f, of="points (batch, dim)")
        if self.derivative is None and self.gamma > 1:
            raise ValueError(f"gamma = {self.gamma:g} is above 1, so derivative is needed")
        if self.derivative is not None:
            checks.function("derivative", self.derivative, of="(alpha, x)")

    @classmethod
    def from_sympy(cls, expr: Any, symbols: Any, gamma: float, K: float) -> "Target":
        """A target from a formula. Sympy finds the derivatives, and K and gamma are sampled.

        The target pickles, and so does what `approximate` builds from it.

        Parameters
        ----------
        expr : sympy expression, number, or a list with one for each output
            Text is refused, since sympy would run it as code. Formulas run in float64, and in
            high precision at points where that loses its digits, as sin(x)/x does near 0.
            Leave such a point unpatched: sympy differentiates a `Piecewise` piece by piece.
        symbols : sympy Symbol, or a list with one for each coordinate
            In the order of the tokens. They need not all appear in `expr`.
        gamma, K : float
            As for `Target`. A ValueError reports values that `sampled_norm` contradicts.
            Gamma may call for at most 1,000 partial derivatives.

        Examples
        --------
        >>> import sympy
        >>> x = sympy.Symbol("x")
        >>> root = Target.from_sympy(sympy.sqrt(x), x, gamma=0.5, K=2)
        >>> root([[0.25]]), round(root.sampled_norm, 6)
        (array([[0.5]]), 2.0)
        """
        from mixnets.approximation.symbolic import Formula

        formula = Formula(expr, symbols, checks.real("K", K, above=0))
        dim = formula.dim
        target = cls(functools.partial(formula, (0,) * dim), dim, gamma, K, formula)
        if math.comb(min(target.order, MOST_DERIVATIVES) + dim, dim) > MOST_DERIVATIVES:
            raise ValueError(
                f"gamma = {target.gamma:g} in {dim} variable(s) needs over {MOST_DERIVATIVES} "
                "derivatives; lower gamma"
            )
        _ = target.sampled_norm
        return target

    @property
    def sampled_norm(self) -> float:
        """A lower bound on the Hölder norm, from pairs of points between 1 and 1e-12 apart.

        It raises a ValueError if it exceeds K, or if `derivative` disagrees with `f`. It follows a
        few dozen lines through the cube, so it can miss a narrow spike or a slightly small K.
        Rounding in `f`, as from float32, is measured and forgiven up to 1e-4 of its size, and
        `approximate` adds it to the certificate. A ripple that small and shorter than 1e-4 counts
        as rounding too. For `from_sympy`, only 1e-9 of the size is forgiven, and the next
        derivative is searched for steep places.
        """
        return self._evidence.norm

    @functools.cached_property
    def _evidence(self) -> Evidence:
        checks.fits_in_memory("sampling the target", 4000 * self.dim**2, "lower dim")
        return examine(self)

    @property
    def order(self) -> int:
        """r, the largest whole number strictly below gamma."""
        return math.ceil(self.gamma) - 1

    @property
    def _formula(self) -> Callable[[tuple[int, ...], Array], Any] | None:
        """The derivatives of every order, good to 1e-12 K, if `f` is a formula."""
        source = getattr(self.f, "func", None)
        return source if getattr(source, "every_order", False) else None

    def __call__(self, x: ArrayLike, alpha: tuple[int, ...] = ()) -> Array:
        """f, or its derivative `alpha`, at points `(batch, dim)`: `(batch, d_y)`."""
        x = checks.array("x", x, ndim=2)
        if x.shape[1] != self.dim or ((x < 0) | (x > 1)).any():
            raise ValueError(f"x must be points of the unit cube, of shape (batch, {self.dim})")
        orders = checks.integers("alpha", alpha, least=0)
        alpha = tuple(orders.ravel().tolist())
        if orders.shape not in ((0,), (self.dim,)) or sum(alpha) > self.order:
            raise ValueError(f"alpha must be {self.dim} orders that sum to at most {self.order}")
        if any(alpha) and self.derivative is not None:
            name, raw = f"derivative({alpha}, x)", self.derivative(alpha, x.copy())
        else:
            name, raw = "f(x)", self.f(x.copy())
        values = checks.array(name, raw)
        values = values[:, None] if values.ndim == 1 else values
        checks.shaped(name, values, (len(x), "d_y"), "a number or a row for each point of x")
        sizes = np.abs(values).max(axis=1)
        if (sizes > self.K * (1 + 1e-12)).any():
            raise ValueError(
                f"{name} has size {sizes.max()} at x = {x[sizes.argmax()]}, "
                f"above K = {self.K}; raise K"
            )
        return values.clip(-self.K, self.K)
