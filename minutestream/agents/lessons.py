"""What memory stores of one meeting: its lesson, and the index of its episodes."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from minutestream.agents.statements import Sitting, statements_of
from minutestream.agents.talk import Talk
from minutestream.language.asking import stem
from minutestream.models.heads import Heads
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import Vectors, pack
from minutestream.render.minutes import MinutesFold
from minutestream.schemas.events import Event
from minutestream.schemas.memory import Episode, EpisodesIndexed, MeetingLearned, Turn
from minutestream.schemas.outputs import ItemRecorded, ItemWithdrawn, SuggestionRecorded, UtteranceEncoded, evidence_id

EPISODE_WORDS = 200

Encode = Callable[[Sequence[str]], Vectors]


def sitting_of(events: Sequence[Event]) -> Sitting:
    key = events[0].key
    talk, fold, cited, removed = Talk(), MinutesFold(key.name), dict[str, tuple[str, ...]](), set[str]()
    for body in (event.body for event in events):
        talk.take(body)
        fold.take(body)
        if isinstance(body, ItemRecorded):
            cited[body.id] = body.evidence
        elif isinstance(body, ItemWithdrawn) and body.is_by_hand:
            removed.update(cited[body.id])
        elif isinstance(body, SuggestionRecorded) and body.status == "dismissed":
            removed.add(body.evidence[0])
    minutes = fold.minutes()
    doubtful = {suggestion.evidence[0] for suggestion in minutes.suggestions}
    return Sitting(key.tenant, minutes, talk.speakers, talk.sentences(talk.utterances), removed, doubtful)


def lesson_of(heads: Heads, sitting: Sitting, received: dt.datetime, encode: Encode) -> MeetingLearned:
    """It has no links yet. The vectors are those of the stored sentences: only what a person typed is encoded."""
    noted = list(statements_of(heads, sitting))
    rows = []
    for statement, meaning, lead in ((one.statement, one.meaning, one.lead) for one in noted):
        meaning = encode([statement.text])[0, 0] if meaning is None else meaning
        rows += [meaning - heads.centre, _gist(lead[-1:], heads), _gist(lead, heads)]
    minutes, statements = sitting.minutes, tuple(one.statement for one in noted)
    held = (minutes.meeting, minutes.title, minutes.date or received.date(), received, minutes.speakers)
    return MeetingLearned(*held, heads.encoder, statements, (), pack(np.array(rows)))


def episodes_of(heads: Heads, sitting: Sitting, events: Sequence[Event]) -> EpisodesIndexed:
    encoded = {event.body.id: event.id for event in events if isinstance(event.body, UtteranceEncoded)}
    meeting, episodes, rows = sitting.minutes.meeting, [], []
    for title, sentences in _stretches(sitting):
        said = list(dict.fromkeys(sentence.utterance for sentence in sentences))
        terms = " ".join(dict.fromkeys(stem(word) for sentence in sentences for word in sentence.keywords))
        turns = tuple(Turn(encoded[utterance.id], utterance.speaker, utterance.start) for utterance in said)
        episodes.append(Episode(title, evidence_id(meeting, said[0].id), terms, turns))
        rows.append(_gist(sentences, heads))
    return EpisodesIndexed(meeting, heads.encoder, tuple(episodes), pack(np.array(rows)))


def _stretches(sitting: Sitting) -> Iterator[tuple[str, list[Sentence]]]:
    """Whole utterances, within one topic."""
    minutes = sitting.minutes
    titles, title = {topic.first: topic.title for topic in minutes.topics}, minutes.title
    stretch: list[Sentence] = []
    for utterance, sentences in groupby(sitting.sentences, lambda sentence: sentence.utterance):
        opens = titles.get(evidence_id(minutes.meeting, utterance.id))
        if stretch and (opens or sum(sentence.words for sentence in stretch) >= EPISODE_WORDS):
            yield title, stretch
            stretch = []
        title, stretch = opens or title, [*stretch, *sentences]
    yield from [(title, stretch)] * bool(stretch)


def _gist(sentences: Sequence[Sentence], heads: Heads) -> Vectors:
    weights = np.array([min(len(sentence.content), 8) + 0.1 for sentence in sentences], np.float32)
    meanings = np.array([sentence.vector - heads.centre for sentence in sentences]).reshape(-1, len(heads.centre))
    return np.asarray(weights @ meanings / max(0.1, weights.sum()), np.float32)
