"""Hashes a picture through many windows, so that a cropped copy has one that lines up with the original's.

A hash holds the signs of low DCT frequencies. Those of the edges' directions are searched for: every edge counts the
same however strong it is, so a caption or a watermark weighs no more than its area. Those of the middle's shading are
then checked, which tells apart two pictures in one frame.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from adwatch.models.photos.decoding import Grey, decode

Floats = NDArray[np.float32]
# From where to where along one axis, as shares of the side.
Stretch = tuple[float, float]

SIDE = 128
# The first view, which is the one that is stored, leaves this out on every side. A crop then takes little of it.
MARGIN = 0.06
MIDDLE = 0.55
FREQUENCIES = 14
# A border's lines stay within this many grey levels, which leaves room for JPEG's noise.
BORDER_LEVELS = 12
# Smaller pictures are icons.
FEWEST_PIXELS = 48
# A blank, a logo or a tile is mostly flat colour: this much within its borders, or else these shares with and without
# them. No tuning photograph was over 0.6, even when brightened or bordered.
GRAPHIC_SHARE = 0.8
BORDERED_GRAPHIC_SHARES = (0.85, 0.45)


def hash_picture(data: bytes) -> bytes:
    """Every view's hash, or nothing for a picture that strangers would share by its looks alone."""
    grey = _without_borders(whole := decode(data))
    return b"" if min(grey.shape) < FEWEST_PIXELS or _is_graphic(whole, grey) else hash_views(grey)


def hash_views(grey: Grey, count: int | None = None) -> bytes:
    """The hashes of the first `count` views."""
    levels = np.asarray(Image.fromarray(grey).resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32)
    down, across = np.gradient(_blurred(levels, _FINE))
    energy = across**2 + down**2 + 1
    detail = levels - _blurred(levels, _COARSE)
    upright = _spectra((across**2 - down**2) / energy, _WHOLE[:count])
    slanted = _spectra(across * down / energy, _WHOLE[:count])
    shading = _spectra(detail / (np.sqrt(_blurred(detail**2, _COARSE)) + 1), _MIDDLES[:count])
    # A mirror inverts the odd frequencies across, and turns each slant the other way.
    parts = (
        upright[:, _EVEN],
        slanted[:, _ODD],
        upright[:, _ODD],
        slanted[:, _EVEN],
        shading[:, _EVEN],
        shading[:, _ODD],
    )
    return np.packbits(np.hstack(parts) > 0, axis=1).tobytes()


def _without_borders(grey: Grey) -> Grey:
    """Takes flat bands off opposite sides. One alone is more often a wall or the sky. Borders may be two deep."""
    for _ in range(4):
        darkest, lightest = grey.min(axis=1), grey.max(axis=1)
        first, last = _flat_lines(darkest, lightest), _flat_lines(darkest[::-1], lightest[::-1])
        if min(first, last) > 1 and first + last + 2 < len(grey):
            # The next line is half border.
            grey = grey[first + 1 : -last - 1]
        grey = grey.T
    return grey


def _flat_lines(darkest: Grey, lightest: Grey) -> int:
    return int((np.maximum.accumulate(lightest) - np.minimum.accumulate(darkest) > BORDER_LEVELS).argmax())


def _is_graphic(whole: Grey, inner: Grey) -> bool:
    with_borders, without = BORDERED_GRAPHIC_SHARES
    share = _flat_share(inner)
    return share >= GRAPHIC_SHARE or (share >= without and _flat_share(whole) >= with_borders)


def _flat_share(grey: Grey) -> float:
    """What the three commonest levels fill, give or take one."""
    counts = np.bincount(grey.ravel(), minlength=256)
    for _ in range(3):
        level = int(counts.argmax())
        counts[max(level - 1, 0) : level + 2] = 0
    return 1 - counts.sum() / grey.size


def _blurred(field: Floats, blur: Floats) -> Floats:
    return blur @ field @ blur.T


def _spectra(field: Floats, bases: Floats) -> Floats:
    down = (bases[:, 0].reshape(-1, SIDE) @ field).reshape(-1, FREQUENCIES, SIDE)
    return (down @ bases[:, 1].transpose(0, 2, 1)).reshape(len(bases), -1)


def _views() -> list[tuple[Stretch, Stretch]]:
    """For each crop, where the cropped copy's first view lies in the whole picture, and the other way round."""
    tenths = [[(start, 0.9 + start) for start in np.linspace(0, 0.1, steps)] for steps in (3, 4)]
    one_way = [*tenths[0], (0.1, 0.9)]
    # A banner that is added above or below takes about a sixth.
    crops = [*product([*one_way, (0, 0.835), (0.165, 1)], [(0, 1)]), *product([(0, 1)], one_way)]
    crops += product(tenths[1], tenths[1])
    crops += [((cut, 1 - cut),) * 2 for cut in (0.025, 0.05, 0.075, 0.1)]

    def in_whole(start: float, end: float) -> Stretch:
        return start + MARGIN * (end - start), end - MARGIN * (end - start)

    def in_copy(start: float, end: float) -> Stretch:
        return (MARGIN - start) / (end - start), (1 - MARGIN - start) / (end - start)

    cropped = [(placed(*down), placed(*across)) for down, across in crops for placed in (in_whole, in_copy)]
    return [(in_whole(0, 1), in_whole(0, 1)), *cropped]


def _bases(share: float) -> Floats:
    """By view and axis, the cosines over the middle `share` of its stretch. They fade out over its outer tenths."""
    ends = np.array(_views())[..., None, None]
    start, end = ends[:, :, 0], ends[:, :, 1]
    at = ((np.arange(SIDE) + 0.5) / SIDE - (start + end) / 2) / ((end - start) * share) + 0.5
    fading = np.sin(np.pi / 2 * np.clip(10 * np.minimum(at, 1 - at), 0, 1))
    return (np.cos(np.pi * np.arange(1, FREQUENCIES + 1)[:, None] * at) * fading).astype(np.float32)


def _blur(sigma: float) -> Floats:
    apart = np.abs(np.arange(SIDE)[:, None] - np.arange(SIDE)) / sigma
    weights = np.exp(-(apart**2) / 2) * (apart <= 4)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _lowest(parity: int) -> NDArray[np.intp]:
    """The places in a spectrum of the 64 lowest frequencies that are even, or odd, across."""
    down, across = np.indices((FREQUENCIES, FREQUENCIES)).reshape(2, -1) + 1
    order = np.argsort(down**2 + across**2, kind="stable")
    return order[across[order] % 2 == parity][:64]


_FINE, _COARSE = _blur(1), _blur(4)
_WHOLE, _MIDDLES = _bases(1), _bases(MIDDLE)
_EVEN, _ODD = _lowest(0), _lowest(1)
