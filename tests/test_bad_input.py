"""Every public callable, with each argument spoiled in turn.

A row of `CALLS` is one valid call. The type of each valid argument chooses what replaces it. An
invalid value must be refused by name. An extreme one, at an end of the supported range,
may instead get a sound answer.
"""

import contextlib
import importlib
import inspect
import re
import signal
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
import torch
from scipy import sparse
from sklearn.dummy import DummyRegressor

from mixnets import (
    approximation,
    bounds,
    data,
    estimators,
    explore,
    forecasting,
    networks,
    processes,
)
from mixnets._checks import LARGEST, SMALLEST
from mixnets._results import Result
from mixnets.approximation import Target, blocks, circuit, table
from mixnets.bounds import (
    budget,
    covering,
    margin,
    oracle,
    packing,
    path_norm,
    ramp,
    rates,
    spectral,
    uniform,
)  # fmt: skip
from mixnets.estimators import (
    classifier,
    mixing,
    rademacher,
    regressor,
    replicates,
    sweeps,
)  # fmt: skip
from mixnets.networks import FNN, RNN, ModifiedRNN
from mixnets_book.site.docstrings import public_names

CPU_SECONDS = 5  # for one call
SPARE_MEMORY = 3 * 2**30
NOT_A_NUMBER = {"empty": [], "nan": np.nan, "infinite": np.inf, "text": "3", "shape": [[1, 2]]}


def replacements(valid):
    """The invalid values and the extreme ones for an argument of this type, each by its label."""
    if isinstance(valid, int) and not isinstance(valid, bool):
        invalid = NOT_A_NUMBER | {"negative": -1, "fractional": 2.5}
        return invalid, {"zero": 0, "one": 1, "enormous": 10**12}
    if isinstance(valid, float):
        extreme = {"zero": 0, "tiny": SMALLEST, "enormous": LARGEST}
        return NOT_A_NUMBER | {"negative": -1.5}, extreme
    if isinstance(valid, np.ndarray):
        return array_replacements(valid)
    if isinstance(valid, list) and isinstance(valid[0], tuple):  # layers: spoil the first matrix
        (first, *rest), *others = valid
        invalid, extreme = (
            {label: [(value, *rest), *others] for label, value in values.items()}
            for values in array_replacements(first)
        )
        return invalid | {"no layers": [], "no list": 1.5}, extreme
    invalid = NOT_A_NUMBER | {"negative": -1}
    if inspect.isroutine(valid):
        for label in ("nan", "infinite", "text"):
            invalid[f"returns-{label}"] = lambda *_, value=NOT_A_NUMBER[label], **__: value
    return invalid, {}


def array_replacements(valid):
    def with_last(entry):
        spoiled = valid.astype(object)
        spoiled.flat[-1] = entry
        return spoiled.tolist()

    invalid = {label: with_last(NOT_A_NUMBER[label]) for label in ("nan", "infinite", "text")}
    invalid |= {"empty": valid[:0], "ragged": [[1], [1, 1]], "shape": np.ones((2,) * 5)}
    invalid |= {"endless": range(1, 10**12)}
    extreme = {"one row": valid[:1], "constant": np.ones_like(valid), "zero": 0 * valid}
    signs = {"negative": with_last(-1), "fractional": with_last(0.5)}
    if valid.dtype.kind == "i":
        return invalid | signs, extreme | {"enormous": with_last(10**12)}
    largest = np.where(valid > valid.mean(), LARGEST, -LARGEST)
    return invalid, extreme | signs | {"enormous": largest}


class Call:
    """A function with valid arguments. Those left out are spoiled from their defaults."""

    def __init__(self, function, /, **arguments):
        self.function, self.allowed = function, {}
        parameters = inspect.signature(function).parameters.values()
        self.arguments = {
            p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD
        } | arguments

    def allowing(self, **labels):
        """Name the values that this function may accept, though most refuse them."""
        self.allowed = {name: text.split() for name, text in labels.items()}
        return self

    def run(self, **changes):
        return self.function(**self.arguments | changes)


