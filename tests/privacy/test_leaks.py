"""Each meeting has a word of its own. A user is shown only those of meetings that they may read."""

import itertools

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from minutestream.errors import InputError
from minutestream.schemas.corrections import ItemRemoved
from minutestream.schemas.events import Key
from minutestream.schemas.memory import ChangeReviewed, MemoryRevoked
from minutestream.schemas.runs import QuestionAsked
from minutestream.schemas.standing import MeetingRestricted
from minutestream.topics.catalogue import OUTPUTS
from tests.memory.teams import Office, ask, hold

TENANTS, USERS = ("acme", "zeta"), ("ana", "ben", "cy")
TALKS = (
    "Ana: Ben, can you migrate the billing database to {word} by March 20?\nBen: Yes, I'll do that.",
    "Ana: {Word} takes over the billing database migration from Ben.\n{Word}: Okay, I have it.",
    "Ben: The billing database migration is postponed to April 24, because of {word}.\nAna: Fine.",
)
MEETINGS = [f"m{number}" for number in range(len(TALKS))]
QUESTIONS = [
    "Who owns the billing database migration?",
    "Why was it postponed?",
    "What are my tasks?",
    "List the tasks",
]


def word_of(tenant, meeting):
    return f"{'quorvax' if tenant == 'acme' else 'zimbrel'}{'aeo'[int(meeting[1])]}"


@pytest.fixture(scope="module")
def office(tmp_path_factory, step):
    with Office(tmp_path_factory.mktemp("home"), step) as office:
        for tenant, (day, meeting) in itertools.product(TENANTS, enumerate(MEETINGS)):
            word = word_of(tenant, meeting)
            hold(office.of("ana", tenant), meeting, 2 + day, TALKS[day].format(word=word, Word=word.title()))
        yield office


def attempt(action, *arguments):
    try:
        return repr(action(*arguments))
    except InputError as error:
        return str(error)


def everything_shown(service, question, runs, entries):
    shown = [attempt(ask, service, question), attempt(service.memory.search, "billing migration", None, 9)]
    shown += [attempt(service.memory.subjects), attempt(service.tasks), attempt(list, service.replay())]
    for meeting in MEETINGS:
        shown += [attempt(service.minutes, meeting), attempt(hold, service, meeting, 1, "Cy: Something else.")]
        shown += [attempt(service.correct, meeting, ItemRemoved("A9"))]
    for run in runs:
        shown += [attempt(service.runs.trace, run), attempt(ask, service, "And when is it due?", None, run)]
    return " ".join(shown + [attempt(service.memory.revoke, MemoryRevoked(f"{entry}x")) for entry in entries]).lower()


@settings(max_examples=6)
@example([(), ("ana",), ("ana", "ben")], "acme", "ben", QUESTIONS[0])
@given(
    st.lists(st.sampled_from([(), ("ana",), ("ana", "ben")]), min_size=3, max_size=3),
    st.sampled_from(TENANTS),
    st.sampled_from(USERS[1:]),
    st.sampled_from(QUESTIONS),
)
def test_nothing_hidden_is_shown(office, readers, tenant, user, question):
    insiders = [office.of("ana", name) for name in TENANTS]
    runs = [ask(insider, question).run for insider in insiders] + [ask(office.of("ana", tenant), question, "m1").run]
    for meeting, names in zip(MEETINGS, readers, strict=True):
        office.of("ana", tenant).correct(meeting, MeetingRestricted(names))
    entries = [subject.id for insider in insiders for subject in insider.memory.subjects()]

    shown = everything_shown(office.of(user, tenant), question, runs, entries)
    allowed = {word_of(tenant, m) for m, names in zip(MEETINGS, readers, strict=True) if not names or user in names}
    assert {word for name in TENANTS for m in MEETINGS if (word := word_of(name, m)) in shown} == allowed

    reader, types = insiders[0].reader, [name for topic in OUTPUTS for name in topic.types]
    stored = [event for log in range(reader.partitions) for event in reader.between(log, 0, 2**40, types)]
    published = repr([event for event in reader.publishable(stored) if event.tenant == tenant]).lower()
    assert [word_of(tenant, meeting) in published for meeting in MEETINGS] == [not names for names in readers]


def test_to_an_outsider_a_restricted_meeting_is_one_that_was_never_held(office):
    ana, ben, other = office.of("ana", "a"), office.of("ben", "a"), office.of("ben", "b")
    for day, talk in enumerate(TALKS):
        for service in (ana, other) if day != 1 else (ana,):
            hold(service, f"m{day}", 2 + day, talk.format(word="Oslo", Word="Dora"), ["ANA"] * (day == 1))
    (ticket,) = (t for subject in ana.memory.subjects() for t in subject.tickets if t.value == "Dora")

    def seen(service):
        facts = [(f.value, f.state, f.confidence, f.evidence) for s in service.memory.subjects() for f in s.facts]
        answer, verdict = ask(service, QUESTIONS[0]), [ChangeReviewed(ticket.id, "accepted")]
        errors = [
            attempt(service.memory.review, verdict),
            attempt(service.minutes, "m1"),
            attempt(service.forget, "m1"),
        ]
        return facts, answer.evidence, [error.replace("'a'", "'b'") for error in errors]

    assert seen(ben) == seen(other)
    memory, numbered = Key.memory_of("a"), QuestionAsked(QUESTIONS[0], id="q1")
    assert "Dora" in ana.runs.ask(memory, numbered)[0].answer
    assert attempt(ben.runs.ask, memory, numbered) == "the id 'q1' is taken for this question. Ask it under another."
    # The same holds for a question that comes as an event, past the service's own check.
    assert "no meeting 'm1'" in ben.runs.ask(ben.sight.key("m1"), QuestionAsked(QUESTIONS[0]))[0].answer
    levels = ana.query(f"SELECT level FROM runs WHERE run = '{ask(ana, QUESTIONS[0]).run}'", "TSV")
    assert levels == b"L3\n"
