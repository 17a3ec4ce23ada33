"""What watches and sealing cost `adwatch scan`.

    python -m benchmarks.watches [--ads N] [--watches N]

The watches are contacts, names and phrases in equal parts. The phrases are the feed's own words, shuffled, so that few
ads match and this measures the looking, not the alerts. Each scan's figure is the least of its repeats.
"""

import math
import os
import random
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from pyrage.x25519 import Identity

from adwatch.models.masking.key import Key
from adwatch.schemas.enriched import MaskedText
from adwatch.stream.enrich import Enricher
from adwatch.stream.files import read
from adwatch.stream.files.batches import BATCH_ADS, in_batches
from adwatch.stream.monitor import Monitor
from adwatch.stream.output import print_rows
from adwatch.stream.store.watches import StoredWatch, Term
from adwatch.stream.watching import Watcher, name_terms, spaced_words
from benchmarks.feeds import Language, write_feed
from benchmarks.timing import KEY, run_adwatch

# A national number has a token for each country in which it could be dialled.
TOKENS_OF_A_CONTACT = 75


def add_watches(monitor: Monitor, watches: int) -> None:
    """Straight into the store, since reading a number for every country takes 30 ms."""
    rng, language = random.Random(1), Language()
    with monitor.store.transaction():
        for _ in range(math.ceil(watches / 3)):
            words = f"{language.sentence(rng)} {language.sentence(rng)}".split()
            name = "".join(rng.choice("bdgklmnprstv") + rng.choice("aeiou") for _ in range(5))
            for terms in (
                [Term("contact", rng.randbytes(16).hex()) for _ in range(TOKENS_OF_A_CONTACT)],
                [Term("name", term) for term in name_terms(name)],
                [Term("phrase", spaced_words([MaskedText(" ".join(rng.sample(words, 4)))])[0].decode())],
            ):
                monitor.store.watches.add(StoredWatch(0, terms[0].kind, name, "benchmark", 0, ""), terms)


def main(ads: int = 20_000, watches: int = 10_000, repeats: int = 2) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        feed, key = write_feed(folder / "ads.jsonl", ads), Key(KEY)
        Monitor(folder / "plain", key=key).close()
        with Monitor(folder / "watched", key=key) as monitor:
            add_watches(monitor, watches)
            batches = list(map(Enricher(key).enrich, in_batches(read(feed), BATCH_ADS)))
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
