"""One meeting's minutes as a subscriber knows them: a fold of meeting.minutes, in which repeats do no harm."""

from typing import TypeVar

from minutestream.schemas.events import Event
from minutestream.schemas.outputs import (
    ActionRecorded,
    DecisionRecorded,
    ItemRecorded,
    ItemWithdrawn,
    MinutesIssued,
    QuestionRecorded,
    TopicSummarised,
)
from minutestream.schemas.standing import MeetingForgotten

Item = TopicSummarised | ItemRecorded | ItemWithdrawn
Kind = TypeVar("Kind", TopicSummarised, DecisionRecorded, ActionRecorded, QuestionRecorded)


class LiveMinutes:
    def __init__(self) -> None:
        self.issued: MinutesIssued | None = None  # the latest whole minutes; items may have changed since
        self.is_forgotten = False
        self._items: dict[str, Item] = {}

    def apply(self, event: Event) -> None:
        match body := event.body:
            case _ if self.is_forgotten or isinstance(body, MeetingForgotten):
                self.issued, self.is_forgotten, self._items = None, True, {}
            case MinutesIssued() if self.issued is None or body.revision > self.issued.revision:
                self.issued = body
                items: list[Item] = [*body.topics, *body.decisions, *body.actions, *body.questions]
                for item in items:
                    self._keep(item)
            case TopicSummarised() | DecisionRecorded() | ActionRecorded() | QuestionRecorded() | ItemWithdrawn():
                self._keep(body)

    @property
    def has_ended(self) -> bool:
        return self.is_forgotten or (self.issued is not None and self.issued.status == "ended")

    @property
    def topics(self) -> list[TopicSummarised]:
        """The closed ones."""
        closed = (topic for topic in self._of(TopicSummarised) if topic.status == "closed")
        return sorted(closed, key=lambda topic: topic.place)

    @property
    def decisions(self) -> list[DecisionRecorded]:
        return self._of(DecisionRecorded)

    @property
    def actions(self) -> list[ActionRecorded]:
        return self._of(ActionRecorded)

    @property
    def questions(self) -> list[QuestionRecorded]:
        return self._of(QuestionRecorded)

    def _keep(self, item: Item) -> None:
        if item.id not in self._items or item.revision > self._items[item.id].revision:
            self._items[item.id] = item

    def _of(self, kind: type[Kind]) -> list[Kind]:
        found = (item for item in self._items.values() if isinstance(item, kind))
        return sorted(found, key=lambda item: (len(item.id), item.id))
