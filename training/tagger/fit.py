"""The training loop. It saves itself every few hundred steps, and goes on from there when it is started again."""

import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import torch

from training.tagger.network import Network
from training.tagger.targets import Example

BATCH_TOKENS = 1800
ADDED_FASTER = 8  # the parameters that are new start from nothing
WARM_UP = 100  # steps
SAVE_EVERY = 300

Epoch = Callable[[random.Random], list[Example]]


def fit(network: Network, epochs: Sequence[Epoch], checkpoint: Path, rate: float) -> list[Path]:
    """The rate stays level for the first half of the epochs, and then falls to zero. Returns each epoch's weights."""
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    results = [checkpoint.with_stem(f"{checkpoint.stem}-{number + 1}") for number in range(len(epochs))]
    added = list(network.added.parameters())
    tuned = [parameter for name, parameter in network.named_parameters() if not name.startswith("added.")]
    optimiser = torch.optim.AdamW([{"params": tuned}, {"params": added}], betas=(0.9, 0.98), fused=True)
    done = (0, 0)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    for number in range(done[0], len(epochs)):
        chance, began, losses = random.Random(f"{checkpoint.stem} {number}"), time.monotonic(), []
        batches = list(_batches(epochs[number](chance), chance))
        for step in range(done[1] if number == done[0] else 0, len(batches)):
            left = 1 - (number + step / len(batches)) / len(epochs)
            level = rate * min(1, 2 * left, (step + 1) / WARM_UP if number == 0 else 1)
            for group, factor in zip(optimiser.param_groups, (1, ADDED_FASTER), strict=True):
                group["lr"] = level * factor
            torch.manual_seed(number * 100_000 + step)
            losses.append(_step(network, optimiser, batches[step]))
            is_last = step + 1 == len(batches)
            if is_last:
                torch.save(network.state_dict(), results[number])
            if is_last or (step + 1) % SAVE_EVERY == 0:
                _save(network, optimiser, (number + 1, 0) if is_last else (number, step + 1), checkpoint)
                loss, seconds = sum(losses[-SAVE_EVERY:]) / len(losses[-SAVE_EVERY:]), time.monotonic() - began
                print(
                    f"epoch {number + 1}, step {step + 1}/{len(batches)}: {loss:.1f}, {seconds:.0f} s", file=sys.stderr
                )
    return results


def average(network: Network, files: Sequence[Path]) -> None:
    """The mean of some epochs' weights is less overconfident than the last epoch's."""
    states = [torch.load(file) for file in files]
    network.load_state_dict({name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]})


def _step(network: Network, optimiser: torch.optim.Optimizer, batch: Sequence[Example]) -> float:
    network.train()
    loss = network.loss(batch)
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 100.0)
    optimiser.step()
    return loss.item()


def _batches(examples: list[Example], chance: random.Random) -> Iterator[list[Example]]:
    chance.shuffle(examples)
    batch: list[Example] = []
    for example in examples:
        batch.append(example)
        if sum(len(each.ids) for each in batch) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch


def _save(network: Network, optimiser: torch.optim.Optimizer, done: tuple[int, int], checkpoint: Path) -> None:
    partial = checkpoint.with_suffix(".partial")
    torch.save({"network": network.state_dict(), "optimiser": optimiser.state_dict(), "done": done}, partial)
    partial.replace(checkpoint)
