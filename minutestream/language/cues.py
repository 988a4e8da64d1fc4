"""Plain words that steer a meeting: a new item, a doubt, a promise, a vote. The rest is learned."""

import re

from minutestream.language.numbers import CARDINAL
from minutestream.language.vocabulary import content_words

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
_UNSURE = re.compile(
    r"\b(?:(?:don'?t|doesn'?t|do not|didn'?t) know|dunno|no (?:idea|clue|one knows)|nobody|not (?:sure|clear|yet)"
    r"|unclear|(?:can'?t|couldn'?t|hard to|too (?:early|soon) to) (?:say|tell|answer)|good question"
    r"|open|yet|park|who knows)\b"
    r"|不知道|不清楚|不晓得|不[确確]定|不好[说說]|[说說]不[好准準清]|[没沒](?:人|定|[说說]|想好|底|[数數谱])"
    r"|再[说說看议]|待定|先[放搁记]",
    re.IGNORECASE,
)
_DECIDED = re.compile(r"\b(?:decided|agreed|resolved|voted)\b|[决決][定议議]|定[了的]|[说說]好", re.IGNORECASE)
_ANNOUNCES = re.compile(
    r"\b(?:we(?:'ve| have) decided|the decision is)\b|(?:[会會][议議]|我[们們])[决決][定议議]", re.I
)
_EARLIER = re.compile(
    r"\b(?:(?:last|previous) (?:time|week|month|year|meeting|call)|previously|originally|ago)\b|[?？]$"
    r"|上一?次|上[周週个個]|[当當][时時]",
    re.IGNORECASE,
)
_TAKES_ON = re.compile(
    r"\b(?:will|\w+['’]ll|ill|going to|gonna|let me|let'?s|please|needs? to|ha(?:ve|s) to|should|must|action item"
    r"|(?:can|could|would) you|(?:i|we|you) (?:can|could)|(?:like|want|need) you to|is to)\b"
    r"|[我你您咱请請会會要再得来來去]|麻[烦煩]|[负負][责責]",
    re.IGNORECASE,
)
_WISH_OR_STORY = re.compile(r"\b(?:would|will|'d) be (?:nice|cool) to\b|[后後][来來]|原定|[当當][时時]", re.IGNORECASE)
_ASKS_ANOTHER = re.compile(
    r"\b(?:(?:can|could|would) you|some(?:one|body))\b|[请請]|麻[烦煩]|(?<![给給发發跟诉訴和找帮幫])[你您]", re.I
)
_TENTATIVE = re.compile(
    r"\b(?:maybe|perhaps|might|could|what if|how about|one option|or we|propos\w+|suggest\w*|i wonder|i don'?t know)\b"
    r"|[?？]$|也[许許]|或[许許]|可能|是不是|要不要|方案[一二]",
    re.IGNORECASE,
)
_NO_STATEMENT = re.compile(
    r"[?？]$|[吗嗎][，。]?$|是不是|有[没沒]有[^，]{0,8}$"
    r"|\b(?:imagine|suppose|let'?s say|hypothetical\w*|(?:could|might|would|can) (?:just )?say)\b"
    r"|假[设設]|比方[说說]|[暂暫原][定订訂]",
    re.IGNORECASE,
)
_CLAIMS = re.compile(r"\b(?:give (?:me|(?:\w+ ){1,4}to me)|i'?ll take|is mine)\b|交[给給]我|[归歸]我|[还還]是我", re.I)
_WANTS = re.compile(r"\b(?:i|we)(?:'d| \w+){0,2} (?:need|want|like) (?:an?|the|some|you)\b|[帮幫]我", re.IGNORECASE)
_OWN_WORK = re.compile(r"\bi(?:'ll| (?:just |also |really )?(?:will|need to|should|have to))\b", re.IGNORECASE)
_DONE = re.compile(
    r"\b(?:(?:is|was|that'?s|it'?s|been|got|already) (?:done|completed?)|(?:i|we) did th\w+)\b|已[经經]?完成", re.I
)
_OUTCOME = re.compile(
    r"\b(?:carri(?:es|ed)|pass(?:es|ed)|approved|adopted|accepted|agreed|fails|failed|falls|lost|defeated|denied|rejected"
    r"|tabled|postponed|continued|deferred|withdrawn|ordered|elected|appointed|granted|unanimous(?:ly)?|have it)\b"
    r"|通[过過]|否[决決]|[当當][选選]|批准|[暂暫][缓緩]|[搁擱]置",
    re.IGNORECASE,
)
_SECONDED = re.compile(r"\bsecond(?:ed)? (?:by|from)\b|附[议議]", re.IGNORECASE)
_MOVING = re.compile(
    r"\b(?:motions?|move[sd]?|chair|approv\w+|adopt\w*|resolution|ordinance|pursuant|number|dash|items?)\b"
    rf"|\b(?:as in \w+|{CARDINAL})\b|[动動][议議]",
    re.IGNORECASE,
)
_CHANGES_MOTION = re.compile(
    r"\b(?:move[sd]?|motion)\b[^.?!]{0,25}\b(?:to|we|for) "
    r"(?:postpone|table|continu|defer|amend|deny|reject|withdraw|refer)"
    r"|\bset(?:ting)? (?:a |the )?(?:public )?hearing"
    r"|[动動提][议議].{0,6}(?:[暂暫][缓緩]|[搁擱]置|修[改正]|推[迟遲])",
    re.IGNORECASE,
)


