# Set POSTGRES_PASSWORD and MEDIA in deploy/.env, then: docker compose -f deploy/compose.yaml [--profile gpu] up -d
name: voxloom

x-voxloom: &voxloom
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  environment:
    DATABASE_URL: postgresql://voxloom@database/voxloom
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    VOXLOOM_MEDIA: /media
    VOXLOOM_URL: ${VOXLOOM_URL:-http://localhost:8000}
    # The port is published on the host's loopback only, so whatever reaches it is the host's own proxy.
    VOXLOOM_PROXY: "*"
  volumes:
    - home:/data
    - models:/home/voxloom/.cache
    - ${MEDIA:?name the folder that holds the recordings}:/media:ro

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: voxloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C.UTF-8 --locale-provider=builtin
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, voxloom]
      interval: 5s

  web:
    <<: *voxloom
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 30s

  # It serves both queues until there is a GPU worker. Then add `--queue, cpu`.
  cpu-worker:
    <<: *voxloom
    command: [worker]

  gpu-worker:
    <<: *voxloom
    command: [worker, --queue, gpu]
    profiles: [gpu]
    shm_size: 8gb
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

volumes:
  database:
  home:
  models:
