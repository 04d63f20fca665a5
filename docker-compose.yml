# Slipway for a site. To try it on a small Slurm:
#
#     deploy/new-secrets.sh
#     docker compose --profile trial up --build --wait
#     docker compose exec web slipway add-user researcher --role admin
#
# then sign in at http://127.0.0.1:8000. For your own cluster, leave out the profile and add
# to .env, with any other setting:
#
#     SLIPWAY_ORIGIN, SLIPWAY_PROXY_ORIGIN   as browsers see them; see deploy/nginx.conf
#     SLIPWAY_SSH_HOST                       a login node
#     SITE_FOLDER                            a path such as ./site, which uid 990 can read:
#         clusters.d/                        cluster files
#         ssh/config                         with the key and the known hosts that it names
#         accounts/passwd, accounts/group    the cluster's users, as `getent` prints them

name: slipway

x-portal: &portal
  build: {context: ., target: portal}
  init: true
  restart: unless-stopped
  env_file: [.env]
  environment:
    SLIPWAY_SITE: "1"
    SLIPWAY_SECRET_KEY: ${SLIPWAY_SECRET_KEY:?run deploy/new-secrets.sh}
    SLIPWAY_ORIGIN: ${SLIPWAY_ORIGIN:-http://127.0.0.1:8000}
    SLIPWAY_PROXY_ORIGIN: ${SLIPWAY_PROXY_ORIGIN:-http://127.0.0.1:8001}
    # A front on the host arrives from Docker's gateway, whose private address is not fixed.
    # Narrow this to the front's address if you publish the port beyond loopback.
    SLIPWAY_FORWARDERS: ${SLIPWAY_FORWARDERS:-127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    SLIPWAY_CLUSTERS: /etc/slipway/clusters.d
    SLIPWAY_RUNNER: ssh
    SLIPWAY_SSH_HOST: ${SLIPWAY_SSH_HOST:-slurm}
    SLIPWAY_SSH_CONFIG: /etc/slipway/ssh/config
    SLIPWAY_SSH_SOCKETS: /tmp/ssh
    SLIPWAY_HEARTBEAT_FILE: /tmp/heartbeat
    EMAIL_URL: "${EMAIL_URL:-}"
    SLIPWAY_MAIL_FROM: "${SLIPWAY_MAIL_FROM:-}"
    SLIPWAY_MAIL_DOMAIN: "${SLIPWAY_MAIL_DOMAIN:-}"
    DATABASE_URL: postgres://slipway:${POSTGRES_PASSWORD:?run deploy/new-secrets.sh}@postgres:5432/slipway
    REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/new-secrets.sh}@redis:6379/0
  volumes:
    - data:/var/lib/slipway
    - ${SITE_FOLDER:-site}:/etc/slipway:ro
  networks: [default, storage]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  # Templates run in bubblewrap, which needs no capability but three of Docker's defaults lifted.
  security_opt:
    - no-new-privileges:true
    - seccomp=unconfined      # the default refuses new namespaces, mount and pivot_root
    - apparmor=unconfined     # the default refuses mount
    - systempaths=unconfined  # the kernel mounts no new /proc while parts of the old are masked
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
    slurm: {condition: service_healthy, required: false}

x-checked: &checked
  interval: 15s
  timeout: 10s
  start_period: 60s

x-heartbeat: &heartbeat
  <<: *checked
  test: [CMD-SHELL, 'find "$$SLIPWAY_HEARTBEAT_FILE" -mmin -1 | grep -q .']

services:
  migrate:
    <<: *portal
    command: [slipway, migrate, --starter-apps]
    restart: "no"
    security_opt: [no-new-privileges:true]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *portal
    command: [slipway, web, --host, 0.0.0.0, --port, "8000", --processes, "${WEB_PROCESSES:-2}"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, "http://127.0.0.1:8000/readyz"]

  proxy:
    <<: *portal
    command: [slipway, proxy, --host, 0.0.0.0, --port, "8001"]
    ports: ["127.0.0.1:8001:8001"]
    healthcheck:
      <<: *checked
      test: [CMD, curl, -fsS, -o, /dev/null, "http://127.0.0.1:8001/static/img/mark.svg"]

  worker:  # any number: docker compose up --scale worker=3
    <<: *portal
    command: [slipway, worker]
    healthcheck: *heartbeat

  beat:  # exactly one
    <<: *portal
    command: [slipway, beat]
    security_opt: [no-new-privileges:true]
    healthcheck: *heartbeat

  # It keeps nothing on disk: the database knows every launch, and lost messages are sent again.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run deploy/new-secrets.sh}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/new-secrets.sh}
    networks: [storage]
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -N, "300"]  # each thread of the portal may hold a connection
    environment:
      POSTGRES_USER: slipway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/new-secrets.sh}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [storage]
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, slipway]

  # One node, with the accounts researcher and author. It fills the volume `site`.
  slurm:
    profiles: [trial]
    build: {context: ., target: trial}
    hostname: slurm
    init: true
    volumes:
      - site:/etc/slipway
      - trial-homes:/home
      - trial-state:/var/lib/slurm
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, "sinfo -h -o %t | grep -qxE 'idle|mix|alloc'"]

networks:
  storage: {internal: true}

volumes:
  data: {}
  database: {}
  site: {}
  trial-homes: {}
  trial-state: {}
