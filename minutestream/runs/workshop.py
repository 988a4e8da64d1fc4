"""What a process keeps for all of its runs that call tools, and the toolbox that it makes for each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from minutestream.integrations import of_tenant
from minutestream.language.text import Language
from minutestream.models.encoder import Encoder
from minutestream.models.heads import Heads
from minutestream.models.llm.chat import ChatModel
from minutestream.planning.scene import Scene
from minutestream.policy.candidates import Likeness
from minutestream.privacy.standings import may_read
from minutestream.render.minutes import NEEDED_TYPES, Minutes, fold_minutes
from minutestream.runs.archive import Archive, Meeting, no_meeting
from minutestream.runs.experiences import Experiences
from minutestream.runs.library import Library
from minutestream.runs.search_tool import SearchMeetings
from minutestream.schemas.events import Key
from minutestream.settings import Settings
from minutestream.skills.folders import Skills, skills_in
from minutestream.store.artifacts import Artifacts
from minutestream.store.calls import CallReader
from minutestream.store.services import ServiceReader
from minutestream.tools.added import AddedTools
from minutestream.tools.bucket import Buckets
from minutestream.tools.directory import Directory
from minutestream.tools.drafting import Draft
from minutestream.tools.generating import GenerateMinutes
from minutestream.tools.manifest import Manifest
from minutestream.tools.monitor import Monitor
from minutestream.tools.notifying import SendNotification
from minutestream.tools.permissions import MeetingFacts, Permissions, UserFacts
from minutestream.tools.reading_minutes import ReadMinutes
from minutestream.tools.roles import facts_of, people_of
from minutestream.tools.service_reads import GetIncident, ListDeployments, QueryMetrics
from minutestream.tools.tool import Tool


@dataclass(frozen=True)
class Toolbox:
    """For one user and one meeting, or none."""

    key: Key
    user: str
    language: Language
    tools: dict[str, Tool]
    faults: Sequence[str]  # why added tools are missing
    directory: Directory
    permissions: Permissions
    user_facts: UserFacts
    meeting_facts: MeetingFacts
    minutes: Minutes | None
    skills: Skills

    @property
    def offered(self) -> dict[str, Manifest]:
        """Without those that only skills call."""
        return {name: tool.manifest for name, tool in self.tools.items() if not isinstance(tool, Draft | ReadMinutes)}

    @property
    def state(self) -> list[str]:
        return ["no meeting"] if self.minutes is None else ["meeting", *["live"] * self.minutes.is_live]

    @property
    def manifests(self) -> dict[str, Manifest]:
        return {name: tool.manifest for name, tool in self.tools.items()}


class Workshop:
    def __init__(
        self, settings: Settings, library: Library, archive: Archive, encoder: Encoder, models: Sequence[ChatModel]
    ) -> None:
        self.experiences, self.likeness = Experiences(library.reader), _likeness(encoder, library.heads)
        self.settings, self.archive, self.encoder, self.models = settings, archive, encoder, models
        self.reader, self.calls = library.reader, CallReader(library.reader)
        self.monitor = Monitor(settings, ServiceReader(self.reader))
        self.buckets = Buckets(settings.calls_per_minute, self.calls.last_attempt)
        self._added, self._search = AddedTools(settings, self.reader), SearchMeetings(archive, library, encoder)

    def toolbox(
        self, key: Key, user: str, language: Language, *, with_added: bool = True, meeting: Meeting | None = None
    ) -> Toolbox:
        """The people file, the permissions and the skills are read afresh, so that a change needs no restart."""
        settings, skills = self.settings, skills_in(self.settings.skills)
        minutes, facts = (
            (meeting.minutes, _facts(meeting.minutes, meeting.readers)) if meeting else self._meeting(key, user)
        )
        ours = people_of(settings, key.tenant)
        directory = Directory(ours, of_tenant(settings.channels, key.tenant, settings.tenant), user, facts.speakers)
        generate = GenerateMinutes(self.reader, Artifacts(settings.home))
        reads = (kind(self.monitor) for kind in (QueryMetrics, ListDeployments, GetIncident))
        built_in: list[Tool] = [generate, SendNotification(directory, settings.smtp, generate), self._search, *reads]
        name = directory.asker.name if directory.asker else user
        built_in += [ReadMinutes(self.reader, name), *(Draft(skill, name) for skill in skills.by_name.values())]
        tools: dict[str, Tool] = {tool.manifest.name: tool for tool in built_in}
        added, faults = self._added.load(key.tenant, tools) if with_added else ({}, [])
        who, permissions = facts_of(settings, directory.asker), Permissions(settings.permissions)
        return Toolbox(key, user, language, tools | added, faults, directory, permissions, who, facts, minutes, skills)

    def scene(self, toolbox: Toolbox) -> Scene:
        tenant, minutes = toolbox.key.tenant, toolbox.minutes
        scene = Scene(toolbox.language, toolbox.directory, toolbox.offered, self.monitor.services(tenant))
        scene = replace(scene, skills=toolbox.skills.by_name, trouble=cache(partial(self.monitor.trouble, tenant)))
        if minutes is None:
            return scene
        return replace(
            scene, meeting_names=[minutes.meeting, minutes.title], topics=minutes.topics, linked_service=minutes.service
        )

    def _meeting(self, key: Key, user: str) -> tuple[Minutes | None, MeetingFacts]:
        if key.kind != "meeting":
            return None, MeetingFacts()
        standings, events = self.reader.standings_of([key]), self.reader.history(key, NEEDED_TYPES)
        if not events or standings.forgotten or not may_read(user, standings.readers.get(key, ())):
            raise no_meeting(key)
        minutes = fold_minutes(key.name, events)
        return minutes, _facts(minutes, standings.readers.get(key, ()))


@lru_cache(maxsize=1)
def _likeness(encoder: Encoder, heads: Heads) -> Likeness:
    """So that the triggers are encoded once in a process."""
    return Likeness(encoder.encode, heads.centre)


def _facts(minutes: Minutes, readers: Collection[str]) -> MeetingFacts:
    return MeetingFacts(minutes.title, minutes.is_live, bool(readers), minutes.speakers)
