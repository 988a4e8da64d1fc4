"""Which partition, and so which log, a key belongs to: the same one that Kafka's Java producer would choose."""

import struct

from minutestream.schemas.events import Key

USUAL_PARTITIONS = 8

_SEED, _MULTIPLIER, _MASK = 0x9747B28C, 0x5BD1E995, 0xFFFFFFFF


def partition_of(key: Key, partitions: int) -> int:
    if key.kind == "partition":
        return int(key.name)
    return (murmur2(str(key).encode()) & 0x7FFFFFFF) % partitions


def murmur2(data: bytes) -> int:
    whole = len(data) - len(data) % 4
    digest = _SEED ^ len(data)
    for (block,) in struct.iter_unpack("<I", data[:whole]):
        block = block * _MULTIPLIER & _MASK
        digest = (digest * _MULTIPLIER ^ (block ^ block >> 24) * _MULTIPLIER) & _MASK
    if rest := data[whole:]:
        digest = (digest ^ int.from_bytes(rest, "little")) * _MULTIPLIER & _MASK
    digest = (digest ^ digest >> 13) * _MULTIPLIER & _MASK
    return digest ^ digest >> 15
