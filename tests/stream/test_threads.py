import os
import subprocess
import sys

# A program of its own, since the tests' process has pools of one thread.
PROGRAM = """
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import adwatch, faiss
from threadpoolctl import threadpool_info

def sizes():
    return {pool["num_threads"] for pool in threadpool_info()}

def ads(first):
    first()
    yield {"id": "a", "text": "Hi, I'm Mia. In town this week."}

with adwatch.Monitor() as monitor:
    monitor.process(ads(lambda: print("in process", sizes())))
adwatch.enrich(ads(lambda: print("in enrich", sizes())))
print("after", sizes())

one_began, other_began = Event(), Event()
with ThreadPoolExecutor(1) as thread:
    one = thread.submit(adwatch.enrich, ads(lambda: (one_began.set(), other_began.wait(30))))
    one_began.wait(30)
    adwatch.enrich(ads(lambda: (other_began.set(), one.result())))
    print("after calls that overlap", sizes())
"""


def test_the_library_works_on_one_thread_and_gives_a_program_its_pools_back():
    variables = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=variables, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["in process {1}", "in enrich {1}", "after {2}", "after calls that overlap {2}"]
