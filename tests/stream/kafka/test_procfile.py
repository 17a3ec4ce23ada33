import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.deployment import ROOT, fetch, free_port, wait_for


def test_honcho_runs_both_workers_and_the_page_and_stops_them(deployment):
    port = free_port()
    environment = deployment.environment | {
        "ADWATCH_REVIEW_PORT": str(port),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = [sys.executable, "-m", "honcho", "--app-root", deployment.folder, "-f", ROOT / "Procfile", "start"]
    with subprocess.Popen(command, env=environment, cwd=deployment.folder, stdout=subprocess.PIPE, text=True) as honcho:
        try:
            deployment.run("ingest", ROOT / "stream/demo.jsonl")
            follower = deployment.start("alerts", "--follow")
            wait_for(lambda: "\n" in follower.log, "an alert")
            wait_for(lambda: fetch(f"http://127.0.0.1:{port}/health")[0] == 200, "the page")
        finally:
            honcho.send_signal(signal.SIGTERM)
            print(log := honcho.communicate()[0])
    assert json.loads(follower.log.partition("\n")[0])["people"]
    assert log.count(" stopped (rc=") == 3
    assert deployment.brokers.members(deployment.names.link_group) == 0