class Fitting(Call):
    """A scikit-learn estimator, which by convention checks its settings in `fit`."""

    def run(self, **changes):
        return super().run(**changes).fit(WINDOWS, SERIES)


SERIES = np.random.default_rng(0).random(12)
POINTS, LABELS = np.column_stack([SERIES, 1 - SERIES]), np.arange(12) % 2
WINDOWS, LAGS, LAW = POINTS[:, :, None], np.array([1, 2]), np.array([0.75, 0.25])
TABLE = pd.DataFrame({"t": range(12), "x": SERIES})
SQUARE = np.array([[0.9, 0.1], [0.2, 0.8]])
WEIGHTS = {"P": SQUARE[:, :1], "layers": [(SQUARE, SQUARE, LAW)], "Q": SQUARE[:1]}
NET, FEEDFORWARD = RNN(**WEIGHTS), FNN([(SQUARE, LAW), (SQUARE, LAW)])
MODIFIED = ModifiedRNN(**WEIGHTS, linear=[[True, False]])
AMPLIFIED = RNN(**WEIGHTS | {"Q": [[4, 4]]})
TORCH = NET.to_torch()
TARGET, SYMBOL = approximation.wave_target(1, gamma=2), sympy.Symbol("x")
BUILT = approximation.approximate(TARGET, J=2, I=2)
TOKEN = circuit.inputs(1)
REFRESH, CHAIN = processes.RefreshChain(0.5), processes.MarkovChain(SQUARE, LAW)
DRIFTING, TASK = processes.DriftingChain(0.5, LAW), processes.LabelledArcs(REFRESH)
PROCESSES = [
    processes.Independent(), processes.GaussianAR(0.5), processes.Renewal(1), processes.Echo(LAW),
    REFRESH, CHAIN, DRIFTING,
]  # fmt: skip
MODEL = classifier.train_classifier(POINTS, LABELS, hidden=[2], steps=1, seed=0)
TRAINING = {"width": 3, "depth": 1, "K": 1.0, "steps": 2, "learning_rate": 0.01}
FITTED = regressor.RNNRegressor(**TRAINING, random_state=0).fit(WINDOWS, SERIES)
CELLS, TRUTH = estimators.PiecewiseConstant(4), {"truth": lambda u, v: u * v}
SIZES, HOLDER = (
    {"delta": 0.1, "W": 2, "L": 2, "t0": 2, "K": 1.0},
    {"delta": 1e-4, "d": 2, "gamma": 1.0},
)
DEPENDENCE = {"phi": DRIFTING.phi, "mu": DRIFTING.mu, "delta": 0.05}
EITHER = [DEPENDENCE, {"beta": DRIFTING.beta, "mu": DRIFTING.mu, "delta": 0.05}]
SAMPLE = dict(model=MODEL, X=POINTS, y=LABELS, spacing=2, **DEPENDENCE)
LOSS = dict(n=100, empirical_loss=0.1, rademacher=0.1, **DEPENDENCE)
SCRATCH = tempfile.TemporaryDirectory()
SLIDER = explore.Slider("k", "lag", [1, 2])
PANEL = explore.Panel(lambda ax, *_: ax.set_axis_off())
FIGURE = {"panels": [PANEL], "caption": "Nothing."}
CONTROLS = dict(compute=lambda k=1, seed=0: k, sliders=[SLIDER], readout=lambda k: f"{k}", **FIGURE)
EXPLORER, STILL = explore.Explorer(**CONTROLS), explore.Still(**FIGURE)
ANY_RESULT = "returns-nan returns-infinite returns-text"
ANY_SHAPE, GAPS = "empty shape", "nan"

CALLS = [
    # Networks
    Call(RNN, **WEIGHTS),
    Call(NET.__call__, X=WINDOWS).allowing(X="empty"),
    Call(NET.states, X=WINDOWS).allowing(X="empty"),
    *map(Call, [NET.to_torch, NET.unrestricted, FEEDFORWARD.unrestricted, MODIFIED.unrestricted]),
    Call(RNN.from_torch, rnn=TORCH.rnn, readout=TORCH.readout),
    Call(FNN, layers=[(SQUARE, LAW)]),
    Call(FEEDFORWARD.__call__, x=POINTS).allowing(x="empty"),
    Call(ModifiedRNN, **WEIGHTS, linear=[[True, False]]),
    Call(MODIFIED.__call__, X=WINDOWS).allowing(X="empty"),
    Call(MODIFIED.shifts, N=2),
    Call(MODIFIED.shifted, z0=10.0).allowing(z0="shape"),
    Call(MODIFIED.to_rnn, N=2),
    Call(networks.binomial_matrix, n=3),
    Call(networks.binomial_inverse, n=3),
    Call(networks.pad, net=NET, width=3, depth=2),
    Call(networks.compose, outer=NET, inner=NET),
    Call(networks.concatenate, nets=[NET, NET]),
    Call(networks.linear_combination, coefficients=LAW, nets=[NET, AMPLIFIED]),
    Call(networks.fnn_to_rnn, fnn=FEEDFORWARD, d_x=1, N=2),
    Call(networks.fnn_to_modified, fnn=FEEDFORWARD, d_x=1, N=2),
    Call(networks.rnn_to_fnn, rnn=NET, t0=2),
    # Approximation
    Call(Target, f=TARGET.f, dim=1, gamma=2.0, K=TARGET.K, derivative=TARGET.derivative),
    Call(Target.from_sympy, expr=SYMBOL / 2, symbols=[SYMBOL], gamma=1.0, K=2.0)
        .allowing(expr="negative"),
    Call(TARGET.__call__, x=POINTS[:, :1], alpha=np.array([1])).allowing(x="empty", alpha="empty"),
    Call(approximation.power_target, dim=2, gamma=1.5),
    Call(approximation.rough_target, dim=2, gamma=1.5),
    Call(approximation.wave_target, dim=2, gamma=1.5),
    Call(approximation.approximate, targets=[TARGET], J=2, I=2, N=1),
    Call(approximation.approximate_one_layer, target=approximation.wave_target(2, 1), m=2),
    Call(approximation.table_network, table=np.eye(2)).allowing(table="shape"),
    Call(BUILT.trace, tokens=np.array([[0.5]])),
    Call(approximation.probe_sequences, result=BUILT, t=1),
    Call(approximation.measure_errors, result=BUILT),
    # The teaching blocks
    Call(circuit.inputs, d_x=2),
    Call(circuit.relu, signal=circuit.inputs(2), feedback=SQUARE),
    Call(circuit.absolute, signal=TOKEN),
    Call(circuit.carry, signal=TOKEN, depth=2),
    Call(circuit.network, output=circuit.inputs(1)),
    Call(TOKEN.sum),
    Call(circuit.relu(TOKEN).reader),
    Call(TOKEN.__add__, other=LAW).allowing(other=ANY_SHAPE),
    Call(TOKEN.__sub__, other=LAW).allowing(other=ANY_SHAPE),
    Call(TOKEN.__mul__, factor=LAW).allowing(factor=ANY_SHAPE),
    Call(TOKEN.__truediv__, divisor=LAW).allowing(divisor=ANY_SHAPE),
    Call(blocks.register, token=TOKEN, N=2),
    Call(blocks.clip, y=TOKEN, top=1.0),
    Call(blocks.divide, z=TOKEN, unit=2, count=4, J=2, strip=0.5),
    Call(blocks.cell_index, x=TOKEN, n=4, J=2, strip=0.25, shift=LAW).allowing(shift="shape"),
    Call(blocks.address, cell=TOKEN, J=2, I=2),
    Call(blocks.look_up, words=np.ones((1, 2, 2, 2), int), row=TOKEN, column=TOKEN, page=TOKEN),
    Call(blocks.peel, word=TOKEN, position=TOKEN, I=2),
    Call(blocks.parabola, y=TOKEN, J=2, layers=2),
    Call(blocks.product, a=TOKEN, b=TOKEN, J=2, layers=2),
    Call(blocks.taylor, a=TOKEN * LAW, u=TOKEN, alphas=np.array([[0], [1]]), n=2, J=2, layers=1),
    Call(blocks.median, values=circuit.inputs(3)),
    Call(blocks.indicator, clock=TOKEN, t=2),
    Call(blocks.gate, y=TOKEN, switch=TOKEN),
    Call(table.centres, n=2, d=2),
    Call(table.encode, values=SERIES, bits=2).allowing(values=ANY_SHAPE),
    Call(table.pack, plane=LABELS, J=2, I=2).allowing(plane="empty"),
    # Processes
    Call(processes.Independent),
    Call(processes.GaussianAR, correlation=0.5),
    Call(processes.RefreshChain, stickiness=0.5),
    Call(processes.Renewal, exponent=1.0, scale=1.0),
    Call(processes.MarkovChain, transition=SQUARE, start=LAW),
    Call(processes.DriftingChain, stickiness=0.5, start=LAW),
    Call(processes.Echo, start=LAW),
    Call(processes.LabelledArcs, process=REFRESH),
    *(Call(p.beta, k=LAGS).allowing(k=ANY_SHAPE) for p in PROCESSES),
    *(Call(p.phi, k=LAGS).allowing(k=ANY_SHAPE) for p in PROCESSES),
    *(Call(p.mu, i=LAGS).allowing(i=ANY_SHAPE) for p in PROCESSES),
    *(Call(p.sample, n=5, seed=0) for p in [*PROCESSES, TASK]),
    Call(CHAIN.states, n=5, seed=0),
    Call(DRIFTING.marginal, i=LAGS).allowing(i=ANY_SHAPE),
    Call(TASK.sample_target, n=5, seed=0),
    Call(processes.split_blocks, x=POINTS, N=2),
    Call(processes.independent_blocks, process=REFRESH, m=2, N=2, seed=0),
    Call(processes.blocking_distance, process=REFRESH, m=4, N=2, l=2),
    # Bounds for regression
    Call(budget.approximation_budget, J=8, I=8, gamma=1.0, K=1.0, N=2),
    Call(covering.trivial_log_covering, delta=0.1, n=10, K=1.0),
    Call(covering.explicit_log_covering, **SIZES, n=10, d_x=1),
    Call(covering.explicit_log_covering_lp, **SIZES, p=2.0, d_x=1),
    Call(covering.explicit_log_covering_lower, **HOLDER),
    Call(covering.jwy_log_covering, **SIZES, n=10, constant=1.0),
    Call(covering.jwy_log_covering_lp, **SIZES, p=2.0, constant=1.0),
    Call(covering.jwy_log_covering_lower, **HOLDER, constant=1.0),
    Call(packing.greedy_packing, values=POINTS, p=2.0).allowing(p="infinite"),
    Call(packing.greedy_packing(POINTS).centres, delta=0.1),
    Call(oracle.oracle_bound, n=100, N=2, l=2, K=1.0, sigma=0.3, approximation_error=0.1,
         log_covering=5.0, beta=REFRESH.beta),
    Call(oracle.oracle_bound, n=100, N=2, K=1.0, sigma=0.3, approximation_error=0.1,
         log_covering=5.0, beta=REFRESH.beta, dependence="swap"),
    Call(rates.convergence_rate, mixing="independent", gamma=1.0, d=2, r=1.0, alpha=0.0),
    # Bounds for classification
    Call(uniform.ItemisedBound, terms={"loss": 0.5}, spacing=1),
    Call(uniform.mixing_factor, phi=CHAIN.phi, n=10),
    Call(uniform.uniform_bound, **LOSS, spacing=2),
    Call(uniform.uniform_bound, **LOSS | {"delta": None}, spacing=2, log_delta=-3.0)
        .allowing(log_delta="negative"),
    Call(uniform.unsound_theorem_1, **LOSS),
    Call(ramp.margins, scores=POINTS, y=LABELS).allowing(scores="empty"),
    Call(ramp.ramp_loss, margins=SERIES, margin=0.5).allowing(margins=ANY_SHAPE),
    Call(spectral.spectral_complexity, model=MODEL),
    Call(spectral.unsound_lemma_7, n=100, ramp_loss=0.1, B=10.0, T=1.0, W=2, margin=1.0,
         mixing_factor=1.0, drift=0.0, delta=0.05),
    Call(margin.margin_bound, **SAMPLE, margin=1.0),
    Call(path_norm.path_norm_bound, **SAMPLE),
    Call(bounds.path_complexity, model=MODEL),
    Call(bounds.evaluate_coefficient, name="coefficient", coefficient=CHAIN.phi, at=LAGS, most=1.0)
        .allowing(at=ANY_SHAPE, name="text", most="infinite"),
    Call(bounds.default_spacing, phi=CHAIN.phi, n=100),
    Call(bounds.grid_weight, level=1).allowing(level="negative"),
    Call(bounds.concentration_term, n=100, mixing_factor=2.0, delta=0.05),
    Call(bounds.concentration_term, n=100, mixing_factor=2.0, log_delta=-3.0)
        .allowing(log_delta="negative"),
    Call(bounds.path_norm_term, n=100, spacing=2, B=10.0, C=1.0, margin=1.0),
    Call(bounds.spectral_term, n=100, spacing=2, B=10.0, T=1.0, W=2, margin=1.0),
    # Bounds for forecasts, and certificates
    Call(bounds.forecast_oracle_bound, n=100, K=1.0, sigma=0.3, approximation_error=0.1,
         log_covering=5.0, beta=REFRESH.beta),
    Call(bounds.kl_inverse, q=LAW, c=LAW).allowing(q="shape", c="shape"),
    Call(bounds.window_coefficient, coefficient=CHAIN.phi, N=2, horizon=1)
        .allowing(coefficient=ANY_RESULT),
    *(Call(bounds.holdout_bound, losses=SERIES, gap=5, **assumed) for assumed in EITHER),
    *(Call(bounds.pac_bayes_bound, loss=0.1, kl=1.0, m=100, draws=100, spacing=2, **assumed)
      for assumed in EITHER),
    Call(bounds.forward_interval, losses=SERIES, horizon=1, delta=0.05, baseline=1 - SERIES),
    # Estimators
    Call(estimators.PiecewiseConstant, cells=4),
    Call(estimators.fit_curve, curve=np.sin, rho=0.5, n=20, noise=0.3, seed=0),
    Call(CELLS.fit, windows=POINTS, y=SERIES),
    Call(CELLS.excess_risk, values=SERIES[:4], stay=0.5, **TRUTH),
    Call(CELLS.oracle_error, stay=0.5, **TRUTH),
    Call(CELLS.true_errors, stay=0.5, **TRUTH),
    Call(CELLS.observed_errors, windows=POINTS, **TRUTH).allowing(windows="shape"),
    Call(bounds.scaled_forward_interval, scores=SERIES, limits=2 * SERIES, horizon=1, delta=0.05),
    Call(forecasting.sliding_windows, x=POINTS, y=SERIES, N=2),
    Fitting(regressor.RNNRegressor, **TRAINING, N=2, random_state=0),
    Call(regressor.RNNRegressor(**TRAINING, random_state=0).fit, X=WINDOWS, y=SERIES),
    Call(FITTED.predict, X=WINDOWS).allowing(X="empty"),
    Call(replicates.fit_replicates, X=WINDOWS[None], y=SERIES[None], **TRAINING, seed=0),
    Call(replicates.Fit(NET, N=2, K=1.0, loss=0.0).predict, X=WINDOWS).allowing(X="empty"),
    Call(sweeps.sweep, experiment=lambda n, seed: n, settings=[{"n": 1}], seed=0, n_jobs=1)
        .allowing(settings="empty"),
    Call(classifier.train_classifier, X=POINTS, y=LABELS, hidden=LAGS, classes=2, steps=1, seed=0)
        .allowing(hidden="empty"),
    Call(rademacher.rademacher_complexity, values=POINTS, seed=0),
    Call(rademacher.rademacher_from_supremum, supremum=lambda signs, _: signs[:, 0], n=4, seed=0),
    Call(mixing.histogram_beta, x=POINTS, lags=LAGS, shuffles=2, seed=0)
        .allowing(x=GAPS, real="empty"),
    Call(mixing.histogram_beta(POINTS, LAGS, shuffles=2, seed=0).alarm_level, assumed=CHAIN.phi,
         false_alarms=0.05),
    Call(mixing.batch_mean, values=SERIES, batches=2).allowing(real="empty"),
    Call(estimators.effective_sample_size, values=SERIES).allowing(real="empty"),
    Call(estimators.long_run_variance, values=SERIES, lags=2),
    Call(estimators.learning_curve, process=REFRESH, target=lambda X: X[:, 0, 0], lengths=[4, 8],
         fit=lambda X, y, seed: lambda X: X[:, 0, 0] + 1, repeats=2, fresh=3, seed=0, n_jobs=1),
    Call(forecasting.regular_series, data=POINTS, real=LAW)
        .allowing(data=f"{GAPS} infinite text", real="empty"),
    Call(forecasting.regular_series, data=TABLE, time="t", columns=["x"], dayfirst=True,
         real=LAW).allowing(data="shape", time="empty", real="empty"),
    Call(forecasting.forecast_windows, x=POINTS, y=SERIES, N=2, horizon=1, real=LAW)
        .allowing(x=GAPS, y=GAPS, real="empty"),
    Call(forecasting.rolling_forecast, regressor=DummyRegressor(), observed=SERIES, horizon=1,
         lags=LAGS, start=8, refit_every=2, inputs=TABLE[["x"]], real=LAW)
        .allowing(observed=GAPS, real="empty"),
    *(Call(forecasting.assess_forecast, observed=SERIES, forecast=SERIES / 2, horizon=1, seasons=2,
           clip=1.0, loss="absolute", window=2, rivals={"flat": 0 * SERIES}, real=LAW, start=4,
           **assumed)
      .allowing(observed=GAPS, forecast=GAPS, seasons="empty", real="empty") for assumed in EITHER),
    Call(data.jfk_weather),
    # Figures
    Call(explore.readable, value=0.5).allowing(value="negative"),
    Call(explore.Slider, name="k", meaning="lag", values=LAW, start=0.25, symbol="k",
         format=lambda value: f"{value}"),
    Call(explore.Panel, draw=PANEL.draw, size=np.array([4.0, 3.0])),
    Call(explore.Still, **FIGURE),
    Call(explore.Explorer, **CONTROLS),
    Call(explore.Explorer, **CONTROLS, draws=2).allowing(sliders="empty"),
    Call(EXPLORER.results),
    *(Call(figure.save, path=Path(SCRATCH.name, "a.svg")) for figure in (STILL, EXPLORER)),
    *map(Call, [STILL.to_html, STILL.to_pdf, EXPLORER.to_html, EXPLORER.to_pdf, EXPLORER.widget]),
]  # fmt: skip

