"""Targets for the acts head. Labels are given to lines, and are moved here to the sentence that earns them."""

import re

import numpy as np

from minutestream.language.vocabulary import content_words
from minutestream.models.acts import Acts
from minutestream.models.encoder import Encoder
from training.meetings import Meeting
from training.network import Run, runs_of

COLUMN = {name: column for column, name in enumerate(Acts._fields)}
CONDITIONAL = ("owns", "restates", "reverses")
PUBLIC_WEIGHT = 0.5  # AMI links only what its summaries mention, so its silence says less
NEAR_MISS = 0.15  # a sentence this close to the best one may also state the item, and is left unlabelled

_PLAIN_TAGS = {"no-d": "dropped", "no-t": "dropped", "no": "refuses"}
_STATES = {"d": "decision", "t": "task"}
_CONFIRMS = {"d+": "agrees", "t+": "accepts", "t>": "hands_over"}


def act_runs(meeting: Meeting, encoder: Encoder) -> list[Run]:
    labels = _Labels(meeting, encoder)
    for line, places in sorted(meeting.by_line().items()):
        for tag in meeting.tags.get(line, []):
            labels.add(tag, places)
    return runs_of(meeting.sentences, labels.targets, np.where(labels.targets > 0, np.float32(1), labels.weights))


class _Labels:
    def __init__(self, meeting: Meeting, encoder: Encoder) -> None:
        self._meeting = meeting
        self._item_vectors = {name: encoder.encode(item[:1])[0] for name, item in meeting.items.items()}
        self._stated: set[str] = set()
        self.targets = np.zeros((len(meeting.sentences), len(COLUMN)), np.float32)
        self.weights = np.zeros_like(self.targets)
        if meeting.corpus == "talk":
            self.weights[:, [column for name, column in COLUMN.items() if name not in CONDITIONAL]] = 1
        else:
            self.weights[:, [COLUMN["decision"], COLUMN["task"]]] = PUBLIC_WEIGHT

    def add(self, tag: str, places: list[int]) -> None:
        if tag in _PLAIN_TAGS:
            self._mark(places[-1] if tag != "no" else places[0], _PLAIN_TAGS[tag], unknown=places)
        elif found := re.fullmatch(r"(([dt])\d+)([+>]?)", tag):
            name, kind, sign = found.groups()
            if sign:
                place = places[0] if sign == "+" else self._best(name, places)[0]
                self._mark(place, _CONFIRMS[kind + sign], unknown=places)
            else:
                place = self._add_statement(name, places)
            if kind == "t" and self._meeting.corpus == "talk":
                self._add_owner(name, place, is_handover=sign == ">")

    def _add_statement(self, name: str, places: list[int]) -> int:
        best, *close = self._best(name, places)
        if self._meeting.sentences[best].words < 3 and self._meeting.corpus != "talk":
            return best  # AMI also links the "Yeah." beside a statement
        self._mark(best, _STATES[name[0]], unknown=close)
        if self._meeting.corpus == "talk":
            self._mark(best, "restates", name in self._stated)
            if name[0] == "d":
                self._mark(best, "reverses", len(self._meeting.items[name]) > 1)
        self._stated.add(name)
        return best

    def _add_owner(self, name: str, place: int, *, is_handover: bool) -> None:
        """Only the last owner is labelled, so what was said before a handover teaches nothing about owners."""
        line = int(self._meeting.sentences[place].utterance.lines[-1])
        moves_later = any(f"{name}>" in tags for other, tags in self._meeting.tags.items() if other > line)
        if is_handover or not moves_later:
            owner, speaker = self._meeting.items[name][1], self._meeting.lines[line].speaker
            self._mark(place, "owns", owner == speaker)

    def _best(self, name: str, places: list[int]) -> list[int]:
        """The sentence most like the item's text, and then those nearly as like it."""
        words = content_words(self._meeting.items[name][0])
        scores = {
            place: float(sentence.vector @ self._item_vectors[name]) + len(sentence.content & words) / (len(words) + 1)
            for place in places
            for sentence in [self._meeting.sentences[place]]
        }
        ranked = sorted(places, key=scores.__getitem__, reverse=True)
        return [place for place in ranked if scores[place] >= scores[ranked[0]] - NEAR_MISS]

    def _mark(self, place: int, act: str, value: bool = True, unknown: list[int] | None = None) -> None:
        self.weights[unknown or [], COLUMN[act]] = 0
        self.weights[place, COLUMN[act]] = 1
        self.targets[place, COLUMN[act]] = value
