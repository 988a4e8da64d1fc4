"""Speech and minutes without their personal data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from minutestream.language.sentences import split_sentences
from minutestream.models.sentence import Sentence
from minutestream.privacy.masking import mask
from minutestream.render.minutes import Minutes
from minutestream.schemas.outputs import ActionRecorded, TopicSummarised, UtteranceRecorded


class Masked(NamedTuple):
    utterance: UtteranceRecorded
    sentences: Sequence[Sentence]


def masked_speech(said: UtteranceRecorded, sentences: Sequence[Sentence]) -> Masked:
    """The utterance is cut into sentences again, since a number may have been cut in two. The vectors are kept."""
    masked = replace(said, text=mask(said.text), speaker=said.speaker and mask(said.speaker))
    if masked == said:
        return Masked(said, sentences)
    texts = enumerate(split_sentences(masked.text) if sentences else [])
    return Masked(
        masked, [Sentence(masked, n, text, sentences[min(n, len(sentences) - 1)].vectors) for n, text in texts]
    )


def masked_minutes(minutes: Minutes) -> Minutes:
    return replace(
        minutes,
        title=mask(minutes.title),
        speakers=tuple(map(mask, minutes.speakers)),
        topics=tuple(map(_masked_topic, minutes.topics)),
        decisions=tuple(replace(item, text=mask(item.text)) for item in minutes.decisions),
        actions=tuple(map(_masked_task, minutes.actions)),
        questions=tuple(replace(item, text=mask(item.text)) for item in minutes.questions),
        utterances={},
        suggestions=(),
        written=minutes.written and replace(minutes.written, text=mask(minutes.written.text)),
    )


def _masked_task(task: ActionRecorded) -> ActionRecorded:
    owner, due_text = (words and mask(words) for words in (task.owner, task.due_text))
    return replace(task, text=mask(task.text), owner=owner, due_text=due_text)


def _masked_topic(topic: TopicSummarised) -> TopicSummarised:
    points = tuple(replace(p, text=mask(p.text), speaker=p.speaker and mask(p.speaker)) for p in topic.points)
    return replace(topic, title=mask(topic.title), summary=mask(topic.summary), points=points)
