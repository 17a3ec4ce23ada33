"""Measures masking: accuracy on labelled cases, CPU time on a feed, and growth on the worst inputs.

python -m benchmarks.masking cases CASES.jsonl
python -m benchmarks.masking speed ADS.jsonl...
python -m benchmarks.masking worst
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from adwatch.models.masking.key import Key
from adwatch.models.masking.masker import Masker
from adwatch.models.masking.spans import CONTACT_KINDS
from adwatch.schemas.ad import MAX_CHARACTERS, Ad

WORST_UNITS = [
    *("7", "7 ", "12 ", "617 ", "1-", "+1", "+44 20 ", "1.", "1/", "O", "l 1 ", "4️⃣", "five ", "one", "double "),
    *(" ", "\n", "🌹", "\u200b", "a", "a ", "a.", "a-", "a@", "@a ", "a at ", "a dot ", "a.com ", "a.com.", "a.com/"),
    *("<", "<a ", "<a b=", "&amp;", "&", "snap ", "ig: ", "(23)", "I'm 24 ", "24yo ", "May 1 ", "id ", "617-555-0143 "),
    *("(", "[", "()", "(1)", "1|", "1<3", "a b ", "$abcd ", "snap a_1 ", "Mia 23 ", "I'm 17 ", "not 18 yet ", "a . "),
    *("gmail ", "a_b ", "add me abc1 ", "1a", "1 at a.com ", "a.com /a", "snap: abc1 or ", "1 ft "),
    *(
        "tengo 17 ",
        "17 ans ",
        "17, ",
        "Mia, 17, ",
        "niña de 12 años ",
        "soy menor ",
        "quatre vingt ",
        "58555123/",
        "\\n",
    ),
    *(
        "a punto ",
        "a arroba ",
        "a point ",
        "微信",
        "http://例.",
        "a@例",
        "702-555-0143/44",
        "%20",
        "[PHONE] ",
        "612 ",
        "mayo 1 ",
    ),
    *(
        "702 a ",
        "http://a.com/(",
        "a (dot) ",
        "www ",
        "g mail ",
        "_",
        "a_at_",
        "snap: : ",
        "1/1 ",
        "800-555-",
        "é",
        "七",
    ),
]
BATCH_ADS = 512
REWORDED = "other wordings of reported faults, wholly right"
CLUES = " ig @a.com ad 6175550143 May 1 24yo"
# The first only warms up.
LENGTHS = (100, MAX_CHARACTERS // 10, MAX_CHARACTERS)


def read_records(paths: list[Path]) -> list[dict]:
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def plain_spelling(kind: str, canonical: str) -> str:
    if kind != "handle":
        return f"https://{canonical}" if kind == "url" else canonical
    platform, _, name = canonical.partition(":")
    return f"@{name}" if platform == "unknown" else f"{platform} ID: @{name}"


def ad_of(case: dict) -> Ad:
    return Ad(text=case["text"], country=case.get("country"))


def check_case(masker: Masker, case: dict) -> list[tuple[str, bool]]:
    """A case has `text`, `identifiers` (`type`, `surface`, `canonical`) that must go, and `keep` strings.

    It may have a `country`, and say whether it states an age `under_18`.
    """
    masked = masker.mask(ad_of(case))
    tokens = {identifier.token for identifier in masked.identifiers}
    checks = [("keep strings intact", kept in masked.text) for kept in case["keep"]]
    for wanted in case["identifiers"]:
        gone = wanted["surface"] not in masked.text and f"[{wanted['type'].upper()}]" in masked.text
        if wanted["type"] in CONTACT_KINDS:
            plain = masker.mask(Ad(text=plain_spelling(wanted["type"], wanted["canonical"]))).identifiers
            checks.append(("contacts gone", wanted["surface"] not in masked.text))
            checks.append(("contacts with the right token", gone and len(plain) == 1 and plain[0].token in tokens))
        else:
            checks.append(("ages, dates and post ids masked", gone))
    if "under_18" in case:
        checks.append((f"phrases with under_18 {case['under_18']} read so", masked.under_18 == case["under_18"]))
    elif not case["identifiers"]:
        checks.append(("clean cases with no identifier", not tokens))
    return checks


def cases(masker: Masker, paths: list[Path]) -> None:
    right, total = Counter[str](), Counter[str]()
    for case in read_records(paths):
        checks = check_case(masker, case)
        groups = ["", "English: " if case.get("lang", "en") == "en" else "other languages: "]
        total.update(group + name for group in groups for name, _ in checks)
        right.update(group + name for group in groups for name, passed in checks if passed)
        if case["kind"] == "reported":
            total[REWORDED] += 1
            right[REWORDED] += all(passed for _, passed in checks)
        if not all(passed for _, passed in checks):
            print(f"missed {case['id']}: {case['text']!r} gave {masker.mask(ad_of(case)).text!r}")
    for name in sorted(total):
        print(f"{name}: {right[name]} of {total[name]} ({right[name] / total[name]:.1%})")


def speed(masker: Masker, paths: list[Path]) -> None:
    ads = [Ad(id=str(ad["id"]), title=ad.get("title", ""), text=ad["text"]) for ad in read_records(paths)]
    # A new masker has forgotten the texts, while the process keeps its patterns and vocabulary.
    passes = [("new process", masker, ads), ("warm process", Masker(masker.key), ads), ("reposts", masker, ads[-5000:])]
    for name, used, batch in passes:
        started = time.process_time()
        starts = range(0, len(batch), BATCH_ADS)
        under_18 = sum(ad.under_18 for at in starts for ad in used.mask_all(batch[at : at + BATCH_ADS]))
        each = (time.process_time() - started) / len(batch) * 1e6
        print(f"{name}: {each:.0f} µs of CPU an ad, {len(batch)} ads, {under_18} read as under 18")


def worst(masker: Masker, _: list[Path]) -> None:
    from adwatch.stream.enrich import Enricher

    enricher = Enricher(masker.key)
    print(f"ms of CPU at {MAX_CHARACTERS // 10} and {MAX_CHARACTERS} characters: masking, then all of enrich")
    for unit in WORST_UNITS:
        ads = [Ad(text=unit * ((length - len(CLUES)) // len(unit)) + CLUES) for length in LENGTHS]
        times = [[cpu_ms(run, ad) for ad in ads][1:] for run in (masker.mask, lambda ad: enricher.enrich([ad]))]
        print(f"{unit!r:18}", *(f"{ms:8.1f}" for pair in times for ms in pair))


def cpu_ms(run: Callable[[Ad], object], ad: Ad) -> float:
    started = time.process_time()
    run(ad)
    return (time.process_time() - started) * 1e3


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (cases, speed, worst)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("files", nargs="*", type=Path)
    arguments = parser.parse_args()
    measures[arguments.measure](Masker(Key.random()), arguments.files)
