# Linted, but never built or run: see docs/deployment.md.
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm pack --pack-destination /tmp && npm install --global --prefix /opt/lerim /tmp/lerim-*.tgz

FROM node:22-bookworm-slim
COPY --from=build /opt/lerim /opt/lerim
ENV PATH=/opt/lerim/bin:$PATH LERIM_MODELS_DIR=/opt/models
RUN LERIM_HOME=/tmp/home lerim models pull && chmod -R a+rX /opt/models && rm -rf /tmp/home
USER node
WORKDIR /home/node
EXPOSE 8765
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8765/api/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["lerim"]
CMD ["serve", "--host", "0.0.0.0"]
