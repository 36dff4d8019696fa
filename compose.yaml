# The server with PostgreSQL. See docs/run/install.md.
name: slicewise

services:
  slicewise:
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    # Any variable of `slicewise serve`, apart from those below.
    env_file:
      - path: .env
        required: false
    environment:
      HOST: 0.0.0.0
      PORT: "3000"
      DATABASE_URL: postgres://slicewise@postgres/slicewise
      # Outside the URL, where some characters would need escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put a password for the database in .env, as docs/run/install.md shows}
    # The server speaks plain HTTP, so only a proxy or tunnel on this machine should reach it.
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The server takes up to 25 seconds to reach a safe point.
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: slicewise
      POSTGRES_DB: slicewise
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the image creates the database, a passing server answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=slicewise]
      interval: 5s
      retries: 12

volumes:
  data:
  postgres:
