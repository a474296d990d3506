# For `promtool test rules`.
rule_files: [../../deploy/prometheus/rules.yml]
evaluation_interval: 1m
group_eval_order: [debtwatch-counts, debtwatch-pipeline]

tests:
  - name: a series' first value counts, and so does its first after a restart
    interval: 1m
    input_series:
      - series: up{job="debtwatch-projector", instance="p"}
        values: 1x10
      - series: debtwatch_events_total{job="debtwatch-projector", instance="p", tenant="t", agent="a", type="x"}
        values: _ _ 3 3 5 5 1 1
      - series: debtwatch_refusals_total{job="debtwatch-projector", instance="p", tenant="t", agent="a", type="x"}
        values: _ _ 3 3 5 5 1 1
      - series: debtwatch_incidents_total{job="debtwatch-projector", instance="p", tenant="t", agent="a", kind="x"}
        values: _ _ 3 3 5 5 1 1
      - series: debtwatch_promises_total{job="debtwatch-projector", instance="p", tenant="t", agent="a", outcome="x"}
        values: _ _ 3 3 5 5 1 1
      - series: debtwatch_memory_verdicts_total{job="debtwatch-projector", instance="p", tenant="t", agent="a", verdict="x"}
        values: _ _ 3 3 5 5 1 1
    promql_expr_test:
      - expr: instance:debtwatch_counts_from_zero:bool
        eval_time: 2m
        exp_samples:
          - {
              labels: 'instance:debtwatch_counts_from_zero:bool{job="debtwatch-projector", instance="p"}',
              value: 1,
            }
      - expr: sum_over_time(tenant_agent_type:debtwatch_events:increase1m[10m])
        eval_time: 7m
        exp_samples:
          - { labels: '{tenant="t", agent="a", type="x"}', value: 6 }
      - expr: sum_over_time(tenant_agent_type:debtwatch_refusals:increase1m[10m])
        eval_time: 7m
        exp_samples:
          - { labels: '{tenant="t", agent="a", type="x"}', value: 6 }
      - expr: sum_over_time(tenant_agent_kind:debtwatch_incidents:increase1m[10m])
        eval_time: 7m
        exp_samples:
          - { labels: '{tenant="t", agent="a", kind="x"}', value: 6 }
      - expr: sum_over_time(tenant_agent_outcome:debtwatch_promises:increase1m[10m])
        eval_time: 7m
        exp_samples:
          - { labels: '{tenant="t", agent="a", outcome="x"}', value: 6 }
      - expr: sum_over_time(tenant_agent_verdict:debtwatch_memory_verdicts:increase1m[10m])
        eval_time: 7m
        exp_samples:
          - { labels: '{tenant="t", agent="a", verdict="x"}', value: 6 }
      - expr: sum_over_time(fleet:debtwatch_events:increase1m[10m])
        eval_time: 7m
        exp_samples:
          - { labels: "{}", value: 6 }

  - name: an old count is not taken for new after a failed scrape
    interval: 1m
    input_series:
      - series: up{job="debtwatch-projector", instance="p"}
        values: 1 1 1 0 1 1
      - series: debtwatch_process_start_time_seconds{job="debtwatch-projector", instance="p"}
        values: -9000x5
      - series: debtwatch_events_total{job="debtwatch-projector", instance="p", tenant="t", agent="a"}
        values: 900 901 901 stale 901 902
    promql_expr_test:
      - expr: sum_over_time(fleet:debtwatch_events:increase1m[10m])
        eval_time: 5m
        exp_samples:
          - { labels: "{}", value: 2 }

  - name: a gateway that is gone is an outage, until a while after it is back
    interval: 1m
    input_series:
      - series: up{job="debtwatch-gateway", instance="g"}
        values: 1 1 0x7 1x20
    alert_rule_test:
      - { eval_time: 2m, alertname: DebtwatchIngestOutage }
      - eval_time: 4m
        alertname: DebtwatchIngestOutage
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events are not reaching Debtwatch.
              runbook: docs/runbook.md#debtwatchingestoutage
      - eval_time: 13m
        alertname: DebtwatchIngestOutage
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events are not reaching Debtwatch.
              runbook: docs/runbook.md#debtwatchingestoutage
      - { eval_time: 17m, alertname: DebtwatchIngestOutage }

  - name: a gateway that can only answer 503 is an outage
    interval: 1m
    input_series:
      - series: debtwatch_http_request_duration_seconds_count{job="debtwatch-gateway", instance="g", route="/v1/events", status="503"}
        values: 0+50x20
      - series: debtwatch_events_accepted_total{job="debtwatch-gateway", instance="g"}
        values: 0+50x10 500x10
    alert_rule_test:
      - { eval_time: 9m, alertname: DebtwatchIngestOutage }
      - eval_time: 15m
        alertname: DebtwatchIngestOutage
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events are not reaching Debtwatch.
              runbook: docs/runbook.md#debtwatchingestoutage

  - name: a few 503s are no outage while spans are accepted
    interval: 1m
    input_series:
      - series: debtwatch_http_request_duration_seconds_count{job="debtwatch-gateway", instance="g", route="/v1/traces", status="503"}
        values: 0+1x20
      - series: debtwatch_events_accepted_total{job="debtwatch-gateway", instance="g"}
        values: 0x20
      - series: debtwatch_spans_accepted_total{job="debtwatch-gateway", instance="g"}
        values: 0+500x20
    alert_rule_test:
      - { eval_time: 15m, alertname: DebtwatchIngestOutage }

  - name: a busy fleet that stops dead is an outage within five minutes, and for as long as it lasts
    interval: 1m
    input_series:
      - series: up{job="debtwatch-projector", instance="p"}
        values: 1x200
      - series: debtwatch_events_total{job="debtwatch-projector", instance="p", tenant="t", agent="a"}
        values: 0+500x60 30000x89 30500+500x40
      - series: debtwatch_sessions{job="debtwatch-projector", instance="p", tenant="t", agent="a"}
        values: 50x200
    alert_rule_test:
      - { eval_time: 60m, alertname: DebtwatchIngestOutage }
      - eval_time: 64m
        alertname: DebtwatchIngestOutage
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events are not reaching Debtwatch.
              runbook: docs/runbook.md#debtwatchingestoutage
      - eval_time: 150m
        alertname: DebtwatchIngestOutage
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events are not reaching Debtwatch.
              runbook: docs/runbook.md#debtwatchingestoutage
      - { eval_time: 160m, alertname: DebtwatchIngestOutage }

  - name: a quiet fleet that stops is no outage, so its silence alerts get through
    interval: 1m
    input_series:
      - series: up{job="debtwatch-projector", instance="p"}
        values: 1x200
      - series: debtwatch_events_total{job="debtwatch-projector", instance="p", tenant="t", agent="a"}
        values: 0+20x60 1200x60
      - series: debtwatch_sessions{job="debtwatch-projector", instance="p", tenant="t", agent="a"}
        values: 50x200
    alert_rule_test:
      - { eval_time: 64m, alertname: DebtwatchIngestOutage }
      - { eval_time: 90m, alertname: DebtwatchIngestOutage }

  - name: a few busy sessions that stop are no outage either
    interval: 1m
    input_series:
      - series: up{job="debtwatch-projector", instance="p"}
        values: 1x200
      - series: debtwatch_events_total{job="debtwatch-projector", instance="p", tenant="t", agent="a"}
        values: 0+500x60 30000x60
      - series: debtwatch_sessions{job="debtwatch-projector", instance="p", tenant="t", agent="a"}
        values: 3x200
    alert_rule_test:
      - { eval_time: 64m, alertname: DebtwatchIngestOutage }
      - { eval_time: 90m, alertname: DebtwatchIngestOutage }

  - name: a service that owns no partition is silent
    interval: 1m
    input_series:
      - series: debtwatch_consumer_lag_records{service="projector"}
        values: 0x4 stale
      - series: debtwatch_consumer_lag_records{service="alerter"}
        values: 0x10
    alert_rule_test:
      - { eval_time: 6m, alertname: DebtwatchSilent }
      - eval_time: 8m
        alertname: DebtwatchSilent
        exp_alerts:
          - exp_labels: { severity: critical, service: projector }
            exp_annotations:
              summary: No projector is at work, so Debtwatch's quiet means nothing.
              runbook: docs/runbook.md#debtwatchsilent

  - name: the heartbeat needs nothing
    interval: 1m
    alert_rule_test:
      - eval_time: 1m
        alertname: DebtwatchHeartbeat
        exp_alerts:
          - exp_labels: { severity: none }
            exp_annotations:
              summary: Prometheus and Alertmanager work. This alert always fires.
              runbook: docs/runbook.md#debtwatchheartbeat

  - name: a replica is down only after longer than a restart
    interval: 1m
    input_series:
      - series: up{job="debtwatch-projector", instance="p"}
        values: 1 0 0 1 0x10
    alert_rule_test:
      - { eval_time: 7m, alertname: DebtwatchReplicaDown }
      - eval_time: 10m
        alertname: DebtwatchReplicaDown
        exp_alerts:
          - exp_labels: { severity: warning, job: debtwatch-projector, instance: p }
            exp_annotations:
              summary: p does not answer.
              runbook: docs/runbook.md#debtwatchreplicadown

  - name: one failed batch is no alert, and steady failure is
    interval: 1m
    input_series:
      - series: debtwatch_consumer_failures_total{service="projector"}
        values: 0 1x9 2+12x10
    alert_rule_test:
      - { eval_time: 7m, alertname: DebtwatchConsumerFailing }
      - eval_time: 18m
        alertname: DebtwatchConsumerFailing
        exp_alerts:
          - exp_labels: { severity: critical, service: projector }
            exp_annotations:
              summary: The projector keeps failing and starting over.
              runbook: docs/runbook.md#debtwatchconsumerfailing

  - name: lag is summed over partitions, and has to last
    interval: 1m
    input_series:
      - series: debtwatch_consumer_lag_records{service="projector", partition="0"}
        values: 30000x15
      - series: debtwatch_consumer_lag_records{service="projector", partition="1"}
        values: 30000x15
    alert_rule_test:
      - { eval_time: 9m, alertname: DebtwatchConsumerBehind }
      - eval_time: 11m
        alertname: DebtwatchConsumerBehind
        exp_alerts:
          - exp_labels: { severity: warning, service: projector }
            exp_annotations:
              summary: The projector is far behind the log, so alerts are late.
              runbook: docs/runbook.md#debtwatchconsumerbehind

  - name: one dead letter is told of, for a while
    interval: 1m
    input_series:
      - series: debtwatch_dead_letters_total
        values: 0 0 1x30
    alert_rule_test:
      - { eval_time: 1m, alertname: DebtwatchDeadLetters }
      - eval_time: 3m
        alertname: DebtwatchDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Records could not be read or folded.
              runbook: docs/runbook.md#debtwatchdeadletters
      - { eval_time: 20m, alertname: DebtwatchDeadLetters }

  - name: a tenant has to stay over its rate
    interval: 1m
    input_series:
      - series: debtwatch_events_throttled_total{tenant="t"}
        values: 100+100x15
    alert_rule_test:
      - { eval_time: 9m, alertname: DebtwatchTenantThrottled }
      - eval_time: 12m
        alertname: DebtwatchTenantThrottled
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t }
            exp_annotations:
              summary: Events of t are being turned away for their rate.
              runbook: docs/runbook.md#debtwatchtenantthrottled

  - name: the archive has to keep failing
    interval: 1m
    input_series:
      - series: debtwatch_archive_jobs_total{result="failed"}
        values: 0+6x40
    alert_rule_test:
      - { eval_time: 20m, alertname: DebtwatchArchiveFailing }
      - eval_time: 35m
        alertname: DebtwatchArchiveFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The archive keeps failing, so expired sessions stay in Redis.
              runbook: docs/runbook.md#debtwatcharchivefailing

  - name: a sink has to keep failing
    interval: 1m
    input_series:
      - series: debtwatch_alert_sink_failing{sink="team"}
        values: 1 1 0 1x10
    alert_rule_test:
      - { eval_time: 6m, alertname: DebtwatchSinkFailing }
      - eval_time: 9m
        alertname: DebtwatchSinkFailing
        exp_alerts:
          - exp_labels: { severity: critical, sink: team }
            exp_annotations:
              summary: Alerts are not reaching the sink team.
              runbook: docs/runbook.md#debtwatchsinkfailing

  - name: a retried alert is not dropped, and a rejected one is
    interval: 1m
    input_series:
      - series: debtwatch_alert_deliveries_total{sink="team", outcome="failed"}
        values: 0+1x10
      - series: debtwatch_alert_deliveries_total{sink="team", outcome="rejected"}
        values: 0x5 1x5
    alert_rule_test:
      - { eval_time: 4m, alertname: DebtwatchAlertsDropped }
      - eval_time: 8m
        alertname: DebtwatchAlertsDropped
        exp_alerts:
          - exp_labels: { severity: warning, sink: team }
            exp_annotations:
              summary: Alerts for the sink team were given up.
              runbook: docs/runbook.md#debtwatchalertsdropped
