global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  # A fixed target, so that `up` is 0 when the gateway is gone. The others are found by DNS, which names every replica.
  - job_name: debtwatch-gateway
    static_configs:
      - targets: ["gateway:7440"]
  - job_name: debtwatch-projector
    dns_sd_configs:
      - { names: [projector], type: A, port: 7440 }
  - job_name: debtwatch-alerter
    dns_sd_configs:
      - { names: [alerter], type: A, port: 7440 }
