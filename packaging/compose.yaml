# docs/install.md says how to start this. The health check is part of the image.
name: sandook
services:
  sandook:
    build:
      context: ..
      dockerfile: packaging/Containerfile
    image: localhost/sandook
    user: "${PUID:-1000}:${PGID:-1000}"
    hostname: "${SERVER_NAME:-localhost}" # for the set-up link
    ports:
      - "8000:8000"
    environment:
      SANDOOK_DROP_ROOT: /drop
    volumes:
      # These must exist and belong to the user above. Docker would make them for root.
      - type: bind
        source: ${FOLDER:?Set FOLDER to the folder that holds data and drop}/data
        target: /data
        bind: { create_host_path: false }
      - type: bind
        source: ${FOLDER}/drop
        target: /drop
        bind: { create_host_path: false }
      - cache:/cache
      # A second disk. Then choose /backup under Admin > Backups.
      # - /mnt/usb:/backup
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    stop_grace_period: 1m
    restart: unless-stopped
volumes:
  cache:
