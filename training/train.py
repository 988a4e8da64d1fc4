"""Rebuild the shipped weights: python -m training.train CORPORA. See README.md here."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import safetensors.numpy
from torch import nn

from minutestream.models.encoder import DEFAULT_ENCODER, PROBES, Encoder
from minutestream.models.heads import FOLDER, Array
from minutestream.models.vectors import Vectors
from training.acts import act_runs
from training.boundaries import boundary_runs, spliced
from training.meetings import Meeting, encode, invented, public
from training.moods import fit_moods
from training.network import Run, fit, vocabulary_of
from training.titles import fit_titles, lexicon_of, title_examples
from training.vector_cache import CachedEncoder


class Recipe(NamedTuple):
    members: int
    epochs: int
    least_meetings: int = 0  # that must say a run of words for it to be in the vocabulary


RECIPES = {"acts": Recipe(3, 10, 6), "boundary": Recipe(2, 3, 12), "title": Recipe(3, 12)}
SPLICES = 300
ANONYMOUS_SHARE = 10  # one meeting in so many is also shown without speakers, as plain subtitles come


def acts_data(talk: Sequence[Meeting], ami: Sequence[Meeting], encoder: Encoder) -> list[Run]:
    meetings = [*talk, *ami]
    return [run for meeting in meetings + _anonymous(meetings) for run in act_runs(meeting, encoder)]


def boundary_data(talk: Sequence[Meeting], qmsum: Sequence[Meeting], centre: Vectors) -> list[Run]:
    meetings = [*talk, *qmsum]
    runs = []
    for meeting in meetings + _anonymous(meetings):
        runs += boundary_runs(meeting.sentences, meeting.topic_places(), centre, is_loose=meeting.corpus != "talk")
    for sentences, starts in spliced(meetings, SPLICES, seed=0):
        runs += boundary_runs(sentences, starts, centre, is_loose=False)
    return runs


def centre_of(meetings: Sequence[Meeting]) -> Vectors:
    centre: Vectors = np.mean([s.vector for meeting in meetings for s in meeting.sentences if s.content], axis=0)
    return centre


def trained(head: str, runs: Sequence[Run], meetings: Sequence[Meeting]) -> dict[str, Array]:
    print(f"training the {head} head", file=sys.stderr)
    recipe = RECIPES[head]
    vocabulary = vocabulary_of(meetings, recipe.least_meetings)
    members = [fit(runs, vocabulary, epochs=recipe.epochs, seed=seed) for seed in range(recipe.members)]
    return weights_of(head, members) | {f"{head}_vocabulary": vocabulary}


def trained_titles(meetings: Sequence[Meeting]) -> dict[str, Array]:
    print("training the title head", file=sys.stderr)
    recipe, examples = RECIPES["title"], title_examples(meetings)
    rankers = [fit_titles(examples, epochs=recipe.epochs, seed=seed) for seed in range(recipe.members)]
    return weights_of("title", [nn.ModuleDict({"judge": ranker}) for ranker in rankers])


def weights_of(head: str, members: Sequence[nn.Module]) -> dict[str, Array]:
    return {
        f"{head}.{number}.{name}": values.half().numpy()
        for number, member in enumerate(members)
        for name, values in member.state_dict().items()
    }


def _anonymous(meetings: list[Meeting]) -> list[Meeting]:
    return [meeting.without_speakers() for meeting in meetings[::ANONYMOUS_SHARE]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with ami/train and qmsum/train")
    corpora = parser.parse_args().corpora
    encoder = CachedEncoder(DEFAULT_ENCODER, Path(".cache/vectors.sqlite"))
    ami, qmsum = (list(public(corpora / name / "train")) for name in ("ami", "qmsum"))
    if not (ami and qmsum):
        sys.exit(f"{corpora} needs meetings in ami/train and qmsum/train")
    talk = [meeting for meeting in invented() if not meeting.is_held_out]
    encode([*talk, *ami, *qmsum], encoder)

    centre = centre_of([*talk, *qmsum])
    weights: dict[str, Array] = {"centre": centre, "probes": encoder.encode(PROBES)}
    weights |= trained("acts", acts_data(talk, ami, encoder), [*talk, *ami])
    weights |= trained("boundary", boundary_data(talk, qmsum, centre), [*talk, *qmsum])
    weights |= trained_titles([*talk, *qmsum])
    weights |= fit_moods(talk)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "heads.safetensors").write_bytes(safetensors.numpy.save(weights, {"encoder": DEFAULT_ENCODER}))
    (FOLDER / "title_words.json").write_bytes(orjson.dumps(lexicon_of([*talk, *qmsum])))


if __name__ == "__main__":
    main()
