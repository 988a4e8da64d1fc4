"""HTTP for the built-in tools. A failure says whether the request can have arrived. No redirect is followed."""

import asyncio
import os
from collections.abc import Mapping
from functools import cache

import httpx

from minutestream.tools.tool import RetryableError, ToolError, UnknownOutcomeError

CONNECT_SECONDS = 5.0
REPLY_BYTES = 50_000_000

_tls = cache(httpx.create_ssl_context)


class RefusedError(ToolError):
    """A reply of 4xx, whose body may say more."""

    def __init__(self, code: str, message: str, body: bytes) -> None:
        super().__init__(code, message)
        self.body = body


def secret(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise ToolError("not_configured", f"the variable {variable} is not set")
    return value


def bearer(variable: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {secret(variable)}"} if variable else {}


def post(url: httpx.URL, content: bytes, headers: Mapping[str, str], seconds: float) -> bytes:
    """The body of a 2xx reply. No error quotes the address, which often is a secret."""
    try:
        response, body = asyncio.run(asyncio.wait_for(_exchange(url, content, headers, seconds), seconds))
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise RetryableError("unreachable", f"{url.host} cannot be reached ({type(error).__name__})") from error
    except (TimeoutError, httpx.HTTPError) as error:
        raise UnknownOutcomeError("no_reply", f"{url.host} gave no whole reply ({type(error).__name__})") from error
    if response.is_success:
        return body
    status, said = response.status_code, " ".join(body[:200].decode(errors="replace").split())
    code, message = f"http_{status}", f"{url.host} answered {status}" + f": {said}" * bool(said)
    if 300 <= status < 400:
        raise ToolError("redirect", f"{url.host} answered with a redirect, which is not followed")
    if status == httpx.codes.GATEWAY_TIMEOUT:  # the gateway has passed it on, and lost the reply itself
        raise UnknownOutcomeError(code, message)
    if status in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS) or status >= 500:
        wait = response.headers.get("Retry-After", "")
        raise RetryableError(code, message, float(wait) if wait.isdecimal() else 0.0)
    raise RefusedError(code, message, body)


async def _exchange(
    url: httpx.URL, content: bytes, headers: Mapping[str, str], seconds: float
) -> tuple[httpx.Response, bytes]:
    timeout = httpx.Timeout(None, connect=min(CONNECT_SECONDS, seconds / 2))
    async with (
        httpx.AsyncClient(verify=_tls(), timeout=timeout, follow_redirects=False) as client,
        client.stream("POST", url, content=content, headers=headers) as response,
    ):
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > REPLY_BYTES:
                raise UnknownOutcomeError("too_large", f"the reply of {url.host} has more than {REPLY_BYTES:,} bytes")
        return response, bytes(body)
