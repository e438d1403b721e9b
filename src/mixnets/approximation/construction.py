"""One recurrent network for a whole sequence of targets: a register, a branch a step, a gate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixnets import _checks as checks
from mixnets._checks import Array, Seed
from mixnets._progress import progress
from mixnets._results import Result
from mixnets.approximation import blocks, table
from mixnets.approximation.branch import branch
from mixnets.approximation.circuit import Reader, carry, inputs, network
from mixnets.approximation.holder import ROUNDING
from mixnets.approximation.plan import Plan, bytes_needed, certificate, plan_branch
from mixnets.approximation.probes import forgiven_rounding, hard_points
from mixnets.approximation.target import Target
from mixnets.bounds.budget import Budget, approximation_budget
from mixnets.networks import RNN
from mixnets.networks.domain import Limit, restricted

CLAIMED = "your K and gamma, which samples can refute but not prove"
MEASURED = ", and rounding measured on samples"


@dataclass(frozen=True, eq=False)
class Approximation(Result):
    """What `approximate` returns. Each sequence has an entry for each target, in order.

    Attributes
    ----------
    network : RNN
        It refuses more than N tokens, or one outside the unit cube. The output of
        `network.unrestricted()` after step N is zero, up to rounding if the gate is a product.
    certificate : array
        The error proved over the whole cube in exact arithmetic, plus 1e-13 K for the network's
        rounding, plus any rounding that was forgiven in the target (see `Target.sampled_norm`).
    paper : Budget
        Theorem 3's width, depth and errors at the largest K. The theorem has a single gamma: with
        several, it is not admissible, the sizes use the largest and each error uses its own.
    targets, plans
        What was asked for, and the layout of each branch.
    rests_on : str
        What the certificate takes on trust. Only the ready-made targets have a proved K.
    """

    network: RNN
    certificate: Array
    paper: Budget
    targets: tuple[Target, ...] = field(repr=False)
    plans: tuple[Plan, ...] = field(repr=False)
    _readers: tuple[dict[str, Reader], ...] = field(repr=False)
    rests_on: str = CLAIMED

    def trace(self, tokens: ArrayLike) -> dict[str, Array]:
        """Follow one sequence `(t, d_x)` through branch t, reading the network's hidden states.

        In order: "x"; then, a row for each shifted copy, the "index" along each axis, the "cell",
        its "row", "column", "page" and "position", each round's "words 1" and "bits 1", the "codes"
        and their "coefficients" (derivatives over K), the "offset" from the centre in cells (when
        gamma > 1) and the "copies" of 1 + f / K; last their "median" and the "output".
        """
        tokens, d_x = checks.array("tokens", tokens), self.network.d_x
        tokens = tokens.reshape(-1, 1) if tokens.ndim < 2 and d_x == 1 else tokens
        steps = self._steps()
        if tokens.shape[1:] != (d_x,) or len(tokens) not in steps:
            raise ValueError(f"tokens must have shape (t, {d_x}), t in {steps}, got {tokens.shape}")
        checks.each("tokens", tokens, (tokens >= 0) & (tokens <= 1), "lie in the unit cube")
        states, readers = self.network.states(tokens[None]), self._readers[steps.index(len(tokens))]
        return {name: read(states)[0, -1] for name, read in readers.items()}

    def _steps(self) -> list[int]:
        return [target.dim // self.network.d_x for target in self.targets]


def approximate(
    targets: Target | Iterable[Target], J: int, I: int, *, gate: str = "exact", N: int | None = None
) -> Approximation:
    """Build the network of Theorem 3, whose error at step t is of order (JI)^(-2 gamma / (d_x t)).

    Parameters
    ----------
    targets
        One for each time step t = 1, ..., N, of `dim` d_x t. They may differ in gamma and K.
        A target is refused if `sampled_norm`, or a probe like those of `measure_errors`,
        contradicts its gamma and K.
    J, I
        The width is of order J log J and the depth I log I. J >= 2, 1 <= I <= 52 and
        (JI)^2 >= 2^(d_x N). The theorem's own lower limits on J and I are not needed.
    gate : "exact" or "product"
        How a branch is silenced at the other steps. The exact gate is one layer. The paper's gate
        multiplies by the step's indicator, here with `blocks.product` in I layers. That adds
        K J^(-2I) to the certificate, and 1e-13 times the sum of the K for rounding.
    N
        The length of the sequences, if the targets are only for its last steps. The output at the
        earlier steps is zero. Without it, a lone target reads one token of size `dim`.

    Examples
    --------
    >>> means = [Target(lambda x: x.mean(axis=1), dim=t, gamma=1, K=2) for t in (1, 2)]
    >>> result = approximate(means, J=8, I=8)
    >>> result.network([[0.2, 0.6]]).ravel().round(2)
    array([0.2, 0.4])
    >>> result.certificate.round(4)
    array([0.0003, 0.0253])
    >>> approximate(means[1], J=8, I=8, N=2).network([[0.2, 0.6]]).ravel().round(2)
    array([0. , 0.4])
    """
    targets, steps = _targets_and_steps(targets, N)
    J, I = checks.integer("J", J, least=2), checks.integer("I", I)
    if I > table.WORD_LIMIT:
        raise ValueError(f"I must be at most 52, the bits in a float64 word, got {I}; raise J")
    checks.choice("gate", gate, "exact", "product")
    plans = tuple(plan_branch(target, J, I) for target in targets)
    N, d_x, d_y = steps[-1], targets[0].dim // steps[0], _output_size(targets)
    size = sum(bytes_needed(plan, J, I, d_y) for plan in plans)
    checks.fits_in_memory("building this network", size, "lower J, I, gamma or the dimensions")
    paper = _paper(targets, steps, J, I, d_y)

    slots, clock = blocks.register(inputs(d_x), N)
    branches = []
    errors, forgiven = np.zeros((2, len(targets)))
    for k, (target, plan) in enumerate(zip(progress(targets, "branches"), plans, strict=True)):
        centres = table.centres(plan.n, target.dim)
        derivatives = [target(centres, alpha) for alpha in progress(plan.alphas, "tabulating")]
        errors[k] = certificate(target, plan, J)
        if not target._proved:
            forgiven[k] = forgiven_rounding(target, plan, derivatives)
        step, coordinate = np.divmod(np.arange(target.dim), d_x)
        x = slots[steps[k] - 1 - step, coordinate]
        branches.append(branch(x, target, plan, derivatives, J, I))

    depth = max(stages["median"].depth for stages in branches)
    clock = carry(clock, depth - 1)
    for t, target, stages in zip(steps, targets, branches, strict=True):
        y, switch = carry(stages["median"], depth) - 1, blocks.indicator(clock, t)
        gated = blocks.gate(y, switch) if gate == "exact" else blocks.product(y, switch, J, I)
        stages["output"] = target.K * gated
    first, *others = (stages["output"] for stages in branches)

    if gate == "product":
        # A product with 0 is 0 but for rounding, so only the open gate adds its J^(-2I).
        K = np.array([target.K for target in targets])
        errors += K * float(J) ** (-2 * I) + ROUNDING * K.sum()

    net = restricted(network(sum(others, start=first)), Limit(0, 1, N))
    readers = tuple({name: part.reader() for name, part in stages.items()} for stages in branches)
    rests_on = "each target's proved K" if all(target._proved for target in targets) else CLAIMED
    rests_on += MEASURED if forgiven.any() else ""
    return Approximation(net, errors + forgiven, paper, targets, plans, readers, rests_on)


def probe_sequences(
    result: Approximation, t: int, *, count: int = 100, seed: Seed = 0
) -> dict[str, Array]:
    """Hard inputs for time step t, by kind: at most `count` sequences `(t, d_x)` of each.

    The kinds are "corners" of the cube, "random" points, "edges" where cells of some shifted copy
    meet, and "strips", inside which a staircase is rising. On edges and strips each coordinate
    aims at a copy of its own, so that as many copies as possible go wrong at once.
    """
    checks.instance("result", result, Approximation)
    steps, count = result._steps(), checks.integer("count", count)
    t = checks.integer("t", t, least=steps[0], most=steps[-1])
    plan, d = result.plans[t - steps[0]], t * result.network.d_x
    checks.fits_in_memory("the probes", 128 * count * d, "lower count")
    points = hard_points(plan, d, count, checks.generator("seed", seed))
    return {kind: x.reshape(len(x), t, -1) for kind, x in points.items()}


def measure_errors(result: Approximation, *, count: int = 100, seed: Seed = 0) -> Array:
    """The largest error on `probe_sequences` for each target: a lower bound on the supremum.

    >>> from mixnets.approximation import wave_target
    >>> result = approximate([wave_target(t, gamma=2) for t in (1, 2)], J=4, I=4)
    >>> measure_errors(result) <= result.certificate
    array([ True,  True])
    """
    checks.instance("result", result, Approximation)
    errors = []
    for t, target in zip(progress(result._steps(), "time steps"), result.targets, strict=True):
        X = np.concatenate(list(probe_sequences(result, t, count=count, seed=seed).values()))
        errors.append(np.abs(result.network(X)[:, -1] - target(X.reshape(len(X), -1))).max())
    return np.array(errors)


def _targets_and_steps(targets: Any, N: int | None) -> tuple[tuple[Target, ...], range]:
    listed = tuple(targets) if isinstance(targets, Iterable) else (targets,)
    if not listed or not all(isinstance(target, Target) for target in listed):
        kind = TypeError if listed else ValueError
        raise kind(f"targets must be a Target or a list of at least one, got {targets!r}")
    N = len(listed) if N is None else checks.integer("N", N, least=len(listed))
    steps = range(N - len(listed) + 1, N + 1)
    d_x = max(1, listed[0].dim // steps[0])
    for k, (t, target) in enumerate(zip(steps, listed, strict=True)):
        if target.dim != t * d_x:
            raise ValueError(
                f"with N = {N}, targets[{k}] must have dim {t * d_x}, for {t} tokens of size "
                f"{d_x}, got {target.dim}"
            )
    return listed, steps


def _output_size(targets: Sequence[Target]) -> int:
    """d_y. Sampling the diagonal also checks two corners, which no cell centre reaches."""
    diagonal = np.linspace(0, 1, 5)[:, None]
    sizes = [target(diagonal.repeat(target.dim, axis=1)).shape[1] for target in targets]
    if len(set(sizes)) > 1:
        raise ValueError(f"targets must all have the same number of outputs, got {sizes}")
    return sizes[0]


def _paper(targets: Sequence[Target], steps: range, J: int, I: int, d_y: int) -> Budget:
    K, N, d_x = max(target.K for target in targets), steps[-1], targets[0].dim // steps[0]
    budgets = {
        gamma: approximation_budget(J=J, I=I, gamma=gamma, K=K, N=N, d_x=d_x, d_y=d_y)
        for gamma in {target.gamma for target in targets}
    }
    largest = budgets[max(budgets)]
    errors = np.array([budgets[f.gamma].errors[f.dim // d_x - 1] for f in targets])
    return Budget(largest.width, largest.depth, errors, largest.admissible and len(budgets) == 1)
