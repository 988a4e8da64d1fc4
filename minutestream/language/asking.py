"""What a question asks for, and which of its words name its subject."""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Literal, NamedTuple

import Stemmer

from minutestream.language.people import mentioned_speakers, without_mentions
from minutestream.language.text import Language, language_of
from minutestream.language.vocabulary import words_of

Listing = Literal["decisions", "tasks", "questions", "overview", "speakers"]

# Words about the asking or the meeting itself. Speakers rarely say them, so a search would give them great weight.
_FRAME = frozenset(
    """
    according discuss discussed discussing discussion discussions explain group happen happened happens list meeting
    mention mentioned members opinion opinions regarding show summarise summarize summary talk talked talking team
    tell thinks view views
    会议 会上 讨论 提到 总结 概括 看法 意见 请问 情况 哪些 哪里 哪天 多久 怎样 如何 是否 告诉 列出 这次 本次 今天
    """.split()
)
_LISTINGS: dict[Listing, str] = {
    "decisions": r"\b(?:decisions?|decided?|agreed?|conclusions?|outcomes?)\b|决定|決定|决议|结论|定了",
    "tasks": r"\b(?:action(?: items?| points?|s)|tasks?|to-?dos?|next steps|follow-?ups|assigned|"
    r"(?:to|should \w+|will \w+|must \w+) do|deadlines)\b|待办(?:事项)?|任务|行动项|分工|下一步|要做|负责",
    "questions": r"\b(?:(?:open|unanswered|unresolved) (?:questions?|issues?|points?)|(?:left|still) open)\b"
    r"|(?:待解决|未解决|没解决|遗留)的?问题",
    "speakers": r"\bwho (?:attended|spoke|took part|was (?:there|present|in))\b|\b(?:attendees|participants)\b"
    r"|参会人?员?|参加|出席",
    "overview": r"\b(?:summar\w+|recap|overview|catch me up|(?:main|key) points|topics|miss(?:ed)?|discussed|happened|"
    r"(?:meeting|call) about|talk(?:ed)? about)\b|总结|概括|要点|议题|讨论了|讲了|说了|聊了",
}
_OF_A_LISTING = frozenset("main key whole entire call today far taken open 主要 内容 所有 整个 目前 做出 分配".split())
_OF_ANY_MEETING = frozenset(
    """
    blockers concerns disagree disagreed disagreements gist highlights issues problems risks takeaways themes unresolved
    风险 風險 分歧 争议 爭議 重点 重點 顾虑 顧慮 總結
    """.split()
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|that|them|those|he|she|his|her|this(?! (?:week|month|year|meeting)))\b"
    r"|(?<!其)[它他她]|[这那][个件事]",
    re.IGNORECASE,
)
# Things that can be asked of anything.
_ATTRIBUTES = frozenset(
    """
    charge cost costs date deadline decided due handle handles handling long own owner owns responsible take time
    负责 负责人 截止 期限 完成 时间 多少钱 原因 决定 跟进 这件 那件 钱 事
    """.split()
)
_OF_ANY_WORK = frozenset(
    """
    agree agreed assigned change changed currently current decide decision finish finished latest owned owning
    previously status took
    目前 当前 状态 进展 变更 日期 截止日期 原来 之前 最终 最新 接手 做完 变了 换人
    """.split()
)
_ASKER = re.compile(r"\b(?:i|my|me)\b(?<!tell me)(?<!show me)(?<!give me)|(?<![诉给])我(?!们)", re.IGNORECASE)
_WANTS = (
    r"\bwhy\b|\breasons?\b|\bcause|为什么|为何|原因",
    r"\bhow (?:many|much|long|big|large|often|far|old)\b|\b(?:cost|price|budget|rate|percent\w*)\b|多[少久长大高]|几",
    r"\bwhen\b(?! discuss| talk)|\bwhat (?:time|day|date)\b|\b(?:deadline|due)\b|什么时候|何时|哪天|几号|几点",
    r"\bwho(?:se|m)?\b|谁|哪位",
    r"\b(?:decid\w+|decision|agree\w*|final\w*|end up)\b|决定|最终|最后|定了",
    r"\bsummar|\bdiscuss|\bthink|\bopinion|\bsay about|总结|看法|怎么看",
)


class Asked(NamedTuple):
    text: str
    words: tuple[str, ...]  # that name its subject, without the speakers' names
    people: tuple[str, ...]  # the speakers that it names
    listing: Listing | None  # it asks for a part of the minutes, on no particular subject
    reply_in: Language | None = None
    is_brief: bool = False
    standing: Mapping[str, float] = MappingProxyType({})  # by evidence id: what feedback multiplies its likelihood by

    @property
    def language(self) -> Language:
        """Of the answer."""
        return self.reply_in or language_of(self.text)

    @property
    def wants(self) -> list[bool]:
        """A reason, an amount, a time, a person, an outcome, a discussion."""
        return [re.search(pattern, self.text, re.IGNORECASE) is not None for pattern in _WANTS]

    @property
    def telling_words(self) -> tuple[str, ...]:
        """Less those that can be asked of any task or decision."""
        return tuple(word for word in self.words if word not in _ATTRIBUTES and word not in _OF_ANY_WORK)

    @property
    def subject_words(self) -> tuple[str, ...]:
        return self.telling_words or self.words

    @property
    def leans_on_earlier(self) -> bool:
        """As "And who owns it?" does."""
        return self.is_bare or (len(set(self.words) - _ATTRIBUTES) <= 1 and bool(_REFERS_BACK.search(self.text)))

    @property
    def is_bare(self) -> bool:
        """As "Who is responsible?" is."""
        return _ATTRIBUTES.issuperset(self.words) and not self.people

    @property
    def names_nothing(self) -> bool:
        return self.is_bare and (not self.words or bool(_REFERS_BACK.search(self.text)))

    @property
    def is_about_the_whole(self) -> bool:
        """As "Summarise this call" and "What were the main concerns?" are. No search finds their answers."""
        is_general = not _OF_ANY_MEETING.isdisjoint(self.words) and {*self.words} <= (_OF_ANY_MEETING | _OF_A_LISTING)
        return self.listing not in (None, "speakers") or (is_general and not self.people)

    @property
    def is_about_the_asker(self) -> bool:
        return _ASKER.search(self.text) is not None


def read_question(text: str, speakers: Mapping[str, str]) -> Asked:
    bare = without_mentions(text, speakers)
    people, listing = mentioned_speakers(text, speakers), _listing(bare)
    return Asked(text, _subject_words(bare), people, listing if listing == "tasks" or not people else None)


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # one a call, because it is not safe among threads


def terms_of(text: str) -> list[str]:
    return [stem(word.key) for word in words_of(text) if word.is_content]


def _subject_words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(w.key for w in words_of(text) if w.is_content and w.key not in _FRAME))


def _listing(text: str) -> Listing | None:
    for listing, pattern in _LISTINGS.items():
        rest, found = re.subn(pattern, " ", text, flags=re.IGNORECASE)
        if found and _OF_A_LISTING.issuperset(_subject_words(rest)):
            return listing
    return None
