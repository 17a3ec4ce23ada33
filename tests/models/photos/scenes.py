"""Pictures with a photograph's statistics: shapes of every size, one over another, with shading and grain."""

from functools import cache
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont


@cache
def scene(seed):
    rng, picture = Random(seed), Image.new("RGB", (400, 520), "gray")
    draw = ImageDraw.Draw(picture)
    for shape in range(160):
        x, y, radius = rng.uniform(0, 400), rng.uniform(0, 520), 300 / (1 + shape) ** 0.55
        colour = tuple(rng.randrange(20, 200) for _ in range(3))
        draw.regular_polygon((x, y, radius), rng.randrange(3, 9), rng.uniform(0, 360), colour)
    grain = np.random.default_rng(seed).normal(0, 3, (520, 400, 1)) + np.linspace(-15, 15, 400)[:, None]
    return Image.fromarray((np.asarray(picture.filter(ImageFilter.SMOOTH)) + grain).clip(0, 255).astype(np.uint8))


def tile():
    picture = Image.new("RGB", (400, 300), "lightgray")
    ImageDraw.Draw(picture).multiline_text((200, 150), "No photo\navailable", "gray", ImageFont.load_default(50), "mm")
    return picture
