"""Reads a store of format 1, whose tables are set aside under other names while the present ones are filled."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from adwatch.schemas.alert import Level
from adwatch.stream.store.ads import decode_findings
from adwatch.stream.store.records import Decision, Seen, StoredAd, StoredLink, Text
from adwatch.stream.store.store import FORMAT, SCHEMA_FILE, Store

# The style model that was shipped with format 1. A store that it embedded goes on with the one that is shipped now.
SHIPPED_STYLE = "0bf43a26d3e52dd5"
DISGUISED_PHONE_REASON = "Disguises a phone number"

_COPIED = f"""
    INSERT INTO meta SELECT * FROM old_meta WHERE name IN ('key', 'ads', 'texts') OR name LIKE 'position %'
        OR name = 'style' AND value != '{SHIPPED_STYLE}';
    INSERT INTO meta SELECT 'ads of format 1', value FROM old_meta WHERE name = 'ads';
    INSERT INTO meta VALUES ('has scraps', 1);
    INSERT INTO tombstones SELECT * FROM old_tombstones;
    INSERT INTO boilerplate SELECT * FROM old_boilerplate;
    INSERT INTO outbox SELECT * FROM old_outbox;
    INSERT INTO identifiers SELECT token, type, 0, 0, status, 0, posters FROM old_identifiers WHERE status != 'linking';
    INSERT INTO links SELECT ad, other, kind, strength, token FROM old_links WHERE NOT exact AND kind != 'analyst';
    INSERT INTO sqlite_sequence SELECT 'decisions', seq FROM sqlite_sequence WHERE name = 'old_decisions';
    CREATE INDEX old_ads_by_id ON old_ads (id);
    CREATE INDEX old_ads_by_cluster ON old_ads (cluster);
"""


class OldCluster(NamedTuple):
    number: int
    id: str
    level: Level | None
    revision: int
    former_ids: list[str]


class OldVerdict(NamedTuple):
    """One verdict as it stood on one cluster. `names` and `cities` are those that the analyst saw."""

    decision: int
    cluster: int
    holds: bool
    level: Level | None
    ads: int
    names: list[str]
    cities: list[str]


@contextmanager
def migrating(store: Store) -> Iterator["Format1"]:
    """One transaction, at whose start the store has the present tables, and at whose end it has no others."""
    db = store.db
    with db:
        db.execute("BEGIN IMMEDIATE")
        old = Format1(store)
        for kind, name in db.rows("SELECT type, name FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL"):
            db.execute(f"DROP {kind} IF EXISTS {name}")
        tables = db.values("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        for name in tables:
            db.execute(f"ALTER TABLE {name} RENAME TO old_{name}")
        # Unlike `executescript`, this commits nothing.
        statement = ""
        for line in (SCHEMA_FILE.read_text() + _COPIED).splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                db.execute(statement)
                statement = ""
        yield old
        db.execute("UPDATE identifiers SET audit_at = max(ads * 3 / 2, audit_at, 5)")
        for name in tables:
            db.execute(f"DROP TABLE old_{name}")
        db.execute(f"PRAGMA user_version = {FORMAT}")


class Format1:
    def __init__(self, store: Store) -> None:
        self._db = store.db
        self._held = set(self._db.rows("SELECT decision, cluster FROM standings WHERE holds"))

    def ads(self, after: int, most: int) -> list[tuple[StoredAd, Text]]:
        """In order of arrival. Each still has its old text's number, and is not marked as an original."""
        query = """
            SELECT ads.number, id, version, (SELECT min(number) FROM old_ads WHERE id = ads.id), current, ads.text, 0,
                cluster, posted_at, arrived_at, city, NULL, source, NULL, priority, under_18, findings,
                title, texts.text
            FROM old_ads ads CROSS JOIN old_texts texts ON texts.number = ads.text
            WHERE ads.number > ? ORDER BY ads.number LIMIT ?"""
        ads = []
        for *fields, packed, title, text in self._db.rows(query, after, most):
            findings = decode_findings(packed)
            findings.name_chances = dict.fromkeys(findings.advertised, 1.0)
            findings.disguised_phone = DISGUISED_PHONE_REASON in findings.reasons
            fields += [findings, None]
            ads.append((StoredAd(*fields), Text(title, text)))
        return ads

    def linking_texts(self) -> set[int]:
        """The texts whose reposts were linked."""
        query = """
            SELECT text FROM old_links JOIN old_ads ON number = ad
            WHERE exact AND kind = 'template' AND NOT under_18"""
        return set(self._db.values(query))

    def links_in(self, cluster: int) -> list[StoredLink]:
        query = """
            SELECT ad, other, kind, strength, iif(exact, coalesce(token, kind), token) FROM old_ads
            CROSS JOIN old_links ON ad = number WHERE cluster = ? AND kind != 'analyst' ORDER BY strength DESC"""
        return list(map(StoredLink._make, self._db.rows(query, cluster)))

    def clusters(self) -> list[OldCluster]:
        """Those that have an id or a decision, the oldest first."""
        former = defaultdict(list)
        for id, successor in self._db.rows("SELECT * FROM old_former_ids"):
            former[successor].append(id)
        query = """
            SELECT cluster, old_clusters.id, level, state FROM old_ads
            LEFT JOIN old_clusters ON old_clusters.number = cluster
            WHERE state IS NOT NULL OR old_ads.number IN (SELECT ad FROM decided)
            GROUP BY cluster ORDER BY min(old_ads.number)"""
        return [
            OldCluster(
                number, id or "", level, msgspec.msgpack.decode(state).get("revision", 0) if state else 0, former[id]
            )
            for number, id, level, state in self._db.execute(query)
        ]

    def decisions(self) -> Iterator[tuple[Decision, list[list[int]]]]:
        """Each with the ads of its sides. A verdict's `seen` has only the verdicts that it replaced."""
        replaced: dict[int, set[int]] = defaultdict(set)
        for earlier, later in self._db.rows(
            "SELECT decision, replaced_by FROM old_verdicts WHERE replaced_by ORDER BY 2"
        ):
            replaced[later] |= {earlier, *replaced[earlier]}
        for number, kind, analyst, made_at, note, token in self._db.rows("SELECT * FROM old_decisions"):
            decision = Decision(number, kind, analyst, made_at, note, token)
            rows: list[Any] = []
            if kind == "verdict":
                query = "SELECT number, verdict FROM old_verdicts JOIN old_ads USING (cluster) WHERE decision = ?"
                rows = self._db.rows(query, number)
                decision.subject, decision.seen = rows[0][1], Seen(verdicts=replaced[number])
                rows = [row[:1] for row in rows]
            elif kind in ("same_person", "no_name"):
                rules = self._db.rows("SELECT name, same_as, ad FROM old_name_rules WHERE decision = ?", number)
                decision.subject, decision.other, ad = rules[0]
                query = "SELECT number FROM old_ads WHERE cluster = (SELECT cluster FROM old_ads WHERE number = ?)"
                rows = self._db.rows(query, ad)
            elif kind == "merge":
                rows = self._db.rows(
                    "SELECT other, ad FROM old_links WHERE kind = 'analyst' AND token = ?", str(number)
                )
            elif kind != "restore":
                rows = self._db.rows("SELECT ad, other FROM old_separations WHERE decision = ?", number)
            yield decision, [list(side) for side in zip(*rows, strict=True)]

    def verdicts(self) -> list[OldVerdict]:
        return [
            OldVerdict(decision, cluster, (decision, cluster) in self._held, *msgspec.msgpack.decode(seen))
            for decision, cluster, seen in self._db.rows("SELECT decision, cluster, seen FROM old_verdicts")
        ]
