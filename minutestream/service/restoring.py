"""Restore a backup, and forget again what was forgotten after it was made."""

from contextlib import closing
from zipfile import ZipFile

from minutestream.service.access import Direct, open_database
from minutestream.service.forgetting import Forgetting
from minutestream.settings import Settings
from minutestream.store.backup import Manifest
from minutestream.store.commit_log import CommitLog
from minutestream.store.restore import restoring
from minutestream.store.revocations import Revocations
from minutestream.streams.embedded import EmbeddedRuntime
from minutestream.streams.step import Step

ACTOR = "restore"


def restore(backup: ZipFile, manifest: Manifest, settings: Settings, step: Step) -> Revocations:
    """It needs no broker, since no worker runs yet. Those publish the tombstones when they start."""
    with (
        open_database(settings.model_copy(update={"partitions": manifest.partitions})) as database,
        restoring(backup, manifest, database, settings.home) as known,
        closing(EmbeddedRuntime(commits := CommitLog(database), step, settings)) as runtime,
    ):
        access = Direct(database, settings.home, step.encoder, runtime.send)
        since = known.meetings.difference(commits.standings().forgotten)
        Forgetting(settings, commits, access.send, access.sweep).forget(sorted(since), ACTOR)
    return known
