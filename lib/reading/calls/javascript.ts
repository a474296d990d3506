import { type AnyNode, parse } from 'acorn';
import { pathOf, type Use } from '../shell/uses.ts';
import type { Code, Load } from './loads.ts';

const isJavaScriptFile = (path = '') => /\.[cm]?js$/.test(path);
const inlineOptions = ['-e', '-p', '--eval', '--print', 'eval'];

/** The JavaScript that a use runs or writes, if it has any. */
export function javaScriptOf(use: Use): string | undefined {
  if (use.fields) {
    if (!isJavaScriptFile(pathOf(use)) && !/javascript|node|(?:^|_)js(?:_|$)/i.test(use.name))
      return undefined;
    return use.fields.find(([field]) =>
      /^(?:code|script|contents?|(?:file_)?text)$/.test(field),
    )?.[1];
  }
  if (!/^(?:node|nodejs|bun|deno)$/.test(use.name))
    return use.writes.some(isJavaScriptFile) ? use.heredoc : undefined;
  const option = use.args.findIndex((arg) => inlineOptions.includes(arg));
  return option < 0 ? use.heredoc : use.args[option + 1];
}

/** Every node of a script. One that does not parse has none, since none of it would run. */
function nodesOf(script: string): AnyNode[] {
  let nodes: AnyNode[];
  try {
    const anywhere = {
      allowImportExportEverywhere: true,
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
    };
    nodes = [parse(script, { ecmaVersion: 'latest', ...anywhere })];
  } catch {
    return [];
  }
  for (const node of nodes) {
    for (const child of Object.values(node).flat()) if (child?.type) nodes.push(child);
  }
  return nodes;
}

/** The name of the function that a node calls: `log` for `console.log(x)`. */
function calledBy(node: AnyNode): string | undefined {
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return undefined;
  const called = node.callee.type === 'MemberExpression' ? node.callee.property : node.callee;
  return called.type === 'Identifier' ? called.name : '';
}

function loadIn(node: AnyNode): Load | undefined {
  const isImport = node.type === 'ImportDeclaration' || node.type === 'ImportExpression';
  const isRequire = node.type === 'CallExpression' && calledBy(node) === 'require';
  const from = isImport ? node.source : isRequire ? node.arguments[0] : undefined;
  if (from?.type !== 'Literal') return undefined;
  const source = String(from.value);
  const symbols = (node.type === 'ImportDeclaration' ? node.specifiers : []).map((specifier) =>
    specifier.type === 'ImportSpecifier' && specifier.imported.type === 'Identifier'
      ? specifier.imported.name
      : specifier.local.name,
  );
  return { source, names: [source, ...symbols] };
}

const loadingOrPrinting = new Set(['require', 'resolve', 'log', 'error', 'keys', 'then', 'catch']);
const hidingErrors = new Set(['catch', 'existsSync', 'exec', 'spawn', 'spawnSync']);

export function readJavaScript(script: string): Code {
  const nodes = nodesOf(script);
  const called = nodes.flatMap((node) => calledBy(node) ?? []);
  const tries = nodes.some(({ type }) => type === 'TryStatement');
  return {
    loads: nodes.flatMap((node) => loadIn(node) ?? []),
    onlyLoads: nodes.length > 0 && called.every((name) => loadingOrPrinting.has(name)),
    catchesErrors: tries || called.some((name) => hidingErrors.has(name)),
    hasFallback: tries,
    sleeps: called.includes('setTimeout') || called.includes('sleep'),
  };
}
