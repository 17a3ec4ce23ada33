"""`adwatch scan` beside the stock stack, on the same ads in one run.

    python -m benchmarks.pipeline ADS.jsonl... [--sample N] [--earlier VENV/bin/adwatch]

adwatch reads every ad into a new state folder, start-up included. The stock stack gets an even sample, since all of
them would take it many minutes. An earlier version, installed elsewhere, takes turns with this one.
"""

from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

from adwatch.stream.commands.feeds import open_feed
from adwatch.stream.output import print_rows
from benchmarks.stock import StockStack
from benchmarks.timing import run_adwatch


def main(files: list[Path], sample: int = 1000, repeats: int = 3, earlier: Path | None = None) -> None:
    with open_feed(files) as feed:
        texts = [f"{ad.title}\n{ad.text}" for ad in feed]
    sampled = texts[:: max(len(texts) // sample, 1)]
    stages = StockStack().cpu_seconds(sampled)
    stock = len(sampled) / sum(stages.values())
    rates = {stage: len(sampled) / seconds for stage, seconds in stages.items()} | {"stock stack": stock}
    programs, costs = ({"earlier scan": earlier} if earlier else {}) | {"adwatch scan": None}, defaultdict(list)
    for system, program in [*programs.items()] * repeats:
        with TemporaryDirectory() as folder:
            costs[system].append(run_adwatch("scan", *files, "--state", f"{folder}/state", program=program).cpu_seconds)
    rates |= {system: len(texts) / median(seconds) for system, seconds in costs.items()}
    print_rows(
        {"system": system, "ads_per_cpu_second": round(rate, 1), "times_stock": round(rate / stock, 1)}
        for system, rate in rates.items()
    )


if __name__ == "__main__":
    typer.run(main)
