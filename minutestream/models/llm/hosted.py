"""The hosted providers. pydantic-ai knows what each one takes and refuses."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from minutestream.models.llm.protocol import CallError, Completion, Request, refusal
from minutestream.tiers import PROVIDERS, Tier

UNKNOWN_WINDOW = 32_768  # the smallest that these providers' chat models have

warnings.filterwarnings("ignore", category=exceptions.DeprecatedModelWarning)  # it would print a line of our source


class HostedClient:
    def __init__(self, tier: Tier) -> None:
        self._tier = tier

    async def window(self) -> int:
        return self._model.context_window or UNKNOWN_WINDOW

    async def count(self, text: str) -> None:
        return None

    async def complete(self, request: Request) -> Completion:
        system, user = request.messages
        message = ModelRequest([SystemPromptPart(system.content), UserPromptPart(user.content)])
        shape = OutputObjectDefinition(request.reply_type.model_json_schema(), request.reply_type.__name__, strict=True)
        has_schemas = self._model.profile.get("supports_json_schema_output")
        parameters = ModelRequestParameters(output_mode="native" if has_schemas else "prompted", output_object=shape)
        try:
            response = await model_request(
                self._model, [message], model_settings=self._settings(request), model_request_parameters=parameters
            )
        except exceptions.ModelHTTPError as error:
            raise refusal(error.status_code, str(error.body or ""), error.retry_after) from error
        except exceptions.ModelConnectionError as error:  # its text can hold the key
            raise CallError("unreachable", f"{self._tier.provider} does not answer ({type(error).__name__})") from error
        except (exceptions.AgentRunError, exceptions.UserError) as error:
            raise CallError("bad_output", str(error)) from error
        usage = response.usage
        return Completion(
            content=response.text or "",
            is_cut_off=response.finish_reason == "length",
            prompt_tokens=usage.input_tokens,
            completion_tokens=usage.output_tokens,
            cost=_cost(response),
        )

    def _settings(self, request: Request) -> ModelSettings:
        """No temperature, which newer models refuse, and no limit on the reply, which would count their thinking."""
        tier, body = self._tier, dict[str, Any]()
        if tier.provider == "dashscope" and not any(mark in tier.model.lower() for mark in ("thinking", "qwq")):
            body["enable_thinking"] = False  # its open models think only in a stream
        settings = ModelSettings(max_retries=0, timeout=tier.writing_seconds)
        if body := body | tier.options:
            settings["extra_body"] = body
        if tier.output_reserve:
            settings["max_tokens"] = request.most_tokens
        return settings

    @cached_property
    def _model(self) -> Model:
        """Each provider's package takes a second or more to import, so only the one in use is."""
        tier, url = self._tier, self._tier.base_url
        if not url:
            raise CallError("unreachable", f"set {PROVIDERS[tier.provider].url_variables[0]} to your endpoint")
        if tier.provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(tier.model, provider=AnthropicProvider(api_key=tier.key, base_url=url))
        if tier.provider == "gemini":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(tier.model, provider=GoogleProvider(api_key=tier.key, base_url=url))

        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers import alibaba, azure, deepseek, openai

        providers: dict[str, Callable[[], Any]] = {
            "openai": lambda: openai.OpenAIProvider(api_key=tier.key, base_url=url),
            "deepseek": lambda: deepseek.DeepSeekProvider(api_key=tier.key, base_url=url),
            "dashscope": lambda: alibaba.AlibabaProvider(api_key=tier.key, base_url=url),
            "azure": lambda: azure.AzureProvider(api_key=tier.key, azure_endpoint=_azure_v1(url)),
        }
        return OpenAIChatModel(tier.model, provider=providers[tier.provider]())


def _azure_v1(endpoint: str) -> str:
    """Azure's v1 API needs no api-version. The portal shows the resource's URL, or a whole request's."""
    return f"{endpoint.partition('?')[0].partition('/openai/')[0].rstrip('/')}/openai/v1"


def _cost(response: ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price)
    except LookupError:  # a model that the price list lacks
        return None
