"""Scored links. One with no token is the link model's, between the originals of two texts.

One with a token is doubtful, where a contact was long silent, or else was brought over from a store of format 1.
"""

from collections.abc import Iterable, Mapping

from adwatch.models.links.judge import JOINING
from adwatch.stream.store.database import IN_LIST, Database, listed
from adwatch.stream.store.records import StoredLink


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _where(self, condition: str, *parameters: object) -> list[StoredLink]:
        return list(map(StoredLink._make, self._db.execute(f"SELECT * FROM links WHERE {condition}", parameters)))

    def made_by(self, ads: Iterable[int]) -> list[StoredLink]:
        """Those from these ads to earlier ones."""
        return self._where(f"ad {IN_LIST}", listed(ads))

    def made_to(self, ads: Iterable[int]) -> list[StoredLink]:
        return self._where(f"other {IN_LIST}", listed(ads))

    def touching(self, ads: Iterable[int]) -> list[StoredLink]:
        scope = listed(ads)
        return self._where(f"ad {IN_LIST} OR other {IN_LIST}", scope, scope)

    def by_text(self, texts: Iterable[int]) -> dict[tuple[int, int], StoredLink]:
        """The link model's links from these texts, by their two texts."""
        query = """
            SELECT value, earlier.text, links.* FROM json_each(?)
            CROSS JOIN links ON ad = (SELECT min(number) FROM ads WHERE text = value)
            CROSS JOIN ads earlier ON earlier.number = other WHERE token IS NULL"""
        return {(row[0], row[1]): StoredLink(*row[2:]) for row in self._db.rows(query, listed(texts))}

    def pairs_from(self, texts: Iterable[int], most_ads: int) -> list[tuple[int, int, float]]:
        """The two texts and the strength of each of the model's links from these, but in clusters of more ads."""
        query = """
            SELECT value, earlier.text, strength, later.cluster FROM json_each(?)
            CROSS JOIN ads later ON later.number = (SELECT min(number) FROM ads WHERE text = value)
            CROSS JOIN links ON ad = later.number CROSS JOIN ads earlier ON earlier.number = other
            WHERE token IS NULL"""
        rows = self._db.rows(query, listed(texts))
        query = "SELECT value FROM json_each(?) WHERE (SELECT 1 FROM ads WHERE cluster = value LIMIT 1 OFFSET ?)"
        large = set(self._db.values(query, listed({row[3] for row in rows}), most_ads))
        return [row[:3] for row in rows if row[3] not in large]

    def texts_linking_to(self, texts: Iterable[int]) -> list[int]:
        query = """
            SELECT later.text FROM json_each(?)
            CROSS JOIN links ON other = (SELECT min(number) FROM ads WHERE text = value)
            CROSS JOIN ads later ON later.number = ad WHERE token IS NULL"""
        return self._db.values(query, listed(texts))

    def doubtful(self, cluster: int) -> list[tuple[int, StoredLink]]:
        """Those that lead out of a cluster, each with the cluster at its far end, the strongest first."""
        one_way = f"""
            SELECT far.cluster, links.* FROM ads near CROSS JOIN links ON {{}} = near.number
            CROSS JOIN ads far ON far.number = {{}}
            WHERE near.cluster = ?1 AND far.cluster != ?1 AND strength < {JOINING}"""
        query = f"{one_way.format('ad', 'other')} UNION ALL {one_way.format('other', 'ad')} ORDER BY 5 DESC, 2, 3"
        return [(row[0], StoredLink(*row[1:])) for row in self._db.rows(query, cluster)]

    def put(self, links: Iterable[StoredLink]) -> None:
        query = "INSERT OR FAIL INTO links VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (ad, other, kind) DO UPDATE"
        self._db.executemany(f"{query} SET strength = ?4, token = ?5", links)

    def delete(self, links: Iterable[StoredLink]) -> None:
        self._db.executemany("DELETE FROM links WHERE ad = ? AND other = ? AND kind = ?", [link[:3] for link in links])

    def delete_all(self) -> None:
        self._db.execute("DELETE FROM links")

    def pass_on(self, heirs: Mapping[int, int | None]) -> list[StoredLink]:
        """Takes away the links of ads that are gone, and returns them. The model's pass to an ad's heir, if any."""
        self.delete(links := self.touching(heirs))
        for link in links:
            ad, other = heirs.get(link.ad, link.ad), heirs.get(link.other, link.other)
            if ad and other and link.token is None:
                self.put([link._replace(ad=ad, other=other)])
        return links
