"""Minutes for programs: as an event, and as JSON. docs/minutes.md describes each field."""

from minutestream.render.minutes import Minutes
from minutestream.schemas.outputs import MinutesIssued, Quote
from minutestream.schemas.records import Record, plain


def as_issued(minutes: Minutes, revision: int) -> MinutesIssued:
    kinds = (minutes.topics, minutes.decisions, minutes.actions, minutes.questions, minutes.suggestions)
    cited = {line for items in kinds for item in items for line in item.evidence}
    cited |= {line for topic in minutes.topics for point in topic.points for line in point.evidence}
    return MinutesIssued(
        revision=revision,
        meeting=minutes.meeting,
        title=minutes.title,
        date=minutes.date,
        language=minutes.language,
        status="active" if minutes.is_live else "ended",
        speakers=minutes.speakers,
        decisions=minutes.decisions,
        actions=minutes.actions,
        questions=minutes.questions,
        topics=(*minutes.topics, minutes.open_topic) if minutes.open_topic else minutes.topics,
        quotes={line: Quote(u.speaker, u.start, u.text) for line, u in minutes.utterances.items() if line in cited},
        service=minutes.service,
        verdicts=minutes.verdicts,
        overview=minutes.overview,
        suggestions=minutes.suggestions,
        written_by=minutes.written_by,
    )


def as_json(minutes: Minutes) -> Record:
    return {name: value for name, value in plain(as_issued(minutes, 0)).items() if name != "revision"}
