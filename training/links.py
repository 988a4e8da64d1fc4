"""Examples for the link head: each sentence about an item, against every item of its kind that came before."""

from collections.abc import Iterator, Sequence

from minutestream.models.encoder import Encoder
from minutestream.models.links import LEAD, Stated, link_features
from minutestream.models.vectors import Vectors
from training.acts import labels_of
from training.meetings import Meeting


def link_examples(meetings: Sequence[Meeting], encoder: Encoder) -> Iterator[tuple[Vectors, float]]:
    for meeting in meetings:
        sentences, known = meeting.sentences, dict[str, list[int]]()
        for name, sign, place in labels_of(meeting, encoder).mentions:
            # A bare yes is seldom taken for a statement, so only those with some content are examples.
            if sign != "+" or len(sentences[place].content) > 2:
                for other in (other for other in known if other[0] == name[0] and known[other][0] < place):
                    is_about = other == name or meeting.items[name][-1] == f"replaces {other}"
                    lead = sentences[max(0, place - LEAD) : place]
                    yield link_features(sentences[place], lead, _stated(meeting, other, known[other])), float(is_about)
            known.setdefault(name, []).append(place)


def _stated(meeting: Meeting, name: str, places: list[int]) -> Stated:
    sentences = [meeting.sentences[place] for place in places]
    return Stated(sentences, meeting.sentences[max(0, places[0] - LEAD) : places[0]], _owner(meeting, name, places))


def _owner(meeting: Meeting, name: str, places: list[int]) -> str | None:
    """Only the last owner is labelled. Before a handover, it is taken to be whoever spoke of the task last."""
    if name[0] != "t":
        return None
    if any(f"{name}>" in tags for tags in meeting.tags.values()):
        return meeting.sentences[places[-1]].speaker
    return None if meeting.items[name][1] == "-" else meeting.items[name][1]
