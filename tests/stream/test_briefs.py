from adwatch.schemas.alert import Alert
from adwatch.stream.briefs import Standing


def standing(*alerts):
    """The (cluster, level, change) of each brief after these (cluster, level, change, merged_from)."""
    rest = dict.fromkeys(Alert.__struct_fields__) | {"priority": 0.5}
    latest = Standing()
    latest.update(
        Alert(**rest | dict(zip(("cluster_id", "level", "change", "merged_from"), alert, strict=True)))
        for alert in alerts
    )
    return [(alert.cluster_id, alert.level, alert.change) for alert in latest.ranked()]


def test_a_cluster_that_rose_within_the_run_is_new_under_whichever_id_lives_on():
    assert standing(("b", "notice", "new", []), ("a", "lead", "person", ["b"])) == [("a", "lead", "new")]


def test_a_cluster_that_rose_and_fell_within_the_run_is_no_news_under_whichever_id_lives_on():
    assert standing(("b", "notice", "new", []), ("a", None, "withdrawn", ["b"])) == []


def test_a_cluster_from_an_earlier_run_shows_as_merged():
    assert standing(("b", "notice", "new", []), ("a", "lead", "merged", ["b"])) == [("a", "lead", "merged")]
