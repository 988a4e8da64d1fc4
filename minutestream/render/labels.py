"""The fixed words of the minutes, in each language."""

from collections.abc import Mapping
from typing import NamedTuple

from minutestream.language.text import Language
from minutestream.schemas.diagnoses import Recovery
from minutestream.schemas.outputs import Sentiment


class Labels(NamedTuple):
    date: str
    length: str
    speakers: str
    live: str
    decisions: str
    no_decisions: str
    superseded: str
    replaced_by: str
    actions: str
    no_actions: str
    columns: tuple[str, str, str, str]
    done: str
    edited: str
    added: str
    questions: str
    topics: str
    open_topic: str
    opening: str
    untitled: str
    suggestion_waits: str
    suggestions_wait: str
    service: str
    recoveries: Mapping[Recovery, str]
    failing: str
    unseen: str
    mentions: str
    tone: str
    tones: Mapping[Sentiment, str]
    evidence: str
    line: str
    minutes: str
    colon: str
    comma: str
    aside: str


LABELS: dict[Language, Labels] = {
    "en": Labels(
        date="Date",
        length="Length",
        speakers="Speakers",
        live="The meeting is still going on.",
        decisions="Decisions",
        no_decisions="No decisions were found.",
        superseded="reversed later",
        replaced_by="replaced by decision {}",
        actions="Action items",
        no_actions="No action items were found.",
        columns=("Task", "Owner", "Due", "Said by"),
        done="done",
        edited="edited",
        added="added afterwards",
        questions="Open questions",
        topics="Topics",
        open_topic="Under discussion",
        opening="Opening",
        untitled="Other discussion",
        suggestion_waits="One suggestion waits for review.",
        suggestions_wait="{} suggestions wait for review.",
        service="Service status",
        recoveries={"recovered": "recovered", "not_recovered": "not recovered", "unknown": "status unknown"},
        failing="Failing",
        unseen="Not judged",
        mentions="Mentioned",
        tone="Tone",
        tones={"negative": "negative", "positive": "positive"},
        evidence="What was said",
        line="line {}",
        minutes="{} min",
        colon=": ",
        comma="; ",  # names have commas of their own
        aside="{} ({})",
    ),
    "zh": Labels(
        date="日期",
        length="时长",
        speakers="发言人",
        live="会议仍在进行。",
        decisions="决定",
        no_decisions="未发现决定。",
        superseded="后被推翻",
        replaced_by="已由第 {} 项决定取代",
        actions="待办事项",
        no_actions="未发现待办事项。",
        columns=("事项", "负责人", "期限", "出处"),
        done="已完成",
        edited="经修改",
        added="会后补充",
        questions="待解决的问题",
        topics="议题",
        open_topic="讨论中",
        opening="开场",
        untitled="其他讨论",
        suggestion_waits="有 1 条建议待确认。",
        suggestions_wait="有 {} 条建议待确认。",
        service="服务状态",
        recoveries={"recovered": "已恢复", "not_recovered": "尚未恢复", "unknown": "状态未知"},
        failing="异常",
        unseen="无法判断",
        mentions="提及",
        tone="基调",
        tones={"negative": "消极", "positive": "积极"},
        evidence="原话",
        line="第 {} 条",
        minutes="{} 分钟",
        colon="：",
        comma="、",
        aside="{}（{}）",
    ),
}
