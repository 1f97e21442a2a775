"""Pre-train one script's reader.

    python -m training.reader SOURCES SCRIPT OUT.npz --steps 6000

SOURCES comes from `training.reader.sources`. Child processes render fresh lines while JAX trains,
on whatever device it finds, on the most recent of them. OUT is written at each report.
"""

import argparse
import os
import time
from collections import deque
from itertools import count
from multiprocessing import get_context
from multiprocessing.pool import AsyncResult, Pool
from pathlib import Path

import numpy as np

from tocstream.models.reader.network import STRIP_HEIGHT, initial_parameters
from tocstream.models.reader.weights import SHIPPED_SCRIPTS, Weights, pack_weights, read_weights
from training.reader.strips import CORE_HEIGHTS, MAX_SYMBOLS, STRIP_WIDTH, alphabet, make_strips

KEPT_BATCHES = 1000
LINES_A_TASK = 40
USES_A_STRIP = 2
"""Rendering waits when it is this far ahead. Where it cannot keep up, strips are used more."""
WEIGHT_DECAY = 0.03
WARM_UP_STEPS = 50
DECAY_SHARE = 0.7
"""The learning rate falls to zero over this last part of the run."""
REPORTS = 10


class Supply:
    """The newest strips from a pool of compositors."""

    def __init__(self, pool: Pool, options: argparse.Namespace) -> None:
        self._pool, self._options, self._seeds = pool, options, count(options.seed << 32)
        self._pending: deque[AsyncResult] = deque()
        room = KEPT_BATCHES * options.batch
        self._strips = np.zeros((room, STRIP_HEIGHT, STRIP_WIDTH), np.uint8)
        self._labels = np.zeros((room, MAX_SYMBOLS), np.int32)
        self.made = self._drawn = 0

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        options, room = self._options, len(self._strips)
        self._drawn += options.batch
        while self._drawn > USES_A_STRIP * self.made and len(self._pending) < 2 * options.jobs:
            task = options.sources, options.script, LINES_A_TASK, next(self._seeds)
            self._pending.append(self._pool.apply_async(make_strips, task))
        while self._pending and (self._pending[0].ready() or not self.made):
            strips, labels = self._pending.popleft().get()
            places = (self.made + np.arange(len(strips))) % room
            self._strips[places], self._labels[places] = strips, labels
            self.made += len(strips)
        places = rng.integers(min(self.made, room), size=options.batch)
        return self._strips[places], self._labels[places]


def pretrain(options: argparse.Namespace) -> None:
    from tocstream.models.reader.descent import Descent  # the children must not import JAX

    script, symbols, rng = options.script, alphabet(options.script), np.random.default_rng(0)
    first = (
        read_weights(options.start).with_symbols(symbols).parameters
        if options.start
        else initial_parameters(len(symbols), rng)
    )
    descent = Descent(first, WEIGHT_DECAY)
    started, done, step, reports = time.monotonic(), 0.0, 0, 0
    with get_context("spawn").Pool(options.jobs) as pool:
        supply = Supply(pool, options)
        while done < 1:
            step += 1
            rate = options.rate * min(step / WARM_UP_STEPS, 1, (1 - done) / DECAY_SHARE)
            loss = descent.step(*supply.draw(rng), rate)
            done = max(step / options.steps, (time.monotonic() - started) / 60 / options.minutes)
            if done * REPORTS >= reports + 1:
                reports += 1
                print(f"{script} step {step}: {supply.made} strips, loss {loss:.3f}", flush=True)
                blend = {
                    name: options.keep * first[name] + (1 - options.keep) * array
                    for name, array in descent.parameters().items()
                }
                weights = Weights(blend, symbols, script, CORE_HEIGHTS[script])
                options.out.write_bytes(pack_weights(weights))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("script", choices=SHIPPED_SCRIPTS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="end sooner than this")
    parser.add_argument("--batch", type=int, default=16, help="strips; 256 suits a GPU")
    parser.add_argument("--jobs", type=int, default=1, help="processes that render")
    parser.add_argument("--rate", type=float, default=5e-3, help="the highest learning rate")
    parser.add_argument("--start", type=Path, help="weights to go on from, with another --seed")
    parser.add_argument("--keep", type=float, default=0, help="their share in the result")
    parser.add_argument("--seed", type=int, default=0)
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    pretrain(parser.parse_args())
