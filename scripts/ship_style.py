"""Trains the shipped style encoder. Unlike `adwatch train style`, it uses every ad, and its cosines are the scale.

python -m scripts.ship_style ADS.jsonl...

The link model is calibrated on these cosines, so train it again afterwards.
"""

import sys
from pathlib import Path

from adwatch.models.folders import SHIPPED
from adwatch.models.style.encoder import write_card
from adwatch.models.style.fast import DIMENSIONS
from adwatch.models.style.training.fast import train_fast
from adwatch.stream.files.feed import Feed
from adwatch.stream.output import print_message
from adwatch.stream.training.vendors import labelled_corpus

if __name__ == "__main__":
    corpus = labelled_corpus(Feed(list(map(Path, sys.argv[1:])), None, print_message), "vendor", "US")
    folder = SHIPPED / "style"
    train_fast(corpus).save(folder)
    corpus.record_as_trained(folder)
    write_card(folder, "fast", DIMENSIONS, ads=len(corpus), vendors=int(corpus.vendors.max()) + 1)
