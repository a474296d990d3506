import { optionsOf, textOf, type Use } from '../shell/uses.ts';
import { javaScriptOf, readJavaScript } from './javascript.ts';
import type { Code, Load } from './loads.ts';

const loading = /\b(?:import|from|require|library|requireNamespace|use)\b[ ('"]{1,3}[^;\n]{0,200}/g;

const loadOf = (statement: string): Load => ({
  source: statement.split(' import')[0] as string,
  names: statement.split(/[\s,()'"]+/),
});

const harmless = /^\s*(?:$|#|import |from |print|cat\(|require|library|packageVersion|try:|except)/;
const computes = /^\s*print\(.{0,200}?(?<!dir|[vV]ersion|getattr|hasattr|require|available)\(/;

function onlyLoads(use: Use): boolean {
  const args = use.args.map((arg) => arg.replaceAll('=', ' '));
  const code = use.heredoc ?? optionsOf({ ...use, args }, /^-[cep]$/);
  const isHarmless = (statement: string) => harmless.test(statement) && !computes.test(statement);
  return code !== '' && code.split(/[;\n]/).every(isHarmless);
}

/** Python, R, Ruby and Rust, which are read by their keywords. */
function readByKeywords(use: Use): Code {
  const text = textOf(use);
  return {
    loads: (text.match(loading) ?? []).map(loadOf),
    onlyLoads: onlyLoads(use),
    catchesErrors: /\b(?:try|tryCatch|subprocess|exists)\b/.test(text),
    hasFallback: /sys\.path|\btry\b/.test(text),
    sleeps: /\bsleep\(/.test(use.args.join(' ')),
  };
}

const known = new WeakMap<Use, Code>();

/** What the code that a use runs or writes says about its own needs. It is read once for each use. */
export function codeOf(use: Use): Code {
  let code = known.get(use);
  if (!code) {
    const script = javaScriptOf(use);
    code = script === undefined ? readByKeywords(use) : readJavaScript(script);
    known.set(use, code);
  }
  return code;
}

/** Whether the code loads this module or a part of it. */
export const loadsModule = (use: Use, name: string): boolean =>
  codeOf(use).loads.some(({ names }) =>
    names.some((it) => it.startsWith(name) && /^(?:$|[./:])/.test(it.slice(name.length))),
  );

/** It lets time pass, by a command or a tool that is meant to, or by code that sleeps. */
export const waits = (use: Use): boolean =>
  use.fields
    ? /sleep|wait|poll|process|output$/i.test(use.name)
    : /^(?:sleep|wait|Start-Sleep|wait-on|wait-for-it(?:\.sh)?)$/.test(use.name) ||
      use.wrappers.includes('watch') ||
      use.args.some((arg) => /^(?:wait$|--retry|--wait)/.test(arg)) ||
      (use.args.some((arg) => arg.includes('(')) && codeOf(use).sleeps);
