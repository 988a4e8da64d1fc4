"""TLS, client certificates and SASL, on a broker that demands them."""

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from tests.builders import ENGLISH
from tests.live.site import Site
from tools.kafka.broker import Broker, free_port

PLAIN = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_ana="s3cret";'
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required;"


@pytest.fixture(scope="module")
def guarded(java, tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("guarded"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("worker").private_key_and_cert_chain_pem.write_to_path(folder / "client.pem")
    server = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(server.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "server.pem").write_bytes(pkcs8 + server.cert_chain_pems[0].bytes())
    sasl, mutual = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    overrides = {
        "listeners": f"SASL_SSL://{sasl},SSL://{mutual}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "ca.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": PLAIN,
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": SCRAM,
    }
    broker = Broker(folder, free_port(), overrides)
    broker.format(["--add-scram", "SCRAM-SHA-512=[name=ana,password=s3cret]"])
    broker.start()
    yield broker, folder, {"sasl": sasl, "mutual": mutual}
    broker.kill()


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-512", "certificate"])
def test_a_worker_and_its_clients_get_in(guarded, clickhouse, tmp_path, run, monkeypatch, way):
    broker, folder, addresses = guarded
    variables = {} if way == "certificate" else {"MINUTESTREAM_KAFKA_PASSWORD": "s3cret"}
    with Site(broker, clickhouse.url, tmp_path) as site:
        site.options |= {"kafka_ca_file": folder / "ca.pem"}
        if way == "certificate":
            site.options |= {"kafka": addresses["mutual"], "kafka_cert_file": folder / "client.pem"}
        else:
            site.options |= {"kafka": addresses["sasl"], "kafka_user": "ana", "kafka_sasl": way}
            monkeypatch.setenv("MINUTESTREAM_KAFKA_PASSWORD", "s3cret")
        site.start_worker(variables).wait_until_ready()
        assert run("push", ENGLISH, "--meeting", "m", *site.flags()).returncode == 0
        assert '"topic.closed"' in run("tail", "meeting.segments", "--count", "1", *site.flags()).stdout


@pytest.mark.parametrize(("trusts", "cause"), [(True, "Invalid username or password"), (False, "CERTIFICATE_VERIFY")])
def test_a_wrong_password_or_certificate_is_named(guarded, run, monkeypatch, trusts, cause):
    _, folder, addresses = guarded
    monkeypatch.setenv("MINUTESTREAM_KAFKA_PASSWORD", "hunter2")
    tls = ["--kafka-ca-file", folder / "ca.pem"] if trusts else ["--kafka-tls"]
    result = run("tail", "meeting.minutes", "--kafka", addresses["sasl"], "--kafka-user", "ana", *tls)
    assert (result.returncode, cause in result.stderr, "hunter2" in result.stderr) == (2, True, False), result.stderr
