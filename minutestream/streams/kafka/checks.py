"""Whether a broker and a store belong together. Where they do not, the stored offsets mean nothing."""

from collections.abc import Iterable, Mapping

from minutestream.errors import MismatchError
from minutestream.store.checkpoint import Checkpoint, Position
from minutestream.streams.kafka.rereader import Rereader
from minutestream.topics.cluster import Cluster

_REREAD = "reads from the beginning, and drops what is stored already."


def check_cluster(cluster: Cluster, known: str | None) -> None:
    if known not in (None, cluster.id):
        raise MismatchError(
            f"the store was filled from the Kafka cluster {known}, and this is another cluster, {cluster.id}. "
            f"Check the kafka setting. If the move is meant, run `minutestream reset-offsets`: a worker then {_REREAD}"
        )


def check_partitions(cluster: Cluster, topics: Iterable[str], partitions: int) -> None:
    for topic in topics:
        if (count := cluster.partitions.get(topic, partitions)) < partitions:
            way_out = f"Raise it: kafka-topics.sh --alter --topic {topic} --partitions {partitions}"
        elif count > partitions:
            way_out = (
                "Kafka cannot lower it. Save what is unread, delete the topic, and run `minutestream reset-offsets "
                f"{topic}`; or begin a new store with --partitions {count}, once every topic has that many."
            )
        else:
            continue
        raise MismatchError(
            f"the topic {topic} has {count} partitions, and the store is fixed at {partitions}. {way_out}"
        )


def check_ends(partition: int, checkpoint: Checkpoint, ends: Mapping[tuple[str, int], int]) -> None:
    """The ends must have been asked for after the checkpoint was read."""
    for topic, position in checkpoint.positions.items():
        if (end := ends.get((topic, partition), position.offset)) < position.offset:
            raise _recreated(topic, f"partition {partition} ends at {end}, and {position.offset} were read from it")


async def check_marks(partition: int, positions: Mapping[str, Position], rereader: Rereader) -> None:
    """A topic that was made anew may have grown past the stored offset. Then it has another message there."""
    for topic, position in positions.items():
        if position.mark:
            found = await rereader.read(topic, partition, position.offset - 1, position.offset)
            if found.messages and found.end != position:
                raise _recreated(topic, f"partition {partition} has another message at {position.offset - 1}")


def _recreated(topic: str, sign: str) -> MismatchError:
    return MismatchError(
        f"the topic {topic} was recreated or has lost messages: {sign}. "
        f"Run `minutestream reset-offsets {topic}`: a worker then {_REREAD}"
    )
