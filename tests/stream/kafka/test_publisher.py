from benchmarks.deployment import json_lines
from benchmarks.feeds import generate

FEED = list(generate(300))
FITS_ONLY_RAW = {"id": "long", "text": "Tea and a long talk. " * 900}
FITS_NOWHERE = {"id": "longer", "text": "🌹" * 15_000}


def test_batches_and_alerts_fit_each_topics_limit_and_an_ad_that_cant_is_rejected_alone(deploy):
    limits = {"raw": 32_000, "enriched": 16_000, "alerts": 1_500}
    with deploy(**{role: {"max.message.bytes": str(limit)} for role, limit in limits.items()}) as deployment:
        deployment.worker("enrich")
        deployment.worker("link")
        ingest = deployment.start("ingest", "-")
        ingest.write([*FEED[:100], FITS_NOWHERE, FITS_ONLY_RAW, *FEED[100:]])
        assert ingest.wait() == 3
        assert "ad 101 is larger than the max.message.bytes" in ingest.log
        whole = deployment.run("scan", "-", "--state", deployment.folder / "scanned", stdin=json_lines(FEED))
        deployment.drain(len(FEED) + 1)
        assert [ad["id"] for ad in deployment.values(deployment.names.enriched)] == [ad["id"] for ad in FEED]
        assert [(one["cause"], one["offset"]) for one in deployment.values(deployment.names.dead)] == [
            ("too_large", 100)
        ]
        sent = deployment.values(deployment.names.alerts)
        assert [(one["alert_id"], one["people"]) for one in sent] == [(one["alert_id"], one["people"]) for one in whole]
        assert any(len(short["ad_ids"]) < len(full["ad_ids"]) for short, full in zip(sent, whole, strict=True))
