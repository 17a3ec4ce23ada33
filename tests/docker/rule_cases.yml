rule_files: [../../docker/prometheus/rules.yml]
evaluation_interval: 1m

tests:
  - name: a restart is no outage, and a crash loop is
    interval: 1m
    input_series:
      - {series: 'up{job="adwatch-enrich"}', values: 1x40}
      - {series: 'up{job="adwatch-link"}', values: 1x9 0 1x9 0 0 0 1 0 0 0 1 0 0 0 1}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchWorkerDown", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchWorkerDown", alertstate="firing"})
        eval_time: 31m
        exp_samples: [{labels: '{alertname="AdwatchWorkerDown"}', value: 1}]

  - name: a job with no target is down
    interval: 1m
    input_series:
      - {series: 'up{job="adwatch-link"}', values: 1x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchWorkerDown", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="AdwatchWorkerDown"}', value: 1}]

  - name: a stall is seen across the exit that ends it
    interval: 1m
    input_series:
      - {series: 'adwatch_stalled_seconds{job="adwatch-link"}', values: 0 20 0 60 120 180 240 0 0}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchStalled", alertstate="firing"})
        eval_time: 3m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchStalled", alertstate="firing"})
        eval_time: 8m
        exp_samples: [{labels: '{alertname="AdwatchStalled"}', value: 1}]

  - name: lag that grows, and not a backlog that shrinks
    interval: 1m
    input_series:
      - {series: 'adwatch_consumer_lag{job="adwatch-enrich"}', values: 90000-1000x40}
      - {series: 'adwatch_consumer_lag{job="adwatch-link"}', values: 0+200x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchLagGrowing", alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchLagGrowing", alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{alertname="AdwatchLagGrowing"}', value: 1}]

  - name: dead letters rise above a trickle
    interval: 1m
    input_series:
      - {series: 'adwatch_ads_in_total{job="adwatch-enrich"}', values: 0+1000x40}
      - {series: 'adwatch_ads_rejected_total{job="adwatch-enrich", cause="bad_json"}', values: 0+2x20 140+100x19}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchDeadLettersRising", alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchDeadLettersRising", alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{alertname="AdwatchDeadLettersRising"}', value: 1}]

  - name: ads were missed before the first scrape
    interval: 1m
    input_series:
      - {series: 'adwatch_ads_missed_total{job="adwatch-enrich"}', values: 0x5}
      - {series: 'adwatch_ads_missed_total{job="adwatch-link"}', values: _ _ 70 70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchAdsMissed", alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchAdsMissed", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{alertname="AdwatchAdsMissed"}', value: 1}]

  - name: a cluster takes a tenth of the store
    interval: 1m
    input_series:
      - {series: 'adwatch_stored_ads{job="adwatch-link"}', values: 20000x30}
      - {series: 'adwatch_largest_cluster{job="adwatch-link"}', values: 1500x10 2500x19}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchGiantCluster", alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchGiantCluster", alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="AdwatchGiantCluster"}', value: 1}]

  - name: a cluster leaps in a large store
    interval: 1m
    input_series:
      - {series: 'adwatch_stored_ads{job="adwatch-link"}', values: 1000000x100}
      - {series: 'adwatch_largest_cluster{job="adwatch-link"}', values: 5000+5x80 20000x19}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchGiantCluster", alertstate="firing"})
        eval_time: 80m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchGiantCluster", alertstate="firing"})
        eval_time: 90m
        exp_samples: [{labels: '{alertname="AdwatchGiantCluster"}', value: 1}]

  - name: the feed falls silent
    interval: 5m
    input_series:
      - {series: 'adwatch_ads_in_total{job="adwatch-enrich"}', values: 0+100x12 1200x100}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchFeedSilent", alertstate="firing"})
        eval_time: 6h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchFeedSilent", alertstate="firing"})
        eval_time: 8h
        exp_samples: [{labels: '{alertname="AdwatchFeedSilent"}', value: 1}]

  - name: contacts stop being found
    interval: 5m
    input_series:
      - {series: 'adwatch_ads_out_total{job="adwatch-enrich"}', values: 0+500x200}
      - {series: 'adwatch_ads_with_name_total{job="adwatch-enrich"}', values: 0+400x200}
      - {series: 'adwatch_ads_with_contact_total{job="adwatch-enrich"}', values: 0+400x150 60020+20x49}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchDrift", alertstate="firing"})
        eval_time: 12h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchDrift", alertstate="firing"})
        eval_time: 15h
        exp_samples: [{labels: '{alertname="AdwatchDrift"}', value: 1}]

  - name: a steady source falls silent across a restart, beside one that sends once a day
    interval: 15m
    input_series:
      - {series: 'adwatch_ads_by_source_total{source="steady"}', values: 0+50x120 stale}
      - {series: 'adwatch_ads_by_source_total{source="daily"}', values: 0x3 500x95 1000x95}
    promql_expr_test:
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchSourceSilent", alertstate="firing"})
        eval_time: 35h
        exp_samples: []
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchSourceSilent", alertstate="firing"})
        eval_time: 37h
        exp_samples: [{labels: '{alertname="AdwatchSourceSilent", source="steady"}', value: 1}]

  - name: a source that sends once a day misses a day
    interval: 15m
    input_series:
      - {series: 'adwatch_ads_by_source_total{source="daily"}', values: 0x3 40+40x3 160x150}
    promql_expr_test:
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchSourceSilent", alertstate="firing"})
        eval_time: 24h
        exp_samples: []
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchSourceSilent", alertstate="firing"})
        eval_time: 29h
        exp_samples: [{labels: '{alertname="AdwatchSourceSilent", source="daily"}', value: 1}]

  - name: one source's texts go empty
    interval: 5m
    input_series:
      - {series: 'adwatch_ads_by_source_total{source="a"}', values: 0+50x60}
      - {series: 'adwatch_ads_by_source_total{source="b"}', values: 0+500x60}
      - {series: 'adwatch_ads_without_text_total{source="a"}', values: 0+1x24 74+50x35}
      - {series: 'adwatch_ads_without_text_total{source="b"}', values: 0+20x60}
    promql_expr_test:
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchSourceTextsEmpty", alertstate="firing"})
        eval_time: 2h
        exp_samples: []
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchSourceTextsEmpty", alertstate="firing"})
        eval_time: 3h
        exp_samples: [{labels: '{alertname="AdwatchSourceTextsEmpty", source="a"}', value: 1}]

  - name: one source's places are unknown, and a trickle says nothing
    interval: 5m
    input_series:
      - {series: 'adwatch_ads_by_source_total{source="a"}', values: 0+50x60}
      - {series: 'adwatch_ads_by_source_total{source="b"}', values: 0+1x60}
      - {series: 'adwatch_ads_unknown_place_total{source="a"}', values: 0+5x24 165+45x35}
      - {series: 'adwatch_ads_unknown_place_total{source="b"}', values: 0+1x60}
    promql_expr_test:
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchUnknownPlaces", alertstate="firing"})
        eval_time: 2h
        exp_samples: []
      - expr: count by (alertname, source) (ALERTS{alertname="AdwatchUnknownPlaces", alertstate="firing"})
        eval_time: 4h
        exp_samples: [{labels: '{alertname="AdwatchUnknownPlaces", source="a"}', value: 1}]

  - name: the feed turns to another language
    interval: 5m
    input_series:
      - {series: 'adwatch_ads_by_language_total{language="en"}', values: 0+100x60}
      - {series: 'adwatch_ads_by_language_total{language="other"}', values: 0+10x24 540+300x35}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchUnknownLanguage", alertstate="firing"})
        eval_time: 2h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchUnknownLanguage", alertstate="firing"})
        eval_time: 4h
        exp_samples: [{labels: '{alertname="AdwatchUnknownLanguage"}', value: 1}]

  - name: few leads are confirmed, once enough are reviewed
    interval: 5m
    input_series:
      - {series: 'adwatch_reviewed_leads{verdict="of_interest"}', values: 1x60}
      - {series: 'adwatch_reviewed_leads{verdict="not_of_interest"}', values: 10x24 30x35}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchFewLeadsConfirmed", alertstate="firing"})
        eval_time: 2h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchFewLeadsConfirmed", alertstate="firing"})
        eval_time: 4h
        exp_samples: [{labels: '{alertname="AdwatchFewLeadsConfirmed"}', value: 1}]

  - name: the rewrite fails once, and then for hours
    interval: 5m
    input_series:
      - {series: 'adwatch_rewrite_failed', values: 1x12 0x12 1x50}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchExpiredTextRemains", alertstate="firing"})
        eval_time: 4h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchExpiredTextRemains", alertstate="firing"})
        eval_time: 6h
        exp_samples: [{labels: '{alertname="AdwatchExpiredTextRemains"}', value: 1}]

  - name: a notice waits for a retry, and then for good
    interval: 1m
    input_series:
      - {series: 'adwatch_undelivered_notices', values: 2x10 0x9 1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="AdwatchNoticesUndelivered", alertstate="firing"})
        eval_time: 30m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertname="AdwatchNoticesUndelivered", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="AdwatchNoticesUndelivered"}', value: 1}]
