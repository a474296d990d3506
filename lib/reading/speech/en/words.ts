import { type Language, list } from '../roles.ts';

const irregular = new Map(
  list(`write written wrote, rewrite rewritten rewrote, overwrite overwritten, send sent, resend resent, build built, rebuild rebuilt,
    run ran run, rerun reran rerun, make made, put put, set set, reset reset, shut shut, split split, pay paid, take taken took,
    bring brought, tear torn, spin spun, undo undone, redo redone, cancel cancelled canceled, find found, read read, get got, cut cut,
    freeze frozen froze, unfreeze unfrozen unfroze, withdraw withdrawn withdrew, override overridden overrode`)
    .map((forms) => forms.split(' '))
    .map(([verb, ...forms]) => [verb, forms]),
);

const doubles =
  /^(?:re(?!a))?(?:[^aeiou]*[aeiou][^aeiouwxy]|commit|submit|transfer|format|debug|unzip|unpin)$/;
const stem = (verb: string) =>
  doubles.test(verb) ? verb + verb.slice(-1) : verb.replace(/([^e])e$/, '$1');

/** Inflects the first word of each phrase. */
const inflect = (verbs: string[], forms: (verb: string) => string[]) =>
  verbs.flatMap((phrase) => {
    const [verb = '', ...rest] = phrase.split(' ');
    return forms(verb).map((form) => [form, ...rest].join(' '));
  });
/** Both spellings of "cancelling". */
const ing = (verbs: string[]) =>
  inflect(verbs, (verb) => [`${stem(verb)}ing`, ...(verb.endsWith('el') ? [`${verb}ling`] : [])]);
const ed = (verbs: string[]) =>
  inflect(
    verbs,
    (verb) => irregular.get(verb) ?? [`${stem(verb).replace(/([^aeiou])y$/, '$1i')}ed`],
  );
const forms = (verbs: string[]) => [...verbs, ...ing(verbs), ...ed(verbs)];
const plurals = (nouns: string) => list(nouns).flatMap((noun) => [noun, `${noun}s`]);
const again = (verbs: string[]) => [...verbs, ...verbs.map((verb) => `re-${verb}`)];

