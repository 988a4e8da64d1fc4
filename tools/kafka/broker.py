"""A real Kafka broker on loopback, in KRaft mode, from the jars that Maven resolves."""

import base64
import hashlib
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[2] / ".cache"
START_SECONDS = 120

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
# One compiler tier and the simplest collector start fastest on few cores.
_JAVA = "java -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dorg.slf4j.simpleLogger.defaultLogLevel=warn".split()


def missing_programs() -> list[str]:
    return [program for program in ("java", "mvn") if not shutil.which(program)]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Broker:
    def __init__(self, folder: Path, port: int, overrides: Mapping[str, object] | None = None) -> None:
        self.address, self._port, self._folder = f"127.0.0.1:{port}", port, folder
        self._process: subprocess.Popen[bytes] | None = None
        controller, more = f"127.0.0.1:{free_port()}", dict(overrides or {})
        listeners = ",".join(filter(None, [f"PLAINTEXT://{self.address}", str(more.pop("listeners", ""))]))
        properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "log.dirs": folder / "data",
            "num.partitions": 8,  # as a store has, in case a producer comes before the first worker
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
        }
        self._properties = folder / "server.properties"
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in (properties | more).items()))

    def format(self, options: Sequence[str] = ()) -> None:
        cluster = base64.urlsafe_b64encode(b"\0" + os.urandom(15)).decode().rstrip("=")  # never begins like a flag
        arguments = ["format", "--cluster-id", cluster, "--config", str(self._properties), *options]
        subprocess.run(_java("kafka.tools.StorageTool", *arguments), check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        log = self._folder / "broker.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(_java("kafka.Kafka", str(self._properties)), stdout=output, stderr=output)
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return
            time.sleep(0.2)
        self.kill()
        raise RuntimeError(f"the broker did not start (it needs Java 17 or later):\n{log.read_text()[-3000:]}")

    def wait(self) -> None:
        if self._process:
            self._process.wait()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def _java(main_class: str, *arguments: str) -> list[str]:
    jars = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    if not (jars / "complete").exists():
        subprocess.run(["mvn", "-q", "-B", "-f", str(POM), _COPY, f"-DoutputDirectory={jars}"], check=True)
        (jars / "complete").touch()
    return [*_JAVA, "-cp", f"{jars}/*", main_class, *arguments]
