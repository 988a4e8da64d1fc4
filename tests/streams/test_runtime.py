import pytest

from minutestream.render.json import as_json
from minutestream.render.minutes import fold_minutes
from minutestream.schemas.events import Key
from minutestream.schemas.inputs import MeetingEnded, SignalObserved
from minutestream.schemas.outputs import UtteranceRecorded
from minutestream.store.commit_log import CommitLog
from minutestream.store.reader import LogReader
from minutestream.streams.embedded import EmbeddedRuntime
from minutestream.streams.writer import LogWriter
from minutestream.transcripts.files import read_file
from tests.builders import ENGLISH, KEY, NOW, inputs, only, word_by_word

LINES = [message.body for message in read_file(ENGLISH).messages]


def minutes_of(commits, key):
    return as_json(fold_minutes(key.name, commits.history(key)))


def send_whole(commits, step, tenant="whole"):
    EmbeddedRuntime(commits, step).send(inputs(*LINES, MeetingEnded(), key=KEY._replace(tenant=tenant)))
    return minutes_of(commits, KEY._replace(tenant=tenant))


def test_line_by_line_with_a_restart_after_each_gives_the_minutes_of_the_whole_file(commits, step):
    for event in inputs(*LINES, MeetingEnded()):
        EmbeddedRuntime(commits, step).send([event])
    assert minutes_of(commits, KEY) == send_whole(commits, step)
    assert minutes_of(commits, KEY)["actions"]


def test_word_by_word_finds_the_same_items(commits, step):
    words = word_by_word(LINES)
    EmbeddedRuntime(commits, step).send(inputs(*words, MeetingEnded()))
    spoken, whole = minutes_of(commits, KEY), send_whole(commits, step)
    assert [(a["owner"], a["due_text"]) for a in spoken["actions"]] == [
        (a["owner"], a["due_text"]) for a in whole["actions"]
    ]
    assert spoken["topics"][-1]["last"] == f"utterance:m/{words[-1].id}"


def test_repeats_store_nothing(database, commits, step):
    send_whole(commits, step)
    before = database.query("SELECT count() FROM commits", "TSV")
    send_whole(commits, step)
    assert database.query("SELECT count() FROM commits", "TSV") == before


def test_a_writer_that_loses_its_slot_reloads_and_goes_on(commits, step):
    one, other = LogWriter(commits, commits.log_of(KEY), step), EmbeddedRuntime(commits, step)
    one.write(inputs(*LINES[:5]), one.head.checkpoint)
    other.send(inputs(*LINES[:15]))
    assert one.write(inputs(*LINES[5:], MeetingEnded()), one.head.checkpoint) is None
    assert one.write(inputs(*LINES[5:], MeetingEnded()), one.head.checkpoint)
    assert minutes_of(commits, KEY) == send_whole(commits, step)


def test_memory_holds_open_meetings_only_and_a_restart_folds_none(commits, step, monkeypatch):
    ended, live, service = KEY._replace(name="ended"), KEY, Key("default", "service", "payments")
    signal = inputs(SignalObserved("1", "errors", 0.5, NOW), key=service)
    monkeypatch.setattr(commits, "log_of", lambda _: 0)
    writer = LogWriter(commits, 0, step)
    for events in (inputs(*LINES[:3], MeetingEnded(), key=ended), inputs(*LINES[:3], key=live), signal):
        assert writer.write(events, writer.head.checkpoint)
    assert (list(writer.states), writer.head.checkpoint.open_since) == ([live], 2)

    monkeypatch.delattr(LogReader, "history")
    restarted = LogWriter(commits, 0, step)
    assert (restarted.open_meetings, restarted.states) == ({live: 2}, {})
    assert restarted.write(signal, restarted.head.checkpoint) == []


@pytest.mark.parametrize("landed", [False, True])
def test_after_a_failed_commit_the_same_runtime_loses_and_doubles_nothing(commits, step, monkeypatch, landed):
    runtime, commit = EmbeddedRuntime(commits, step), CommitLog.commit

    def failing(*arguments):
        if landed:
            commit(*arguments)
        raise TimeoutError

    runtime.send(inputs(*LINES[:5]))
    with monkeypatch.context() as patch:
        patch.setattr(CommitLog, "commit", failing)
        with pytest.raises(TimeoutError):
            runtime.send(inputs(*LINES[5:15]))
    runtime.send(inputs(*LINES[5:], MeetingEnded()))
    assert minutes_of(commits, KEY) == send_whole(commits, step)


def test_meetings_in_one_batch_stay_apart(commits, step):
    keys = [KEY._replace(name=f"m{number}") for number in range(12)]
    interleaved = [event for line in [*LINES[:3], MeetingEnded()] for key in keys for event in inputs(line, key=key)]
    EmbeddedRuntime(commits, step).send(interleaved)
    for key in keys:
        said = only(UtteranceRecorded, [event.body for event in commits.history(key)])
        assert [utterance.text for utterance in said] == [line.text for line in LINES[:3]]
