"""What can be checked of docker/ without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
DOCKER = ROOT / "docker"
TEXT = (DOCKER / "compose.yaml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]
SECRETS = ("ADWATCH_KEY", "ADWATCH_REVIEW_TOKEN", "GRAFANA_PASSWORD")


@pytest.fixture(scope="module")
def compose_config():
    for command in ["docker", "compose"], ["docker-compose"]:
        if shutil.which(command[0]) and not subprocess.run([*command, "version"], capture_output=True).returncode:
            break
    else:
        pytest.skip("Docker Compose is not installed")

    def config(*secrets, more=()):
        environment = {name: value for name, value in os.environ.items() if name not in SECRETS}
        arguments = [*command, "--env-file", os.devnull, "--file", DOCKER / "compose.yaml", *more, "config"]
        return subprocess.run(arguments, env=environment | dict.fromkeys(secrets, "x"), capture_output=True, text=True)

    return config


@pytest.mark.parametrize("more", [(), ("--file", DOCKER / "compose.ports.yaml")], ids=["alone", "with ports"])
def test_compose_accepts_the_file(compose_config, more):
    done = compose_config(*SECRETS, more=more)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(compose_config, secret):
    done = compose_config(*set(SECRETS) - {secret})
    assert done.returncode
    assert secret in done.stderr


def test_only_services_with_a_login_publish_a_port():
    assert {name for name, service in SERVICES.items() if "ports" in service} == {"review", "grafana"}


def test_grafana_downloads_nothing():
    assert SERVICES["grafana"]["environment"]["GF_PLUGINS_PREINSTALL_DISABLED"] == "true"


def test_every_published_port_is_on_loopback():
    optional = yaml.safe_load((DOCKER / "compose.ports.yaml").read_text())["services"]
    ports = [port for service in (*SERVICES.values(), *optional.values()) for port in service.get("ports", ())]
    assert len(ports) == 4
    assert all(port.startswith("127.0.0.1:") for port in ports)


def test_every_lasting_service_has_a_health_check_and_restarts():
    for name in SERVICES.keys() - {"topics"}:
        assert SERVICES[name]["healthcheck"]["test"]
        assert SERVICES[name]["restart"] == "unless-stopped"


def test_mounted_and_copied_files_exist():
    volumes = [volume for service in SERVICES.values() for volume in service.get("volumes", ())]
    mounted = [DOCKER / volume.partition(":")[0] for volume in volumes if volume.startswith(".")]
    copied = " ".join(re.findall(r"^COPY ([^-].*) \S+$", (DOCKER / "Dockerfile").read_text(), re.MULTILINE)).split()
    assert mounted and all(path.exists() for path in (*mounted, *(ROOT / name for name in copied)))
    assert copied == re.findall(r"^!(.*)", (DOCKER / "Dockerfile.dockerignore").read_text(), re.MULTILINE)


def test_every_variable_is_one_that_adwatch_reads(adwatch):
    source = "".join(path.read_text() for path in (ROOT / "stream").rglob("*.py"))
    options = adwatch("topics", "--help").stdout + adwatch("worker", "link", "--help").stdout
    for variable in set(re.findall(r"ADWATCH_\w+", TEXT + (ROOT / "Procfile").read_text())):
        option = "--" + variable.removeprefix("ADWATCH_").lower().replace("_", "-")
        assert variable in source or option in options, variable


def test_the_broker_is_the_version_that_the_tests_run():
    version = SERVICES["kafka"]["image"].partition(":")[2]
    assert f"<version>{version}</version>" in (ROOT / "scripts/kafka-pom.xml").read_text()


def test_every_panel_uses_the_provisioned_data_source():
    (source,) = yaml.safe_load((DOCKER / "grafana/datasource.yml").read_text())["datasources"]
    panels = json.loads((DOCKER / "grafana/dashboard.json").read_text())["panels"]
    assert {panel["datasource"]["uid"] for panel in panels} == {source["uid"]}
