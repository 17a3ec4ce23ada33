"""Hashes ads' picture files where they lie, so that only hashes travel on."""

import os
from base64 import b64encode
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from adwatch.schemas.ad import PICTURE_ADDRESS, Ad, SuppliedKind
from adwatch.schemas.errors import AdwatchError, RejectedRecord, UnreadField

# Reposts name the same files again. This many take about 15 MB.
_REMEMBERED_FILES = 4096


class Pictures:
    """`folder` holds the files that ads name, and `hash_kind` says what their `image_hashes` are."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, hash_kind: SuppliedKind | None = None) -> None:
        if folder is not None and not Path(folder).is_dir():
            raise AdwatchError(f"--images {folder}: there is no such folder")
        if hash_kind not in (None, *get_args(SuppliedKind)):
            raise AdwatchError(f"the kind of image hash must be {' or '.join(get_args(SuppliedKind))}")
        self._folder, self._hash_kind = None if folder is None else Path(folder).resolve(), hash_kind

    def hashed(self, ad: Ad, on_unread: Callable[[str, RejectedRecord], None]) -> Ad:
        """The ad with its files' hashes. `on_unread` is told of each file that gives none, by its place in the ad."""
        if self._hash_kind and ad.image_hashes:
            ad = replace(ad, hash_kind=self._hash_kind)
        if ad.photo_hashes or all(map(PICTURE_ADDRESS.match, ad.images)):
            return ad
        if self._folder is None:
            on_unread("images", UnreadField("no_folder", "say where the files are with --images DIR"))
            return ad
        hashes = []
        for position, image in enumerate(ad.images, 1):
            try:
                hashes.append("" if PICTURE_ADDRESS.match(image) else _hash_in(self._folder, image))
            except UnreadField as why:
                on_unread("a picture", UnreadField(why.cause, f"picture {position}: {why}"))
                hashes.append("")
        return replace(ad, photo_hashes=tuple(hashes))


def _hash_in(folder: Path, name: str) -> str:
    try:
        path = Path(os.path.realpath(folder / name.replace("\\", "/")))
        if not path.is_relative_to(folder):
            raise UnreadField("outside_folder", "its path leads out of --images")
        status = path.stat()
    except (OSError, ValueError):
        raise UnreadField("missing_file", "there is no such file under --images") from None
    return _hash_file(path, status.st_mtime_ns, status.st_size)


@lru_cache(_REMEMBERED_FILES)
def _hash_file(path: Path, *state: int) -> str:
    """`state` changes with the file, since a scraper may write another picture under the same name."""
    from adwatch.models.photos.decoding import read_file
    from adwatch.models.photos.views import hash_picture

    return b64encode(hash_picture(read_file(path))).decode()
