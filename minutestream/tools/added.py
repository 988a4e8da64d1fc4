"""The tools that users add: through an entry point, from an MCP server, or with an outside executor."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from importlib.metadata import EntryPoint, entry_points

from minutestream.errors import InputError
from minutestream.integrations import McpServer, of_tenant
from minutestream.settings import Settings
from minutestream.store.reader import LogReader
from minutestream.tools.confinement import confined
from minutestream.tools.manifest import Manifest
from minutestream.tools.outside import Outside
from minutestream.tools.tool import Call, Result, Tool

GROUP = "minutestream.tools"


class AddedTools:
    def __init__(self, settings: Settings, reader: LogReader) -> None:
        self._settings, self._reader = settings, reader
        self._listed: dict[McpServer, tuple[Sequence[Tool], list[str]]] = {}
        self._lock = threading.Lock()

    def load(self, tenant: str, taken: Collection[str]) -> tuple[dict[str, Tool], list[str]]:
        """The tools by name, and why any are missing. One that is broken must not cost the others."""
        tools: dict[str, Tool] = {}
        faults: list[str] = []
        for source in self._sources(tenant, faults):
            try:
                for tool in source():
                    if (name := tool.manifest.name) in tools or name in taken:
                        raise InputError(f"there is a tool named {name} already.")
                    tools[name] = tool
            except InputError as error:
                faults.append(str(error))
        return tools, faults

    def _sources(self, tenant: str, faults: list[str]) -> Iterator[Callable[[], list[Tool]]]:
        settings = self._settings
        yield from (partial(self._installed, point) for point in entry_points(group=GROUP))
        yield from (
            partial(self._served, server, faults) for server in of_tenant(settings.mcp_servers, tenant, settings.tenant)
        )
        yield lambda: [
            Outside(tool, self._reader) for tool in of_tenant(settings.outside_tools, tenant, settings.tenant)
        ]

    def _installed(self, point: EntryPoint) -> list[Tool]:
        try:
            tool = point.load()()
        except Exception as error:  # it is someone else's code
            raise InputError(f"the tool {point.name} cannot be loaded from {point.value}: {error!r}.") from error
        if not (isinstance(tool, Tool) and isinstance(getattr(tool, "manifest", None), Manifest)):
            raise InputError(f"{point.value} is no subclass of minutestream.tools.Tool with a manifest.")
        return [_Confined(tool, partial(confined, self._settings.allowed_hosts))]

    def _served(self, server: McpServer, faults: list[str]) -> list[Tool]:
        from minutestream.tools.mcp_tools import tools_of  # the SDK is slow to import

        with self._lock:
            if server not in self._listed:
                self._listed[server] = tools_of(server)
            tools, unusable = self._listed[server]
        faults += unusable
        return list(tools)


class _Confined(Tool):
    def __init__(self, tool: Tool, confinement: Callable[[], AbstractContextManager[None]]) -> None:
        self.manifest, self._tool, self._confinement = tool.manifest, tool, confinement

    def run(self, call: Call) -> Result:
        with self._confinement():
            return self._tool.run(call)

    def undo(self, call: Call, result: Result) -> None:
        with self._confinement():
            self._tool.undo(call, result)

    def check(self, call: Call) -> None:
        with self._confinement():
            self._tool.check(call)

    def rehearse(self, call: Call) -> Result:
        with self._confinement():
            return self._tool.rehearse(call)

    def version(self, call: Call) -> str:
        with self._confinement():
            return self._tool.version(call)

    def stands(self, result: Result) -> bool:
        with self._confinement():
            return self._tool.stands(result)

    def look_up(self, call: Call) -> Result | None:
        with self._confinement():
            return self._tool.look_up(call)

    def audience(self, call: Call) -> Collection[str | None]:
        with self._confinement():
            return self._tool.audience(call)
