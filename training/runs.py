"""Consecutive sentences with their targets, as the network is trained on them."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from minutestream.models.drift import Places
from minutestream.models.network import Seen
from minutestream.models.vectors import Vectors


class Run(NamedTuple):
    """The first four are as in `Seen`. From `places` on, each has a row for every sentence that is judged."""

    vectors: Tensor
    runs: Tensor
    sizes: Tensor
    turns: Tensor
    order: Tensor  # of each sentence within its own talk
    places: Tensor
    edges: Tensor
    drift: Tensor
    targets: Tensor
    weights: Tensor  # 0 means that the label is unknown


def run_of(seen: Seen, targets: Vectors, weights: Vectors, at: tuple[Places, Places, Vectors] | None = None) -> Run:
    """`at` gives places, their edges and their drift. Without it, every sentence is judged."""
    order = np.arange(len(seen.sizes))
    at = at or (order, np.zeros((len(order), 0), np.intp), np.zeros((len(order), 0), np.float32))
    return Run(*map(torch.from_numpy, (*seen, order, *at, targets, weights)))


def joined(runs: Sequence[Run]) -> Run:
    offsets = accumulate((len(run.sizes) for run in runs[:-1]), initial=0)
    moved = [r._replace(places=r.places + by, edges=r.edges + by) for r, by in zip(runs, offsets, strict=True)]
    return Run(*map(torch.cat, zip(*moved, strict=True)))
