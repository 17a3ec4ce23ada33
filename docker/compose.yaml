# adwatch on one machine. docs/operations.md says how to start it, and what has not been run.
name: adwatch

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]
  logging:
    driver: local

x-adwatch: &adwatch
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]

x-settings: &settings
  ADWATCH_BROKERS: kafka:19092
  ADWATCH_KEY: ${ADWATCH_KEY:?set it in docker/.env, and back it up}
  ADWATCH_REGION: ${ADWATCH_REGION:-US}
  # Inside the container only. No worker's port is published.
  ADWATCH_METRICS_HOST: 0.0.0.0

x-checks: &checks
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 2m

services:
  kafka:
    <<: *service
    # Keep the version in step with scripts/kafka-pom.xml.
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # With no replica, only the disk keeps an acknowledged ad through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_HEAP_OPTS: -Xmx512m
    volumes: ["kafka:/var/lib/kafka/data"]
    networks: [ads]
    stop_grace_period: 1m
    healthcheck:
      <<: *checks
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:19092"]
      timeout: 30s

  topics:
    <<: *adwatch
    command: [topics]
    restart: "on-failure:5"
    environment:
      ADWATCH_BROKERS: kafka:19092
      ADWATCH_PARTITIONS: ${ADWATCH_PARTITIONS:-}
      ADWATCH_RAW_HOURS: ${ADWATCH_RAW_HOURS:-}
    networks: [ads]
    depends_on:
      kafka: {condition: service_healthy}

  enrich:
    <<: *adwatch
    command: [worker, enrich]
    environment:
      <<: *settings
      ADWATCH_SEAL_TO: ${ADWATCH_SEAL_TO:-}
    networks: [ads, metrics]
    depends_on:
      topics: {condition: service_completed_successfully}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9471/health')"]

  link:
    <<: *adwatch
    command: [worker, link]
    environment:
      <<: *settings
      ADWATCH_STATE: /state
      ADWATCH_KEEP_DAYS: ${ADWATCH_KEEP_DAYS:-365}
      ADWATCH_NOTIFY: ${ADWATCH_NOTIFY:-}
      ADWATCH_REVIEW_URL: ${ADWATCH_REVIEW_URL:-}
      ADWATCH_DIGEST_MINUTES: ${ADWATCH_DIGEST_MINUTES:-}
      ADWATCH_START_AFRESH: ${ADWATCH_START_AFRESH:-}
    volumes: ["state:/state", "backups:/backups"]
    networks: [ads, metrics]
    depends_on:
      topics: {condition: service_completed_successfully}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9472/health')"]

  review:
    <<: *adwatch
    command: [review]
    environment:
      ADWATCH_KEY: ${ADWATCH_KEY:?set it in docker/.env, and back it up}
      ADWATCH_REGION: ${ADWATCH_REGION:-US}
      ADWATCH_STATE: /state
      ADWATCH_REVIEW_HOST: 0.0.0.0
      ADWATCH_REVIEW_TOKEN: ${ADWATCH_REVIEW_TOKEN:?set it in docker/.env}
      ADWATCH_REVIEW_ALLOWED_HOSTS: ${ADWATCH_REVIEW_ALLOWED_HOSTS:-localhost,127.0.0.1}
      ADWATCH_REVIEW_USER_HEADER: ${ADWATCH_REVIEW_USER_HEADER:-}
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["state:/state"]
    depends_on:
      link: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/health')"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    networks: [metrics]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/healthy"]

  grafana:
    <<: *service
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in docker/.env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/adwatch.json
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/adwatch.yml:ro
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/adwatch.yml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/adwatch.json:ro
      - grafana:/var/lib/grafana
    networks: [metrics]
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]

# Kafka holds raw ads and has no password here, so Prometheus and Grafana are kept off its network, and nothing is
# routed to it. Only services with a login publish a port: before Docker 28, the local network can reach one that is
# published on 127.0.0.1.
networks:
  ads: {internal: true}
  metrics:

volumes:
  kafka:
  state:
  backups:
  prometheus:
  grafana:
