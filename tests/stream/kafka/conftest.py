"""One real broker serves every test. Each test has topics and groups of its own on it."""

import subprocess
from contextlib import contextmanager

import pytest
from kafka.admin import UserScramCredentialUpsertion

from adwatch.stream.kafka.topics import RETENTION_HOURS, Wishes, set_up_topics
from benchmarks.deployment import Broker, Deployment
from benchmarks.kafka_rights import AUTHORIZER, PASSWORD, plain_logins


@pytest.fixture(scope="session")
def login():
    return {"ADWATCH_SASL_USERNAME": "analyst", "ADWATCH_SASL_PASSWORD": PASSWORD}


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A folder with one certificate for 127.0.0.1, which the broker and its clients both use, and its authority's:
    `plain-ca.pem` as openssl makes it unasked, and `ca.pem` as the error for that one says to make it again."""
    folder = tmp_path_factory.mktemp("tls")
    (folder / "extensions").write_text("subjectAltName=IP:127.0.0.1\nauthorityKeyIdentifier=keyid\n")
    for command in (
        "req -x509 -newkey rsa:2048 -nodes -keyout ca.key -subj /CN=NAME -out plain-ca.pem",
        "req -newkey rsa:2048 -nodes -keyout key.pem -subj /CN=adwatch -out request.pem",
        "x509 -req -in request.pem -CA plain-ca.pem -CAkey ca.key -set_serial 1 -extfile extensions -out cert.pem",
        "req -x509 -key ca.key -subj /CN=NAME -days 3650 -addext keyUsage=critical,keyCertSign,cRLSign -out ca.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    (folder / "both.pem").write_text((folder / "key.pem").read_text() + (folder / "cert.pem").read_text())
    return folder


@pytest.fixture(scope="session")
def broker(tmp_path_factory, certificates, login):
    user, password = login.values()
    scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    modules = {"plain": plain_logins(user), "scram-sha-256": scram, "scram-sha-512": scram}
    settings = [
        AUTHORIZER,
        f"super.users=User:ANONYMOUS;User:{user};User:CN=adwatch",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={certificates / 'both.pem'}",
        "ssl.truststore.type=PEM",
        f"ssl.truststore.location={certificates / 'ca.pem'}",
        "listener.name.ssl.ssl.client.auth=required",
        f"sasl.enabled.mechanisms={','.join(modules).upper()}",
        *(
            f"listener.name.{listener}.{mechanism}.sasl.jaas.config={module}"
            for listener in ("sasl_ssl", "sasl_plaintext")
            for mechanism, module in modules.items()
        ),
    ]
    with Broker(tmp_path_factory.mktemp("kafka"), ["SSL", "SASL_SSL", "SASL_PLAINTEXT"], settings) as broker:
        with Deployment(broker, broker.folder) as first:
            for mechanism in "SCRAM-SHA-256", "SCRAM-SHA-512":
                credential = UserScramCredentialUpsertion(user, mechanism, password)
                first.brokers.ask(first.brokers.admin.alter_user_scram_credentials, [credential])
        yield broker


@pytest.fixture(scope="session")
def deploy(broker, tmp_path_factory):
    @contextmanager
    def deploy(partitions=None, **configs):
        """`configs` has the settings of topics that were made beforehand, by role."""
        with Deployment(broker, tmp_path_factory.mktemp("deployment")) as deployment:
            for role, own in configs.items():
                topic = {"num_partitions": 1, "replication_factor": 1, "configs": {"segment.ms": "3600000"} | own}
                deployment.brokers.admin.create_topics({getattr(deployment.names, role): topic}, wait_for_metadata=True)
            list(set_up_topics(deployment.brokers, Wishes(partitions, None, dict.fromkeys(RETENTION_HOURS))))
            yield deployment

    return deploy


@pytest.fixture
def deployment(deploy):
    with deploy() as deployment:
        yield deployment
