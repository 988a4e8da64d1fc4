"""The fixed words of an answer, in each language."""

from collections.abc import Collection
from dataclasses import dataclass

from minutestream.language.text import Language
from minutestream.render.labels import LABELS, Labels
from minutestream.render.minutes import Minutes
from minutestream.render.page import clock
from minutestream.schemas.outputs import ActionRecorded, ItemRecorded, TopicSummarised, UtteranceRecorded

MOST_NAMES = 20


@dataclass(frozen=True)
class Wordings:
    labels: Labels
    nothing_said: str
    nothing_said_yet: str
    nothing_known: str
    more_known: str
    noted: str
    name_yourself: str
    near_miss: str
    perhaps: str
    none_listed: str
    not_answered: str
    more: str
    task_note: str
    reversal_note: str
    which_subject: str
    who_asks: str
    speakers: str

    def not_found(self, minutes: Minutes) -> str:
        if not minutes.meeting:  # they stand for passages of many
            return self.nothing_known
        return self.nothing_said_yet if minutes.is_live else self.nothing_said

    def which_speaker(self, names: Collection[str]) -> str:
        return self.who_asks.format(self.labels.comma.join(sorted(names)[:MOST_NAMES])) if names else self.name_yourself

    def spoke(self, names: Collection[str]) -> str:
        return self.speakers.format(self.labels.comma.join(names))

    def quote(self, said: UtteranceRecorded, words: str, place: str | None = None) -> str:
        place = place or (self.labels.line.format(said.id) if said.start is None else clock(said.start))
        return f"{self.labels.aside.format(said.speaker, place) if said.speaker else place}{self.labels.colon}“{words}”"

    def entry(self, entry: ItemRecorded | TopicSummarised) -> str:
        labels = self.labels
        if isinstance(entry, TopicSummarised):
            return f"{entry.title}{labels.colon}{entry.summary}"
        notes = [{"superseded": labels.superseded, "done": labels.done}.get(getattr(entry, "status", ""))]
        if isinstance(entry, ActionRecorded):
            notes = [entry.owner, entry.due_text, entry.due.isoformat() if entry.due else None, *notes]
        aside = labels.comma.join(dict.fromkeys(filter(None, notes)))
        return labels.aside.format(entry.text, aside) if aside else entry.text


WORDINGS: dict[Language, Wordings] = {
    "en": Wordings(
        labels=LABELS["en"],
        nothing_said="I found nothing on that in this meeting.",
        nothing_said_yet="I found nothing on that in this meeting so far.",
        nothing_known="I found nothing on that in the meetings that have ended.",
        more_known="There are {} more.",
        noted="Noted by {} on {}: “{}”",
        name_yourself="What are you called in meetings?",
        near_miss="I found no clear answer. This comes closest:\n{}",
        perhaps="Perhaps also: {}",
        none_listed="The minutes of this meeting list none.",
        not_answered="The question was not answered: {}.",
        more="The minutes list {} more.",
        task_note="In the minutes as a task: {}",
        reversal_note="That was reversed later: {}",
        which_subject="What are you asking about?",
        who_asks="Which of these are you: {}?",
        speakers="Those who spoke: {}.",
    ),
    "zh": Wordings(
        labels=LABELS["zh"],
        nothing_said="这次会议中没有找到相关内容。",
        nothing_said_yet="会议到目前为止没有找到相关内容。",
        nothing_known="已结束的会议中没有找到相关内容。",
        more_known="另有 {} 项。",
        noted="{} 于 {} 记下：“{}”",
        name_yourself="您在会议中叫什么名字？",
        near_miss="没有找到明确的答案。最接近的是：\n{}",
        perhaps="可能相关：{}",
        none_listed="这次会议的纪要中没有这类条目。",
        not_answered="未能回答这个问题：{}。",
        more="纪要中另有 {} 项。",
        task_note="纪要中的待办：{}",
        reversal_note="该决定后来改为：{}",
        which_subject="您想问的是哪件事？",
        who_asks="您是哪一位：{}？",
        speakers="发言的有：{}。",
    ),
}
