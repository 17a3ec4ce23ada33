"""An ad's pictures as keyed tokens and keyed hashes. Their file names and addresses go no further."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress

from adwatch.models.masking.key import Key
from adwatch.models.photos.hashes import LAYOUTS, keyed
from adwatch.schemas.ad import PICTURE_ADDRESS, Ad
from adwatch.schemas.enriched import HashKind, Identifier, Photo

# What sites call the file that stands where an ad has no picture.
_STAND_IN = re.compile(
    r"(?<![a-z])(no[\W_]?(image|img|photo|pic|picture|foto)|(sin|sem|kein)[\W_]?(foto|imagen|imagem|bild)"
    r"|placeholder|default|blank|missing|spacer|pixel|loading|logo|avatar)(?![a-z])",
    re.IGNORECASE,
)
# A supplied hash has about half its bits set. One with under this share set, or unset, is a blank's.
_FEWEST_BITS = 0.25


def mask_pictures(key: Key, ad: Ad) -> tuple[list[Identifier], list[Photo]]:
    """A token for each address and each hashed file, and every hash that matches when near."""
    photos = [keyed_photo(key, "views", hashes, position) for position, hashes in _hashed_files(ad)]
    identifiers = [Identifier("image", photo.token) for photo in photos]
    identifiers += (Identifier("image", key.digest("image address", one), by_address=True) for one in _addresses(ad))
    if ad.hash_kind:
        photos += (keyed_photo(key, ad.hash_kind, hash, position) for position, hash in _supplied(ad, ad.hash_kind))
    return list(dict.fromkeys(identifiers)), photos


def keyed_photo(key: Key, kind: HashKind, hashes: bytes, position: int) -> Photo:
    """Its token is the one that its first hash would have in `image_hashes`."""
    return Photo(kind, position, key.digest("image", hashes[: LAYOUTS[kind].size].hex()), keyed(key, kind, hashes))


def _hashed_files(ad: Ad) -> Iterator[tuple[int, bytes]]:
    for position, written in enumerate(ad.photo_hashes, 1):
        with suppress(ValueError):
            if (hashes := b64decode(written)) and len(hashes) % LAYOUTS["views"].size == 0:
                yield position, hashes


def _addresses(ad: Ad) -> Iterator[str]:
    for image in ad.images:
        if scheme := PICTURE_ADDRESS.match(image):
            host, _, path = image[scheme.end() :].partition("#")[0].partition("/")
            if path and not _STAND_IN.search(path.partition("?")[0].rpartition("/")[2]):
                yield f"{host.lower()}/{path}"


def _supplied(ad: Ad, kind: HashKind) -> Iterator[tuple[int, bytes]]:
    """Any other value still links when it is equal."""
    size = LAYOUTS[kind].size
    for position, written in enumerate(ad.image_hashes, 1):
        with suppress(ValueError):
            hash = bytes.fromhex(written)
            if len(hash) == size and _FEWEST_BITS <= int.from_bytes(hash).bit_count() / (8 * size) <= 1 - _FEWEST_BITS:
                yield position, hash
