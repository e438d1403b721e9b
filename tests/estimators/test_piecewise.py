import itertools

import numpy as np
import pytest
import sympy

from mixnets.estimators.piecewise import PiecewiseConstant
from mixnets.processes import RefreshChain, independent_blocks


def saddle(u, v):
    return u * v / 2 - 1 / 4


def at(values, windows):
    side = round(len(values) ** 0.5)
    row, column = np.floor(side * windows).astype(np.int64).T
    return np.reshape(values, (side, side))[row, column]


def test_least_squares_and_the_oracle_agree_with_enumeration():
    model, rng = PiecewiseConstant(4), np.random.default_rng(0)
    windows, y = rng.random((40, 2)), rng.normal(size=40)
    members = np.array(list(itertools.product(model.levels, repeat=4)))
    assert model.log_size == pytest.approx(np.log(len(members)))
    best = min(members, key=lambda values: np.sum((at(values, windows) - y) ** 2))
    assert model.fit(windows, y).tolist() == best.tolist()
    observed = model.observed_errors(saddle, [windows, windows[::-1] ** 2])
    errors = [np.mean((at(values, windows) - saddle(*windows.T)) ** 2) for values in members]
    assert observed[0].min(axis=1).sum() == pytest.approx(min(errors))
    assert observed[1] == pytest.approx(model.observed_errors(saddle, windows**2))


def test_the_risk_of_a_quadratic_is_exact():
    u, v = sympy.symbols("u v")
    square = (u**2 * v - sympy.Rational(1, 4)) ** 2
    ends = [(sympy.Rational(j, 8), sympy.Rational(j + 1, 8)) for j in range(8)]
    together = 8 * sum(sympy.integrate(square, (u, *end), (v, *end)) for end in ends)
    exact = 0.3 * sympy.integrate(square, (u, 0, 1), (v, 0, 1)) + 0.7 * together
    risk = PiecewiseConstant(9).excess_risk([0.25] * 9, lambda u, v: u**2 * v, stay=0.7)
    assert risk == pytest.approx(float(exact), rel=1e-12)


@pytest.mark.parametrize("cells", [1, 9, 36, 64])
def test_the_oracle_s_error_is_met_on_a_real_chain(cells):
    def truth(u, v):
        return np.sin(6 * u) * v

    model = PiecewiseConstant(cells)
    windows = independent_blocks(RefreshChain(0.8), m=200_000, N=2, seed=0)[..., 0]
    y = truth(*windows.T)
    squares = (at(model.fit(windows, y), windows) - y) ** 2
    assert abs(squares.mean() - model.oracle_error(truth, 0.8)) < 4 * squares.std() / len(y) ** 0.5


@pytest.mark.parametrize(
    ("call", "saying"),
    [
        (lambda model: PiecewiseConstant(8), "must be a square, such as 4 or 9"),
        (lambda model: model.oracle_error(lambda u, v: u + v, 0.5), "scale it down"),
        (lambda model: model.oracle_error(lambda u, v: u[:3], 0.5), "u's shape"),
        (lambda model: model.oracle_error(saddle, 1.5), "stay"),
        (lambda model: model.fit([[0.5, 2]], [0]), "unit square"),
        (lambda model: model.fit([0.5, 0.5, 0.5], [0]), "shape"),
        (lambda model: model.excess_risk([0, 0], saddle, 0), r"values must have shape \(4,\)"),
    ],
)
def test_bad_input_is_refused_by_name(call, saying):
    with pytest.raises(ValueError, match=saying):
        call(PiecewiseConstant(4))


def test_any_process_gives_the_oracle_error_by_sampling():
    model, truth = PiecewiseConstant(9), lambda u, v: u * v - v**2
    sampled = model.oracle_error(truth, RefreshChain(0.7))
    assert sampled == pytest.approx(model.oracle_error(truth, stay=0.7), rel=0.02)
