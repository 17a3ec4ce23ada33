"""Runs the command as a user would, and measures it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

KEY = "a key for benchmarks, and for nothing else"


class Cost(NamedTuple):
    """CPU time counts child processes too. Memory is the peak of the largest process."""

    cpu_seconds: float
    wall_seconds: float
    megabytes: float


def run_adwatch(*arguments: object, program: Path | None = None) -> Cost:
    """`program` is the `adwatch` command of another installation."""
    command = [*([str(program)] if program else [sys.executable, "-m", "adwatch"]), *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"ADWATCH_KEY": KEY}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
