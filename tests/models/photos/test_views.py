import io
import struct
import zlib
from contextlib import suppress
from itertools import permutations
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFile

from adwatch.models.masking.key import Key
from adwatch.models.photos.decoding import MAX_BYTES
from adwatch.models.photos.hashes import LAYOUTS, as_rows, keyed, with_mirrors
from adwatch.models.photos.views import hash_picture
from adwatch.schemas.errors import UnreadField
from adwatch.stream.matching.photos import likenesses
from benchmarks.photo_edits import EDITS, as_jpeg, frame, heavy_watermark
from tests.models.photos.scenes import scene, tile

KEY = Key("k" * 32)


def views(data):
    return with_mirrors("views", as_rows("views", keyed(KEY, "views", hash_picture(data))))


def likeness(stored, arriving):
    return likenesses("views", views(arriving), views(stored)[:1]).max()


def saved(picture, format, **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_matches_whichever_comes_first(edit):
    original, copy = as_jpeg(scene(1)), as_jpeg(EDITS[edit](scene(1), Random(1)))
    assert likeness(original, copy) and likeness(copy, original)


@pytest.mark.parametrize("site", [lambda picture: picture, heavy_watermark, frame])
def test_different_pictures_match_under_no_watermark_or_frame(site):
    assert not any(likeness(*pair) for pair in permutations([as_jpeg(site(scene(seed))) for seed in range(4)], 2))


def test_a_frame_that_is_most_of_the_picture_makes_no_match():
    framed = [scene(9).copy(), scene(9).copy()]
    for seed, picture in enumerate(framed):
        picture.paste(scene(seed).resize((220, 290)), (90, 115))
    assert not likeness(*map(as_jpeg, framed))


def test_every_format_is_read_upright():
    exif, picture = Image.Exif(), scene(2)
    exif[0x0112] = 6
    deep = Image.fromarray(np.asarray(picture.convert("L")).astype(np.uint16) * 257)
    files = [saved(picture.rotate(90, expand=True), format, exif=exif) for format in ("JPEG", "PNG", "WEBP")]
    files += [saved(picture, "GIF", save_all=True, append_images=[scene(3)]), saved(deep, "PNG")]
    files += [saved(picture.convert("RGBA"), "PNG"), saved(picture.convert("CMYK"), "JPEG")]
    assert all(likeness(as_jpeg(picture), file) > 0.9 for file in files)


def test_blanks_tiles_and_icons_have_no_hash():
    pictures = [Image.new("RGB", (300, 300), "white"), tile(), scene(1).resize((32, 32)), Image.new("RGB", (1, 1))]
    assert not any(hash_picture(as_jpeg(picture)) for picture in pictures)


@pytest.mark.parametrize("side", [9000, 12_000, 60_000])
def test_a_decompression_bomb_is_refused_before_it_is_decoded(side, monkeypatch):
    small = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    monkeypatch.setattr(ImageFile.ImageFile, "load", None)
    with pytest.raises(UnreadField, match="64 megapixels"):
        hash_picture(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:])


def test_a_huge_cut_or_foreign_file_is_refused():
    whole = as_jpeg(scene(1))
    for data, why in [(whole + bytes(MAX_BYTES), "32 MB"), (whole[:3000], "whole"), (saved(scene(1), "TIFF"), "JPEG")]:
        with pytest.raises(UnreadField, match=why):
            hash_picture(data)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_whole_hashes_or_a_refusal(format, at, damage):
    data = saved(scene(1).resize((64, 64)), format)
    with suppress(UnreadField):
        assert len(hash_picture(data[:at] + damage + data[at + len(damage) :])) % LAYOUTS["views"].size == 0


@pytest.mark.parametrize("kind", LAYOUTS)
def test_keying_hides_hashes_and_keeps_their_distances(kind):
    plain = Random(0).randbytes(2 * LAYOUTS[kind].size)
    forms = [plain, keyed(KEY, kind, plain), keyed(Key("j" * 32), kind, plain)]
    assert len(set(forms)) == 3
    assert len({np.bitwise_count(np.bitwise_xor(*as_rows(kind, form))).sum() for form in forms}) == 1
