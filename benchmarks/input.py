"""Measures reading: CPU time and peak memory for each format, and how soon a compressed bomb is given up.

python -m benchmarks.input ADS.jsonl [--times N]
"""

import argparse
import csv
import gzip
import json
import tempfile
import time
import tracemalloc
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet

from adwatch.stream.files.feed import Feed

FIELDS = ("id", "title", "text")
MIB = 2**20
BOMBS = {
    "one line": b"a" * MIB,
    "long lines": b"a" * MIB + b"\n",
    "empty lines": b"\n" * MIB,
    "bad records": b"{}\n" * MIB,
}


def as_scraped(id: str, title: str, text: str) -> dict[str, object]:
    return {
        "listing_id": id,
        "title": title,
        "content": [text],
        "url": f"https://ads.example.com/{id}",
        "published": "2026-03-25 18:30",
        "location": {"city": "Reno", "state": "NV", "lat": 39.5, "lng": -119.8},
        "seller": {"id": 7, "name": "Pat"},
        "price": {"amount": 40, "currency": "USD"},
    }


def write_formats(folder: Path, rows: list[list[str]]) -> list[Path]:
    records = [dict(zip(FIELDS, row, strict=True)) for row in rows]
    lines = "".join(json.dumps(record) + "\n" for record in records).encode()
    (folder / "ads.jsonl").write_bytes(lines)
    (folder / "ads.jsonl.gz").write_bytes(gzip.compress(lines, 1))
    (folder / "scraped.jsonl").write_text("".join(json.dumps(as_scraped(*row)) + "\n" for row in rows), "utf-8")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), folder / "ads.parquet")
    (folder / "ads.json").write_text(json.dumps(records), "utf-8")
    with (folder / "ads.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([FIELDS, *rows])
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [FIELDS, *rows]:
        sheet.append([" ".join(cell.split()) for cell in row])
    book.save(folder / "ads.xlsx")
    return sorted(folder.iterdir())


def read(path: Path) -> tuple[int, float]:
    """The number of ads, and the CPU seconds that reading them took."""
    started = time.process_time()
    count = sum(1 for _ in Feed([path], None, lambda report: None))
    return count, time.process_time() - started


def main(source: Path, times: int) -> None:
    rows = [[str(ad.get(field, "")) for field in FIELDS] for ad in map(json.loads, source.read_bytes().splitlines())]
    with tempfile.TemporaryDirectory() as name:
        for path in write_formats(Path(name), rows * times):
            count, seconds = read(path)
            tracemalloc.start()
            read(path)
            peak = tracemalloc.get_traced_memory()[1] / MIB
            tracemalloc.stop()
            print(f"{path.name:14}{count:8} ads {seconds / count * 1e6:6.1f} µs of CPU an ad {peak:6.1f} MiB at peak")
        bomb = Path(name) / "bomb.jsonl.gz"
        for kind, unit in BOMBS.items():
            bomb.write_bytes(gzip.compress(b'{"text": "a"}\n') + gzip.compress(unit) * 10_000)
            print(f"10 GB or more of {kind}: given up after {read(bomb)[1]:.1f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--times", type=int, default=1, help="repeat the ads, to see whether memory grows")
    main(**vars(parser.parse_args()))
