"""Writes the files beside it with adwatch 0.1.0, whose store has format 1. In a checkout of commit 9993c4b:

python PATH/TO/write_store.py
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
os.environ["ADWATCH_KEY"] = "a key for tests, and for nothing else"
sys.path.insert(0, ".")

MORE = [
    # A number that 0.1.0 left in the text, and columns that it dropped.
    {
        "id": "es-1",
        "text": "Piso tranquilo junto al parque, 612 555 014",
        "city": "Madrid",
        "url": "https://a.example/1",
    },
    {"id": "es-2", "text": "Cenas y paseos entre semana. 612555014", "city": "Madrid", "country": "ES"},
    {"id": "gone", "text": "Marzipan evenings. 415-555-0177", "account": "someone", "created_at": "2026-03-01"},
    # A phone that was silent for years.
    {"id": "r1", "text": "Hi I'm Brenda, dinner dates only. 775-555-0113", "posted_at": "2021-03-01"},
    {"id": "r2", "text": "Hello, this is Keisha. Book ahead. 775-555-0113", "posted_at": "2023-08-01"},
    {"id": "r3", "text": "Hello, this is Paloma. Visiting soon. 775-555-0113", "posted_at": "2026-03-01"},
    {"id": "edited", "text": "My name is Ingrid. Lunches. 907-555-0101"},
    {"id": "edited", "text": "My name is Ingrid. Lunches and dinners. 907-555-0101"},
    {"id": "minor", "text": "I am 17 years old"},
]
LATER = [{"id": "later", "text": "Hi, I'm Sabrina. Text 775-555-0113"}]
QUEUED = [{"id": "queued", "text": "Hi, I'm Delphine. Call the desk on 614-555-0142, o 612 555 099", "city": "Madrid"}]


def main():
    import msgspec
    from schemas.parsing import parse_ad
    from stream.desk.audit import AuditLog
    from stream.linking.linker import Linker
    from stream.linking.store import Store

    from models.masking.key import Key
    from stream.desk.decisions import Analyst
    from stream.enrich import Enricher

    key, state = Key(os.environ["ADWATCH_KEY"]), Path(tempfile.mkdtemp(), "state")

    def run(*arguments):
        command = [sys.executable, "-m", "stream", *arguments, "--state", state]
        return subprocess.run(command, check=True, capture_output=True).stdout

    def enriched(records):
        return Enricher(key).enrich(list(map(parse_ad, records)))

    feed = Path("stream/demo.jsonl").read_text() + "".join(json.dumps(ad) + "\n" for ad in MORE)
    (HERE / "feed.jsonl").write_text(feed)
    run("scan", HERE / "feed.jsonl")
    run("erase", "gone")
    run("lookup", "piso", "--by", "words")
    with Store.open(state, key.fingerprint) as store, Linker(store) as linker:
        analyst, ad = Analyst("ana", store, AuditLog(state)), dict(store.db.execute("SELECT id, number FROM ads"))
        analyst.give_verdict(ad["demo-01"], "spam")
        analyst.give_verdict(ad["demo-01"], "of_interest", "Same desk in three cities")
        analyst.give_verdict(ad["demo-03"], "not_of_interest", "One agency")
        analyst.give_verdict(ad["r1"], "not_of_interest")
        analyst.give_verdict(ad["demo-23"], "of_interest", "A lone ad")
        analyst.remove_ad(ad["demo-12"])
        analyst.cut_link(ad["demo-02"], ad["demo-14"])
        analyst.merge(ad["demo-05"], "demo-10")
        analyst.same_person(ad["demo-03"], "paloma", "marisol")
        analyst.no_name(ad["demo-04"], "gus")
        linker.link(enriched(LATER), {"ads.enriched/1": 4711})
        unsent = [alert.alert_id for alert in store.unsent_alerts()]
        former_ids = dict(store.db.execute("SELECT * FROM former_ids"))
    clusters, audit = ([json.loads(line) for line in run(command).splitlines()] for command in ("clusters", "audit"))
    kept = [{field: row[field] for field in ("cluster_id", "ad_ids", "level", "names")} for row in clusters]
    expected = {"clusters": kept, "unsent": unsent, "former_ids": former_ids, "events": len(audit)}
    (HERE / "expected.json").write_text(json.dumps(expected) + "\n")
    (HERE / "queued.json").write_bytes(msgspec.json.encode(enriched(QUEUED)[0]) + b"\n")
    with tarfile.open(HERE / "state.tar.gz", "w:gz") as archive:
        for path in state.glob("*.sqlite*"):
            archive.add(path, path.name, filter=lambda entry: entry.replace(uname="", gname="", deep=False))


if __name__ == "__main__":
    main()
