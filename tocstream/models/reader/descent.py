"""Gradient descent on the CTC loss. This is the only module that imports JAX."""

import os
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from tocstream.models.reader.network import Parameters, score_frames
from tocstream.models.reader.symbols import BLANK

os.environ.setdefault("PJRT_NPROC", "1")  # XLA's threads; books are what runs in parallel


class Descent:
    """Trains a copy of the parameters. Each new shape of batch costs a compilation."""

    def __init__(self, parameters: Parameters, weight_decay: float, head_haste: float = 1) -> None:
        """The last layer learns `head_haste` times as fast as the others."""
        self._parameters = jax.tree.map(jnp.array, parameters)
        self._state = OPTIMISER.init(self._parameters)
        self._decay, self._head_haste = weight_decay, float(head_haste)

    def step(self, strips: NDArray[np.uint8], labels: NDArray[np.int32], rate: float) -> float:
        """Learn from strips and their codes, padded with blanks. Gives the loss for each symbol."""
        self._parameters, self._state, loss = _step(
            self._parameters, self._state, strips, labels, rate, self._decay, self._head_haste
        )
        return float(loss)

    def parameters(self) -> Parameters:
        return {name: np.asarray(array) for name, array in self._parameters.items()}


OPTIMISER = optax.chain(optax.clip_by_global_norm(1.0), optax.contrib.muon(1.0, consistent_rms=0.2))


def _convolve(image: jax.Array, matrix: jax.Array, kernel: int, stride: int) -> jax.Array:
    """The same as `network.convolve`, with a quicker gradient."""
    filters, layout = matrix.reshape(kernel, kernel, image.shape[3], -1), ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(
        image, filters, (stride, 2), ((1, 1), (1, 1)), dimension_numbers=layout
    )


def _loss(parameters: Parameters, strips: jax.Array, labels: jax.Array) -> Any:
    logits, padding = score_frames(parameters, strips, _convolve), labels == BLANK
    losses = optax.ctc_loss(logits, jnp.zeros(logits.shape[:2]), labels, padding.astype(float))
    return losses.sum() / jnp.maximum((~padding).sum(), 1)


@partial(jax.jit, donate_argnums=(0, 1))
def _step(
    parameters: Parameters,
    state: Any,
    strips: Any,
    labels: Any,
    rate: float,
    decay: float,
    head_haste: float,
) -> Any:
    loss, gradients = jax.value_and_grad(_loss)(parameters, strips, labels)
    updates, state = OPTIMISER.update(gradients, state, parameters)
    updates["head"] *= head_haste
    parameters = jax.tree.map(lambda p, u: p + rate * (u - decay * p), parameters, updates)
    return parameters, state, loss
