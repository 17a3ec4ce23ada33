from types import SimpleNamespace

from adwatch.models.masking.key import Key
from adwatch.schemas.ad import Ad
from adwatch.stream.enrich import Enricher
from adwatch.stream.kafka.enrich_worker import enrich_each


def test_an_ad_that_breaks_a_model_is_rejected_alone_and_not_quoted(caplog):
    enricher = Enricher(Key.random())

    def enrich(ads):
        for ad in ads:
            if ad.id == "5":
                raise ValueError(ad.text)
        return enricher.enrich(ads)

    rejected = {}
    ads = {n: Ad(id=str(n), text="Call 415-555-0187") for n in range(9)}
    enriched = enrich_each(SimpleNamespace(enrich=enrich), ads, rejected)
    assert [ad.id for ad in enriched.values()] == list("01234678")
    assert {index: rejection.cause for index, rejection in rejected.items()} == {5: "failed"}
    assert "ValueError" in caplog.text
    assert "555-0187" not in caplog.text + str(rejected[5])
