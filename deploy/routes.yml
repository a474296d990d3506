# Where the alerter sends incidents. docs/alerts.md describes the other sinks.
version: 1
sinks:
  alertmanager:
    type: alertmanager
    url: http://alertmanager:9093
routes:
  - to: alertmanager
