"""The ads to learn from: each different text once, with its label."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from adwatch.models.words import Words
from adwatch.schemas.enriched import MaskedText, join_body

_BATCH_ADS = 512
_BATCH_CHARACTERS = 1_000_000


class Example(msgspec.Struct, gc=False):
    """A masked ad. `label` is 1 for of interest, 0 for not, or None. `contacts` are its poster's tokens."""

    title: MaskedText
    text: MaskedText
    label: int | None = None
    disguised_phone: bool = False
    id: str = ""
    contacts: tuple[str, ...] = ()

    @property
    def body(self) -> MaskedText:
        return join_body(self.title, self.text)

    def unlabelled(self) -> "Example":
        return self if self.label is None else msgspec.structs.replace(self, label=None)


class Collection:
    """Collapses copies, so that reposting adds no weight. Of copies with different labels, the last one counts.

    Of the unlabelled ads it keeps those with the lowest digests: a fair sample, and the same in any order.
    """

    def __init__(self, max_unlabelled: int) -> None:
        self.max_unlabelled = max_unlabelled
        self.relabelled = 0
        self.sampled = False
        self._labelled: dict[bytes, Example] = {}
        self._unlabelled: dict[bytes, Example] = {}

    def add(self, example: Example) -> None:
        # A spreadsheet may change white space, and a sheet guards formulas with apostrophes.
        plain = "".join(example.body.replace("'", "").split())
        digest = hashlib.blake2b(plain.encode(errors="replace"), digest_size=12).digest()
        earlier = self._labelled.get(digest) or self._unlabelled.pop(digest, None)
        if earlier is not None:
            self.relabelled += {earlier.label, example.label} == {0, 1}
            earlier.label = earlier.label if example.label is None else example.label
            earlier.disguised_phone |= example.disguised_phone
            earlier.contacts = earlier.contacts or example.contacts
            example = earlier
        (self._unlabelled if example.label is None else self._labelled)[digest] = example
        if len(self._unlabelled) > 1.25 * self.max_unlabelled:
            self._thin()

    def _thin(self) -> None:
        self.sampled |= len(self._unlabelled) > self.max_unlabelled
        self._unlabelled = dict(sorted(self._unlabelled.items())[: self.max_unlabelled])

    def examples(self) -> list[Example]:
        """The labelled ads and then the others, each in the order of their digests, which is as good as random."""
        self._thin()
        return [*(example for _, example in sorted(self._labelled.items())), *self._unlabelled.values()]


class Batch(NamedTuple):
    first: int
    examples: Sequence[Example]
    words: Words


def batches(examples: Sequence[Example]) -> Iterator[Batch]:
    first = characters = 0
    for end, example in enumerate(examples, 1):
        characters += len(example.title) + len(example.text)
        if end - first == _BATCH_ADS or characters > _BATCH_CHARACTERS or end == len(examples):
            yield Batch(first, examples[first:end], Words([example.body for example in examples[first:end]]))
            first, characters = end, 0
