"""Write a closed topic up: its title, summary, speakers, entities and mood."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from minutestream.agents.setting import Setting
from minutestream.agents.titling import Before, title_of
from minutestream.language.entities import entities_in
from minutestream.language.fillers import stumbles
from minutestream.language.people import without_names
from minutestream.language.text import join, language_of
from minutestream.language.wording import as_summary
from minutestream.models.acts import Acts
from minutestream.models.heads import Heads
from minutestream.models.sentence import Sentence
from minutestream.models.vectors import cosine
from minutestream.schemas.outputs import Sentiment, TopicSummarised, UtteranceRecorded

MOOD = 0.55  # the probability from which a topic counts as negative or positive
LONG_TOPIC = 900  # words; from here a summary has three sentences
LONG_SENTENCE = 25  # words; each further one counts against a sentence


def write_up(
    heads: Heads,
    topic_id: str,
    said: Sequence[UtteranceRecorded],
    sentences: Sequence[Sentence],
    setting: Setting,
    before: Before,
) -> TopicSummarised:
    speakers = setting.speakers
    first, last = setting.cite([said[0].id, said[-1].lines[-1]])
    acts = heads.acts(sentences) if sentences else []
    is_long = sum(sentence.words for sentence in sentences) >= LONG_TOPIC
    title = title_of(heads, sentences, acts, speakers, before) or said[0].text[:40]
    key_sentences = _key_sentences(heads, sentences, acts, count=3 if is_long else 2)
    times = [time for utterance in said for time in (utterance.start, utterance.end) if time is not None]
    return TopicSummarised(
        id=topic_id,
        revision=1,
        status="closed",
        title=title,
        summary=_summary(key_sentences, speakers) or said[0].text[:200],
        first=first,
        last=last,
        start=min(times, default=None),
        end=max(times, default=None),
        speakers=tuple(dict.fromkeys(utterance.speaker for utterance in said if utterance.speaker)),
        entities=tuple(entities_in((sentence.text for sentence in sentences), speakers)),
        sentiment=_sentiment(heads, sentences),
        evidence=tuple(setting.cite(dict.fromkeys(sentence.utterance.id for sentence in key_sentences))) or (first,),
    )


def _key_sentences(heads: Heads, sentences: Sequence[Sentence], acts: Sequence[Acts], *, count: int) -> list[Sentence]:
    """The best first: near the heart of the topic, informative, and unlike those already chosen."""
    if not sentences:
        return []
    meanings = [sentence.vector - heads.centre for sentence in sentences]
    heart = np.sum([meaning * len(s.content) for meaning, s in zip(meanings, sentences, strict=True)], axis=0)
    scores = {
        place: cosine(meanings[place], heart) + _informative(sentence, acts[place])
        for place, sentence in enumerate(sentences)
        if len(sentence.content) >= 3
    } or {max(range(len(sentences)), key=lambda place: sentences[place].words): 0.0}
    chosen: list[int] = []
    while scores and len(chosen) < count:
        chosen.append(best := max(scores, key=scores.__getitem__))
        del scores[best]
        for place in scores:
            scores[place] -= max(0.0, cosine(meanings[place], meanings[best]) - 0.4)
    return [sentences[place] for place in chosen]


def _informative(sentence: Sentence, acts: Acts) -> float:
    """A whole, fluent statement that is dense in content. An item has its own place, and one turned down misleads."""
    text = sentence.text
    is_question = "?" in text or "？" in text
    is_fragment = text.endswith((",", "，")) or (sentence.index > 0 and text[0].islower())
    worth = 0.12 * math.log(min(len(sentence.content), 10)) + 0.3 * len(sentence.content) / sentence.words
    flaws = (
        0.25 * is_question + 0.15 * is_fragment + 0.12 * stumbles(text) + 0.01 * max(0, sentence.words - LONG_SENTENCE)
    )
    return worth - flaws - 0.6 * acts.dropped - 0.2 * (acts.task + acts.decision)


def _summary(sentences: Sequence[Sentence], speakers: Collection[str]) -> str:
    """In the order spoken, and with names, since people say "I"."""
    parts, speaker = [], None
    for sentence in sorted(sentences, key=lambda s: (s.utterance.position, s.index)):
        text = as_summary(without_names(sentence.text, speakers))
        colon = "：" if language_of(text) == "zh" else ": "
        parts.append(f"{sentence.speaker}{colon}{text}" if sentence.speaker not in (speaker, None) else text)
        speaker = sentence.speaker
    return join(parts)


def _sentiment(heads: Heads, sentences: Sequence[Sentence]) -> Sentiment:
    moods = heads.moods(sentences) if sentences else {}
    return next((mood for mood, likelihood in moods.items() if likelihood >= MOOD), "neutral")
