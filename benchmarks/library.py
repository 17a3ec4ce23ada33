"""Times each call of the library, on a store of 100 generated ads and on a large one.

    python -m benchmarks.library [--ads N]

A call's first use may load models or build an index, so that one is given apart from the median of the others.
"""

import os
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

import adwatch
from adwatch.stream.output import print_rows
from benchmarks.feeds import generate, write_feed
from benchmarks.timing import KEY

CALLS = 15


def milliseconds(call: Callable[[], object], calls: int) -> Iterator[float]:
    for _ in range(calls):
        start = time.process_time()
        call()
        yield 1000 * (time.process_time() - start)


def time_calls(folder: Path, ads: int) -> Iterator[dict[str, object]]:
    feed, more = write_feed(folder / "feed.jsonl", ads, seed=11), generate(10**6, seed=12)
    pasted = next(generate(1, seed=11))["text"]
    with adwatch.Monitor(folder / "state") as monitor:
        [whole] = milliseconds(lambda: monitor.process(adwatch.read(feed)), 1)
        yield {"ads": ads, "call": "process, the whole file", "first_ms": round(whole), "later_ms": None}
        calls: dict[str, Callable[[], object]] = {
            "clusters": monitor.clusters,
            "lookup, a phone": lambda: monitor.lookup("201-555-0100"),
            "lookup, a phrase": lambda: monitor.lookup('"ask for"'),
            "lookup, a pasted ad": lambda: monitor.lookup(pasted),
            "watch and unwatch a phone": lambda: monitor.unwatch(monitor.watch("201-555-0199").id),
            "enrich, 1 ad": lambda: adwatch.enrich(islice(more, 1)),
            "enrich, 100 ads": lambda: adwatch.enrich(islice(more, 100)),
            "process, 1 ad": lambda: monitor.process(islice(more, 1)),
            "process, 100 ads": lambda: monitor.process(islice(more, 100)),
        }
        for name, call in calls.items():
            first, *later = milliseconds(call, CALLS)
            yield {"ads": ads, "call": name, "first_ms": round(first, 1), "later_ms": round(median(later), 1)}


def main(ads: int = 50_000) -> None:
    os.environ["ADWATCH_KEY"] = KEY
    for count in (100, ads):
        with TemporaryDirectory() as folder:
            print_rows(time_calls(Path(folder), count))


if __name__ == "__main__":
    typer.run(main)
