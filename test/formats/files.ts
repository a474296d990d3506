import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parseEvent } from '../../lib/events/events.ts';
import { readRun } from '../../lib/formats/files/read.ts';

export const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** A folder with these files, removed after the test. */
export function folderOf(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'debtwatch-formats-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function eventsAt(path, options) {
  const events = [];
  for await (const chunk of readRun(path, options)) events.push(...chunk);
  for (const event of events) expect(parseEvent(event)).toEqual(event);
  return events;
}

export const eventsIn = (content, options) =>
  eventsAt(join(folderOf({ 'run.json': content }), 'run.json'), options);

/** Events as short lines, for comparing a whole run at a glance. */
export const brief = (events) =>
  events
    .filter(({ type }) => type !== 'session.started')
    .map(({ type, tool, input, outcome, output, text, how, delegatedTo }) =>
      [type, tool, input, outcome, output, text, how, delegatedTo].filter(Boolean).join(' '),
    );

export const storyOf = async (records) =>
  brief(await eventsIn(Array.isArray(records) ? lines(records) : JSON.stringify(records, null, 2)));
