"""Gather statements into threads, one for each subject. A statement joins an earlier thread, or begins its own."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from minutestream.models.pairs import Heard
from minutestream.schemas.memory import Link, Statement

# Probabilities. A wrong ticket costs a glance and a missed one misleads, so a change is proposed early.
CHANGED, ABOUT_A_CHANGE = 0.3, 0.1
ALL_TOGETHER = 0.02  # long, halting talk has many sentences that fit some subject, and few that sound like a change
ABOUT = 0.4
MERGES = 0.8  # from which what sounds like a new task or decision, and changes nothing, is an earlier one
PLAIN = 0.8
COULD_STATE = 0.03  # from which a remark may turn out to have begun a subject, when a later meeting changes it

_CHANGES = ("owner", "due", "done", "dropped", "outcome")


class Mention(NamedTuple):
    heard: Heard
    about: float
    link: Link  # the strongest to the thread

    @property
    def is_change(self) -> bool:
        link = self.link
        likeliest = max(link.owner, link.due, link.done + link.dropped, link.outcome)
        sounds_so = math.sqrt(self._sounds_like(*_CHANGES))
        is_likely = self.about >= ABOUT_A_CHANGE and likeliest >= CHANGED
        return is_likely and self.about * likeliest * sounds_so >= ALL_TOGETHER

    @property
    def holds(self) -> bool:
        is_item = self.heard.statement.kind != "remark" and self._sounds_like("same", *_CHANGES) < 0.1
        if is_item or self._sounds_like("task", "decision") >= 0.5:
            return self.about >= (ABOUT if self.is_change else MERGES)
        return self.is_change or self.about >= ABOUT

    def _sounds_like(self, *remarks: str) -> float:
        return sum(self.heard.statement.signs.get(name, 0) for name in remarks)


@dataclass(frozen=True)
class Thread:
    first: Heard
    parts: tuple[Heard, ...] = ()  # other sentences of the same item
    mentions: tuple[Mention, ...] = ()

    @property
    def id(self) -> str:
        return self.first.statement.id

    @property
    def is_subject(self) -> bool:
        """What the minutes lack is a fact only if it was plainly said, or has mattered since."""
        first = self.first.statement
        is_plain = first.kind != "remark" and first.confidence >= PLAIN
        return first.item is not None or is_plain or any(mention.is_change for mention in self.mentions)


class Threads:
    def __init__(self, links: Mapping[str, Mapping[str, Link]], revoked: Collection[str]) -> None:
        self.by_id: dict[str, Thread] = {}
        self.of: dict[str, str] = {}  # each statement's thread
        self._links, self._revoked = links, revoked

    def extend(self, meeting: Iterable[Heard]) -> None:
        """Meetings come in the order of their dates."""
        ordered = sorted(meeting, key=lambda heard: heard.statement.part_of is not None)
        likeliest = [(heard, *self._likeliest(heard)) for heard in ordered]
        # "The review needs longer. Say Friday.": the minutes may take the first for a task, but the second tells.
        told = {
            (heard.statement.evidence[:1], name) for heard, name, it in likeliest if it and it.is_change and it.holds
        }
        for heard, name, mention in likeliest:
            said = heard.statement
            if said.id in self._revoked or said.part_of in self._revoked:
                continue
            if mention and (mention.holds or ((said.evidence[:1], name) in told and mention.about >= ABOUT)):
                known = self.by_id[name]
                self._put(said, Thread(known.first, known.parts, (*known.mentions, mention)))
            elif said.part_of in self.of:
                known = self.by_id[self.of[said.part_of]]
                self._put(said, Thread(known.first, (*known.parts, heard), known.mentions))
            elif said.kind != "remark" or states(said) >= COULD_STATE:
                self._put(said, Thread(heard))

    def _put(self, said: Statement, thread: Thread) -> None:
        self.by_id[thread.id], self.of[said.id] = thread, thread.id

    def _likeliest(self, heard: Heard) -> tuple[str, Mention | None]:
        """The links compete with each other and with there being none, whose odds are 1. Only those seen count."""
        name, by_thread = heard.statement.id, defaultdict[str, list[Link]](list)
        for link in self._links.get(name, {}).values():
            if link.later == name and link.earlier in self.of:
                by_thread[self.of[link.earlier]].append(link)
        if not (odds := {thread: sum(link.odds for link in links) for thread, links in by_thread.items()}):
            return "", None
        best = max(sorted(odds), key=odds.__getitem__)
        strongest = max(by_thread[best], key=lambda link: link.odds)
        return best, Mention(heard, round(odds[best] / (1 + sum(odds.values())), 3), strongest)


def states(said: Statement) -> float:
    return max(said.signs.get(name, 0) for name in ("task", "decision", "owner", "outcome", "act_task", "act_decision"))
