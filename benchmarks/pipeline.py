"""`adwatch scan` beside the stock stack, on the same ads in one run.

    python -m benchmarks.pipeline ADS.jsonl... [--sample N]

adwatch reads every ad into a new state folder, start-up included. The stock stack gets an even sample, since all of
them would take it many minutes.
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

from adwatch.stream.commands.feeds import open_feed
from adwatch.stream.output import print_rows
from benchmarks.stock import StockStack
from benchmarks.timing import run_adwatch


def main(files: list[Path], sample: int = 1000, repeats: int = 3) -> None:
    with open_feed(files) as feed:
        texts = [f"{ad.title}\n{ad.text}" for ad in feed]
    sampled = texts[:: max(len(texts) // sample, 1)]
    stages = StockStack().cpu_seconds(sampled)
    stock = len(sampled) / sum(stages.values())
    rates = {stage: len(sampled) / seconds for stage, seconds in stages.items()} | {"stock stack": stock}
    with TemporaryDirectory() as folder:
        costs = [run_adwatch("scan", *files, "--state", f"{folder}/{run}") for run in range(repeats)]
    rates["adwatch scan"] = len(texts) / median(cost.cpu_seconds for cost in costs)
    print_rows(
        {"system": system, "ads_per_cpu_second": round(rate, 1), "times_stock": round(rate / stock, 1)}
        for system, rate in rates.items()
    )


if __name__ == "__main__":
    typer.run(main)
