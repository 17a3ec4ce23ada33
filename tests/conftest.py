import os
import signal
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# No test reads the developer's own settings or key.
for variable in [name for name in os.environ if name.startswith("ADWATCH_")]:
    del os.environ[variable]
os.environ["ADWATCH_KEY"] = "a key for tests, and for nothing else"
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def adwatch():
    """Runs the command as a user would, and checks its exit status. In `env`, None unsets a variable."""

    def run(*arguments, status=0, stdin=None, env=None):
        variables = {name: str(value) for name, value in (os.environ | (env or {})).items() if value is not None}
        command = [sys.executable, "-m", "adwatch", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, env=variables, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done

    return run
