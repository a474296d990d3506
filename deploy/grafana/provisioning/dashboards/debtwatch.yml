apiVersion: 1
providers:
  - name: Debtwatch
    folder: Debtwatch
    type: file
    options:
      path: /etc/grafana/dashboards
