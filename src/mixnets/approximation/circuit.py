"""Write a ReLU network as array arithmetic.

A `Signal` is an array of affine expressions in the neurons of one layer. Sums and multiples cost
nothing, because they fold into the next weight matrix. Only `relu` makes neurons, one layer deeper
than its argument. Signals of different depths meet only after `carry` has brought one down.

>>> x = inputs(1)
>>> hat = network(relu(1 - absolute(2 * x - 1)))
>>> hat([0, 0.25, 0.5, 1]).ravel()
array([0. , 0.5, 1. , 0. ])
>>> hat
RNN(d_x=1, d_y=1, width=2, depth=2)
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mixnets import _checks as checks
from mixnets._checks import Array, IntArray
from mixnets.networks import RNN
from mixnets.networks.domain import Limit, restricted
from mixnets.networks.matrices import matrix

__all__ = ["Signal", "absolute", "carry", "inputs", "network", "relu"]

Entries: TypeAlias = tuple[Array, IntArray, IntArray]  # a sparse matrix: values, rows, columns
Reader: TypeAlias = Callable[[list[Array]], Array]


@dataclass
class _Draft:
    """A layer that is still gaining neurons."""

    size: int = 0
    A: list[Entries] = field(default_factory=list)
    B: list[Entries] = field(default_factory=list)
    c: list[Array] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Signal:
    """Entry i is `bias[i] + sum over k of weights[i, k] * (neuron number neurons[i, k])`.

    It broadcasts and is indexed like a NumPy array. Depth 0 is the input token. Signals come from
    `inputs` and `relu`, and combine with finite numbers and arrays through `+ - * /`.
    """

    layers: list[_Draft]
    depth: int
    neurons: IntArray
    weights: Array
    bias: Array
    limits: tuple[Limit, ...] = ()  # what the blocks behind this signal ask of the input token

    __array_ufunc__ = None  # makes `array * signal` call our method, not NumPy's

    @property
    def shape(self) -> tuple[int, ...]:
        return self.bias.shape

    def sum(self) -> "Signal":
        """The sum over the last axis."""
        shape = (*self.shape[:-1], -1)
        neurons, weights = self.neurons.reshape(shape), self.weights.reshape(shape)
        return self._like(neurons, weights, self.bias.sum(-1))

    def reader(self) -> Reader:
        """A function from `net.states(X)` to this signal's values, `(batch, N, *shape)`."""
        if self.depth == 0:
            raise ValueError("a signal of depth 0 is the input itself, which no hidden state holds")
        return functools.partial(_read, self.depth, self.neurons, self.weights, self.bias)

    def __getitem__(self, index: Any) -> "Signal":
        index = index if isinstance(index, tuple) else (index,)
        terms = (*index, slice(None))
        return self._like(self.neurons[terms], self.weights[terms], self.bias[index])

    def __add__(self, other: "Signal | ArrayLike") -> "Signal":
        if not isinstance(other, Signal):
            return self._like(self.neurons, self.weights, self.bias + _numbers("other", other))
        if other.layers is not self.layers:
            raise ValueError("signals from different calls of inputs() cannot be combined")
        if other.depth != self.depth:
            raise ValueError(
                f"signals of depths {self.depth} and {other.depth} cannot be combined; "
                "carry the shallower one down first"
            )
        bias = self.bias + other.bias
        split = self.neurons.shape[-1]
        shape = (*bias.shape, split + other.neurons.shape[-1])
        neurons, weights = np.empty(shape, np.int64), np.empty(shape)
        neurons[..., :split], neurons[..., split:] = self.neurons, other.neurons
        weights[..., :split], weights[..., split:] = self.weights, other.weights
        limits = tuple(dict.fromkeys(self.limits + other.limits))
        return Signal(self.layers, self.depth, neurons, weights, np.asarray(bias), limits)

    def __mul__(self, factor: ArrayLike) -> "Signal":
        if isinstance(factor, Signal):
            raise TypeError("a product of signals is not affine; use blocks.product")
        factor = _numbers("factor", factor)
        return self._like(self.neurons, self.weights * factor[..., None], self.bias * factor)

    def __neg__(self) -> "Signal":
        return self._like(self.neurons, -self.weights, -self.bias)

    def __sub__(self, other: "Signal | ArrayLike") -> "Signal":
        return self + (-other if isinstance(other, Signal) else -_numbers("other", other))

    def __rsub__(self, other: ArrayLike) -> "Signal":
        return -self + other

    def __truediv__(self, divisor: ArrayLike) -> "Signal":
        divisor = checks.array("divisor", divisor)
        checks.each("divisor", divisor, abs(divisor) >= checks.SMALLEST, "not be 0, or nearly so")
        return self * (1 / divisor)

    __radd__, __rmul__ = __add__, __mul__

    def __repr__(self) -> str:
        return f"Signal(shape={self.shape}, depth={self.depth})"

    def _like(self, neurons: IntArray, weights: Array, bias: Any) -> "Signal":
        """Other expressions in the same layer, broadcast to the shape of `bias`."""
        bias = np.asarray(bias)
        shape = (*bias.shape, neurons.shape[-1])
        if neurons.shape != shape or weights.shape != shape:
            neurons, weights = np.broadcast_to(neurons, shape), np.broadcast_to(weights, shape)
        return Signal(self.layers, self.depth, neurons, weights, bias, self.limits)

    def _entries(self, first_row: int) -> Entries:
        weights = self.weights.ravel()
        (used,), terms = weights.nonzero(), self.weights.shape[-1]
        return weights[used], first_row + used // terms, self.neurons.ravel()[used]


def require_signals(**arguments: Any) -> None:
    """Refuse, by its name, an argument that is not a signal with at least one entry."""
    for name, value in arguments.items():
        checks.instance(name, value, Signal)
        if value.bias.size == 0:
            raise ValueError(f"{name} must have at least one entry, got shape {value.shape}")


def within(
    name: str, signal: Signal, low: float, high: float = math.inf, whole: bool = False
) -> Signal:
    """A block's argument. If it is read straight from the token, `network` keeps it in range."""
    require_signals(**{name: signal})
    if signal.depth > 0:
        return signal
    read = functools.partial(_combine, signal.neurons, signal.weights, signal.bias)
    limit = Limit(low, high, whole=whole, what=name, maps=(read,))
    return replace(signal, limits=(*signal.limits, limit))


def inputs(d_x: int) -> Signal:
    """Start a circuit. The signal holds the `d_x` coordinates of the current token."""
    d_x = checks.integer("d_x", d_x)
    checks.fits_in_memory("the input layer", 48 * d_x, "lower d_x")
    return _neurons([_Draft(size=d_x)], 0, 0, (d_x,))


def relu(signal: Signal, feedback: Any = None) -> Signal:
    """One new neuron for each entry. `feedback` is their block of the recurrent matrix A."""
    require_signals(signal=signal)
    A = None if feedback is None else sparse.coo_array(matrix("feedback", feedback))
    if A is not None and A.shape != (signal.bias.size,) * 2:
        raise ValueError(f"feedback must have shape {(signal.bias.size,) * 2}, got {A.shape}")
    layers, depth = signal.layers, signal.depth + 1
    if depth == len(layers):
        layers.append(_Draft())
    layer, first = layers[depth], layers[depth].size
    if A is not None:
        layer.A.append((A.data, A.row + first, A.col + first))
    layer.B.append(signal._entries(first))
    layer.c.append(signal.bias.ravel())
    layer.size += signal.bias.size
    return _neurons(layers, depth, first, signal.shape, signal.limits)


def absolute(signal: Signal) -> Signal:
    """|v| = relu(v) + relu(-v): two neurons an entry."""
    return relu(signal) + relu(-signal)


def carry(signal: Signal, depth: int, *, signed: bool = False) -> Signal:
    """Pass a non-negative signal down to `depth` on one neuron a layer, or a signed one on two.

    `depth` lies between the signal's own and 10⁶.
    """
    require_signals(signal=signal)
    depth = checks.integer("depth", depth, least=signal.depth, most=10**6)
    if checks.flag("signed", signed) and depth > signal.depth:
        return carry(relu(signal), depth) - carry(relu(-signal), depth)
    while signal.depth < depth:
        signal = relu(signal if signal.depth else within("a carried signal", signal, 0))
    return signal


def network(output: Signal) -> RNN:
    """The circuit as far as `output`, whose entries become the coordinates of the output token."""
    require_signals(output=output)
    output = carry(output, max(output.depth, 1), signed=True)
    if output.bias.any():  # Q has no bias, so a neuron that is always 1 supplies it
        one = relu(0 * _neurons(output.layers, output.depth - 1, 0, ()) + 1)
        output = (output - output.bias) + output.bias * one
    drafts = output.layers[: output.depth + 1]
    layers = (
        (
            _matrix(layer.A, layer.size, layer.size) if layer.A else None,
            _matrix(layer.B, layer.size, below.size),
            np.concatenate(layer.c),
        )
        for below, layer in zip(drafts, drafts[1:], strict=False)
    )
    Q = _matrix([output._entries(0)], output.bias.size, drafts[-1].size)
    return restricted(RNN(sparse.eye_array(drafts[0].size), layers, Q), *output.limits)


def _numbers(name: str, value: ArrayLike) -> Any:
    """`checks.array`, but quick for the plain numbers that a construction passes in thousands."""
    if isinstance(value, int | float) and abs(value) <= checks.LARGEST:
        return np.float64(value)
    return checks.array(name, value)


def _neurons(layers: list[_Draft], depth: int, first: int, shape: Any, limits: Any = ()) -> Signal:
    bias = np.zeros(shape)
    neurons = np.arange(first, first + bias.size).reshape(*shape, 1)
    return Signal(layers, depth, neurons, bias[..., None] + 1, bias, limits)


def _matrix(parts: list[Entries], height: int, width: int) -> sparse.csr_array:
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    starts = np.searchsorted(rows, np.arange(height + 1)).astype(np.int32)  # rows come in order
    result = sparse.csr_array((values, columns.astype(np.int32), starts), shape=(height, width))
    result.sum_duplicates()
    return result


def _read(depth: int, neurons: IntArray, weights: Array, bias: Array, states: list[Array]) -> Array:
    return _combine(neurons, weights, bias, states[depth - 1])


def _combine(neurons: IntArray, weights: Array, bias: Array, layer: Array) -> Array:
    return (layer[..., neurons] * weights).sum(-1) + bias
