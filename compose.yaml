# A single Elasticsearch node on loopback, with no password:
#   docker compose up -d --wait
#   jurisner run rulings/ --store store --index http://localhost:9200/rulings
services:
  elasticsearch:
    image: elasticsearch:8.19.4
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - indexes:/usr/share/elasticsearch/data
    healthcheck:
      test: curl -fs "http://localhost:9200/_cluster/health?wait_for_status=yellow"
      interval: 5s
      retries: 30

volumes:
  indexes:
