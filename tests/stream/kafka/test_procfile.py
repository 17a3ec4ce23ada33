import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from benchmarks.deployment import ROOT, Deployment, fetch, free_port, wait_for


@pytest.fixture
def clone(broker, tmp_path):
    """A new user's folder and variables: no topics, and no key."""
    with Deployment(broker, tmp_path) as deployment:
        shutil.copy(ROOT / "Procfile", tmp_path)
        (tmp_path / "stream").symlink_to(ROOT / "stream")
        del deployment.environment["ADWATCH_KEY"]
        (commands := tmp_path / "bin").mkdir()
        for name in "adwatch", "honcho":
            (commands / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -m {name} "$@"\n')
            (commands / name).chmod(0o700)
        deployment.environment |= {
            "ADWATCH_REVIEW_PORT": str(free_port()),
            "XDG_CONFIG_HOME": str(tmp_path / "config"),
            "PATH": f"{commands}{os.pathsep}{os.environ['PATH']}",
        }
        yield deployment


def test_the_recipe_in_the_docs_works_as_written(clone):
    recipe = re.search(r"```sh\nscripts/kafka &.*?\n(.*?)```", (ROOT / "docs/kafka.md").read_text(), re.DOTALL)[1]
    page, log = f"http://127.0.0.1:{clone.environment['ADWATCH_REVIEW_PORT']}/health", clone.folder / "log"
    with log.open("w") as output:
        options = {"env": clone.environment, "cwd": clone.folder, "stdout": output, "start_new_session": True}
        shell = subprocess.Popen(["sh", "-c", recipe], **options)
    try:
        alert = json.loads(wait_for(lambda: re.search(r'{"schema".*\n', log.read_text()), "an alert")[0])
        assert clone.run("lookup", alert["ad_ids"][0], "--state", clone.folder / "live")
        wait_for(lambda: fetch(page)[0] == 200, "the page")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGTERM)
        shell.wait()
    wait_for(lambda: log.read_text().count(" stopped (rc=") == 3, "honcho to stop all three", 30)
    wait_for(lambda: clone.brokers.members(clone.names.link_group) == 0, "the worker to leave", 10)


def test_a_busy_port_is_named_before_a_worker_has_started(clone):
    environment = clone.environment | {"ADWATCH_KEY": os.environ["ADWATCH_KEY"]}
    with socket.create_server(("127.0.0.1", int(environment["ADWATCH_REVIEW_PORT"]))):
        done = subprocess.run(["honcho", "start"], env=environment, cwd=clone.folder, capture_output=True, text=True)
    assert done.returncode
    assert "ADWATCH_REVIEW_PORT" in done.stdout
    # A worker that had got as far as Kafka would have said that the topics are missing.
    assert "adwatch topics" not in done.stdout
