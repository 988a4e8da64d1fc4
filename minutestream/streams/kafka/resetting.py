"""Forget how far topics were read, after one was recreated or the store has moved to another cluster."""

from dataclasses import replace

from minutestream.store.checkpoint import Head
from minutestream.store.commit_log import CommitLog


def reset_offsets(commits: CommitLog, topic: str | None) -> int:
    """Without a topic, the cluster is forgotten too. Returns how many logs were changed."""
    return sum(_reset(commits, log, topic) for log in range(commits.partitions))


def _reset(commits: CommitLog, log: int, topic: str | None) -> bool:
    while True:
        seq, before = commits.head(log)
        positions = {name: position for name, position in before.positions.items() if topic not in (None, name)}
        after = replace(before, positions=positions, cluster=before.cluster if topic else None)
        if after == before or commits.commit(log, Head(seq + 1, after), []):
            return after != before
