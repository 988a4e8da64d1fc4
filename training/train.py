"""Rebuild the shipped heads: python -m training.train CORPORA. See README.md here."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson
import safetensors.numpy

from minutestream.models.encoder import PROBES, Encoder
from minutestream.models.heads import FOLDER, Heads
from minutestream.models.token_table import DEFAULT_ENCODER
from minutestream.models.vectors import Vectors
from minutestream.models.word_runs import Hashes
from training.acts import act_runs
from training.boundaries import Trust, boundary_run, spliced, trust_in
from training.lexicon import lexicon_of
from training.links import link_examples
from training.meetings import Meeting, encode, invented, public
from training.memory import background_meetings, trained_memory
from training.moods import fit_moods
from training.network import Recipe, Weights, fit, fit_judge, judges_of, vocabulary_of, weights_of
from training.relevance import Questions, examples_of, fit_relevance, invented_questions, public_questions, with_foreign
from training.runs import Run
from training.vector_cache import CachedEncoder

ACTS = Recipe(width=96, epochs=7, runs_per_step=8, drop_vectors=0.45, drop_hidden=0.3)
BOUNDARY = Recipe(width=32, epochs=4, runs_per_step=7, drop_vectors=0.3, drop_hidden=0.2)
MEMBERS = {"acts": 4, "boundary": 6, "link": 3, "relevance": 5}
LEAST_MEETINGS = {"acts": 8, "boundary": 20}  # that must say a run of words for it to be in the vocabulary
SPLICES = 200
ANONYMOUS_SHARE = 10  # one meeting in so many is also shown without speakers, as plain subtitles come
HEARINGS = ("covid", "education")  # how the names of QMSum's committee meetings begin


def trained_acts(meetings: Sequence[Meeting], encoder: Encoder) -> Weights:
    vocabulary = vocabulary_of(meetings, LEAST_MEETINGS["acts"])
    runs = [run for meeting in _also_anonymous(meetings) for run in act_runs(meeting, encoder, vocabulary)]
    return _trained("acts", runs, vocabulary, ACTS)


def trained_boundary(meetings: Sequence[Meeting], centre: Vectors) -> Weights:
    vocabulary = vocabulary_of(meetings, LEAST_MEETINGS["boundary"])
    labelled = [(m.sentences, m.topic_places(), trust_in(m)) for m in _also_anonymous(meetings)]
    labelled += [(sentences, starts, Trust(0.5, 0)) for sentences, starts in spliced(meetings, SPLICES, seed=0)]
    runs = [boundary_run(sentences, starts, trust, centre, vocabulary) for sentences, starts, trust in labelled]
    return _trained("boundary", runs, vocabulary, BOUNDARY)


def trained_links(talk: Sequence[Meeting], encoder: Encoder) -> Weights:
    examples = list(link_examples(talk, encoder))
    return judges_of("link", [fit_judge(examples, epochs=40, seed=seed) for seed in range(MEMBERS["link"])])


def trained_relevance(meetings: Sequence[Meeting], questions: Questions, encoder: Encoder, heads: Heads) -> Weights:
    examples = [found for meeting in meetings for found in examples_of(meeting, questions, encoder, heads)]
    return weights_of("relevance", [fit_relevance(examples, seed) for seed in range(MEMBERS["relevance"])])


def centre_of(meetings: Sequence[Meeting]) -> Vectors:
    centre: Vectors = np.mean([s.vector for meeting in meetings for s in meeting.sentences if s.content], axis=0)
    return centre


def _trained(head: str, runs: Sequence[Run], vocabulary: Hashes, recipe: Recipe) -> Weights:
    print(f"training the {head} head", file=sys.stderr)
    members = [fit(runs, vocabulary, recipe, seed) for seed in range(MEMBERS[head])]
    return weights_of(head, members) | {f"{head}_vocabulary": vocabulary}


def _also_anonymous(meetings: Sequence[Meeting]) -> list[Meeting]:
    return [*meetings, *(meeting.without_speakers() for meeting in meetings[::ANONYMOUS_SHARE])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with ami/train and qmsum/train")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="a sentence-transformers model's name or folder")
    parser.add_argument("--out", type=Path, default=FOLDER, help="by default, the package's own weights")
    arguments = parser.parse_args()
    encoder = CachedEncoder(arguments.encoder, Path(".cache/vectors.sqlite"))
    ami, qmsum = (list(public(arguments.corpora / name / "train")) for name in ("ami", "qmsum"))
    if not (ami and qmsum):
        sys.exit(f"{arguments.corpora} needs meetings in ami/train and qmsum/train")
    talk = [meeting for meeting in invented() if not meeting.is_held_out]
    encode([*talk, *ami, *qmsum], encoder)

    titled, hearings = [*talk, *qmsum], [meeting for meeting in qmsum if meeting.name.startswith(HEARINGS)]
    weights: Weights = {
        "centre": centre_of(titled),
        "probes": Encoder(arguments.encoder, precision="float32").encode(PROBES),
    }
    weights |= trained_acts([*talk, *ami, *hearings], encoder)
    weights |= trained_boundary(titled, weights["centre"])
    weights |= trained_links(talk, encoder) | fit_moods(talk)
    questions = {**invented_questions(), **with_foreign(public_questions(arguments.corpora / "qmsum/train"), HEARINGS)}
    others = Heads(arguments.encoder, weights, lexicon := lexicon_of(titled))
    weights |= trained_relevance(titled, questions, encoder, others)
    weights |= trained_memory(weights, others, background_meetings(talk, ami), encoder)
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "heads.safetensors").write_bytes(safetensors.numpy.save(weights, {"encoder": arguments.encoder}))
    (arguments.out / "title_words.json").write_bytes(orjson.dumps(lexicon))


if __name__ == "__main__":
    main()
