import numpy as np
import pytest

from mixnets.estimators import learning_curve
from mixnets.processes import GaussianAR, Independent


def zero(X):
    return np.zeros(len(X))


def mean(X, y, seed):
    return lambda X: np.full(len(X), y.mean())


def curve(fit=mean, target=zero, process=None, lengths=(10, 40, 160), **settings):
    settings = {"repeats": 4, "fresh": 5, "seed": 0, "n_jobs": 1} | settings
    return learning_curve(process or Independent(), target, fit, lengths, **settings)


def test_the_mean_has_the_risk_and_the_error_bars_of_a_chi_squared():
    result = curve(noise=2, repeats=400, N=3)
    exact = 4 / (result.lengths - 2)  # n steps hold n − 2 windows
    assert np.all(np.abs(result.risk - exact) < 3 * result.standard_error)
    assert result.standard_error == pytest.approx(exact * np.sqrt(2 / 400), rel=0.3)
    slope = np.polyfit(np.log(result.lengths), np.log(exact), 1)[0]
    assert result.slope == pytest.approx(slope, abs=3 * result.slope_error)
    assert result.slope_error == pytest.approx(np.sqrt(2 / 400) / (2**0.5 * np.log(4)), rel=0.2)


def test_the_learner_gets_consecutive_windows_with_their_responses():
    seen = []

    def fit(X, y, seed):
        seen.append((X, y))
        return zero

    curve(fit, lambda X: X[:, 0, 1], GaussianAR(0.5, d=2), N=3, noise=0)
    X, y = seen[0]
    assert X.shape == (8, 3, 2)
    np.testing.assert_array_equal(X[1:, :-1], X[:-1, 1:])
    np.testing.assert_array_equal(y, X[:, 0, 1])


def test_stacking_changes_nothing():
    def means(X, y, seed):
        return [mean(*pair, seed) for pair in zip(X, y, strict=True)]

    np.testing.assert_array_equal(curve(means, stacked=True).risk, curve().risk)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fit": lambda X, y, seed: None}, "the result of fit must be a function"),
        ({"target": lambda X: X, "N": 2}, "target must have .* one number per window"),
        ({"lengths": [10, 10]}, "two different lengths"),
        ({"noise": 0}, "no error at all"),
    ],
)
def test_a_curve_that_cannot_be_measured_says_why(change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        curve(**change)