# Any text will do for these, and these functions are either called later or may return anything.
FREE_TEXT = {"meaning", "symbol", "caption"}
FREE_RESULT = {"f", "derivative", "experiment", "format", "draw", "compute", "readout"}


def is_sound(value):
    """Whether every number in an answer is finite, but for the values that its type documents."""
    if isinstance(value, processes.Process):
        coefficients = np.array([value.beta(LAGS), value.phi(LAGS), value.mu(LAGS)])
        return bool(((coefficients >= 0) & (coefficients <= 1)).all())
    if isinstance(value, packing.GreedyPacking):
        return is_sound(value.distances[1:])
    if isinstance(value, forecasting.Assessment):
        return is_sound([value.scores, value.comparisons.select_dtypes("number")])
    if isinstance(value, pd.DataFrame | pd.Series):  # NaN marks a gap
        return not np.isinf(value.to_numpy()).any()
    if isinstance(value, circuit.Signal):
        return is_sound([value.weights, value.bias])
    if isinstance(value, sympy.Expr):
        return not value.has(sympy.nan, sympy.oo, sympy.zoo)
    if isinstance(value, torch.nn.Module):
        return all(weight.isfinite().all() for weight in value.parameters())
    if isinstance(value, Result | RNN | FNN | ModifiedRNN | Target | regressor.RNNRegressor):
        return is_sound(vars(value))
    if isinstance(value, dict | list | tuple):
        return all(map(is_sound, value.values() if isinstance(value, dict) else value))
    numbers = np.asarray(value.data if sparse.issparse(value) else value)
    return numbers.dtype.kind != "f" or bool(np.isfinite(numbers).all())


