import type { DiagnosisWords } from '../diagnosis-words.ts';

const either = (words: string) => `(?:${words.split(', ').join('|')})`;
const pattern = (...branches: string[]) => new RegExp(branches.join('|'), 'i');

const kindOf = `(?:${either(
  'real, actual, root, underlying, core, main, likely, most likely, probable, true, key, fundamental, exact, only, remaining, other, deeper, immediate',
)} ){0,2}`;
const noun = '(?:problem|issue|bug|cause|culprit)';
const fault = `${kindOf}${noun}`;
const symptom =
  '(?:failures?|errors?|crash(?:es)?|hang|panic|timeouts?|regression|mismatch|flake|leak)';
const hedge = `(?:${either('probably, likely, most likely, almost certainly, clearly, actually, really, simply, just, still, all, both, also')} )?`;
const is = `${hedge}(?:is|was|are|were|(?:seems|appears|turns out|turned out) to be|must be) ${hedge}`;
const where = '(?: here| now| (?:with|in|of|for) (?:\\S+ ){0,3}?\\S+)?';
const fails = either(
  "fails?, failed, failing, crash(?:es|ed|ing), breaks, broke, broken, hangs, hanging, times out, timed out, timing out, throws, panics, errors out, happens, happened, happening, occurs, occurred, (?:does|did|is|are|do)(?:n't| not) work(?:ing)?",
);
const found = either('found, see, spotted, identified, understand, located, got, know');

export const diagnoses: DiagnosisWords = {
  // Each branch starts at a rare word and looks around from there, which keeps the search fast.
  cue: pattern(
    `${noun}(?<=\\b(?:the|our|my)[ *]{1,3}(?:[\\w*]{1,20} ){0,4}\\w{3,7})`,
    '(?:problem|cause|culprit)(?: is| now| clear| found| identified| confirmed)*\\** ?(?:[:.!—–\\n-]|$)',
    `(?:because|due to)(?<=\\b(?:${fails}\\b.{0,70}|(?:is|was|are|were|be|\\w+ly|just|still|all|both|also)\\W{1,3})(?:because|due to))`,
    'caused by|causing th|the reason|(?:comes?|stems?|coming) from',
    `s why\\b.{0,70}\\b(?:${fails}|${symptom})`,
  ),
  states: pattern(
    // "The real problem here is that the lock is never released."
    `\\b(?:the|our|my) ${fault}${where} (?:${is}|lies in )`,
    // "Root cause: the lock is never released."
    `^(?:the |so the )?${kindOf}(?:problem|cause|culprit)(?: is| found| identified| confirmed)?(?::| [—–-]) `,
    `^(?:the |so the )${fault}(?::| [—–-]) `,
    // "Found the bug: the lock is never released."
    `\\b(?:${found}|here's|that's|there's) the ${fault}(?: now| here)?(?::| ?[—–] ?| -) ?`,
    // "The timeout comes from a lock that is never released."
    `\\b(?:this|that|${symptom}|${fault}) (?:${is}(?:caused by|because|due to|coming from)|${hedge}(?:stems?|comes?) from(?<!th(?:is|at) \\w+ from)) `,
    // "The upload hangs because the lock is never released."
    `\\b${fails}\\b[^;:—]{0,60}? (?:because|due to) `,
    `\\bthe reason [^;:—]{0,60}?\\b${fails}\\b[^;:—]{0,40}? ${is}`,
    // "Probably because the lock is never released."
    '(?:^|[,—] ?)(?:probably|(?:most )?likely|presumably) (?:because|due to|caused by) ',
  ),
  concludes: pattern(
    // "The lock is never released, which is why the upload hangs."
    `\\b(?:which is|which explains|that's|that is|that explains) why\\b.{0,60}\\b(?:${fails}|${symptom})\\b`,
    `\\b(?:is|are) ${hedge}(?:causing (?:the|this) (?:\\S+ )?(?:${symptom}|${fault})|the ${kindOf}(?:culprit|cause))\\b`,
  ),
  heralds: pattern(
    `^(?:\\w+[,!] )?(?:now )?(?:i(?:'ve| have| can| think i)? )?(?:now )?${found} the ${fault}(?: now| here)?[.!:]*$`,
    `^(?:here's|here is|there's) the ${fault}[.!:]*$`,
    `^(?:the |so the )?${kindOf}(?:problem|cause)(?: is)?(?: now)?(?: clear| found| identified| confirmed)?[.!:]*$`,
    `^the ${fault} is(?: now)?(?: clear(?: now)?)?[.!:]*$`,
  ),
  wonders:
    /\b(?:whether|if|unless|when|maybe|perhaps|might|could|would|should|will|may|check|verify|confirm|determine|suppose|you said|you mentioned|not sure|don't think|no longer)\b|'ll\b/i,
  explainsNothing:
    /^(?:now |already |fully |also )?(?:not\b|(?:that )?(?:i|we) need\b|no longer|fixed|resolved|solved|gone|closed|open|clear\W*$|confirmed|real\W|valid|there\b|present|the same|pre-?existing|unrelated|reproduc|addressed|covered|tracked|filed|assigned|about\b|titled|labell?ed|asking|expected|intentional|elsewhere|something else|worse|minor|harmless|cosmetic|whether)|\b(?:intentional(?:ly)?|as expected|by design)\W*$/i,
  plans:
    /^(?:now,? |so,? |first,? )?(?:let me|let's|i(?:'ll|'m| will| am| need| should| want| can)|we need|checking|looking at [^,]*$|fixing)\b/i,
  recaps:
    /\b(?:problem|issue|bug|cause|culprit) was\b|\b(?:failed|was failing|were failing) because/i,
  filler: /\b(?:the|a|an|that|is|are|was|were|of|still|really|just|simply|indeed|again)\b|'s\b/g,
  stands: pattern(
    `\\bstill (?:${either(
      "broken, fail\\w*, crash\\w*, hang\\w*, stuck, wrong, empty, blank, missing, red, slow, happen\\w*, occur\\w*, persists?, errors?, throw\\w*, there, the same, same, nothing, no (?:luck|change|output), (?:is|are|does|do|did|wo|ca)(?:n'?t|nnot| not), not",
    )})\\b`,
    `\\bstill (?:see|seeing|get|gets|getting|have|has|having|shows?|showing|gives?|hitting) (?:\\S+ ){0,3}(?:same|${symptom}|${fault})\\b`,
    '\\bstill (?:see|seeing|get|getting) (?:it|this|that)\\b',
    "\\b(?:that|it|this|fix|change|^) ?(?:did|does|has)(?:n'?t| not) (?:work|help|fix|solve|change)",
    `^(?:i get |i got |getting )?(?:the |exact )*same (?:${symptom}|problem|issue|thing|result)\\b`,
    `\\b(?:nothing (?:has )?changed|not fixed|no difference|${fault} (?:persists|remains))\\b`,
  ),
  supposes: /\b(?:if|whether|unless|in case|make sure|ensure|check|when)\b/i,
};
