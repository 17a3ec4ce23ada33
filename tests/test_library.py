import json
from datetime import UTC, datetime, timedelta

import pandas
import pytest

import adwatch as library
from adwatch.stream.commands.pipeline import DEMO_FEED


@pytest.fixture(scope="module")
def monitor(tmp_path_factory):
    with library.Monitor(tmp_path_factory.mktemp("state")) as opened:
        opened.alerts = opened.process(library.read(DEMO_FEED))
        yield opened


def test_the_library_gives_the_alerts_of_the_command(monitor, adwatch):
    printed = [json.loads(line) for line in adwatch("scan", DEMO_FEED).stdout.splitlines()]
    assert [(one.alert_id, one.ad_ids) for one in monitor.alerts] == [
        (one["alert_id"], one["ad_ids"]) for one in printed
    ]
    assert monitor.process(library.read(DEMO_FEED)) == []


def test_results_go_into_a_data_frame(monitor):
    assert set(pandas.DataFrame(monitor.alerts).level) == {"notice", "lead"}
    assert pandas.DataFrame(monitor.clusters()).confidence.between(0, 1).all()
    assert pandas.DataFrame(monitor.lookup("614 555 0142")).found_by.tolist() == [["contact"]]
    assert pandas.DataFrame(monitor.alerts[-1].people).name.size > 1
    ads = pandas.DataFrame(library.read(DEMO_FEED))
    enriched = pandas.DataFrame(library.enrich(ads.to_dict("records")))
    assert enriched.id.tolist() == ads.id.tolist() and "[PHONE]" in enriched.text[0]


def test_clusters_can_be_asked_for_since_a_time(monitor):
    now = datetime.now(UTC)
    assert (monitor.clusters(now - timedelta(hours=1)), monitor.clusters(now)) == (monitor.clusters(), [])


def test_a_national_number_is_tried_for_each_country_in_the_store(tmp_path):
    with library.Monitor(tmp_path, region="AU") as monitor:
        monitor.process([{"id": "a", "text": "Quiet company, 0491 570 156"}])
    with library.Monitor(tmp_path) as monitor:
        assert monitor.lookup("0491 570 156")[0].ad_ids == monitor.erase("0491 570 156").ad_ids == ["a"]


def test_an_unknown_name_is_no_attribute():
    with pytest.raises(AttributeError):
        library.Nothing  # noqa: B018


@pytest.mark.parametrize(
    "call",
    [
        lambda monitor: monitor.erase("614 555 0142", by="phone"),
        lambda monitor: monitor.erase("Noor", by="name"),
        lambda monitor: monitor.lookup("614 555 0142", by="phone"),
        lambda monitor: monitor.lookup(6145550142),
        lambda monitor: monitor.expire(-30),
    ],
)
def test_a_mistaken_argument_is_refused_and_removes_nothing(monitor, call):
    before = monitor.clusters()
    with pytest.raises(library.AdwatchError):
        call(monitor)
    assert monitor.clusters() == before


def test_an_erasure_reads_as_a_mapping(monitor):
    assert dict(monitor.erase("no-such-id")) == {"ad_ids": [], "same_text": 0}