@contextlib.contextmanager
def limits():
    """Warnings become errors. On Linux, so do a call that hangs and one that takes much memory."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="error"))
        if sys.platform == "linux":
            import resource

            def give_up(*_):
                raise TimeoutError(f"still running after {CPU_SECONDS} s")

            before = resource.getrlimit(resource.RLIMIT_AS)
            used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            cap = min(size for size in (used + SPARE_MEMORY, *before) if size > 0)
            resource.setrlimit(resource.RLIMIT_AS, (cap, before[1]))
            stack.callback(resource.setrlimit, resource.RLIMIT_AS, before)
            stack.callback(signal.signal, signal.SIGPROF, signal.signal(signal.SIGPROF, give_up))
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            stack.callback(signal.setitimer, signal.ITIMER_PROF, 0)
        yield


def fault(call, name, value, *, must_refuse, to_blame):
    """What is wrong with the response to one replaced argument, if anything."""
    try:
        with limits():
            answer = call.run(**{name: value})
    except (TypeError, ValueError) as error:
        named = set(re.findall(r"\w+", str(error))) & set(to_blame)
        made_too_large = not must_refuse and "outside the supported sizes" in str(error)
        return None if named or made_too_large else f"not named in {error!r}"
    except Exception as error:
        return f"raised {error!r}"
    if must_refuse:
        return "accepted"
    return None if is_sound(answer) else "unsound answer"


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.function.__qualname__)
def test_each_argument_is_answered_or_refused_by_name(call):
    assert is_sound(call.run())
    faults = []
    for name, valid in call.arguments.items():
        if valid is None:  # another row gives it a value
            continue
        invalid, extreme = replacements(valid)
        allowed = [*call.allowed.get(name, [])]
        allowed += ["text"] if name in FREE_TEXT else []
        allowed += ANY_RESULT.split() if name in FREE_RESULT else []
        for label, value in (invalid | extreme).items():
            if label.startswith("returns") and label in allowed:
                continue
            must_refuse = label in invalid and label not in allowed
            # A value that is fine alone may clash with another argument. Either may be named.
            alone = must_refuse or label == "enormous"
            to_blame = [name] if alone else call.arguments
            if found := fault(call, name, value, must_refuse=must_refuse, to_blame=to_blame):
                faults.append(f"{name}, {label}: {found}")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


# These hand their arguments to matplotlib, where NaN is a gap, or to Panel.
DRAWING = {"as_panel", "measured", "proved", "reference", "ring", "trivial"}


def public_callables():
    page = (Path(__file__).parents[1] / "book/reference/api.md").read_text(encoding="utf-8")
    # A self-check must take whatever a student's function returns.
    names = [name for name in re.findall(r"automodule:: (\S+)", page) if "selfcheck" not in name]
    for module in map(importlib.import_module, names):
        for value in (getattr(module, name) for name in public_names(module.__name__)):
            if inspect.isfunction(value) and value.__name__ not in DRAWING:
                yield value
            elif inspect.isclass(value):
                # Users are handed results and signals. A Layer is checked by the RNN that takes it.
                handed = issubclass(
                    value, Result | forecasting.Assessment | circuit.Signal | networks.Layer
                )
                if not handed and value is not processes.Process:  # a base class
                    yield value
                for name, method in inspect.getmembers(value, inspect.isroutine):
                    ours = (getattr(method, "__module__", None) or "").startswith("mixnets")
                    if ours and callable(method) and (name == "__call__" or name[0] != "_"):
                        yield getattr(method, "__func__", method)


def test_every_public_callable_and_argument_has_a_row():
    spoiled = {}
    for call in CALLS:
        names = spoiled.setdefault(getattr(call.function, "__func__", call.function), set())
        names |= {name for name, valid in call.arguments.items() if valid is not None}
    assert [value.__qualname__ for value in public_callables() if value not in spoiled] == []
    for call in CALLS:
        function = getattr(call.function, "__func__", call.function)
        assert spoiled[function] == set(call.arguments), function.__qualname__
