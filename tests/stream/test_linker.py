import random
from itertools import pairwise

import pytest
from msgspec.structs import replace

from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad
from adwatch.schemas.errors import AdwatchError
from adwatch.stream.clusters.listing import list_clusters
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.enrich import Enricher
from adwatch.stream.linker import Linker
from adwatch.stream.matching import window
from adwatch.stream.monitor import Monitor
from adwatch.stream.store.store import Store
from benchmarks.feeds import generate

FOOTER = " Posted with QuickPost for mobile. The site is not a party to any arrangement between its members."


@pytest.fixture(scope="module")
def feed():
    """Reposts, edits, contacts, a hub and a footer, over several checkpoints."""
    ads = [
        Ad(
            id=f"a{number - 7 * (number % 50 == 49)}",
            title=ad["title"],
            text=ad["text"] + FOOTER * (number % 4 == 0) + " https://example.org/all-ads" * (number % 9 == 0),
            city=ad["city"],
        )
        for number, ad in enumerate(generate(900, seed=5, reposts=0.2))
    ]
    return Enricher(Key.random()).enrich(ads)


def listed(store):
    return list(list_clusters(store))


def run(folder, sessions):
    """Each session is a list of batches, linked by a linker of its own."""
    alerts = []
    for batches in sessions:
        with Store(folder, create=True) as store:
            linker = Linker(store)
            alerts += [alert for batch in batches for alert in linker.link(batch)]
            result = listed(store), store.db.rows("SELECT * FROM links"), store.identifiers.hubs()
    return *result, [replace(alert, first_seen=None, last_seen=None) for alert in alerts]


@pytest.fixture(scope="module")
def at_once(feed, tmp_path_factory):
    found, links, hubs, alerts = result = run(tmp_path_factory.mktemp("whole"), [[feed]])
    assert len(found) > 50 and hubs and alerts
    assert {link[2] for link in links} == {"template", "style"}
    return result


def cut(ads, pieces, rng):
    bounds = [0, *sorted(rng.sample(range(1, len(ads)), pieces - 1)), len(ads)]
    return [ads[start:end] for start, end in pairwise(bounds)]


@pytest.mark.parametrize(("sessions", "batches"), [(1, 400), (2, 1), (5, 6)])
def test_batch_sizes_and_restarts_change_nothing(feed, at_once, tmp_path, sessions, batches):
    rng = random.Random(sessions)
    assert run(tmp_path, [cut(part, batches, rng) for part in cut(feed, sessions, rng)]) == at_once


def test_ads_seen_before_change_nothing(feed, at_once, tmp_path):
    assert run(tmp_path, [[feed[:500]], [feed, feed[::-1]]]) == at_once


def test_a_message_from_another_style_model_is_embedded_again(feed, at_once, tmp_path):
    queued = [replace(ad, vector=b"other", style_fingerprint="other") for ad in feed]
    assert run(tmp_path, [[queued]]) == at_once


def test_a_damaged_vector_is_embedded_again(feed, at_once, tmp_path):
    assert run(tmp_path, [[[replace(feed[0], vector=b"short"), *feed[1:]]]]) == at_once


def test_a_failed_batch_leaves_no_trace(feed, at_once, tmp_path, monkeypatch):
    with Store(tmp_path, create=True) as store:
        linker = Linker(store)
        linker.link(feed[:300], {"topic": 300})
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(Reconciler, "save", lambda _: 1 / 0)
            linker.link(feed[300:], {"topic": 900})
        assert store.position("topic") == 300
        linker.link(feed[300:])
        assert listed(store) == at_once[0]


def test_a_restart_changes_nothing_once_old_texts_have_left_the_counts(feed, tmp_path, monkeypatch):
    monkeypatch.setattr(window, "WINDOW_TEXTS", 200)
    monkeypatch.setattr(window, "STEP_TEXTS", 64)
    assert run(tmp_path / "one", [[feed]]) == run(tmp_path / "three", [[feed[:500]], [feed[500:777]], [feed[777:]]])


def test_a_second_linker_is_refused(tmp_path):
    with Monitor(tmp_path) as first, Monitor(tmp_path) as second:
        first.process([{"text": "Quiet evenings"}])
        assert second.clusters() == []
        with pytest.raises(AdwatchError, match="Only one may at a time"):
            second.process([{"text": "Quiet mornings"}])


def test_an_ad_masked_with_another_key_is_refused(ad):
    with Monitor() as monitor:
        with pytest.raises(AdwatchError, match="another key"):
            monitor.link([ad(key_fingerprint="other")])
        assert monitor.store.ads.count() == 0
