"""The sentences that open the minutes: what the meeting was about, and how much came of it."""

from collections.abc import Sequence

from minutestream.language.phrases import Phrase, listed
from minutestream.language.text import Language, join
from minutestream.render.labels import LABELS
from minutestream.schemas.outputs import TopicSummarised

MAIN_TOPICS = 4

_TOPICS = Phrase("Main topics: {}.", "主要议题：{}。")
_RECORDED = Phrase("The minutes record {}.", "本纪要记录了{}。")
_BOTH = Phrase("{} and {}", "{}和{}")
_DECISIONS = Phrase("one decision", "1项决定"), Phrase("{} decisions", "{}项决定")
_TASKS = Phrase("one action item", "1项待办事项"), Phrase("{} action items", "{}项待办事项")


def overview_of(language: Language, topics: Sequence[TopicSummarised], decisions: int, tasks: int) -> str:
    """The main topics are those with the longest summaries. They stay in the order spoken."""
    nameless = {title for labels in LABELS.values() for title in (labels.opening, labels.untitled)}
    titled = [topic for topic in topics if topic.title not in nameless]
    main = sorted(titled, key=lambda topic: -len(topic.summary))[:MAIN_TOPICS]
    titles = [topic.title for topic in titled if topic in main]
    counts = [
        (one if count == 1 else many)(language, count)
        for count, (one, many) in ((decisions, _DECISIONS), (tasks, _TASKS))
        if count
    ]
    sentences = []
    if titles:
        sentences.append(_TOPICS(language, listed(language, titles)))
    if counts:
        sentences.append(_RECORDED(language, _BOTH(language, *counts) if len(counts) == 2 else counts[0]))
    return join(sentences)
