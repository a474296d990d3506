// Finds the tool calls in JavaScript that an agent wrote. The script is parsed and never run.
import { createRequire } from 'node:module';
import type { AnyNode, CallExpression, TemplateLiteral } from 'acorn';
import { limits as eventLimits } from '../../events/limits.ts';
import { limits } from '../limits.ts';

type Plain = string | number | boolean;
type Constants = Map<string, Plain>;

export interface ScriptCall {
  tool: string;
  /** Its argument, as far as the script spells it out. The rest of a string is `unknownPart`. */
  args: string | Record<string, Plain>;
}

/** Loaded on first use: most runs hold no script, and a hook starts a process for every event. */
let acorn: typeof import('acorn') | undefined;

/** Every node below `root`, in the order of the source. A long chain would overflow a recursion. */
function nodesOf(root: AnyNode): AnyNode[] {
  const nodes: AnyNode[] = [];
  const waiting: unknown[] = [root];
  while (waiting.length > 0) {
    const next = waiting.pop() as AnyNode | AnyNode[];
    if (!Array.isArray(next)) nodes.push(next);
    if (!Array.isArray(next) && (next.type === 'Literal' || next.type === 'TemplateElement'))
      continue;
    for (const child of Object.values(next).reverse())
      if (typeof child === 'object' && child !== null) waiting.push(child);
  }
  return nodes;
}

/** It reads as a shell variable, so nothing takes it for the name of a file. */
export const unknownPart = `\${unknown}`;

/** Strings stop growing at an event's size, since `const b = a + a` doubles one with each line. */
const joined = (start: string, end: Plain = unknownPart) =>
  start.length > eventLimits.textChars ? start : `${start}${end}`;

function templateText(node: TemplateLiteral, constants: Constants, raw: boolean): string {
  let text = '';
  for (const [n, { value }] of node.quasis.entries()) {
    text = joined(text, (raw ? value.raw : value.cooked) ?? '');
    const hole = node.expressions[n];
    if (hole) text = joined(text, plainValue(hole, constants));
  }
  return text;
}

function plainValue(node: AnyNode, constants: Constants): Plain | undefined {
  switch (node.type) {
    case 'Literal':
      return typeof node.value === 'object' || typeof node.value === 'bigint'
        ? undefined
        : node.value;
    case 'Identifier':
      return constants.get(node.name);
    case 'TemplateLiteral':
      return templateText(node, constants, false);
    case 'TaggedTemplateExpression':
      return templateText(node.quasi, constants, true);
    case 'BinaryExpression': {
      if (node.operator !== '+') return undefined;
      const [left, right] = [plainValue(node.left, constants), plainValue(node.right, constants)];
      const isText = typeof left === 'string' || typeof right === 'string';
      return isText ? joined(`${left ?? unknownPart}`, right) : undefined;
    }
    default:
      return undefined;
  }
}

const keyOf = (key: AnyNode, computed: boolean) =>
  key.type === 'Identifier' && !computed
    ? key.name
    : key.type === 'Literal'
      ? String(key.value)
      : undefined;

function argsOf(node: AnyNode | undefined, constants: Constants): ScriptCall['args'] {
  if (node?.type !== 'ObjectExpression') {
    const value = node && plainValue(node, constants);
    return typeof value === 'string' ? value : {};
  }
  return Object.fromEntries(
    node.properties.slice(0, limits.scriptArguments).flatMap((property) => {
      if (property.type !== 'Property') return [];
      const key = keyOf(property.key, property.computed);
      const value = plainValue(property.value, constants);
      return key === undefined || value === undefined ? [] : [[key, value]];
    }),
  );
}

/** The name in `tools.name(…)` or `tools['name'](…)`. */
const toolOf = ({ callee }: CallExpression) =>
  callee.type === 'MemberExpression' &&
  callee.object.type === 'Identifier' &&
  callee.object.name === 'tools'
    ? keyOf(callee.property, callee.computed)
    : undefined;

/** The calls of `tools` in a script, in the order written. One that does not parse made none. */
export function callsInScript(code: string): ScriptCall[] {
  if (!code.includes('tools') || code.length > limits.scriptChars) return [];
  acorn ??= createRequire(import.meta.url)('acorn') as typeof import('acorn');
  const calls: ScriptCall[] = [];
  const constants: Constants = new Map();
  try {
    const program = acorn.parse(code, {
      ecmaVersion: 'latest',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      allowImportExportEverywhere: true,
    });
    for (const node of nodesOf(program)) {
      if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier') {
        const value = node.init ? plainValue(node.init, constants) : undefined;
        if (value === undefined) constants.delete(node.id.name);
        else constants.set(node.id.name, value);
      } else if (node.type === 'CallExpression') {
        const tool = toolOf(node);
        if (tool) calls.push({ tool, args: argsOf(node.arguments[0], constants) });
      }
    }
  } catch {
    return [];
  }
  return calls.length > limits.scriptCalls ? [] : calls;
}
