# The whole stack on one machine, reachable from that machine only. docs/deployment.md describes it.
name: debtwatch

x-settings: &settings
  DEBTWATCH_KAFKA_BROKERS: kafka:9094
  DEBTWATCH_REDIS_URL: redis://redis:6379
  DEBTWATCH_SCHEMA_REGISTRY_URL: http://registry:8081
  DEBTWATCH_ARCHIVE_URL: http://archive:8333/debtwatch
  DEBTWATCH_ARCHIVE_ACCESS_KEY: &archive-account debtwatch
  DEBTWATCH_ARCHIVE_SECRET_KEY: &archive-secret ${DEBTWATCH_ARCHIVE_SECRET_KEY:-not-a-secret}
  DEBTWATCH_PUBLIC_URL: ${DEBTWATCH_PUBLIC_URL:-http://127.0.0.1:7440}

x-image: &image
  build: { context: ., dockerfile: deploy/Dockerfile }
  environment: *settings

x-probe: &probe
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 90s

x-service: &service
  <<: *image
  restart: unless-stopped
  # Long enough for a request to a sink to finish.
  stop_grace_period: 30s
  depends_on:
    setup: { condition: service_completed_successfully }
  healthcheck:
    <<: *probe
    test:
      [
        CMD,
        node,
        -e,
        "fetch('http://127.0.0.1:7440/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))",
      ]

services:
  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: HOST://:9092,CONTROLLER://:9093,PLAINTEXT://:9094
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,PLAINTEXT://kafka:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      <<: *probe
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9094"]

  registry:
    image: confluentinc/cp-schema-registry:8.0.0
    restart: unless-stopped
    ports: ["127.0.0.1:8081:8081"]
    depends_on:
      kafka: { condition: service_healthy }
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:9094
    healthcheck:
      <<: *probe
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/8081"]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --maxmemory-policy, noeviction, --appendonly, "yes"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *probe
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  # S3-compatible storage, where sessions go once they have expired.
  archive:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      [server, -dir=/data, -ip=archive, -ip.bind=0.0.0.0, -s3, -master.volumeSizeLimitMB=1024]
    volumes: ["archive:/data"]
    environment:
      AWS_ACCESS_KEY_ID: *archive-account
      AWS_SECRET_ACCESS_KEY: *archive-secret

  setup:
    <<: *image
    command: [setup]
    restart: on-failure
    depends_on:
      registry: { condition: service_healthy }
      redis: { condition: service_healthy }
      archive: { condition: service_started }

  # The console calls the routes of the gateway and of the memory service on its own origin, so the three share a port.
  gateway:
    <<: *service
    command: [serve, gateway, memory, console]
    ports: ["127.0.0.1:7440:7440"]

  projector:
    <<: *service
    command: [serve, projector]
    deploy: { replicas: 2 }

  alerter:
    <<: *service
    command: [serve, alerter]
    volumes: ["./deploy/routes.yml:/etc/debtwatch/routes.yml:ro"]
    environment:
      <<: *settings
      DEBTWATCH_ROUTES_FILE: /etc/debtwatch/routes.yml

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  alertmanager:
    image: prom/alertmanager:v0.28.1
    restart: unless-stopped
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      [
        "./deploy/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro",
        "alertmanager:/alertmanager",
      ]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/debtwatch-debt.json

volumes:
  kafka:
  redis:
  archive:
  prometheus:
  alertmanager:
