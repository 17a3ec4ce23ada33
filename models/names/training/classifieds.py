"""Short ads put together from each language's phrases, which show that a ware, not the wording, makes a seller.

"Hi I'm Mia, text me" offers Mia. With "dog walking" or "sofa" beside it, it offers nobody.
"""

import random

from adwatch.models.languages import tables
from adwatch.models.names.training.examples import Example, Mention
from adwatch.models.names.training.gazetteer import load_gazetteer
from adwatch.schemas.enriched import MaskedText

# The share of the ads that sell something, and of those the share that give their ware a name, as in "Olivia sofa".
SELLING, NAMED_WARE = 0.72, 0.25


def _ad(phrases: dict[str, list[str]], names: list[str], rng: random.Random) -> Example:
    selling = rng.random() < SELLING
    wares = [ware[0].upper() + ware[1:] for ware in rng.sample(phrases["wares"], rng.choice([1, 1, 2, 3]) * selling)]
    if wares and rng.random() < NAMED_WARE:
        wares[0] = " ".join(rng.sample([wares[0], rng.choice(names)], 2))
    parts = [*wares[1:], *rng.sample(phrases["lines"], rng.randint(0, 3)), rng.choice(phrases["named"])]
    rng.shuffle(parts)
    parts.insert(rng.choice([0, 0, rng.randint(0, len(parts))]), wares[0] if wares else rng.choice(phrases["lines"]))
    body = parts[0] + rng.choice(["\n", "\n", ". "]) + rng.choice([". ", ", ", "\n"]).join(parts[1:])
    text, *rest = (body + rng.choice(["", " [PHONE]", ". [PHONE]"])).split("@")
    mentions = []
    for piece in rest:
        name = rng.choice(names)
        mentions.append(Mention(len(text), len(text) + len(name), not selling))
        text += name + piece
    return Example(MaskedText(text), tuple(mentions), not selling)


def made_up_classifieds(count: int) -> list[Example]:
    """A language gets a share of the ads in step with its wares."""
    rng, languages = random.Random(0), list(tables("classifieds.toml").values())
    names = [name for name, _ in load_gazetteer().given.most_common(3000)]
    chosen = rng.choices(languages, [len(phrases["wares"]) for phrases in languages], k=count)
    return [_ad(phrases, names, rng) for phrases in chosen]
