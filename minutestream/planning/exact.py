"""Requests that name their recipients and their content exactly. Any other that sends something is a guess."""

import re

from minutestream.language.claims import says
from minutestream.planning.intents import plain
from minutestream.planning.recipients import MARK, mentions_in
from minutestream.planning.scene import Scene
from minutestream.tools.directory import ATTENDEES

_WHO = rf"(?:the )?{MARK}(?:(?:,? and |, |、|和)(?:the )?{MARK})*"
_FORMS = [
    rf"(?:send|e-?mail|mail|post|share) (?:the (?:meeting )?minutes|them|it) (?:to|in|with) {_WHO}[.!]?",
    rf"(?:把(?:会议)?[纪紀]要)?(?:[发發]送?[给給到]) ?{_WHO}[。！]?",
    rf"(?:tell|notify|message) {_WHO}: .+",
    rf"(?:告[诉訴]|通知) ?{_WHO}[:：].+",
]
_EXACT = re.compile("|".join(_FORMS), re.IGNORECASE)
_ATTENDEES = re.compile(
    r"(?:all |the )*(?:attendees|participants)|(?:所有|全[体體])?[参參与與][会會](?:人[员員]?|者)", re.I
)


def is_exact(part: str, scene: Scene) -> bool:
    """ "Everyone" is not: it may mean more people than were in the meeting."""
    shape, mentions = mentions_in(plain(part).strip(), scene)
    addressing, *message = re.split("[:：]", shape, maxsplit=1)
    recipients = mentions[: addressing.count(MARK)]
    is_vague = any(each.name == ATTENDEES and not _ATTENDEES.fullmatch(each.typed) for each in recipients)
    # With a meeting called Sales, "to the sales team" may name the meeting, the recipients or both.
    is_vague |= not message and any(says(part, name) for name in scene.meeting_names)
    return _EXACT.fullmatch(shape) is not None and not is_vague
