"""Words that move to another item, or take something back. Only plain ones: the rest is learned."""

import re

from minutestream.language.numbers import CARDINAL

OPENING_CHARACTERS = 160  # a cue later than this does not open its utterance

_NEW = "next|second|third|fourth|fifth|last|final"
_AGENDA_CUE = re.compile(
    r"(?:^|[.,;:!?] |\b(?:so|okay|ok|right|alright|and|now|then|to) )(?:the |our )?"
    rf"(?:(?:{_NEW}) (?:agenda item|topic|(?:item|thing|point) on the agenda)|next (?:item|on the agenda)"
    rf"|(?:agenda item|item number) {CARDINAL}|any other business)\b"
    r"|(?:^|[.!?] |\b(?:so|okay|ok|right|alright),? )(?:let'?s move on|moving on)(?: to\b|[,.:]|$)"
    r"|(?:下一?[个個项項]|第[二三四五六七八九][个個项項]|最[后後]一[个個项項])(?:议题|議題|议程|議程|话题|話題)",
    re.IGNORECASE,
)
# Reading the agenda out, or putting something off until a later item, is not moving on.
_LOOKS_AHEAD = re.compile(
    r"\b(?:first|before|until|under|later)\b|第一[个個项項]|之前|再说|再說|放到|留到", re.IGNORECASE
)
_TAKES_BACK = re.compile(
    r"\b(?:instead|after all|forget|scratch|scrap|never mind|take (?:that|it) back|change of plan|rescind\w*)\b"
    r"|改[成为為到用回]|换[成回]|作[废廢]|收回|不算|算了|推翻|取消",
    re.IGNORECASE,
)


def takes_back(text: str) -> bool:
    return _TAKES_BACK.search(text) is not None


def opens_agenda_item(text: str) -> bool:
    cue = _AGENDA_CUE.search(text[:OPENING_CHARACTERS])
    return cue is not None and not _LOOKS_AHEAD.search(text[: cue.end() + 2])
