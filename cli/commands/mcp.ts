import { randomUUID } from 'node:crypto';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { Command } from 'commander';
import { createMcpServer } from '../../lib/sdk/mcp/server.ts';
import { type GatewayFlags, gatewayOf, withGatewayOptions } from '../gateway.ts';

export const mcpCommand = () =>
  withGatewayOptions(new Command('mcp'))
    .description(
      'let an agent declare hypotheses and use memory, as an MCP server on standard input and output',
    )
    .option('--session <id>', "the agent's session (default: Claude Code's, or else a new one)")
    .option(
      '--agent <name>',
      'the kind of agent (default: claude-code under Claude Code, or else mcp)',
    )
    .action(async (flags: GatewayFlags & { session?: string; agent?: string }) => {
      const claudeSession = process.env.CLAUDE_CODE_SESSION_ID;
      const {
        session = claudeSession || randomUUID(),
        agent = claudeSession ? 'claude-code' : 'mcp',
      } = flags;
      await createMcpServer(gatewayOf(flags), { session, agent }).connect(
        new StdioServerTransport(),
      );
    });
