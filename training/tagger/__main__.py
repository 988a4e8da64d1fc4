"""Rebuild the shipped tagger: python -m training.tagger CORPORA. See training/README.md."""

import argparse
import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from minutestream.models.encoder import Encoder
from minutestream.models.tagger.onnx_tagger import FOLDER
from training.tagger import corpus
from training.tagger.augment import varied
from training.tagger.corpus import Meeting
from training.tagger.export import export
from training.tagger.fit import Epoch, average, fit
from training.tagger.network import Network
from training.tagger.ratings import rated_lines, with_and_without_subjects
from training.tagger.targets import Example, Targets

LAYERS = range(6)
RATE, AVERAGED = 2.2e-4, 2
RATED_SHARE = 0.5  # of the rated lines in an epoch
TIDY_SHARE = 0.5  # of the tidy talk in an epoch of real meetings, so that it is not forgotten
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

    def some_tidy(chance: random.Random) -> list[Meeting]:
        return chance.sample(tidy, round(TIDY_SHARE * len(tidy)))

    def invented(chance: random.Random) -> list[Example]:
        return windows([*tidy, *halting], chance)

    def real(chance: random.Random) -> list[Example]:
        return windows([*calls, *halting, *some_tidy(chance)], chance)

    def reviewed(share: slice) -> Epoch:
        """Finding items soon gains no more from the real meetings, but owners, wording and the checks still do."""

        def examples(chance: random.Random) -> list[Example]:
            real, invented = corpus.with_reviews(calls, "reviews.jsonl"), [*halting, *tidy]
            short = [meeting for meeting in halting if len(meeting.utterances) <= SHORT]
            paired = [replace(meeting, reviews=list(with_and_without_subjects(meeting))) for meeting in invented]
            rated = [*real, *paired, *corpus.with_reviews([*calls, *invented], "ratings.jsonl")]
            lines = [line for line in rated_lines(rated, table.tokenizer) if chance.random() < RATED_SHARE]
            return [*windows([*real[share], *halting, *short, *some_tidy(chance)], chance), *lines]

        return examples

    torch.manual_seed(0)
    network = Network(table.folder, LAYERS)
    whole, even, odd = (reviewed(share) for share in (slice(None), slice(0, None, 2), slice(1, None, 2)))
    epochs = fit(network, [invented, real, whole, even, odd], arguments.checkpoints / "tagger.pt", RATE)
    average(network, epochs[-AVERAGED:])
    export(network, arguments.out)


if __name__ == "__main__":
    main()
