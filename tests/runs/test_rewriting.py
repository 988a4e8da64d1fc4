import pytest

from minutestream.render.minutes import fold_minutes
from minutestream.schemas.corrections import ItemEdited, UtteranceCorrected
from minutestream.schemas.inputs import MeetingDescribed, MeetingEnded
from minutestream.schemas.runs import ModelCompleted
from minutestream.streams.step import Step
from tests.builders import KEY, NOW, dialogue, inputs, only
from tests.runs.asker import Asker

TALK = dialogue("""
    Ola: The gearbox on the big van is slipping again.
    Raj: It has done that since the summer.
    Ola: Could you get a quote for a new one by Friday?
    Raj: Yes, will do.
    Ola: And the winter tyres, I suppose I could book those on Monday.
""")
REWORDED = "Get a quote for a new van gearbox."


def item(request, text, words, **fields):
    blank = {"rewrites": None, "kind": "task", "owner": None, "due": None}
    return blank | {"text": text, "cites": [request.number(said) for said in words]} | fields


def minutes_with(*extra):
    def script(request):
        reworded = item(request, REWORDED, ["Could you", "big van"], rewrites=request.number("quote", "task"))
        items = [reworded, *(item(request, text, words, **fields) for text, words, fields in extra)]
        summary = {"summary": "The big van's gearbox is slipping.", "cites": [request.number("big van")]}
        return {"title": "Van gearbox", **summary, "items": items}

    return script


@pytest.fixture
def rewriter(commits, step, chat):
    asker = Asker(commits, step)

    def begin(script, **tier):
        tiers = [chat.tier("small", script, jobs=["rewrite"], **tier)]
        asker.restart(Step(step.encoder, step.heads, rewrites=True), tiers=tiers)
        asker.runtime.send(inputs(MeetingDescribed(date=NOW.date()), *TALK, MeetingEnded()))
        return asker

    yield begin
    asker.runtime.close()


def minutes(asker):
    asker.runtime.finish(KEY)
    return fold_minutes("m", asker.commits.history(KEY))


def tasks(asker):
    return [(task.text, task.owner, task.due_text, task.worded_by) for task in minutes(asker).actions]


def test_a_tier_rewords_and_adds_and_that_stands_until_its_evidence_changes(rewriter):
    asker = rewriter(minutes_with(("Book the winter tyres.", ["tyres"], {"owner": "Ola", "due": "on Monday"})))
    expected = [(REWORDED, "Raj", "by Friday", "small"), ("Book the winter tyres.", "Ola", "on Monday", "small")]
    assert tasks(asker) == expected
    assert (minutes(asker).topics[0].title, str(minutes(asker).actions[1].due)) == ("Van gearbox", "2026-03-09")
    assert asker.commits.history(KEY, ["minutes.issued"])[-1].body.actions == minutes(asker).actions

    asker.send(UtteranceCorrected("1", "It has done that since the spring."))
    assert (tasks(asker), minutes(asker).topics[0].title) == (expected, "Van gearbox")
    asker.send(UtteranceCorrected("2", "Could you get a quote for a new clutch by Friday?"))
    assert ("clutch" in tasks(asker)[0][0], tasks(asker)[0][3], tasks(asker)[1]) == (True, None, expected[1])


def test_an_item_whose_citation_owner_or_date_was_not_said_is_rejected(rewriter):
    bad = [
        ("Book the winter tyres.", ["tyres"], {"cites": [99]}),
        ("Book the winter tyres.", ["tyres"], {"owner": "Priya"}),
        ("Book the winter tyres.", ["tyres"], {"owner": "Raj"}),
        ("Book the winter tyres.", ["tyres"], {"due": "by Thursday"}),
        ("Sell the lorry at auction.", ["tyres"], {}),
        ("It has done that since the summer.", ["summer"], {"kind": "decision"}),
    ]
    asker = rewriter(minutes_with(*bad), confidence=0.1)
    assert (tasks(asker), minutes(asker).decisions) == ([(REWORDED, "Raj", "by Friday", "small")], ())
    reason = only(ModelCompleted, [event.body for event in asker.commits.history(KEY)])[-1].reason
    assert all(cause in reason for cause in ("was not given", "its owner", "its date", "of its words", "sound like"))


def test_a_model_that_invents_much_is_not_trusted_with_the_rest(rewriter):
    asker = rewriter(minutes_with(*[("Sell the lorry at auction.", ["tyres"], {})] * 3))
    assert [worded_by for *_, worded_by in tasks(asker)] == [None]
    assert asker.commits.history(KEY, ["run.finished"])[-1].body.status == "degraded"


@pytest.mark.parametrize(
    ("change", "word"),
    [
        (ItemEdited("A1", "Ask two garages."), "garages"),
        (UtteranceCorrected("2", "Could you price a clutch by Friday?"), "clutch"),
    ],
)
def test_what_a_person_changes_while_the_model_writes_stands(rewriter, chat, change, word):
    asker = rewriter(chat.stalling(minutes_with()))
    assert chat.is_stalled.wait(60)
    asker.send(change)
    chat.released.set()
    assert word in tasks(asker)[0][0]