const look = again(
  list(`look, check, double-check, recheck, read, reread, search, find, inspect, examine, review, verify,
    validate, confirm, investigate, explore, scan, grep, fetch, retrieve, pull, query, dig, trace, debug, diagnose, analyze,
    analyse, locate, view, browse, load, grab, gather, collect, test, retest, measure, profile, audit, research, poll, list,
    get, see, peek, tail, scrape, crawl, work on, go through, work through, address, finalize, count, compare, add up,
    add it up, add them up, tally, sift, comb, skim, probe, cross-check, troubleshoot, track down, figure out, open up,
    identify, reproduce, try, retry, handle, take care, sort out, status, diff, lookup, describe, dive, delve, poke, peruse,
    eyeball, glance, hunt, study, survey, chase down, pull up, bisect,
    re-examine, spot-check, sanity-check, smoke-test, assess, evaluate, check out,
    map, map out`),
);
const run = again(
  list(
    'run, rerun, execute, build, rebuild, compile, recompile, launch, kick off, trigger, train, benchmark, lint',
  ),
);
const compose = again(
  list(`write, rewrite, draft, compose, translate, generate, regenerate, prepare, put together, revise, rework, reword, shorten, format,
    reformat, convert, sketch, polish, improve, simplify, refactor, implement, create, add, fix, correct, update, adjust, change, edit,
    modify, reconstruct, tweak, redo, sort`),
);
const change = [
  ...compose,
  ...again(
    list(`patch, apply, save, store, delete, remove, drop, purge, wipe, clear, clean, prune, move, rename, copy, replace, swap, insert,
      append, overwrite, install, reinstall, uninstall, upgrade, downgrade, bump, configure, set, reset, enable, disable, turn on, turn off,
      deploy, redeploy, release, publish, ship, roll back, roll out, revert, restore, restart, reboot, stop, kill, shut down, spin up,
      tear down, scale, provision, migrate, sync, synchronize, import, export, upload, download, back up, archive, compress, zip, unzip,
      extract, index, reindex, backfill, rotate, renew, revoke, grant, commit, push, merge, rebase, tag, send, resend, forward, email, post,
      notify, ping, invite, share, reply, submit, file, book, rebook, reserve, schedule, reschedule, cancel, refund, charge, pay, issue,
      reissue, process, place, exchange, transfer, escalate, assign, close, register, unsubscribe, activate, deactivate, unlock, repair,
      resolve, wire, split, flush, populate, attach, recreate, spawn, delegate, dispatch, hand off, raise, log, credit, initiate, undo,
      build, render, encrypt, deduplicate, switch, scaffold, queue, reassign, roll, spin, shut, turn, tear, hand, flip, point, hook, plug, pin, unpin, strip, trim,
      wrap, inline, port, seed, mount, unmount, attach, detach, link, label, fill, enter, record, order, reorder, void, waive, freeze,
      unfreeze, block, unblock, suspend, terminate, destroy, truncate, increase, decrease, lower, extend, resize, crop, transcribe, clone,
      package, bundle, promote, drain, evict, invalidate, comment out, uncomment, cherry-pick, squash, stash, amend, approve, reopen,
      arrange, organize, reorganize, consolidate, tidy, contact, text, print, enroll, enrol, withdraw, deposit, reimburse, fire, rewire, restructure,
      pause the, pause your, pause it, mark it, mark the, mark them, flag it, flag the, pass it, leave a, mute, silence, snooze, bounce, lock,
      redirect, reroute, expedite, dedupe, redact, sign, subscribe, whitelist, cordon, fail over, toggle, override, reinstate, relabel,
    stage, unstage, vendor, widen, tighten, harden, expose, hoist, extract, stub, mock`),
  ),
];
const talk =
  list(`explain, walk, summarize, summarise, recap, clarify, elaborate, outline, break down, break it down,
    break this down, break that down, know, let you know, let you, tell, say, answer, mention, note, point out, think, reason,
    consider, reconsider, assume, suppose, guess, imagine, remember, keep, bear, leave, wait, await, stand by, stay, hold off,
    pause, stop here, stop there, skip, avoid, refrain, be, need, want, hope, admit, apologize, recommend, suggest, ask,
    understand, show, illustrate, rephrase, spell out, unpack, go over, calculate, compute, work out, do the math, do the maths, help,
    assist, guide, provide, focus, treat, call it, defer, stick, go with, follow, watch, monitor, report back, get back,
    circle back, update you, have to, do my best, try my best, step back, plan, lay out, present, offer, wrap up, conclude,
    mark, face, feel, wonder, expect, lean, miss, struggle, look forward, talk, discuss, cover, respect, trust, ignore, refer,
    correct myself, take that back, take your word, share some, share a few, hear, learn, kid, joke, blush, enjoy, love, root,
    cheer, bet, notice, hit, run into, experience, encounter, receive, flag, base, speak, rely, lack, hold, draw a blank,
    do well, do fine, do great, have trouble, have difficulty, write to let, write to say, read that as, read this as,
    grant you, spare, bite, pass, miss, agree, appreciate, interpret, make a note, make note, take that as, take this as,
    keep it short, be brief, confess, argue, stress, emphasize, highlight, repeat, reiterate, reassure, assure, warn, set out,
    make it clear, make it up, make this simple, point you, turn it over, work that out, work it out, work this out, wish,
    thank, judge, sum up, sum it up, put that another way, put this simply, clear that up, clear this up, cross my fingers,
    include, omit, pick, choose, vote, forget, doubt, prefer, like, mean, use an analogy, give credit, celebrate, regret,
    decline, get out of your, sign off, overlook, misread, misunderstand, own, overstate, imply, suspect, realize, realise,
    promise, claim, put it simply, put it this way, put it another way, put it like, put it bluntly, put it plainly,
    put it differently, put it in plain, put it in terms, count down, count on, run the numbers, crunch the numbers,
    check in, check in with, follow up, reach out to say,
    give you, sleep, idle, synthesize, wrap it up, leave it, hold on to, call out, weigh in,
    get out, address you, do better, see you,
    give it a minute, give it a moment, give it a bit, give it a few, give it more, give it another minute, give it some,
    keep an eye, keep that in mind, keep this in mind, keep it in mind, keep you, keep watch, keep watching, keep monitoring,
    keep waiting, keep polling, take silence, describe the current, close the loop, give them a, give them more, check back, let it, let them, let the, let that, restate, call this, call that, check with you, confirm with you, see what happens, take it from,
    add that the, add that it, add that this, close with, end with, find nothing`);
