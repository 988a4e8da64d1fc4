"""Tell a speaker's name from prose that happens to stand before a colon or a time."""

import re
from collections import Counter
from collections.abc import Sequence

from minutestream.language.text import HAN

LONGEST = 80
MOSTLY = 0.6

LABELLED = re.compile(r"(?P<label>[^:：]{1,80}?) ?(?:：|:(?!//|\d\d?\b)) ?(?P<text>.*)")
FIELD = re.compile(
    r"(?:meeting |start |end )?(?:date|time|title|subject|topic|name|id)|meeting|when|where|location|venue|duration"
    r"|attendees|participants|present|absent|apologies|invited|speakers|(?:summary )?keywords|agenda|attachments"
    r"|source|language|kind|file|link|url|from|to|cc|sent|created|exported|generated|recorded"
    r"|(?:会议|會議)?(?:日期|时间|時間|主题|主題|标题|名称|地点|地點|时长|议程|号)|(?:参会|与会|出席|缺席|列席)(?:人员?|者)?|关键词",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"notes?|warning|update|summary|example|question|answer|problem|reason|result|decision|actions?(?: items?)?"
    r"|next(?: steps?)?|first|second|third|finally|also|important|reminder|todo|fyi|ps|so|okay|ok|yes|no|well|look"
    r"|(?:step|option|item|point) \w+|注意|备注|提醒|问题|原因|结论|总结|比如|例如|首先|其次|最后|另外|待办|第.点?",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r"\b(?:is|are|was|were|be|it|this|that|we|you|they|have|has|at|by|to|on|in|for|about|said|says|thing|until|about"
    r"|there|here|what|like|from|before|after|around)\b|\b(?:I|We|It|Here|There|That|This|Let)\b(?=[ '’])"
    r"|[，。！？；!?;\"“”]|[a-z]{4}\. |这里|这样|如下|就是|我们|你们|我的|的是|一下|一个|一点|[说是在了到]$"
)
_PARTICLES = frozenset("al and bin da de del der di du la le of the van von y".split())


def could_be_name(label: str) -> bool:
    bare = _without_brackets(label)
    if not bare or len(label) > LONGEST or len(bare.split()) > 7 or FIELD.fullmatch(bare) or _LEAD_IN.fullmatch(bare):
        return False
    return not _PROSE.search(bare) and len(re.findall(f"[{HAN}]", bare)) <= 14


def looks_like_name(label: str) -> bool:
    """Enough of a name to be believed when it is seen only once."""
    bare = _without_brackets(label)
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in bare.split())
    short = all(len(run) <= 5 for run in re.findall(f"[{HAN}]+", bare))
    return could_be_name(label) and capitalised and short and any(letter.isalpha() for letter in bare)


def speakers_among(labels: Sequence[str], lines: int) -> set[str]:
    """The labels that are names: those that recur or look the part, and any fit one where most lines have a label."""
    counts = Counter(labels)
    recurring = {label for label, count in counts.items() if count > 1 and could_be_name(label)}
    # A device or a room ("Phone in room 2") reads as prose, but prose does not open line after line.
    recurring |= {label for label, count in counts.items() if count > max(2, lines / 50) and not _is_heading(label)}
    believed = recurring | set(filter(looks_like_name, counts))
    if sum(counts[label] for label in believed) >= MOSTLY * lines or len(labels) == lines:
        believed |= {label for label in counts if could_be_name(label) and _has_name_shape(label)}
    return believed


def split_label(line: str) -> tuple[str, str] | None:
    found = LABELLED.fullmatch(line)
    if not found:
        return None
    return re.sub(r"^[\[【](.+)[\]】]$", r"\1", found["label"].strip()), found["text"]


def _has_name_shape(label: str) -> bool:
    """Display names come in lower case too, but unlike a sentence they do not mix the two."""
    bare = _without_brackets(label)
    return len(bare.split()) <= 3 and (" " not in bare or bare.islower() or "'s " in bare.replace("’", "'"))


def _is_heading(label: str) -> bool:
    return bool(FIELD.fullmatch(label) or _LEAD_IN.fullmatch(label))


def _without_brackets(label: str) -> str:
    return re.sub(r"[(\[（][^)\]）]*[)\]）]", "", label).strip() or label.strip("()[]（） ")
