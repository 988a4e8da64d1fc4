"""Link a meeting's statements with those of the others, earlier or later: meetings are not imported in order."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from minutestream.language.identity import People
from minutestream.memory.state import Memory, heard_in, order_of
from minutestream.models.pairs import Heard, pair_features
from minutestream.models.vectors import Vectors
from minutestream.schemas.memory import Link, MeetingLearned

COMPARED = 8  # by each way of finding them; bounds the work for each statement
LEAST_ODDS, MOST_LINKS = 0.03, 8


def links_of(memory: Memory, lesson: MeetingLearned) -> tuple[Link, ...]:
    pairs = list(pairs_of(memory, lesson))
    judged = zip(pairs, memory.heads.pairs([features for *_, features in pairs]), strict=False)
    by_later: defaultdict[str, list[Link]] = defaultdict(list)
    for (later, earlier, _), (odds, *changes) in judged:
        link = Link(later.statement.id, earlier.statement.id, round(odds, 2), *(round(p, 2) for p in changes))
        by_later[link.later] += [link] * (odds >= LEAST_ODDS)
    return tuple(
        link for links in by_later.values() for link in sorted(links, key=lambda link: -link.odds)[:MOST_LINKS]
    )


def pairs_of(memory: Memory, lesson: MeetingLearned) -> Iterator[tuple[Heard, Heard, Vectors]]:
    """The later, the earlier, and what the pair head sees of them."""
    if not lesson.statements or memory.lessons.keys() <= {lesson.meeting}:
        return
    index, ours = memory.index, heard_in(lesson, memory.heads)
    shown = index.without([lesson.meeting])
    nearest = index.by_meaning(np.concatenate([heard.vectors[:2] for heard in ours]), shown, COMPARED)
    for place, heard in enumerate(ours):
        alike = (index.by_words(wording.words.keys(), shown, COMPARED) for wording in (heard.wording, heard.whole))
        found = [*nearest[2 * place], *nearest[2 * place + 1], *(other for others in alike for other in others)]
        for other in dict.fromkeys(found):
            is_later = order_of(lesson) > order_of(memory.lessons[other.meeting])
            later, earlier = (heard, other) if is_later else (other, heard)
            yield later, earlier, pair_features(later, earlier, _people(later, earlier))


def _people(*sides: Heard) -> dict[str, str]:
    return _people_among(frozenset(name for side in sides for name in (*side.speakers, *side.statement.owners)))


@lru_cache(maxsize=4096)
def _people_among(names: frozenset[str]) -> dict[str, str]:
    people = People(names)
    return {name: people.person(name) for name in names}
