"""Train the relevance head: of the sentences recalled for a question, which hold the answer, or that none does."""

import json
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence

from minutestream.language.asking import read_question
from minutestream.models.encoder import Encoder
from minutestream.models.relevance import places_to_judge, relevance_features
from minutestream.models.search import Query, SearchIndex
from minutestream.models.vectors import Vectors
from training.meetings import Meeting
from training.network import Judge

QUESTIONS = Path(__file__).parent / "questions"
FOREIGN = 2  # questions that a long meeting is asked about one of another kind
EPOCHS, RATE, DECAY, DROP = 30, 3e-3, 0.3, 0.1


class Question(NamedTuple):
    text: str
    lines: frozenset[int]  # that hold the answer; none where the meeting does not say


class Example(NamedTuple):
    features: Vectors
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


def examples_of(meeting: Meeting, questions: Questions, encoder: Encoder, centre: Vectors) -> Iterator[Example]:
    if meeting.name not in questions:
        return
    index = SearchIndex(meeting.sentences, encoder)
    speakers = {line.speaker: line.speaker for line in meeting.lines if line.speaker}
    for question in questions[meeting.name]:
        query = Query.of(read_question(question.text, speakers), encoder)
        places = places_to_judge(index, index.recall(query))
        is_answer = [int(meeting.sentences[place].utterance.id) in question.lines for place in places]
        yield Example(relevance_features(index, query, places, centre), np.array(is_answer), bool(question.lines))


def fit_relevance(examples: Sequence[Example], seed: int) -> Judge:
    """A softmax over the sentences and over "none", whose logit is 0. Any sentence of the answer counts."""
    torch.manual_seed(seed)
    usable = [example for example in examples if example.is_answer.any() == example.is_answerable]
    rows = np.concatenate([example.features for example in usable])
    mean, spread = torch.from_numpy(rows.mean(axis=0)), torch.from_numpy(rows.std(axis=0) + 0.02)
    features = pad_sequence([(torch.from_numpy(e.features) - mean) / spread for e in usable], batch_first=True)
    is_real = pad_sequence([torch.ones(len(e.features) + 1, dtype=torch.bool) for e in usable], batch_first=True)
    is_right = pad_sequence([torch.tensor([not e.is_answerable, *e.is_answer.tolist()]) for e in usable], True)
    judge = Judge(features.shape[2], 1)
    optimiser = torch.optim.AdamW(judge.parameters(), weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, EPOCHS * (len(usable) // 32 + 1))
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(usable)).split(32):
            is_kept = (torch.rand(len(batch), 1, features.shape[2]) > DROP) / (1 - DROP)
            logits = torch.nn.functional.pad(judge(features[batch] * is_kept)[..., 0], (1, 0))
            everything, right = (logits.masked_fill(~mask[batch], -1e9).logsumexp(1) for mask in (is_real, is_right))
            optimiser.zero_grad()
            torch.autograd.backward((everything - right).mean())
            optimiser.step()
            schedule.step()
    with torch.no_grad():  # the scaling goes into the first layer, so that the head takes features as they are
        judge.hidden.weight.div_(spread)
        judge.hidden.bias.sub_(judge.hidden.weight @ mean)
    return judge
