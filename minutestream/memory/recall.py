"""The subjects that a question is about, and their neighbourhood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from minutestream.language.asking import Asked
from minutestream.memory.view import ASKED_ABOUT, Entity, View
from minutestream.models.query import Query
from minutestream.schemas.memory import SubjectRecorded

AS_LIKELY = 0.1  # a second subject that is within this of the first is given too
MOST_SUBJECTS, MOST_LISTED, MOST_RELATED = 2, 20, 3
LATEST_MEETINGS = 30  # from which decisions and tasks are listed, where the question names nothing

_OF_AN_ENTITY = frozenset(
    "project service system work works working task tasks 项目 服务 系统 工作 任务 手上 参与".split()
)


@dataclass(frozen=True)
class Recalled:
    subjects: Sequence[SubjectRecorded] = ()
    likelihood: float = 0.0
    is_list: bool = False
    left_out: int = 0
    neighbours: Mapping[Entity, Sequence[SubjectRecorded]] = field(default_factory=dict)


def recall_subjects(view: View, query: Query) -> Recalled:
    if (listed := _listed(view, query.asked)) is not None:
        return Recalled(listed[:MOST_LISTED], 1.0, is_list=True, left_out=max(0, len(listed) - MOST_LISTED))
    if not (found := view.asked_about(query, ASKED_ABOUT)):
        return Recalled()
    best = found[0][0]
    subjects = [subject for likelihood, subject in found[:MOST_SUBJECTS] if likelihood >= best - AS_LIKELY]
    around = view.neighbours(subjects[0]).items()
    return Recalled(
        subjects, best, neighbours={e: [s for s in near if s not in subjects][:MOST_RELATED] for e, near in around}
    )


def is_open(subject: SubjectRecorded) -> bool:
    return any(
        f.attribute == "status" and f.value == "open" and f.state in ("current", "disputed") for f in subject.facts
    )


def _listed(view: View, asked: Asked) -> list[SubjectRecorded] | None:
    """For a question that names only a person, a project, a service, or a part of the minutes."""
    words = [word for word in asked.telling_words if word not in _OF_AN_ENTITY]
    if asked.people and (asked.listing == "tasks" or not words):
        owned = (view.subjects_of(Entity("owner", person), None) for person in asked.people)
        return [subject for subjects in owned for subject in subjects if is_open(subject)]
    if asked.listing:
        latest = view.subjects(
            name for meeting in view.latest(LATEST_MEETINGS) for name in view.memory.statements_of(meeting)
        )
        wanted = {"tasks": ["task"], "decisions": ["decision"], "overview": ["task", "decision"]}.get(asked.listing, [])
        return [s for s in latest if s.kind in wanted and (s.kind == "decision" or is_open(s))]
    if len(words) == 1:
        subjects = [s for entity in sorted(view.entities_named(words[0])) for s in view.subjects_of(entity, None)]
        return subjects if len(subjects) > MOST_SUBJECTS else None
    return None
