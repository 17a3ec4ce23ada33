"""Copies found, false matches and speed on a folder of different photographs, beside ImageHash's pHash.

    python -m benchmarks.photos FOLDER [--half tuning|held-out] [--stored 1000000]

The files are sorted by name. The even ones are the tuning half.
"""

import argparse
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from time import process_time

import faiss
import imagehash
import numpy as np
from PIL import Image, ImageOps

from adwatch.models.masking.key import Key
from adwatch.models.masking.pictures import keyed_photo
from adwatch.models.photos.hashes import LAYOUTS, Hashes, as_rows, keyed, with_mirrors
from adwatch.models.photos.views import hash_picture, hash_views
from adwatch.stream.matching.photos import likenesses
from adwatch.stream.matching.photos_index import PhotoIndex
from benchmarks.photo_edits import EDITS, as_jpeg, frame, heavy_watermark

KEY = Key("benchmark" * 4)
# The usual threshold for ImageHash's 64 bits.
PHASH_RADIUS = 10
SEARCHES = 10_000

# For each arriving picture and each stored one, whether they match.
Matcher = Callable[[Sequence[bytes], Sequence[bytes]], np.ndarray]


def views_of(hashes: bytes) -> Hashes:
    return with_mirrors("views", as_rows("views", keyed(KEY, "views", hashes)))


def our_matches(arriving: Sequence[bytes], stored: Sequence[bytes]) -> np.ndarray:
    firsts = [hashes[: LAYOUTS["views"].size] for hashes in stored]
    rows, table = views_of(b"".join(firsts))[::2], np.zeros((len(arriving), len(stored)), bool)
    for at, hashes in enumerate(arriving):
        if hashes:
            table[at, np.flatnonzero(list(map(len, firsts)))] = likenesses("views", views_of(hashes), rows).any(axis=1)
    return table


def phash(data: bytes) -> bytes:
    return np.packbits(imagehash.phash(Image.open(io.BytesIO(data))).hash).tobytes()


def phash_matches(arriving: Sequence[bytes], stored: Sequence[bytes]) -> np.ndarray:
    ones, others = (np.frombuffer(b"".join(side), np.uint64) for side in (arriving, stored))
    return np.bitwise_count(ones[:, None] ^ others) <= PHASH_RADIUS


SYSTEMS: list[tuple[Callable[[bytes], bytes], Matcher]] = [(hash_picture, our_matches), (phash, phash_matches)]


def print_row(name: str, *cells: str) -> None:
    print(f"| {' | '.join([name, *cells])} |", flush=True)


def compare(files: Sequence[bytes], pictures: Sequence[Image.Image], copies: dict[str, list[bytes]]) -> None:
    """A copy counts half for each order of arrival. A false match is a pair of different photographs."""
    originals = [list(map(hash, files)) for hash, _ in SYSTEMS]
    strangers = ~np.eye(len(files), dtype=bool)
    false = [matches(own, own) for own, (_, matches) in zip(originals, SYSTEMS, strict=True)]
    print_row("Edit", "adwatch", "pHash")
    for name, edited in copies.items():
        cells = []
        for own, wrong, (hash, matches) in zip(originals, false, SYSTEMS, strict=True):
            hashed = list(map(hash, edited))
            later, earlier = matches(hashed, own), matches(own, hashed)
            wrong |= later | earlier
            cells.append(f"{np.mean([later.diagonal(), earlier.diagonal()]):.1%}")
        print_row(name, *cells)
    tables = {f"false pairs of {strangers.sum() // 2:,}, under any edit": false}
    for name, site in ("watermark", heavy_watermark), ("frame", frame):
        marked = [as_jpeg(site(picture)) for picture in pictures]
        tables[f"false pairs under one {name}"] = [
            matches(hashed := list(map(hash, marked)), hashed) for hash, matches in SYSTEMS
        ]
    for name, each in tables.items():
        print_row(name, *(str(((table | table.T) & strangers).sum() // 2) for table in each))


def time_hashing(pictures: Sequence[Image.Image]) -> None:
    files, cells = [as_jpeg(ImageOps.contain(picture, (1000, 1000)), 90) for picture in pictures], []
    for hash in lambda data: keyed_photo(KEY, "views", hash_picture(data), 1), phash:
        start = process_time()
        done = len(list(map(hash, files)))
        cells.append(f"{done / (process_time() - start):.0f}")
    print_row("1,000-pixel JPEGs a CPU-second", *cells)


def parts_of(pictures: Sequence[Image.Image], rng: Random) -> Iterator[bytes]:
    """The hashes of endless different pictures: upright parts of these, from 60% of each side up."""
    greys = [np.asarray(picture.convert("L").resize((256, 256))) for picture in pictures]
    while True:
        height, width = rng.randint(154, 256), rng.randint(154, 256)
        top, left = rng.randint(0, 256 - height), rng.randint(0, 256 - width)
        yield hash_views(rng.choice(greys)[top : top + height, left : left + width])


def search_many(
    count: int,
    own: Sequence[bytes],
    copies: dict[str, list[bytes]],
    pictures: Sequence[Image.Image],
    others: Sequence[Image.Image],
) -> None:
    """Stores the originals among `count` hashes of `others`. Each view of a part stands for a stored picture."""
    rng, size = Random(0), LAYOUTS["views"].size
    filling, parts = bytearray(), parts_of(others, rng)
    while len(filling) < count * size:
        filling += keyed(KEY, "views", next(parts))
    firsts = keyed(KEY, "views", b"".join(hash_picture(file)[:size] or bytes(size) for file in own))
    stored = as_rows("views", bytes(filling[: count * size]) + firsts)
    start = process_time()
    (index := PhotoIndex("views", exact=False)).add(range(len(stored)), stored)
    print_row(f"CPU-seconds to index {count:,} hashes", f"{process_time() - start:.1f}")

    def search(views: Hashes) -> list[int]:
        return [near for near in index.search(views) if likenesses("views", views, stored[[near]]).any()]

    for name, edited in copies.items():
        found = [count + at in search(views_of(hash_picture(file))) for at, file in enumerate(edited)]
        print_row(f"{name}, among them", f"{np.mean(found):.1%}")
    parts, seconds, false = parts_of(pictures, rng), [], 0
    for _ in range(SEARCHES):
        views, start = views_of(next(parts)), process_time()
        false += any(number < count for number in search(views))
        seconds.append(process_time() - start)
    print_row(
        "CPU-ms a search: mean, 99th percentile",
        f"{1000 * np.mean(seconds):.1f}, {1000 * np.percentile(seconds, 99):.1f}",
    )
    print_row(f"pictures of {SEARCHES:,} with a false match", str(false))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--stored", type=int, default=0, help="also search among this many hashes of the other half")
    options = parser.parse_args()
    faiss.omp_set_num_threads(1)
    paths, first, rng = sorted(options.folder.glob("*.jpg")), int(options.half == "held-out"), Random(0)
    files = [path.read_bytes() for path in paths[first::2]]
    pictures, others = (
        [ImageOps.exif_transpose(Image.open(path)).convert("RGB") for path in paths[start::2]]
        for start in (first, 1 - first)
    )
    copies = {name: [as_jpeg(edit(picture, rng)) for picture in pictures] for name, edit in EDITS.items()}
    compare(files, pictures, copies)
    time_hashing(pictures)
    if options.stored:
        search_many(options.stored, files, copies, pictures, others)


if __name__ == "__main__":
    main()
