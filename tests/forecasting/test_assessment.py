import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression

from mixnets.bounds import forward_interval, kl_inverse
from mixnets.forecasting import assess_forecast, rolling_forecast
from mixnets.forecasting.rivals import naive, naive_rivals, seasons_of
from mixnets.processes import GaussianAR


def hourly(values, name="load", **options):
    return pd.Series(
        values, pd.date_range("2024", periods=len(values), freq="h", **options), name=name
    )


def wave(n=4000, seed=0):
    """A square wave of period 24, and the same with noise."""
    clean = hourly(np.where(np.arange(n) % 24 < 12, 2.0, -2.0))
    return clean, clean + np.random.default_rng(seed).normal(size=n)


def commonest_class(values, horizon):
    return naive_rivals(values, horizon, {}, "0/1")["commonest class"]


def test_scores_agree_with_scikit_learn_and_with_shifted_series():
    clean, observed = wave()
    result = assess_forecast(observed, clean[1000:], horizon=12)
    rules = [clean, observed.shift(12), observed.shift(24), observed.shift(168)]
    scale = np.abs(np.diff(observed[:1000])).mean()
    for (_, row), rule in zip(result.scores.iterrows(), rules, strict=True):
        pair = observed[1000:], rule[1000:]
        error = metrics.mean_absolute_error(*pair)
        expected = [error, metrics.root_mean_squared_error(*pair), error / scale]
        assert row.tolist() == pytest.approx(expected)


def test_the_interval_is_the_forward_one_and_pays_for_each_candidate():
    """A year is a candidate, although the history proves too short for it."""
    clean, observed = wave()
    result = assess_forecast(observed, clean[1000:], horizon=2, clip=3)
    own, rival = (
        ((observed - rule)[1000:].abs() / 3).clip(upper=1) for rule in (clean, observed.shift(24))
    )
    expected = forward_interval(own, baseline=rival, horizon=2, delta=0.05 / 4)
    running = result.intervals["seasonal naive (a day)"]
    lead = ((observed - observed.shift(24)).abs() - (observed - clean).abs())[1000:]
    cut = lead.expanding().mean().to_numpy() + 3 * expected.mean
    assert running["lower"].to_numpy() == pytest.approx(-3 * expected.upper + cut.clip(max=0))
    assert running["upper"].to_numpy() == pytest.approx(-3 * expected.lower + cut.clip(min=0))
    assert result.verdict == "better"
    assert result.clipped == pytest.approx(((observed - clean)[1000:].abs() > 3).mean())


def test_beating_persistence_is_not_enough_on_a_seasonal_series():
    _, observed = wave()
    result = assess_forecast(observed, 0 * observed[1000:], horizon=12)
    assert result.comparisons.loc["persistence", "verdict"] == "better"
    assert result.verdict == "worse"
    assert "worse than seasonal naive (a day)" in result.account


@pytest.mark.parametrize("seed", range(2))
def test_no_rival_uses_what_was_unknown(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random(200) < 0.2, np.nan, rng.integers(3, size=200))
    horizon, period, known = rng.integers(1, 30), rng.integers(1, 12), rng.integers(50, 150)
    changed = np.concatenate([values[: known + 1], rng.integers(3, 9, size=199 - known)])
    for rule in (
        lambda x: naive(x, horizon, period),
        lambda x: commonest_class(x, horizon),
        lambda x: naive_rivals(x, horizon, {}, "squared")["mean so far"],
    ):
        np.testing.assert_array_equal(*(rule(x)[: known + horizon + 1] for x in (values, changed)))
    for t in range(100, 200):
        earlier = [values[s] for s in range(t, -1, -period) if s <= t - horizon]
        assert naive(values, horizon, period)[t] == next(v for v in earlier if not np.isnan(v))
        seen = pd.Series(values[: t - horizon + 1]).value_counts()
        assert seen[commonest_class(values, horizon)[t]] == seen.max()


