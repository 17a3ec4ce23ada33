groups:
  - name: adwatch
    rules:
      - alert: AdwatchWorkerDown
        # By share of time, since a worker that fails soon after each start is up now and then.
        expr: |
          max by (job) (avg_over_time(up{job=~"adwatch-(enrich|link)"}[5m])) < 0.5
          or absent(up{job="adwatch-enrich"}) or absent(up{job="adwatch-link"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.job }} worker stays up. The last line of its log gives the cause."

      - alert: AdwatchStalled
        # A stalled worker exits, and the gauge starts again from 0.
        expr: max by (job) (max_over_time(adwatch_stalled_seconds[10m])) > 120
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has had work waiting, or no broker, and made no progress for two minutes."

      - alert: AdwatchLagGrowing
        expr: |
          sum by (job) (adwatch_consumer_lag) > 1000
          and deriv(sum by (job) (adwatch_consumer_lag)[10m:1m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Ads arrive faster than {{ $labels.job }} handles them."

      - alert: AdwatchDeadLettersRising
        expr: |
          sum by (job) (increase(adwatch_ads_rejected_total[15m])) > 10
          and sum by (job) (rate(adwatch_ads_rejected_total[15m])) > 0.01 * sum by (job) (rate(adwatch_ads_in_total[15m]))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} rejects over 1% of its messages. The dead-letter topic says which, and why."

      - alert: AdwatchAdsMissed
        # Not its increase: the count is made at a worker's start, before the first scrape.
        expr: sum by (job) (adwatch_ads_missed_total) > 0
        labels: {severity: critical}
        annotations:
          summary: "Kafka deleted messages before {{ $labels.job }} read them. Ingest those ads again, and restart it."

      - alert: AdwatchGiantCluster
        expr: |
          adwatch_largest_cluster > 1000 and (
            adwatch_largest_cluster > 0.1 * adwatch_stored_ads
            or adwatch_largest_cluster / adwatch_stored_ads > 2 * (adwatch_largest_cluster offset 1h / adwatch_stored_ads offset 1h)
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "One cluster holds a tenth of all ads, or its share has doubled in an hour. It may join strangers."

      - alert: AdwatchFeedSilent
        expr: sum(increase(adwatch_ads_in_total{job="adwatch-enrich"}[6h])) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "No ad has arrived for six hours. Check the producer."

      - record: adwatch:ads_with_contact:share1h
        expr: |
          sum(rate(adwatch_ads_with_contact_total[1h]))
          / (sum(rate(adwatch_ads_out_total{job="adwatch-enrich"}[1h])) > 0.1)

      - record: adwatch:ads_with_name:share1h
        expr: |
          sum(rate(adwatch_ads_with_name_total[1h]))
          / (sum(rate(adwatch_ads_out_total{job="adwatch-enrich"}[1h])) > 0.1)

      - alert: AdwatchDrift
        expr: |
          adwatch:ads_with_contact:share1h < 0.5 * avg_over_time(adwatch:ads_with_contact:share1h[7d])
          or adwatch:ads_with_name:share1h < 0.5 * avg_over_time(adwatch:ads_with_name:share1h[7d])
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The share of ads with a contact or a name has halved. The feed's format or its disguises may have changed."

      - alert: AdwatchSourceSilent
        # Silent in hours that were busy yesterday, or for over a day. `unless` also holds once a restart has dropped
        # the source's series.
        expr: |
          sum by (source) (increase(adwatch_ads_by_source_total[6h] offset 1d)) > 100
            unless sum by (source) (increase(adwatch_ads_by_source_total[6h])) > 0
          or sum by (source) (increase(adwatch_ads_by_source_total[7d])) > 100
            unless sum by (source) (increase(adwatch_ads_by_source_total[26h])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} has stopped sending ads. Check its scraper."

      - record: adwatch:ads_by_source:increase1h
        expr: sum by (source) (increase(adwatch_ads_by_source_total[1h]))

      - record: adwatch:ads_without_text:share1h
        expr: sum by (source) (increase(adwatch_ads_without_text_total[1h])) / (adwatch:ads_by_source:increase1h > 20)

      - record: adwatch:ads_unknown_place:share1h
        expr: sum by (source) (increase(adwatch_ads_unknown_place_total[1h])) / (adwatch:ads_by_source:increase1h > 20)

      - alert: AdwatchSourceTextsEmpty
        expr: adwatch:ads_without_text:share1h > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most ads from {{ $labels.source }} have no text. The site's layout may have changed."

      - alert: AdwatchUnknownPlaces
        expr: adwatch:ads_unknown_place:share1h > 0.5
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Most ads from {{ $labels.source }} name no known town. Check their city and country, and --region."

      - record: adwatch:ads_in_other_language:share1h
        expr: |
          sum(rate(adwatch_ads_by_language_total{language="other"}[1h]))
          / (sum(rate(adwatch_ads_by_language_total[1h])) > 0.1)

      - alert: AdwatchUnknownLanguage
        expr: adwatch:ads_in_other_language:share1h > 0.5
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Most ads are in no language that adwatch reads, so names and ages may be missed."

      - alert: AdwatchFewLeadsConfirmed
        expr: |
          sum(adwatch_reviewed_leads{verdict="of_interest"}) / (sum(adwatch_reviewed_leads) >= 20) < 0.2
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Analysts confirm under a fifth of the leads that they review. False leads point at innocent people."

      - alert: AdwatchExpiredTextRemains
        # One failure may be a backup that was running.
        expr: adwatch_rewrite_failed == 1
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "The store's file can't be written afresh, so it keeps scraps of expired ads. Free some disk space."

      - alert: AdwatchNoticesUndelivered
        expr: max(adwatch_undelivered_notices) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "Analysts have not been told of some alerts. The link worker's log says which address fails."
