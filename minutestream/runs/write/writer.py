"""Have a chat model write a stretch of a meeting: in one call if its window allows, and otherwise part by part."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from minutestream.context.candidates import Candidate
from minutestream.context.package import Brief
from minutestream.language.text import HAN_PER_WORD
from minutestream.models.llm.protocol import CallError
from minutestream.runs.journal import kept_in
from minutestream.runs.write import prompts
from minutestream.runs.write.calls import MOST_CITED, Calls, entry_of
from minutestream.schemas.drafts import DraftEntry

ITEMS = ("decision", "task", "question")
POINT_SHARE = 0.075  # of the words spoken: about a page for an hour
LEAST_MEETING_WORDS, LEAST_TOPIC_WORDS = 220, 60  # that the points may have, up to a third of what was said
LEAD_IN = 150  # tokens of the talk before a part
LEAST_ROOM = 500  # tokens; a part is not halved below this
MOST_SPEAKERS = 20  # that the request names
READ_TIMES, WRITTEN_SHARE = 2.5, 0.25  # tokens that writing and checking take, for each token of speech

_LANGUAGES = {"en": "English", "zh": "Chinese, in the script that the speakers use, if they speak it"}


@dataclass
class Draft:
    """It is stored after each part, so that another attempt at the run goes on from there."""

    entries: list[DraftEntry] = field(default_factory=list)
    earlier: list[DraftEntry] = field(default_factory=list)  # the items of the topics before, which it may change
    withdrawn: list[str] = field(default_factory=list)  # the ids of some of those
    merged: dict[str, list[str]] = field(default_factory=dict)  # the ids that go, if the entry with this one passes
    lines_read: int = 0
    parts: int = 0


_DRAFT = TypeAdapter(Draft)


class Writer:
    def __init__(self, calls: Calls, span: range, basis: str, earlier: Sequence[DraftEntry] | None = None) -> None:
        """With `earlier`, the span is one topic of a live meeting."""
        self._calls, self._transcript, self._span, self._is_live = calls, calls.transcript, span, earlier is not None
        self._name = f"draft {calls.model.tier.name} {basis}"
        kept = kept_in(calls.journal.earlier).get(self._name)
        self._draft = _DRAFT.validate_python(kept) if kept else Draft(earlier=list(earlier or ()))

    def write(self) -> Draft:
        draft, lines = self._draft, self._transcript.lines(self._span)
        room, began, done_before = self._calls.room(self._brief(lines, 0)), time.monotonic(), draft.lines_read
        while draft.lines_read < len(lines):
            rest = lines[draft.lines_read :]
            context = self._context(lines[: draft.lines_read], room)
            part, parts_left = self._next_part(rest, room - self._calls.cost(context))
            self._report(parts_left, rest, (time.monotonic() - began) / max(1, draft.lines_read - done_before))
            try:
                self._write_part(part, context, is_all=len(part) == len(lines) and not self._is_live)
            except CallError as error:
                room = self._calls.cost([*context, *part]) // 2
                if error.outcome not in ("cut_off", "prompt_truncated") or room < LEAST_ROOM or len(part) == 1:
                    raise
            else:
                draft.lines_read, draft.parts = draft.lines_read + len(part), draft.parts + 1
                self._calls.journal.keep(self._name, draft)
        if draft.parts > 1 and not self._is_live:
            self._settle()
        return draft

    def _next_part(self, rest: Sequence[Candidate], room: int) -> tuple[list[Candidate], int]:
        """The parts are about equal, so that the last is not a few lines without their context."""
        tokens = self._calls.cost(rest)
        count = math.ceil(tokens / max(1, room))
        size = room if count == 1 else min(room, tokens // count + 2 * LEAD_IN)
        return self._calls.within(size, rest) or [rest[0]], count

    def _context(self, read: Sequence[Candidate], room: int) -> list[Candidate]:
        """The last words before a part, and the latest entries."""
        transcript, draft = self._transcript, self._draft
        before = read or transcript.lines(range(max(0, self._span.start - 20), self._span.start))
        entries = list(enumerate([*draft.earlier, *draft.entries], transcript.first_entry))
        last_topic = [(number, entry) for number, entry in entries if entry.kind == "topic"][-1:]
        items = [(number, entry) for number, entry in reversed(entries) if entry.kind in ITEMS]
        listed = self._calls.within(room // 5, (transcript.entry_line(*each) for each in [*last_topic, *items]))
        return [*self._calls.within(min(LEAD_IN, room // 8), reversed(before)), *listed]

    def _brief(self, part: Sequence[Candidate], words: int, *, is_all: bool = False) -> Brief:
        minutes = self._transcript.meeting.minutes
        lines = f"lines {part[0].number} to {part[-1].number}" if part else "the meeting"
        length = f"{int(HAN_PER_WORD * words)} characters" if self._calls.language == "zh" else f"{words} words"
        request = [
            f"Meeting: {minutes.title}, {minutes.date or 'date unknown'}.",
            f"Speakers: {', '.join(minutes.speakers[:MOST_SPEAKERS]) or 'not named'}.",
            f"Write the minutes of {lines}{', which are one topic,' if self._is_live else ''}",
            f"in {_LANGUAGES[self._calls.language]}. Use close to {length} for all points together, and no more.",
        ]
        return Brief(prompts.WRITE if is_all else prompts.WRITE_ON, " ".join(request))

    def _write_part(self, part: Sequence[Candidate], context: Sequence[Candidate], *, is_all: bool) -> None:
        draft, shown = self._draft, [*context, *part]
        share = sum(len(line.text) for line in part) / max(1, len(self._transcript.text_of(self._span)))
        least = LEAST_TOPIC_WORDS if self._is_live else LEAST_MEETING_WORDS
        spoken = self._transcript.words_in(self._span)
        words = max(min(least, spoken / 3), POINT_SHARE * spoken) * share
        reply = self._calls.ask(self._brief(part, math.ceil(words), is_all=is_all), shown, prompts.Minutes)
        numbered = enumerate([*draft.earlier, *draft.entries], self._transcript.first_entry)
        numbers = {line.number for line in context}
        known = {number: entry for number, entry in numbered if number in numbers and entry.kind in ITEMS}
        gone = [known[number] for number in reply.withdrawn if number in known]
        draft.withdrawn += [entry.id for entry in gone if entry.id]
        for topic in reply.topics:
            heading = entry_of("topic", topic.title, [topic.start] if topic.start else [], part)
            is_new = not (self._is_live and any(entry.kind == "topic" for entry in draft.entries))
            draft.entries.append(replace(heading, evidence=heading.evidence if is_new else (), doubt=None))
            draft.entries += [entry_of("point", point.text, point.cites, shown) for point in topic.points]
        for item in reply.items:
            entry = entry_of(item.kind, item.text, item.cites, shown, item.owner, item.due)
            gone += (replaced := [known[number] for number in item.replaces if number in known])
            draft.entries.append(_in_place_of(entry, replaced))
            if ids := [other.id for other in replaced if other.id]:
                draft.merged[ids[0]] = [*draft.merged.get(ids[0], ()), *ids[1:]]
        if is_all:
            draft.entries += [entry_of("overview", line.text, line.cites, shown) for line in reply.overview]
        draft.earlier, draft.entries = ([e for e in each if e not in gone] for each in (draft.earlier, draft.entries))

    def _settle(self) -> None:
        """Items and titles come first, where the window does not hold all entries."""
        calls, draft = self._calls, self._draft
        brief = Brief(prompts.SETTLE, f"Finish these minutes, in {_LANGUAGES[calls.language]}.")
        entries = dict(enumerate(draft.entries, self._transcript.first_entry))
        ranked = sorted((n for n in entries if entries[n].text), key=lambda number: entries[number].kind == "point")
        shown = calls.within(calls.room(brief), (self._transcript.entry_line(n, entries[n]) for n in ranked))
        reply = calls.ask(brief, shown, prompts.Settlement)
        draft.entries = [e for number, e in entries.items() if e.kind == "topic" or number not in reply.withdrawn]
        draft.entries += [entry_of("overview", line.text, line.cites, shown) for line in reply.overview]

    def _report(self, parts_left: int, rest: Sequence[Candidate], seconds_a_line: float) -> None:
        model, done = self._calls.model, self._draft.parts
        text = f"{model.tier.name} is writing the minutes"
        if done + parts_left > 1:
            text += f", part {done + 1} of {done + parts_left}"
        seconds = 2 * seconds_a_line * len(rest) if done else 0.0  # checking takes about as long again
        if speed := model.speed:
            seconds = self._calls.cost(rest) * (READ_TIMES / speed.reading + WRITTEN_SHARE / speed.writing)
        if not self._is_live:
            model.notify(f"{text} (about {math.ceil(seconds / 60)} min to go)" if seconds >= 30 else text)


def _in_place_of(entry: DraftEntry, replaced: Sequence[DraftEntry]) -> DraftEntry:
    """It has the id of the first, and the evidence of all."""
    evidence = dict.fromkeys(line for each in (entry, *replaced) for line in each.evidence)
    return replace(entry, evidence=tuple(evidence)[:MOST_CITED], id=next((e.id for e in replaced if e.id), None))
