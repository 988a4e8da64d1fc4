"""Rebuild the shipped tagger: python -m training.tagger CORPORA. See training/README.md."""

import argparse
import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from minutestream.models.encoder import Encoder
from minutestream.models.tagger.onnx_tagger import FOLDER
from training.tagger import corpus, ratings
from training.tagger.augment import varied
from training.tagger.corpus import Meeting
from training.tagger.export import export
from training.tagger.fit import Epoch, average, fit
from training.tagger.network import Network
from training.tagger.targets import Example, Targets

LAYERS = range(6)
TIDY_SHARE = 0.3  # of the tidy talk in an epoch of real meetings, so that it is not forgotten
SHORT = 16  # utterances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with calls/train")
    parser.add_argument("--out", type=Path, default=FOLDER, help="by default, the package's own weights")
    parser.add_argument("--checkpoints", type=Path, default=Path(".cache/tagger"), help="delete it to start afresh")
    arguments = parser.parse_args()
    if not (calls := corpus.calls(arguments.corpora / "calls/train")):
        sys.exit(f"{arguments.corpora} needs meetings in calls/train")
    table, tidy, halting = Encoder().token_table(), corpus.tidy_talk(), corpus.halting_talk()

    def windows(meetings: Sequence[Meeting], chance: random.Random) -> list[Example]:
        targets = (Targets(meeting, varied(meeting, chance), table.tokenizer) for meeting in meetings)
        return [example for each in targets for example in each.examples(chance)]

    def rated() -> list[Example]:
        return list(ratings.rated_lines([*calls, *halting, *tidy], table.tokenizer))

    def invented(chance: random.Random) -> list[Example]:
        return windows([*tidy, *halting], chance)

    def real(chance: random.Random) -> list[Example]:
        return windows([*calls, *halting, *chance.sample(tidy, round(TIDY_SHARE * len(tidy)))], chance)

    def real_and_rated(chance: random.Random) -> list[Example]:
        return [*real(chance), *rated()]

    def balanced(half: int) -> Epoch:
        """Finding items gains no more from the real meetings, but owners, wording and the check of lines still do."""
        short = [meeting for meeting in halting if len(meeting.utterances) <= SHORT]
        return lambda chance: [*windows([*calls[half::2], *halting, *short, *short, *tidy], chance), *rated()]

    torch.manual_seed(0)
    network = Network(table.folder, LAYERS)
    first = fit(
        network, [invented, real, real, real_and_rated, real_and_rated], arguments.checkpoints / "first.pt", 2.2e-4
    )
    second = fit(network, [balanced(0), balanced(1), balanced(0)], arguments.checkpoints / "second.pt", 1.5e-4)
    average(network, [first[3], *second, second[-1]])
    export(network, arguments.out)


if __name__ == "__main__":
    main()
