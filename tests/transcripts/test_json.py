import json

import pytest

from minutestream.schemas.inputs import SpeechReceived
from minutestream.transcripts.files import read_bytes
from minutestream.transcripts.json_lines import JsonLines
from tests.builders import jsonl
from tests.transcripts.reading import SAMPLES, lines, notes, said, timed


def sample(name):
    return json.loads((SAMPLES / name).read_text("utf-8"))


def without(value, *fields):
    if isinstance(value, dict):
        return {name: without(inner, *fields) for name, inner in value.items() if name not in fields}
    return [without(inner, *fields) for inner in value] if isinstance(value, list) else value


def test_vendors_words_are_grouped_where_there_are_no_utterances():
    for name, change in [
        ("en_deepgram.json", lambda d: without(d, "utterances")),
        ("en_assemblyai.json", lambda d: d | {"utterances": None}),
        ("en_aws.json", lambda d: without(d, "audio_segments")),
    ]:
        assert timed(json.dumps(change(sample(name)))) == timed(json.dumps(sample(name)))


def test_older_aws_items_get_their_speaker_by_time():
    older = without(sample("en_aws.json"), "audio_segments")
    older["results"]["items"] = without(older["results"]["items"], "speaker_label")
    assert timed(json.dumps(older)) == timed(json.dumps(sample("en_aws.json")))


def test_aws_channels_stand_in_for_speakers():
    def channel(name, word, time):
        item = {"start_time": time, "end_time": time, "alternatives": [{"content": word}]}
        return {"channel_label": name, "items": [item, {"alternatives": [{"content": "."}]}]}

    channels = [channel("ch_0", "Later", "2.0"), channel("ch_1", "Sooner", "1.0")]
    document = {"results": {"transcripts": [], "channel_labels": {"channels": channels}}}
    assert timed(json.dumps(document)) == [("ch_1", "Sooner.", 1), ("ch_0", "Later.", 2)]


def test_whisperx_may_lack_a_segments_speaker_and_a_numerals_time():
    words = [{"word": "About", "speaker": "S1"}, {"word": "20."}]
    segments = [
        {"start": 1, "end": 2, "text": " About 20.", "words": words},
        {"start": 3, "text": "Ok.", "words": None},
    ]
    assert timed(json.dumps({"segments": segments})) == [("S1", "About 20.", 1), (None, "Ok.", 3)]


def test_funasr_with_a_wrong_start_and_sentences_that_stop_short():
    entry = {"sentence": "大家好，", "start": 900, "end": 1000, "timestamp": [[100, 400], [900, 1000]], "spk": 0}
    document = [{"key": "m", "text": "大家好，开始吧。", "sentence_info": [entry]}]
    assert timed(json.dumps(document)) == [("0", "大家好，", 0.1), (None, "开始吧。", 1.0)]


def deepgram(text, start, *, final, request="r1", speaker=0):
    words = [{"word": word, "start": start, "end": start + 1, "speaker": speaker} for word in text.split()]
    best = {"transcript": text, "words": words}
    return {
        "type": "Results",
        "is_final": final,
        "channel": {"alternatives": [best]},
        "metadata": {"request_id": request},
    }


def test_deepgram_keeps_every_final_piece_once():
    messages = [
        deepgram("we sh", 0, final=False),
        *[deepgram("we ship", 0, final=True)] * 2,
        deepgram("", 1, final=True),
        {"type": "UtteranceEnd"},
        deepgram("today", 2, final=True),
        deepgram("again", 0, final=True, request="r2"),
    ]
    assert [(line.line_id, line.text) for line in lines(jsonl(*messages))] == [
        ("0", "we ship"),
        ("1", "today"),
        ("connection2.0", "again"),
    ]


def turn(order, text, *, ended=True, formatted=False):
    fields = {"turn_order": order, "end_of_turn": ended, "turn_is_formatted": formatted, "speaker_label": "A"}
    return {"type": "Turn", "transcript": text, "words": [], **fields}


def test_an_assemblyai_turn_ends_twice_and_is_relabelled():
    messages = [
        turn(0, "twenty", ended=False),
        turn(0, "twenty six"),
        turn(1, "yes", ended=False),
        turn(0, "26.", formatted=True),
        turn(1, "yes indeed"),
        {"type": "SpeakerRevision", "revisions": [{"turn_order": 0, "speaker_label": "B"}]},
    ]
    assert lines(jsonl(*messages)) == [SpeechReceived("0", "26.", "B"), SpeechReceived("1", "yes indeed", "A")]


def test_an_aws_final_replaces_its_partial_even_under_another_id():
    def result(name, text, *, partial):
        fields = {"ResultId": name, "IsPartial": partial, "StartTime": 1.0, "EndTime": 2.0}
        return {"Transcript": {"Results": [{"Alternatives": [{"Transcript": text}], **fields}]}}

    reader = JsonLines()
    draft, final = (
        reader.take(m)[0].body for m in (result("a", "We", partial=True), result("b", "We ship.", partial=False))
    )
    assert (draft.id, draft.final, final.final) == (final.id, False, True)


def test_native_ids_are_kept_or_counted():
    rows = [{"meeting": "m"}, {"text": "A."}, {"text": " "}, {"id": 7, "text": "B."}, {"text": "C.", "source": "mic"}]
    assert [line.line_id for line in lines(jsonl(*rows))] == ["0", "7", "mic.0"]


@pytest.mark.parametrize("ids", [{"id": "x"}, {}])
def test_a_draft_in_a_file_is_replaced(ids):
    rows = [
        ids | {"text": "We sh", "final": False},
        ids | {"text": "We ship."},
        {"id": "y", "text": "An", "final": False},
    ]
    assert [(line.text, line.final) for line in lines(jsonl(*rows))] == [("We ship.", True), ("An", False)]


def test_an_id_used_twice_loses_no_speech():
    text = jsonl({"id": "1", "text": "One."}, {"id": "1", "text": "One."}, {"id": "1", "text": "Two."})
    assert said(text) == [(None, "One."), (None, "Two.")]
    assert "earlier line's id" in notes(text)[0]


def test_a_json_array_of_lines_and_control_characters():
    rows = [{"Speaker": "Ana", "Text": "Red\u001b[31m\u0000\nalert", "start": "1:02"}]
    assert timed(json.dumps(rows, indent=2)) == [("Ana", "Red alert", 62)]


def test_deepgrams_second_version_is_read_and_a_vendors_error_costs_no_speech():
    def turn(event, index, text):
        times = {"audio_window_start": 2.0 * index, "audio_window_end": 2.0 * index + 1}
        return {
            "type": "TurnInfo",
            "request_id": "r1",
            "event": event,
            "turn_index": index,
            "transcript": text,
            **times,
        }

    messages = [
        {"type": "Connected", "request_id": "r1", "sequence_id": 0},
        *(turn("StartOfTurn", 0, "The"), turn("EagerEndOfTurn", 0, "The van"), turn("EndOfTurn", 0, "The van broke.")),
        turn("EndOfTurn", 1, "Again?"),
        {"type": "Error", "sequence_id": 5, "code": "INTERNAL_SERVER_ERROR", "description": "Closed."},
        {"type": "Error", "error_code": 3008, "error": "Session expired"},
    ]
    lines = [message.body for message in read_bytes(jsonl(*messages).encode()).messages]
    assert [(line.text, line.start, line.final) for line in lines] == [("The van broke.", 0, True), ("Again?", 2, True)]
