"""Words that move to another item, take something back or leave it open. Only plain ones: the rest is learned."""

import re

from minutestream.language.numbers import CARDINAL
from minutestream.language.vocabulary import words_of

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
_ANNOUNCEMENT = re.compile(
    rf"(?:\b(?:(?:first|{_NEW}) (?:agenda item|item|topic|thing|one|up)(?: on the agenda)?|item(?: number)? {CARDINAL})"
    r"(?:[,:.]| is)|\b(?:next|first|last|lastly|finally)[,:]"
    r"|\b(?:(?:start|begin) with|(?:move|moving) on to|turn to|brings us to|let'?s (?:talk about|discuss|look at)))"
    r" (?:the |our |this )?(?P<en>[\w'’&/-]+(?: [\w'’&/-]+){0,5})(?=[.,?!]|$)"
    r"|(?:(?:议题|議題|话题|話題|件事)[是，：]|(?:先|再|最[后後]|接下[来來]|下面)(?:[说說聊讲講看]{1,2}|讨论|討論)(?:一下|下)?)"
    r"(?:关于|關於)?(?P<zh>\w{2,14}?)(?:的事儿?|的问题|吧|啊)?(?=[，。？ ]|$)",
    re.IGNORECASE,
)
_TAKES_BACK = re.compile(
    r"\b(?:instead|after all|forget|scratch|scrap|never mind|take (?:that|it) back|change of plan|rescind\w*)\b"
    r"|改[成为為到用回]|换[成回]|作[废廢]|收回|不算|算了|推翻|取消",
    re.IGNORECASE,
)
_UNSURE = re.compile(
    r"\b(?:(?:don'?t|doesn'?t|do not|didn'?t) know|dunno|no (?:idea|clue|one knows)|nobody|not (?:sure|clear|yet)"
    r"|unclear"
    r"|(?:can'?t|couldn'?t|hard to|too (?:early|soon) to) (?:say|tell|answer)|good question"
    r"|open|yet|park|who knows)\b"
    r"|不知道|不清楚|不晓得|不[确確]定|不好[说說]|[说說]不[好准準清]|[没沒](?:人|定|[说說]|想好|底|[数數谱])"
    r"|再[说說看议]|待定|先[放搁记]",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"(?:^|[.,;] )(?:(?:so|and|okay|ok|right|good|then),? )*(?:"
    r"(?:we|the (?:board|committee|team))(?:'ve| have| has)?(?: now| all| also)? "
    r"(?:(?:decided|agreed|resolved|settled) (?:to|that|on|upon)|chosen|picked(?! up)|selected)"
    r"|it(?:'s| is| was) (?:decided|agreed|resolved) (?:to|that)|(?:the|our) (?:final )?decision is"
    r"|(?:decision|decided|resolved):) \w"
    r"|(?:^|[，。])那?(?:我[们們]|咱们?|[会會][议議]|大家)(?:已[经經]?|最[终終后後]|一致|正式)?[决決]定(?![一不的权了])[^。]{3}",
    re.IGNORECASE,
)
_NOT_THIS_MEETING = re.compile(
    r"\b(?:last (?:time|week|month|year|meeting)|previous\w*|earlier|originally|ago|if|whether)\b|[?？吗]"
    r"|上次|上[周个]|之前|当时|如果|是否|要不要",
    re.IGNORECASE,
)
_LINKS = ("of", "and", "for", "the", "的", "和")


def takes_back(text: str) -> bool:
    return _TAKES_BACK.search(text) is not None


def announces_decision(text: str) -> bool:
    """In so many words, so that it needs nobody's assent."""
    return _ANNOUNCES.search(text.replace("’", "'")) is not None and not _NOT_THIS_MEETING.search(text)


def is_unsure(text: str) -> bool:
    return _UNSURE.search(text) is not None


def opens_agenda_item(text: str) -> bool:
    cue = _AGENDA_CUE.search(text[:OPENING_CHARACTERS])
    return cue is not None and not _LOOKS_AHEAD.search(text[: cue.end() + 2])


def announced_subject(text: str) -> str | None:
    """The "office move" of "Next topic, the office move.": the title that the chair gave it."""
    for found in _ANNOUNCEMENT.finditer(text):
        subject = found["en"] or found["zh"]
        words = words_of(subject)
        inside = all(word.is_content or word.key in _LINKS or word.tag == "a" for word in words[1:-1])
        if words[0].is_content and words[-1].is_content and inside:
            return subject
    return None
