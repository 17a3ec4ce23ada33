"""One real broker serves every test. Each test has topics and groups of its own on it."""

import subprocess
from contextlib import contextmanager

import pytest
from kafka.admin import UserScramCredentialUpsertion

from adwatch.stream.kafka.topics import RETENTION_HOURS, Wishes, set_up_topics
from benchmarks.deployment import Broker, Deployment


@pytest.fixture(scope="session")
def login():
    return {"ADWATCH_SASL_USERNAME": "analyst", "ADWATCH_SASL_PASSWORD": "a-password-for-tests"}


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A folder with one self-signed certificate for 127.0.0.1, which the broker and its clients both use."""
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem -subj /CN=adwatch"
    subprocess.run([*command.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True)
    (folder / "both.pem").write_text((folder / "key.pem").read_text() + (folder / "cert.pem").read_text())
    return folder


@pytest.fixture(scope="session")
def broker(tmp_path_factory, certificates, login):
    user, password = login.values()
    plain = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";'
    scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    modules = {"plain": plain, "scram-sha-256": scram, "scram-sha-512": scram}
    settings = [
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={certificates / 'both.pem'}",
        "ssl.truststore.type=PEM",
        f"ssl.truststore.location={certificates / 'cert.pem'}",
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
    def deploy(partitions=None):
        with Deployment(broker, tmp_path_factory.mktemp("deployment")) as deployment:
            list(set_up_topics(deployment.brokers, Wishes(partitions, None, dict.fromkeys(RETENTION_HOURS))))
            yield deployment

    return deploy


@pytest.fixture
def deployment(deploy):
    with deploy() as deployment:
        yield deployment
