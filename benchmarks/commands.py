"""Times each file command, start-up included, on 100 and on 100,000 generated ads.

python -m benchmarks.commands [--ads N]
"""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer

from adwatch.stream.output import print_rows
from benchmarks.feeds import write_feed
from benchmarks.timing import run_adwatch


def time_commands(folder: Path, ads: int) -> Iterator[dict[str, Any]]:
    feed, state = write_feed(folder / "feed.jsonl", ads, seed=11), ("--state", folder / "state")
    commands = {
        "--help": (),
        "demo": (),
        "scan": (feed, *state),
        "enrich": (feed,),
        "embed": (feed, "-o", folder / "vectors.npy"),
        "clusters": state,
        "lookup": ("201-555-0100", *state),
        "backup": (folder / "backup", *state),
        "reindex": state,
        "erase": ("s11-50", *state),
    }
    for command, arguments in commands.items():
        cost = run_adwatch(command, *arguments)
        yield {"ads": ads, "command": command} | {name: round(value, 2) for name, value in cost._asdict().items()}


def main(ads: int = 100_000) -> None:
    for count in (100, ads):
        with TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = folder
            print_rows(time_commands(Path(folder), count))


if __name__ == "__main__":
    typer.run(main)
