import json

from tests.stream.desk.bench import ONE, ad, files_holding, trio


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_lookup_finds_a_number_and_keeps_only_its_token(bench, adwatch):
    ads = [*trio(), ad("lone", "Mia")]
    bench.link(*ads)
    [found] = rows(adwatch("lookup", "-", "--state", bench.state, stdin="2 1 2 . 555 . 0101\n"))
    assert (found["cluster_id"], found["ad_ids"]) == (bench.cluster("a1").id, ["a1", "a2", "a3"])
    by_name = rows(adwatch("lookup", "mia", "--state", bench.state))
    assert [(row["level"], row["matched_ad_ids"]) for row in by_name] == [("lead", ["a1"]), (None, ["lone"])]
    missing = adwatch("lookup", "212 555 0177", "--state", bench.state)
    assert (missing.stdout, missing.stderr) == ("", "adwatch: no ad matches\n")

    events = rows(adwatch("audit", "--state", bench.state))
    assert [(event["what"], event["ads"]) for event in events] == [("contact", 3), ("name", 2), (None, 0)]
    assert events[0]["tokens"] == [ads[0].identifiers[0].token]
    assert "mia" not in json.dumps(events)
    assert files_holding(bench.state, "555 0177", "5550177", "555 . 0101", "5550101") == []


def test_erase_removes_the_ads_unless_it_is_a_dry_run(bench, adwatch):
    bench.link(*trio(text="marzipan"), ad("lone"))
    assert rows(adwatch("erase", ONE, "--dry-run", "--state", bench.state))[0]["ad_ids"] == ["a1", "a2", "a3"]
    assert len(bench.groups()) == 2
    assert rows(adwatch("erase", ONE, "--state", bench.state))[0]["erased"] == 3
    assert (bench.groups(), files_holding(bench.state, "marzipan")) == (["lone"], [])
    assert [event.action for event in bench.audit.events()] == ["search", "erase"]


def test_expire_needs_to_be_told_how_long_to_keep(bench, adwatch):
    bench.link(ad("old"), ad("young"))
    bench.age(400, "old")
    adwatch("expire", "--state", bench.state, status=2)
    assert rows(adwatch("expire", "--state", bench.state, "--keep-days", 365)) == [{"expired": 1}]


def test_a_wrong_key_or_folder_is_an_error_and_not_an_empty_result(bench, adwatch, tmp_path):
    other = {"ADWATCH_KEY": "k" * 32}
    assert "another key" in adwatch("erase", ONE, "--state", bench.state, env=other, status=1).stderr
    assert "holds no store" in adwatch("review", "--state", tmp_path / "nowhere", status=1).stderr


def test_review_refuses_a_short_token(bench, adwatch):
    done = adwatch("review", "--state", bench.state, env={"ADWATCH_REVIEW_TOKEN": "short"}, status=1)
    assert "16 characters" in done.stderr


def test_lookup_takes_a_number_in_pieces_and_searches_words_beside_it(bench, adwatch):
    bench.link(*trio(), ad("lone", text="quince jam"))
    for pieces in (("212", "555", "0101"), ("212", "555", "-0101")):
        assert rows(adwatch("lookup", *pieces, "--state", bench.state))[0]["matched_ad_ids"] == ["a1", "a2", "a3"]
    [found] = rows(adwatch("lookup", "quince 212-555-0199", "--state", bench.state))
    assert (found["matched_ad_ids"], found["found_by"]) == (["lone"], ["words"])
    assert "0101" not in adwatch("lookup", "--phone=2125550101", "--state", bench.state, status=2).stderr
