route:
  receiver: on-call
  group_by: [alertname, tenant, kind]
  group_wait: 15s
  routes:
    - matchers: ['alertname="DebtwatchHeartbeat"']
      receiver: heartbeat
      repeat_interval: 5m

inhibit_rules:
  # Every agent looks silent while no events come in.
  - source_matchers: ['alertname="DebtwatchIngestOutage"']
    target_matchers: ['alertname="DebtwatchIncident"', 'kind=~"silence[.].+"']

# Until these have integrations, alerts show only on Alertmanager's own page.
receivers:
  - name: on-call
  - name: heartbeat
