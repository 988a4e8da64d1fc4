import pytest

from minutestream.render.json import as_json
from minutestream.render.minutes import fold_minutes
from minutestream.schemas.inputs import MeetingEnded, SpeechReceived
from minutestream.schemas.outputs import UtteranceRecorded
from minutestream.store.commit_log import CommitLog
from minutestream.streams.embedded import EmbeddedRuntime
from minutestream.transcripts.files import read_file
from tests.builders import ENGLISH, KEY, inputs, only

LINES = [message.body for message in read_file(ENGLISH).messages]


def minutes_of(store, key):
    return as_json(fold_minutes("m", store.log.history(key)))


def send_whole(store, step, name="whole"):
    EmbeddedRuntime(store.log, step).send(inputs(*LINES, MeetingEnded(), key=KEY._replace(name=name)))
    return minutes_of(store, KEY._replace(name=name))


def test_line_by_line_with_a_restart_after_each_gives_the_minutes_of_the_whole_file(store, step):
    for event in inputs(*LINES, MeetingEnded()):
        EmbeddedRuntime(store.log, step).send([event])
    assert minutes_of(store, KEY) == send_whole(store, step)
    assert minutes_of(store, KEY)["actions"]


def test_word_by_word_finds_the_same_items(store, step):
    words = [
        SpeechReceived(f"{line.id}-{n}", word, line.speaker, line.start + n * 0.4, line.start + n * 0.4 + 0.4)
        for line in LINES
        for n, word in enumerate(line.text.split())
    ]
    EmbeddedRuntime(store.log, step).send(inputs(*words, MeetingEnded()))
    spoken, whole = minutes_of(store, KEY), send_whole(store, step)
    assert [(a["owner"], a["due_text"]) for a in spoken["actions"]] == [
        (a["owner"], a["due_text"]) for a in whole["actions"]
    ]
    assert spoken["topics"][-1]["last"] == f"utterance:m/{words[-1].id}"


def test_repeats_store_nothing(store, step):
    send_whole(store, step)
    before = store.query("SELECT count() FROM commits", "TSV")
    send_whole(store, step)
    assert store.query("SELECT count() FROM commits", "TSV") == before


def test_a_writer_that_loses_its_slot_reloads_and_goes_on(store, step):
    one, other = EmbeddedRuntime(store.log, step), EmbeddedRuntime(store.log, step)
    one.send(inputs(*LINES[:5]))
    other.send(inputs(*LINES[:15]))
    one.send(inputs(*LINES[5:], MeetingEnded()))
    assert store.query("SELECT (SELECT count() FROM commits) > count() FROM events", "TSV") == b"1\n"
    assert minutes_of(store, KEY) == send_whole(store, step)


@pytest.mark.parametrize("landed", [False, True])
def test_after_a_failed_commit_the_same_runtime_loses_and_doubles_nothing(store, step, monkeypatch, landed):
    runtime, commit = EmbeddedRuntime(store.log, step), CommitLog.commit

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
    assert minutes_of(store, KEY) == send_whole(store, step)


def test_meetings_in_one_batch_stay_apart(store, step):
    keys = [KEY._replace(name=f"m{number}") for number in range(12)]
    interleaved = [event for line in [*LINES[:3], MeetingEnded()] for key in keys for event in inputs(line, key=key)]
    EmbeddedRuntime(store.log, step).send(interleaved)
    for key in keys:
        said = only(UtteranceRecorded, [event.body for event in store.log.history(key)])
        assert [utterance.text for utterance in said] == [line.text for line in LINES[:3]]
