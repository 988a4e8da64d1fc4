"""Minutes as JSON, for programs. docs/minutes.md describes each field."""

from dataclasses import asdict
from typing import Any

from minutestream.render.labels import LABELS
from minutestream.render.minutes import Minutes
from minutestream.schemas.outputs import ActionRecorded, DecisionRecorded, TopicSummarised

Json = dict[str, Any]


def as_json(minutes: Minutes) -> Json:
    def evidence_id(line: str) -> str:
        return f"utterance:{minutes.meeting}/{line}"

    def entry(item: TopicSummarised | DecisionRecorded | ActionRecorded) -> Json:
        fields: Json = asdict(item) | {"evidence": [evidence_id(line) for line in item.evidence]}
        return fields | {name: evidence_id(fields[name]) for name in ("first", "last") if name in fields}

    topics = [entry(topic) | {"status": "closed"} for topic in minutes.topics]
    if topic := minutes.open_topic:
        title = LABELS[minutes.language].open_topic
        unwritten = TopicSummarised(
            topic.id, title, "", topic.first, topic.last, topic.start, None, (), (), "neutral", ()
        )
        topics.append(entry(unwritten) | {"status": "open"})
    cited = {
        line for items in (minutes.topics, minutes.decisions, minutes.actions) for i in items for line in i.evidence
    }
    return {
        "meeting": minutes.meeting,
        "title": minutes.title,
        "date": minutes.date,
        "language": minutes.language,
        "status": "active" if minutes.is_live else "ended",
        "speakers": minutes.speakers,
        "decisions": [entry(decision) for decision in minutes.decisions],
        "actions": [entry(action) for action in minutes.actions],
        "topics": topics,
        "quotes": {
            evidence_id(line): {"speaker": said.speaker, "start": said.start, "text": said.text}
            for line, said in minutes.utterances.items()
            if line in cited
        },
    }
