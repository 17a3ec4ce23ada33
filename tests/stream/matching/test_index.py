import faiss
import numpy as np
import pytest

from adwatch.schemas.errors import AdwatchError
from adwatch.stream.desk.removal import remove_ads
from adwatch.stream.linker import Linker
from adwatch.stream.matching import index, memory, window
from adwatch.stream.matching.index import TextIndex, signs_of


def noisy_copies(signs, rng, noise=0.1):
    return signs ^ np.packbits(rng.random((len(signs), index.BITS)) < noise, axis=1)


@pytest.fixture
def small_index(monkeypatch):
    sizes = {"EXACT_TEXTS": 2000, "RECENT_TEXTS": 400, "LISTS": 32, "TEXTS_READ": 1000, "TRAINING_TEXTS": 1280}
    for name, size in sizes.items():
        monkeypatch.setattr(index, name, size)


def test_signs_keep_the_angle_between_vectors():
    rng = np.random.default_rng(0)
    one, other = rng.integers(-40, 40, (2, 200, 300))
    distances = np.bitwise_count(signs_of(one.astype(np.int8)) ^ signs_of((one + other).astype(np.int8))).sum(axis=1)
    assert distances.mean() == pytest.approx(index.BITS / 4, rel=0.05)


def test_a_new_text_finds_only_earlier_ones():
    signs = np.random.default_rng(0).integers(0, 256, (2, index.BITS // 8), np.uint8)[[0, 1, 0]]
    assert TextIndex().search(signs, np.array([1, 2, 3]))[:, :2].tolist() == [[0, 0], [1, 0], [1, 2]]


def test_a_grown_index_turns_approximate_and_still_finds(small_index):
    rng = np.random.default_rng(0)
    genres = rng.integers(0, 256, (50, index.BITS // 8), np.uint8)
    signs, texts = noisy_copies(genres[rng.integers(0, 50, 10_000)], rng, 0.3), TextIndex()
    for start in range(0, len(signs), 250):
        texts.add(np.arange(start, start + 250) + 1, signs[start : start + 250])
        texts.compact()
    assert len(texts) == len(signs) and texts.older.ntotal > 9000
    wanted = np.arange(1, len(signs), 25)
    queries = noisy_copies(signs[wanted - 1], rng)
    assert (texts.search(queries)[:, 0] == wanted).mean() > 0.95


def test_a_restart_reads_the_approximate_index_and_builds_nothing(small_index, monkeypatch, store, groups, ad):
    first = ad()
    Linker(store).link([first, *(ad() for _ in range(2200))])
    monkeypatch.delattr(index, "_trained")
    linker = Linker(store)
    assert linker.indexed_texts == 2201
    linker.link([ad(text=f"{first.text} Back today.")])
    assert ["a1", "a2202"] in groups()
    with store.transaction():
        remove_ads(store, store.ads.by_number([1]))
    assert Linker(store).indexed_texts == 2201
    assert len(list(store.folder.glob("*.faiss"))) == 1


def test_the_oldest_text_still_links_once_memory_has_let_it_go(small_index, monkeypatch, store, groups, ad):
    monkeypatch.setattr(window, "WINDOW_TEXTS", 512)
    monkeypatch.setattr(memory, "HELD_TEXTS", 2000)
    first, linker = ad(), Linker(store)
    linker.link([first, *(ad() for _ in range(2559))])
    linker.link([ad(id="running", text=f"{first.text} Back today.")])
    for path in store.folder.glob("*.faiss"):
        path.unlink()
    Linker(store).link([ad(id="restarted", text=f"Back again. {first.text}")])
    assert ["a1", "running", "restarted"] in groups()


def test_settled_lists_are_not_drawn_again(small_index, monkeypatch):
    monkeypatch.setattr(index, "SETTLED_TEXTS", 5000)
    signs, texts, drawn = (
        np.random.default_rng(0).integers(0, 256, (500, index.BITS // 8), np.uint8),
        TextIndex(),
        set(),
    )
    for start in range(0, 50_000, len(signs)):
        texts.add(np.arange(len(signs)) + start + 1, signs)
        texts.compact()
        drawn.add(texts.trained_on)
    assert sorted(drawn) == [0, 2300, 9800]


def test_a_text_is_found_again_after_it_has_moved_to_the_approximate_part(small_index):
    signs, texts = np.random.default_rng(0).integers(0, 256, (3000, index.BITS // 8), np.uint8), TextIndex()
    texts.add(np.arange(1, 2501), signs[:2500])
    texts.compact()
    assert texts.search(signs[2400:2401])[0, 0] == 2401
    texts.add(np.arange(2501, 3001), signs[2500:])
    assert texts.compact() and texts.first_recent > 2401
    assert texts.search(signs[2400:2401])[0, 0] == 2401


def test_a_full_disk_is_named_and_leaves_no_part_of_the_file(small_index, monkeypatch, store, ad):
    write = faiss.write_index_binary
    monkeypatch.setattr(faiss, "write_index_binary", lambda older, path: write(older, "/dev/full"))
    with pytest.raises(AdwatchError, match="disk full"):
        Linker(store).link([ad() for _ in range(2100)])
    assert not list(store.folder.glob("*.faiss"))
