import builtins
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import torch

from mixnets import _checks as checks
from mixnets import estimators


@pytest.mark.parametrize(
    "held",
    [
        [1, 2],
        [Fraction(1), 2],
        np.array([1, 2], dtype=np.float32),
        pd.Series([1, 2], index=[7, 3]),
        pd.Series([1, 2], dtype="Int64"),
        torch.tensor([1.0, 2.0], requires_grad=True),
        torch.tensor([1.0, 2.0], dtype=torch.bfloat16),
    ],
)
def test_arrays_accept_what_users_hold(held):
    result = checks.array("x", held)
    assert result.dtype == np.float64
    assert result.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("held", "message"),
    [
        ([[1, 2], [3, np.nan]], r"x\[1, 1\] is nan"),
        ([np.inf], r"x\[0\] is inf"),
        (["1", "2"], r"x\[0\] is '1', not a real number"),
        (pd.DataFrame({"a": [1.0], "b": ["rain"]}), r"x\[0, 1\] is 'rain'"),
        (pd.Series(pd.to_datetime(["2013-01-01"])), "not a real number"),
        (np.array([1], dtype="timedelta64[s]"), "not a real number"),
        ([1j], "not a real number"),
        ([1, None], r"x\[1\] is None"),
        ([[1], [1, 2]], "x has rows of different lengths"),
        ([10**400], "too large for float64"),
        (np.ma.masked_equal([1, 2], 2), "masked"),
    ],
)
def test_arrays_refuse_the_rest_and_say_where(held, message):
    with pytest.raises((ValueError, TypeError), match=message):
        checks.array("x", held)


def test_numbers_outside_the_supported_range_are_refused():
    assert checks.real("K", 1e100) == 1e100
    assert checks.real("sigma", 1e-200, least=0) == 1e-200  # nothing is divided by it
    assert checks.integer("n", 10**300, wide=True) == 10**300
    for check in (
        lambda: checks.real("x", -1e101),
        lambda: checks.real("x", 1e-101, above=0),
        lambda: checks.integer("x", 10**101),
        lambda: checks.array("x", [0, 1e101]),
    ):
        with pytest.raises(ValueError, match="^x.* outside the supported sizes"):
            check()


def test_whole_numbers_may_be_floats_or_huge():
    assert checks.integer("n", 1e6) == 10**6
    assert checks.integer("n", 10**100) == 10**100
    assert checks.integer("n", np.array(3)) == 3


@pytest.mark.parametrize("value", [2.5, 0, 11, np.nan, np.inf, "3", True, None, [3]])
def test_bad_whole_numbers_are_named(value):
    with pytest.raises((ValueError, TypeError), match="^n must be"):
        checks.integer("n", value, most=10)


def test_strict_and_weak_limits():
    assert checks.real("p", 1, above=0, most=1) == 1
    with pytest.raises(ValueError, match="p must be greater than 0"):
        checks.real("p", 0, above=0, most=1)


def test_lags_name_the_first_bad_entry():
    with pytest.raises(ValueError, match=r"k must be a whole number, got k\[2\] = 2.5"):
        checks.integers("k", [1, 2, 2.5])


@pytest.mark.parametrize(
    "call",
    [
        lambda: estimators.train_classifier([0, 1], [0, 1]),
        lambda: estimators.RNNRegressor().fit([[0], [1]], [0, 1]),
    ],
)
def test_a_missing_torch_says_what_to_install(call, monkeypatch):
    def without_torch(name, *arguments, real=builtins.__import__, **options):
        if name == "torch":
            raise ModuleNotFoundError("No module named 'torch'", name="torch")
        return real(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", without_torch)
    with pytest.raises(ModuleNotFoundError, match="pip install torch"):
        call()
