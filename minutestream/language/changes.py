"""Plain words for a change to earlier work, and for who takes it on. A head weighs them with all else that it sees."""

import re
from collections.abc import Iterator
from functools import lru_cache

from minutestream.language.deadlines import Deadline, find_deadline
from minutestream.language.deadlines_en import MONTHS, WEEKDAYS
from minutestream.language.text import HAN
from minutestream.language.vocabulary import FUNCTION_WORDS, words_of

_CUES = {
    "handover": r"\b(?:tak\w+|took|hand\w*|pass\w*|pick\w*) (?:\w+ ){0,5}(?:over|off|from|to|up|on)\b|\breassign"
    r"|\binherit|\bgive me\b|\bgoes to\b|接手|接[过過管替了]|来接|[交转轉移][给給交]|[换換]人|改由|[换換]成|[归歸]",
    "ownership": r"\b(?:own(?:s|er|ing)?|responsible|in charge|lead(?:s|ing)?|mine|yours|hers|look\w* after)\b"
    r"|[负負][责責]|[牵牽][头頭]|[来來]管|跟[进進]|[归歸]",
    "delay": r"\b(?:push\w*|mov\w+|slip\w*|postpon\w+|delay\w*|extend\w*|resched\w+|forward|until|new (?:date|deadline)"
    r"|now due|make (?:it|that))\b|[推延][迟遲到期后後]|[顺順]延|提前|[改挪拖][到在]|得到|要到",
    "done": r"\b(?:done|finish\w*|complet\w+|shipped|sent|merged|fixed|signed|live|closed?|deliver\w*|already|sorted|"
    r"went|booked|submitted|tick|cross)\b|完了|完成|好了|搞定|已[经經]?|[上交发發]了|上[线線]了|[关關]掉|[结結][束了]",
    "past": r"\b(?:yesterday|last (?:week|night|\w+day)|ago|this morning|was|were)\b|\b(?:i|we)(?:'ve)? \w+ed\b"
    r"|昨[天晚]|前天|上[周週]|上[个個]",
    "unfinished": r"\b(?:not (?:\w+ )?(?:done|finished|yet)|yet|half\w*|almost|nearly|progress|working on|waiting|"
    r"haven'?t|hasn'?t|isn'?t)\b|[还還][没沒在差]|一半|快了|正在|在[做写寫弄]|差不多",
    "dropped": r"\b(?:drop\w*|cancel\w*|scrap\w*|no longer|don'?t (?:need|bother)|forget|kill\w*|shelv\w+|abandon\w*|"
    r"(?:is|it's|that's|called) off|no (?:need|point)|stop)\b"
    r"|取消|不[做用搞办辦弄要].{0,3}了|砍|作[废廢]|算了|叫停|[别別].{1,3}了",
    "changed": r"\b(?:instead|switch\w*|chang\w+|revers\w+|from now|after all|back to|any ?more|rather than|replac\w+|"
    r"now|rais\w+|lower\w*|up to|down to)\b|改|[换換]|不再|[调調][到整成]|[提降涨漲]到|恢[复復]|以[后後]|起",
    "unchanged": r"\b(?:still|stays?|remains?|stands?|as (?:planned|agreed|we said)|on track|unchanged|no change|"
    r"keep\w*|stick\w*|same|remind\w*)\b|不[变變改动動换換]|照[旧舊常]|[还還]是|[维維]持|按[原计計]|原定|[没沒][变變]|提醒",
    "mooted": r"\b(?:could we|should we|can we|what if|maybe|might|how about|whether|if)\b"
    r"|能不能|要不要?|是不是|如果|[吗嗎]",
}
_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _CUES.values()]
_REPLACED_DAY = re.compile(
    r"(?:\b(?:instead of|rather than|not)|不是|原[来來定本]是?|本[来來]是?)[^,.;，。；]*", re.IGNORECASE
)
_NO_NAMES = {*FUNCTION_WORDS, *MONTHS, *WEEKDAYS}
_FAMILIAR = re.compile(rf"[小老][{HAN}](?<![心时時板师師是的])")


@lru_cache(maxsize=16384)
def cues_in(text: str) -> tuple[bool, ...]:
    return tuple(pattern.search(text.replace("’", "'")) is not None for pattern in _PATTERNS)


def new_deadline(text: str) -> Deadline | None:
    """The Monday of "Monday instead of Friday"."""
    return find_deadline(_REPLACED_DAY.sub("", text)) or find_deadline(text)


def possible_names(text: str) -> Iterator[str]:
    """Words that could name someone who is not in the meeting."""
    yield from _FAMILIAR.findall(text)
    for word in words_of(text):
        name = re.sub("['’](?:s|ll)$", "", word.text)
        is_latin = word.tag == "eng" and name.istitle() and name.isalpha()
        if (is_latin or word.tag == "nr") and len(name) > 1 and name.lower() not in _NO_NAMES:
            yield name
