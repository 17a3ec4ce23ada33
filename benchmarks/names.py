"""The name tagger beside dslim/bert-base-NER in int8, on the same masked ads: `python -m benchmarks.names FILE...`."""

import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from transformers import AutoModelForTokenClassification

from adwatch.models.names.aliases import group_aliases
from adwatch.models.names.tagger import NameTagger
from adwatch.models.names.training.evaluation import BATCH
from adwatch.models.names.training.examples import masked_body
from adwatch.models.names.training.gazetteer import load_gazetteer
from adwatch.models.words import Words
from adwatch.stream.files.feed import Feed
from benchmarks.stock import Int8Model

# The transformer is timed on a random sample of so many ads.
SAMPLE = 300


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(files: list[Path]) -> None:
    texts = [masked_body(ad) for ad in Feed(files, None, print)]
    tagger = NameTagger.load()
    splitting = tagging = 0.0
    for start in range(0, len(texts), BATCH):
        began = time.process_time()
        words = Words(texts[start : start + BATCH])
        splitting += time.process_time() - began
        tagging += cpu_seconds(partial(tagger.find, words))
    ours = len(texts) / (splitting + tagging)
    print(f"student: {ours:,.0f} ads per CPU-second on {len(texts):,} ads")
    print(f"  per ad: {splitting / len(texts) * 1e6:.0f} µs to split words, {tagging / len(texts) * 1e6:.0f} µs to tag")

    sample = random.Random(0).sample(texts, min(SAMPLE, len(texts)))
    bert = Int8Model("dslim/bert-base-NER", AutoModelForTokenClassification, 512)
    theirs = len(sample) / cpu_seconds(partial(bert.run, sample))
    print(f"bert-base-NER, int8: {theirs:,.1f} ads per CPU-second. The student is {ours / theirs:,.0f} times as fast")

    names = [name.lower() for name, _ in load_gazetteer().given.most_common()]
    for size in (10, 1000, 10_000):
        group = partial(group_aliases, dict.fromkeys(names[:size], 1))
        print(
            f"grouping {size:,} names: {cpu_seconds(group) * 1e3:.2f} ms, and {cpu_seconds(group) * 1e3:.2f} ms again"
        )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
