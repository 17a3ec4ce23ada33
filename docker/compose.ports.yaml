# Publishes Kafka, which holds raw ads, and Prometheus. Neither has a login, so every user of the machine can read them.
# Use it only with Docker 28.3.3 or later: under earlier ones, the local network can too.
services:
  kafka:
    ports: ["127.0.0.1:9092:9092"]
    networks: [ads, published]
  prometheus:
    ports: ["127.0.0.1:9090:9090"]

networks:
  published:
