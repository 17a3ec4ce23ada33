import csv
import io
import json
import re
import stat

import msgspec
import networkx
import openpyxl
import pytest

from adwatch.models.places.gazetteer import find_place
from adwatch.stream.desk.case import Case
from adwatch.stream.review.handover import SUFFIXES, export_case
from adwatch.stream.review.outlines import HEIGHT, WIDTH, Frame, outlines_in
from adwatch.stream.review.timeline import draw_timeline
from adwatch.stream.review.travels import draw_travels
from adwatch.stream.review.wording import is_linkable
from tests.stream.desk.bench import ONE, ad, trio

LIST = "Rules:\n- no rush\n- it's cash only"
URL = "https://board.example.com/ads/7?a=1"


def exported(bench, suffix):
    return export_case(Case(bench.store, bench.cluster("a1").number), suffix, "ana", bench.audit)


@pytest.fixture
def filled(bench):
    bench.link(*trio(), ad("007123", "Mia", ONE, LIST, url=URL, city="Quinceholm"))
    return bench


def test_one_label_names_a_contact_in_every_format_and_finds_it(filled, adwatch, tmp_path):
    labels = set()
    for suffix in SUFFIXES:
        adwatch("export", filled.cluster("a1").id, "--state", filled.state, "-o", path := tmp_path / f"case.{suffix}")
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        text = str([*openpyxl.load_workbook(path)["Ads"].values]) if suffix == "xlsx" else path.read_text()
        assert URL in text and "555" not in re.sub(r"[\d.a-f]{5,}|<svg.*?</svg>", "", text, flags=re.DOTALL)
        own = set(re.findall(r"Phone [A-Z]{5}-[A-Z]{5}", re.sub("<[^>]*>", "", text))) - {"Phone BCDGH-JLMNP"}
        assert own
        labels |= own
    [label] = labels
    assert json.loads(adwatch("lookup", *label.split(), "--state", filled.state).stdout)["ad_count"] == 4
    assert [event.what for event in filled.audit.events()] == ["report", "csv", "xlsx", "json", "graphml", "contact"]


def test_an_unknown_cluster_or_format_is_a_clear_error_and_writes_nothing(filled, adwatch, tmp_path):
    for id, name, said in (("none", "case.csv", "no cluster or ad"), ("a1", "case.pdf", "must end in")):
        assert said in adwatch("export", id, "--state", filled.state, "-o", tmp_path / name, status=1).stderr
        assert not (tmp_path / name).exists()


def test_ids_and_texts_reach_a_spreadsheet_intact(filled):
    filled.link(ad("a5", "Mia", ONE, "=1+1"))
    row = list(csv.DictReader(io.StringIO(exported(filled, "csv").decode("utf-8-sig"), newline="")))[3]
    assert (row["ad_id"], row["text"]) == ("'007123", LIST)
    sheet = openpyxl.load_workbook(io.BytesIO(exported(filled, "xlsx")))["Ads"]
    cells = [(cell.value, cell.data_type) for cell in (sheet["C5"], sheet["O5"], sheet["O6"])]
    assert cells == [("007123", "s"), (LIST, "s"), ("=1+1", "s")]
    assert filled.find("'007123") == {"id": ["007123"]}


def test_the_graph_has_ads_people_contacts_and_places_whatever_the_text_holds(filled):
    filled.link(msgspec.structs.replace(ad("odd", "Mia", ONE, city=None), text="a\x0b\x00<b>&"))
    graph = networkx.read_graphml(io.BytesIO(exported(filled, "graphml")))
    kinds = [kind for _, kind in graph.nodes(data="kind")]
    assert {kind: kinds.count(kind) for kind in kinds} == {"person": 3, "ad": 5, "contact": 1, "place": 2}
    labelled = networkx.relabel_nodes(graph, dict(graph.nodes(data="label")))
    assert {"Mia", "Quinceholm"} < set(labelled["007123"])
    assert labelled.nodes["Reno"]["latitude"] == pytest.approx(39.5, abs=0.1)


@pytest.mark.parametrize(
    ("url", "linked"),
    [
        *[(url, True) for url in (URL, "HTTP://example.com")],
        *[
            (url, False)
            for url in ("javascript:a//https://", "//example.com/a", "https://example.com/[PHONE]", f" {URL}")
        ],
    ],
)
def test_only_a_whole_web_address_is_linked(url, linked):
    assert is_linkable(url) == linked


def test_the_map_has_each_persons_towns_in_order_of_date(bench):
    stays = [("Mia", "Boise, ID", 5), ("Mia", "Reno, NV", 1), ("Mia", "Reno, NV", 2), ("Zoe", "Las Vegas, NV", 3)]
    bench.link(
        *(ad(f"a{day}", name, ONE, city=city, day=day) for name, city, day in stays), ad("x", "Zoe", ONE, city=None)
    )
    case = Case(bench.store, bench.cluster("a1").number)
    travels = draw_travels(case, draw_timeline(case).rows)
    assert [[stay.town for stay in one.stays] for one in travels.travellers] == [["Reno", "Boise"], ["Las Vegas"]]
    assert ([move.words for move in travels.moves], travels.unplaced) == (["Reno to Boise"], 1)
    reno, boise, vegas = (next(dot for dot in travels.dots if dot.name[0] == letter) for letter in "RBL")
    assert 0 < boise.y < reno.y < vegas.y < HEIGHT and 0 < reno.x < boise.x < vegas.x < WIDTH


@pytest.mark.parametrize("town", ["Denver", "Madrid, Spain", "Moscow, Russia", "Brasília, Brazil", "Delhi, India"])
def test_an_inland_town_is_drawn_on_land(town):
    from matplotlib.path import Path

    rings = outlines_in(Frame.around([find_place(town, "US")]))["countries"][1:-1].split("ZM")
    shapes = [Path(list(zip(*[map(float, ring.split())] * 2, strict=True))) for ring in rings]
    assert sum(shape.contains_point((WIDTH / 2, HEIGHT / 2)) for shape in shapes) == 1
