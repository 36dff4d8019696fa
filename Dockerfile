# The server. See docs/run/install.md.
FROM node:24-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build
# The build tools go, and so does all that only `try` and `sandbox` need. test/cli/production.system.test.ts checks
# both lists. Optional packages must stay, since libsql's native binary is one.
RUN npm uninstall --omit=dev --ignore-scripts --no-audit --no-fund \
  @clack/prompts @octokit/graphql-schema graphql yazl \
  && rm -r scripts src dist/cli/site dist/cli/try dist/sandbox

FROM node:24-trixie-slim
COPY --from=build /app /app
RUN ln -s /app/dist/cli/main.js /usr/local/bin/slicewise \
  && install -d -o 1000 -g 1000 -m 700 /data

# The image's user `node`, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
# Registration saves the App's credentials here, whichever store is used. The data file goes here too.
WORKDIR /data
VOLUME /data

ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
EXPOSE 3000
# Not /readyz, which fails until the App is registered.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
  CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]

ENTRYPOINT ["slicewise"]
CMD ["serve"]
