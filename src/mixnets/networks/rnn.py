"""ReLU recurrent networks, in form (1) of Jiao, Wang and Yan.

A network embeds each token with P, applies its layers in turn and reads each step out with Q.
A layer turns a sequence x into the sequence

    h[t] = relu(A h[t-1] + B x[t] + c),    h[0] = 0.

The paper pads every layer with zeros to one width W. Here each keeps its natural size.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mixnets import _checks as checks
from mixnets._checks import Array
from mixnets._progress import progress
from mixnets.networks import matrices
from mixnets.networks.domain import Limit, require_inside, restricted
from mixnets.networks.matrices import Matrix, finite, matrix, require_shape, resized, stored

if TYPE_CHECKING:
    import torch

# Sequences are evaluated in chunks of this many activations, which stay in the CPU's cache.
CHUNK_ACTIVATIONS = 2**18


class Layer(NamedTuple):
    """One recurrent layer. `A` is None for a layer that treats each time step alone."""

    A: Matrix | None
    B: Matrix
    c: Array


class RNN:
    """A deep ReLU recurrent network.

    Parameters
    ----------
    P : matrix with d_x columns
        Embeds each token. Every matrix may be dense or sparse, and is copied.
    layers : one or more triples (A, B, c)
        B has a row for each neuron of its layer and a column for each neuron of the one before.
        A may be None.
    Q : matrix with d_y rows
        Reads the output from the last layer.

    Examples
    --------
    A running sum of non-negative tokens:

    >>> net = RNN([[1]], [([[1]], [[1]], [0])], [[1]])
    >>> net([[[1], [2], [3]]])[0, :, 0]
    array([1., 3., 6.])
    """

    domain: tuple[Limit, ...] = ()

    def __init__(self, P: ArrayLike, layers: Iterable[Any], Q: ArrayLike) -> None:
        self.P, self.Q = matrix("P", P), matrix("Q", Q)
        checked, below = [], self.P.shape[0]
        for name, (A, B, c) in matrices.listed_layers(layers, "(A, B, c)"):
            B, c = matrix(f"{name}.B", B), checks.array(f"{name}.c", c, ndim=1).copy()
            require_shape(f"{name}.B", B, len(c), below)
            if A is not None:
                require_shape(f"{name}.A", A := matrix(f"{name}.A", A), len(c), len(c))
            checked.append(Layer(A, B, c))
            below = len(c)
        require_shape("Q", self.Q, self.d_y, below)
        self.layers = tuple(checked)

    @property
    def d_x(self) -> int:
        """The size of an input token."""
        return self.P.shape[1]

    @property
    def d_y(self) -> int:
        """The size of an output token."""
        return self.Q.shape[0]

    @property
    def width(self) -> int:
        """The smallest W to which the embedding and every layer can be padded."""
        return max(self.P.shape[0], *(len(layer.c) for layer in self.layers))

    @property
    def depth(self) -> int:
        """The number of recurrent layers, L."""
        return len(self.layers)

    def __call__(self, X: ArrayLike) -> Array:
        """Map sequences `(batch, N, d_x)` to outputs `(batch, N, d_y)`."""
        return evaluate(self, X, floors=[0.0] * self.depth)

    def states(self, X: ArrayLike) -> list[Array]:
        """The hidden states of every layer, each of shape `(batch, N, neurons)`."""
        X = checks.sequences("X", X, self.d_x)
        require_inside(self.domain, "X", X)
        neurons = self.P.shape[0] + sum(len(layer.c) for layer in self.layers)
        checks.fits_in_memory("the states", 8 * X[..., 0].size * neurons, "pass fewer sequences")
        with np.errstate(over="ignore", invalid="ignore"):
            h = _apply(self.P, X.T)
            return [(h := _run_layer(layer, h)).T for layer in self.layers]

    def unrestricted(self) -> "RNN":
        """The same weights, answering on every input.

        A construction's network refuses input that it was not built for, such as a token outside
        the unit cube or too long a sequence. So does any network made from it. Use this to see what
        goes wrong there. A network that you write down, train or export to torch has no such limit.
        """
        return restricted(self)

    def to_torch(self, *, sparse: bool = False) -> "torch.nn.Module":
        """The same function as a float64 torch module, which autograd can differentiate.

        By default it is built on `torch.nn.RNN`, with every layer dense and padded to the width.
        With `sparse`, its parameters are the non-zero weights and the biases alone, so it serves
        networks whose dense form is past the memory limit. Training leaves the zeros at zero.
        For the backward pass it keeps about one number per weight and token.

        A hand-built network relies on exact cancellations. Float32 destroys those of `approximate`
        once I exceeds 24, and one step of Adam at its usual rate does so at any size. The
        certificate covers the float64 weights as built, and nothing else.
        """
        checks.require_torch()
        from mixnets.networks.torch_bridge import SparseTorchRNN, to_torch

        if checks.flag("sparse", sparse):
            return SparseTorchRNN(self.P, self.layers, self.Q)
        return to_torch(self)

    @staticmethod
    def from_torch(rnn: "torch.nn.Module", readout: "torch.nn.Linear | None" = None) -> "RNN":
        """Copy a ReLU `torch.nn.RNN`, and the `torch.nn.Linear` that reads its states, if any.

        The copy computes what the modules compute in evaluation mode from a zero initial state.
        It takes `(batch, N, d_x)` whatever `batch_first` is, and computes in float64. An `RNN` has
        no output bias, so a readout's bias costs one more neuron in the last layer. `rnn` may also
        be a module that `to_torch` returned. Tanh, bidirectional, LSTM and GRU layers are refused,
        as are forward hooks, overridden methods, and pruned or reparametrized weights that have
        not been made permanent.

        Examples
        --------
        >>> from torch import nn
        >>> RNN.from_torch(nn.RNN(3, 8, num_layers=2, nonlinearity="relu"), nn.Linear(8, 1))
        RNN(d_x=3, d_y=1, width=9, depth=2)
        """
        checks.require_torch()
        from mixnets.networks.torch_reader import recurrent_weights

        return with_output_bias(*recurrent_weights(rnn, readout))

    def __repr__(self) -> str:
        return f"RNN(d_x={self.d_x}, d_y={self.d_y}, width={self.width}, depth={self.depth})"


def with_output_bias(P: Matrix, layers: list[Layer], Q: Matrix, bias: Array) -> RNN:
    """The network with outputs Q h + bias, where a neuron fixed at 1 supplies the bias."""
    if not bias.any():
        return RNN(P, layers, Q)
    A, B, c = layers[-1]
    size = len(c) + 1
    last = Layer(
        None if A is None else stored(resized(A, size, size), sparse.issparse(A)),
        stored(resized(B, size, B.shape[1]), sparse.issparse(B)),
        np.append(c, 1.0),
    )
    Q = stored(matrices.beside(Q, bias[:, None]), sparse.issparse(Q))
    return RNN(P, [*layers[:-1], last], Q)


def evaluate(net: Any, X: ArrayLike, floors: list[Any]) -> Array:
    """The outputs when each layer's activation is max(·, floor): 0 for a ReLU, −∞ for none."""
    X = checks.sequences("X", X, net.d_x)
    require_inside(net.domain, "X", X)
    batch, N, _ = X.shape
    size = 8 * N * (batch * net.d_y + net.width)
    checks.fits_in_memory("the output and states", size, "pass fewer or shorter sequences")
    chunk = max(1, CHUNK_ACTIVATIONS // (net.width * N))
    Y = np.empty((batch, N, net.d_y))
    with np.errstate(over="ignore", invalid="ignore"):
        for start in progress(range(0, batch, chunk), "sequences"):
            h = _apply(net.P, X[start : start + chunk].T)
            for layer, floor in zip(net.layers, floors, strict=True):
                h = _run_layer(layer, h, floor)
            Y[start : start + chunk] = _apply(net.Q, h).T
    return finite(Y, "X")


def _apply(weights: Matrix, h: Array) -> Array:
    """Multiply every token of `h`, laid out as (neuron, time, sequence), in one product."""
    neurons, N, batch = h.shape
    return (weights @ h.reshape(neurons, N * batch)).reshape(weights.shape[0], N, batch)


def _run_layer(layer: Layer, below: Array, floor: Any = 0.0) -> Array:
    h = _apply(layer.B, below)
    h += layer.c[:, None, None]
    if layer.A is None:
        np.maximum(h.T, floor, out=h.T)
    else:
        for t in range(h.shape[1]):
            if t > 0:
                h[:, t] += layer.A @ h[:, t - 1]
            np.maximum(h[:, t].T, floor, out=h[:, t].T)
    finite(h.sum(), "X")  # here, because the next ReLU could turn infinity into 0
    return h
