"""The things that a statement could be about without naming them, and what the subject head sees of each."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from minutestream.language.deadlines import find_deadline
from minutestream.language.noun_phrases import is_thing
from minutestream.language.pronouns import points_back
from minutestream.language.vocabulary import content_words
from minutestream.models.sentence import Sentence
from minutestream.models.titles import Lexicon, Phrase, phrases_of

LOOK_BACK = 8  # sentences


def subject_phrases(
    statement: Sentence, earlier: Sequence[Sentence], speakers: Collection[str], lexicon: Lexicon
) -> list[Phrase]:
    """A mention's `sentence` is its place in `earlier`."""
    found = []
    for phrase in phrases_of(earlier, speakers, lexicon) if earlier else ():
        words, things = (
            content_words(phrase.text),
            [mention for mention in phrase.mentions if is_thing(mention.before, mention.words, mention.after)],
        )
        if not things or words <= statement.content or find_deadline(phrase.text):
            continue
        last = earlier[things[-1].sentence]
        row = [
            math.log(len(earlier) - things[-1].sentence),
            things[-1].sentence == len(earlier) - 1,
            things[-1].before.key == "the",
            len(words & statement.content) / len(words),
            last.utterance is statement.utterance,
            last.speaker == statement.speaker,
            last.text.endswith(("?", "？")),
            math.log1p(len(last.content)),
            3 * float(last.vector @ statement.vector),
            math.log1p(len(last.content & statement.content)),
            math.log1p(len(statement.content)),
            points_back(statement.text),
        ]
        found.append(phrase._replace(features=np.hstack([phrase.features, row], dtype=np.float32), mentions=things))
    return found
