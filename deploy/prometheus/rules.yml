groups:
  # A labelled counter first appears at 1 or more, which rate() and increase() do not see, and most incidents are the first of
  # their series. These rules count that step too. They run once a minute, so sum_over_time() of them is a total.
  - name: debtwatch-counts
    interval: 1m
    rules:
      # Where a series that was missing a minute ago is really new, and not merely unscraped.
      - record: instance:debtwatch_counts_from_zero:bool
        expr: |
          group by (job, instance) (
            up{job=~"debtwatch.*"} offset 1m == 1 or time() - debtwatch_process_start_time_seconds < 120
          )
      - record: tenant_agent_type:debtwatch_events:increase1m
        expr: |
          sum by (tenant, agent, type) (
            debtwatch_events_total - debtwatch_events_total offset 1m >= 0
            or debtwatch_events_total and on (job, instance) instance:debtwatch_counts_from_zero:bool
          )
      - record: tenant_agent_type:debtwatch_refusals:increase1m
        expr: |
          sum by (tenant, agent, type) (
            debtwatch_refusals_total - debtwatch_refusals_total offset 1m >= 0
            or debtwatch_refusals_total and on (job, instance) instance:debtwatch_counts_from_zero:bool
          )
      - record: tenant_agent_kind:debtwatch_incidents:increase1m
        expr: |
          sum by (tenant, agent, kind) (
            debtwatch_incidents_total - debtwatch_incidents_total offset 1m >= 0
            or debtwatch_incidents_total and on (job, instance) instance:debtwatch_counts_from_zero:bool
          )
      - record: tenant_agent_outcome:debtwatch_promises:increase1m
        expr: |
          sum by (tenant, agent, outcome) (
            debtwatch_promises_total - debtwatch_promises_total offset 1m >= 0
            or debtwatch_promises_total and on (job, instance) instance:debtwatch_counts_from_zero:bool
          )
      - record: tenant_agent_verdict:debtwatch_memory_verdicts:increase1m
        expr: |
          sum by (tenant, agent, verdict) (
            debtwatch_memory_verdicts_total - debtwatch_memory_verdicts_total offset 1m >= 0
            or debtwatch_memory_verdicts_total and on (job, instance) instance:debtwatch_counts_from_zero:bool
          )
      - record: fleet:debtwatch_events:increase1m
        expr: sum(tenant_agent_type:debtwatch_events:increase1m)

  # These watch Debtwatch itself. Agents' incidents come from the alerter, because metrics also count shadow and backfilled ones.
  - name: debtwatch-pipeline
    rules:
      - alert: DebtwatchIngestOutage
        # No gateway answers; or it can only say 503; or a fleet that was busy throughout half an hour stopped dead, and is still so.
        expr: |
          max(up{job=~"debtwatch(-gateway)?"}) == 0
          or (
            sum(rate(debtwatch_http_request_duration_seconds_count{route=~"/v1/(events|traces)", status="503"}[2m])) > 0
            and sum(rate(debtwatch_events_accepted_total[2m])) == 0
            unless sum(rate(debtwatch_spans_accepted_total[2m])) > 0
          )
          or (
            sum_over_time(fleet:debtwatch_events:increase1m[2m]) == 0
            and sum(debtwatch_sessions) >= 10
            and (
              sum_over_time((fleet:debtwatch_events:increase1m >= bool 100)[35m:1m]) >= 30
              or group(ALERTS{alertname="DebtwatchIngestOutage", alertstate="firing"})
            )
          )
        for: 1m
        # Agents need a while to be heard from again, and their silence alerts stay inhibited meanwhile.
        keep_firing_for: 5m
        labels: { severity: critical }
        annotations:
          summary: Events are not reaching Debtwatch.
          runbook: docs/runbook.md#debtwatchingestoutage

      - alert: DebtwatchSilent
        expr: absent(debtwatch_consumer_lag_records{service="projector"}) or absent(debtwatch_consumer_lag_records{service="alerter"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No {{ $labels.service }} is at work, so Debtwatch's quiet means nothing.
          runbook: docs/runbook.md#debtwatchsilent

      - alert: DebtwatchHeartbeat
        expr: vector(1)
        labels: { severity: none }
        annotations:
          summary: Prometheus and Alertmanager work. This alert always fires.
          runbook: docs/runbook.md#debtwatchheartbeat

      - alert: DebtwatchReplicaDown
        expr: up{job=~"debtwatch.*"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          runbook: docs/runbook.md#debtwatchreplicadown

      - alert: DebtwatchConsumerFailing
        expr: sum by (service) (rate(debtwatch_consumer_failures_total[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.service }} keeps failing and starting over.
          runbook: docs/runbook.md#debtwatchconsumerfailing

      - alert: DebtwatchConsumerBehind
        expr: sum by (service) (debtwatch_consumer_lag_records) > 50000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.service }} is far behind the log, so alerts are late.
          runbook: docs/runbook.md#debtwatchconsumerbehind

      - alert: DebtwatchDeadLetters
        expr: sum(increase(debtwatch_dead_letters_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Records could not be read or folded.
          runbook: docs/runbook.md#debtwatchdeadletters

      - alert: DebtwatchArchiveFailing
        expr: sum(rate(debtwatch_archive_jobs_total{result="failed"}[5m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The archive keeps failing, so expired sessions stay in Redis.
          runbook: docs/runbook.md#debtwatcharchivefailing

      - alert: DebtwatchTenantThrottled
        expr: sum by (tenant) (rate(debtwatch_events_throttled_total[2m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Events of {{ $labels.tenant }} are being turned away for their rate.
          runbook: docs/runbook.md#debtwatchtenantthrottled

      - alert: DebtwatchSinkFailing
        expr: max by (sink) (debtwatch_alert_sink_failing) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Alerts are not reaching the sink {{ $labels.sink }}.
          runbook: docs/runbook.md#debtwatchsinkfailing

      - alert: DebtwatchAlertsDropped
        expr: sum by (sink) (increase(debtwatch_alert_deliveries_total{outcome=~"rejected|expired"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Alerts for the sink {{ $labels.sink }} were given up.
          runbook: docs/runbook.md#debtwatchalertsdropped
