"""Add changed schemas to the released ones, and write the AsyncAPI document again."""

from pathlib import Path

import orjson

from minutestream.schemas.released import unreleased
from minutestream.topics.asyncapi import asyncapi

ROOT = Path(__file__).parent.parent


def main() -> None:
    new = b"".join(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE) for entry in unreleased())
    with (ROOT / "minutestream/schemas/released.jsonl").open("ab") as released:
        released.write(new)
    document = orjson.dumps(asyncapi(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    (ROOT / "docs/asyncapi.json").write_bytes(document)


if __name__ == "__main__":
    main()
