"""A topic's title: what the chair called it, or else the phrase that the title head likes best."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from minutestream.language.cues import announced_subject
from minutestream.language.noun_phrases import ends_in_noun, is_introduced
from minutestream.language.people import named_speaker
from minutestream.language.text import has_han
from minutestream.language.wording import capitalised
from minutestream.models.acts import Acts
from minutestream.models.heads import Heads
from minutestream.models.sentence import Sentence
from minutestream.models.titles import Phrase

OPENING_SENTENCES = 3
# What each counts for a phrase, or against it, beside the head's score.
NOUN, COMPOUND, REPEATED, SETTLED = 0.9, 0.6, 0.6, 0.6
REUSED, SMALL_TALK = 2.5, 1.5
LONG_TOPIC = 30  # sentences


class Before(NamedTuple):
    """What came before a topic. What the whole meeting is about tells no topic from another."""

    titles: Collection[str]
    sentences: Sequence[Sentence]


def title_of(
    heads: Heads, sentences: Sequence[Sentence], acts: Sequence[Acts], speakers: Mapping[str, str], before: Before
) -> str:
    announced = (announced_subject(sentence.text) for sentence in sentences[:OPENING_SENTENCES])
    title = next((subject for subject in announced if subject and not named_speaker(subject, speakers)), None)
    if not title and sentences:
        used, fits = " ".join(before.titles).lower(), {}
        for score, phrase in heads.titles(sentences, speakers, before.sentences):
            is_small_talk = not before.sentences and phrase.mentions[-1].sentence < min(len(sentences) / 4, 6)
            is_settled = max(max(acts[m.sentence].decision, acts[m.sentence].task) for m in phrase.mentions)
            flaws = REUSED * (phrase.text.lower() in used) + SMALL_TALK * is_small_talk
            fits[phrase.text] = score + _fit(phrase, len(sentences)) + SETTLED * is_settled - flaws
        title = max(fits, key=fits.__getitem__, default=None)
    return capitalised(title or "")


def _fit(phrase: Phrase, sentences: int) -> float:
    """A person would write a noun phrase, and for a long topic one that keeps coming up."""
    stands_alone = any(
        mention.before.tag == mention.after.tag == "x" and mention.sentence < 2 for mention in phrase.mentions
    )
    is_named = has_han(phrase.text) or any(is_introduced(mention.before) for mention in phrase.mentions)
    is_noun = (stands_alone and len(phrase.text) > 1) or (is_named and ends_in_noun(phrase.mentions[0].words))
    repeats = math.log(min(len(phrase.mentions), 4)) if sentences >= LONG_TOPIC else 0
    return is_noun * (NOUN + COMPOUND * (len(phrase.keys) > 1)) + REPEATED * repeats
