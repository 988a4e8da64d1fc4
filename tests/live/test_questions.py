import json

from minutestream.client import AnswerGiven, MeetingEnded, QuestionAsked, SpeechReceived
from minutestream.schemas.runs import RunFinished, RunStarted
from minutestream.transcripts.files import read_file
from tests.builders import ENGLISH, only, write
from tests.live.workers import until
from tests.runs.asker import ANSWER, QUESTION, good
from tests.runs.write.script import FILE, QUOTE, model

LINES = [message.body for message in read_file(ENGLISH).messages]


def test_a_question_on_the_topic_is_answered_on_a_topic_though_its_worker_dies(site, chat, run):
    stalled = site.start_worker(tiers=json.dumps([chat.tier("slow", chat.stalling(good), latency_seconds=240)]))
    stalled.wait_until_ready()
    site.send("m", *LINES)
    site.produce("meeting.commands", {"type": "question.asked", "meeting": "m", "id": "q1", "question": QUESTION})
    assert chat.is_stalled.wait(120)
    site.send("m", SpeechReceived("99", "One more thing.", "Dev"), MeetingEnded())
    assert site.said("m")[-1] == "One more thing."
    name = site.query("SELECT run FROM runs WHERE status = 'running'")[0][0]
    assert "A restarted worker goes on from the start" in run("trace", name, *site.flags()).stdout

    stalled.kill()
    site.start_worker(tiers=json.dumps([chat.tier("small", good)]))
    (answer,) = (event.body for event in site.receive(lambda body: isinstance(body, AnswerGiven), "meeting.answers"))
    assert (answer.request, answer.run, answer.answer, answer.tier) == ("q1", name, ANSWER, "small")
    steps = site.receive(lambda body: isinstance(body, RunFinished) and body.run == name, "meeting.runs")
    assert [started.attempt for started in only(RunStarted, [s.body for s in steps if s.run == name])] == [1, 2]

    followed = json.loads(run("ask", "Who said that?", "--continue", name, "--format", "json", *site.flags()).stdout)
    assert followed["evidence"] == ["utterance:m/2"]
    site.send("nowhere", QuestionAsked("Why?"))
    until(lambda: site.query("SELECT count() FROM answers WHERE degraded LIKE 'there is no meeting%'") == [[1]])
    assert site.query("SELECT meeting_id FROM meetings") == [["m"]]


def test_a_workers_model_writes_a_file_and_an_import_travels_by_the_broker(site, chat, run):
    site.start_worker(tiers=json.dumps([chat.tier("writer", model(), jobs=["rewrite"])])).wait_until_ready()
    written = json.loads(run("minutes", write("van.jsonl", FILE), "--format", "json", *site.flags()).stdout)
    assert (written["written_by"], [request.shape for request in chat.requests]) == ("writer", ["Minutes", "Verdicts"])
    written["decisions"][0]["text"] = "Ola Berg is against studded tyres."
    done = run("correct", "import", write("m.json", json.dumps(written)), "--meeting", "m", *site.flags())
    assert "It was not said" in done.stdout, done
    issued = site.receive(lambda body: getattr(body, "written_by", None) == "import", "meeting.minutes")[-1].body
    assert ([task.text for task in issued.actions], issued.decisions) == ([QUOTE], ())
