from concurrent.futures import ThreadPoolExecutor

from minutestream.schemas.inputs import SpeechReceived
from minutestream.schemas.outputs import UtteranceEncoded
from tests.builders import KEY, inputs


def said(text, key=KEY):
    return inputs(SpeechReceived("1", text), key=key)


def test_events_come_back_as_they_were_stored(store):
    key = KEY._replace(name="it's \\ {x:String} %s; --/会议")
    events = said('\'); DROP TABLE commits; -- \\ "你好"', key)
    events.append(events[0].leads_to(UtteranceEncoded("1", "encoder", ("a",), bytes(range(256)))))
    log = store.log.log_of(key)
    assert store.log.head(log) == 0
    assert store.log.commit(log, 1, events)
    assert (store.log.history(key), store.log.head(log), store.log.meetings("default")) == (events, 1, [key])


def test_the_first_writer_of_a_slot_wins_also_after_a_merge(store):
    log, other = store.log.log_of(KEY), KEY._replace(name="other")
    assert store.log.commit(log, 1, said("first"))
    assert not store.log.commit(log, 1, said("second") + said("second", other))
    assert not store.log.commit(log, 1, said("first"))
    store._client.command("OPTIMIZE TABLE commits FINAL")
    assert store.log.history(KEY) == said("first")
    assert store.query("SELECT meeting_id, text FROM utterances", "CSV") == b'"m","first"\n'


def test_racing_writers_agree_on_one_winner_a_slot(store):
    log = store.log.log_of(KEY)
    attempts = [(seq, f"{seq} by {writer}") for seq in range(1, 11) for writer in range(4)]
    with ThreadPoolExecutor(4) as pool:
        won = list(pool.map(lambda attempt: store.log.commit(log, attempt[0], said(attempt[1])), attempts))
    winners = [text for (_, text), did_win in zip(attempts, won, strict=True) if did_win]
    assert len(winners) == 10
    assert [event.body.text for event in store.log.history(KEY)] == winners


def test_tenants_do_not_see_each_others_meetings(store):
    store.log.commit(store.log.log_of(KEY), 1, said("ours"))
    assert store.log.history(KEY._replace(tenant="other")) == []
    assert store.log.meetings("other") == []
