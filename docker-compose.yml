# One broker, one ClickHouse server and any number of workers, reachable only from this machine.
# docs/operating.md says how to start it.
name: minutestream

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: HOST://:9092,CONTROLLER://:9093,INSIDE://:19092
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"  # workers make them, with the store's partition count
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  clickhouse:
    image: clickhouse/clickhouse-server:26.11.1
    restart: unless-stopped
    ports:
      - 127.0.0.1:8123:8123
    environment:
      CLICKHOUSE_DB: minutestream
      CLICKHOUSE_USER: worker
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: 1  # so that it may create analysts and their row policies
      CLICKHOUSE_PASSWORD: ${WORKER_PASSWORD:?set WORKER_PASSWORD in .env}
      ANALYST_PASSWORD: ${ANALYST_PASSWORD:?set ANALYST_PASSWORD in .env}
    ulimits:
      nofile: 262144
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/analyst.xml:/etc/clickhouse-server/users.d/analyst.xml:ro
      - ./deploy/logs.xml:/etc/clickhouse-server/config.d/logs.xml:ro
    healthcheck:
      # By its name, since the server that sets the database up listens on loopback alone.
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://clickhouse:8123/ping"]
      interval: 5s
      timeout: 5s
      start_period: 60s

  worker:
    build: .
    restart: unless-stopped
    init: true
    stop_grace_period: 90s
    depends_on:
      kafka: {condition: service_healthy}
      clickhouse: {condition: service_healthy}
    ports:
      - 127.0.0.1::9464  # any free port, so that there can be several workers
    environment:
      MINUTESTREAM_KAFKA: kafka:19092
      MINUTESTREAM_CLICKHOUSE: http://clickhouse:8123/minutestream
      MINUTESTREAM_CLICKHOUSE_USER: worker
      MINUTESTREAM_CLICKHOUSE_PASSWORD: ${WORKER_PASSWORD:?set WORKER_PASSWORD in .env}
      MINUTESTREAM_OUTPUT_ENCODING: ${OUTPUT_ENCODING:-avro}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9464/health')"]
      interval: 10s
      timeout: 5s
      start_period: 90s

volumes:
  kafka:
  clickhouse:
