# One image for "fleetlamp serve", which is its default, and for "fleetlamp agent". See docs/deploying.md.
# workerd needs glibc, so the base cannot be Alpine.
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /opt/fleetlamp
COPY . .
# Installing also builds.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM ${BASE}
# workerd verifies https against the system's CAs, and the slim image has none.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 /var/lib/fleetlamp
WORKDIR /opt/fleetlamp
COPY --from=build /opt/fleetlamp/package.json /opt/fleetlamp/wrangler.toml /opt/fleetlamp/fleetlamp.schema.json ./
COPY --from=build /opt/fleetlamp/node_modules node_modules
COPY --from=build /opt/fleetlamp/dist dist

USER 65532:65532
EXPOSE 8787
ENTRYPOINT ["node", "/opt/fleetlamp/dist/cli/fleetlamp.js"]
CMD ["serve", "--host", "0.0.0.0", "--config", "/etc/fleetlamp/fleetlamp.yaml", "--data", "/var/lib/fleetlamp"]
