"""A subject's facts and disputes in words, in each language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from minutestream.language.text import Language
from minutestream.schemas.memory import Attribute, Fact, SubjectRecorded, Ticket


class Line(NamedTuple):
    text: str
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True)
class SubjectWords:
    names: dict[str, str]  # of attributes, and of the values of a status
    task: str
    holds: str
    changed: str
    before: str
    unknown: str
    disputed: str
    proposes: str
    somebody: str
    related: str
    aside: str
    comma: str

    def lines(self, subject: SubjectRecorded, first: Attribute | None = None) -> Iterator[Line]:
        """Each attribute as it stands and as it stood, with the one that was asked for first."""
        if subject.kind == "task":
            yield Line(self.task.format(subject.text))
        attributes: Sequence[Attribute] = ("owner", "due", "status") if subject.kind == "task" else ("outcome",)
        for attribute in sorted(attributes, key=lambda attribute: attribute != first):
            versions = [fact for fact in subject.facts if fact.attribute == attribute and fact.version]
            if not versions:
                yield from [Line(self.unknown.format(self.names[attribute]))] * (attribute == first)
                continue
            *past, now = versions
            if (
                past
                or now.state == "disputed"
                or attribute in (first, "owner", "due", "outcome")
                or now.value != "open"
            ):
                form = self.changed if past else self.holds
                yield Line(form.format(self.names[attribute], self._value(now), now.valid_from), now.evidence)
            yield from self.disputes(subject, now)
            for fact in reversed(past[-3:]):
                yield Line(self.before.format(self._value(fact), fact.valid_from, fact.valid_until), fact.evidence[:1])

    def disputes(self, subject: SubjectRecorded, fact: Fact | None = None) -> Iterator[Line]:
        facts = {known.id: known for known in subject.facts}
        for ticket in (t for t in subject.tickets if t.status == "open" and (fact is None or t.fact == fact.id)):
            attribute = facts[ticket.fact].attribute
            change = self.proposes.format(self.names[attribute], self._value(ticket)) * (attribute != "outcome")
            said = (ticket.date, ticket.speaker or self.somebody, ticket.quote, change, ticket.id)
            yield Line(self.disputed.format(*said), ticket.evidence)

    def brief(self, subject: SubjectRecorded) -> Line:
        """One line. An arrow shows what is proposed."""
        now = {fact.attribute: fact for fact in subject.facts if fact.state in ("current", "disputed")}
        proposed = {ticket.fact: ticket for ticket in subject.tickets if ticket.status == "open"}
        values = {
            name: self._value(fact) + (f" → {self._value(proposed[fact.id])}?" if fact.id in proposed else "")
            for name, fact in now.items()
            if name in ("owner", "due", "status", "outcome") and (fact.value != "open" or fact.id in proposed)
        }
        text = values.pop("outcome", subject.text)
        notes = (
            [str(now["outcome"].valid_from)]
            if "outcome" in now
            else [values[name] for name in ("owner", "due", "status") if name in values]
        )
        notes += [self.names["disputed"]] * bool(proposed)
        evidence = next((now[name].evidence[:1] for name in ("outcome", "owner", "status") if name in now), ())
        return Line(self.aside.format(text, self.comma.join(notes)) if notes else text, evidence)

    def _value(self, entry: Fact | Ticket) -> str:
        return self.names[entry.value] if entry.id.endswith("-status") else entry.value.rstrip(".。")


SUBJECT_WORDS: dict[Language, SubjectWords] = {
    "en": SubjectWords(
        names={"owner": "Owner", "due": "Due", "status": "Status", "outcome": "Decided", "disputed": "disputed"}
        | {"open": "open", "done": "done", "dropped": "dropped"},
        task="Task: {}",
        holds="{}: {} (said on {}).",
        changed="{}: {} (changed on {}).",
        before="  Before: {} ({} to {}).",
        unknown="{}: not said.",
        disputed="  Disputed: on {} {} said “{}”{} This waits for review as {}.",
        proposes=" ({}: {}).",
        somebody="someone",
        related="Also on {}: {}",
        aside="{} ({})",
        comma=", ",
    ),
    "zh": SubjectWords(
        names={"owner": "负责人", "due": "期限", "status": "状态", "outcome": "决定", "disputed": "有争议"}
        | {"open": "未完成", "done": "已完成", "dropped": "已取消"},
        task="任务：{}",
        holds="{}：{}（{} 提出）。",
        changed="{}：{}（{} 变更）。",
        before="  此前：{}（{} 至 {}）。",
        unknown="{}：未提及。",
        disputed="  有争议：{} {}说“{}”{}变更单 {} 待审核。",
        proposes="（{}：{}）。",
        somebody="有人",
        related="同属 {}：{}",
        aside="{}（{}）",
        comma="，",
    ),
}
