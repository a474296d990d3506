import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { FastifyInstance, RouteHandlerMethod } from 'fastify';

/** Nothing inline and nothing from elsewhere. With Trusted Types on and no policy, the browser refuses to parse a string as HTML. */
const policy = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const assets = {
  'main.js': 'text/javascript; charset=utf-8',
  'main.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
  'inter-latin-wght-normal.woff2': 'font/woff2',
};

async function file(name: string, type: string): Promise<RouteHandlerMethod> {
  const bytes = await readFile(new URL(`web/${name}`, import.meta.url));
  const etag = `"${hash('sha256', bytes).slice(0, 24)}"`;
  const headers = {
    etag,
    'cache-control': 'no-cache',
    'content-security-policy': policy,
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
  };
  return (request, reply) =>
    request.headers['if-none-match'] === etag
      ? reply.headers(headers).code(304).send()
      : reply.headers(headers).type(type).send(bytes);
}

/** The browser side, as `npm run build` bundled it. It holds no data, so it needs no token. */
export async function pageRoutes(app: FastifyInstance): Promise<void> {
  for (const path of ['/', '/console'])
    app.get(path, (request, reply) =>
      reply.redirect(`/console/${new URL(request.url, 'http://host').search}`),
    );
  for (const [name, type] of Object.entries(assets))
    app.get(`/console/assets/${name}`, await file(name, type));
  app.get('/console/*', await file('index.html', 'text/html; charset=utf-8'));
  for (const path of ['/console/api/*', '/console/assets/*'])
    app.get(path, (_request, reply) => reply.callNotFound());
}
