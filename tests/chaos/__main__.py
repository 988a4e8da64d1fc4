"""`make chaos`: seeded experiments on a Kafka broker of their own, on loopback. It exits with 0 only if all holds."""

import argparse
import logging
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.chaos.calm import on_one_worker
from tests.chaos.fuzz import fuzz
from tests.chaos.report import Report
from tests.chaos.storm import storm
from tools.clickhouse_front import Front
from tools.kafka.broker import Broker, free_port


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="it fixes the faults and their order, not their timing")
    parser.add_argument("--faults", type=int, default=210)
    parser.add_argument("--cases", type=int, default=20_000, help="of each kind, for the fuzzer")
    asked, report, started = parser.parse_args(), Report(), time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix="chaos-"))
    os.environ["XDG_STATE_HOME"] = str(folder)
    print(f"Seed {asked.seed}. The logs are in {folder}, and stay there if anything fails.")
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # it logs each retry while the broker is down
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    fuzz(report, asked.seed, asked.cases)
    with ExitStack() as stack:
        stack.callback((broker := Broker(folder, free_port())).kill)
        broker.format()
        broker.start()
        (folder / "calm").mkdir()
        with Front(folder / "calm") as store:
            on_one_worker(report, broker, store, folder / "calm", random.Random(asked.seed), is_timed=True)
        storm(report, broker, folder, random.Random(asked.seed), asked.faults, meetings=20)
    print(f"\n{len(report.failures) or 'No'} checks failed, in {(time.monotonic() - started) / 60:.0f} minutes.")
    if report.failures:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