def is_unsure(text: str) -> bool:
    return _UNSURE.search(text) is not None


def recalls_decision(text: str) -> bool:
    """Whether it reports what was decided on another day, or asks what was."""
    return _DECIDED.search(text) is not None and _EARLIER.search(text) is not None


def announces_decision(text: str) -> bool:
    return _ANNOUNCES.search(text) is not None


def takes_on_work(text: str) -> bool:
    """Whether anyone promises, asks for or calls for something, and does not just wish for it or tell of the past."""
    return _TAKES_ON.search(text) is not None and not _WISH_OR_STORY.search(text)


def tells_of_work(line: str) -> bool:
    """Whether it is about work that is under way or done, as "Fixing the links" is, and gives none out."""
    return re.match(r"(?!Bring|String)[A-Z][a-z]{2,}ing (?!.*: )", line) is not None


def claims_work(text: str) -> bool:
    return _CLAIMS.search(text) is not None


def speaks_of_self(text: str) -> bool:
    return re.search(r"\b(?:i|ill|me|my|we|let)\b|我|咱", text, re.IGNORECASE) is not None


def takes_it_alone(text: str) -> bool:
    return _OWN_WORK.search(text) is not None and not asks_another(text)


def asks_another(text: str) -> bool:
    return _ASKS_ANOTHER.search(text) is not None


def only_asks(text: str) -> bool:
    """Whether the speaker says what they want of others, as in "I need a guideline"."""
    return _WANTS.search(text) is not None


def is_tentative(text: str) -> bool:
    return _TENTATIVE.search(text) is not None


def is_no_statement(text: str) -> bool:
    """Whether it asks, only imagines, or tells of a plan that may not stand."""
    return _NO_STATEMENT.search(text) is not None


def reports_done(text: str) -> bool:
    return _DONE.search(text) is not None


def names_outcome(text: str) -> bool:
    """Of a vote. One member's "aye" does not."""
    return _OUTCOME.search(text) is not None


def up_to_outcome(text: str) -> str:
    found = _OUTCOME.search(text)
    return text[: found.end()] if found else text


def is_procedural(motion: str) -> bool:
    """Whether it only moves or seconds what was read out before, as "Motion to approve, second by the chair" does."""
    return _SECONDED.search(motion) is not None or len(content_words(_MOVING.sub("", motion))) < 2


def changes_motion(text: str) -> bool:
    """Whether it moves to do something else with a motion than adopt it."""
    return _CHANGES_MOTION.search(text) is not None


def takes_back(text: str) -> bool:
    return _TAKES_BACK.search(text) is not None


def opens_agenda_item(text: str) -> bool:
    cue = _AGENDA_CUE.search(text[:OPENING_CHARACTERS])
    return cue is not None and not _LOOKS_AHEAD.search(text[: cue.end() + 2])
