"""Links strangers who all fill in one site's form, with ten groups among them, from an empty store.

    python -m benchmarks.forms FEED.jsonl... [--strangers N]

The feeds give the words that each poster adds, and the first gives the groups: ten that have a contact or a template
in common. The form is in no training data.
"""

import json
import random
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from typing import Any

import typer

import adwatch
from adwatch.models.masking.key import Key
from adwatch.stream.output import print_rows

GROUPS = 10
FORM = {
    "Based in": ["the centre", "the north side", "the south side", "near the station", "near the airport"],
    "Build": ["Slim", "Athletic", "Average", "Curvy"],
    "Stands": [f"{height} cm" for height in range(155, 181)],
    "Hair shade": ["Blonde", "Brown", "Black", "Red"],
    "Eye shade": ["Blue", "Brown", "Green", "Hazel"],
    "Can converse in": ["English", "English", "English and Spanish", "English and French"],
    "Smoker": ["No", "No", "Socially"],
    "Meets": ["At my place", "At yours", "At my place or yours"],
    "First hour": [f"${price}" for price in range(120, 400, 20)],
    "Notice required": ["One hour", "Two hours", "One day"],
}
FOOTER = "Profile checked by the directory. Mention where you saw it when you get in touch."


def in_form(words: str, person: str) -> str:
    answers = random.Random(person)
    lines = [f"{label}: {answers.choice(choices)}" for label, choices in FORM.items()]
    return "\n".join([*lines, f"In my own words: {words}", FOOTER])


def make_strangers(ads: list[dict[str, Any]], many: int, rng: random.Random) -> list[dict[str, Any]]:
    """Each has a name and a phone of their own, and a clause each from three independents' ads."""
    names = sorted({name["canonical"].title() for ad in ads for name in ad["names"]})
    unnamed = (
        ad for ad in ads if ad["kind"] == "independent" and not any(m["field"] == "text" for m in ad["mentions"])
    )
    clauses = [part for ad in unnamed for part in ad["text"].split(". ") if part.replace(" ", "").isalpha()]
    phones, made = (f"{area}-555-01{line:02}" for area in count(230) for line in range(100)), []
    for number in range(many):
        name, phone = rng.choice(names), next(phones)
        words = f"I'm {name}. {'. '.join(rng.sample(clauses, 3))}. {phone}"
        made.append({"text": in_form(words, str(number)), "vendor": f"stranger {number}"})
    return made


def main(files: list[Path], strangers: int = 1500, seed: int = 0) -> None:
    rng, ads = random.Random(seed), [json.loads(line) for file in files for line in file.open()]
    groups = defaultdict(list)
    for ad in map(json.loads, files[0].open()):
        if ad["kind"] in ("group-phone", "group-chain", "group-template") and not ad["trap"]:
            groups[ad["vendor"]].append(ad | {"text": in_form(f"{ad['title']}. {ad['text']}", str(ad["names"]))})
    planted = dict(list(groups.items())[:GROUPS])
    feed = make_strangers(ads, strangers, rng) + [ad for own in planted.values() for ad in own]
    rng.shuffle(feed)
    with adwatch.Monitor(key=Key.random()) as monitor:
        monitor.process({"id": str(number), "text": ad["text"]} for number, ad in enumerate(feed))
        clusters = [(one.level, Counter(feed[int(id)]["vendor"] for id in one.ad_ids)) for one in monitor.clusters()]
    leads = [(*vendors.most_common(1)[0], vendors.total()) for level, vendors in clusters if level == "lead"]
    true = [vendor for vendor, own, total in leads if vendor in planted and own >= 0.8 * total]
    found = {"groups": len(planted), "found": len(set(true)), "false_leads": len(leads) - len(true)}
    print_rows([found | {"most_posters_in_a_cluster": max(len(vendors) for _, vendors in clusters)}])


if __name__ == "__main__":
    typer.run(main)
