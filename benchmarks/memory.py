"""How well changes are noticed across the meetings of labelled series, and questions matched with their subjects.

    python -m benchmarks.memory [--held-out] [--together] [--show]

By default on benchmarks/series, on which nothing is trained or tuned. Meetings go through the agents as speech alone.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from minutestream.agents import memory as agent
from minutestream.language.asking import read_question
from minutestream.language.deadlines import resolve
from minutestream.language.identity import People
from minutestream.memory.state import Memory
from minutestream.memory.view import ASKED_ABOUT, View
from minutestream.models.heads import load_heads
from minutestream.models.query import Query
from minutestream.schemas.events import Key, received
from minutestream.schemas.memory import MeetingChanged, SubjectRecorded, Ticket
from minutestream.streams.step import Step
from training.memory import SERIES, is_held_out
from training.series import Series, read_series
from training.sittings import NOW, TENANT, Held, held_meetings
from training.vector_cache import CachedEncoder

ATTRIBUTES = {"owner": "owner", "due": "due", "done": "status", "dropped": "status", "changed": "outcome"}

Result = tuple[str, bool, str]  # the measure, whether this case counts towards it, and the case


def remembered(meetings: Sequence[Held], step: Step) -> View:
    memory = Memory(step.heads)
    for held in sorted(meetings, key=lambda held: held.source.date):
        name = held.sitting.minutes.meeting
        notice = received(Key.memory_of(TENANT), MeetingChanged(name, name), time=NOW, actor="benchmark")
        list(agent.learn(memory, notice, name, [event for event in held.events if not event.run], step.encoder.encode))
    return View(memory, ())


class Labels:
    def __init__(self, team: Sequence[Held], view: View) -> None:
        self._view, self.subjects = view, view.subjects()
        self.mentions = [
            (held, tag, {f"utterance:{held.sitting.minutes.meeting}/{s.utterance.id}" for s in said})
            for held in team
            for tag, places in held.places.items()
            for said in [[held.sitting.sentences[place] for place in places]]
        ]

    def lines_of(self, item: str) -> set[str]:
        return {line for _, tag, lines in self.mentions if tag.split(".")[0] == item for line in lines}

    def is_of(self, subject: SubjectRecorded, item: str) -> bool:
        """It began with words that are labelled for the item."""
        return not self.lines_of(item).isdisjoint(self._view.memory.heard[subject.id].statement.evidence)


def changes(labels: Labels) -> Iterator[Result]:
    tickets = [(subject, ticket) for subject in labels.subjects for ticket in subject.tickets]
    right: set[str] = set()
    for held, tag, _ in labels.mentions:
        item, _, kind = tag.partition(".")
        here, said = f"utterance:{held.sitting.minutes.meeting}/", held.sitting.sentences[held.places[tag][0]].text
        if kind in ATTRIBUTES:
            ours = [t for subject, t in tickets if labels.is_of(subject, item) and t.evidence[0].startswith(here)]
            right.update(ticket.id for ticket in ours)
            case = f"{held.team} {tag} {said} {[ticket.value for ticket in ours]}"
            yield "conflicts that open a ticket", bool(ours), case
            yield f"of {kind}", bool(ours), ""
            yield f"in {held.source.language}", bool(ours), ""
            yield from [("with the right value", any(_agrees(t, held, tag) for t in ours), case)] * bool(ours)
    for held, tag, lines in labels.mentions:
        if held is not labels.mentions[0][0] and tag.partition(".")[2] not in ATTRIBUTES:
            wrong = [(s.text, t.quote, t.id) for s, t in tickets if t.id not in right and t.evidence[0] in lines]
            yield f"{'restatements' if '.' in tag else 'new items'} that open none", not wrong, f"{tag} {wrong}"
    meetings = {held.sitting.minutes.meeting for held, *_ in labels.mentions}
    for subject, ticket in tickets:
        if ticket.evidence[0].removeprefix("utterance:").rpartition("/")[0] in meetings:
            yield "tickets that are for a conflict", ticket.id in right, f"{subject.text} <- {ticket.id} {ticket.quote}"


def questions(series: Series, labels: Labels, view: View, step: Step) -> Iterator[Result]:
    for question, item in series.questions:
        found = view.asked_about(Query.of(read_question(question, view.people_in(question)), step.encoder), ASKED_ABOUT)
        case = f"{question} {[(round(likelihood, 2), subject.text) for likelihood, subject in found[:2]]}"
        if item == "-":
            yield "near misses that find no subject", not found, case
        else:
            yield "questions that find their subject", bool(found) and labels.is_of(found[0][1], item), case


def _agrees(ticket: Ticket, held: Held, tag: str) -> bool:
    kind, wanted = tag.partition(".")[2], held.source.values.get(tag, "")
    if kind == "owner":
        people = People([wanted, ticket.value, *held.sitting.speakers])
        return people.person(wanted) == people.person(ticket.value)
    if kind == "due":
        return ticket.value in (wanted, str(resolve(wanted, held.source.date)))
    return ticket.id.endswith("outcome") if kind == "changed" else ticket.value == kind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="the training series on which settings are chosen")
    parser.add_argument("--together", action="store_true", help="all series in one tenant")
    parser.add_argument("--show", action="store_true", help="print each case that fails")
    arguments, heads = parser.parse_args(), load_heads()
    folder = SERIES if arguments.held_out else Path(__file__).parent / "series"
    series = [one for path in sorted(folder.glob("*.txt")) for one in read_series(path)]
    series = [one for one in series if is_held_out(one.id) or not arguments.held_out]
    step = Step(CachedEncoder(heads.encoder, Path(".cache/vectors.sqlite")), heads)
    teams, passed, cases = held_meetings(series, step), Counter[str](), Counter[str]()
    shared = remembered([held for team in teams for held in team], step) if arguments.together else None
    for one, team in zip(series, teams, strict=True):
        labels = Labels(team, view := shared or remembered(team, step))
        for measure, passes, case in (*changes(labels), *questions(one, labels, view, step)):
            cases[measure], passed[measure] = cases[measure] + 1, passed[measure] + passes
            if arguments.show and case and not passes:
                print(f"{measure}: {case}")
    print(
        json.dumps(
            {name: f"{passed[name]} of {n}, {passed[name] / n:.0%}" for name, n in sorted(cases.items())}, indent=1
        )
    )


if __name__ == "__main__":
    main()
