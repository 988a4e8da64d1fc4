"""Write a closed topic up: its title, key points, speakers, entities and mood."""

from collections.abc import Collection, Sequence

from minutestream.agents.notes import Notes
from minutestream.language.editing import reads_alone
from minutestream.language.entities import entities_in
from minutestream.language.people import without_mentions
from minutestream.language.text import count_words, join, language_of
from minutestream.language.vocabulary import content_words, overlap
from minutestream.models.heads import Heads
from minutestream.models.sentence import Sentence
from minutestream.render.labels import LABELS
from minutestream.schemas.outputs import Point, Sentiment, SuggestionRecorded, TopicSummarised, UtteranceRecorded
from minutestream.schemas.tags import TaggedLine

MOOD = 0.55  # the probability from which a topic counts as negative or positive

CLEAR_POINT = 0.5
WORTH_A_POINT = 0.08  # its likelihood times its clarity
WORDS_FOR_A_POINT = 200  # a topic may have two points, and one more for so many words
MOST_POINTS = 8
REPEATS = 0.6  # the share of words from which a point repeats another, or an item

CLEAR_TITLE = 0.55
LIKELY_BARE_TITLE = 0.05  # for a topic of which nothing else is written
LIKELY_SECOND_TITLE = 0.15  # where the best phrase is of another topic
OPENING_WORDS, IN_OPENING = 80, 2.0  # a topic is mostly named as it opens, so a phrase there counts this much more
PASSING = 3  # utterances on each side of a phrase that belong to the same mention of it
LONG_TOPIC = 700  # words beyond those; with fewer, one mention can name a topic
IN_POINTS = 0.5  # and this much more for each point or item that names it


def write_up(
    heads: Heads, notes: Notes, topic_id: str, said: Sequence[UtteranceRecorded], earlier_titles: Collection[str]
) -> TopicSummarised:
    sentences, lines = notes.talk.sentences(said), notes.lines_in(said[0].position, said[-1].position)
    first, last = notes.setting.cite([said[0].id, said[-1].lines[-1]])
    cited = set(notes.setting.cite(utterance.id for utterance in said))
    records = (item.record for item in notes.ledger.items.values() if not isinstance(item.record, SuggestionRecorded))
    items = [record.text for record in records if cited.intersection(record.evidence)]
    points = _points(notes, lines, items, words=sum(sentence.words for sentence in sentences))
    title = _title(notes, said, lines, [*items, *(point.text for point in points)], earlier_titles)
    labels = LABELS[language_of(" ".join(utterance.text for utterance in said))]
    untitled = labels.opening if said[0].position == 0 and not (points or items) else labels.untitled
    times = [time for utterance in said for time in (utterance.start, utterance.end) if time is not None]
    return TopicSummarised(
        id=topic_id,
        revision=1,
        status="closed",
        title=title or untitled,
        summary=join(point.text for point in points),
        first=first,
        last=last,
        start=min(times, default=None),
        end=max(times, default=None),
        speakers=tuple(dict.fromkeys(utterance.speaker for utterance in said if utterance.speaker)),
        entities=tuple(entities_in((sentence.text for sentence in sentences), notes.talk.speakers)),
        sentiment=_sentiment(heads, sentences),
        evidence=tuple(dict.fromkeys(point.evidence[0] for point in points)) or (first,),
        points=points,
        first_position=said[0].position,
        last_position=said[-1].position,
    )


def _points(notes: Notes, lines: Sequence[TaggedLine], items: Sequence[str], *, words: int) -> tuple[Point, ...]:
    """The best that say something new, in the order spoken."""
    points = (line for line in lines if line.kind == "point")
    clear = [line for line in points if line.clarity >= CLEAR_POINT and reads_alone(line.text)]
    chosen: list[TaggedLine] = []
    for line in sorted(clear, key=lambda line: -line.likelihood * line.clarity):
        if line.likelihood * line.clarity < WORTH_A_POINT or len(chosen) >= min(
            MOST_POINTS, 2 + words // WORDS_FOR_A_POINT
        ):
            break
        if all(overlap(line.text, other) < REPEATS for other in (*items, *(other.text for other in chosen))):
            chosen.append(line)
    return tuple(
        Point(line.text, notes.talk.utterance(line.utterances[0]).speaker, tuple(notes.setting.cite(line.utterances)))
        for line in sorted(chosen, key=lines.index)
    )


def _title(
    notes: Notes,
    said: Sequence[UtteranceRecorded],
    lines: Sequence[TaggedLine],
    written: Sequence[str],
    earlier_titles: Collection[str],
) -> str | None:
    """The phrase that the topic's other likely titles and its own lines bear out best. A person's name is none."""
    opening, words = set(), 0
    for utterance in said:
        if words < OPENING_WORDS:
            opening.add(utterance.id)
            words += count_words(utterance.text)
    phrases = [line for line in lines if line.kind == "title"]
    weights = [line.likelihood * (IN_OPENING if line.utterances[0] in opening else 1) for line in phrases]
    used = {content_words(title) for title in earlier_titles}

    def support(line: TaggedLine) -> float:
        own = content_words(line.text)
        shares = (len(own & theirs) / len(own | theirs) for theirs in (content_words(other.text) for other in phrases))
        votes = sum(weight * share for weight, share in zip(weights, shares, strict=True))
        named = sum(len(own & content_words(text)) / len(own) for text in written)
        return float(votes**0.5 * (1 + IN_POINTS * min(named, 2)) * line.clarity**2)

    usable = [
        line
        for line in phrases
        if line.clarity >= CLEAR_TITLE and content_words(line.text) not in used
        if content_words(without_mentions(line.text, notes.talk.speakers))
    ]
    for rank, line in enumerate(sorted(usable, key=support, reverse=True)):
        least = LIKELY_SECOND_TITLE if rank else 0.0 if written else LIKELY_BARE_TITLE
        if line.likelihood >= least and not _is_of_another_topic(line, notes, said):
            return line.text
    return None


def _is_of_another_topic(title: TaggedLine, notes: Notes, said: Sequence[UtteranceRecorded]) -> bool:
    """The talk does not come back to it, as with an agenda that is read out, or a last word on the topic before."""
    position, own, first = notes.position_of(title), content_words(title.text), said[0].position
    elsewhere = [utterance.text for utterance in said if abs(utterance.position - position) > PASSING]
    if 2 * len(own & content_words(" ".join(elsewhere))) >= len(own):
        return False
    earlier = (topic for topic in notes.topics.values() if notes.span_of(topic).stop == first)
    was_said_before = any(own <= content_words(u.text) for topic in earlier for u in notes.said_in(topic)[:-PASSING])
    return sum(map(count_words, elsewhere)) >= LONG_TOPIC or was_said_before


def _sentiment(heads: Heads, sentences: Sequence[Sentence]) -> Sentiment:
    moods = heads.moods(sentences) if sentences else {}
    return next((mood for mood, likelihood in moods.items() if likelihood >= MOOD), "neutral")
