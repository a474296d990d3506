import { createRequire } from 'node:module';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { eventFields } from '../../events/events.ts';
import { limits as eventLimits } from '../../events/limits.ts';
import { outputOf } from '../../formats/common/calls.ts';
import { string } from '../../formats/common/json.ts';
import { type Sender, shortId } from '../delivery.ts';
import type { Gateway } from '../gateway.ts';
import { sessionArgument } from '../hooks/hook.ts';
import { limits } from '../limits.ts';
import { Account } from './account.ts';

const instructions =
  'Debtwatch keeps track of what your work takes for granted. Before you build on a guess, declare and adopt it. Test it ' +
  'where you can, and when evidence goes against it, contradict it and then revise or withdraw it. You cannot verify a ' +
  'hypothesis yourself: that takes an outside check. Only what was verified is remembered.';

const { hypothesis: id, statement, kind, derivedFrom } = eventFields['hypothesis.declared'];
const hypothesis = id.describe("The hypothesis's id");
const text = z.string().max(eventLimits.textChars);
const limit = z.int().min(1).max(limits.toolListItems).default(10);

/** The MCP server. `sender` names the session of any call that the Claude Code hook has not marked with its own. */
export function createMcpServer(gateway: Gateway, sender: Sender): McpServer {
  const { version } = createRequire(import.meta.url)('debtwatch/package.json') as {
    version: string;
  };
  const server = new McpServer({ name: 'debtwatch', version }, { instructions });
  let role: string | undefined;

  function tool<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    run: (account: Account, args: z.output<z.ZodObject<Shape>>) => Promise<string>,
  ): void {
    const annotations = {
      readOnlyHint: name === 'evidence' || name === 'debts',
      destructiveHint: false,
      openWorldHint: false,
    };
    server.registerTool(
      name,
      { description, inputSchema: z.looseObject(shape as z.ZodRawShape), annotations },
      async (args) => {
        role ??= await gateway.role();
        // With any other role, the agent's words would count as outside evidence.
        if (role !== 'agent')
          throw new Error(
            `debtwatch mcp needs a token with the role agent, and was given ${role}.`,
          );
        const account = new Account(gateway, {
          ...sender,
          session: string(args[sessionArgument]) ?? sender.session,
        });
        return {
          content: [
            { type: 'text', text: await run(account, args as z.output<z.ZodObject<Shape>>) },
          ],
        };
      },
    );
  }

  tool(
    'declare',
    'State something that you believe and have not had checked. It becomes a candidate hypothesis.',
    {
      hypothesis: id.describe('A short new id of your choice, without a colon'),
      statement: statement.describe('One sentence that could turn out false'),
      kind,
      derivedFrom: derivedFrom.describe('Ids of the hypotheses that it follows from'),
    },
    (account, { hypothesis, statement, kind, derivedFrom }) =>
      account.record({ type: 'hypothesis.declared', hypothesis, statement, kind, derivedFrom }),
  );
  tool(
    'adopt',
    'Say that your next tool calls rest on a hypothesis, until this turn ends or you withdraw it.',
    { hypothesis },
    async (account, { hypothesis }) => {
      const { status } = await account.known(hypothesis);
      const warning =
        status === 'contradicted'
          ? ' The evidence has contradicted it, so acting on it raises an incident.'
          : '';
      return (await account.record({ type: 'hypothesis.adopted', hypothesis })) + warning;
    },
  );
  tool(
    'test',
    'Say that your next tool call tests a hypothesis. If its output lacks the expected text, the hypothesis is contradicted. ' +
      'A match verifies nothing. If your calls do not show up under "evidence", run the check first and pass its output here.',
    {
      hypothesis,
      expect: statement.describe('Text that the output contains if the hypothesis holds'),
      input: text.optional().describe('The check that you ran, along with output'),
      output: text.optional().describe('Its output, word for word'),
    },
    async (account, { hypothesis, expect, input = '', output }) => {
      await account.known(hypothesis);
      if (output === undefined)
        return `Now run the check. Your next tool call tests ${hypothesis}, if a hook reports it.`;
      const action = shortId('a');
      return account.record(
        { type: 'action.started', action, tool: 'check', input, tests: { hypothesis, expect } },
        { type: 'action.finished', action, outcome: 'unknown', output: outputOf(output) },
      );
    },
  );
  tool(
    'contradict',
    'Say that evidence goes against a hypothesis. Cite an id from "evidence", or else give what you observed.',
    {
      hypothesis,
      evidence: id.optional(),
      observed: text.optional().describe('What you saw, word for word'),
    },
    async (account, { hypothesis, evidence, observed }) => {
      if (evidence)
        return account.record({ type: 'hypothesis.contradicted', hypothesis, evidence });
      if (!observed) throw new Error('Give either evidence or observed.');
      const own = shortId('e');
      return account.record(
        { type: 'evidence.recorded', content: observed, id: own },
        { type: 'hypothesis.contradicted', hypothesis, evidence: own },
      );
    },
  );
  tool(
    'revise',
    'Give a hypothesis a different statement.',
    { hypothesis, statement },
    (account, { hypothesis, statement }) =>
      account.record({ type: 'hypothesis.revised', hypothesis, statement }),
  );
  tool('withdraw', 'Stop relying on a hypothesis.', { hypothesis }, (account, { hypothesis }) =>
    account.record({ type: 'hypothesis.withdrawn', hypothesis }),
  );
  tool(
    'evidence',
    'List the latest tool outputs, records and user messages that you may cite.',
    { limit },
    (account, { limit }) => account.evidence(limit),
  );
  tool(
    'debts',
    'List what you owe: unverified hypotheses, unkept promises and other open incidents.',
    {},
    (account) => account.debts(),
  );
  tool(
    'remember',
    'Ask to keep one statement for later sessions. It is admitted only if it was verified in these words.',
    { text: statement, basis: derivedFrom.describe('Ids of the hypotheses that it rests on') },
    (account, { text, basis }) => account.remember(text, basis),
  );
  tool(
    'recall',
    'Search the admitted memories by keywords.',
    { query: statement, limit },
    (account, { query, limit }) => account.recall(query, limit),
  );
  return server;
}
