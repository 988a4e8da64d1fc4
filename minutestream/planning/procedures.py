"""A skill as a plan: its reads, the draft that takes their results, and where the route says so a message."""

import datetime as dt
import re

from minutestream.language.phrases import Phrase
from minutestream.planning import arguments
from minutestream.planning.intents import MAKES, OF_SPEECH, SENDS, has, plain
from minutestream.planning.scene import Reading, Scene, UnclearError
from minutestream.planning.sending import NOT_TO_SEND, Errand
from minutestream.planning.steps import WHICH_MEETING, add_sends
from minutestream.skills.folders import TRIAGE, Skill
from minutestream.tools.drafting import draft_tool

GAP = ".{0,24}?"  # between the words of a trigger

_ONLY_NAMED = (
    rf"{OF_SPEECH}|\b(?:about|of|on|regarding) (?:the |our |an? )?$|关于"
    r"|\b(?:don'?t|do not|never)\b[\w ]*$|(?:别|不要|不用)\S{0,4}$"
)
_ORDERED = rf"^能?(?:帮我|给我)?(?:起草|{MAKES})"
_ASKS_ABOUT = (
    r"^(?:is|are|was|were|does|did|has|have|will|should|what|which|how|where)\b|\b(?:who|whose|when|why)\b"
    r"|[吗呢谁哪]|什么|怎么|是否|是不是|多少"
)

_UNKNOWN = Phrase(
    "Nothing is recorded of {}. Which incident or service do you mean?", "没有 {} 的记录。您指的是哪次故障或哪个服务？"
)
_A_DRAFT = Phrase("A draft is sent only once you have seen it.", "草稿需经您确认后才会发出。")


def plan_skill(reading: Reading, skill: Skill, request: str, scene: Scene, *, is_sent: bool) -> None:
    if skill.name == TRIAGE:
        reading.diagnoses = arguments.service_in(request, scene)
        return
    if skill.needs == "meeting" and not scene.meeting_names:
        raise UnclearError(WHICH_MEETING(scene.language))
    service, at = _subject(skill, request, scene)
    reads = {tool: reading.add(tool, _of_read(tool, skill, request, service, at), []) for tool in skill.tools}
    draft = reading.add(draft_tool(skill), {"service": service, "at": at and f"{at:%Y-%m-%d %H:%M %Z}"}, [], **reads)
    if is_sent:
        errand = Errand.of(request, scene)
        add_sends(reading, errand.recipients(), {"text": errand.note}, [], content=draft)
        reading.doubts.append(_A_DRAFT(scene.language))


def trigger_in(request: str, skill: Skill) -> str | None:
    """A trigger's words, in their order and close together, unless the request only speaks of what they name."""
    text, patterns = plain(request), map(_pattern, skill.triggers)
    found = next(filter(None, (re.search(pattern, text, re.IGNORECASE | re.ASCII) for pattern in patterns)), None)
    if found is None or has(_ONLY_NAMED, before := text[: found.start()]):
        return None
    return found[0] if has(_ORDERED, text) or not has(_ASKS_ABOUT, f"{before}…{text[found.end() :]}") else None


def is_to_be_sent(request: str, errand: Errand) -> bool:
    return (
        any(mention.name != "me" for mention in errand.mentions)
        and has(SENDS, request)
        and not has(NOT_TO_SEND, request)
    )


def _pattern(trigger: str) -> str:
    """Each word is taken where it first comes. Trying every place would take exponential time."""
    first, *rest = map(_word, trigger.split())
    return first + "".join(f"(?>{GAP}{word})" for word in rest)


def _word(word: str) -> str:
    spelt = "[- ]?".join(map(re.escape, word.split("-"))).replace("email", "e-?mail")
    return rf"\b{spelt}s?\b" if word.isascii() else spelt


def _subject(skill: Skill, request: str, scene: Scene) -> tuple[str | None, dt.datetime | None]:
    if skill.needs == "incident":
        named = arguments.incident_in(request)
        service = None if named else arguments.service_in(request, scene)
        if trouble := scene.trouble(named, service):
            return trouble
        raise UnclearError(_UNKNOWN(scene.language, named or service))
    is_needed = skill.needs == "service" or not {"query_metrics", "list_deployments"}.isdisjoint(skill.tools)
    return arguments.service_in(request, scene) if is_needed else None, None


def _of_read(tool: str, skill: Skill, request: str, service: str | None, at: dt.datetime | None) -> dict[str, object]:
    if tool == "read_minutes":
        return {"days": skill.days, "service": service, "until": at and str(at.date())}
    return {"query": request} if tool == "search_meetings" else {"service": service, "at": at and at.isoformat()}
