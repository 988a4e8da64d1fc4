import json

import pytest

from minutestream.settings import load_settings
from tests.builders import CHINESE, ENGLISH, example_in, jsonl, rows_of, write
from tests.chat_server import Raw
from tests.runs.asker import QUESTION


def answer(run, *arguments):
    return json.loads(run("ask", *arguments, "--format", "json").stdout)


def test_answers_cite_and_abstain_in_both_languages_and_a_batch_keeps_its_order(run):
    run("minutes", ENGLISH, "--meeting", "en")
    assert "Ines (0:15): “Support had eleven complaints" in run("ask", QUESTION).stdout
    run("minutes", CHINESE, "--meeting", "zh")
    asked = [("en", QUESTION), ("zh", "积分兑换多久超时一次？"), ("en", "What is the name of the canteen's chef?")]
    asked += [("zh", "食堂几点开门？"), ("en", "What was decided?"), ("zh", "陈默有哪些待办？")]
    batch = write(
        "q.jsonl", "\ufeff\n" + jsonl(*({"Meeting": m, "question": q} for m, q in asked)).replace("\n", "\r\n")
    )
    answers = rows_of(run("ask", "--batch", batch, "--format", "JSON").stdout)
    assert [a["evidence"][:1] for a in answers] == [
        *(["utterance:en/2"], ["utterance:zh/1"], [], []),
        *(["utterance:en/5"], ["utterance:zh/7"]),
    ]
    assert [a["status"] for a in answers[1:4]] == ["answered", "not_found", "not_found"]
    assert answers[3]["answer"] == "这次会议中没有找到相关内容。"


def test_during_a_meeting_the_last_words_count_and_so_does_a_correction(run):
    run("push", ENGLISH, "--meeting", "live", "--open")
    late = {"id": "late", "speaker": "Dev", "text": "The fire drill is on the ninth of April.", "start": 200}
    run("push", "-", "--meeting", "live", "--open", stdin=jsonl(late))
    assert answer(run, "When is the fire drill?")["evidence"][0] == "utterance:live/late"
    run(
        "push",
        "-",
        "--meeting",
        "live",
        stdin=jsonl(
            {"type": "utterance.corrected", "utterance": "2", "text": "Support had forty complaints about refunds."}
        ),
    )
    assert "forty complaints" in answer(run, QUESTION)["answer"]


def test_a_trace_says_what_was_seen_dropped_called_and_saved(run, chat):
    run("minutes", ENGLISH, "--meeting", "m")
    tiers = json.dumps([chat.tier("tiny", lambda _: Raw("{"), window=1700, input_price=1)])
    asked = run("ask", QUESTION, "--tiers", tiers, "--format", "json")
    assert "no chat model's reply was accepted" in asked.stderr
    name = json.loads(asked.stdout)["run"]
    trace = run("trace", name.upper(), "--messages").stdout
    for words in ("= window 1700", "there was no room", "bad_output", "tool trace is valid", "version 1", '{"request"'):
        assert words in trace
    assert "Calls to chat models: 1. Cost: 0.000" in trace
    assert run("trace", name, "--why", "2").stdout.startswith("tiny: 2 was shown")
    assert "was no candidate" in run("trace", name, "--why", "nope").stdout
    assert rows_of(run("trace", name, "--format", "json").stdout)[-1]["data"]["status"] == "degraded"
    row = rows_of(run("sql", "SELECT * FROM runs WHERE kind = 'answer'", "--format", "JSONEachRow").stdout)[0]
    assert (row["tier"], int(row["escalations"]), row["cost"] > 0) == ("extractive", 1, True)
    assert "had ended already" in run("cancel", name).stderr
    assert "utterance:m/2" in answer(run, "Who said that?", "--continue", name)["evidence"]


def test_a_transcript_alone_yields_a_run_for_each_topic(run):
    topics = len(json.loads(run("minutes", ENGLISH, "--format", "json").stdout)["topics"])
    counted = run("sql", "SELECT type, count() FROM events WHERE type LIKE 'c%' GROUP BY type").stdout
    kinds = ("context.measured", "context.selected", "context.validated", "checkpoint.saved")
    assert dict(line.split() for line in counted.splitlines()) == dict.fromkeys(kinds, str(topics))
    assert run("sql", "SELECT count(), countIf(dropped IS NULL) FROM context_entries").stdout.split() == ["25", "25"]
    assert "write_up of T1" in run("trace", run("sql", "SELECT run FROM runs LIMIT 1").stdout).stdout


def test_what_cannot_be_asked_is_refused_with_its_cause(run):
    for name in ("a", "b"):
        run("push", "-", "--meeting", name, stdin=jsonl({"speaker": "Ola", "text": "The van is back."}))
    batch = write(
        "q.jsonl", jsonl({"meeting": "a", "question": "Where is the van?"}, {"meeting": "c", "question": "Why?"})
    )
    for arguments, cause in [
        (["Why?", "--meeting", "a", "--as-of", "today"], "across meetings"),
        (["Why?", "--meeting", "a", "--tenant", "other"], "no meeting 'a'"),
        ([" ", "--meeting", "a"], "empty"),
        (["x" * 4001, "--meeting", "a"], "limit is 4,000"),
        (["Why?", "--continue", "nope"], "no run 'nope'"),
        (["--batch", batch], "q.jsonl: line 2: the tenant 'default' has no meeting 'c'"),
        (["--batch", write("bad.jsonl", "[1]")], "line 1: expected a JSON object"),
        (["Where is the van?", "--meeting", "a", "--window", "900"], "Raise the window"),
    ]:
        result = run("ask", *arguments)
        assert (result.returncode, result.stdout, cause in result.stderr) == (2, "", True), result.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tiers", "[{"], "tiers is refused"),
        (["--tiers", '[{"name": "a", "model": "b", "url": "ftp://me:s3cret@x"}]'], "tiers.0.url"),
        (["--tiers", '[{"name": "extractive", "model": "b", "url": "http://x"}]'], "a name of its own"),
        (["--compact-at", "0.5"], "less than compact_at"),
    ],
)
def test_a_bad_setting_is_named(run, flags, cause):
    result = run("ask", "Why?", *flags)
    assert (result.returncode, cause in result.stderr, "s3cret" in result.stderr) == (2, True, False), result.stderr


def test_the_tiers_in_the_docs_are_read():
    write("minutestream.toml", example_in("docs/models.md", "toml"))
    assert [(tier.name, tier.window) for tier in load_settings({}).tiers] == [("small", 4096), ("cloud", 128000)]


def test_eval_compares_the_four_strategies(run):
    said = [
        {"speaker": line["speaker"], "text": line["text"]}
        for line in rows_of(run("read", ENGLISH).stdout)
        if "text" in line
    ]
    queries = [{"question": QUESTION, "answer": "Eleven.", "spans": [[2, 2]]}]
    queries.append({"question": "What is the name of the canteen's chef?", "spans": []})
    write("labelled/m.json", json.dumps({"utterances": said, "queries": queries}))
    figures = json.loads(run("eval", "ask", "labelled", "--window", "1500").stdout)
    best = figures["retrieval"]
    assert (best["correct"], best["key_fact_recall"], best["leaks"], best["replay_consistency"]) == (1, 1, 0, 1)
    assert (figures["full"]["refused"], figures["recent"]["hit@3"], figures["summary"]["refused"]) == (1, 0, 0)
