"""A floor under the minutes of halting talk, a little below what they reach, so that no change loses it unseen.

The meetings here are invented, model-written and model-labelled, in the format of training/halting. Nothing is
trained on them.
"""

from pathlib import Path
from statistics import fmean

import pytest

from minutestream.language.text import tokens
from minutestream.language.vocabulary import overlap
from minutestream.render.minutes import MinutesFold
from minutestream.schemas.inputs import SpeechReceived
from tests.builders import through
from training.talk import read_talks

FLOORS = {
    "en": {"precision": 0.8, "recall": 0.7, "worded": 0.9, "owner": 0.8, "points": 0.7, "titles": 0.8},
    "zh": {"precision": 0.75, "recall": 0.75, "worded": 0.9, "owner": 0.55, "points": 0.75, "titles": 0.8},
}
MOST_WRONG_OWNERS = 0.1


@pytest.fixture(scope="module", params=FLOORS)
def meetings(request, step):
    """Each with its minutes."""
    pairs = []
    for talk in read_talks(Path(__file__).with_name(f"{request.param}.txt")):
        fold = MinutesFold("m")
        for body in through(step, [SpeechReceived(str(n), u.text, u.speaker) for n, u in enumerate(talk.lines)]):
            fold.take(body)
        pairs.append((talk, fold.minutes()))
    return pairs


def label_of(talk, minutes, entry, kinds):
    """The id of the label, of one of these kinds, at the entry's first citation that it shares most words with."""
    lines = minutes.utterances[entry.evidence[0]].lines
    tags = [tag.rstrip("+") for line in lines for tag in talk.lines[int(line)].tags if tag[0] in kinds]
    name = max(tags, key=lambda tag: overlap(entry.text, talk.items[tag][0]), default=None)
    return name and name.replace("m", "v")


def figures_of(meetings):
    listed, found, worded, owners, points, titles = [], [], [], [], [], []
    for talk, minutes in meetings:
        items = {}
        for item in [*minutes.decisions, *minutes.actions]:
            name = label_of(talk, minutes, item, "dtv")
            listed.append(name is not None and name not in items)
            items.setdefault(name, item)
        for name in (name for name in talk.items if name[0] in "dtv"):
            found.append(name in items)
            if name in items:
                worded.append(overlap(items[name].text, talk.items[name][0]) >= 0.7)
            if name in items and name[0] == "t" and talk.items[name][1] != "-":
                owners.append((getattr(items[name], "owner", None), talk.items[name][1]))
        summarised = {label_of(talk, minutes, point, "p") for topic in minutes.topics for point in topic.points}
        points += [name in summarised for name in talk.items if name[0] == "p"]
        written = [topic.title for topic in minutes.topics]
        titles += [any(overlap(t.title, title) >= 0.5 for title in written) for t in talk.topics if t.title != "-"]
    shares = {"precision": listed, "recall": found, "worded": worded, "points": points, "titles": titles}
    shares["owner"] = [got == wanted for got, wanted in owners]
    shares["wrong owner"] = [got not in (None, wanted) for got, wanted in owners]
    return {name: round(fmean(flags), 2) for name, flags in shares.items()}


def test_the_minutes_stay_above_the_floor(meetings):
    figures, floor = figures_of(meetings), FLOORS[meetings[0][0].language]
    assert [name for name in floor if figures[name] < floor[name]] == [], figures
    assert figures["wrong owner"] <= MOST_WRONG_OWNERS


def test_every_word_of_a_line_was_said_in_what_it_cites(meetings):
    def words(text):
        return {word.replace("'", "") for word in tokens(text.replace("_", ""))}

    for _, minutes in meetings:
        points = [point for topic in minutes.topics for point in topic.points]
        for entry in [*minutes.decisions, *minutes.actions, *minutes.questions, *minutes.suggestions, *points]:
            assert words(entry.text) <= words(" ".join(minutes.utterances[line].text for line in entry.evidence))
