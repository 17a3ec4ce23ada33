"""Times each page of `adwatch review` on a large store, while a scan writes to it as fast as it can.

    python -m benchmarks.review [--ads 200000] [--state DIR] [--rounds 15]

A folder given by --state is filled on the first run and copied for later ones. Times are from request to last byte,
over loopback, with any redirect followed. A year of verdicts is given first.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import typer

from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.desk.decisions import Analyst, stamp_of
from adwatch.stream.desk.retention import expire
from adwatch.stream.output import print_rows
from adwatch.stream.store.audit import AuditLog
from adwatch.stream.store.records import DAY_SECONDS
from adwatch.stream.store.store import Store
from adwatch.stream.store.word_index import WordIndex
from benchmarks.feeds import ADS_A_DAY, generate, write_feed
from benchmarks.timing import KEY, run_adwatch

TOKEN = "a token for benchmarks"
VERDICTS = 30 * 365
COMMAND = (sys.executable, "-m", "adwatch")
ENVIRONMENT = os.environ | {"ADWATCH_KEY": KEY, "ADWATCH_REVIEW_TOKEN": TOKEN}

Request = tuple[str, dict[str, object] | None]


def give_verdicts(store: Store) -> None:
    store.db.execute("PRAGMA synchronous = OFF")
    ads = store.db.values("SELECT number FROM clusters WHERE ad_count < 100 ORDER BY id LIMIT ?", VERDICTS)
    with closing(AuditLog(store.folder)) as audit:
        for ad in ads:
            Analyst("benchmark", store, audit).give_verdict(ad, "not_of_interest" if ad % 10 else "of_interest", "seen")


def requests(store: Store) -> dict[str, Request]:
    clusters = store.db.execute("SELECT ad_count, number FROM clusters WHERE level IS NOT NULL ORDER BY 1").fetchall()
    (usual_size, usual), (largest_size, largest) = clusters[len(clusters) // 2], clusters[-1]
    first = next(ad for ad in generate(1000) if ad["vendor"] == "v0")
    name = Clusters(store).get(largest).people()[0].name
    return {
        "queue": ("/", None),
        "queue, by city and date": ("/?" + urlencode({"city": first["city"], "since": "2026-01-01"}), None),
        "queue, by a city that none has": ("/?city=atlantis&status=all", None),
        "queue, by distance": ("/?near=Chicago&km=500", None),
        "queue, by a distance that none is within": ("/?near=Reykjavik&status=all", None),
        "queue, new since yesterday": ("/?new=1", None),
        "queue, of interest": ("/?status=of_interest", None),
        "lone ads": ("/lone", None),
        "lone ads, by a city that none has": ("/lone?city=atlantis", None),
        "lone ads, dismissed": ("/lone?status=not_of_interest", None),
        f"cluster of {usual_size} ads": (f"/ads/{usual}", None),
        f"cluster of {largest_size:,} ads": (f"/ads/{largest}", None),
        "shared contacts": ("/hubs", None),
        "watches": ("/watches", None),
        "decisions": ("/decisions", None),
        "search by that cluster's phone": ("/search", {"query": "(201) 555 0100"}),
        "search by name": ("/search", {"query": name}),
        "search by city": ("/search", {"query": first["city"]}),
        "search by ad id": ("/search", {"query": first["id"]}),
        "search by common words": ("/search", {"query": "and the you"}),
        "search that finds nothing": ("/search", {"query": "atlantis"}),
        "search by a pasted ad": ("/search", {"query": first["text"]}),
        "verdict": ("/decide/verdict", {"ad": usual, "verdict": "of_interest"}),
        f"report of {largest_size:,} ads": ("/export", {"ad": largest, "format": "html"}),
        f"CSV of {largest_size:,} ads": ("/export", {"ad": largest, "format": "csv"}),
    }


@contextmanager
def running(*arguments: object, **streams: object) -> Iterator[subprocess.Popen]:
    with subprocess.Popen([*COMMAND, *map(str, arguments)], env=ENVIRONMENT, **streams) as process:
        try:
            yield process
        finally:
            process.terminate()


def keep_feeding(scan: subprocess.Popen) -> None:
    with suppress(BrokenPipeError, ValueError):
        for ad in generate(10**7, seed=1):
            scan.stdin.write(json.dumps(ad).encode() + b"\n")


def cpu_seconds(process: subprocess.Popen) -> float:
    """Of the threads that answer requests and the one that indexes. It needs Linux."""
    return sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{process.pid}/task").glob("*/schedstat")) / 1e9


def newest(store: Store) -> int:
    return store.db.value("SELECT max(number) FROM ads")


def time_pages(state: Path, store: Store, rounds: int) -> Iterator[dict[str, object]]:
    asked, stored = requests(store), newest(store)
    opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
    with (
        running("review", "--state", state, "--port", 0, stderr=subprocess.PIPE, text=True) as server,
        running("scan", "-", "--state", state, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0) as scan,
    ):
        address = re.search(r"http://[^/]+", server.stderr.readline())[0]
        page = opener.open(f"{address}/login", urlencode({"token": TOKEN}).encode()).read().decode()
        csrf = re.search(r'name="csrf" value="([^"]+)', page)[1]
        threading.Thread(target=keep_feeding, args=(scan,), daemon=True).start()
        while newest(store) == stored and scan.poll() is None:
            time.sleep(0.1)
        began, stored = time.perf_counter(), newest(store)
        waits, costs = defaultdict(list), defaultdict(list)
        for _ in range(rounds):
            for name, (path, form) in asked.items():
                if name == "verdict":
                    with store.snapshot():
                        form["stamp"] = stamp_of(Clusters(store).of_ad(form["ad"]))
                cpu, start = cpu_seconds(server), time.perf_counter()
                opener.open(address + path, form and urlencode(form | {"csrf": csrf}).encode()).read()
                waits[name].append(1000 * (time.perf_counter() - start))
                costs[name].append(1000 * (cpu_seconds(server) - cpu))
        if scan.poll() is not None:
            raise RuntimeError("the scan ended, so the store was not being written to")
        rate = (newest(store) - stored) / (time.perf_counter() - began)
    for name in asked:
        median, cpu = statistics.median(waits[name]), statistics.median(costs[name])
        yield {"page": name, "median_ms": round(median), "slowest_ms": round(max(waits[name])), "cpu_ms": round(cpu)}
    print(f"meanwhile the scan stored {rate:,.0f} ads a second; load average {os.getloadavg()[0]:.1f}", file=sys.stderr)


def main(ads: int = 200_000, state: Path | None = None, rounds: int = 15) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        filled, copy = state or Path(scratch, "filled"), Path(scratch, "copy")
        if not Store.exists(filled):
            run_adwatch("scan", write_feed(Path(scratch, "feed.jsonl"), ads), "--state", filled)
            with Store(filled) as store:
                give_verdicts(store)
        shutil.copytree(filled, copy)
        with Store(copy) as store, closing(AuditLog(copy)) as audit:
            start = time.process_time()
            with WordIndex(store) as index:
                index.catch_up()
            print(f"the search index took {time.process_time() - start:.1f} CPU-seconds to build", file=sys.stderr)
            print_rows(time_pages(copy, store, rounds))
            cutoff = store.db.value("SELECT arrived_at FROM ads WHERE number >= ?", min(ADS_A_DAY // 24, ads // 2))
            start = time.process_time()
            expired = expire(store, audit, "benchmark", (time.time() - cutoff) / DAY_SECONDS)
            print(f"expiring {expired:,} ads took {time.process_time() - start:.1f} CPU-seconds", file=sys.stderr)
        cost = run_adwatch("erase", "201-555-0101", "--state", copy)
        print(f"erasing the second largest vendor took {cost.wall_seconds:.1f} s", file=sys.stderr)


if __name__ == "__main__":
    typer.run(main)
