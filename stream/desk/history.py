"""The decisions that stand, in words."""

from collections.abc import Iterable
from typing import NamedTuple

from adwatch.stream.desk.tokens import token_label
from adwatch.stream.desk.verdicts import VERDICTS, Verdict
from adwatch.stream.linking.store import IN_LIST, Store, listed

PAGE_DECISIONS = 50


class Decision(NamedTuple):
    """`ad` leads to the cluster that it is about. A verdict is `replaced` once a later one stands."""

    number: int
    analyst: str
    made_at: float
    note: str
    words: str
    ad: int | None = None
    verdict: Verdict | None = None
    replaced: bool = False


def latest_decisions(store: Store, page: int) -> list[Decision]:
    """One page of decisions, the newest first, and the first of the next page if there is one."""
    return _described(store, "ORDER BY number DESC LIMIT ? OFFSET ?", PAGE_DECISIONS + 1, (page - 1) * PAGE_DECISIONS)


def decisions_on(store: Store, cluster: int, names: Iterable[str]) -> list[Decision]:
    """Those on a cluster, and those that deny one of its `names`."""
    condition = f"""WHERE number IN (
        SELECT decision FROM verdicts WHERE cluster = ?1
        UNION SELECT decision FROM corrected_ads CROSS JOIN ads ON ads.number = ad WHERE +cluster = ?1
        UNION SELECT decision FROM name_rules WHERE ad IS NULL AND name {IN_LIST}
    ) ORDER BY number DESC LIMIT ?"""
    return _described(store, condition, cluster, listed(names), PAGE_DECISIONS)


def _described(store: Store, condition: str, *parameters: object) -> list[Decision]:
    rows = store.db.execute(f"SELECT * FROM decisions {condition}", parameters).fetchall()
    return [
        _describe(store, Decision(number, analyst, made_at, note, ""), kind, token)
        for number, kind, analyst, made_at, note, token in rows
    ]


def _describe(store: Store, decision: Decision, kind: str, token: str | None) -> Decision:
    def row(query: str) -> tuple:
        return store.db.execute(query, (decision.number,)).fetchone()

    def ids(*ads: int) -> list[str]:
        return [store.value("SELECT id FROM ads WHERE number = ?", ad) for ad in ads]

    if kind == "verdict":
        ad, verdict, successor = row("SELECT ad, verdict, replaced_by FROM verdicts WHERE decision = ?")
        return decision._replace(words=VERDICTS[verdict], ad=ad, verdict=verdict, replaced=successor is not None)
    if kind == "restore":
        return decision._replace(words=f"Restored the contact {token_label(token or '')}")
    if kind in ("same_person", "no_name"):
        name, same_as, ad = row("SELECT name, same_as, ad FROM name_rules WHERE decision = ?")
        words = f"{name.title()} is {same_as.title()}" if same_as else f"“{name}” is no name"
        return decision._replace(words=words, ad=ad)
    if kind == "merge":
        ad, other = row("SELECT ad, other FROM links WHERE kind = 'analyst' AND token = CAST(? AS TEXT)")
        return decision._replace(words="Merged the clusters of {} and {}".format(*ids(other, ad)), ad=ad)
    ad, other = row("SELECT ad, other FROM separations WHERE decision = ?")
    words = "Removed the ad {}" if kind == "remove" else "Cut the link between {} and {}"
    return decision._replace(words=words.format(*ids(ad, other)), ad=other)
