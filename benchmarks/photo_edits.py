"""What vendors and sites do to a picture. Each edit draws its own sizes, sides and colours."""

import io
from collections.abc import Callable, Sequence
from random import Random

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

Edit = Callable[[Image.Image, Random], Image.Image]


def as_jpeg(picture: Image.Image, quality: int = 85) -> bytes:
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def _cut(picture: Image.Image, left: float, top: float, right: float, bottom: float) -> Image.Image:
    width, height = picture.size
    return picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def _cut_one_side(picture: Image.Image, rng: Random) -> Image.Image:
    return _cut(picture, *rng.sample([0.1, 0, 0, 0], 4))


def _cut_anywhere(picture: Image.Image, rng: Random) -> Image.Image:
    left, top = rng.uniform(0, 0.1), rng.uniform(0, 0.1)
    return _cut(picture, left, top, 0.1 - left, 0.1 - top)


def _colour(rng: Random) -> str:
    return rng.choice(["white", "black", "white", "black", "hotpink", "yellow", "gray"])


def _border(picture: Image.Image, rng: Random) -> Image.Image:
    across, down = (int(side * rng.uniform(0.03, 0.2)) for side in picture.size)
    return ImageOps.expand(picture, rng.choice([across, (across, 0), (0, down), (across, down)]), _colour(rng))


def _caption(picture: Image.Image, rng: Random) -> Image.Image:
    width, height = (picture := picture.copy()).size
    draw, middle = ImageDraw.Draw(picture), height * rng.choice([0.07, 0.5, 0.8, 0.93, 0.93])
    if rng.random() < 0.5:
        draw.rectangle((0, middle - 0.07 * height, width, middle + 0.07 * height), "black")
    font = ImageFont.load_default(width // 13)
    draw.text((width / 2, middle), "New in town 555-0142", "white", font, "mm", stroke_width=1, stroke_fill="black")
    return picture


def _banner(picture: Image.Image, rng: Random) -> Image.Image:
    width, height = picture.size
    taller = ImageOps.expand(picture, (0, 0, 0, added := int(height * rng.uniform(0.08, 0.2))), "black")
    font = ImageFont.load_default(width // 13)
    ImageDraw.Draw(taller).text((width / 2, height + added / 2), "New in town 555-0142", "white", font, "mm")
    return taller


def _sticker(picture: Image.Image, rng: Random) -> Image.Image:
    width, height = (picture := picture.copy()).size
    centre = width * rng.uniform(0.2, 0.8), height * rng.uniform(0.2, 0.8)
    ImageDraw.Draw(picture).circle(centre, min(width, height) * rng.uniform(0.08, 0.15), _colour(rng))
    return picture


def watermark(picture: Image.Image, rows: Sequence[float] = (0.5,)) -> Image.Image:
    """One site's name, from side to side."""
    layer, (width, height) = Image.new("RGBA", picture.size), picture.size
    for row in rows:
        font = ImageFont.load_default(width // 6)
        ImageDraw.Draw(layer).text((width / 2, height * row), "ADS.example", "#ffffffa0", font, "mm", stroke_width=2)
    return Image.alpha_composite(picture.convert("RGBA"), layer).convert("RGB")


def heavy_watermark(picture: Image.Image) -> Image.Image:
    return watermark(picture, (0.25, 0.5, 0.75))


def frame(picture: Image.Image) -> Image.Image:
    """One site's patterned frame and banner, which take half of the area."""
    framed = Image.new("RGB", (600, 600), "navy")
    draw = ImageDraw.Draw(framed)
    for start in range(-600, 600, 70):
        draw.line((start, 0, start + 600, 600), "gold", 22)
    draw.rectangle((0, 510, 600, 600), "white")
    draw.text((300, 555), "ADS.example", "red", ImageFont.load_default(70), "mm")
    framed.paste(picture.resize((440, 410)), (80, 70))
    return framed


EDITS: dict[str, Edit] = {
    "halved": lambda picture, rng: picture.reduce(2),
    "recompressed": lambda picture, rng: Image.open(io.BytesIO(as_jpeg(picture, rng.randrange(20, 50)))),
    "a tenth off one side": _cut_one_side,
    "a tenth off width and height": _cut_anywhere,
    "a tenth off every side": lambda picture, rng: _cut(picture, 0.1, 0.1, 0.1, 0.1),
    "mirrored": lambda picture, rng: ImageOps.mirror(picture),
    "borders": _border,
    "caption": _caption,
    "banner added below": _banner,
    "sticker": _sticker,
    "brightened": lambda picture, rng: ImageEnhance.Brightness(picture).enhance(rng.uniform(1.2, 1.5)),
    "watermarked": lambda picture, rng: watermark(picture),
    "mirrored and cropped": lambda picture, rng: ImageOps.mirror(_cut_anywhere(picture, rng)),
}
