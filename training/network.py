"""The heads' network in PyTorch, and its training loop. minutestream/models/network.py runs the same weights."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from minutestream.models.features import Hashes, hashed_runs, known_runs, turn_features
from minutestream.models.network import DILATIONS
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors
from training.meetings import Meeting

WORD_WIDTH = 16
WIDTH = 64
LONGEST_RUN = 120  # sentences that are trained on in one piece
RUNS_PER_STEP = 8


@dataclass
class Run:
    """Consecutive sentences, with a row of targets each. A weight of 0 means that the label is unknown."""

    vectors: Tensor
    texts: list[str]
    turns: Tensor
    extras: Tensor
    targets: Tensor
    weights: Tensor


def runs_of(
    sentences: Sequence[Sentence], targets: Vectors, weights: Vectors, extras: Vectors | None = None
) -> list[Run]:
    vectors = torch.from_numpy(np.stack([sentence.vector for sentence in sentences]))
    texts = [sentence.text for sentence in sentences]
    extras = np.zeros((len(sentences), 0), np.float32) if extras is None else extras
    rest = [torch.from_numpy(rows) for rows in (turn_features(sentences), extras, targets, weights)]
    pieces = [slice(start, start + LONGEST_RUN) for start in range(0, len(sentences), LONGEST_RUN)]
    return [Run(vectors[piece], texts[piece], *(rows[piece] for rows in rest)) for piece in pieces]


class Judge(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(inputs, WIDTH), nn.Linear(WIDTH, outputs)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.output(self.hidden(features).relu())
        return logits


class Head(nn.Module):
    def __init__(self, example: Run, vocabulary: Hashes) -> None:
        super().__init__()
        self._bag = cache(lambda text: torch.from_numpy(known_runs(text, vocabulary)))
        self.words = nn.EmbeddingBag(len(vocabulary), WORD_WIDTH, mode="sum")
        nn.init.zeros_(self.words.weight)  # a word never seen in training then says nothing
        self.sentence = nn.Linear(example.vectors.shape[1] + WORD_WIDTH + example.turns.shape[1], WIDTH)
        self.neighbours = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.judge = Judge(WIDTH + example.extras.shape[1], example.targets.shape[1])

    def forward(self, runs: Sequence[Run]) -> Tensor:
        """A row of logits for each sentence of the runs."""
        bags = [self._bag(text) for run in runs for text in run.texts]
        sizes = torch.tensor([len(bag) for bag in bags])
        shares = self._dropped(sizes.float().rsqrt().repeat_interleave(sizes), DROP_WORDS)
        words = self.words(torch.cat(bags), torch.tensor([0, *accumulate(sizes.tolist())][:-1]), shares)
        vectors = torch.cat([run.vectors for run in runs])
        vectors = self._dropped(vectors * vectors.shape[1] ** 0.5, DROP_VECTOR)
        hidden = self.sentence(torch.hstack([vectors, words, torch.cat([run.turns for run in runs])])).relu()

        lengths = [len(run.texts) for run in runs]
        hidden = nn.utils.rnn.pad_sequence(list(hidden.split(lengths)), batch_first=True)
        is_real = torch.arange(hidden.shape[1]) < torch.tensor(lengths)[:, None]
        for layer, step in zip(self.neighbours, DILATIONS, strict=True):
            padded = functional.pad(self._dropped(hidden, DROP_HIDDEN), (0, 0, step, step))
            neighbours = torch.cat([padded[:, : -2 * step], padded[:, step:-step], padded[:, 2 * step :]], dim=2)
            hidden = (hidden + layer(neighbours).relu()) * is_real[..., None]
        hidden = self._dropped(hidden[is_real], DROP_HIDDEN)
        logits: Tensor = self.judge(torch.hstack([hidden, torch.cat([run.extras for run in runs])]))
        return logits

    def _dropped(self, values: Tensor, share: float) -> Tensor:
        return functional.dropout(values, share, self.training)


DROP_WORDS, DROP_VECTOR, DROP_HIDDEN = 0.6, 0.3, 0.2
WORD_RATE, RATE, DECAY = 2e-2, 2e-3, 0.1


def vocabulary_of(meetings: Sequence[Meeting], least: int) -> Hashes:
    """The runs of words that at least so many meetings say. With rarer ones, a head learns meetings by heart."""
    said = [np.unique(np.concatenate([hashed_runs(s.text) for s in meeting.sentences])) for meeting in meetings]
    hashes, counts = np.unique(np.concatenate(said), return_counts=True)
    vocabulary: Hashes = hashes[counts >= least]
    return vocabulary


def fit(runs: Sequence[Run], vocabulary: Hashes, *, epochs: int, seed: int) -> Head:
    torch.manual_seed(seed)
    shuffler, head = random.Random(seed), Head(runs[0], vocabulary)
    dense = [parameter for name, parameter in head.named_parameters() if name != "words.weight"]
    groups: list[dict[str, list[Tensor]]] = [{"params": [head.words.weight]}, {"params": [*dense]}]
    optimiser = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True)
    starts = range(0, len(runs), RUNS_PER_STEP)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [WORD_RATE, RATE], epochs * len(starts), pct_start=0.15)
    for _ in range(epochs):
        shuffled = shuffler.sample(runs, len(runs))
        for start in starts:
            batch = shuffled[start : start + RUNS_PER_STEP]
            targets, weights = torch.cat([run.targets for run in batch]), torch.cat([run.weights for run in batch])
            loss = functional.binary_cross_entropy_with_logits(head(batch), targets, weights, reduction="sum")
            optimiser.zero_grad()
            torch.autograd.backward(loss / (RUNS_PER_STEP * LONGEST_RUN))
            optimiser.step()
            schedule.step()
    return head.eval()
