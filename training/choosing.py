"""Train a head that chooses among rows of features, or chooses none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from minutestream.models.vectors import Vectors
from training.network import DECAY, Judge

BATCH, RATE, DROP = 64, 5e-3, 0.1


class Choice(NamedTuple):
    rows: list[Vectors]
    is_right: list[bool]  # any of them counts
    further: list[float]  # targets for the other outputs of the right rows


def fit_chooser(choices: Sequence[Choice], epochs: int, seed: int) -> Judge:
    """The first output is the log odds against none."""
    torch.manual_seed(seed)
    rows = [torch.from_numpy(np.stack(choice.rows)) for choice in choices]
    rights = [torch.tensor(choice.is_right) for choice in choices]
    further = torch.tensor([choice.further for choice in choices])
    judge = Judge(rows[0].shape[1], 1 + further.shape[1])
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, epochs * (len(rows) // BATCH + 1))
    for _ in range(epochs):
        for batch in torch.randperm(len(rows)).split(BATCH):
            features, is_right = (pad_sequence([part[n] for n in batch.tolist()], True) for part in (rows, rights))
            logits = judge(features * (torch.rand(features.shape) > DROP) / (1 - DROP))
            odds = logits[..., 0].masked_fill(~features.any(dim=2), -1e9)
            everything = functional.pad(odds, (1, 0)).logsumexp(1)
            right = odds.masked_fill(~is_right, -1e9).logsumexp(1) * is_right.any(dim=1)
            targets = further[batch][:, None].expand_as(logits[..., 1:])
            others = functional.binary_cross_entropy_with_logits(logits[..., 1:], targets, reduction="none").sum(2)
            optimiser.zero_grad()
            torch.autograd.backward((everything - right + (others * is_right).sum(1) / is_right.sum(1).clamp(1)).mean())
            optimiser.step()
            schedule.step()
    return judge
