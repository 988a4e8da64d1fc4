"""The tools of an MCP server. Each use is a connection of its own, so a server that dies takes no other call along."""

import asyncio
import os
import re
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx2
import orjson
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from minutestream.errors import InputError
from minutestream.integrations import TOOL_NAME, McpServer
from minutestream.schemas.events import derive_id
from minutestream.tools.manifest import Cost, Json, Manifest
from minutestream.tools.network import bearer
from minutestream.tools.tool import Call, Result, RetryableError, Tool, ToolError, UnknownOutcomeError
from minutestream.transcripts.limits import one_line

LIST_SECONDS = 30
MOST_TOOLS = 200
RESULT_CHARACTERS = 100_000

_NEVER_RAN = (types.METHOD_NOT_FOUND, types.INVALID_PARAMS, types.INVALID_REQUEST)


class McpTool(Tool):
    def __init__(self, server: McpServer, listed: types.Tool) -> None:
        self._server, self._name = server, listed.name
        self.manifest = Manifest(
            _name_of(server, listed.name),
            one_line(listed.description or listed.name)[:500],
            _without_foreign_patterns(listed.input_schema),
            reads_only=listed.name in server.reads_only,
            cost=Cost(cores=0.5, megabytes=100, connections=1),
        )

    def run(self, call: Call) -> Result:
        outcome = asyncio.run(self._call(call))
        if isinstance(outcome, ToolError):
            raise outcome
        text = "\n".join(map(_text_of, outcome.content))
        if not text and outcome.structured_content is not None:
            text = orjson.dumps(outcome.structured_content).decode()
        if outcome.is_error:
            raise ToolError("tool_error", one_line(text)[:500] or "the tool reports an error")
        return Result(one_line(text)[:200], text[:RESULT_CHARACTERS])

    async def _call(self, call: Call) -> types.CallToolResult | ToolError:
        """The outcome is noted as it changes, since closing the connection can raise anything."""
        name = self._server.name
        outcome: types.CallToolResult | ToolError = RetryableError(
            "unreachable", f"the MCP server {name} does not answer"
        )
        try:
            async with asyncio.timeout(call.seconds), _connected(self._server) as client:
                outcome = UnknownOutcomeError("no_reply", f"the MCP server {name} gave no result")
                try:
                    outcome = await client.call_tool(self._name, call.arguments)
                except MCPError as error:
                    outcome = ToolError("tool_error", error.message[:500]) if error.code in _NEVER_RAN else outcome
        except Exception as error:
            return cause if isinstance(cause := _cause_of(error), ToolError) else outcome
        return outcome


def tools_of(server: McpServer) -> tuple[list[McpTool], list[str]]:
    """With why any are missing. One that cannot be used costs none of the others."""
    try:
        listed = asyncio.run(asyncio.wait_for(_listed(server), LIST_SECONDS))
    except Exception as error:
        cause = _cause_of(error)
        said = cause if isinstance(cause, ToolError) else type(cause).__name__
        raise InputError(f"the MCP server {server.name} does not list its tools ({said}).") from error
    tools, faults = [], []
    for tool in listed:
        try:
            tools.append(McpTool(server, tool))
        except InputError as error:
            faults.append(str(error))
    return tools, faults


def _cause_of(error: BaseException) -> BaseException:
    """The SDK raises its transport's errors alone or in groups."""
    return _cause_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _name_of(server: McpServer, tool: str) -> str:
    """MCP allows longer names than chat models do. A digest keeps two apart that are cut to the same."""
    name = f"{server.name}.{tool}"
    if re.fullmatch(TOOL_NAME, name):
        return name
    return re.sub(r"[^\w.-]", "_", name)[:55] + f"_{derive_id(name)[:8]}"


def _without_foreign_patterns(schema: Json) -> Json:
    """JSON Schema's patterns are JavaScript's. One that Python cannot read is left to the server to check."""
    kept: Json = {}
    for name, part in schema.items():
        if isinstance(part, dict):
            kept[name] = _without_foreign_patterns(part)
        elif isinstance(part, list):
            kept[name] = [_without_foreign_patterns(each) if isinstance(each, dict) else each for each in part]
        elif name != "pattern" or _compiles(str(part)):
            kept[name] = part
    return kept


def _compiles(pattern: str) -> bool:
    try:
        re.compile(pattern)
    except re.error:
        return False
    return True


def _text_of(part: types.ContentBlock) -> str:
    match part:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(uri=uri) | types.EmbeddedResource(resource=types.BlobResourceContents(uri=uri)):
            return str(uri)
    return f"({part.type})"


async def _listed(server: McpServer) -> list[types.Tool]:
    async with _connected(server) as client:
        tools = list((page := await client.list_tools()).tools)
        while page.next_cursor and len(tools) < MOST_TOOLS:
            tools += (page := await client.list_tools(cursor=page.next_cursor)).tools
    return tools[:MOST_TOOLS]


@asynccontextmanager
async def _connected(server: McpServer) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        transport: Any
        if server.url:
            http = httpx2.AsyncClient(
                headers=bearer(server.token_variable), timeout=None, event_hooks={"response": [_check_reply]}
            )
            transport = streamable_http_client(str(server.url), http_client=await stack.enter_async_context(http))
        else:
            given = {name: os.environ[name] for name in server.variables if name in os.environ}
            parameters = StdioServerParameters(command=server.command[0], args=list(server.command[1:]), env=given)
            transport = stdio_client(parameters, sys.__stderr__ or sys.stderr)
        yield await stack.enter_async_context(Client(transport, validate_tool_results=False))


async def _check_reply(response: httpx2.Response) -> None:
    """The SDK would follow a redirect within the same origin, and does not say that a token was refused."""
    if response.status_code in (401, 403):
        said = f"{response.url.host} answered {response.status_code}. Check the server's token_variable"
        raise ToolError(f"http_{response.status_code}", said)
    if response.is_redirect:
        raise httpx2.TooManyRedirects("redirects are not followed", request=response.request)
