FROM node:24-slim AS build
WORKDIR /app
COPY . .
# Installing also builds, through the prepare script.
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts && chmod +x dist/cli/main.js

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/schemas schemas
COPY --from=build /app/dist dist
RUN ln -s /app/dist/cli/main.js /usr/local/bin/debtwatch && install -d -o node -g node /data
ENV DEBTWATCH_HOST=0.0.0.0 DEBTWATCH_DATA_DIR=/data
USER node
EXPOSE 7440
ENTRYPOINT ["debtwatch"]
CMD ["serve"]
