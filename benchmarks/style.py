"""Measures the style encoder's CPU time, apart from masking and splitting into words, which all models share.

python -m benchmarks.style ADS.jsonl... [--models DIR]
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.style.encoder import Encoder, load_encoder
from adwatch.models.words import Words
from adwatch.schemas.ad import MAX_CHARACTERS
from adwatch.schemas.enriched import MaskedText
from adwatch.stream.files.batches import BATCH_ADS
from adwatch.stream.files.feed import Feed
from adwatch.stream.output import print_message, print_rows


def measure(encoder: Encoder, texts: Sequence[MaskedText], batch: int) -> dict[str, float]:
    seconds = 0.0
    for start in range(0, len(texts), batch):
        words = Words(texts[start : start + batch])
        words.folded  # noqa: B018
        began = time.process_time()
        encoder.embed(words)
        seconds += time.process_time() - began
    return {
        "ads": len(texts),
        "batch": batch,
        "characters_per_ad": round(sum(map(len, texts)) / len(texts)),
        "cpu_microseconds_per_ad": round(1e6 * seconds / len(texts), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--models", type=Path)
    arguments = parser.parse_args()
    masker, encoder = Masker(Key.random()), load_encoder(arguments.models)
    texts = [masker.mask(ad).body for ad in Feed(arguments.files, None, print_message)]
    longest = [MaskedText(" ".join(texts[start : start + 300])[:MAX_CHARACTERS]) for start in range(100)]
    runs = (texts, BATCH_ADS), (texts[:500], 1), (longest, BATCH_ADS)
    print_rows(measure(encoder, *run) for run in runs)


if __name__ == "__main__":
    main()
