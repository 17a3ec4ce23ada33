"""What watches and sealing cost `adwatch scan`.

    python -m benchmarks.watches [--ads N] [--watches N]

The watches are contacts, names and phrases in equal parts. The phrases are the feed's own words, shuffled, so that few
ads match and this measures the looking, not the alerts. Each scan's figure is the least of its repeats.
"""

import os
import random
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from pyrage.x25519 import Identity

from adwatch.models.masking.key import Key
from adwatch.stream.enrich import Enricher
from adwatch.stream.files import batches_of, read
from adwatch.stream.monitor import Monitor
from adwatch.stream.output import print_rows
from adwatch.stream.watching import Watcher
from benchmarks.feeds import Language, write_feed
from benchmarks.timing import KEY, run_adwatch


def add_watches(monitor: Monitor, watches: int) -> None:
    rng, language = random.Random(1), Language()
    for at in range(watches // 3):
        monitor.watch(f"+44 7700 9{at:05}")
        monitor.watch("".join(rng.choice("bdgklmnprstv") + rng.choice("aeiou") for _ in range(5)), "name")
    for _ in range(watches - len(monitor.watches())):
        words = f"{language.sentence(rng)} {language.sentence(rng)}".split()
        monitor.watch(" ".join(rng.sample(words, 4)), "phrase")


def main(ads: int = 20_000, watches: int = 10_000, repeats: int = 2) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        feed, key = write_feed(folder / "ads.jsonl", ads), Key(KEY)
        Monitor(folder / "plain", key=key).close()
        with Monitor(folder / "watched", key=key) as monitor:
            add_watches(monitor, watches)
            batches = list(map(Enricher(key).enrich, batches_of(read(feed))))
            start, watcher = time.process_time(), Watcher(monitor.store)
            matched = sum(len(watcher.match(batch)) for batch in batches)
            matching = time.process_time() - start
        runs = {
            "plain": ("plain", ""),
            "watched": ("watched", ""),
            "sealed": ("plain", Identity.generate().to_public()),
        }
        seconds = dict.fromkeys(runs, float("inf"))
        for _ in range(repeats):
            for run, (start_from, seal_to) in runs.items():
                os.environ["ADWATCH_SEAL_TO"] = str(seal_to)
                state = shutil.copytree(folder / start_from, folder / "state")
                seconds[run] = min(seconds[run], run_adwatch("scan", feed, "--state", state).cpu_seconds)
                shutil.rmtree(state)
    added = {run: cost - seconds["plain"] for run, cost in seconds.items()}
    seconds["matching alone"] = added["matching alone"] = matching
    print_rows(
        {"run": run, "cpu_seconds": round(cost, 2), "percent_added": round(100 * added[run] / seconds["plain"], 1)}
        | ({"ads_matched": matched} if run == "watched" else {})
        for run, cost in seconds.items()
    )


if __name__ == "__main__":
    typer.run(main)
