"""What a request is read against, and what comes of reading it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from minutestream.language.text import Language
from minutestream.schemas.calls import IntentCandidate
from minutestream.schemas.outputs import TopicSummarised
from minutestream.skills.folders import Skill
from minutestream.tools.directory import Directory
from minutestream.tools.manifest import Manifest
from minutestream.tools.monitor import Trouble
from minutestream.tools.plan import Step

HOLE = "\x00"  # where a reply goes in a form. No request holds it


@dataclass(frozen=True)
class Scene:
    language: Language
    directory: Directory
    manifests: Mapping[str, Manifest]
    services: Sequence[str] = ()
    meeting_names: Sequence[str] = ()  # its id and title. None of them: the request is about no meeting
    topics: Sequence[TopicSummarised] = ()
    linked_service: str | None = None
    skills: Mapping[str, Skill] = field(default_factory=dict)
    trouble: Callable[[str | None, str | None], Trouble | None] = lambda *_: None  # by incident, or else by service


class UnclearError(Exception):
    """The question back. A reply in the hole of `form` makes the request whole."""

    def __init__(self, question: str, form: str = HOLE) -> None:
        super().__init__(question)
        self.question, self.form = question, form


@dataclass
class Reading:
    candidates: Sequence[IntentCandidate] = ()
    intent: str | None = None  # several are joined by +
    confidence: float | None = None
    steps: list[Step] = field(default_factory=list)
    diagnoses: str | None = None  # the service, where that is what is asked
    doubts: list[str] = field(default_factory=list)  # why a person should look at the plan first
    unclear: UnclearError | None = None
    is_guess: bool = False  # it sends something, and the request does not say exactly what or to whom

    def add(self, tool: str, arguments: Mapping[str, object], after: Sequence[int], **uses: int) -> int:
        given = {name: value for name, value in arguments.items() if value}
        self.steps.append(Step(len(self.steps) + 1, tool, given, uses, tuple(after)))
        return len(self.steps)
