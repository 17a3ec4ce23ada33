"""Finds the ads that show a picture. The picture is kept nowhere."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from adwatch.models.masking.key import Key
from adwatch.models.masking.pictures import keyed_photo
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.desk.search import Hits, Way
from adwatch.stream.matching.photos import find_copies
from adwatch.stream.store.store import Store

# A picture's bytes, or the path of its file.
Picture = bytes | os.PathLike[str]


class PictureSearch:
    """One search, which answers as `Search` does. `most` caps the ads that it gives."""

    def __init__(self, store: Store, key: Key, picture: Picture, most: int | None = None) -> None:
        from adwatch.models.photos.decoding import read_file
        from adwatch.models.photos.views import hash_picture

        if not (hashes := hash_picture(picture if isinstance(picture, bytes) else read_file(Path(picture)))):
            raise AdwatchError("the picture is too small or too plain to match, as blanks, logos and tiles are")
        self._store, self._photo, self._most = store, keyed_photo(key, "views", hashes, 1), most

    def tokens(self) -> list[str]:
        """What the audit log keeps: the tokens that the picture links by, or else its own."""
        return list(self._likeness) or [self._photo.token]

    def any_way(self, ways: Sequence[Way] = ()) -> list[Hits]:
        """The ads with the picture, the closest first and then the newest."""
        likeness: dict[int, float] = {}
        for token, share in self._likeness.items():
            for ad in self._store.lists.with_tokens([token], self._most + 1 if self._most else -1):
                likeness.setdefault(ad, share)
        ads = list(likeness)[: self._most]
        return [Hits("picture", ads, len(likeness) > len(ads), likeness)] if ads else []

    def only(self, way: Way) -> list[Hits]:
        return self.any_way() if way == "picture" else []

    @cached_property
    def _likeness(self) -> dict[str, float]:
        return {match.token: match.likeness for match in find_copies(self._store, self._photo)}
