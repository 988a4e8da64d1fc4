"""Search a store for a word as someone with its files could: in every table, and inside compressed blocks."""

import struct
from contextlib import suppress

import cramjam

PLAIN, LZ4, ZSTD = 0x02, 0x82, 0x90
CHECKSUM, HEADER = 16, 9


def files_holding(word, folder):
    found = []
    for path in folder.rglob("*"):
        with suppress(OSError):  # a folder, a socket, or a part that was merged away meanwhile
            data = path.read_bytes()
            found += [path] * any(word.lower().encode() in content.lower() for content in (data, unpacked(data)))
    return found


def unpacked(data):
    """A column's file is blocks: a checksum, the codec, both sizes, and the packed bytes."""
    blocks, start = [], CHECKSUM
    while start + HEADER <= len(data) and data[start] in (PLAIN, LZ4, ZSTD):
        codec, packed_size, size = struct.unpack_from("<BII", data, start)
        if not HEADER <= packed_size <= len(data) - start:
            break
        packed = data[start + HEADER : start + packed_size]
        with suppress(cramjam.DecompressionError):
            if codec == LZ4:
                blocks.append(bytes(cramjam.lz4.decompress_block(packed, output_len=size)))
            elif codec == ZSTD:
                blocks.append(bytes(cramjam.zstd.decompress(packed)))
        start += packed_size + CHECKSUM
    return b"".join(blocks)


def tables_holding(word, query):
    """`query` gives the text of a result."""
    return [table for table in query("SHOW TABLES").split() if word.lower() in query(f"SELECT * FROM {table}").lower()]
