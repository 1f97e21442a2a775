# Kafka, two workers, a station that watches ./inbox, and the dashboard. See docs/line.md.
name: tocstream

x-tocstream: &tocstream
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    kafka:
      condition: service_healthy
  environment: &line
    TOCSTREAM_BROKER: kafka:19092
    TOCSTREAM_STORE: /store

services:
  kafka:
    image: apache/kafka:4.0.1
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server localhost:19092 --list
      interval: 10s
      timeout: 20s
      retries: 12

  worker:
    <<: *tocstream
    command: worker --port 8000 -o /results --format json,pdf
    deploy:
      replicas: 2
    stop_grace_period: 20s
    volumes:
      - store:/store
      - results:/results
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 30s

  station:
    <<: *tocstream
    command: watch /inbox --station inbox
    volumes:
      - store:/store
      - ./inbox:/inbox:ro

  dashboard:
    <<: *tocstream
    profiles: [dashboard]
    command: dashboard --host 0.0.0.0 --port 8000
    environment:
      <<: *line
      TOCSTREAM_TOKEN:
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - store:/store

volumes:
  kafka:
  store:
  results:
