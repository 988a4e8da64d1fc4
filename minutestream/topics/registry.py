"""A Confluent-compatible schema registry, through its REST API."""

from urllib.parse import quote

import fastavro
import httpx
import orjson
from fastavro.types import Schema

from minutestream.errors import BrokerError, InputError, UnreachableError
from minutestream.schemas.records import Record, avro_schema

_SCHEMA_NOT_FOUND = 40403


class Registry:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._ids: dict[tuple[str, str], int] = {}
        self._schemas: dict[int, Schema] = {}

    def id_of(self, topic: str, event_type: str) -> int:
        """A topic carries several types, so subjects follow TopicRecordNameStrategy."""
        if (topic, event_type) not in self._ids:
            schema = avro_schema(event_type)
            path = f"subjects/{quote(topic)}-{schema['name']}/versions"
            self._ids[topic, event_type] = self._ask("POST", path, {"schema": orjson.dumps(schema).decode()})["id"]
        return self._ids[topic, event_type]

    def schema(self, schema_id: int) -> Schema:
        if schema_id not in self._schemas:
            found = self._ask("GET", f"schemas/ids/{schema_id}")
            if found.get("schemaType", "AVRO") != "AVRO" or found.get("references"):
                raise InputError(f"schema {schema_id} in the registry is not a self-contained Avro schema.")
            self._schemas[schema_id] = fastavro.parse_schema(orjson.loads(found["schema"]))
        return self._schemas[schema_id]

    def _ask(self, method: str, path: str, body: Record | None = None) -> Record:
        headers = {"Content-Type": "application/vnd.schemaregistry.v1+json"}
        try:
            reply = httpx.request(method, f"{self._url}/{path}", json=body, headers=headers, timeout=10)
            answer: Record = reply.json()
        except (httpx.HTTPError, ValueError) as error:
            raise UnreachableError(f"the schema registry does not answer: {error}") from error
        # Only this one reply is the message's fault. Any other would make dead letters of good speech.
        if answer.get("error_code") == _SCHEMA_NOT_FOUND:
            raise InputError(f"the schema registry has no {path}.")
        if not reply.is_success:
            raise BrokerError(f"the schema registry refused {path} with {reply.status_code}: {reply.text[:200]}")
        return answer
