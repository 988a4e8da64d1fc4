"""Who is to do a task, and by when. What is unsure is left empty, since a wrong owner or date is a false line."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from minutestream.language.cues import asks_another, claims_work, only_asks, speaks_of_self, takes_it_alone
from minutestream.language.deadlines import deadline_around, find_deadline
from minutestream.language.people import is_promise, mention_of, person_at, person_who_will
from minutestream.language.text import count_words, join
from minutestream.models.tagger.outputs import Pointer, Tag
from minutestream.models.tagger.predictions import LIKELY, Predictions
from minutestream.models.tagger.wording import LONGEST_PHRASE
from minutestream.models.vectors import Vectors

LIKELY_OWNER, SURE_OWNER = 0.6, 0.97  # where the wording bears it out, and where not
LIKELY_DEADLINE, SURE_DEADLINE = 0.45, 0.75  # in the task's own sentence or a reply that accepts it, and elsewhere
AFTERTHOUGHT = 10  # words; a longer sentence dates a task only if it accepts it


class Deadline(NamedTuple):
    words: str
    sentence: int


def owner_of(predictions: Predictions, sentence: int, pointers: Vectors, speakers: Mapping[str, str]) -> str | None:
    said = predictions.text(sentence)
    if predictions.sentences[sentence, Tag.HANDS_OVER] >= LIKELY and claims_work(said):
        return predictions.speaker(sentence)
    people = _pointed_at(predictions, pointers[Pointer.OWNER], speakers)
    owner = max(people, key=people.__getitem__, default=None)
    if owner is None or people[owner] < (LIKELY_OWNER if _is_borne_out(predictions, sentence, owner) else SURE_OWNER):
        owner = person_who_will(said, speakers)
    return None if owner == predictions.speaker(sentence) and only_asks(said) else owner


def _pointed_at(predictions: Predictions, likelihoods: Vectors, speakers: Mapping[str, str]) -> dict[str, float]:
    """A person may be pointed at through their name and through their own sentences. Those add up."""
    window, people = predictions.window, dict[str, float]()
    for token in np.flatnonzero(likelihoods > 0.02).tolist():
        sentence = window.sentence_of[token]
        if token in window.markers:
            person = predictions.speaker(sentence)
        else:
            person = person_at(predictions.utterance(sentence).text, window.tokens[token].start, speakers)
        if person:
            people[person] = people.get(person, 0.0) + float(likelihoods[token])
    return people


def _is_borne_out(predictions: Predictions, sentence: int, person: str) -> bool:
    """They promise it, are named for it, or accept it in a reply."""
    said = predictions.words.whole_sentence(sentence)
    if predictions.speaker(sentence) == person:
        return speaks_of_self(said) and not asks_another(said)
    if takes_it_alone(said) and not mention_of(person, said):
        return False
    if mention_of(person, join([predictions.text(max(0, sentence - 1)), said])):
        return True
    return any(
        predictions.sentences[reply, Tag.CONFIRMS] >= LIKELY / 2 or is_promise(predictions.text(reply))
        for reply in predictions.replies(sentence)
        if predictions.speaker(reply) == person
    )


def deadline_of(predictions: Predictions, sentence: int, pointers: Vectors) -> Deadline | None:
    starts, ends = pointers[Pointer.DEADLINE_START], pointers[Pointer.DEADLINE_END]
    span, _ = predictions.words.best_span(starts, ends, LONGEST_PHRASE, within_sentence=True)
    where = int(predictions.window.sentence_of[span.start])
    tags = predictions.sentences[where]
    is_other_work = max(tags[Tag.TASK], tags[Tag.DROPPED]) > max(LIKELY, tags[Tag.CONFIRMS])
    is_other_talk = tags[Tag.CONFIRMS] < LIKELY and count_words(predictions.text(where)) > AFTERTHOUGHT
    is_anothers = where != sentence and (is_other_work or is_other_talk)
    least = LIKELY_DEADLINE if where == sentence or tags[Tag.CONFIRMS] >= LIKELY else SURE_DEADLINE
    if starts[predictions.window.sentence_of == where].sum() >= least and not is_anothers:
        before, after = predictions.words.rest_of_sentence(span)
        if words := deadline_around(before, predictions.words.text(span), after):
            return Deadline(words, where)
    own = find_deadline(predictions.text(sentence))
    return Deadline(own.words, sentence) if own and own.is_marked else None
