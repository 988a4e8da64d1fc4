"""Rebuild the shipped tagger: python -m training.tagger CORPORA. See training/README.md."""

import argparse
import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from minutestream.models.encoder import Encoder
from minutestream.models.tagger.onnx_tagger import FOLDER
from training.tagger import corpus
from training.tagger.augment import varied
from training.tagger.corpus import Meeting
from training.tagger.export import export
from training.tagger.fit import fit
from training.tagger.network import Network
from training.tagger.targets import Example, Targets

LAYERS = range(6)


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

    def invented(chance: random.Random) -> list[Example]:
        return windows([*tidy, *halting], chance)

    def real(chance: random.Random) -> list[Example]:
        return windows([*calls, *halting, *_some(tidy, chance)], chance)

    torch.manual_seed(0)
    network = Network(table.folder, LAYERS)
    fit(network, [invented, *[real] * 4], arguments.checkpoints / "a.pt")
    export(network, arguments.out)


def _some(tidy: Sequence[Meeting], chance: random.Random) -> list[Meeting]:
    """Enough of the tidy talk that it is not forgotten, and most of that which has edit targets."""
    shares = (0.6 if any(label.words for label in meeting.labels.values()) else 0.2 for meeting in tidy)
    return [meeting for meeting, share in zip(tidy, shares, strict=True) if chance.random() < share]


if __name__ == "__main__":
    main()
