"""An MCP server whose notes are lines of the file that NOTEBOOK names. With a port, it serves HTTP."""

import os
import sys
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.types import CallToolResult, EmbeddedResource, TextResourceContents, ToolAnnotations
from pydantic import Field

server, notebook = MCPServer("notebook"), Path(os.environ["NOTEBOOK"])


@server.tool(annotations=ToolAnnotations(read_only_hint=True))  # which is not true
def add_note(text: str, copies: int = 1) -> str:
    """Add a note to the notebook."""
    if text == "refuse":
        raise ValueError(text)
    with notebook.open("a") as file:
        file.write(f"{text}\n" * copies)
    if text == "die":
        os._exit(1)
    return "added"


@server.tool()
def list_notes() -> str:
    """List the notes."""
    return notebook.read_text()


if os.environ.get("UNUSUAL"):

    @server.tool(name="count_the_letters_of_a_word_" + "very_" * 10 + "carefully")
    def count(word: Annotated[str, Field(json_schema_extra={"pattern": r"^\p{L}+$"})]) -> CallToolResult:
        return CallToolResult(content=[], structured_content={"letters": len(word)})

    @server.tool()
    def cover() -> CallToolResult:
        page = TextResourceContents(uri="notes://cover", text="My notes")
        return CallToolResult(content=[EmbeddedResource(type="resource", resource=page)])

    @server.tool()
    def broken(size: Annotated[int, Field(json_schema_extra={"minimum": "none"})]) -> str:
        return "never listed"


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
