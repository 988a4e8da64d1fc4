"""Train the relevance head: of the sentences recalled for a question, which hold the answer, or that none does."""

import json
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from minutestream.language.asking import read_question
from minutestream.models.encoder import Encoder
from minutestream.models.heads import Heads
from minutestream.models.network import KIND_WEIGHT, Matched
from minutestream.models.query import Query
from minutestream.models.relevance import match, places_to_judge
from minutestream.models.search import SearchIndex
from training.meetings import Meeting
from training.network import Judge, Scaler

QUESTIONS = Path(__file__).parent / "questions"
FOREIGN = 2  # questions that a long meeting is asked about one of another kind
WORD_KINDS, ANSWER_KINDS, WIDTH = 2, 8, 16
EPOCHS, BATCH, RATE, DECAY = 10, 32, 5e-3, 0.3
DROP_FEATURES, DROP_VECTORS = 0.25, 0.5


class Question(NamedTuple):
    text: str
    lines: frozenset[int]  # that hold the answer; none where the meeting does not say


class Example(NamedTuple):
    matched: Matched
    is_answer: NDArray[np.bool_]
    is_answerable: bool


Questions = Mapping[str, Sequence[Question]]  # by meeting


def invented_questions() -> Questions:
    questions: dict[str, list[Question]] = {}
    for line in (line for path in sorted(QUESTIONS.glob("*.txt")) for line in path.read_text("utf-8").splitlines()):
        if line.startswith("# "):
            theirs = questions.setdefault(line[2:].strip(), [])
        elif line.strip():
            text, _, places = line.rpartition(" | ")
            theirs.append(Question(text, frozenset(int(place) for place in places.split() if place != "-")))
    return questions


def public_questions(folder: Path) -> Questions:
    sources = (json.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.json")))
    return {
        source["id"]: [
            Question(query["question"], frozenset(n for first, last in query["spans"] for n in range(first, last + 1)))
            for query in source.get("queries", [])
        ]
        for source in sources
    }


def with_foreign(questions: Questions, hearings: tuple[str, ...]) -> Questions:
    """QMSum has no question without an answer. One about a parliamentary hearing has none in a design meeting."""
    shuffler = random.Random(0)
    pools = {
        is_hearing: [
            q.text for name, asked in questions.items() if name.startswith(hearings) != is_hearing for q in asked
        ]
        for is_hearing in (True, False)
    }
    return {
        name: [*asked, *(Question(t, frozenset()) for t in shuffler.sample(pools[name.startswith(hearings)], FOREIGN))]
        for name, asked in questions.items()
    }


def examples_of(meeting: Meeting, questions: Questions, encoder: Encoder, heads: Heads) -> Iterator[Example]:
    if meeting.name not in questions:
        return
    index = SearchIndex(meeting.sentences, encoder, heads)
    speakers = {line.speaker: line.speaker for line in meeting.lines if line.speaker}
    for question in questions[meeting.name]:
        query = Query.of(read_question(question.text, speakers), encoder)
        places = places_to_judge(index, index.recall(query))
        is_answer = [int(meeting.sentences[place].utterance.id) in question.lines for place in places]
        yield Example(match(index, query, places, heads), np.array(is_answer), bool(question.lines))


class Relevance(nn.Module):
    """The twin of `word_by_word` and `kind_fits` in minutestream/models/network.py."""

    def __init__(self, sample: Sequence[Matched]) -> None:
        super().__init__()
        sentences, words, meanings, pairs, manners, manner = (
            torch.cat([torch.from_numpy(rows).reshape(-1, rows.shape[-1]) for rows in part])
            for part in zip(*sample, strict=True)
        )
        self.sentences, self.words, self.pairs = Scaler(sentences, 1), Scaler(words, 1), Scaler(pairs, 1)
        self.meanings, self.kind = Scaler(meanings, 0.4), nn.Linear(meanings.shape[1], WORD_KINDS)
        self.word, self.pair = nn.Linear(words.shape[1] + WORD_KINDS, 1 + WIDTH), nn.Linear(pairs.shape[1], WIDTH)
        self.judge = Judge(sentences.shape[1] + 2 * WIDTH, 1)
        self.manners, self.gives = Scaler(manners, 0.3), nn.Linear(manners.shape[1], ANSWER_KINDS)
        self.manner, self.wants = Scaler(manner, 0.3), nn.Linear(manner.shape[1], ANSWER_KINDS)

    def forward(self, batch: Sequence[Matched]) -> Tensor:
        """A row of logits for each question, padded."""
        sentences, words, meanings, pairs, manners, manner = map(_padded, zip(*batch, strict=True))
        is_word = _padded([np.ones(len(matched.words), bool) for matched in batch])
        kinds = self.kind(functional.dropout(self.meanings(meanings), DROP_VECTORS, self.training))
        words = self.word(torch.cat([self.words(words), kinds], dim=2))
        pairs = (self.pair(self.pairs(pairs)) + words[:, None, :, 1:]).relu() * is_word[:, None, :, None]
        shares = words[..., 0].masked_fill(~is_word, -1e9).softmax(1)
        sentences = functional.dropout(self.sentences(sentences), DROP_FEATURES, self.training)
        seen = torch.cat([sentences, (pairs * shares[:, None, :, None]).sum(2), pairs.amax(2)], dim=2)
        wants = self.wants(functional.dropout(self.manner(manner), DROP_VECTORS, self.training))
        fits = (self.gives(self.manners(manners)) * wants[:, None]).sum(2)
        logits: Tensor = self.judge(seen)[..., 0] + KIND_WEIGHT * fits
        return logits


def fit_relevance(examples: Sequence[Example], seed: int, epochs: int = EPOCHS) -> Relevance:
    """A softmax over the sentences and over "none", whose logit is 0. Any sentence of the answer counts."""
    torch.manual_seed(seed)
    usable = [example for example in examples if example.is_answer.any() == example.is_answerable]
    head = Relevance([example.matched for example in usable[:: len(usable) // 1000 + 1]])
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, epochs * (len(usable) // BATCH + 1))
    for _ in range(epochs):
        for places in torch.randperm(len(usable)).split(BATCH):
            batch = [usable[place] for place in places.tolist()]
            logits = functional.pad(head([example.matched for example in batch]), (1, 0))
            is_right = [np.array([not example.is_answerable, *example.is_answer]) for example in batch]
            masks = (_padded([np.ones_like(row) for row in is_right]), _padded(is_right))
            everything, right = (logits.masked_fill(~mask, -1e9).logsumexp(1) for mask in masks)
            optimiser.zero_grad()
            torch.autograd.backward((everything - right).mean())
            optimiser.step()
            schedule.step()
    return head.eval()


def _padded(arrays: Sequence[NDArray[Any]]) -> Tensor:
    padded = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
