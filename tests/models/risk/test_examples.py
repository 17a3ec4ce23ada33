from adwatch.models.risk.examples import Collection, Example, batches


def collect(examples, limit=100):
    collection = Collection(limit)
    for example in examples:
        collection.add(example)
    return collection


def test_copies_collapse_and_the_last_label_counts():
    copies = [Example("", "a b", None, True), Example("", "a  b", 0), Example("", "a\nb", 1), Example("", "a b")]
    collection = collect([Example("", "other"), *copies])
    assert collection.examples() == [Example("", "a b", 1, True), Example("", "other")]
    assert collection.relabelled == 1


def test_the_sample_keeps_every_label_and_is_the_same_in_any_order():
    ads = [Example("", f"ad {number}", 1 if number < 30 else None) for number in range(500)]
    sample = collect(ads, 20).examples()
    assert [ad.label for ad in sample] == [1] * 30 + [None] * 20
    assert sample == collect(reversed(ads), 20).examples()


def test_batches_hold_every_ad_once_and_are_smaller_where_ads_are_long():
    ads = [Example("", "x" * 20_000)] * 60 + [Example("", "short")] * 600
    assert [(batch.first, len(batch.words)) for batch in batches(ads)] == [(0, 51), (51, 512), (563, 97)]
