# Replicas behind nginx, at http://localhost:8080/epihorizon/. One container alone needs none of this.
services:
  app:
    build: .
    deploy:
      replicas: 2
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    environment:
      EPIHORIZON_URL_PREFIX: /epihorizon
      EPIHORIZON_REDIS_URL: redis://redis:6379/0
      EPIHORIZON_HOSTS: ${EPIHORIZON_HOSTS:-}
    volumes: [data:/data]
    networks: [front, cache]

  # Cached results are pickles, so only the app may reach Redis.
  redis:
    image: redis:7-alpine
    command: [redis-server, --save, "", --maxmemory, 500mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped
    networks: [cache]

  nginx:
    image: nginx:stable-alpine
    restart: unless-stopped
    depends_on:
      app:
        condition: service_healthy
    ports: ["127.0.0.1:8080:8080"]
    volumes: [./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro]
    networks: [front]

networks:
  front:
  cache:
    internal: true

volumes:
  data:
