"""Replaces the spans found in a text by their placeholders."""

from collections.abc import Iterable
from typing import NamedTuple

from adwatch.models.masking.finder import find_spans
from adwatch.models.masking.markup import STEPS
from adwatch.models.masking.spans import Span
from adwatch.schemas.enriched import MaskedText


def _placeholder(span: Span) -> str:
    return f"[{span.kind.upper()}]"


def without_surrogates(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which no output could encode."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def replace_spans(text: str, spans: Iterable[Span], start: int = 0, end: int | None = None) -> MaskedText:
    """`text[start:end]` with a placeholder for each span that reaches into it."""
    end = len(text) if end is None else end
    parts = []
    for span in spans:
        if max(span.start, start) < min(span.end, end):
            parts += [text[start : span.start], _placeholder(span)]
            start = span.end
    return MaskedText("".join([*parts, text[start:end]]))


class MappedText(NamedTuple):
    """A masked text. `raw[i:j]` became `text[offsets[i]:offsets[j]]`; what was replaced maps to its replacement."""

    text: MaskedText
    offsets: list[int]


def _edit(text: str, offsets: list[int], edits: Iterable[tuple[int, int, str]]) -> tuple[str, list[int]]:
    parts, moved, done, length = [], list[int](), 0, 0
    for start, end, replacement in [*edits, (len(text), len(text) + 1, "")]:
        moved += range(length, length + start - done)
        length += start - done
        moved += [length] * (end - start)
        length += len(replacement)
        parts += [text[done:start], replacement]
        done = end
    return "".join(parts), [moved[offset] for offset in offsets]


def mask_text(text: str, region: str = "US") -> MappedText:
    """Masks one text as `Masker` does, and keeps track of offsets, for training on labelled spans."""
    offsets = list(range(len(text) + 1))
    for pattern, replacement in STEPS:
        text, offsets = _edit(text, offsets, [(*found.span(), replacement(found)) for found in pattern.finditer(text)])
    spans = find_spans(text, region)
    text, offsets = _edit(text, offsets, [(span.start, span.end, _placeholder(span)) for span in spans])
    return MappedText(MaskedText(without_surrogates(text)), offsets)