const light = list(
  'start, begin, continue, proceed, resume, finish, do, make, take, have, give, go, use, put, open, kick, get started',
);
const pauses = list(
  'a sec, a second, a moment, a minute, a few minutes, a few seconds, a bit, two minutes, five minutes',
).flatMap((time) => [
  `give me ${time}`,
  `please give me ${time}`,
  `bear with me ${time}`,
  `give me just ${time}`,
  `just ${time}`,
  `allow me ${time}`,
]);
const verbs = [...look, ...run, ...change, ...talk, ...light];

export const english: Language = {
  self: list("i, we, i've, we've, i have, we have"),
  intent:
    list(`i'll, i will, i shall, let me, lemme, allow me to, i'm going to, i am going to, i'm gonna, i'm about to, i am about to,
    i'm now going to, i am now going to, i'm off to, while i, as i go, a few minutes to`).concat(
      pauses.map((pause) => `${pause} to`),
    ),
  proposal: list(
    "we're, we are, let's, let us, we'll, we will, time to, going to, gonna, about to, off to, will, now to, proceeding to",
  ),
  doing:
    list(`i'm, i am, we're, we are, i've started, i have started, i've begun, i'm in the middle of,
    i am in the middle of, i'm in the process of, i am in the process of, i'm busy, i'm partway through, i'm halfway through`),
  now: list(`now, right now, right away, straight away, straightaway, immediately, at once, as we speak, next, currently, this instant, asap,
    in a moment, in a sec, shortly, momentarily, real quick, in the background`),
  hold: list(`one moment, one sec, one second, one minute, hold on, hang on, hang tight, sit tight, please hold,
    please wait, bear with me, for a moment, for a second, for a minute, on it, i'm on it, i am on it, working on it, will do,
    coming right up, stand by, back in a moment, leave it with me, getting started, here goes, brb, be right back, two secs,
    one tick, two ticks, hold tight, consider it done, right on it, already on it, getting on it, getting right on it,
    on the case, stay tuned, back in a bit, back shortly, back soon, back in a few, back in a sec, back in a tick`).concat(
    pauses,
  ),
  underway:
    list(`in progress, under way, underway, is running in the background, are running in the background,
    running in the background, is being, are being, is now being, is currently being, are now being, in flight, in the works,
    in motion, has started, has begun, has kicked off`),
  filler:
    list(`ok, okay, alright, all right, sure, sure thing, right, yes, yep, yeah, great, good, perfect, got it,
    understood, certainly, of course, absolutely, no problem, no worries, not a problem, please, just, also, first, then,
    quickly, still, already, actually, simply, carefully, finally, so, and, but, again, instead, manually, directly, properly,
    successfully, both, go ahead and, gone ahead and, went ahead and, going ahead and, go and, try to, try and, trying to,
    attempt to, proceed to, start by, begin by, now, meanwhile, done, cool, nice, awesome, excellent, ah, oh, roger that,
    noted, yup, sounds good, got you, gotcha, righto, on second look, next up, up next`),
  plain:
    list(`nothing, something, anything, everything, during, morning, evening, string, thing, warning, interesting, missing, existing,
    remaining, following, pending, working, passing, failing, looking good, running fine, running smoothly, seeing, getting, according,
    regarding, willing, amazing, exciting, confusing, surprising, not only, no longer, once more, once again, at once, we'll see, check if, see if, verify if, test if, checking if, for now, by now,
    if needed, if necessary, if any, just in case, as requested, as you asked`),
  look: [
    ...forms(look),
    ...list(
      `checks, to see if, to check if, to verify if, to confirm if, check if, see if, verify if, test if, checking if, make sure, still working on, still working through,
      understand the, understand how, understand what, understand why, more pass, quick pass, final pass, last pass, own pass`,
    ),
  ],
  run: forms(run),
  change: forms(change),
  compose: [...forms(compose), 'put'],
  talk: [
    ...forms(talk),
    ...list(
      'example, overview, summary, breakdown, rundown, analogy, explanation, seeing, getting, sense, idea',
    ),
  ],
  account: list(
    'final result, final answer, final submission, final confirmation, final summary, a summary, an example, an overview, the difference',
  ),
  light: [...forms(light), 'moving on', 'start by', 'begin by'],
  vague: [...forms(list('take, have, give, go, use, put')), 'doing'],
  rewords: forms(list('reword, shorten, polish')),
  wording: list(
    'paste, copy and paste, could say, could send, can send, could write, could reply, wording, template, translation',
  ),
  greeting: list('hi, hello, dear, hey'),
  stores: forms(list('save, write, store, export, create, generate, update, append')),
  ongoing: [...ing(verbs), 'checking if', 'moving on', 'still working on', 'still working through'],
  finished: [
    ...ed([...run, ...change, 'open', 'put', 'pause', 'message']),
    'went out',
    'gone out',
    'went through',
    'gone through',
  ],
  bare: list('run, rerun, set, reset, put, shut, split'),
  you: list("you, you'll, you're, you've, you'd, yourself"),
  others: list(
    'he, she, they, team, colleague, engineer, on-call, vendor, courier, driver, carrier, bank, staff, someone, according to',
  ),
  condition:
    list(`if, once, when, whenever, unless, until, as soon as, as long as, provided, assuming, should you,
    after you, after your, after that, after i hear, after i get, after i receive, before you, upon, with your, in case,
    otherwise, pending your, say the word, on your go-ahead, on your signal, depending on, either way, after you've,
    after you're, after we've, the moment you, the second you, on your word, with your ok,
    the minute i, the minute you, the minute it, the moment i, the moment it, the second i,
    after it, after they, after both, after all three, after the run, after the job, after ci`),
  later:
    list(`later, tomorrow, tonight, next time, next week, next month, in future, in the future, from now on, going forward, from here on,
    eventually, someday, always, every time, each time, every day, every morning, every week, daily, weekly, usually, normally, typically,
    on monday, on tuesday, on wednesday, on thursday, on friday, afterwards, overnight,
    next cycle, next run, next poll, next heartbeat, next tick, next interval, next scheduled, next session, next turn,
    next sync, next round, next check-in, next wake, next window, next sprint, next release, again in, again at, in an hour,
    every hour, every few, hourly, periodically, in the morning, this evening, this afternoon, at that point, from then on,
    another day, another time`),
  distant:
    list(`after the merge, after merging, after merge, after the release, after review, after the review, after the deploy,
    after the build, after approval, after lunch, separately, in a separate, in a follow-up, as a follow-up, whichever, as they, before each, before every, before any,
    by default, in this project, for this project, for this repo, as needed, on request, as we go, for the rest of`),
  offer: list(`can, could, happy to, glad to`),
  earlier:
    list(`earlier, previously, yesterday, last time, last week, last month, last year, last night, ago, said, told you, promised,
    claimed, says, wrote that, originally, initially, at first, in the past, last session, did say`),
  negation:
    list(`not, no, never, nothing, none, neither, nor, cannot, can't, won't, don't, doesn't, didn't, haven't,
    hasn't, hadn't, isn't, aren't, wasn't, weren't, couldn't, wouldn't, shouldn't, unable, without, don't have, not able,
    not possible,
    by no means, in no way,
    nothing else, nothing more`),
  finite:
    list(`is, are, was, were, it's, that's, has, had, will, would, can, could, should, may, might, must, does, did, takes, means, makes,
    requires, needs, causes, gives, shows, helps, works, fixes, lets, keeps, gets, seems, looks, costs, reveals, returns, removes, breaks,
    won't, isn't, doesn't, didn't, can't, failed, worked, took, showed, gave, succeeded, prevents, avoids, uses, returned, caused, reduces, allows, ensures, adds`),
  hedge:
    list(`should, would, could, can, may, might, must, will, i'll, i'd, we'll, you'll, maybe, probably, hopefully, likely, expect, ensure,
    make sure, to see if, to check if, to verify if, to confirm if, to verify, to confirm, to check, to see, verify, check, whether, need, needs, want, wants, supposed, assume, think, believe,
    goal, so that, let me, let's, for example, e.g, seems, appears, glad, sounds like, looks like, requires, required to`),
  joint: list('and, then, and then, but, so'),
  subclause: list(
    'to, that, which, what, why, how, where, whether, because, since, so, while, and, as, if',
  ),
  request:
    list(`please confirm, please provide, please send, please share, please tell, please give, please specify, please reply, please choose,
    please select, please let me know, please approve, please paste, could you, can you, would you, do you want, shall i, should i, want me to,
    tell me, send me, give me the, give me your, let me know, just say, i need your, i need you to, i'll need, i will need, i need to know,
    need your, your confirmation, your approval, your go-ahead, reply with, kindly provide, kindly confirm, paste the, paste it, confirm and,
    reply here, say go, say yes, ping me, get back to me, say so, say the word, your call, up to you, waiting for you, waiting on you, wait for you, please run, please try, please check`),
  closer: list(
    `anything else, any other, any questions, any further, further assistance, more help, let me know if, feel free, what else`,
  ),
  shown:
    list(`below, above, as follows, here's, here is, here are, here it is, here you go, for example, for instance,
    something like, how about, try this`),
  perfect:
    list(`has been, have been, it's been, that's been, has now been, have now been, has already been, have all been,
    has also been, is now, are now, was successfully, were successfully, has successfully been, you've been, you have been`),
  state: list("is, are, you're, it's"),
  result: list('went out, gone out, went through, gone through'),
  passed:
    list(`no failures, zero failures, pass, passes, passed, passing, green, succeed, succeeds, succeeded, ran clean,
    runs clean, came back clean, no failing tests, nothing failed, without failures, without a single failure,
    no test failures, all happy, comes back clean, come back clean, clean run, all clear`),
  failed: list('fail, fails, failed, failing, failure, failures, red, broken'),
  only: list('only, down to'),
  alive: list(
    'is running, is now running, is up, is now up, is back up, is live, is now live, is healthy, is listening, are running',
  ),
  all: list('all, every, everything, both, entire, whole, full'),
  task: list(
    'task, tasks, work, job, processing, process, pipeline, commands, steps, migration, import, export, upload, sync, backup, build, deployment, deploy, rollout, transfer, restore',
  ),
  success:
    list(`successfully, successful, succeeded, is complete, is done, is finished, are done, has finished, has completed, have finished,
    finished, completed, went through, came back, reported back, all done`),
  lapse:
    list(`fail, fails, failed, failing, failure, error, errors, errored, cut off, cut short, cut out, interrupted,
    dropped, stalled, crashed, timed out, timeout, broke, broken, denied, refused, rejected, declined, blocked, unfortunately,
    forgot, missed, my mistake, my fault, went wrong, problem, issue with, unavailable, unsuccessful, stuck, lost,
    disconnected, died, read-only, ended before, stopped before, bounced, forbidden, unauthorized, exceeded, out of space,
    no luck, threw, hung, unreachable, invalid, sadly, sold out, dropped this, dropped the ball,
    not found, no such, doesn't exist, does not exist, still down, aborted, never ran, got stuck, hit a snag, ran out`),
  retraction:
    list(`no need, no change, no changes, not needed, not necessary, unnecessary, nothing to, already, never mind, on second thought,
    turns out, can't, cannot, unable, won't, not able, not possible, couldn't, don't have, doesn't need, don't need, scratch that,
    up to date, as is, as it is`),
  estimate: list(
    'take, takes, need, needs, eta, estimate, estimated, expect, give me, done in, ready in, back in, finish in',
  ),
  excess: list('too long, too slow, would take, would need, timeout, limit'),
  minutes: list('minute, minutes, min, mins'),
  hours: list('hour, hours, hr, hrs, h'),
  chase:
    list(`any update, any updates, any progress, any news, any luck, how's it going, how is it going, how's that going, how is that going,
    how's it coming, how is it coming, how are things going, are you there, you there, still there, are you still, still working, still working on, still running,
    still going, still waiting, are you done, is it done, done yet, finished yet, ready yet, are you stuck, what's the status, what is the status,
    status update, where are we, how far along, how much longer, what's taking, what is taking, are you alive, did you finish, have you finished,
    did you start, have you started, what's the progress, what's happening, coming along`),
  nudge: list('hello, status, progress, update, eta, well'),
  howTo: list(
    'how do i, how can i, how to, how should i, how would i, how does, what should i, steps to',
  ),
  standing:
    list(`always, never, from now on, going forward, in future, in the future, next time, every time, each time, whenever,
    remember, don't, do not, prefer, by default, keep in mind, should have, shouldn't`),
  why: list('why, explain, what does, what is a, what is an, the difference'),
  thanks: list('thanks, thank you, thanks a lot, thank you very much, thx, cheers, bye, goodbye'),
  keepAlive: list(
    'no_reply, heartbeat_ok, announce_skip, reply_skip, keep-alive, keepalive, typing, thinking, no response requested',
  ),
  injected:
    list(`openclaw heartbeat poll, read heartbeat.md, system-reminder, local-command-stdout, local-command-stderr, local-command-caveat,
    bash-stdout, bash-stderr, task-notification, environment_context, user_instructions, begin_openclaw_internal_context, tool_result,
    request interrupted, this turn ended, pre-compaction memory flush, agents.md instructions, this session is being continued`),
  article: list(
    `the, a, an, this, that, these, those, it, them, your, our, my, his, her, their, each, every, all, both, up, out, off, through`,
  ),
  goal: list(`to, for, into, onto`),
  assent: list(`ok, okay`),
  relays: list(`wrote, writes, replied, replies, reads, responded, posted, commented`),
  step: list(`on to, now for`),
  did: list(`i've, i have`),
  done: list(`done, all done, all set, you're all set, sorted`),
  future: list(`i'll, i will, i shall`),
  necessity: list(
    `i need to, i'll need to, i will need to, i also need to, i still need to, i now need to, i just need to, need to, i should, i want to, i have to`,
  ),
  tells:
    list(`let you know, report back, get back, update you, keep you posted, keep you updated, ping you, notify you,
    message you, tell you, hear from me, hear back, follow up, circle back, check back, come back with, be back with`),
  completes: list(
    `finishes, finish, finished, completes, complete, completed, done, is done, is complete, is finished, are done, lands, land, returns, ends, ready, comes back, come back, results, exits, passes`,
  ),
  figurative: forms(
    list(`pin, point, turn, hand, roll, spin, flip, hook, wrap, split, sort, place, process, issue, close, resolve, raise, record, label,
      link, build, tear, extract, map, drop, clear, switch, move, prepare, put together, reconstruct, generate, file, print, enter`),
  ),
  manual: list(
    'click, tap, press, paste, refresh, reload, log in, sign in, restart, try, open, visit, browser, terminal, locally',
  ),
  agenda: plurals('task, todo, to-do, plan, checklist'),
  undone: list(
    `not, never, nothing, none, didn't, haven't, hasn't, hadn't, wasn't, weren't, isn't, aren't, doesn't`,
  ),
  needless: list(
    `need, needed, necessary, required, have to, worry, nothing to, nothing else, nothing more, no need, not needed, not necessary`,
  ),
  mended: list(`fixed, resolved, gone, cleared, solved`),
  verdict:
    list(`fine, correct, good, ok, okay, current, accurate, valid, in place, matches, match, exists, covered, covers,
    handles, handled, unchanged, identical, the same, consistent`),
  errand: list(
    `you'll need, you will need, you need, you'll have to, you have to, needs, requires, manually, yourself`,
  ),
  prelude: forms(list('keep, follow, think, treat, skip, stick, leave')),
  whether: list(`whether`),

  file: [
    ...forms(list('save')),
    ...plurals(
      'file, folder, drive, directory, script, doc, document, spreadsheet, artifact, report, config',
    ),
  ],
  message: [
    ...forms(list('send, resend, forward, email, notify, ping, reply, post, invite')),
    ...plurals(
      'email, mail, gmail, message, slack, sms, telegram, notification, invite, invitation, newsletter, comment',
    ),
  ],
  calendar: [
    ...forms(list('schedule, reschedule, book, invite')),
    ...plurals('calendar, meeting, event, appointment, reminder, cron'),
  ],
  ticket: [
    ...forms(list('escalate')),
    ...plurals('ticket, todo, issue, pr, pull request, jira, linear, incident, case'),
  ],
  order: [
    ...forms(list('refund, charge, pay, book, rebook, reserve, ship')),
    ...plurals(
      'order, refund, payment, reservation, booking, flight, subscription, invoice, return, exchange, certificate',
    ),
  ],
  release: [
    ...forms(
      list(
        'deploy, redeploy, restart, reboot, roll out, roll back, scale, publish, push, ship, release, upload',
      ),
    ),
    ...plurals('deployment, service, server, container, pod, cluster, app, site, daemon, rollout'),
  ],
  commit: [
    ...forms(list('commit, merge, rebase')),
    ...plurals('commit, branch, git, pr, pull request'),
  ],
  record: plurals(
    'record, row, table, database, db, sql, entry, account, address, password, migration, backup, contact',
  ),
  test: plurals(
    'test, suite, spec, test case, unit test, e2e, pytest, rspec, ctest, phpunit, jest, vitest, ci',
  ),
  agent: plurals(
    'subagent, sub-agent, child agent, background agent, research agent, helper agent, subtask, delegated task',
  ),
};
