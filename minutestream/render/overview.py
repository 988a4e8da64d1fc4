"""The sentence that opens the minutes, and says what the meeting was about."""

from collections.abc import Sequence

from minutestream.language.phrases import Phrase, listed
from minutestream.language.text import Language
from minutestream.render.labels import LABELS
from minutestream.schemas.outputs import TopicSummarised

MAIN_TOPICS = 4

_TOPICS = Phrase("Main topics: {}.", "主要议题：{}。")


def overview_of(language: Language, topics: Sequence[TopicSummarised]) -> str:
    """The main topics are those with the longest summaries. Empty if the longest of all has no title."""
    nameless = {title for labels in LABELS.values() for title in (labels.opening, labels.untitled)}
    titled = [topic for topic in topics if topic.title not in nameless and topic.summary]
    main = sorted(titled, key=lambda topic: -len(topic.summary))[:MAIN_TOPICS]
    titles = [topic.title for topic in titled if topic in main]
    has_the_main_one = max(topics, key=lambda topic: len(topic.summary), default=None) in main
    return _TOPICS(language, listed(language, titles)) if has_the_main_one else ""
