"""On what adwatch 0.1.0 wrote: see released/write_store.py."""

import json
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

import adwatch
from adwatch.schemas.enriched import EnrichedAd
from adwatch.stream.clusters.reading import Clusters
from adwatch.stream.clusters.reconcile import Reconciler
from adwatch.stream.desk.decisions import Analyst
from adwatch.stream.desk.history import latest_decisions
from adwatch.stream.store.lists import Filters
from adwatch.stream.store.store import Store
from tests.stream.desk.bench import files_holding

RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


@pytest.fixture
def state(tmp_path):
    with tarfile.open(RELEASED / "state.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def monitor(state):
    with adwatch.Monitor(state) as opened:
        yield opened


def rewrite(state, statement):
    """Changes the store while it still has format 1."""
    with closing(sqlite3.connect(state / "store.sqlite")) as db, db:
        assert db.execute(statement).rowcount


def as_released(monitor):
    rows = [
        {field: cluster[field] for field in ("cluster_id", "ad_ids", "level", "names")}
        for cluster in monitor.clusters()
    ]
    return sorted(rows, key=str) == sorted(EXPECTED["clusters"], key=str)


def oldest_ads(store, status):
    clusters = map(Clusters(store).get, store.lists.alerted(Filters(status), 50, 0))
    return {store.ads.get(cluster.summary.oldest).id for cluster in clusters}


def test_clusters_keep_their_ids_ads_people_and_levels(monitor):
    assert as_released(monitor)
    for former, successor in EXPECTED["former_ids"].items():
        assert monitor.store.clusters.resolve(former) == monitor.store.clusters.resolve(successor) is not None


def test_verdicts_notes_alerts_positions_and_the_audit_log_stay(monitor):
    store = monitor.store
    assert [alert.alert_id for alert in store.outbox.unsent()] == EXPECTED["unsent"] != []
    assert store.position("ads.enriched/1") == 4711
    assert len(list(monitor.audit.events())) == EXPECTED["events"]
    decisions = latest_decisions(Clusters(store), 1)
    assert {one.note for one in decisions} == {"", "Same desk in three cities", "One agency", "A lone ad"}
    assert [(one.number, one.words) for one in decisions if one.replaced] == [(1, "Spam")]
    # A person joined the cluster of r1 after it was dismissed.
    assert oldest_ads(store, "not_of_interest") == {"demo-03", "r1"}
    assert oldest_ads(store, "open") & {"demo-01", "demo-03", "r1"} == {"r1"}
    assert monitor.lookup("demo-23")[0].verdict == "of_interest"


def test_corrections_go_on_binding_and_can_be_undone(monitor):
    store = monitor.store
    with store.transaction():
        clusters = Reconciler(store)
        clusters.reconcile(store.ads.clusters_of(range(1, 29)))
        clusters.save()
    assert as_released(monitor)
    for decision in store.decisions.latest(50, 0):
        Analyst("ana", store, monitor.audit).undo(decision.number)
    groups = {cluster.ad_ids[0]: cluster for cluster in monitor.clusters()}
    assert "demo-12" in groups["demo-01"].ad_ids and groups["demo-02"].ad_ids == ["demo-02", "demo-14"]
    assert "demo-10" in groups and (groups["demo-03"].level, groups["demo-04"].names) == ("lead", ["gus"])


def test_a_contact_that_was_left_in_a_text_is_masked_and_can_be_looked_up(state):
    assert files_holding(state, "612 555 014")
    with adwatch.Monitor(state) as monitor:
        assert files_holding(state, "612 555 014", "612555014") == []
        assert {ad for found in monitor.lookup("+34 612 555 014") for ad in found.ad_ids} == {"es-1", "es-2"}


def test_the_same_file_again_changes_nothing_and_brings_back_no_erased_ad(monitor):
    before, ads = monitor.clusters(), monitor.store.ads.count()
    for _ in range(2):
        monitor.process(adwatch.read(RELEASED / "feed.jsonl"))
        assert (monitor.clusters(), monitor.store.ads.count(), monitor.lookup("gone")) == (before, ads, [])


def test_new_ads_link_to_the_old_by_text(monitor):
    [ad] = [ad for ad in adwatch.read(RELEASED / "feed.jsonl") if ad.id == "demo-09"]
    copy = {"id": "new", "city": ad.city, "title": ad.title, "text": ad.text.rpartition("➳")[0]}
    monitor.process([{field: value.replace("Yesenia", "Camila") for field, value in copy.items()}])
    assert "demo-09" in monitor.lookup("new", "id")[0].ad_ids


def test_a_message_that_an_old_worker_queued_is_masked_anew_and_linked(monitor):
    message = (RELEASED / "queued.json").read_bytes()
    assert b"612 555 099" in message
    [alert] = monitor.link([msgspec.json.decode(message, type=EnrichedAd)])
    assert (alert.change, {"queued", "demo-01"} <= set(alert.ad_ids)) == ("person", True)
    assert files_holding(monitor.store.folder, "612 555 099") == []


@pytest.mark.parametrize(("step", "format"), [("_copy_clusters", 1), ("scrub_fully", 2)])
def test_a_migration_that_is_killed_is_done_again(state, step, format):
    code = f"""
import os, adwatch, adwatch.stream.upgrade as upgrade
upgrade.{step} = lambda *arguments, **options: os.kill(os.getpid(), 9)
adwatch.Monitor({str(state)!r})"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -9
    with Store(state) as store:
        assert store.format == format
    with adwatch.Monitor(state) as monitor:
        assert as_released(monitor) and files_holding(state, "612 555 014") == []


def test_a_backup_is_of_the_store_as_it_is(adwatch, state, tmp_path_factory):
    adwatch("backup", "--state", state, copy := tmp_path_factory.mktemp("copy"))
    with Store(copy) as store:
        assert store.format == 1


def test_a_store_that_an_old_worker_still_links_into_is_left_alone(state):
    with Store(state) as store, store.linking_lock(), pytest.raises(adwatch.AdwatchError, match="another link worker"):
        adwatch.Monitor(state)


def test_a_repost_of_an_urgent_ad_raises_no_alert_and_another_age_does(monitor):
    monitor.process([])
    for id in ("repost", "again"):
        assert monitor.process([{"id": id, "text": "I am 17 years old"}]) == []
    assert [alert.change for alert in monitor.process([{"id": "other", "text": "I am 16 years old"}])] == ["minor"]


def test_a_minors_age_that_was_missed_is_not_masked_without_a_trace(state):
    rewrite(state, "UPDATE texts SET text = 'ich bin 17 Jahre alt' WHERE text LIKE 'Piso%'")
    queued = msgspec.json.decode((RELEASED / "queued.json").read_bytes(), type=EnrichedAd)
    with adwatch.Monitor(state) as monitor:
        assert as_released(monitor)
        [alert] = monitor.link([msgspec.structs.replace(queued, text="j'ai 16 ans")])
        assert alert.level == "urgent"
        monitor.reindex()
        assert monitor.lookup("es-1")[0].level == "urgent"


@pytest.mark.parametrize(
    ("change", "record"),
    [
        ("id = '612555014'", {"id": "612555014"}),
        ("id = 'agent 612 555 014:7', source = 'agent 612 555 014'", {"id": "7", "source": "agent 612 555 014"}),
    ],
)
def test_a_contact_that_was_left_in_an_id_or_a_source_is_masked_as_a_new_ads_is(state, change, record):
    rewrite(state, f"UPDATE ads SET {change}, city = NULL WHERE id = 'es-1'")
    [new] = adwatch.enrich([record | {"text": "Piso tranquilo, 612 555 014"}], region="ES")
    with adwatch.Monitor(state, region="ES") as monitor:
        assert files_holding(state, "612 555 014", "612555014") == []
        assert {ad for found in monitor.lookup("+34 612 555 014") for ad in found.ad_ids} == {new.id, "es-2"}


def test_a_national_number_is_found_though_the_store_kept_no_country(state):
    queued = msgspec.json.decode((RELEASED / "queued.json").read_bytes(), type=EnrichedAd)
    [ad] = adwatch.enrich([{"text": "Quiet company, 0491 570 156"}], region="AU")
    with adwatch.Monitor(state) as monitor:
        monitor.link([msgspec.structs.replace(queued, text=ad.text, identifiers=ad.identifiers, city=None)])
        assert monitor.erase("0491 570 156").ad_ids == ["queued"]


def test_any_command_migrates_with_the_region_of_the_environment(state, monkeypatch):
    rewrite(state, "UPDATE ads SET city = NULL WHERE id = 'es-1'")
    monkeypatch.setenv("ADWATCH_REGION", "ES")
    subprocess.run([sys.executable, "-m", "adwatch", "clusters", "--state", state], check=True, capture_output=True)
    with adwatch.Monitor(state) as monitor:
        assert "es-1" in {ad for found in monitor.lookup("+34 612 555 014") for ad in found.ad_ids}
