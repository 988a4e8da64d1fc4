from concurrent.futures import ThreadPoolExecutor

import pytest

from minutestream.errors import StoreError
from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.outputs import TranscriptClosed, UtteranceEncoded
from minutestream.store.checkpoint import Checkpoint, Head, Position
from tests.builders import KEY, inputs


def said(text, key=KEY):
    return inputs(SpeechReceived("1", text), key=key)


def commit(commits, seq, events, **checkpoint):
    return commits.commit(commits.log_of(events[0].key), Head(seq, Checkpoint(**checkpoint)), events)


def test_events_and_the_checkpoint_come_back_as_they_were_stored(commits):
    key = KEY._replace(name="it's \\ {x:String} %s; --/会议\u2028")
    events = said('\'); DROP TABLE commits; -- \\ "你好"', key)
    events.append(events[0].leads_to(UtteranceEncoded("1", "encoder", ("a",), bytes(range(256)))))
    checkpoint, log = Checkpoint("cluster", {"asr.tokens": Position(2**40, "mark")}, 1, 1), commits.log_of(key)
    assert commits.head(log) == (0, Checkpoint())
    assert commits.commit(log, Head(1, checkpoint), events)
    assert (commits.history(key), commits.head(log), commits.meetings("default")) == (events, (1, checkpoint), [key])


def test_the_first_writer_of_a_slot_wins_for_every_reader_also_after_a_merge(database, commits):
    log, (first,), (second,) = commits.log_of(KEY), said("first"), said("second")
    assert commit(commits, 1, [first], cluster="winner")
    assert not commit(commits, 1, [second, *said("second", KEY._replace(name="other"))], cluster="loser")
    assert not commit(commits, 1, [first, first.leads_to(TranscriptClosed(1))])
    database.command("OPTIMIZE TABLE commits FINAL")
    assert commits.history(KEY) == commits.between(log, 0, 1, ["speech.received"]) == [first]
    assert commits.head(log).checkpoint.cluster == "winner"
    assert commits.stored(log, [*map(str, range(1200)), first.id, second.id]) == {first.id}
    assert (commits.event("default", first.id), commits.event("default", second.id)) == (first, None)
    assert commits.open_meetings(log, 0) == {KEY: 1}
    assert database.query("SELECT meeting_id, text FROM utterances", "CSV") == b'"m","first"\n'


def test_racing_writers_agree_on_one_winner_a_slot(commits):
    attempts = [(seq, f"{seq} by {writer}") for seq in range(1, 11) for writer in range(4)]
    with ThreadPoolExecutor(4) as pool:
        won = list(pool.map(lambda attempt: commit(commits, attempt[0], said(attempt[1])), attempts))
    winners = [text for (_, text), did_win in zip(attempts, won, strict=True) if did_win]
    assert len(winners) == 10
    assert [event.body.text for event in commits.history(KEY)] == winners


def test_tenants_do_not_see_each_others_meetings(commits):
    commit(commits, 1, said("ours"))
    assert commits.history(KEY._replace(tenant="other")) == []
    assert commits.meetings("other") == []
    assert commits.event("other", said("ours")[0].id) is None


def test_an_analyst_cannot_write(database):
    with pytest.raises(StoreError, match="readonly"):
        database.query("TRUNCATE TABLE commits", "TSV")
