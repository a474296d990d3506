import { readFile } from 'node:fs/promises';
import { chromium, firefox } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import {
  api,
  createToken,
  debtwatch,
  embeddedEnv,
  kafkaEnv,
  program,
  serve,
  until,
} from '../servers/index.ts';
import { behindProxy } from './proxy.ts';

/** docs/testing.md says how to run these tests in Firefox, and on Kafka and Redis behind a proxy. */
export const { CONSOLE_FIREFOX: firefoxPath, CONSOLE_ON_KAFKA: onKafka } = process.env;

export const executablePath = firefoxPath ?? (await program('chromium'));

const quiet = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

const launch = () =>
  firefoxPath
    ? firefox.launch({ executablePath, channel: 'moz-firefox' })
    : chromium.launch({ executablePath, args: quiet });

async function start(env) {
  if (!onKafka) return serve([], env);
  await debtwatch(['setup'], env);
  return behindProxy(await serve([], env));
}

/** Debtwatch and a browser for one test file. Any test fails in which a page throws, breaks the CSP or asks another origin for anything. */
export function useConsole(settings = {}) {
  const env = onKafka ? kafkaEnv(settings) : embeddedEnv(settings);
  const problems = [];
  let browser;
  const site = {
    env,
    server: undefined,
    as: async (role, options = {}) => api(site.server.url, await createToken(env, role, options)),
    /** Opens a path in a fresh profile, signed in by the address if there is a caller. */
    open: (path, caller = undefined, options = {}) =>
      site.visit(site.server.url + path + (caller ? `#token=${caller.token}` : ''), options),
    async visit(url, options = {}) {
      const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
      page.setDefaultTimeout(60_000);
      page.on('pageerror', (error) => problems.push(error.message));
      page.on('dialog', (dialog) => problems.push(`a script opened ${dialog.type()}`));
      page.on(
        'request',
        (request) =>
          new URL(request.url()).origin === new URL(url).origin || problems.push(request.url()),
      );
      await page.exposeFunction('reportViolation', (directive) =>
        problems.push(`CSP: ${directive}`),
      );
      await page.addInitScript(
        'addEventListener("securitypolicyviolation", (event) => reportViolation(event.violatedDirective))',
      );
      await page.goto(url);
      return page;
    },
    problems,
  };
  beforeAll(async () => {
    if (!executablePath) return;
    [site.server, browser] = await Promise.all([start(env), launch()]);
  });
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), site.server?.stop()]));
  return site;
}

/** Waits until the element's text has each of the parts. */
export async function shows(locator, ...parts) {
  let text = '';
  const hasAll = async () => {
    text = await locator.innerText();
    return parts.every((part) => text.includes(part));
  };
  await until(hasAll).catch(() => expect.fail(`Wanted ${JSON.stringify(parts)} in:\n${text}`));
}

export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const details = (page) => page.getByRole('complementary', { name: 'Details' });
export const button = (within, name) => within.getByRole('button', { name }).first();

/** The text of the file that a button saves. */
export async function savedBy(page, name) {
  // Playwright hears of no download in Firefox, so there the text is taken on its way out.
  if (firefoxPath) {
    await page.evaluate('void (URL.createObjectURL = (blob) => ((window.saved = blob), "#"))');
    await button(page, name).click();
    return until(() => page.evaluate('window.saved?.text()'));
  }
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return readFile(await download.path(), 'utf8');
}
