"""Run the command line in small batches, and kill -9 it before or after its nth commit."""

import os
import signal
import sys
from itertools import count

from minutestream.cli.app import main
from minutestream.store.commit_log import CommitLog
from minutestream.streams import embedded

moment, fatal = sys.argv.pop(1), int(sys.argv.pop(1))
commit, numbers = CommitLog.commit, count(1)


def fatal_commit(*arguments):
    if next(numbers) != fatal:
        return commit(*arguments)
    if moment == "after":
        commit(*arguments)
    return os.kill(os.getpid(), signal.SIGKILL)


CommitLog.commit = fatal_commit
embedded.BATCH_INPUTS = 9
main()
