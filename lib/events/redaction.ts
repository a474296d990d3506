import type { Event } from './events.ts';
import { limits } from './limits.ts';
import { clip } from './text.ts';

export const mark = '[redacted]';

/** Secrets that their shape gives away. The first group, where there is one, is kept. */
const secrets: RegExp[] = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[A-Za-z0-9+/=\s\\:,]|-(?!----))*(?:-----END [A-Z ]{1,50}-----)?/g,
  /(:\/\/[^\s:/@"']{0,200}:)[^\s/"']{1,500}(?=@)/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[rs]k_(?:live|test)_|whsec_|AIza|ya29\.)[\w+/=.-]{16,}/g,
  /\b(?:sk-(?=[\w-]{0,200}\d)[\w-]{20,}|(?:npm|hf)_[A-Za-z0-9]{30,}|dw_[\w-]{43}|pypi-AgE[\w-]{30,})/g,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g,
  /(hooks\.slack\.com\/services\/)[\w/]{20,}/g,
  /(?<!\d)\d{8,12}:AA[\w-]{33}/g,
  /(\b(?:authorization\\?["']?[:=] ?\\?["']?(?:basic|token|bearer)|bearer(?= [\w.~+/=-]{0,200}\d)) )[\w.~+/=-]{8,}/gi,
  /((?:--(?:password|token|api-key) |\bcurl\b[^\n]{0,200}? (?:-u|--user) [^\s:]{1,100}:|\bmysql\w{0,5} [^\n]{0,200}?(?<= )-p)["']?)(?![$<-])[^\s"'\\]{4,500}/g,
  /(\b(?:set-)?cookie: ?[\w.-]{1,100}=)[^\n"'\\]{8,4000}/gi,
  /(_(?:PASSWORD|SECRET|TOKEN|KEY): )(?![$<{[*%"'])[^\s"'\\]{8,500}(?=\r?\n|$)/g,
  // A value that is a variable, a call or a placeholder is code about a secret, and stays. So does a count of tokens.
  /((?:password|passwd|secret|token|(?:api|access|private|secret|account)[_-]?key|密码|密碼)(?:=|\\?["']? {0,3}[:=：] {0,3}\\?["']|(?:[:：] ?| = )(?=[^\s"']{0,60}\d)))(?![$<{[*%])(?!(?<=token\W{1,8})\d+\b)[^\s"'\\,;&(){}[\]]{6,500}(?![^\s"'\\,;&)}\]])/gi,
];

/** One pass that most text fails, so that it meets no other pattern. */
const suspect =
  /passw|cookie:|curl |mysql|secret|token|key|bearer|authoriz|密[码碼]|:\/\/[^\s:/@]{0,200}:|A[KS]IA|gh[pousr]_|_pat_|glpat-|xox|xapp-|k_live|k_test|whsec_|AIza|ya29|sk-|npm_|hf_|dw_|pypi-|eyJ|slack\.com|:AA/i;

export function redactText(text: string): string {
  if (!suspect.test(text)) return text;
  return secrets.reduce(
    (rest, secret) =>
      rest.replace(secret, (_, kept) => (typeof kept === 'string' ? kept + mark : mark)),
    text,
  );
}

/** Whether a text has a secret, or had one. What stood there is not kept, so it cannot be compared. */
export const holdsSecret = (text: string): boolean => redactText(text).includes(mark);

const textFields = ['text', 'input', 'output', 'content', 'statement', 'reason'] as const;

/** The event with keys, tokens and passwords in its text replaced. An event without any is given back as it is. */
export function redact(event: Event): Event {
  let clean = event;
  for (const field of textFields) {
    const text = (event as Partial<Record<typeof field, string>>)[field];
    const redacted = text && redactText(text);
    // The mark can be longer than a short secret, and the text must not outgrow its limit.
    if (text && redacted !== text)
      clean = { ...clean, [field]: fit(redacted as string, text.length <= limits.statementChars) };
  }
  // Otherwise a test for a secret could never match its redacted output.
  if (clean.type === 'action.started' && clean.tests)
    clean = {
      ...clean,
      tests: { ...clean.tests, expect: fit(redactText(clean.tests.expect), true) },
    };
  return clean;
}

const fit = (text: string, short: boolean) =>
  clip(text, short ? limits.statementChars : limits.textChars);
