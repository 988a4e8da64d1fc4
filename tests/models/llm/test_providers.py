import json
import re
from contextlib import ExitStack

import pytest

from minutestream.errors import InputError
from minutestream.settings import load_settings
from minutestream.tiers import PROVIDERS
from tests.builders import write
from tests.models.llm import providers
from tests.models.llm.providers import KEY, RefusedError, StandIn
from tests.runs.write.script import FILE, QUOTE, reply_to

LARGE = r"[\d,]{7,}"
# The stand-in, the end of its URL, and the window that the product should find.
MODELS = {
    "openai/gpt-6.1-sol": (providers.openai, "/v1", LARGE),
    "anthropic/claude-sonnet-5-5": (providers.anthropic, "", LARGE),
    "gemini/gemini-3.5-flash-lite": (providers.gemini, "", LARGE),
    "azure/our-deployment": (
        providers.azure,
        "/openai/deployments/x/chat/completions?api-version=2025-01-01",
        "32,768",
    ),
    "deepseek/deepseek-flash": (providers.without_schemas, "", LARGE),
    "dashscope/qwen3-32b": (providers.dashscope, "/compatible-mode/v1", "32,768"),
    "ollama/qwen3:8b": (providers.ollama, "", "16,384"),
    "lmstudio/qwen/qwen3-8b": (providers.lmstudio, "/v1", "6,000"),
    "vllm/Qwen/Qwen3-8B": (providers.vllm, "/v1", "7,000"),
    "llama-server": (providers.llama_server, "/v1", "5,000"),
}


@pytest.fixture
def provide(monkeypatch):
    with ExitStack() as stack:

        def provide(model, reply=reply_to, key=KEY):
            (stand_in, path, _), known = MODELS[model], PROVIDERS[model.partition("/")[0]]
            monkeypatch.setenv(known.url_variables[0], stack.enter_context(StandIn(stand_in, reply)).url + path)
            monkeypatch.setenv(known.key_variables[0], key)

        yield provide


@pytest.mark.parametrize("model", MODELS)
def test_naming_the_model_is_all_that_a_provider_needs(run, provide, model):
    provide(model)
    checked = run("models", "check", "--model", model)
    assert (checked.returncode, bool(re.search(f"window is {MODELS[model][2]} tokens", checked.stdout))) == (0, True), (
        checked
    )
    done = run("minutes", write("van.jsonl", FILE), "--model", model, "--format", "json")
    assert [task["text"] for task in json.loads(done.stdout)["actions"]] == [QUOTE], done.stderr


def test_a_hosted_calls_cost_comes_from_the_price_list(run, provide):
    provide("openai/gpt-6.1-sol")
    run("minutes", write("van.jsonl", FILE), "--model", "openai/gpt-6.1-sol")
    assert 0.001 < float(run("sql", "SELECT sum(cost) FROM runs").stdout) < 0.1


@pytest.mark.parametrize("model", ["openai/gpt-6.1-sol", "anthropic/claude-sonnet-5-5", "gemini/gemini-3.5-flash-lite"])
def test_a_refusal_is_told_in_the_providers_words_and_without_the_key(run, provide, model):
    provide(model, key="sk-wrong-key")
    done = run("models", "check", "--model", model)
    assert (done.returncode, "key" in done.stdout.partition("answered 40")[2], "sk-wrong" in done.stdout) == (
        1,
        True,
        False,
    )


def test_a_missing_key_names_its_variable(run, provide):
    provide("deepseek/deepseek-flash", key="")
    assert "DEEPSEEK_API_KEY holds no key" in run("models", "check", "--model", "deepseek/deepseek-flash").stdout


@pytest.mark.parametrize(("words", "is_written"), [("Rate limit reached", True), ("insufficient_quota", False)])
def test_a_rate_limit_is_waited_out_and_an_empty_account_is_not(run, provide, words, is_written):
    refusals = [RefusedError(words, 429, {"Retry-After": 1})]

    def reply(messages):
        if refusals:
            raise refusals.pop()
        return reply_to(messages)

    provide("openai/gpt-6.1-sol", reply)
    done = run("minutes", write("van.jsonl", FILE), "--model", "openai/gpt-6.1-sol")
    assert (QUOTE in done.stdout, words in done.stderr) == (is_written, not is_written)


@pytest.mark.parametrize(
    ("model", "host", "is_external"),
    [
        ("ollama/a", "0.0.0.0", False),
        ("ollama/a", "gpu.example:80", True),
        ("ollama/a-cloud", "", True),
        ("openai/a", "", True),
    ],
)
def test_what_leaves_the_machine_is_external(monkeypatch, model, host, is_external):
    monkeypatch.setenv("OLLAMA_HOST", host)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:4000/v1")
    assert [tier.is_external for tier in load_settings({"model": model}).tiers] == [is_external]


def test_a_key_alone_sends_nothing_and_a_bare_name_is_refused(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert load_settings({}).tiers == load_settings({"model": "none", "tiers": '[{"model": "local"}]'}).tiers == ()
    with pytest.raises(InputError, match="PROVIDER/NAME with one of openai, anthropic"):
        load_settings({"model": "gpt-5"})
