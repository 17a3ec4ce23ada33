import pytest

from adwatch.stream.desk.decisions import Analyst, Overtaken, Refused
from adwatch.stream.desk.notes import mask_note
from tests.stream.desk.bench import ad, trio


@pytest.mark.parametrize(
    "note",
    [
        "see case 2026-004512",
        "report no. 26-0045123",
        "seen 3/1, 3/4, 3/9, 3/12, 3/15",
        "03-01 03-04 03-09",
        "2026-03-01, 2026-03-04 and 12.03.2026",
        "same as cluster 714970129384.",
        "compare board:7712345678 (https://board.example.com/ads/5501)",
        "Handle BCDGH-JLMNP again",
    ],
)
def test_figures_that_are_no_contacts_are_kept(bench, note):
    bench.link(ad("7712345678", text="quince", source="board", url="https://board.example.com/ads/5501"))
    bench.store.clusters.add_id("714970129384", 1)
    assert mask_note(note, bench.store, "US") == note


@pytest.mark.parametrize(
    "contact",
    ["212-555-0101", "06.12.01.05.11", "06-12-01-05-11", "+44 7700 900123", "a@example.com", "https://example.com/mia"],
)
@pytest.mark.parametrize("before", ["call", "on 3/1, 3/4 she gave", "tip:", "case 2026-004512, phone"])
def test_contacts_are_masked_beside_them(bench, before, contact):
    assert contact[-7:] not in mask_note(f"{before} {contact}", bench.store, "US")


def test_only_its_author_edits_a_note_and_only_as_it_stands(bench):
    bench.link(*trio())
    number = bench.analyst.give_verdict(1, "spam", "first")
    bench.analyst.edit_note(number, "second, 212-555-0144", "first")
    with pytest.raises(Overtaken):
        bench.analyst.edit_note(number, "third", "first")
    with pytest.raises(Refused, match="ana’s"):
        Analyst("ben", bench.store, bench.audit).edit_note(number, "third", "second, [PHONE]")
    assert [one.note for one in bench.store.decisions.get([number])] == ["second, [PHONE]"]
    assert bench.cluster("a1").standing().holds
