import random
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from adwatch.models.places.gazetteer import find_place
from adwatch.schemas.enriched import EnrichedAd, Identifier
from adwatch.stream.clusters.listing import list_clusters
from adwatch.stream.linker import Linker
from adwatch.stream.store.store import Store
from benchmarks.feeds import Language
from tests.stream.desk.bench import bench  # noqa: F401
from tests.stream.endpoints import webhook  # noqa: F401


@pytest.fixture(scope="session")
def language():
    return Language()


@pytest.fixture
def ad(language):
    """Makes an enriched ad. By default its text is a stranger's, in new words."""
    rng, numbers = random.Random(0), count(1)

    def make(*names, text=None, footer="", id=None, day=None, public=False, **fields):
        number = next(numbers)
        if text is None:
            text = " ".join(f"{language.sentence(rng).capitalize()}." for _ in range(rng.randrange(3, 7)))
        tokens = {
            kind: fields.pop(kind) for kind in ("phone", "email", "url", "handle", "image", "account") if kind in fields
        }
        fields["place"] = find_place(fields.get("city", ""), "US")
        return EnrichedAd(
            id=id or f"a{number}",
            version=f"{number:012}",
            title="",
            text=text + footer,
            identifiers=[Identifier(kind, token, public and kind == "url") for kind, token in tokens.items()],
            names=[name.title() for name in names],
            advertised=list(names),
            posted_at=None if day is None else datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=day),
            **{"priority": 0.2, "reasons": [], **fields},
        )

    return make


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state", create=True) as opened:
        yield opened


@pytest.fixture
def linker(store):
    return Linker(store)


@pytest.fixture
def groups(store):
    """The ad ids of each cluster."""
    return lambda: sorted(cluster["ad_ids"] for cluster in list_clusters(store))
