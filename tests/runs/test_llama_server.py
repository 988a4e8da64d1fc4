"""`local` on real llama.cpp, with a model so small that it answers wrongly. The checks must hold."""

import json
import subprocess
import sys
import time

import httpx
import pytest

from minutestream.models.llm.chat import ChatModel
from minutestream.models.llm.local import LocalServer
from minutestream.schemas.runs import ContextMeasured, ModelCompleted, ProviderUsage
from minutestream.tiers import Tier
from tests.builders import only, write
from tests.runs.write.script import FILE
from tools import llama


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LLAMA_ARG_THREADS", "1")
        yield


@pytest.fixture(scope="module")
def model():
    return f"local/{llama.gguf_file()}"


@pytest.fixture(scope="module")
def server(model):
    server = LocalServer(Tier(model=model, window=2048), print)
    yield server
    server.stop()


@pytest.fixture
def tier(server, monkeypatch):
    monkeypatch.setenv("LLAMA_API_KEY", server.key)
    return {"model": "llama-server", "url": f"{server.url}/v1", "provider": "llama-server", "output_reserve": 150}


def test_the_server_tells_its_window_and_counts_as_the_models_own_tokenizer_does(tier):
    by_server, by_file = ChatModel(Tier(**tier)).counter(), ChatModel(Tier(**tier, tokenizer=llama.MODEL)).counter()
    text = 'Refunds time out {"n": 12} 退款超时'
    assert (by_server.is_exact, by_file.is_exact, by_server.count(text)) == (True, True, by_file.count(text))
    assert ChatModel(Tier(**tier)).window == 2048


def test_other_users_of_the_machine_cannot_use_it(server):
    assert httpx.post(f"{server.url}/completion", json={"prompt": "Hi"}, trust_env=False).status_code == 401


def test_usage_is_near_the_estimate_and_a_question_without_an_answer_gets_none(asker, tier):
    asker.restart(tiers=[tier | {"window": 1300}])
    trace = asker.ask("What is the name of the canteen's chef?")
    usage, call = trace.one(ProviderUsage), only(ModelCompleted, trace)[0]
    assert 0 <= usage.estimated_prompt_tokens - usage.prompt_tokens < only(ContextMeasured, trace)[0].fixed_reserve
    assert call.reply.lstrip("{ \n").startswith('"claims"')
    assert trace.answer.status == "not_found", call


def test_minutes_are_no_worse_with_it_on(run, model):
    plain = run("minutes", write("van.jsonl", FILE), "--home", "plain")
    done = run("minutes", "van.jsonl", "--tiers", json.dumps([{"model": model, "window": 2400}]))
    assert (done.stdout, "did not write the minutes" in done.stderr) == (plain.stdout, True), done.stderr
    assert int(run("sql", "SELECT count() FROM events WHERE type = 'provider.usage'").stdout) > 0


def test_the_server_ends_with_a_process_that_is_killed(model):
    code = (
        "from minutestream.models.llm.local import *; "
        f"server = LocalServer(Tier(model={model!r}, window=512), str); print(server.url, flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        url = process.stdout.readline().strip()
        assert httpx.get(f"{url}/health", trust_env=False).status_code == 200
        process.kill()

    def poll():
        for _ in range(300):
            httpx.get(f"{url}/health", trust_env=False)
            time.sleep(0.1)

    with pytest.raises(httpx.TransportError):
        poll()
