import json
import os
import subprocess
import sys
from random import Random

import pytest
from PIL import ImageOps

import adwatch
from adwatch.schemas.enriched import Identifier
from adwatch.stream.files import feed_of_records
from adwatch.stream.files.pictures import Pictures
from adwatch.stream.matching import hubs, photos
from adwatch.stream.records.reader import as_record, parse_ad
from benchmarks.photo_edits import EDITS, as_jpeg
from tests.models.photos.scenes import scene, tile
from tests.stream.clusters.test_reconcile import check_references, rebuilt, shown
from tests.stream.desk.bench import MASKER, ONE, TWO, ad, files_holding

COPIES = ["halved", "mirrored", "borders", "caption", "a tenth off one side", "brightened", "sticker"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Pictures 0 to 5, and of the first two, copies such as `0 mirrored.jpg`."""
    made = tmp_path_factory.mktemp("pictures")
    for seed in range(6):
        scene(seed).save(made / f"{seed}.jpg")
        for edit in COPIES * (seed < 2):
            EDITS[edit](scene(seed), Random(1)).save(made / f"{seed} {edit}.jpg")
    tile().save(made / "tile.png")
    return made


@pytest.fixture
def showing(folder):
    def make(id, *images, names="", **fields):
        files = tuple(f"{image}.jpg" for image in images)
        hashed = Pictures(folder).hashed(adwatch.Ad(images=files), pytest.fail)
        return ad(id, names, images=files, photo_hashes=hashed.photo_hashes, **fields)

    return make


def record(id, *images, **fields):
    return {"id": id, "text": f"Ad {id}", "images": list(images), **fields}


def groups(monitor):
    return sorted(cluster["ad_ids"] for cluster in monitor.clusters())


@pytest.mark.parametrize("exact", [0, 3, 20_000])
@pytest.mark.parametrize("batch", [1, 100])
def test_copies_link_whatever_the_batch_size_restarts_and_index(bench, showing, monkeypatch, batch, exact):
    monkeypatch.setattr(photos, "EXACT_HASHES", exact)
    ads = [
        showing(f"{seed}{at}", f"{seed}{edit}")
        for at, edit in enumerate(["", " halved", " mirrored", " borders"])
        for seed in (0, 1)
    ]
    for start in range(0, len(ads) + 1, batch):
        bench.link(*[*ads, showing("x", 2)][start : start + batch])
        if start == 4:
            bench.restart()
    assert bench.groups() == ["00 01 02 03", "10 11 12 13", "x"]
    assert shown(bench.store) == rebuilt(bench.store)


def test_evidence_says_which_pictures_match_and_how_closely(bench, showing):
    ads = showing("a", 2, 0, names="Mia Eve"), showing("b", "0 caption", 3, 2, names="Zoe Ivy")
    [link] = bench.link(*ads)[-1].links
    assert (link.kind, link.strength) == ("image", 0.9)
    assert link.evidence[0] == "picture 1 of the first ad is picture 3 of the second, 100% alike"
    assert link.evidence[1].startswith("picture 2 of the first ad is picture 1 of the second")
    assert 75 < int(link.evidence[1].split()[-2].rstrip("%")) < 100


def test_copies_under_several_names_are_one_person(bench, showing):
    for day, (name, edit) in enumerate([("Mia", "halved"), ("Zoe", "mirrored"), ("Ivy", "caption")]):
        bench.link(showing(f"a{day}", f"0 {edit}", f"1 {edit}", names=name, phone=ONE, day=day))
    assert len(bench.cluster("a0").counted) == 1


@pytest.mark.parametrize(
    ("albums", "priority", "level"),
    [
        ([(0, 2), (1, 3), (4, 5)], 0.7, "notice"),
        ([(0, 2), (1, 3), (4, 5)], 0.1, None),
        ([(0, 2), (1, 3), (4, "0 mirrored")], 0.7, None),
        ([(0,), (1,), (2,), (3,)], 0.7, None),
    ],
)
def test_wholly_different_sets_of_pictures_on_one_phone_suggest_several_people(bench, showing, albums, priority, level):
    bench.link(*(showing(f"a{at}", *album, phone=ONE, priority=priority) for at, album in enumerate(albums)))
    assert bench.cluster("a0").level == level
    assert shown(bench.store) == rebuilt(bench.store)


def test_pictures_alone_make_no_lead_and_addresses_no_notice(bench):
    for at in range(40):
        addresses = tuple(f"https://cdn.example/{at}/{one}.jpg" for one in "ab")
        bench.link(ad(f"a{at}", phone=ONE, priority=0.7, image_hashes=(f"a{at}", f"b{at}")))
        bench.link(ad(f"b{at}", phone=TWO, priority=0.7, images=addresses))
    assert (bench.cluster("a0").level, bench.cluster("b0").level) == ("notice", None)


def test_a_stock_photo_that_strangers_edit_links_nobody(bench, showing, language):
    rng = Random(0)
    for at in range(16):
        text = " ".join(f"{language.sentence(rng).capitalize()}." for _ in range(5))
        bench.link(showing(f"a{at}", f"0 {COPIES[at % 7]}", phone=f"212-555-01{at:02}", text=text))
    assert len(bench.groups()) == 16 and len(bench.store.identifiers.hubs()) == 1


def test_a_feed_that_is_read_again_with_its_folder_gains_its_pictures(folder, tmp_path):
    ads = [record("a", "0.jpg"), record("b", "0 caption.jpg"), record("c", "1.jpg")]
    for images, expected in (None, []), (folder, [["a", "b"]]), (None, [["a", "b"]]), (folder, [["a", "b"]]):
        with adwatch.Monitor(tmp_path, images=images) as monitor:
            monitor.process(ads)
            assert groups(monitor) == expected and monitor.store.ads.count() == 3
            check_references(monitor.store)
            assert shown(monitor.store) == rebuilt(monitor.store)


def test_a_failed_batch_leaves_no_hash_in_the_index(bench, showing, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(bench.store, "set_position", None)
        bench.linker.link([showing("a", 0)], {"feed": 1})
    bench.link(showing("b", 1), showing("c", 0), showing("d", "0 halved"))
    assert bench.groups() == ["b", "c d"]


def test_erasure_takes_an_ads_hashes_and_keeps_the_others_linked(bench, showing):
    bench.link(showing("a", 0, 2), showing("b", "0 mirrored"), showing("c", "0 borders"))
    only_its_own = bench.store.photos.get([2])[0].hash
    bench.erase("a", "id")
    check_references(bench.store)
    assert not bench.store.photos.get([2]) and only_its_own not in subprocess.check_output(
        ["cat", bench.state / "store.sqlite"]
    )
    bench.link(showing("d", "0 halved"), showing("e", 2))
    assert bench.groups() == ["b c d", "e"]
    assert shown(bench.store) == rebuilt(bench.store)


def test_a_tips_picture_finds_and_erases_its_ads_for_good(folder, tmp_path):
    ads = [record("a", "0.jpg"), record("b", "0 caption.jpg"), record("c", "1.jpg")]
    with adwatch.Monitor(tmp_path, images=folder) as monitor:
        monitor.process(ads)
        [found] = monitor.lookup(as_jpeg(ImageOps.mirror(scene(0))))
        assert (found.matched_ad_ids, found.found_by) == (["a", "b"], ["picture"])
        assert not monitor.lookup(folder / "5.jpg")
        with pytest.raises(adwatch.AdwatchError, match="too plain"):
            monitor.lookup(folder / "tile.png")
        assert monitor.erase(folder / "0 halved.jpg").ad_ids == ["a", "b"]
        monitor.process([one | {"posted_at": "2026-03-01"} for one in ads[:2]])
        assert monitor.store.ads.count() == 1 and not monitor.lookup(folder / "0.jpg")


def test_the_commands_take_pictures(folder, tmp_path, adwatch):
    feed, state = tmp_path / "ads.csv", ["--state", tmp_path / "state"]
    feed.write_text('id,text,photos\na,Oak,"0.jpg, 2.jpg"\nb,Elm,0 mirrored.jpg|gone.jpg\nc,Ash,1.jpg\n')
    scanned = adwatch("scan", feed, "--images", folder, *state)
    assert scanned.returncode == 0 and "line 3: kept without a picture: picture 2: there is no such" in scanned.stderr
    assert json.loads(adwatch("lookup", folder / "0 borders.jpg", *state).stdout)["matched_ad_ids"] == ["a", "b"]
    assert json.loads(adwatch("erase", folder / "1 halved.jpg", "--by", "picture", *state).stdout)["ad_ids"] == ["c"]


def test_a_bad_file_is_reported_by_place_and_costs_only_itself(tmp_path, caplog):
    (images := tmp_path / "images").mkdir()
    for path in tmp_path / "outside.jpg", images / "212-555-0101.jpg":
        scene(0).save(path)
    (images / "link.jpg").symlink_to(tmp_path / "outside.jpg")
    (images / "212-555-0102.jpg").write_text("<html>")
    os.mkfifo(images / "pipe.jpg")
    bad = ["../outside.jpg", str(tmp_path / "outside.jpg"), "link.jpg", "212-555-0102.jpg", "pipe.jpg", "a\0.jpg"]
    ads = [record("a", *bad, "212-555-0101.jpg"), record("b", "212-555-0101.jpg"), record("c", *bad)]
    with adwatch.Monitor(tmp_path / "state", images=images) as monitor:
        monitor.process(ads)
        assert groups(monitor) == [["a", "b"]]
    assert all(why in caplog.text for why in ("picture 1: its path leads out", "picture 4: the file is not", "no such"))
    assert "555" not in caplog.text and not files_holding(tmp_path / "state", "555-01", ".jpg")


def test_equal_addresses_link_and_file_names_tiles_and_stand_ins_do_not(folder, caplog):
    address, stand_in = "://cdn.example/w_9,h_9/212-555-0101.jpg", "https://cdn.example/no_photo.png"
    ads = [record("a", f"http{address}"), record("b", f"https{address}")]
    ads += [record(id, stand_in, "tile.png", "gone.jpg") for id in "cd"]
    for images in None, folder:
        with adwatch.Monitor(images=images) as monitor:
            monitor.process(ads)
            assert groups(monitor) == [["a", "b"]] and monitor.lookup(f"http{address}")
    assert "--images DIR" in caplog.text and "555-0101" not in repr(adwatch.enrich(ads))


def test_an_ad_is_the_same_through_ingest_and_has_one_version_hashed_or_not(folder):
    written = record("a", "https://cdn.example/1.jpg", "0.jpg", image_hashes=["ab"])
    [hashed] = feed_of_records(Pictures(folder, "pdq")).from_records([written])
    assert parse_ad(json.loads(json.dumps(as_record(hashed)))) == hashed
    masked, plain = MASKER.mask(hashed), MASKER.mask(parse_ad(written))
    assert [photo.position for photo in masked.photos] == [2] and masked.version == plain.version
    assert masked.former_version == MASKER.mask(parse_ad(written | {"images": []})).version != masked.version


@pytest.mark.parametrize(
    "columns",
    [
        {"image_urls": "a b.jpg; https://x.example/w_1,h_2/c"},
        {"Fotos": "['a b.jpg', 'https://x.example/w_1,h_2/c']"},
        {"image1": "a b.jpg", "image2": "https://x.example/w_1,h_2/c", "photos": 2, "picture": "n/a"},
        {"images": [{"path": "a b.jpg", "url": "https://x.example/w_1,h_2/c", "width": 9}]},
        {
            "images": ["a b.jpg", "https://x.example/w_1,h_2/c", "data:image/png;base64,AA/AA"],
            "seller": {"photo": "d.jpg"},
        },
    ],
)
def test_pictures_are_read_as_scrapers_list_them(columns):
    assert sorted(parse_ad({"text": "Oak"} | columns).images) == ["a b.jpg", "https://x.example/w_1,h_2/c"]


@pytest.mark.parametrize(("kind", "size", "near"), [("phash", 8, 4), ("pdq", 32, 31)])
@pytest.mark.parametrize("exact", [0, 20_000])
def test_supplied_hashes_match_when_near_only_if_their_kind_is_given(kind, size, near, exact, monkeypatch):
    monkeypatch.setattr(photos, "EXACT_HASHES", exact)
    first, bits = Random(0).getrandbits(8 * size), 8 * size
    hashes = [first, first ^ (2**near - 1), first ^ (2 ** (near + 1) - 1) << (bits - near - 1), 1, 3]
    ads = [record(id, image_hashes=[hash.to_bytes(size).hex()]) for id, hash in zip("abcde", hashes, strict=True)]
    for given, expected in (kind, [["a", "b"]]), (None, []):
        with adwatch.Monitor(hash_kind=given) as monitor:
            monitor.process(ads)
            assert groups(monitor) == expected
            assert monitor.lookup(ads[1]["image_hashes"][0])[0].matched_ad_ids == ["b"]


def test_an_album_of_any_size_that_eight_ads_share_takes_one_audit(bench, monkeypatch):
    audits, audit = [], hubs._count_strangers
    monkeypatch.setattr(hubs, "_count_strangers", lambda *given: audits.append(1) or audit(*given))
    ads = [ad(f"a{at}") for at in range(8)]
    for one in ads:
        one.identifiers = [Identifier("image", str(number)) for number in range(500)]
    bench.link(*ads)
    assert len(audits) == len(bench.groups()) == 1


def test_ads_without_pictures_load_no_pillow():
    program = "import adwatch, sys; adwatch.Monitor().process([{'text': 'Oak'}]); sys.exit('PIL' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
