"""How every Kafka client connects, and how its failures are told."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn

from minutestream.errors import BrokerError, InputError, UnreachableError
from minutestream.settings import Settings

REPLY_SECONDS = 15

logging.getLogger("aiokafka").addHandler(logging.NullHandler())  # its failures are raised, and reported once


def client_options(settings: Settings) -> dict[str, Any]:
    if not settings.kafka:
        raise InputError("no broker is set. Give --kafka HOST:PORT or MINUTESTREAM_KAFKA.")
    return {"bootstrap_servers": settings.kafka, "client_id": "minutestream", **security(settings)}


def security(settings: Settings) -> dict[str, Any]:
    context = tls_context(settings)
    if bool(settings.kafka_user) != bool(settings.kafka_password):
        raise InputError("SASL needs both kafka_user and kafka_password.")
    if not settings.kafka_password:
        return {"security_protocol": "SSL" if context else "PLAINTEXT", "ssl_context": context}
    return {
        "security_protocol": "SASL_SSL" if context else "SASL_PLAINTEXT",
        "ssl_context": context,
        "sasl_mechanism": settings.kafka_sasl,
        "sasl_plain_username": settings.kafka_user,
        "sasl_plain_password": settings.kafka_password.get_secret_value(),
    }


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    if not (settings.kafka_tls or settings.kafka_ca_file or settings.kafka_cert_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_cert_file:
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file)
    except OSError as error:
        raise InputError(f"kafka_ca_file, kafka_cert_file and kafka_key_file must be PEM files ({error}).") from error
    return context


@asynccontextmanager
async def broker_errors(settings: Settings, seconds: float | None = REPLY_SECONDS) -> AsyncIterator[None]:
    """With a time limit, because aiokafka retries some requests for ever."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except (errors.KafkaConnectionError, errors.NodeNotReadyError, errors.KafkaTimeoutError, OSError) as error:
        if refusal := await _refusal(settings):
            raise BrokerError(f"Kafka at {settings.kafka} refused the connection: {refusal}") from error
        raise UnreachableError(
            f"Kafka at {settings.kafka} does not answer. Check that it runs, and whether it needs TLS or SASL."
        ) from error
    except errors.KafkaError as error:
        raise BrokerError(f"Kafka at {settings.kafka}: {error}") from error


async def _refusal(settings: Settings) -> Exception | None:
    """aiokafka only logs why it could not connect, so one more attempt finds out."""
    host, port, _ = collect_hosts(settings.kafka)[0]
    with suppress(OSError, errors.KafkaError):
        try:
            (await create_conn(host, port, request_timeout_ms=2000, **security(settings))).close()
        except (ssl.SSLError, errors.BrokerResponseError) as refusal:
            return refusal
    return None
