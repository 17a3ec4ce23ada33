import numpy as np
import pytest

from adwatch.stream.linking import index, memory
from adwatch.stream.linking.index import TextIndex, signs_of
from adwatch.stream.linking.linker import Linker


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
    assert TextIndex().search(signs, 2, np.array([1, 2, 3])).tolist() == [[0, 0], [1, 0], [1, 2]]


def test_a_grown_index_turns_approximate_and_still_finds_and_removes(small_index):
    rng = np.random.default_rng(0)
    genres = rng.integers(0, 256, (50, index.BITS // 8), np.uint8)
    signs, texts = noisy_copies(genres[rng.integers(0, 50, 10_000)], rng, 0.3), TextIndex()
    for start in range(0, len(signs), 250):
        texts.add(np.arange(start, start + 250) + 1, signs[start : start + 250])
        texts.compact()
    assert len(texts) == len(signs) and texts._older.ntotal > 9000
    wanted = np.arange(1, len(signs), 25)
    queries = noisy_copies(signs[wanted - 1], rng)
    assert (texts.search(queries, 1)[:, 0] == wanted).mean() > 0.95
    texts.remove(wanted)
    assert len(texts) == len(signs) - len(wanted)
    assert not np.isin(texts.search(queries, 5), wanted).any()


def test_checkpoints_follow_each_other():
    checkpoint = 0
    for texts in range(2000):
        assert (memory.last_checkpoint(texts), memory.next_checkpoint(texts)) == (
            checkpoint,
            memory.next_checkpoint(checkpoint),
        )
        if texts + 1 == memory.next_checkpoint(texts):
            checkpoint = texts + 1


def test_the_oldest_texts_leave_a_full_memory_and_still_link_by_contact(monkeypatch, store, groups, ad):
    monkeypatch.setattr(memory, "CAPACITY", 1024)
    monkeypatch.setattr(memory, "EVICTED_TEXTS", 256)
    with Linker(store) as linker:
        linker.link([ad(phone="p"), *(ad() for _ in range(1400)), ad(phone="p")])
        assert linker.gauges()["index_size"] < 1024
        held = linker.gauges()["index_size"]
    with Linker(store) as linker:
        assert linker.gauges()["index_size"] == held
    assert ["a1", "a1402"] in groups()


def test_a_restart_reads_the_approximate_index_and_builds_nothing(small_index, monkeypatch, store, groups, ad):
    monkeypatch.setattr(memory, "WINDOW_TEXTS", 512)
    first = ad()
    with Linker(store) as linker:
        linker.link([first, *(ad() for _ in range(2600))])
    monkeypatch.delattr(index, "_nearest")
    with Linker(store) as linker:
        assert linker.gauges()["index_size"] == 2601
        assert len(linker._texts.memory.words) < 1000
        linker.link([ad(text=f"{first.text} Back today.")])
    assert ["a1", "a2602"] in groups()
    store.db.execute("DELETE FROM sketches WHERE text = 1")
    assert store.value("SELECT min(text) FROM postings") == 2


def test_an_old_text_that_was_let_go_is_fetched_when_a_search_finds_it(small_index, monkeypatch, linker, groups, ad):
    monkeypatch.setattr(memory, "WINDOW_TEXTS", 512)
    monkeypatch.setattr(memory, "HELD_TEXTS", 1000)
    first = ad()
    linker.link([first, *(ad() for _ in range(2559))])
    assert len(linker._texts.memory.words) < 1000
    linker.link([ad(text=f"{first.text} Back today.")])
    assert ["a1", "a2561"] in groups()
