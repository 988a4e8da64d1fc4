"""`make kafka`: a throw-away broker on 127.0.0.1:9092, until Ctrl-C."""

import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tools.kafka.broker import Broker, missing_programs

PORT = 9092


def main() -> None:
    if missing := missing_programs():
        sys.exit(f"The broker needs Java 17 and Maven. Not found: {', '.join(missing)}.")
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", PORT)) == 0:
            sys.exit(f"Something already listens on 127.0.0.1:{PORT}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="kafka-") as folder, suppress(KeyboardInterrupt):
        broker = Broker(Path(folder), PORT)
        try:
            broker.format()
            broker.start()
            print(f"Kafka is on {broker.address}. Ctrl-C stops it and deletes its data.", flush=True)
            broker.wait()
        finally:
            broker.kill()


main()
