import ssl

import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.kafka import connection
from adwatch.stream.settings import KafkaSettings
from benchmarks.deployment import ROOT, Deployment, free_port, wait_for
from benchmarks.kafka_rights import COMMANDS, grant_documented_rights, login_of


@pytest.fixture
def secured(broker, certificates, login):
    def variables(listener, mechanism=None):
        tls = {"ADWATCH_TLS_CA": str(certificates / "ca.pem")}
        sasl = login | {"ADWATCH_SASL_MECHANISM": mechanism}
        own = {"ADWATCH_TLS_CERT": str(certificates / "cert.pem"), "ADWATCH_TLS_KEY": str(certificates / "key.pem")}
        given = {"SSL": tls | own, "SASL_SSL": tls | sasl, "SASL_PLAINTEXT": sasl | {"ADWATCH_TLS": "false"}}
        return given[listener] | {"ADWATCH_BROKERS": broker.addresses[listener]}

    return variables


@pytest.mark.parametrize(
    "way",
    [("SSL",), ("SASL_SSL", "SCRAM-SHA-256"), ("SASL_PLAINTEXT", "SCRAM-SHA-512")],
    ids=" ".join,
)
def test_every_client_connects_from_the_same_settings(deployment, secured, way):
    variables = secured(*way)
    deployment.worker("enrich", **variables)
    deployment.run("ingest", "-", stdin='{"text": "Dinner company with Imogen"}\n', **variables)
    assert deployment.run("alerts", **variables) == []
    wait_for(lambda: deployment.committed("enrich") == 1, "the ad to pass")
    assert deployment.end(deployment.names.enriched) == 1


def test_a_failure_to_connect_names_its_cause(deployment, secured, login):
    good = secured("SASL_SSL", "SCRAM-SHA-256")
    cases = {
        "ECONNREFUSED": {"ADWATCH_BROKERS": f"127.0.0.1:{free_port()}"},
        "authentication": good | {"ADWATCH_SASL_PASSWORD": "not-the-password"},
        "only one side uses TLS": good | {"ADWATCH_TLS": "false"},
        "CERTIFICATE_VERIFY_FAILED": good | {"ADWATCH_TLS_CA": ""},
    }
    for cause, command in [(cause, deployment.start("topics", **variables)) for cause, variables in cases.items()]:
        assert command.wait() == 1
        assert command.log.startswith("adwatch: can't connect to Kafka at 127.0.0.1:")
        assert cause in command.log
        assert "-password" not in command.log


def test_a_wrong_password_is_named_though_the_broker_is_slow(secured, monkeypatch):
    # No login ends in so short a time.
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.002)
    monkeypatch.setattr(connection, "PATIENT_SECONDS", 3)
    variables = secured("SASL_SSL", "PLAIN") | {"ADWATCH_SASL_PASSWORD": "not-the-password"}
    with (
        pytest.raises(AdwatchError, match=r"(?i)authentication ?fail"),
        connection.connect(KafkaSettings.read(variables)),
    ):
        pass


def test_an_authority_that_python_3_13_refuses_gets_advice_that_works(secured, certificates, monkeypatch):
    def connect_strictly(authority):
        settings = KafkaSettings.read(secured("SASL_SSL", "PLAIN") | {"ADWATCH_TLS_CA": str(certificates / authority)})
        settings.tls.verify_flags |= ssl.VERIFY_X509_STRICT
        with connection.connect(settings) as brokers:
            return brokers.ask(brokers.admin.describe_cluster)["brokers"]

    assert connect_strictly("ca.pem")
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    with pytest.raises(AdwatchError, match="-addext keyUsage=critical,keyCertSign,cRLSign"):
        connect_strictly("plain-ca.pem")


def test_each_command_works_with_the_rights_in_the_docs_and_a_missing_one_is_named(broker, tmp_path):
    logins = {command: login_of(command, broker.addresses["SASL_PLAINTEXT"]) for command in COMMANDS}
    with Deployment(broker, tmp_path) as deployment:
        grant_documented_rights(deployment)
        deployment.run("topics", **logins["topics"])
        for stage in "enrich", "link":
            deployment.worker(stage, **logins[stage])
        deployment.run("ingest", ROOT / "stream/demo.jsonl", **logins["ingest"])
        deployment.drain(deployment.end(deployment.names.raw))
        refused = deployment.start("alerts", **logins["ingest"])
        assert deployment.run("alerts", **logins["alerts"])
        assert refused.wait() == 1
        assert "lacks a right" in refused.log
