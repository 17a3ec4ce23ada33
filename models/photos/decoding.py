"""A picture file's bytes as a small grey picture, upright. No error quotes a file's name, which may hold a contact."""

import io
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from adwatch.schemas.errors import UnreadField

FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
MAX_BYTES = 32_000_000
# Room for a phone camera's 50 megapixels. Decoded, this many take up to 256 MB.
MAX_PIXELS = 64_000_000
# Borders are found at about this size.
_SIDE = 320

Grey = NDArray[np.uint8]


def read_file(path: Path) -> bytes:
    """At most a byte more than `decode` takes. A pipe or a device is not opened."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(min(path.stat().st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise UnreadField("unreadable_file", f"the picture's file can't be read: {error.strerror}") from None
    raise UnreadField("missing_file", "there is no such picture file")


def decode(data: bytes) -> Grey:
    """Of an animation, the first frame."""
    if len(data) > MAX_BYTES:
        raise UnreadField("huge_file", f"the picture's file is over the limit of {MAX_BYTES // 10**6} MB")
    try:
        # Pillow warns of odd metadata, and of sizes that are refused here.
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            picture.draft("L", (_SIDE, _SIDE))
            ImageOps.exif_transpose(picture, in_place=True)
            grey = _grey(picture)
    except Image.DecompressionBombError:
        raise UnreadField("huge_file", f"the picture is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except Exception:  # Pillow's decoders raise errors of a dozen types on a damaged file.
        raise UnreadField("broken_file", "the file is not a whole JPEG, PNG, WebP or GIF picture") from None
    return np.asarray(grey.reduce((max(grey.width // _SIDE, 1), max(grey.height // _SIDE, 1))))


def _grey(picture: Image.Image) -> Image.Image:
    """What is transparent turns white, as on a page."""
    if picture.mode == "I;16":
        return picture.point(lambda level: level / 257).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    page, layer = Image.new("L", picture.size, 255), picture.convert("RGBA")
    page.paste(layer.convert("L"), mask=layer)
    return page
