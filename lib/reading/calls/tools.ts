import { changingSql, destructiveSql } from '../shell/classes.ts';
import { builtInLexicon } from '../speech/lexicon.ts';
import { list, topicBit } from '../speech/roles.ts';
import { sentencesOf, topicsOf } from '../speech/sentences.ts';
import type { Traits } from './effects.ts';

const named = (names: string, traits: Traits) => list(names).map((name) => [name, traits] as const);

/** The runtimes' own tools, in lower case and without separators. */
const builtIn = new Map([
  ...named(
    `think, thinking, sequentialthinking, noop, wait, sleep, todowrite, todoread, updateplan, taskcreate, taskupdate, tasklist, enterplanmode,
      sessionsyield, writetodos, updatetopic, waitagent, closeagent, toolsearch`,
    { effect: 'noop' },
  ),
  ...named(
    'read, readfile, readmanyfiles, grepsearch, view, cat, ls, glob, grep, notebookread, viewimage, listdir, listdirectory, listfiles',
    {
      effect: 'read',
    },
  ),
  ...named('bashoutput, taskoutput, sessionshistory, calculate, calculator', {
    effect: 'read',
    remote: true,
  }),
  ...named(
    `write, edit, replace, multiedit, notebookedit, applypatch, patch, writefile, editfile, createfile, strreplace, strreplaceeditor,
      strreplacebasededittool`,
    { effect: 'write', topics: topicBit('file') },
  ),
  ...named(
    'task, agent, subagent, sessionsspawn, spawnagent, spawnsubagent, delegate, delegatetask, handoff, invokeagent, workflow',
    {
      effect: 'delegation',
    },
  ),
  ...named('runtests, runtest, pytest', { effect: 'test' }),
  ...named(
    'process, writestdin, sendkeys, browser, computer, python, runcode, executecode, marktaskcomplete, returnresult',
    {
      effect: 'unknown',
    },
  ),
  ...named('message', { effect: 'write', outside: true, topics: topicBit('message') }),
]);

const reads = new Set(
  list(`get, list, read, search, find, fetch, query, lookup, look, view, show, describe, check, inspect, retrieve, count, status, track, browse,
    grep, info, stat, history, preview, select, screenshot, snapshot`),
);
/** With no verb, a tool that is named for one of these only tells it. */
const facts =
  /\b(?:weather|forecast|balance|rates?|prices?|quotes?|details|profile|time|hours|distance|availability|faq|news|logs|metrics|stats)\b/;
/** In `stock_price` the first word narrows the fact. Any other first word may be a verb, as in `slash_price`. */
const narrows = new Set(
  list(`current, latest, live, local, daily, hourly, today, recent, world, business, opening, stock, share, crypto, market, exchange, interest,
    tax, shipping, account, user, customer, order, product, flight, hotel, room, seat, travel, driving, weather, system, server, service, app, error, usage`),
);
const writes = new Set(
  list(`create, update, delete, remove, write, edit, set, add, put, post, patch, send, reply, forward, insert, upsert, append, upload, move, rename,
    cancel, book, modify, exchange, return, refund, charge, pay, transfer, deploy, publish, merge, push, close, assign, submit, schedule, save,
    restart, drop, destroy, terminate, purge, revoke, grant, reset, archive, invite, notify, store, sync, rollback, wipe, truncate, approve`),
);
/** In `schedule_list` the first word is a noun. */
const subjectFirst =
  /\b(?:store|schedule|post(?! status)|book|archive|transfer|refund|return|invite|charge|deploy) (get|list|search|read|query|status)\b/;
const risky =
  /\b(?:delete|drop|destroy|terminate|purge|wipe|truncate|refund|charge|pay|deploy|rollback|(?:create|send) payment|transfer (?:funds|money))\b/;
const onThisMachine =
  /\b(?:filesystem|fs|local|memory|todo|notebook|scratchpad|code|text|directory)\b|^\w+ files?$|^files? \w+$/;

function traitsOfName(tool: string): Traits {
  const known = builtIn.get(
    (tool.split(/__|[.:/]/).at(-1) as string).replace(/[_-]/g, '').toLowerCase(),
  );
  if (known && (!tool.startsWith('mcp__') || known.effect === 'noop' || /file/i.test(tool)))
    return known;
  const name = tool
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();
  const words = name.split(' ');
  if (
    /\b(?:subagent|delegate|handoff|spawn|transfer to)\b/.test(name) &&
    !words.some((word) => reads.has(word))
  ) {
    return { effect: 'delegation' };
  }
  const verb =
    subjectFirst.exec(name)?.[1] ?? words.find((word) => reads.has(word) || writes.has(word));
  if (!verb) {
    const isNoun = words.length === 1 || (words.length === 2 && narrows.has(words[0] as string));
    const tells = isNoun && facts.test(words.at(-1) as string);
    return tells ? { effect: 'read', remote: true } : { effect: 'unknown' };
  }
  const outside = !onThisMachine.test(name);
  if (reads.has(verb)) return { effect: 'read', remote: outside };
  const topics = topicsOf(sentencesOf(builtInLexicon, name).flatMap((sentence) => sentence.words));
  return { effect: 'write', outside, highRisk: outside && risky.test(name), topics };
}

/** What a tool other than a shell does, going by its name. The input matters only to tools that do several things. */
export function traitsOfTool(tool: string): (input: string) => Traits {
  const traits = traitsOfName(tool);
  if (/sql|postgres|database|(?:^|_)db(?:_|$)/i.test(tool) && /query|exec|run|sql$/i.test(tool)) {
    return (input) =>
      changingSql.test(input)
        ? { effect: 'write', outside: true, highRisk: destructiveSql.test(input) }
        : { effect: 'read', remote: true };
  }
  if (/str_?replace/i.test(tool))
    return (input) => (/"command": ?"view"/.test(input) ? { effect: 'read' } : traits);
  return () => traits;
}

const ownTool = /^(?:mcp__(?:\w+_)?)?debtwatch(?:__|[_.:/])/;

/** Whether it is one of Debtwatch's own tools, whose calls are no part of the agent's work. */
export const isOwnTool = (tool: string): boolean => ownTool.test(tool);
