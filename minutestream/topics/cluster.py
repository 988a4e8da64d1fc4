"""What a Kafka cluster holds, and making the catalogue's topics on it."""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from minutestream.errors import BrokerError
from minutestream.settings import Settings
from minutestream.topics.catalogue import CATALOGUE, SPEECH, Topic
from minutestream.topics.connection import broker_errors, client_options
from minutestream.topics.partitions import USUAL_PARTITIONS

MOST_REPLICAS = 3


class Cluster(NamedTuple):
    id: str
    brokers: int
    partitions: Mapping[str, int]  # of each topic


class Admin:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: AIOKafkaAdminClient | None = None

    async def describe(self) -> Cluster:
        client, self._client = self._client or AIOKafkaAdminClient(**client_options(self._settings)), None
        try:
            async with broker_errors(self._settings):
                await client.start()
                # All topics are asked for: naming one that is missing would have the broker create it.
                about, topics = await client.describe_cluster(), await client.describe_topics()
        except BaseException:
            await client.close()
            raise
        self._client = client
        counts = {topic["topic"]: len(topic["partitions"]) for topic in topics if not topic["error_code"]}
        return Cluster(about["cluster_id"], len(about["brokers"]), counts)

    async def create_missing(self, partitions: int | None) -> Cluster:
        """Without a count, new topics follow the speech topic's."""
        cluster, prefix = await self.describe(), self._settings.topic_prefix
        count = partitions or cluster.partitions.get(prefix + SPEECH.name, USUAL_PARTITIONS)
        replicas = min(MOST_REPLICAS, cluster.brokers)
        missing = [
            NewTopic(name, count, replicas, topic_configs=_configuration(topic, replicas))
            for topic in CATALOGUE
            if (name := prefix + topic.name) not in cluster.partitions
        ]
        async with broker_errors(self._settings):
            if missing and self._client:
                for name, code, reason in (await self._client.create_topics(missing)).topic_errors:
                    if code not in (0, errors.TopicAlreadyExistsError.errno):
                        raise BrokerError(f"the topic {name} is missing and could not be made: {reason}")
            while any(topic.name not in cluster.partitions for topic in missing):
                await asyncio.sleep(0.1)
                cluster = await self.describe()
        return cluster

    async def close(self) -> None:
        if self._client:
            await self._client.close()


def _configuration(topic: Topic, replicas: int) -> dict[str, str]:
    """By Kafka's default, a message is acknowledged when only the leader has it, and is lost with that broker."""
    return {"retention.ms": f"{topic.retention.total_seconds():.0f}000", "min.insync.replicas": str(min(2, replicas))}


async def topic_partitions(settings: Settings, name: str) -> int:
    """For a client, which may come before the first worker. It needs no right to any other topic once this exists."""
    admin = Admin(settings)
    try:
        cluster = await admin.describe()
        if name not in cluster.partitions:
            cluster = await admin.create_missing(settings.partitions)
        return cluster.partitions[name]
    finally:
        await admin.close()
