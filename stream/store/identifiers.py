"""What ads share that needs no model, and which ads carry each such thing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import Carrier, Joint, Shared, Sharing, Status, StoredAd

# The smallest number of posters that can make a hub.
FIRST_AUDIT = 5


class Hub(NamedTuple):
    """`decision` is the one that restored it."""

    token: str
    type: Joint
    ads: int
    posters: int | None
    decision: int | None


class Identifiers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, shared: Shared, ad: StoredAd, status: Status = "linking") -> Sharing:
        """Counts one more carrier. `status` is for a token that is new. Returns how it was shared before."""
        db, time = self._db, ad.time
        db.execute("INSERT INTO carriers VALUES (?, ?, ?, ?)", (shared.token, time, ad.number, shared.public))
        if before := self.get(shared.token):
            query = "UPDATE identifiers SET ads = ads + 1, undated = undated OR ? WHERE token = ?"
            db.execute(query, (not time, shared.token))
            return before
        row = (shared.token, shared.type, not time, status, FIRST_AUDIT)
        db.execute("INSERT INTO identifiers VALUES (?, ?, 1, ?, ?, ?, NULL)", row)
        return Sharing(0, not time, status)

    def remove(self, carried: Sequence[tuple[Shared, StoredAd]]) -> None:
        query = "DELETE FROM carriers WHERE token = ? AND time = ? AND ad = ?"
        lost = Counter(
            one.token for one, ad in carried if self._db.execute(query, (one.token, ad.time, ad.number)).rowcount
        )
        self._db.executemany("UPDATE identifiers SET ads = ads - ?2 WHERE token = ?1", lost.items())
        self._db.execute(f"DELETE FROM identifiers WHERE token {IN_LIST} AND ads <= 0", (listed(lost),))

    def get(self, token: str) -> Sharing | None:
        row = self._db.execute("SELECT ads, undated, status FROM identifiers WHERE token = ?", (token,)).fetchone()
        return row and Sharing(*row)

    def sharing(self, tokens: Iterable[str]) -> dict[str, Sharing]:
        query = f"SELECT token, ads, undated, status FROM identifiers WHERE token {IN_LIST}"
        return {row[0]: Sharing(*row[1:]) for row in self._db.rows(query, listed(tokens))}

    def beside(self, token: str, ad: StoredAd, public_too: bool) -> list[Carrier]:
        """The carriers just before and just after an ad, by date."""
        nearest = "SELECT * FROM (SELECT ad, time FROM carriers WHERE token = ?1 AND public <= ?4 AND {} LIMIT 1)"
        before = nearest.format("(time, ad) < (?2, ?3) ORDER BY time DESC, ad DESC")
        after = nearest.format("(time, ad) > (?2, ?3) ORDER BY time, ad")
        return list(
            map(Carrier._make, self._db.execute(f"{before} UNION ALL {after}", (token, ad.time, ad.number, public_too)))
        )

    def carriers(self, tokens: Iterable[str]) -> list[int]:
        return self._db.values(f"SELECT ad FROM carriers WHERE token {IN_LIST}", listed(tokens))

    def latest_carriers(self, token: str, most: int) -> list[int]:
        query = "SELECT ad FROM carriers WHERE token = ? ORDER BY time DESC, ad DESC LIMIT ?"
        return self._db.values(query, token, most)

    def clusters_linked_by(self, tokens: Iterable[str]) -> set[int]:
        query = f"""
            SELECT DISTINCT cluster FROM identifiers CROSS JOIN carriers USING (token) CROSS JOIN ads ON number = ad
            WHERE token {IN_LIST} AND (status = 'restored' OR status = 'linking' AND NOT public)"""
        return set(self._db.values(query, listed(tokens)))

    def count_in(self, token: str, cluster: int) -> int:
        query = "SELECT count(*) FROM carriers CROSS JOIN ads ON number = ad WHERE token = ? AND cluster = ?"
        return self._db.value(query, token, cluster)

    def due_for_audit(self) -> list[tuple[Shared, int]]:
        """Each with its number of carriers. It falls due again when its carriers have grown by half."""
        due = "identifiers INDEXED BY due_for_audit {} WHERE ads >= audit_at AND status = 'linking'"
        rows = self._db.rows(f"SELECT token, type, ads FROM {due.format('')}")
        self._db.execute(f"UPDATE {due.format('SET audit_at = iif(ads < 8, ads + 1, ads * 3 / 2)')}")
        return [(Shared(token, type), ads) for token, type, ads in rows]

    def set_status(self, token: str, status: Status, posters: int | None = None) -> None:
        query = "UPDATE identifiers SET status = ?, posters = coalesce(?, posters) WHERE token = ?"
        self._db.execute(query, (status, posters, token))

    def hubs(self) -> set[str]:
        query = "SELECT token FROM identifiers WHERE status IN ('hub', 'restored') AND status = 'hub'"
        return set(self._db.values(f"{query} AND type != 'template'"))

    def describe_hubs(self, most: int, skipped: int) -> list[Hub]:
        """The most used first."""
        query = """
            SELECT token, type, ads, posters, (
                SELECT number FROM decisions WHERE kind = 'restore' AND subject = token
            ) FROM identifiers WHERE status IN ('hub', 'restored') AND type != 'template'
            ORDER BY ads DESC, token LIMIT ? OFFSET ?"""
        return list(map(Hub._make, self._db.execute(query, (most, skipped))))
