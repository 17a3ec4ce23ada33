from adwatch.stream.store import scrub
from tests.stream.desk.bench import ad, files_holding, leave_scrap


def test_scraps_go_with_the_next_rewrite_and_a_slow_one_is_followed_by_a_rest(bench, monkeypatch):
    def expire_with_a_scrap(word):
        bench.link(ad(word))
        leave_scrap(bench.store, word)
        assert bench.expire(0) == 1
        assert files_holding(bench.state, word)
        scrub.rewrite_if_due(bench.store)
        return files_holding(bench.state, word)

    assert expire_with_a_scrap("marzipan") == []
    monkeypatch.setattr(scrub, "QUICK_SECONDS", 0)
    monkeypatch.setattr(scrub, "REST_FACTOR", 10**9)
    assert expire_with_a_scrap("nougat") == []
    assert expire_with_a_scrap("praline") == ["store.sqlite"]

    tomorrow = scrub.time.time() + 86_401
    monkeypatch.setattr(scrub.time, "time", lambda: tomorrow)
    bench.restart()
    scrub.rewrite_if_due(bench.store)
    assert files_holding(bench.state, "praline") == []