@pytest.mark.parametrize(
    ("freq", "periods", "expected"),
    [
        ("h", 20_000, [24, 168, 8760]),
        ("15min", 3000, [96, 672, 35040]),
        ("D", 900, [7, 365]),
        ("B", 900, [5, 261]),
        ("W", 200, [52]),
        ("MS", 40, [12]),
        ("ME", 18, [12]),
        ("QS", 30, [4]),
        ("YS", 30, []),
    ],
)
def test_the_step_suggests_the_seasons(freq, periods, expected):
    times = pd.date_range("2001-04", periods=periods, freq=freq, tz="Europe/London")
    assert list(seasons_of(times, None).values()) == expected


def test_a_false_verdict_is_rare_where_the_usual_interval_fails():
    """Who is ahead changes only every 12 steps, the horizon, and each is as likely to be."""
    rng, decided, n = np.random.default_rng(0), [], 1200
    for _ in range(50):
        observed = np.arange(n + 12.0)  # persistence is always wrong by 12
        errors = 12 + 10 * np.repeat(rng.choice([-1, 1], n // 12), 12)
        forecast = observed + np.concatenate([np.full(12, np.nan), errors])
        result = assess_forecast(observed, forecast, horizon=12, delta=0.2)
        running = result.intervals["persistence"]
        naive_margin = 1.28 * errors.std() / n**0.5
        ever = ((running["lower"] > 0) | (running["upper"] < 0)).any()
        decided.append((ever, abs(errors.mean() - 12) > naive_margin))
    ours, independent = np.mean(decided, axis=0)
    assert ours <= 0.2 < independent


@pytest.mark.parametrize(("loss", "power"), [("absolute", 1), ("squared", 2)])
@pytest.mark.parametrize(("horizon", "lags"), [(1, 6), (12, 11)])
def test_the_usual_interval_is_that_of_statsmodels(loss, power, horizon, lags):
    clean, observed = wave(400)
    rivals = {"half": clean / 2}
    result = assess_forecast(observed, clean[100:], horizon=horizon, rivals=rivals, loss=loss)
    leads = ((observed - clean / 2).abs() ** power - (observed - clean).abs() ** power)[100:]
    fit = sm.OLS(leads, np.ones(300)).fit(cov_type="HAC", cov_kwds={"maxlags": lags})
    row = result.comparisons.loc["half"]
    assert row.lead == pytest.approx(leads.mean())
    assert [row.approximate_lower, row.approximate_upper] == pytest.approx(
        fit.conf_int().to_numpy()[0]
    )


@pytest.mark.parametrize(("history", "n"), [(0, 3), (2, 1), (30, 2), (30, 10)])
def test_a_short_series_is_undecided(n, history):
    clean, observed = wave(history + n)
    result = assess_forecast(observed, clean[history:], horizon=2)
    assert result.verdict == "undecided"
    assert "nan" not in result.account
    assert "undecided" in result._repr_html_()


@pytest.mark.parametrize(("loss", "score"), [("absolute", "MAE"), ("squared", "MSE")])
def test_the_lead_is_the_lead_on_a_series_that_grows(loss, score):
    """Given the past, each error is normal, so the lead that was to be expected is known."""
    scale = pd.Series(np.exp(np.arange(4000) / 600))
    observed = scale * (10 + np.random.default_rng(0).normal(size=4000))
    result = assess_forecast(observed, 10 * scale[500:], horizon=1, loss=loss)
    bias = (observed.shift() / scale - 10).abs()[500:]
    if loss == "absolute":
        expected = (scale[500:] * (stats.foldnorm.mean(bias) - stats.halfnorm.mean())).mean()
    else:
        expected = ((scale[500:] * bias) ** 2).mean()
    row, scores = result.comparisons.loc["persistence"], result.scores[score]
    assert row.lead == pytest.approx(scores["persistence"] - scores["forecast"])
    assert row.lower < min(expected, row.lead) <= max(expected, row.lead) < row.upper
    assert row.upper - row.lower < 4 * expected


@pytest.mark.parametrize("loss", ["absolute", "squared"])
def test_later_observations_change_no_earlier_interval(loss):
    clean, observed = wave(900)
    wilder = observed * np.where(np.arange(900) < 600, 1, 50)
    calm, wild = (
        assess_forecast(series, clean[300:], horizon=3, loss=loss).intervals["persistence"][:300]
        for series in (observed, wilder)
    )
    pd.testing.assert_frame_equal(calm, wild)


@pytest.mark.parametrize("clip", [None, 3])
def test_a_few_huge_errors_are_not_clipped_into_a_win(clip):
    clean, observed = wave()
    forecast = clean[1000:].copy()
    forecast.iloc[::500] = 1e6
    table = assess_forecast(observed, forecast, horizon=1, clip=clip).comparisons
    assert (table.verdict == "undecided").all()
    assert ((table.lower <= table.lead) & (table.lead < -1000)).all()


@pytest.mark.parametrize(
    ("options", "cut"),
    [({}, "each change in the series at the largest so far"), ({"clip": 5}, "errors at 5")],
)
def test_a_spike_that_never_came_is_outside_the_guarantee(options, cut):
    """Noise plus 10⁶ with probability 10⁻⁶ has mean 1, so 0 has an expected lead of −1."""
    observed = pd.Series(np.random.default_rng(0).normal(size=5000))
    zero, options = 0 * observed[100:], options | {"horizon": 1, "loss": "squared"}
    result = assess_forecast(observed, zero, rivals={"true mean": zero + 1}, **options)
    lead = ((observed - 1) ** 2 - observed**2)[100:].mean()
    assert f"true mean: {lead:.3g} (guaranteed only after clipping " in result.account
    assert f"for the expected lead after clipping {cut}." in result.account
    assert f"interval is for the expected lead after clipping {cut}," in result._repr_html_()


def test_only_a_verdict_that_clips_says_so():
    clean, observed = wave()
    assumed = {"phi": lambda k: 0 * k, "mu": lambda t: 0, "window": 1}  # has a clip of its own
    plain = assess_forecast(observed, clean[1000:], horizon=1, **assumed)
    assert "after clipping" not in plain.account
    clipped = assess_forecast(observed, clean[1000:], horizon=1, clip=3)
    assert "every rival tried, with 95% confidence after clipping." in clipped.account


def test_a_clip_lets_a_verdict_through_a_spike():
    clean, observed = wave()
    observed.iloc[2000] = 5000
    verdicts = [
        assess_forecast(observed, clean[1000:], horizon=1, clip=c).verdict for c in (None, 4)
    ]
    assert verdicts == ["undecided", "better"]


def test_the_account_says_who_beats_whom():
    clean, observed = wave()
    rivals = {"exact": clean, "flat": 0 * clean, "twin": (0.7 * clean).to_numpy()}
    result = assess_forecast(observed, 0.7 * clean[1000:], horizon=1, rivals=rivals)
    assert result.worse_than == ("exact",)
    for words in ("loses to exact", "beats flat", "is undecided against twin: 0 "):
        assert f"- It {words}" in result.account
    alone = assess_forecast(observed, 0.7 * clean[1000:], horizon=1, delta=0.05 * 4 / 7)
    pd.testing.assert_frame_equal(alone.intervals["persistence"], result.intervals["persistence"])


def test_a_step_that_one_rival_misses_is_scored_for_none():
    clean, observed = wave()
    result = assess_forecast(observed, clean[1000:], horizon=1, rivals={"late": 0 * clean[2500:]})
    assert result.scores.MAE["forecast"] == pytest.approx((observed - clean)[2500:].abs().mean())
    assert "confidence, but only 50% of the steps could be scored." in result.account


def test_the_squared_loss_exposes_a_forecast_of_no_demand():
    rng = np.random.default_rng(0)
    demand = pd.Series(rng.poisson(5, 4000) * (rng.random(4000) < 0.2))
    assert assess_forecast(demand, 0 * demand[500:], horizon=1).verdict == "better"
    result = assess_forecast(demand, 0 * demand[500:], horizon=1, loss="squared")
    assert result.worse_than == ("mean so far",)
    error = metrics.mean_squared_error(demand[500:], demand.expanding().mean().shift()[500:])
    assert result.scores.MSE["mean so far"] == pytest.approx(error)


def test_every_spelling_of_a_forecast_gives_the_same_result():
    clean, observed = wave(600)
    observed.iloc[400:410] = np.nan
    padded = clean.where(np.arange(600) >= 300)
    padded.iloc[500:520] = np.nan
    later = hourly(np.zeros(605))[600:]
    spellings = [
        padded.dropna(),
        padded.to_numpy()[:, None],
        padded.tolist(),
        padded.to_frame(),
        padded.astype("Float64")[::-1],
        pd.concat([padded, later]),
        np.ma.array(clean.to_numpy(), mask=padded.isna()),
    ]
    expected = assess_forecast(observed, padded, horizon=1)
    assert expected.missing == pytest.approx(30 / 300)
    assert "the 10% of steps that could not be scored" in expected.account
    for forecast in spellings:
        assert repr(assess_forecast(observed, forecast, horizon=1)) == repr(expected)


def test_classes_get_the_zero_one_loss_and_the_commonest_class_as_a_rival():
    rng = np.random.default_rng(0)
    observed = pd.Series(rng.choice(["dry", "rain", "snow"], 6000, p=[0.8, 0.1, 0.1]))
    guesses = pd.Series(rng.choice(["dry", "rain"], 6000, p=[0.85, 0.15]))[1000:]
    result = assess_forecast(observed, guesses, horizon=1)
    rates = [
        1 - metrics.accuracy_score(observed[1000:], rule)
        for rule in (guesses, observed.shift()[1000:], ["dry"] * 5000)
    ]
    assert result.scores["error rate"].tolist() == pytest.approx(rates)
    assert result.worse_than == ("commonest class",)
    codes = {"dry": 0, "rain": 1, "snow": 7}
    numbered = assess_forecast(observed.map(codes), guesses.map(codes), horizon=1, loss="0/1")
    assert numbered.account == result.account


def test_the_certificate_shifts_the_lag_and_leaves_a_gap():
    clean, observed = wave()
    observed.iloc[2000] = np.nan
    assumed = {"phi": lambda k: 1.0 * (k < 3), "mu": lambda t: 1 / (t + 1), "window": 4}
    result = assess_forecast(observed, clean[1000:], horizon=2, clip=4, **assumed)
    gap = 3 + 4 + 2 - 1  # the first lag at which examples are independent
    losses = ((observed - clean).abs() / 4).clip(upper=1).fillna(1)[999 + gap :]
    drift = np.mean(1 / (np.arange(gap, 3001) + 1))
    expected = kl_inverse(losses.mean(), gap * np.log(20) / len(losses)) + drift
    assert result.certificate.total == pytest.approx(expected)
    assert "Conditional on your assumptions" in result.account
    printed = float(re.search(r"is at most ([\d.]+)\. ", result.account)[1])
    assert 4 * expected <= printed < 4 * expected + 0.01
    assert result.gap == gap
    assert "a gap of 8" in result.account


INDEPENDENT = {"phi": lambda k: 0 * k, "mu": lambda t: 0, "window": 1}


def test_an_outage_costs_a_certificate_the_same_wherever_it_falls():
    observed = pd.Series(np.arange(3000) % 2.0)
    totals = []
    for outage in (slice(500, 1500), slice(1200, 2200), slice(2000, 3000)):
        forecast = observed.copy()
        forecast.iloc[outage] = np.nan
        for given, start in ((forecast[500:], None), (forecast.dropna()[5:], 500)):
            result = assess_forecast(observed, given, horizon=1, start=start, **INDEPENDENT)
            totals.append(result.certificate.terms["empirical_loss"])
    assert totals == pytest.approx([1000 / 2500] * 6, abs=1e-3)


def test_a_certificate_asks_for_a_start_that_an_outage_may_have_moved():
    clean, observed = wave(600)
    holed = observed.mask(observed.index == observed.index[299])
    for series, forecast in ((observed, clean.shift(300)), (holed, clean[301:])):
        with pytest.raises(ValueError, match="needs start"):
            assess_forecast(series, forecast, horizon=1, **INDEPENDENT)


def test_a_certificate_s_clip_was_known_at_the_first_forecast():
    clean, observed = wave(400)
    wilder = observed * np.where(np.arange(400) <= 60 - 12, 1, 50)
    clips = [
        assess_forecast(y, clean[60:], horizon=12, **INDEPENDENT).clip for y in (observed, wilder)
    ]
    assert clips == pytest.approx([observed[:49].diff(12).abs().quantile(0.99)] * 2)


def test_a_certificate_counts_in_full_a_step_that_read_before_its_window():
    observed = pd.Series(np.zeros(200))
    observed[150] = np.nan
    forecast = rolling_forecast(Latest(), observed, horizon=1, lags=[1], start=100)
    result = assess_forecast(observed, forecast, horizon=1, clip=1, **INDEPENDENT)
    assert result.missing == pytest.approx(1 / 100)
    assert result.certificate.terms["empirical_loss"] == pytest.approx(2 / (101 - result.gap))


def test_the_certificate_holds_on_an_autoregression_with_holes():
    """The forecast's error is a fresh standard normal, and one reading in 50 is lost."""
    rng, process, clip = np.random.default_rng(0), GaussianAR(0.8), 3
    kept = 0.98**2
    risk = kept * stats.halfnorm.expect(lambda e: min(e, clip)) / clip + 1 - kept
    assumed = {"beta": process.beta, "mu": lambda t: np.full_like(t, 0.01), "window": 1}
    for _ in range(2):
        observed = pd.Series(stats.norm.ppf(process.sample(20_000, seed=rng)[:, 0]) / 0.6)
        observed = observed.mask(rng.random(20_000) < 0.02)
        forecast = 0.8 * observed.shift()
        bound = assess_forecast(
            observed, forecast, horizon=1, clip=clip, start=100, **assumed
        ).certificate
        assert bound.terms["empirical_loss"] == pytest.approx(risk, abs=0.01)
        assert bound.terms["drift"] == pytest.approx(0.01)
        assert risk < bound.total < 1.4 * risk


def test_a_win_over_persistence_alone_says_so_at_once():
    _, observed = wave()
    undated = observed.reset_index(drop=True)
    headline = assess_forecast(undated, 0 * undated[1000:], horizon=12).account.split("\n")[0]
    assert "persistence, its only rival" in headline
    assert "seasons=" in headline


def test_holidays_cost_no_forecast():
    time = np.arange(200.0)
    observed = pd.Series(time).mask(time % 25 == 0)
    forecast = rolling_forecast(Latest(), observed, horizon=1, lags=range(1, 25), start=100)
    assert forecast[100:].tolist() == [t - 1 - (t % 25 == 1) for t in range(100, 200)]


def test_months_match_as_periods_whichever_end_dates_them():
    observed = pd.Series(np.arange(40.0), pd.date_range("2020", periods=40, freq="MS"))
    forecast = observed[20:].set_axis(observed.index[20:] + pd.offsets.MonthEnd())
    with pytest.raises(ValueError, match=r"by its end, apply \.to_period"):
        assess_forecast(observed, forecast, horizon=1)
    result = assess_forecast(observed.to_period("M"), forecast.to_period("M"), horizon=1)
    assert result.scores.MAE["forecast"] == 0


def test_a_name_stays_text():
    clean, observed = wave(300)
    page = assess_forecast(observed.rename("<b>$a$ & $b"), clean[100:], horizon=1)._repr_html_()
    assert "&lt;b&gt;$a$ &amp; $b" in page
    assert "<b>" not in page
    assert "<table" in page
    assert "<svg" in page


CLEAN, OBSERVED = wave(100)


@pytest.mark.parametrize(
    ("observed", "forecast", "options", "message"),
    [
        (OBSERVED, np.zeros(50), {}, "pad it with NaN"),
        (OBSERVED, pd.Series(np.zeros(50)), {}, "not among the observed times"),
        (OBSERVED, CLEAN.tz_localize("UTC"), {}, "same time zone"),
        (OBSERVED, CLEAN * np.nan, {}, "no step from start on"),
        (OBSERVED.tolist(), pd.Series(np.zeros(50)), {}, "may only count its rows"),
        (OBSERVED.tolist(), pd.Series(0.0, range(1, 51)), {}, "may only count its rows"),
        (OBSERVED, pd.concat([CLEAN, CLEAN]), {}, "keep one horizon"),
        (OBSERVED, pd.concat({1: CLEAN, 2: CLEAN}), {}, "keep one horizon"),
        (OBSERVED, CLEAN.reset_index().assign(horizon=1), {}, "keep one horizon"),
        (OBSERVED, CLEAN, {"rivals": {"persistence": CLEAN}}, "is taken"),
        (OBSERVED, CLEAN, {"rivals": {"short": [1, 2]}}, r"rivals\['short'\] has 2 values"),
        (OBSERVED, CLEAN * np.inf, {}, "forecast.* is inf"),
        (OBSERVED, np.zeros((100, 2)), {}, "one series or one column"),
        (OBSERVED[::-1], CLEAN, {}, "as its index, in order"),
        (OBSERVED.drop(OBSERVED.index[5]), CLEAN[9:], {}, "consecutive=True"),
        (OBSERVED.astype(str), CLEAN, {}, "numbers as text"),
        (OBSERVED > 0, CLEAN, {}, "predicted classes"),
        (OBSERVED, CLEAN[50:], {"phi": lambda k: 0}, "needs mu, window"),
        (OBSERVED, CLEAN[50:], {"clip": 0}, "clip must be greater"),
        (OBSERVED, CLEAN[50:], {"seasons": [2.5]}, "seasons"),
    ],
)
def test_bad_input_is_refused_by_its_cause(observed, forecast, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        assess_forecast(observed, forecast, horizon=1, **options)


class Latest(RegressorMixin, BaseEstimator):
    """On a series that equals its own time, predicts the latest time that it has been shown."""

    def fit(self, X, y):
        self.latest_ = max(X.max(), y.max())
        return self

    def predict(self, X):
        return np.maximum(X.max(axis=1), self.latest_)


@pytest.mark.parametrize("refit_every", [None, 7])
@pytest.mark.parametrize("horizon", [1, 5])
def test_a_rolling_forecast_never_looks_ahead(horizon, refit_every):
    time = np.arange(60.0)
    options = {"horizon": horizon, "start": 30, "refit_every": refit_every}
    latest = rolling_forecast(Latest(), time, lags=[horizon, 9], **options)
    assert latest[:30].isna().all()
    assert latest[30:].tolist() == (time[30:] - horizon).tolist()

    noise = np.random.default_rng(0).normal(size=(2, 60))
    for known in range(25, 55, 12):
        one, other = (
            rolling_forecast(LinearRegression(), series, lags=[horizon, 9], **options)
            for series in (noise[0], np.where(time <= known, *noise))
        )
        assert one[: known + horizon + 1].equals(other[: known + horizon + 1])
        assert not one.equals(other)


def test_a_rolling_forecast_reads_other_columns():
    driver = hourly(np.random.default_rng(0).normal(size=100))
    observed = 2 * driver.shift(3)
    driver.iloc[80] = np.nan
    forecast = rolling_forecast(
        LinearRegression(),
        observed,
        horizon=3,
        lags=[3],
        start="2024-01-03",
        inputs=driver.to_frame(),
    )
    assert forecast[48:].to_numpy() == pytest.approx(2 * driver.ffill().shift(3)[48:].to_numpy())


def test_a_forecast_is_not_assessed_as_something_that_it_is_not():
    refitted = rolling_forecast(
        Latest(), OBSERVED, horizon=2, lags=[2, 6], start=0.5, refit_every=9
    )
    fixed = rolling_forecast(Latest(), OBSERVED, horizon=2, lags=[2, 6], start=0.5)
    assumed = {"horizon": 2, "beta": lambda k: 0.5**k, "mu": lambda t: 0}
    with pytest.raises(ValueError, match="one fixed model"):
        assess_forecast(OBSERVED, refitted, window=5, **assumed)
    with pytest.raises(ValueError, match="window must be 5"):
        assess_forecast(OBSERVED, fixed, window=2, **assumed)
    with pytest.raises(ValueError, match="horizon must be 2"):
        assess_forecast(OBSERVED, fixed, horizon=12)
    with pytest.raises(ValueError, match="not yet known"):
        rolling_forecast(Latest(), OBSERVED, horizon=2, lags=[1], start=50)
